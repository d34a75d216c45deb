//! A player's updates, and which version is in use.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use jc_core::{Error, ErrorKind, Result};

use super::contents::{Contents, OBJECTS, object};
use super::disk::{Disk, Folder, Lock};
use super::record::{self, RECORD, Record, Version};
use super::shipped::Shipped;
use super::tree::{self, Tree};
use super::{PublicKey, Update, UpdateLimits};
use crate::Source;

/// The files that came with a game, and a folder in which its updates are kept.
///
/// A clone is the same store, and any thread can use one.
///
/// ```
/// # use jc_runtime::*;
#[doc = example_site!()]
/// let mut update = store.update(&[trusted], UpdateLimits::default())?;
/// fetch_all(&mut update)?;
/// assert_eq!(store.read("main.json")?, b"{ hp: 1 }");
/// update.commit()?;
/// assert_eq!(store.read("main.json")?, b"{ hp: 2 }");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Store(Arc<Mutex<Shared>>);

struct Shared {
    current: Contents,
    /// A world reads a file when it first needs it, so the versions that are still mounted keep theirs.
    lent: Vec<Weak<Version>>,
}

/// What a store's folder holds, less the versions that cannot be used with the shipped files as they are now.
pub(super) struct Standing {
    pub record: Record,
    pub contents: Contents,
    /// The files of the version in use.
    pub files: Tree,
}

impl Standing {
    fn read(mut record: Record, former: &Contents) -> Result<Self> {
        let shipped = former.shipped.tree(&*former.disk)?;
        let (mut contents, hash) = (former.over(&shipped), tree::hash_of(&shipped));
        // Files that no update has passed through came later, by way of the game's installer.
        let number = record.known.iter().filter(|(known, _)| *known == hash).map(|(_, number)| *number).max();
        for version in std::mem::take(&mut record.versions) {
            if number.is_some_and(|number| number < version.number) && contents.has_all(&version.files)? {
                record.versions.push(version);
            }
        }
        contents.version = record.versions.last().cloned().map(Arc::new);
        Ok(Self { files: record.versions.last().map_or(shipped, |version| version.files.clone()), record, contents })
    }
}

impl Store {
    /// Opens the store in `folder`, which need not exist yet, and is for this game alone.
    ///
    /// The version in use is the store's, unless the shipped files are as new or newer, or its own are not all there.
    ///
    /// ```
    /// # use jc_runtime::{Source, Store};
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// let store = Store::open(Source::texts([("main.json", "{ hp: 1 }")]), folder.join("updates"))?;
    /// assert_eq!(store.version(), None);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(shipped: Source, folder: impl Into<PathBuf>) -> Result<Self> {
        let folder = folder.into();
        shipped.path().into_iter().try_for_each(|shipped| super::disk::keep_apart(shipped, &folder))?;
        Self::on(shipped, Arc::new(Folder(folder)))
    }

    pub(super) fn on(shipped: Source, disk: Arc<dyn Disk>) -> Result<Self> {
        let mut current = Contents::new(disk, Arc::new(Shipped::new(shipped)?));
        let record: Record = record::read(&*current.disk, RECORD)?;
        if !record.versions.is_empty() {
            current = Standing::read(record, &current)?.contents;
        }
        Ok(Self(Arc::new(Mutex::new(Shared { current, lent: Vec::new() }))))
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn current(&self) -> Contents {
        self.shared().current.clone()
    }

    /// The site's number for the version in use, or `None` if that is the shipped files.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// # fetch_all(&mut update)?;
    /// assert_eq!(store.version(), None);
    /// update.commit()?;
    /// assert_eq!(store.version(), Some(2));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn version(&self) -> Option<u64> {
        self.current().version.map(|version| version.number)
    }

    /// The version in use, to mount. It stays that version, whatever happens to the store afterwards.
    ///
    /// ```
    /// # use jc_runtime::*;
    /// # let mut world = World::new();
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// # fetch_all(&mut update)?;
    /// world.mount(store.source())?;
    /// let game = world.start_game("main")?;
    /// update.commit()?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 1);
    /// world.remount([store.source()], LoadOptions::default())?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn source(&self) -> Source {
        let contents = self.current();
        let (shipped, number) = (contents.shipped.clone(), contents.version.as_ref().map(|version| version.number));
        let source = shipped.source().with_other_files(contents);
        match number {
            Some(number) => source.with_version(shipped.source().name(), format!("update {number}")),
            None => source,
        }
    }

    /// The bytes of any file of the version in use, such as `"art/orc.png"`.
    ///
    /// ```
    /// # use jc_runtime::{Source, Store};
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// let store = Store::open(Source::texts([("text/credits.txt", "Thanks!")]), folder)?;
    /// assert_eq!(store.read("text/credits.txt")?, b"Thanks!");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        self.current().read_file(path)
    }

    /// Where such a file is on disk, for streaming it, if it is. Its name there may be another, with no ending.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// # fetch_all(&mut update)?;
    /// update.commit()?;
    /// assert_eq!(fs::read(store.locate("main.json").unwrap())?, store.read("main.json")?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        self.current().locate(path)
    }

    /// Begins an update, or takes up one that was interrupted. Any one of the `trusted` keys has to have signed it.
    ///
    /// It fails with [`ErrorKind::Busy`] while another is under way, in any process.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// let stranger = SecretKey::generate()?.public_key();
    /// let mut update = store.update(&[stranger], UpdateLimits::default())?;
    /// assert!(fetch_all(&mut update).unwrap_err().message().contains("no signature by a trusted key"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn update(&self, trusted: &[PublicKey], limits: UpdateLimits) -> Result<Update> {
        if trusted.is_empty() {
            return Err(Error::new(ErrorKind::Invalid, "an update needs a key to trust"));
        }
        Update::begin(self, Some(trusted.to_vec()), limits)
    }

    /// Goes back to the version before the one in use, and from that to the shipped files. Returns false if it is at those.
    ///
    /// The next update offers the site's newest version again.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_site!()]
    /// # let mut update = store.update(&[trusted], UpdateLimits::default())?;
    /// # fetch_all(&mut update)?;
    /// update.commit()?;
    /// assert!(store.restore_previous()?);
    /// assert_eq!(store.version(), None);
    /// assert!(!store.restore_previous()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn restore_previous(&self) -> Result<bool> {
        let (_lock, Standing { mut record, contents, .. }) = self.claim()?;
        let has_update = record.versions.pop().is_some();
        if has_update { self.switch(&record, contents).map(|()| true) } else { Ok(false) }
    }

    /// Keeps other writers out, and reads what the last of them left.
    pub(super) fn claim(&self) -> Result<(Lock, Standing)> {
        let current = self.current();
        let lock = current.disk.lock().map_err(|error| current.disk.cannot("write to", "", &error))?;
        let lock = lock.ok_or_else(|| Error::new(ErrorKind::Busy, "another update of the store is under way"))?;
        Ok((lock, Standing::read(record::read(&*current.disk, RECORD)?, &current)?))
    }

    /// The one step that changes a store. All the files that `record` names are on the disk.
    pub(super) fn switch(&self, record: &Record, mut contents: Contents) -> Result<()> {
        record::write(&*contents.disk, RECORD, record)?;
        contents.version = record.versions.last().cloned().map(Arc::new);
        let former = std::mem::replace(&mut self.shared().current, contents.clone());
        self.shared().lent.extend(former.version.map(|version| Arc::downgrade(&version)));
        // Until the record is sure to last, a crash could bring back the one that needs the other files.
        if contents.disk.sync("").is_ok() {
            self.sweep(record, &contents);
        }
        Ok(())
    }

    /// Deletes the files that no version needs. One that cannot be deleted only takes room, until the next time.
    pub(super) fn sweep(&self, record: &Record, contents: &Contents) {
        self.shared().lent.retain(|version| version.strong_count() > 0);
        let mut lent: Vec<_> = self.shared().lent.iter().filter_map(Weak::upgrade).collect();
        lent.extend(self.current().version);
        let versions = record.versions.iter().chain(lent.iter().map(AsRef::as_ref));
        let needed: HashSet<String> =
            versions.flat_map(|version| version.files.values().copied().map(object)).collect();
        super::disk::remove_hashed(&*contents.disk, OBJECTS, |path| !needed.contains(path));
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").field("version", &self.version()).finish_non_exhaustive()
    }
}
