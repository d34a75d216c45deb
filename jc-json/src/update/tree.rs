//! A version of a folder, as the hash of each file.

use std::collections::BTreeMap;

use jc_core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::Files;

pub(super) type Hash = [u8; 32];

/// What some bytes are known by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Blob {
    pub hash: Hash,
    pub len: u64,
}

impl Blob {
    pub fn of(bytes: &[u8]) -> Self {
        Self { hash: Sha256::digest(bytes).into(), len: bytes.len() as u64 }
    }
}

pub(super) fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}

/// Each file, by its path.
pub(super) type Tree = BTreeMap<String, Blob>;

/// The one hash that a version is signed by.
pub(super) fn hash_of(tree: &Tree) -> Hash {
    let add =
        |sum: Sha256, (path, blob): (&String, &Blob)| sum.chain_update(path).chain_update([0]).chain_update(blob.hash);
    tree.iter().fold(Sha256::new(), add).finalize().into()
}

const DEEPEST: usize = 128;

/// Whether a file or folder is left out of every version: it is hidden, or is what a file manager leaves behind.
pub(super) fn is_ignored(name: &str) -> bool {
    name.is_empty() || name.starts_with('.') || ["thumbs.db", "desktop.ini"].contains(&&*name.to_lowercase())
}

/// Whether `path` stays inside a folder, on every platform.
pub(super) fn is_sound(path: &str) -> bool {
    let is_name = |name: &str| !is_ignored(name) && !name.contains(|c: char| c.is_control() || "\\:".contains(c));
    path.split('/').all(is_name) && path.split('/').count() <= DEEPEST
}

/// The paths of all the files that belong to a version, in order.
pub(super) fn paths_in(files: &mut dyn Files) -> Result<Vec<String>> {
    let (mut paths, mut folders) = (Vec::new(), vec![String::new()]);
    while let Some(folder) = folders.pop() {
        if folder.split('/').count() >= DEEPEST {
            let message = format!("{} passes the limit of {DEEPEST} nested folders", files.label(&folder));
            return Err(Error::new(ErrorKind::Limit, message));
        }
        for entry in files.list(&folder).map_err(|error| unreadable(files, &folder, &error))? {
            let path = if folder.is_empty() { entry.name.clone() } else { format!("{folder}/{}", entry.name) };
            if !is_ignored(&entry.name) {
                if entry.is_folder { &mut folders } else { &mut paths }.push(path);
            }
        }
    }
    paths.sort_unstable();
    paths.dedup();
    Ok(paths)
}

pub(super) fn read(files: &mut dyn Files, path: &str, limit: u64) -> Result<Vec<u8>> {
    match files.read(path, limit.try_into().unwrap_or(usize::MAX)) {
        Ok(bytes) if bytes.len() as u64 > limit => Err(super::too_large(files.label(path), limit)),
        read => read.map_err(|error| unreadable(files, path, &error)),
    }
}

fn unreadable(files: &dyn Files, path: &str, error: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read {}: {error}", files.label(path)))
}
