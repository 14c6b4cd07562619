//! One HTTP request, which adds what it can to a `.part` file.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Response, StatusCode, header};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use crate::{Error, ModelFile, verify};

/// Is told how many bytes of a file there are. Its error ends the download.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(u64) -> Result<(), Error>;

/// How a request ended.
pub(crate) enum Outcome {
    /// The host has no more to give, so the hash decides.
    Complete,
    /// Nothing came back.
    Unreachable(String),
    /// The transfer began, then broke or stalled.
    Cut(String),
    Refused(StatusCode),
    /// The host offers some other file.
    Wrong(String),
}

/// A client with the system's certificates, which gives up on a host that is silent for `stall`.
pub(crate) fn agent(proxy: Option<Proxy>, stall: Duration) -> Agent {
    Agent::config_builder()
        .tls_config(system_tls())
        .proxy(proxy)
        .user_agent(concat!("booth/", env!("CARGO_PKG_VERSION")))
        .accept_encoding("identity")
        .http_status_as_error(false)
        // A kept connection that the host has closed would look like an unreachable host.
        .max_idle_connections(0)
        // A firewall that swallows packets should not keep the mirrors waiting long.
        .timeout_resolve(Some(stall / 3))
        .timeout_connect(Some(stall / 3))
        .timeout_per_read(Some(stall))
        .timeout_per_write(Some(stall))
        .build()
        .new_agent()
}

/// TLS that trusts the system's certificates, for every request that booth makes.
pub fn system_tls() -> TlsConfig {
    TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto()).build()
}

/// ring builds in seconds, where the other provider takes minutes.
#[allow(deprecated, reason = "only for its lack of post-quantum key exchange")]
pub(crate) fn crypto() -> Arc<rustls::crypto::CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// The size of the file at `path`, or 0 if there is none.
pub(crate) fn size(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |found| found.len())
}

/// Asks `url` for what `part` lacks of `file`, and tells `progress` the size of `part` as it grows.
pub(crate) fn request(
    agent: &Agent,
    url: &str,
    file: &ModelFile,
    part: &Path,
    progress: Watcher,
) -> Result<Outcome, Error> {
    let have = size(part);
    if have >= file.bytes {
        return Ok(Outcome::Complete);
    }
    let request = agent.get(url);
    let request = if have > 0 { request.header(header::RANGE, format!("bytes={have}-")) } else { request };
    let response = match request.call() {
        Ok(response) => response,
        Err(error) => return Ok(Outcome::Unreachable(error.to_string())),
    };
    let start = match response.status() {
        StatusCode::OK => 0,
        StatusCode::PARTIAL_CONTENT if range_start(&response) == Some(have) => have,
        // What is there cannot be continued. It will fail its hash, and the download will start again.
        StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE if have > 0 => return Ok(Outcome::Complete),
        status => return Ok(Outcome::Refused(status)),
    };
    // Before `part` is emptied, so that a network's sign-in page does not cost the download so far.
    if let Some(bytes) = response.body().content_length().filter(|&bytes| start == 0 && bytes != file.bytes) {
        return Ok(Outcome::Wrong(verify::wrong_size(bytes, file)));
    }

    let opened = if start == 0 { File::create(part) } else { File::options().append(true).open(part) };
    let mut out = opened.map_err(Error::at(part))?;
    let mut body = response.into_body().into_reader();
    let mut buffer = vec![0; 1 << 17];
    let mut done = start;
    loop {
        let count = match body.read(&mut buffer) {
            Ok(count @ 1..) => count,
            _ if done == file.bytes => break,
            Ok(0) => return Ok(Outcome::Cut(format!("it ended after {done} of {} bytes", file.bytes))),
            Err(error) => return Ok(Outcome::Cut(error.to_string())),
        };
        done += count as u64;
        if done > file.bytes {
            fs::remove_file(part).map_err(Error::at(part))?;
            return Ok(Outcome::Wrong(format!("it has more than {} bytes", file.bytes)));
        }
        out.write_all(&buffer[..count]).map_err(Error::at(part))?;
        progress(done)?;
    }
    out.sync_all().map_err(Error::at(part))?;
    Ok(Outcome::Complete)
}

fn range_start(response: &Response<Body>) -> Option<u64> {
    let range = response.headers().get(header::CONTENT_RANGE)?.to_str().ok()?;
    range.strip_prefix("bytes ")?.split_once('-')?.0.parse().ok()
}
