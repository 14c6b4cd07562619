//! The files that sherpa-onnx wants beyond the download, which has to keep its hash.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use prost::Message;
use tempfile::{TempDir, TempPath};

use crate::Error;

/// Raise the number with any change to what is written here.
const FOLDER: &str = "sherpa-v1";

/// The part of ONNX's `ModelProto` that holds metadata. Protobuf messages merge when they are joined end to end.
#[derive(Message)]
struct Metadata {
    #[prost(btree_map = "string, string", tag = "14")]
    entries: BTreeMap<String, String>,
}

/// A subfolder of the model's, or a temporary folder if that cannot be written. Keep it until the voice has loaded.
pub(super) struct Prepared {
    folder: PathBuf,
    spare: Option<TempDir>,
}

impl Prepared {
    pub fn new(model_folder: &Path) -> Self {
        Self { folder: model_folder.join(FOLDER), spare: None }
    }

    /// A file that holds `text`.
    pub fn text(&mut self, name: &str, text: &str) -> Result<PathBuf, Error> {
        self.file(name, text.len() as u64, || Ok(text.as_bytes()))
    }

    /// A copy of the ONNX model at `source`, with `metadata` added.
    pub fn model(&mut self, source: &Path, metadata: &[(&str, &str)]) -> Result<PathBuf, Error> {
        let entries = metadata.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        let added = Metadata { entries }.encode_to_vec();
        let len = source.metadata().map_err(Error::at(source))?.len() + added.len() as u64;
        self.file("model.onnx", len, || Ok(File::open(source)?.chain(&added[..])))
    }

    fn file<R: Read>(&mut self, name: &str, len: u64, content: impl Fn() -> io::Result<R>) -> Result<PathBuf, Error> {
        let path = self.folder.join(name);
        if write_once(&path, len, &content).is_ok() {
            return Ok(path);
        }
        let spare = match &mut self.spare {
            Some(spare) => spare,
            none => none.insert(TempDir::with_prefix("booth-").map_err(Error::at(&path))?),
        };
        let path = spare.path().join(name);
        write_once(&path, len, &content).map_err(Error::at(&path))?;
        Ok(path)
    }
}

/// The file gets its name only when it is whole, as a cut model ends the process that loads it.
fn write_once<R: Read>(path: &Path, len: u64, content: impl Fn() -> io::Result<R>) -> io::Result<()> {
    let is_there = || path.metadata().is_ok_and(|file| file.len() == len);
    if is_there() {
        return Ok(());
    }
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let lock = File::create(path.with_extension("lock"))?;
    lock.lock()?;
    // Whoever held the lock may have written it.
    if is_there() {
        return Ok(());
    }
    // The lock allows a fixed name, so what a kill leaves is written over and does not pile up.
    let part = TempPath::try_from_path(path.with_extension("part"))?;
    let mut file = File::create(&part)?;
    io::copy(&mut content()?, &mut file)?;
    file.sync_all()?;
    Ok(part.persist(path)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_copy_is_made_again_and_the_download_is_left_alone() {
        let dir = tempfile::tempdir().unwrap();
        let source = dir.path().join("voice.onnx");
        fs::write(&source, "graph").unwrap();
        for _ in 0..2 {
            let copy = Prepared::new(dir.path()).model(&source, &[("k", "v")]).unwrap();
            assert_eq!(fs::read(&copy).unwrap(), b"graph\x72\x06\x0a\x01k\x12\x01v");
            fs::write(&copy, "gra").unwrap();
        }
        assert_eq!(fs::read(&source).unwrap(), b"graph");
    }

    #[test]
    fn a_folder_that_cannot_be_written_still_gives_the_file() {
        let not_a_folder = tempfile::NamedTempFile::new().unwrap();
        let mut prepared = Prepared::new(not_a_folder.path());
        assert_eq!(fs::read(prepared.text("tokens.txt", "a 1").unwrap()).unwrap(), b"a 1");
    }
}
