//! Where files come from: the host's own code, or memory.

use std::collections::BTreeMap;
use std::io;

/// A file or subfolder in a listing.
///
/// ```
/// # use jc_runtime::FileEntry;
/// let listing = [FileEntry::file("main.json"), FileEntry::folder("levels")];
/// assert_eq!(listing.map(|it| (it.name, it.is_folder)), [("main.json".into(), false), ("levels".into(), true)]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FileEntry {
    /// Its name, with no path.
    pub name: String,
    /// Whether it is a folder.
    pub is_folder: bool,
}

impl FileEntry {
    /// A file.
    pub fn file(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_folder: false }
    }

    /// A subfolder.
    pub fn folder(name: impl Into<String>) -> Self {
        Self { name: name.into(), is_folder: true }
    }
}

/// A host's own access to files, such as an archive or a platform's asset store.
///
/// A path is names joined by `/`, and the top folder's is empty. Each folder and file is asked for when the game first
/// needs it, and again only if a reload names it. A mod's file that lies over another is asked for along with its folder,
/// with a small limit, since it may remove that.
///
/// ```
/// # use std::io;
/// # use jc_runtime::{FileEntry, Files, Source, World};
/// # let mut world = World::new();
/// struct Pak;
/// impl Files for Pak {
///     fn list(&mut self, _folder: &str) -> io::Result<Vec<FileEntry>> { Ok(vec![FileEntry::file("main.json")]) }
///     fn read(&mut self, _file: &str, _limit: usize) -> io::Result<Vec<u8>> { Ok(b"{ hp: oops".to_vec()) }
///     fn label(&self, path: &str) -> String { format!("game.pak/{path}") }
/// }
/// world.mount(Source::files(Pak))?;
/// assert_eq!(world.start_game("main").unwrap_err().location().unwrap().file, "game.pak/main.json");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait Files: Send {
    /// The files and subfolders of `folder`, in any order.
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>>;

    /// The bytes of `file`. More than `limit` are an error, so reading may stop one byte past that.
    fn read(&mut self, file: &str, limit: usize) -> io::Result<Vec<u8>>;

    /// What messages call a file or folder.
    fn label(&self, path: &str) -> String {
        path.to_owned()
    }
}

/// What is in `folder`, of files that are known by their paths.
pub(crate) fn entries_in<T>(files: &BTreeMap<String, T>, folder: &str) -> Vec<FileEntry> {
    let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
    let inside = files.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
    let entry =
        |rest: &str| rest.split_once('/').map_or_else(|| FileEntry::file(rest), |(name, _)| FileEntry::folder(name));
    let mut entries: Vec<FileEntry> = inside.map(entry).collect();
    entries.dedup();
    entries
}

/// Each file's text, by its path.
pub(crate) struct Memory(pub BTreeMap<String, String>);

impl Files for Memory {
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>> {
        Ok(entries_in(&self.0, folder))
    }

    fn read(&mut self, file: &str, _: usize) -> io::Result<Vec<u8>> {
        self.0.get(file).map(|text| text.clone().into_bytes()).ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}
