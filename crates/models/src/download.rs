//! Gets a model's files: when to resume, when to go on to the next host, and when to stop.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use ureq::http::StatusCode;
use ureq::{Agent, Proxy};

use crate::hosts::{self, Host};
use crate::transfer::{self, Outcome, Watcher};
use crate::verify::{self, State};
use crate::{Error, Failure, Model, ModelFile};

/// Requests in a row that may bring nothing new, once a transfer has begun.
const MAX_BARREN_TRIES: u32 = 4;
/// Requests for one URL, however much each brings.
const MAX_TRIES: u32 = 100;
/// These say that the user may not have the file, and so no other host is asked for it. Any other host is as good as
/// the first, since the hash decides.
const FORBIDDING: [StatusCode; 2] = [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN];

/// How to reach the hosts.
#[derive(Debug, Clone)]
pub(crate) struct Network {
    pub hosts: Vec<Host>,
    pub proxy: Option<Proxy>,
    /// How long a host may be silent.
    pub stall: Duration,
    /// The wait after a barren try. It grows with each.
    pub backoff: Duration,
}

impl Network {
    pub(crate) fn from_env() -> Self {
        Self {
            hosts: Host::list(|name| std::env::var(name).ok()),
            proxy: Proxy::try_from_env(),
            stall: Duration::from_secs(30),
            backoff: Duration::from_secs(1),
        }
    }
}

/// Where the file at `path` is kept until it has passed its check.
pub(crate) fn part_path(path: &Path) -> PathBuf {
    path.with_added_extension("part")
}

/// The download of one model.
pub(crate) struct Download<'a> {
    model: &'a Model,
    agent: Agent,
    backoff: Duration,
    /// Those that have not failed yet, so that a dead host is waited for once and not for every file.
    hosts: &'a [Host],
    /// Each URL that failed, and why.
    pub failures: Vec<Failure>,
}

impl<'a> Download<'a> {
    pub(crate) fn new(model: &'a Model, network: &'a Network) -> Self {
        let agent = transfer::agent(network.proxy.clone(), network.stall);
        Self { model, agent, backoff: network.backoff, hosts: &network.hosts, failures: Vec::new() }
    }

    /// Puts `file` at `path`. If that gives false, [`Self::failures`] says why.
    pub(crate) fn file(&mut self, file: &ModelFile, path: &Path, progress: Watcher) -> Result<bool, Error> {
        let part = part_path(path);
        while let [host, later @ ..] = self.hosts {
            let mut urls = host.urls(self.model, file).into_iter().peekable();
            while let Some(url) = urls.next() {
                let (why, said, is_final) = match self.checked(&url, file, &part, progress)? {
                    Outcome::Complete => {
                        fs::rename(&part, path).map_err(Error::at(path))?;
                        verify::remember(path, &file.sha256);
                        return Ok(true);
                    }
                    Outcome::Refused(StatusCode::NOT_FOUND) if urls.peek().is_some() => continue,
                    Outcome::Refused(status) => {
                        (format!("the answer was {status}"), status.to_string(), FORBIDDING.contains(&status))
                    }
                    Outcome::Wrong(difference) => {
                        (format!("it sent the wrong file: {difference}"), String::new(), false)
                    }
                    Outcome::Unreachable(cause) => (format!("cannot connect ({cause})"), cause, false),
                    Outcome::Cut(cause) => (format!("the transfer kept breaking ({cause})"), cause, false),
                };
                let failure = Failure { url: hosts::without_password(&url), why, said };
                if is_final || later.is_empty() {
                    self.failures.push(failure);
                    return Ok(false);
                }
                tracing::warn!("{failure}; trying the next host");
                self.failures.push(failure);
                break;
            }
            self.hosts = later;
        }
        Ok(false)
    }

    /// Like [`Self::resuming`], but complete only with the right hash.
    fn checked(&self, url: &str, file: &ModelFile, part: &Path, progress: Watcher) -> Result<Outcome, Error> {
        let mut inherited = transfer::size(part) > 0;
        loop {
            let outcome = self.resuming(url, file, part, progress)?;
            let Outcome::Complete = outcome else { return Ok(outcome) };
            let State::Wrong(difference) = verify::compare(&verify::sha256(part)?, file) else { return Ok(outcome) };
            fs::remove_file(part).map_err(Error::at(part))?;
            // The fault may lie in the bytes of an earlier run, which are not this host's.
            if !std::mem::take(&mut inherited) {
                return Ok(Outcome::Wrong(difference));
            }
        }
    }

    /// Repeats a request for as long as it is worth it.
    fn resuming(&self, url: &str, file: &ModelFile, part: &Path, progress: Watcher) -> Result<Outcome, Error> {
        let (mut most, mut tries, mut barren) = (transfer::size(part), 0, 0);
        loop {
            progress(transfer::size(part))?;
            let outcome = transfer::request(&self.agent, url, file, part, progress)?;
            tries += 1;
            barren = if transfer::size(part) > most { 0 } else { barren + 1 };
            most = most.max(transfer::size(part));
            // A host that has answered once is there, and it is the link that comes and goes.
            let broke = matches!(outcome, Outcome::Cut(_)) || tries > 1 && matches!(outcome, Outcome::Unreachable(_));
            if !broke || barren == MAX_BARREN_TRIES || tries == MAX_TRIES {
                return Ok(outcome);
            }
            tracing::info!("the download of {} broke off; resuming", file.name());
            thread::sleep(self.backoff * barren * barren);
        }
    }
}
