//! The files of a site. These types are the format, and players' old programs have to go on reading it.
//!
//! `latest` is signed, and holds the hash of the newest version's changes. Those hold the hashes of their pieces and of the
//! changes before, so one signature covers all. A later library can add to the end of either, which this one passes over.

use jc_core::Result;
use serde::{Deserialize, Serialize};

use super::tree::{Blob, Hash, hex};
use super::{PublicKey, pack, refused, too_large};

pub(super) const LATEST: &str = "latest.jcu";
pub(super) const LATEST_BYTES: u64 = 4096;

/// The magic number, and the version of the format.
const OPENING: &[u8; 5] = b"\x89JCU\x01";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Head {
    /// The first is 1.
    pub version: u64,
    pub tree: Hash,
    pub changes: Blob,
}

/// What makes a version of the one before it. All paths that it takes from are in that earlier one.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Changes {
    /// The tree before, which is empty for version 1, and the changes that made that.
    pub base: Hash,
    pub earlier: Option<Blob>,
    pub removed: Vec<String>,
    /// Each file that has the very bytes of another, and that other.
    pub copied: Vec<(String, String)>,
    pub pieces: Vec<Piece>,
}

/// One delta, from its files' bases one after another to its files one after another.
#[derive(Serialize, Deserialize)]
pub(super) struct Piece {
    pub blob: Blob,
    pub files: Vec<Made>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Made {
    pub path: String,
    pub len: u64,
    pub base: Option<String>,
}

/// Where a version's changes or one of its pieces is. The name depends on the content, so caches can keep it for ever.
pub(super) fn path_of(version: u64, blob: Blob) -> String {
    format!("{version}/{}.jcu", hex(&blob.hash[..12]))
}

/// Nothing that is packed is empty. An empty file would never be asked for, and so be waited for without end.
pub(super) fn check_fetchable(version: u64, blob: Blob) -> Result<()> {
    if blob.len == 0 { Err(refused(format_args!("{} is announced as empty", path_of(version, blob)))) } else { Ok(()) }
}

/// `latest`, taken apart: the opening, the number of signatures in a byte, those, and the head.
pub(super) struct Signed<'a> {
    signatures: &'a [[u8; 64]],
    head: &'a [u8],
}

impl<'a> Signed<'a> {
    pub fn open(file: &'a [u8]) -> Result<Self> {
        if file.iter().zip(&OPENING[..4]).any(|(found, wanted)| found != wanted) {
            let error = refused(format_args!("`{LATEST}` is not from a site of updates"));
            return Err(error.with_help("a server or a network's login page may have answered in its place"));
        }
        if file.get(4).is_some_and(|format| *format != OPENING[4]) {
            return Err(refused(format_args!("the site is in format {}, which is too new for this program", file[4])));
        }
        let parts = file.get(OPENING.len()..).and_then(<[u8]>::split_first);
        let parts = parts.and_then(|(count, rest)| rest.split_at_checked(64 * usize::from(*count)));
        let (signatures, head) = parts.ok_or_else(|| refused(format_args!("`{LATEST}` is cut short")))?;
        Ok(Self { signatures: signatures.as_chunks().0, head })
    }

    pub fn is_by_any(&self, keys: &[PublicKey]) -> bool {
        let message = [OPENING, self.head].concat();
        keys.iter().any(|key| self.signatures.iter().any(|signature| key.has_signed(&message, signature)))
    }

    pub fn head(&self) -> Result<Head> {
        let head = postcard::from_bytes::<Head>(self.head).ok().filter(|head| (1..1 << 62).contains(&head.version));
        head.ok_or_else(|| refused(format_args!("`{LATEST}` is damaged")))
    }
}

#[cfg(feature = "publish")]
impl Head {
    pub fn sign(&self, keys: &[super::SecretKey]) -> Vec<u8> {
        let head = super::record::encode(self);
        let signatures: Vec<[u8; 64]> = keys.iter().map(|key| key.sign(&[OPENING, &head[..]].concat())).collect();
        [OPENING, &[keys.len() as u8][..], signatures.as_flattened(), &head].concat()
    }
}

impl Changes {
    /// The file is their length, and then they, packed.
    #[cfg(feature = "publish")]
    pub fn to_file(&self) -> Vec<u8> {
        let plain = super::record::encode(self);
        [super::record::encode(&(plain.len() as u64)), pack::pack(&[], &plain)].concat()
    }

    /// Takes their length from `room`.
    pub fn from_file(file: &[u8], room: &mut u64) -> Result<Self> {
        let damaged = || refused("its list of changes makes no sense");
        let (len, packed) = postcard::take_from_bytes::<u64>(file).map_err(|_| damaged())?;
        *room = room.checked_sub(len).ok_or_else(|| too_large("the update's list of changes", CHANGES_BYTES))?;
        pack::unpack(&[], packed, len).and_then(|plain| postcard::from_bytes(&plain).ok()).ok_or_else(damaged)
    }
}

/// The most that all the changes of one update may take. It is enough for half a million files.
pub(super) const CHANGES_BYTES: u64 = 32 << 20;
