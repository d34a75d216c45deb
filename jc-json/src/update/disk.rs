//! All that a store or a site does to its folder, so that a test can make any one step fail.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jc_core::{Error, ErrorKind, Result};

use crate::Files;

/// Keeps other writers out until it is dropped.
pub(super) type Lock = Box<dyn Send + Sync>;

/// A folder. Paths are inside it, and folders are made as they are needed.
pub(super) trait Disk: Send + Sync {
    fn path(&self, path: &str) -> PathBuf;
    fn len(&self, path: &str) -> io::Result<u64>;
    /// At most one byte more than `limit`.
    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>>;
    fn list(&self, folder: &str) -> io::Result<Vec<String>>;
    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()>;
    /// Returns once the bytes are on the disk.
    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()>;
    fn rename(&self, from: &str, to: &str) -> io::Result<()>;
    fn remove(&self, path: &str) -> io::Result<()>;
    /// Returns once the folder's names are on the disk.
    fn sync(&self, folder: &str) -> io::Result<()>;
    /// `None` if another has it.
    fn lock(&self) -> io::Result<Option<Lock>>;

    fn cannot(&self, verb: &str, path: &str, error: &io::Error) -> Error {
        Error::new(ErrorKind::Io, format!("cannot {verb} {}: {error}", self.path(path).display()))
    }

    /// The bytes of a file, unless it is not there.
    fn read_if_there(&self, path: &str, limit: u64) -> Result<Option<Vec<u8>>> {
        if_there(self.read(path, limit)).map_err(|error| self.cannot("read", path, &error))
    }

    fn len_if_there(&self, path: &str) -> Result<Option<u64>> {
        if_there(self.len(path)).map_err(|error| self.cannot("read", path, &error))
    }

    /// Gives `path` these bytes, or leaves it as it was.
    fn replace(&self, path: &str, bytes: &[u8]) -> Result<()> {
        let beside = format!("{path}.part");
        self.write(&beside, bytes).and_then(|()| self.rename(&beside, path)).map_err(|error| {
            // It only takes room, and is written over next time.
            let _ = self.remove(&beside);
            self.cannot("write", path, &error)
        })
    }
}

fn if_there<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(None) } else { Err(error) })
}

pub(super) struct Folder(pub PathBuf);

impl Folder {
    fn create(&self, path: &str, options: &mut OpenOptions) -> io::Result<File> {
        let path = self.path(path);
        match options.create(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                path.parent().into_iter().try_for_each(fs::create_dir_all)?;
                options.open(path)
            }
            opened => opened,
        }
    }
}

impl Disk for Folder {
    fn path(&self, path: &str) -> PathBuf {
        self.0.join(path)
    }

    fn len(&self, path: &str) -> io::Result<u64> {
        fs::metadata(self.path(path)).map(|about| about.len())
    }

    fn read(&self, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        crate::disk::Disk::new(self.0.clone()).read(path, limit.try_into().unwrap_or(usize::MAX))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        fs::read_dir(self.path(folder))?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        self.create(path, File::options().append(true))?.write_all(bytes)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let mut file = self.create(path, File::options().write(true).truncate(true))?;
        file.write_all(bytes).and_then(|()| file.sync_all())
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        fs::rename(self.path(from), self.path(to))
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        fs::remove_file(self.path(path))
    }

    fn sync(&self, folder: &str) -> io::Result<()> {
        // Not every system can open a folder, or sync one. There a rename is the last step that there is.
        match File::open(self.path(folder)).map(|folder| folder.sync_all()) {
            Ok(Err(error)) if !matches!(error.kind(), io::ErrorKind::Unsupported | io::ErrorKind::InvalidInput) => {
                Err(error)
            }
            _ => Ok(()),
        }
    }

    fn lock(&self) -> io::Result<Option<Lock>> {
        // Windows cannot lock a file that is open only for appending.
        let file = self.create("lock", File::options().read(true).append(true))?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            Err(fs::TryLockError::Error(error)) if error.kind() != io::ErrorKind::Unsupported => Err(error),
            _ => Ok(Some(Box::new(file))),
        }
    }
}

/// Deletes those of the store's own files in `folder` that are `unwanted`. Whatever else is there is not ours to delete.
pub(super) fn remove_hashed(disk: &dyn Disk, folder: &str, unwanted: impl Fn(&str) -> bool) {
    let is_hash = |name: &str| name.len() == 64 && name.bytes().all(|digit| digit.is_ascii_hexdigit());
    let names =
        disk.list(folder).unwrap_or_default().into_iter().filter(|name| is_hash(name.trim_end_matches(".part")));
    names.map(|name| format!("{folder}/{name}")).filter(|path| unwanted(path)).for_each(|path| _ = disk.remove(&path));
}

/// Fails if what is written to `other`, which need not exist yet, would become part of `folder`.
pub(super) fn keep_apart(folder: &Path, other: &Path) -> Result<()> {
    let whole = std::path::absolute(other).unwrap_or_else(|_| other.to_owned());
    let nearest = whole.ancestors().find_map(|around| around.canonicalize().ok());
    if folder.canonicalize().is_ok_and(|folder| nearest.is_some_and(|nearest| nearest.starts_with(folder))) {
        let message = format!("{} is inside the game's folder, {}", other.display(), folder.display());
        return Err(Error::new(ErrorKind::Invalid, message).with_help("put it somewhere else"));
    }
    Ok(())
}
