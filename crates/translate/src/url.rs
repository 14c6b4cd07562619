//! A server's address, as people type and paste it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ureq::http::Uri;

/// The base of an OpenAI-compatible server, such as `http://gpu:8800/v1`.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RemoteUrl {
    pub(crate) base: String,
    /// Where to look if there is nothing at `base`: an address that was typed may or may not lack its `/v1`.
    pub(crate) other: Option<String>,
    pub(crate) loopback: bool,
}

/// Text that is no such base.
#[derive(Debug, thiserror::Error)]
#[error("give an address such as http://gpu-server:8800, with no password or query: a key goes in the environment")]
pub struct RemoteUrlError;

impl FromStr for RemoteUrl {
    type Err = RemoteUrlError;

    /// Takes the server's root, its base, or the whole address of its completions.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let uri: Uri = text.trim().parse().map_err(|_| RemoteUrlError)?;
        let (scheme, authority) = (uri.scheme_str().unwrap_or("http"), uri.authority().ok_or(RemoteUrlError)?);
        if !matches!(scheme, "http" | "https") || authority.as_str().contains('@') || uri.query().is_some() {
            return Err(RemoteUrlError);
        }
        let typed = format!("{scheme}://{authority}{}", uri.path().trim_end_matches('/'));
        let (base, other) = match typed.strip_suffix("/chat/completions") {
            Some(base) => (base.to_owned(), None),
            None if uri.path().trim_end_matches('/').ends_with("/v1") => (typed, None),
            None => (format!("{typed}/v1"), Some(typed)),
        };
        Ok(Self { base, other, loopback: matches!(authority.host(), "localhost" | "127.0.0.1" | "[::1]") })
    }
}

impl fmt::Display for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_as_people_paste_it() {
        for text in ["gpu:8800", "http://gpu:8800/", " http://gpu:8800/v1/", "http://gpu:8800/v1/chat/completions"] {
            assert_eq!(text.parse::<RemoteUrl>().unwrap().to_string(), "http://gpu:8800/v1");
        }
        assert_eq!("https://gate/team".parse::<RemoteUrl>().unwrap().to_string(), "https://gate/team/v1");
        assert_eq!("https://gate/v4/chat/completions".parse::<RemoteUrl>().unwrap().to_string(), "https://gate/v4");
        for text in ["", "/v1", "ws://gpu", "http://me:secret@gpu", "http://gpu/?key=secret"] {
            assert!(text.parse::<RemoteUrl>().is_err(), "{text}");
        }
    }
}
