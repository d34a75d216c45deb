//! Which pieces take a player's files to the newest version, and unpacking them.
//!
//! The versions in between are never made whole: a piece whose files are all gone or replaced later is not needed.

use std::collections::BTreeMap;

use jc_core::Result;

use super::contents::{Contents, OBJECTS, object};
use super::site::{self, Changes};
use super::tree::{self, Blob, Tree};
use super::{UpdateLimits, pack, refused, too_large};

/// Small files share a piece, up to this much of them, and as much of their bases.
pub(super) const SHARED_BYTES: u64 = 4 << 20;

/// The bytes of a file in some version: here already, or the file with this index in that piece.
#[derive(Clone, Copy)]
enum Content {
    Here(Blob),
    Made { piece: usize, file: usize, len: u64 },
}

impl Content {
    fn len(self) -> u64 {
        match self {
            Self::Here(Blob { len, .. }) | Self::Made { len, .. } => len,
        }
    }
}

struct Piece {
    version: u64,
    blob: Blob,
    bases: Vec<Content>,
    lens: Vec<u64>,
    is_needed: bool,
}

pub(super) struct Plan {
    pieces: Vec<Piece>,
    files: BTreeMap<String, Content>,
}

fn sum(lens: impl IntoIterator<Item = u64>) -> u64 {
    lens.into_iter().fold(0, u64::saturating_add)
}

impl Plan {
    /// `chain` has each version's number and changes, from the one after `files`.
    pub fn new(files: &Tree, chain: impl Iterator<Item = (u64, Changes)>, limits: &UpdateLimits) -> Result<Self> {
        let files = files.iter().map(|(path, blob)| (path.clone(), Content::Here(*blob))).collect();
        let mut plan = Self { pieces: Vec::new(), files };
        chain.into_iter().try_for_each(|(version, changes)| plan.follow(version, changes))?;
        for (path, content) in &plan.files {
            if let Some((end, _)) = path.match_indices('/').find(|(end, _)| plan.files.contains_key(&path[..*end])) {
                return Err(refused(format_args!("`{}` would be both a file and a folder", &path[..end])));
            }
            if matches!(content, Content::Made { len, .. } if *len > limits.file_bytes) {
                return Err(too_large(format_args!("`{path}` in the update"), limits.file_bytes));
            }
        }
        plan.mark_needed();
        plan.check_sizes(limits).map(|()| plan)
    }

    fn follow(&mut self, version: u64, Changes { removed, copied, pieces, .. }: Changes) -> Result<()> {
        let made = pieces.iter().flat_map(|piece| &piece.files).map(|made| &made.path);
        if let Some(path) = made.chain(copied.iter().map(|(path, _)| path)).find(|path| !tree::is_sound(path)) {
            return Err(refused(format_args!("the path {path:?} does not stay inside the game's folder")));
        }
        let earlier = |path: &String| {
            self.files.get(path).copied().ok_or_else(|| refused(format_args!("it needs {path:?}, which is not there")))
        };
        let mut new = copied.into_iter().map(|(path, from)| Ok((path, earlier(&from)?))).collect::<Result<Vec<_>>>()?;
        for site::Piece { blob, files } in pieces {
            let bases = files.iter().flat_map(|made| &made.base).map(earlier).collect::<Result<_>>()?;
            let (piece, lens) = (self.pieces.len(), files.iter().map(|made| made.len).collect());
            self.pieces.push(Piece { version, blob, bases, lens, is_needed: false });
            new.extend((0..).zip(files).map(|(file, made)| (made.path, Content::Made { piece, file, len: made.len })));
        }
        removed.iter().for_each(|path| _ = self.files.remove(path));
        self.files.extend(new);
        Ok(())
    }

    fn mark_needed(&mut self) {
        let mut wanted: Vec<Content> = self.files.values().copied().collect();
        while let Some(content) = wanted.pop() {
            if let Content::Made { piece, .. } = content
                && !std::mem::replace(&mut self.pieces[piece].is_needed, true)
            {
                wanted.extend(&self.pieces[piece].bases);
            }
        }
    }

    /// All sizes are announced, so nothing is fetched for an update that would pass a limit.
    fn check_sizes(&self, limits: &UpdateLimits) -> Result<()> {
        let (most, mut total) = (limits.file_bytes.clamp(SHARED_BYTES, pack::MOST.into()), 0_u64);
        for piece in self.pieces.iter().filter(|piece| piece.is_needed) {
            let (len, bases) = (sum(piece.lens.iter().copied()), sum(piece.bases.iter().map(|base| base.len())));
            site::check_fetchable(piece.version, piece.blob)?;
            // Packing adds three bytes in 65,536 at worst.
            if len.max(bases) > most || piece.blob.len > len.saturating_add(len / 1024 + 64) {
                return Err(too_large(format_args!("the piece {}", site::path_of(piece.version, piece.blob)), most));
            }
            total = total.saturating_add(len);
        }
        if total > limits.total_bytes { Err(too_large("the update, unpacked,", limits.total_bytes)) } else { Ok(()) }
    }

    /// The pieces to fetch, each with its version.
    pub fn needed(&self) -> Vec<(u64, Blob)> {
        self.pieces.iter().filter(|piece| piece.is_needed).map(|piece| (piece.version, piece.blob)).collect()
    }

    /// Adds the new files to the store, where nothing names them yet. `fetched` gives a piece's bytes.
    pub fn unpack(&self, contents: &Contents, fetched: impl Fn(Blob) -> Result<Vec<u8>>) -> Result<Tree> {
        let mut made: Vec<Vec<Blob>> = vec![Vec::new(); self.pieces.len()];
        let blob = |made: &[Vec<Blob>], content: Content| match content {
            Content::Here(blob) => blob,
            Content::Made { piece, file, .. } => made[piece][file],
        };
        for (index, piece) in self.pieces.iter().enumerate().filter(|(_, piece)| piece.is_needed) {
            let mut bases = Vec::new();
            for base in &piece.bases {
                bases.extend(contents.bytes(blob(&made, *base))?);
            }
            let bytes = pack::unpack(&bases, &fetched(piece.blob)?, sum(piece.lens.iter().copied()));
            let path = site::path_of(piece.version, piece.blob);
            let bytes = bytes.ok_or_else(|| refused(format_args!("{path} does not unpack to what is announced")))?;
            let mut rest = &bytes[..];
            for len in &piece.lens {
                let file;
                (file, rest) = rest.split_at(*len as usize);
                let new = Blob::of(file);
                if !contents.is_shipped(new) {
                    contents.disk.replace(&object(new), file)?;
                }
                made[index].push(new);
            }
        }
        contents
            .disk
            .sync(OBJECTS)
            .and_then(|()| contents.disk.sync(""))
            .map_err(|error| contents.disk.cannot("sync", OBJECTS, &error))?;
        Ok(self.files.iter().map(|(path, content)| (path.clone(), blob(&made, *content))).collect())
    }
}
