//! A folder on disk, with whatever links and special files it has.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::{FileEntry, Files};

/// Folders that each have two links to the next double the tree at each level, with no loop.
const MOST_WAYS: usize = 32;
/// No system follows a longer chain of links.
const MOST_LINKS: usize = 64;

pub(crate) struct Disk {
    top: PathBuf,
    /// For each real folder that has links to folders in it, the paths by which it has been listed.
    ways: HashMap<PathBuf, HashSet<String>>,
}

impl Disk {
    pub fn new(top: PathBuf) -> Self {
        Self { top, ways: HashMap::new() }
    }

    /// Those of the `links` in `folder` that lead to no folder which the way there has already passed.
    fn leading_on(&mut self, folder: &str, mut links: Vec<FileEntry>) -> io::Result<Vec<FileEntry>> {
        let here = self.top.join(folder);
        let way = here.ancestors().take(folder.split_terminator('/').count() + 1);
        let passed: Vec<PathBuf> = way.filter_map(|passed| passed.canonicalize().ok()).collect();
        let Some(real) = passed.first() else { return Ok(Vec::new()) };
        let ways = self.ways.entry(real.clone()).or_default();
        if ways.len() == MOST_WAYS && !ways.contains(folder) {
            return Err(io::Error::other(format!("the links that lead to it pass the limit of {MOST_WAYS} ways")));
        }
        ways.insert(folder.to_owned());
        let is_new = |target: PathBuf| !passed.iter().any(|passed| passed.starts_with(&target));
        links.retain(|link| real.join(&link.name).canonicalize().is_ok_and(is_new));
        Ok(links)
    }

    /// `error` with its cause, where the system only says that there is nothing at `path`.
    fn explained(&self, path: &str, error: io::Error) -> io::Error {
        if path.contains(char::REPLACEMENT_CHARACTER) {
            return io::Error::other("its name is not UTF-8");
        }
        match fs::read_link(self.top.join(path)) {
            Ok(target) if error.kind() == io::ErrorKind::NotFound => {
                io::Error::new(error.kind(), format!("it is a link to {}, which is not there", target.display()))
            }
            _ => error,
        }
    }
}

/// Whether the link at `path` only ever leads to more links.
fn is_endless(path: &Path) -> bool {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).nth(MOST_LINKS).is_some()
}

impl Files for Disk {
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>> {
        let (mut entries, mut links) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(self.top.join(folder)).map_err(|error| self.explained(folder, error))? {
            let entry = entry?;
            let (name, kind) = (entry.file_name().to_string_lossy().into_owned(), entry.file_type()?);
            if !kind.is_symlink() {
                entries.push(FileEntry { name, is_folder: kind.is_dir() });
            } else if entry.path().is_dir() {
                links.push(FileEntry::folder(name));
            } else if !is_endless(&entry.path()) {
                entries.push(FileEntry::file(name));
            }
        }
        if !links.is_empty() {
            entries.append(&mut self.leading_on(folder, links)?);
        }
        Ok(entries)
    }

    fn read(&mut self, file: &str, limit: usize) -> io::Result<Vec<u8>> {
        let path = self.top.join(file);
        let about = fs::metadata(&path).map_err(|error| self.explained(file, error))?;
        // Opening a pipe would block.
        if !about.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let most = (limit as u64).saturating_add(1);
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(about.len().min(most).try_into().unwrap_or(usize::MAX))?;
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn label(&self, path: &str) -> String {
        let joined = if path.is_empty() { self.top.clone() } else { self.top.join(path) };
        joined.strip_prefix(".").ok().filter(|_| !path.is_empty()).unwrap_or(&joined).display().to_string()
    }
}
