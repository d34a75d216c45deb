//! Bringing an update the files that it asks for, from a folder or a web server.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use jc_runtime::{Error, ErrorKind, Request, Result, Update};
use ureq::tls::{RootCerts, TlsConfig};

/// How many times in a row a file is tried.
const ATTEMPTS: u32 = 5;

/// A transfer that broke off after this many bytes got somewhere, and is not counted as an attempt.
const HEADWAY: u64 = 1 << 16;

/// A transfer is given the time-out, and a second for each this many bytes. So a server cannot trickle for ever.
const SLOWEST: u64 = 4096;

pub enum Site {
    Folder(PathBuf),
    Web { agent: ureq::Agent, url: String, timeout: Duration },
}

enum Failure {
    /// Trying again may help.
    Passing(Error),
    Lasting(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Lasting(error)
    }
}

impl Site {
    pub fn new(place: &Path, timeout: Duration) -> Self {
        let is_url = |text: &&str| ["http://", "https://"].iter().any(|scheme| text.to_lowercase().starts_with(scheme));
        let Some(url) = place.to_str().filter(is_url) else { return Self::Folder(place.to_owned()) };
        #[allow(deprecated, reason = "it has no post-quantum ciphers, and a site has no secrets to keep")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("jctool/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(timeout))
            .timeout_connect(Some(timeout))
            .timeout_per_read(Some(timeout))
            .timeout_per_write(Some(timeout));
        Self::Web { agent: config.build().into(), url: url.to_owned(), timeout }
    }

    fn name(&self, request: &Request) -> String {
        match self {
            Self::Folder(folder) => folder.join(&request.path).display().to_string(),
            Self::Web { url, .. } => {
                let (base, query) = url.split_at(url.find('?').unwrap_or(url.len()));
                format!("{}/{}{query}", base.trim_end_matches('/'), request.path)
            }
        }
    }

    fn failure(&self, request: &Request, why: impl std::fmt::Display, may_pass: bool) -> Failure {
        let error = Error::new(ErrorKind::Io, format!("cannot fetch {}: {why}", self.name(request)));
        if may_pass && matches!(self, Self::Web { .. }) { Failure::Passing(error) } else { Failure::Lasting(error) }
    }

    /// The file, and how many of its bytes come before those that are asked for.
    fn open(&self, request: &Request) -> Result<(Box<dyn Read>, u64), Failure> {
        let Self::Web { agent, timeout, .. } = self else {
            let file = File::open(self.name(request));
            let file = file.and_then(|mut file| file.seek(SeekFrom::Start(request.offset)).map(|_| file));
            return Ok((Box::new(file.map_err(|why| self.failure(request, why, false))?), 0));
        };
        let allowed = 2 * *timeout + Duration::from_secs(request.size.unwrap_or(0) / SLOWEST);
        let call = agent.get(self.name(request)).config().timeout_global(Some(allowed)).build();
        let call = match request.offset {
            0 if request.size.is_none() => call.header("Cache-Control", "no-cache"),
            0 => call,
            offset => call.header("Range", format!("bytes={offset}-")),
        };
        let response = call.call().map_err(|why| {
            use ureq::Error::{ConnectionFailed, Io, Protocol, StatusCode, Timeout};
            // That is how a certificate that is not trusted comes.
            let is_refusal = matches!(&why, Io(io) if io.kind() == io::ErrorKind::InvalidData);
            let may_pass =
                matches!(why, StatusCode(408 | 429 | 500..) | Io(_) | Timeout(_) | Protocol(_) | ConnectionFailed);
            self.failure(request, why, may_pass && !is_refusal)
        })?;
        // A server that knows no ranges sends the whole.
        let skipped = if response.status() == 206 { 0 } else { request.offset };
        Ok((Box::new(response.into_body().into_reader()), skipped))
    }

    fn transfer(&self, update: &mut Update, request: &Request, tally: &mut Tally) -> Result<(), Failure> {
        let ((mut file, mut skipped), mut buffer) = (self.open(request)?, vec![0; 1 << 16]);
        loop {
            let len = match file.read(&mut buffer) {
                // A server that gives no length can only break off by ending early.
                Ok(0) => {
                    return update.end_request().map_err(|error| match error.kind() {
                        ErrorKind::Io => self.failure(request, error.message(), true),
                        _ => Failure::Lasting(error),
                    });
                }
                Ok(len) => len,
                Err(why) if why.kind() == io::ErrorKind::Interrupted => continue,
                Err(why) => return Err(self.failure(request, why, true)),
            };
            let old = skipped.min(len as u64);
            (tally.downloaded, tally.new, skipped) =
                (tally.downloaded + len as u64, tally.new + len as u64 - old, skipped - old);
            update.receive(&buffer[old as usize..len])?;
            if let Some(progress) = update.progress() {
                tally.bar.set_length(progress.total);
                tally.bar.set_position(progress.received);
            }
        }
    }

    /// Fetches all that `update` needs. Returns how many bytes that took.
    pub fn supply(&self, update: &mut Update) -> Result<u64> {
        let style = ProgressStyle::with_template("{wide_bar} {bytes} of {total_bytes}").expect("a sound template");
        let bar = ProgressBar::no_length().with_style(style).with_finish(indicatif::ProgressFinish::AndClear);
        let (mut tally, mut failures) = (Tally { downloaded: 0, new: 0, bar }, 0);
        while let Some(request) = update.next_request()? {
            match self.transfer(update, &request, &mut tally) {
                Ok(()) => failures = 0,
                Err(Failure::Passing(_)) if tally.new >= HEADWAY => failures = 0,
                Err(Failure::Passing(_)) if failures + 1 < ATTEMPTS => {
                    std::thread::sleep(Duration::from_millis(100 << failures));
                    failures += 1;
                }
                Err(Failure::Passing(error)) => {
                    return Err(error.with_help("run this again to go on from where it stopped"));
                }
                Err(Failure::Lasting(error)) => return Err(error),
            }
            tally.new = 0;
        }
        Ok(tally.downloaded)
    }
}

struct Tally {
    downloaded: u64,
    /// The bytes of this transfer that the update did not have.
    new: u64,
    /// It is drawn only on a terminal.
    bar: ProgressBar,
}
