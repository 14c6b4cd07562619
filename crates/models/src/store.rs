//! The folder of models: what is in it, and who may change it.

use std::fs::{self, File, TryLockError};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use crate::download::{Download, Network, part_path};
use crate::verify::{self, State};
use crate::{Error, Model, ModelFile, hosts, room, transfer};

/// How often a process that waits for another's download looks at it.
const POLL: Duration = Duration::from_millis(200);

/// How much of a model is on the disk, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Progress {
    /// What is there, from earlier runs too. It goes back if a file has to start again.
    pub done: u64,
    /// The whole model.
    pub total: u64,
}

/// A folder with one subfolder for each model.
#[derive(Debug, Clone)]
pub struct Store {
    pub(crate) dir: PathBuf,
    pub(crate) network: Network,
    /// Whether to download a model that this machine has too little memory for.
    pub force: bool,
}

impl Store {
    /// The store in `dir`, which need not exist yet. Hosts and the proxy come from the environment.
    pub fn new(dir: PathBuf) -> Self {
        Self { dir, network: Network::from_env(), force: false }
    }

    /// Where the model's files are, each under its [`ModelFile::name`].
    pub fn folder(&self, model: &Model) -> PathBuf {
        self.dir.join(&model.id)
    }

    /// The names of the files that are absent or known to be wrong. It reads none of them and makes no request.
    pub fn missing(&self, model: &Model) -> Vec<String> {
        self.lacking(model).map(|file| file.name().to_owned()).collect()
    }

    /// Makes sure that the model is there and right, downloading what is absent.
    ///
    /// With nothing absent it makes no request and never calls `progress`. Otherwise it calls it often: for every
    /// piece received, by this process or by another that it is waiting for. To cancel, it breaks.
    pub fn fetch(&self, model: &Model, progress: &mut dyn FnMut(Progress) -> ControlFlow<()>) -> Result<(), Error> {
        if self.absent(model)?.is_empty() {
            return Ok(());
        }
        if !self.force {
            room::check_memory(model)?;
        }
        let total = model.bytes();
        let mut report = |done| progress(Progress { done, total }).continue_value().ok_or(Error::Cancelled);
        let _lock = loop {
            report(model.files.iter().map(|file| self.held(model, file)).sum())?;
            match self.try_lock(model)? {
                Some(lock) => break lock,
                None => thread::sleep(POLL),
            }
        };
        let folder = self.folder(model);
        fs::create_dir_all(&folder).map_err(Error::at(&folder))?;

        room::check_disk(model, &folder, model.files.iter().map(|file| file.bytes - self.held(model, file)).sum())?;
        let mut download = Download::new(model, &self.network);
        for file in self.absent(model)? {
            let others = model.files.iter().filter(|other| other.path != file.path);
            let others: u64 = others.map(|other| self.held(model, other)).sum();
            if !download.file(file, &self.path(model, file), &mut |done| report(others + done))? {
                let urls = self.lacking(model).map(|file| hosts::public_url(model, file)).collect();
                return Err(Error::Download { model: model.id.clone(), failures: download.failures, folder, urls });
            }
        }
        report(total)
    }

    /// Deletes the model's folder, with what engines have cached in it, and gives the bytes freed.
    pub fn remove(&self, model: &Model) -> Result<u64, Error> {
        let folder = self.folder(model);
        if !folder.exists() {
            return Ok(0);
        }
        let _lock = self.try_lock(model)?.ok_or_else(|| Error::Busy { model: model.id.clone() })?;
        let freed = bytes_under(&folder).map_err(Error::at(&folder))?;
        fs::remove_dir_all(&folder).map_err(Error::at(&folder))?;
        Ok(freed)
    }

    fn path(&self, model: &Model, file: &ModelFile) -> PathBuf {
        self.folder(model).join(file.name())
    }

    fn lacking<'a>(&self, model: &'a Model) -> impl Iterator<Item = &'a ModelFile> {
        let state = |file| verify::glance(&self.path(model, file), file);
        model.files.iter().filter(move |&file| matches!(state(file), State::Absent | State::Wrong(_)))
    }

    /// The files to download, once those that are there have passed their check.
    fn absent<'a>(&self, model: &'a Model) -> Result<Vec<&'a ModelFile>, Error> {
        let mut absent = Vec::new();
        for file in &model.files {
            let path = self.path(model, file);
            let wrong = |path, difference| Error::WrongFile {
                model: model.id.clone(),
                path,
                difference,
                url: hosts::public_url(model, file),
            };
            match verify::check(&path, file)? {
                State::Absent => {
                    let named_like_it = file.lookalike.as_ref().map(|other| (path.with_file_name(&other.name), other));
                    if let Some((path, other)) = named_like_it.filter(|(path, _)| path.exists()) {
                        return Err(wrong(path, format!("it is {}", other.about)));
                    }
                    absent.push(file);
                }
                State::Wrong(difference) => return Err(wrong(path, difference)),
                State::Right | State::Unchecked => {}
            }
        }
        Ok(absent)
    }

    /// How much of `file` is on the disk.
    fn held(&self, model: &Model, file: &ModelFile) -> u64 {
        let path = self.path(model, file);
        transfer::size(&part_path(&path)).max(transfer::size(&path)).min(file.bytes)
    }

    /// The right to change the model's folder, unless another process has it. It ends with the file or the process.
    /// The file lies outside the folder and is never deleted, or two processes could each lock their own.
    fn try_lock(&self, model: &Model) -> Result<Option<File>, Error> {
        fs::create_dir_all(&self.dir).map_err(Error::at(&self.dir))?;
        let path = self.dir.join(format!(".{}.lock", model.id));
        let lock = File::create(&path).map_err(Error::at(&path))?;
        match lock.try_lock() {
            Ok(()) => Ok(Some(lock)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(Error::at(&path)(cause)),
        }
    }
}

/// Links are not followed, as what they point to is not deleted.
fn bytes_under(path: &Path) -> io::Result<u64> {
    let found = fs::symlink_metadata(path)?;
    if found.is_dir() { fs::read_dir(path)?.map(|entry| bytes_under(&entry?.path())).sum() } else { Ok(found.len()) }
}
