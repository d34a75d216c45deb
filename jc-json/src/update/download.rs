//! An update under way: what the host has to fetch next, and checking what it brings.

use std::fmt;
use std::io::{self, Read};

use jc_core::{Error, ErrorKind, Result};

use super::disk::{self, Disk, Lock};
use super::plan::Plan;
use super::record::Version;
use super::site::{self, CHANGES_BYTES, Changes, Head, LATEST, LATEST_BYTES, Signed};
use super::store::Standing;
use super::tree::{self, Blob, Hash, hex};
use super::{PublicKey, Store, UpdateLimits, refused, too_large};

const DOWNLOADS: &str = "downloads";

/// A file for the host to fetch.
///
/// ```
/// # use jc_runtime::*;
#[doc = example_site!()]
/// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
/// let Request { path, offset, size, .. } = update.next_request()?.unwrap();
/// assert_eq!((&*path, offset, size), ("latest.jcu", 0, None));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// Its path in the site. It has only letters, digits, `.` and `/`.
    pub path: String,
    /// Where to begin, since the bytes before are here already.
    pub offset: u64,
    /// Its whole size. Only the first file has none, and only that one ever changes, so no cache should keep it long.
    pub size: Option<u64>,
}

/// How much of an update's content has arrived, in this run or an earlier one.
///
/// ```
/// # use jc_runtime::*;
#[doc = example_site!()]
/// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
/// fetch_all(&mut update)?;
/// let Progress { received, total, .. } = update.progress().unwrap();
/// assert_eq!(100 * received / total, 100);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes that are here.
    pub received: u64,
    /// All that are needed.
    pub total: u64,
}

/// An update under way. The library opens no socket: the host fetches each [`Request`], and then commits.
///
/// After any error, the store is as it was, and [`Update::next_request`] says where to go on. Dropping it keeps what has arrived.
///
/// ```
/// # use jc_runtime::*;
#[doc = example_site!()]
/// let mut update = store.update(&[trusted], UpdateLimits::default())?;
/// while let Some(request) = update.next_request()? {
///     update.receive_all(&fetch(&request)[..])?;
/// }
/// update.commit()?;
/// assert_eq!(store.version(), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Update {
    store: Store,
    standing: Standing,
    /// The hash of the files in use.
    base: Hash,
    /// `None` for the publisher, who signs a hash of its own files whatever the site held.
    trusted: Option<Vec<PublicKey>>,
    limits: UpdateLimits,
    head: Option<Head>,
    /// The changes so far, the newest first, and how many more bytes they may take.
    chain: Vec<(u64, Changes)>,
    room: u64,
    known: Vec<(Hash, u64)>,
    plan: Option<Plan>,
    /// The files still to come, the next one last, each with its version.
    wanted: Vec<(u64, Blob)>,
    progress: Progress,
    transfer: Option<Transfer>,
    _lock: Lock,
}

enum Transfer {
    Head(Vec<u8>),
    Blob { version: u64, blob: Blob, offset: u64, received: u64 },
}

fn partial(blob: Blob) -> String {
    format!("{DOWNLOADS}/{}", hex(&blob.hash))
}

/// The bytes of a file that has arrived whole. One that has the wrong ones is deleted.
fn fetched(disk: &dyn Disk, blob: Blob) -> Result<Option<Vec<u8>>> {
    let Some(bytes) = disk.read_if_there(&partial(blob), blob.len)? else { return Ok(None) };
    if Blob::of(&bytes) == blob {
        return Ok(Some(bytes));
    }
    disk.remove(&partial(blob)).map(|()| None).map_err(|error| disk.cannot("delete", &partial(blob), &error))
}

fn unasked() -> Error {
    Error::new(ErrorKind::Invalid, "no file of the update has been asked for").with_help("get the next request first")
}

impl Update {
    pub(super) fn begin(store: &Store, trusted: Option<Vec<PublicKey>>, limits: UpdateLimits) -> Result<Self> {
        let (_lock, standing) = store.claim()?;
        let (store, base, room) = (store.clone(), tree::hash_of(&standing.files), CHANGES_BYTES);
        let (head, chain, known, plan, wanted, progress, transfer) = Default::default();
        Ok(Self {
            store,
            standing,
            base,
            trusted,
            limits,
            head,
            chain,
            room,
            known,
            plan,
            wanted,
            progress,
            transfer,
            _lock,
        })
    }

    fn disk(&self) -> &dyn Disk {
        &*self.standing.contents.disk
    }

    /// The site's newest version, once the first file has arrived.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// let first = update.next_request()?.unwrap();
    /// assert_eq!(update.version(), None);
    /// update.receive_all(&fetch(&first)[..])?;
    /// assert_eq!(update.version(), Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn version(&self) -> Option<u64> {
        self.head.map(|head| head.version)
    }

    /// `None` until the lists of changes are in, which are small. No content has been asked for by then, so that is the
    /// moment to ask a player whether to go on.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// while update.progress().is_none() {
    ///     let request = update.next_request()?.unwrap();
    ///     update.receive_all(&fetch(&request)[..])?;
    /// }
    /// assert_eq!(update.progress().unwrap().received, 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn progress(&self) -> Option<Progress> {
        (self.plan.is_some() || self.head.is_some_and(|head| head.tree == self.base)).then_some(self.progress)
    }

    /// What to fetch now, or `None` once all is here. A transfer that is under way is given up, and what it brought is kept.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// # let first = update.next_request()?.unwrap();
    /// # update.receive_all(&fetch(&first)[..])?;
    /// let request = update.next_request()?.unwrap();
    /// update.receive(&fetch(&request)[..10])?;
    /// // The connection is lost here.
    /// assert_eq!(update.next_request()?.unwrap().offset, 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn next_request(&mut self) -> Result<Option<Request>> {
        self.transfer = None;
        if self.head.is_none() {
            self.transfer = Some(Transfer::Head(Vec::new()));
            return Ok(Some(Request { path: LATEST.to_owned(), offset: 0, size: None }));
        }
        while let Some(&(version, blob)) = self.wanted.last() {
            let offset = self.disk().len_if_there(&partial(blob))?.unwrap_or(0);
            if offset < blob.len {
                self.transfer = Some(Transfer::Blob { version, blob, offset, received: offset });
                return Ok(Some(Request { path: site::path_of(version, blob), offset, size: Some(blob.len) }));
            }
            self.accept(version, blob)?;
        }
        Ok(None)
    }

    /// Takes the next bytes of the file that was asked for.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// while let Some(request) = update.next_request()? {
    ///     fetch(&request).chunks(16).try_for_each(|packet| update.receive(packet))?;
    ///     update.end_request()?;
    /// }
    /// assert!(update.commit()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn receive(&mut self, bytes: &[u8]) -> Result<()> {
        let mut transfer = self.transfer.take().ok_or_else(unasked)?;
        match &mut transfer {
            Transfer::Head(file) if (file.len() + bytes.len()) as u64 > LATEST_BYTES => {
                file.extend(bytes.iter().take(8));
                let is_foreign = Signed::open(file).err().filter(|error| error.help().is_some());
                return Err(is_foreign.unwrap_or_else(|| too_large(format_args!("`{LATEST}`"), LATEST_BYTES)));
            }
            Transfer::Head(file) => file.extend_from_slice(bytes),
            &mut Transfer::Blob { version, blob, ref mut received, .. } => {
                *received += bytes.len() as u64;
                if *received > blob.len {
                    let _ = self.disk().remove(&partial(blob));
                    self.recount()?;
                    let path = site::path_of(version, blob);
                    return Err(refused(format_args!("{path} is larger than the {} bytes announced", blob.len)));
                }
                let (disk, path) = (self.disk(), partial(blob));
                disk.append(&path, bytes).map_err(|error| disk.cannot("write", &path, &error))?;
                self.progress.received += if self.plan.is_some() { bytes.len() as u64 } else { 0 };
            }
        }
        self.transfer = Some(transfer);
        Ok(())
    }

    /// Says that the file has ended, and has it checked.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// update.next_request()?;
    /// update.receive(b"<html>Log in to use this network</html>")?;
    /// assert_eq!(update.end_request().unwrap_err().kind(), ErrorKind::Content);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn end_request(&mut self) -> Result<()> {
        match self.transfer.take().ok_or_else(unasked)? {
            Transfer::Head(file) => self.accept_head(&file),
            Transfer::Blob { version, blob, received, .. } if received < blob.len => {
                let path = site::path_of(version, blob);
                Err(Error::new(ErrorKind::Io, format!("{path} is cut short, at {received} of {} bytes", blob.len)))
            }
            // What was here before may be what a crash left, so only a file that came in one go is the site's fault.
            Transfer::Blob { version, blob, offset, .. } => match self.accept(version, blob)? || offset > 0 {
                true => Ok(()),
                false => Err(refused(format_args!("{} is not the file that was signed", site::path_of(version, blob)))),
            },
        }
    }

    /// Receives all that `file` has, and ends the request.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// let request = update.next_request()?.unwrap();
    /// update.receive_all(fs::File::open(site.join(request.path))?)?;
    /// assert_eq!(update.version(), Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn receive_all(&mut self, mut file: impl Read) -> Result<()> {
        let mut buffer = vec![0; 1 << 16];
        loop {
            match file.read(&mut buffer) {
                Ok(0) => return self.end_request(),
                Ok(len) => self.receive(&buffer[..len])?,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(Error::new(ErrorKind::Io, format!("the transfer has failed: {error}"))),
            }
        }
    }

    fn accept_head(&mut self, file: &[u8]) -> Result<()> {
        let signed = Signed::open(file)?;
        if self.trusted.as_ref().is_some_and(|trusted| !signed.is_by_any(trusted)) {
            return Err(refused("it has no signature by a trusted key"));
        }
        let (head, newest) = (signed.head()?, self.standing.record.newest);
        if head.version < newest {
            return Err(refused(format_args!(
                "version {} is older than {newest}, which was offered before",
                head.version
            )));
        }
        if head.tree != self.base {
            self.want_changes(head.version, head.changes)?;
        }
        self.head = Some(head);
        Ok(())
    }

    fn want_changes(&mut self, version: u64, blob: Blob) -> Result<()> {
        if blob.len > CHANGES_BYTES {
            return Err(too_large("the update's list of changes", CHANGES_BYTES));
        }
        site::check_fetchable(version, blob)?;
        self.wanted = vec![(version, blob)];
        Ok(())
    }

    /// Returns false if the next file, which has its length, has the wrong bytes.
    fn accept(&mut self, version: u64, blob: Blob) -> Result<bool> {
        let Some(bytes) = fetched(self.disk(), blob)? else { return self.recount().map(|()| false) };
        if self.plan.is_some() {
            self.wanted.pop();
            return Ok(true);
        }
        // A refusal here is the site's fault, and trying again begins with its newest version.
        self.accept_changes(version, &bytes).map(|()| true).inspect_err(|_| {
            (self.head, self.chain, self.known, self.plan, self.wanted, self.progress) = Default::default();
            self.room = CHANGES_BYTES;
        })
    }

    fn accept_changes(&mut self, version: u64, file: &[u8]) -> Result<()> {
        let changes = Changes::from_file(file, &mut self.room)?;
        let (base, earlier) = (changes.base, changes.earlier);
        self.known.push((base, version - 1));
        self.chain.push((version, changes));
        if base != self.base {
            let other = || {
                let error = refused("it is for other files: these are not any earlier version on the site");
                error.with_help("they may be newer, or a file in the game's folder may have been added or changed")
            };
            return self.want_changes(version - 1, earlier.filter(|_| version > 1).ok_or_else(other)?);
        }
        let plan = Plan::new(&self.standing.files, self.chain.drain(..).rev(), &self.limits)?;
        self.wanted = plan.needed().into_iter().rev().collect();
        self.progress.total = self.wanted.iter().map(|(_, blob)| blob.len).sum();
        self.plan = Some(plan);
        self.recount()
    }

    fn recount(&mut self) -> Result<()> {
        let mut missing = 0;
        for (_, blob) in self.wanted.iter().filter(|_| self.plan.is_some()) {
            missing += blob.len.saturating_sub(self.disk().len_if_there(&partial(*blob))?.unwrap_or(0));
        }
        self.progress.received = self.progress.total - missing;
        Ok(())
    }

    /// Unpacks and checks the new version, and then switches the store to it in one step. Returns false if it was in use already.
    ///
    /// Worlds go on with the files that they have, until they are given [`Store::source`] again.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// for is_new in [true, false] {
    ///     let mut update = store.update(&[trusted], UpdateLimits::default())?;
    ///     fetch_all(&mut update)?;
    ///     assert_eq!(update.commit()?, is_new);
    /// }
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn commit(self) -> Result<bool> {
        let unfinished = || Error::new(ErrorKind::Invalid, "not all of the update has arrived");
        let head = self.head.filter(|_| self.wanted.is_empty()).ok_or_else(unfinished)?;
        let (Standing { record: former, contents, .. }, disk) = (&self.standing, self.disk());
        let mut record = former.clone();
        record.newest = head.version;
        record
            .known
            .extend(self.known.iter().chain(&[(head.tree, head.version)]).filter(|new| !former.known.contains(new)));
        let mut switch = || {
            if let Some(plan) = &self.plan {
                let lost = || Error::new(ErrorKind::Io, "a piece of the update has been damaged since it arrived");
                let files = plan.unpack(contents, |blob| fetched(disk, blob)?.ok_or_else(lost))?;
                if tree::hash_of(&files) != head.tree {
                    return Err(refused("its pieces do not make the version that was signed"));
                }
                record.versions =
                    record.versions.pop().into_iter().chain([Version { number: head.version, files }]).collect();
            }
            self.store.switch(&record, contents.clone())
        };
        switch().inspect_err(|_| self.store.sweep(former, contents))?;
        disk::remove_hashed(disk, DOWNLOADS, |_| true);
        Ok(self.plan.is_some())
    }
}

impl fmt::Debug for Update {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Update")
            .field("version", &self.version())
            .field("progress", &self.progress())
            .finish_non_exhaustive()
    }
}
