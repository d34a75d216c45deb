//! The files that came with the game, which are only ever read.

use std::sync::{Mutex, MutexGuard, PoisonError};

use jc_core::Result;
use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::record;
use super::tree::{self, Blob, Hash, Tree};
use crate::Source;

const CACHE: &str = "shipped";

/// Their hashes, so that a start need not read them all. It holds for as long as they have this stamp.
#[derive(Default, Serialize, Deserialize)]
struct Cache {
    stamp: Hash,
    files: Tree,
}

pub(super) struct Shipped(Mutex<Source>);

impl Shipped {
    pub fn new(source: Source) -> Result<Self> {
        source.find_folder().map(|()| Self(Mutex::new(source)))
    }

    pub fn source(&self) -> MutexGuard<'_, Source> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn read(&self, path: &str, limit: u64) -> Result<Vec<u8>> {
        tree::read(&mut *self.source().files, path, limit)
    }

    /// What changes when the files do: the sizes and times of those on disk, or else the host's version for them.
    fn stamp(&self, paths: &[String]) -> Option<Hash> {
        let source = self.source();
        let Some(folder) = source.path() else {
            return Some(source.version())
                .filter(|version| !version.is_empty())
                .map(|version| digest(&(version, paths)));
        };
        let about = |path: &String| {
            let about = std::fs::metadata(folder.join(path)).ok()?;
            Some((about.len(), about.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos()))
        };
        Some(digest(&(paths, paths.iter().map(about).collect::<Option<Vec<_>>>()?)))
    }

    pub fn tree(&self, disk: &dyn Disk) -> Result<Tree> {
        let paths = tree::paths_in(&mut *self.source().files)?;
        let (stamp, cache) = (self.stamp(&paths), record::read::<Cache>(disk, CACHE).unwrap_or_default());
        if stamp == Some(cache.stamp) {
            return Ok(cache.files);
        }
        let hashed = |path: String| self.read(&path, u64::MAX).map(|bytes| (path, Blob::of(&bytes)));
        let cache =
            Cache { stamp: stamp.unwrap_or_default(), files: paths.into_iter().map(hashed).collect::<Result<_>>()? };
        // Without it, the next start is only slower.
        let _ = stamp.map(|_| record::write(disk, CACHE, &cache));
        Ok(cache.files)
    }

    /// A file has changed and kept its stamp.
    pub fn distrust(disk: &dyn Disk) {
        let _ = disk.remove(CACHE);
    }
}

fn digest(value: &impl Serialize) -> Hash {
    Blob::of(&record::encode(value)).hash
}
