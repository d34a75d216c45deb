//! One version's files, wherever each is: among the shipped ones, or in the store under its hash.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use jc_core::{Error, ErrorKind, Result};

use super::disk::Disk;
use super::record::Version;
use super::shipped::Shipped;
use super::tree::{self, Blob, Tree, hex};
use crate::{FileEntry, Files};

pub(super) const OBJECTS: &str = "files";

#[derive(Clone)]
pub(super) struct Contents {
    pub disk: Arc<dyn Disk>,
    pub shipped: Arc<Shipped>,
    /// Where the shipped files have each content. It is empty until they have had to be hashed.
    by_blob: Arc<HashMap<Blob, String>>,
    /// `None` for the shipped files themselves.
    pub version: Option<Arc<Version>>,
}

pub(super) fn object(blob: Blob) -> String {
    format!("{OBJECTS}/{}", hex(&blob.hash))
}

impl Contents {
    pub fn new(disk: Arc<dyn Disk>, shipped: Arc<Shipped>) -> Self {
        Self { disk, shipped, by_blob: Arc::default(), version: None }
    }

    /// The shipped files, which are `tree`.
    pub fn over(&self, tree: &Tree) -> Self {
        let by_blob = Arc::new(tree.iter().map(|(path, blob)| (*blob, path.clone())).collect());
        Self { by_blob, version: None, ..self.clone() }
    }

    pub fn is_shipped(&self, blob: Blob) -> bool {
        self.by_blob.contains_key(&blob)
    }

    pub fn has_all(&self, files: &Tree) -> Result<bool> {
        for blob in files.values().filter(|blob| !self.is_shipped(**blob)) {
            if self.disk.len_if_there(&object(*blob))? != Some(blob.len) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The bytes, checked. If they are wrong, the next start passes over all that needs them.
    pub fn bytes(&self, blob: Blob) -> Result<Vec<u8>> {
        let (bytes, name) = match self.by_blob.get(&blob) {
            Some(path) => (Some(self.shipped.read(path, u64::MAX)?), self.shipped.source().files.label(path)),
            None => {
                (self.disk.read_if_there(&object(blob), blob.len)?, self.disk.path(&object(blob)).display().to_string())
            }
        };
        bytes.filter(|bytes| Blob::of(bytes) == blob).ok_or_else(|| {
            if self.is_shipped(blob) {
                Shipped::distrust(&*self.disk);
            } else {
                let _ = self.disk.remove(&object(blob));
            }
            Error::new(ErrorKind::Io, format!("{name} has been damaged or changed; the next start does without it"))
        })
    }

    fn blob(&self, path: &str) -> Result<Option<Blob>> {
        let missing = || Error::new(ErrorKind::NotFound, format!("there is no file `{path}`"));
        match &self.version {
            Some(version) => version.files.get(path).copied().map(Some).ok_or_else(missing),
            None if tree::is_sound(path) => Ok(None),
            None => Err(missing()),
        }
    }

    pub fn read_file(&self, path: &str) -> Result<Vec<u8>> {
        self.blob(path)?.map_or_else(|| self.shipped.read(path, u64::MAX), |blob| self.bytes(blob))
    }

    pub fn locate(&self, path: &str) -> Option<PathBuf> {
        let shipped = |path: &str| Some(self.shipped.source().path()?.join(path)).filter(|path| path.is_file());
        match self.blob(path).ok()? {
            Some(blob) => self.by_blob.get(&blob).map_or(Some(self.disk.path(&object(blob))), |path| shipped(path)),
            None => shipped(path),
        }
    }
}

impl Files for Contents {
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>> {
        match &self.version {
            Some(version) => Ok(crate::files::entries_in(&version.files, folder)),
            None => self.shipped.source().files.list(folder),
        }
    }

    fn read(&mut self, file: &str, limit: usize) -> io::Result<Vec<u8>> {
        match &self.version {
            Some(_) => self.read_file(file).map_err(|error| io::Error::other(error.message())),
            None => self.shipped.source().files.read(file, limit),
        }
    }

    /// A file that an update has changed has other lines than the shipped one, so it must not go by that name.
    fn label(&self, path: &str) -> String {
        let is_changed = |version: &&Arc<Version>| version.files.get(path).is_some_and(|blob| !self.is_shipped(*blob));
        match self.version.as_ref().filter(is_changed) {
            Some(version) => format!("(update {})/{path}", version.number),
            None => self.shipped.source().files.label(path),
        }
    }
}
