//! The small files in which a store says what it has. These types are the format.

use jc_core::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::disk::Disk;
use super::tree::{Blob, Hash, Tree};

pub(super) const RECORD: &str = "record";

/// The magic number, and the version of the format. The SHA-256 of the rest follows.
const OPENING: &[u8; 5] = b"\x89JCT\x01";

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// The highest version that the site has been seen to have. It is never allowed a lower one.
    pub newest: u64,
    /// The trees that updates have passed through, and their versions, by which the shipped files are placed.
    pub known: Vec<(Hash, u64)>,
    /// At most two, the one in use last.
    pub versions: Vec<Version>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Version {
    pub number: u64,
    pub files: Tree,
}

pub(super) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data is written to memory")
}

pub(super) fn write(disk: &dyn Disk, path: &str, value: &impl Serialize) -> Result<()> {
    let body = encode(value);
    disk.replace(path, &[OPENING, &Blob::of(&body).hash[..], &body].concat())
}

/// The default if the file is missing or damaged: a store holds nothing that cannot be downloaded again.
pub(super) fn read<T: DeserializeOwned + Default>(disk: &dyn Disk, path: &str) -> Result<T> {
    let file = disk.read_if_there(path, 1 << 30)?.unwrap_or_default();
    let parts = file.strip_prefix(&OPENING[..4]).and_then(<[u8]>::split_first);
    let parts = parts.and_then(|(format, rest)| Some((*format, rest.split_first_chunk::<32>()?)));
    match parts.filter(|(_, (hash, body))| Blob::of(body).hash == **hash) {
        Some((format, _)) if format > OPENING[4] => {
            let message = format!("{} is in format {format}, which is too new", disk.path(path).display());
            Err(Error::new(ErrorKind::Content, message).with_help("update the program, or delete the store"))
        }
        sound => Ok(sound.and_then(|(_, (_, body))| postcard::from_bytes(body).ok()).unwrap_or_default()),
    }
}
