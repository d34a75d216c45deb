//! Adding a version to a site. The version before is made from the site itself, as a player with no files would.

use std::collections::HashMap;
use std::path::Path;

use jc_core::{Error, ErrorKind, Result};

use super::contents::Contents;
use super::disk::{Disk, Folder, keep_apart};
use super::plan::SHARED_BYTES;
use super::site::{self, Changes, Head, LATEST, LATEST_BYTES, Made, Piece, Signed};
use super::tree::{self, Blob, Tree};
use super::{SecretKey, Store, Update, UpdateLimits, pack};
use crate::{Files, Source};

/// A file larger than this has a piece to itself, which a player can skip if a later version replaces it.
const ALONE_BYTES: usize = 1 << 18;

/// A file or a base larger than this is shipped whole: finding its delta would take gigabytes.
const DELTA_BYTES: u64 = 64 << 20;

/// What [`publish`] has done.
///
/// ```
/// # use jc_runtime::{Published, SecretKey, Source, UpdateLimits, publish};
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// # let (site, keys) = (folder, [SecretKey::generate()?]);
/// let files = Source::texts([("main.json", "{}"), ("orc.json", "{}")]);
/// let Published { version, changed, bytes, has_new_keys, .. } = publish(files, site, &keys, UpdateLimits::default())?;
/// assert_eq!((version, changed, has_new_keys), (1, 2, false));
/// assert!(bytes < 1024);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Published {
    /// The site's newest version.
    pub version: u64,
    /// How many files were added, changed or removed. If none, there is no new version, and the last is signed again.
    pub changed: usize,
    /// What a player who has the version before downloads.
    pub bytes: u64,
    /// None of the keys signed the version before, so a game that trusts only those keys will refuse this one.
    pub has_new_keys: bool,
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// Adds the files of `folder` to the folder `site` as its next version, signed with each of the `keys`.
///
/// The file that players ask for first is written last, so the site is whole at every moment.
///
/// ```
/// # use jc_runtime::{SecretKey, Source, UpdateLimits, publish};
/// # let folder = tempfile::tempdir()?;
/// # let folder = folder.path();
/// # let (site, keys) = (folder, [SecretKey::generate()?]);
/// let release = |main| publish(Source::texts([("main.json", main)]), site, &keys, UpdateLimits::default());
/// assert_eq!(release("{ hp: 1 }")?.version, 1);
/// assert_eq!(release("{ hp: 2 }")?.version, 2);
/// assert_eq!(release("{ hp: 2 }")?.version, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn publish(mut folder: Source, site: &Path, keys: &[SecretKey], limits: UpdateLimits) -> Result<Published> {
    if !(1..=16).contains(&keys.len()) {
        return Err(invalid("a version is signed with 1 to 16 keys".to_owned()));
    }
    folder.find_folder()?;
    folder.path().into_iter().try_for_each(|folder| keep_apart(folder, site))?;
    let (site, files) = (Folder(site.to_owned()), &mut *folder.files);
    let (new, latest) = (hash_files(files, &limits)?, site.read_if_there(LATEST, LATEST_BYTES)?);
    let signed = latest.as_deref().map(Signed::open).transpose().map_err(|error| broken(&site, error))?;
    let before = signed.as_ref().map(Signed::head).transpose().map_err(|error| broken(&site, error))?;
    if before.is_none() && site.path("2").exists() {
        return Err(invalid(format!(
            "{} is missing, and players would refuse a new version 1",
            site.path(LATEST).display()
        )));
    }

    let mut writer = Writer { version: before.map_or(0, |head| head.version), ..Writer::new(&site) };
    let head = match before.filter(|head| head.tree == tree::hash_of(&new)) {
        Some(unchanged) => unchanged,
        None => {
            let scratch = tempfile::tempdir()
                .map_err(|error| Error::new(ErrorKind::Io, format!("no temporary folder: {error}")))?;
            let old = rebuild(&site, scratch.path(), before.is_some()).map_err(|error| broken(&site, error))?;
            writer.version += 1;
            writer.changes.earlier = before.map(|head| head.changes);
            writer.add_all(&old, (&new, files))?
        }
    };
    if site.read_if_there(LATEST, LATEST_BYTES)? != latest {
        return Err(Error::new(ErrorKind::Busy, "another version has been published meanwhile"));
    }
    let (file, public) = (head.sign(keys), keys.iter().map(SecretKey::public_key).collect::<Vec<_>>());
    site.replace(LATEST, &file)?;
    let has_new_keys = signed.is_some_and(|signed| !signed.is_by_any(&public));
    Ok(Published {
        version: head.version,
        changed: writer.changed,
        bytes: writer.bytes + file.len() as u64,
        has_new_keys,
    })
}

fn broken(site: &Folder, error: Error) -> Error {
    let why = error.message().trim_start_matches("the update is refused: ");
    Error::new(error.kind(), format!("cannot add to the site in {}: {why}", site.0.display()))
}

fn hash_files(files: &mut dyn Files, limits: &UpdateLimits) -> Result<Tree> {
    let mut tree = Tree::new();
    for path in tree::paths_in(files)? {
        let bytes = tree::read(files, &path, limits.file_bytes)?;
        if !tree::is_sound(&path) {
            return Err(invalid(format!("{} has a name that some systems do not allow", files.label(&path))));
        }
        if std::str::from_utf8(&bytes).is_ok_and(|text| text.len() < 256 && text.parse::<SecretKey>().is_ok()) {
            return Err(
                invalid(format!("{} is a secret key", files.label(&path))).with_help("move it out of the folder")
            );
        }
        tree.insert(path, Blob::of(&bytes));
    }
    Ok(tree)
}

/// The site's newest version, in a store in `scratch`.
fn rebuild(site: &Folder, scratch: &Path, has_any: bool) -> Result<Contents> {
    let store = Store::open(Source::texts::<&str, &str>([]), scratch)?;
    if has_any {
        let mut update = Update::begin(&store, None, UpdateLimits { file_bytes: u64::MAX, total_bytes: u64::MAX })?;
        while let Some(request) = update.next_request()? {
            let file = site.read(&request.path, request.size.unwrap_or(LATEST_BYTES));
            update.receive_all(&file.map_err(|error| site.cannot("read", &request.path, &error))?[..])?;
        }
        update.commit()?;
    }
    Ok(store.current())
}

/// The files for one piece, and the bytes that it is a delta from and to.
#[derive(Default)]
struct Batch {
    files: Vec<Made>,
    bases: Vec<u8>,
    bytes: Vec<u8>,
}

struct Writer<'a> {
    site: &'a Folder,
    version: u64,
    changes: Changes,
    changed: usize,
    bytes: u64,
}

impl<'a> Writer<'a> {
    fn new(site: &'a Folder) -> Self {
        Self { site, version: 0, changes: Changes::default(), changed: 0, bytes: 0 }
    }

    fn write(&mut self, bytes: &[u8]) -> Result<Blob> {
        self.bytes += bytes.len() as u64;
        let blob = Blob::of(bytes);
        self.site.replace(&site::path_of(self.version, blob), bytes).map(|()| blob)
    }

    fn add_piece(&mut self, batch: Batch, packed: Option<Vec<u8>>) -> Result<()> {
        let blob = self.write(&packed.unwrap_or_else(|| pack::pack(&batch.bases, &batch.bytes)))?;
        self.changes.pieces.push(Piece { blob, files: batch.files });
        Ok(())
    }

    fn add_all(&mut self, old: &Contents, (new, files): (&Tree, &mut dyn Files)) -> Result<Head> {
        let before = old.version.as_ref().map(|version| version.files.clone()).unwrap_or_default();
        let by_blob: HashMap<Blob, &String> = before.iter().map(|(path, blob)| (*blob, path)).collect();
        let removed: Vec<String> = before.keys().filter(|path| !new.contains_key(*path)).cloned().collect();
        let mut shared = Batch::default();
        for (path, blob) in new.iter().filter(|(path, blob)| before.get(*path) != Some(blob)) {
            self.changed += 1;
            if let Some(from) = by_blob.get(blob) {
                self.changes.copied.push((path.clone(), (*from).clone()));
                continue;
            }
            let bytes = tree::read(files, path, blob.len).ok().filter(|bytes| Blob::of(bytes) == *blob);
            let bytes = bytes.ok_or_else(|| invalid(format!("{} has changed meanwhile", files.label(path))))?;
            let bases = likely_bases(&before, &removed, path, blob.len);
            let (own, packed) = smallest(old, &bases, path, bytes)?;
            if own.bytes.len().max(own.bases.len()) > ALONE_BYTES {
                self.add_piece(own, packed)?;
                continue;
            }
            if (shared.bytes.len().max(shared.bases.len()) + ALONE_BYTES) as u64 > SHARED_BYTES {
                self.add_piece(std::mem::take(&mut shared), None)?;
            }
            shared.files.extend(own.files);
            shared.bases.extend(own.bases);
            shared.bytes.extend(own.bytes);
        }
        if !shared.files.is_empty() {
            self.add_piece(shared, None)?;
        }
        self.changed += removed.len();
        (self.changes.base, self.changes.removed) = (tree::hash_of(&before), removed);
        let (changes, folder) = (self.write(&self.changes.to_file())?, self.version.to_string());
        self.site.sync(&folder).map_err(|error| self.site.cannot("sync", &folder, &error))?;
        Ok(Head { version: self.version, tree: tree::hash_of(new), changes })
    }
}

/// The old file of that path, or else the few removed ones that are likeliest to have been renamed to it.
fn likely_bases<'a>(before: &'a Tree, removed: &'a [String], path: &'a String, len: u64) -> Vec<(&'a String, Blob)> {
    let mut bases: Vec<_> = match before.get(path) {
        Some(blob) => vec![(path, *blob)],
        None => removed.iter().map(|path| (path, before[path])).collect(),
    };
    bases.retain(|(_, blob)| blob.len.max(len) <= DELTA_BYTES);
    let unlikeness = |(other, blob): &(&String, Blob)| {
        let differs = |after: char| other.rsplit(after).next() != path.rsplit(after).next();
        (differs('/'), differs('.'), blob.len.abs_diff(len))
    };
    if bases.len() > 3 {
        bases.select_nth_unstable_by_key(3, unlikeness);
        bases.truncate(3);
    }
    bases
}

/// The file as a delta from one of the `bases`, or whole, whichever is smallest, and that if it had to be worked out.
fn smallest(old: &Contents, bases: &[(&String, Blob)], path: &str, bytes: Vec<u8>) -> Result<(Batch, Option<Vec<u8>>)> {
    let mut packed = (!bases.is_empty()).then(|| pack::pack(&[], &bytes));
    let mut best = (None, Vec::new());
    for (base, blob) in bases {
        let from = old.bytes(*blob)?;
        let delta = pack::pack(&from, &bytes);
        if packed.as_ref().is_some_and(|packed| delta.len() < packed.len()) {
            (best, packed) = ((Some((*base).clone()), from), Some(delta));
        }
    }
    let made = Made { path: path.to_owned(), len: bytes.len() as u64, base: best.0 };
    Ok((Batch { files: vec![made], bases: best.1, bytes }, packed))
}
