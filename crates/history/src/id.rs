//! A session's id, such as `20261225T204727Z-3f9a01c2`. It names the dump, so it sorts by time and suits every file system.

use std::time::SystemTime;

/// An id for a session that begins now.
pub fn new_session_id() -> String {
    let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(['-', ':'], "");
    format!("{time}-{:08x}", fastrand::u32(..))
}

/// When the session began, in milliseconds since 1970. `None` for any name that booth did not make.
pub fn started_ms(id: &str) -> Option<u64> {
    let (time, random) = id.split_once("Z-")?;
    if !time.is_ascii() || time.len() != 15 || random.len() != 8 || !random.bytes().all(|byte| byte.is_ascii_hexdigit())
    {
        return None;
    }
    let spelt_out = format!("{}-{}-{}:{}:{}Z", &time[..4], &time[4..6], &time[6..11], &time[11..13], &time[13..]);
    let since_1970 = humantime::parse_rfc3339(&spelt_out).ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?;
    since_1970.as_millis().try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_that_booth_made_has_a_time() {
        assert!(started_ms(&new_session_id()).is_some());
        assert_eq!(started_ms("19700102T000001Z-3f9a01c2"), Some(86_401_000));
        for name in
            ["my-interview", "20261225T204727Z-3f9a01c2 copy", "20261325T204727Z-3f9a01c2", "采访录音一Z-3f9a01c2"]
        {
            assert_eq!(started_ms(name), None, "{name}");
        }
    }
}
