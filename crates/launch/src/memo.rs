//! What earlier starts found out, so that a start repeats neither a self-check nor a hopeless download.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

const VERSION: u32 = 2;
/// After this, a model that could not be fetched is tried again.
const UNREACHABLE_FOR: Duration = Duration::from_secs(24 * 3_600);

/// It only saves time, so one that cannot be read or written is no fault.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Memo {
    version: u32,
    /// For each [`fingerprint`], the compute time for a second of speech, or what was wrong.
    checks: BTreeMap<String, Result<f64, String>>,
    /// When each model's download last failed.
    unreachable: BTreeMap<String, SystemTime>,
    #[serde(skip)]
    file: PathBuf,
    /// It could not be written, so it is kept here alone.
    #[serde(skip)]
    is_unsaved: bool,
}

impl Memo {
    pub fn open(models_dir: &Path) -> Self {
        let file = models_dir.join("self-check.json");
        let stored = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        Self { version: VERSION, file, ..stored.filter(|memo| memo.version == VERSION).unwrap_or_default() }
    }

    /// Takes in what another booth has found out or forgotten since.
    pub fn refresh(&mut self) {
        if let Some(folder) = self.file.parent().filter(|_| !self.is_unsaved) {
            *self = Self::open(folder);
        }
    }

    pub fn check(&self, files: &str) -> Option<Result<f64, String>> {
        self.checks.get(files).cloned()
    }

    pub fn set_check(&mut self, files: String, outcome: Result<f64, String>) {
        self.refresh();
        self.checks.insert(files, outcome);
        self.save();
    }

    pub fn is_unreachable(&self, model: &str) -> bool {
        self.unreachable.get(model).is_some_and(|failed| failed.elapsed().is_ok_and(|since| since < UNREACHABLE_FOR))
    }

    pub fn set_unreachable(&mut self, model: &str) {
        self.refresh();
        self.unreachable.insert(model.to_owned(), SystemTime::now());
        self.save();
    }

    pub fn forget(&mut self) {
        (self.checks, self.unreachable) = Default::default();
        let _ = fs::remove_file(&self.file);
    }

    fn save(&mut self) {
        let written =
            self.write().inspect_err(|error| tracing::debug!("cannot write {}: {error}", self.file.display()));
        self.is_unsaved = written.is_err();
    }

    /// Whole or not at all, as another booth may be reading it.
    fn write(&self) -> io::Result<()> {
        let folder = self.file.parent().ok_or(io::ErrorKind::InvalidInput)?;
        fs::create_dir_all(folder)?;
        // tempfile's own files are for their owner alone, and the models may be shared.
        let mut draft = tempfile::Builder::new().make_in(folder, |name| File::create_new(name))?;
        draft.write_all(booth_protocol::json(self).as_bytes())?;
        Ok(draft.into_temp_path().persist(&self.file)?)
    }
}

/// Names all that a check depends on: `settings`, which may hold a key, `files`, and the files in those that are folders.
pub fn fingerprint(settings: impl Hash, files: &[PathBuf]) -> String {
    let within = |path: &PathBuf| match fs::read_dir(path) {
        Ok(entries) => entries.flatten().map(|entry| entry.path()).collect(),
        Err(_) => vec![path.clone()],
    };
    let describe = |file: PathBuf| {
        let (name, facts) = (file.file_name()?.to_str()?, file.metadata().ok()?);
        let changed = facts.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).ok()?.as_secs();
        (facts.is_file() && !name.starts_with('.')).then(|| format!("{name}:{}:{changed}", facts.len()))
    };
    let mut parts: Vec<String> = files.iter().flat_map(within).filter_map(describe).collect();
    parts.sort();
    let mut hasher = DefaultHasher::new();
    settings.hash(&mut hasher);
    format!("{} {:x} {}", env!("CARGO_PKG_VERSION"), hasher.finish(), parts.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_running_booth_learns_what_another_has_forgotten_and_loses_nothing_that_it_has_found() {
        let dir = tempfile::tempdir().unwrap();
        let [mut server, mut doctor] = [(); 2].map(|()| Memo::open(dir.path()));
        server.set_check("cascade".into(), Ok(1.5));
        doctor.set_unreachable("melo");
        server.refresh();
        assert!(server.is_unreachable("melo") && server.check("cascade") == Some(Ok(1.5)));
        doctor.forget();
        server.refresh();
        assert_eq!(server.check("cascade"), None);
    }
}
