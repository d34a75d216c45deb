//! An input as files. It is written as a case in `tests/cases` is: each file follows a line `--- file PATH`.
//!
//! The files with no folder are one mount, and each top folder is another, in the order of their first files.

use std::collections::BTreeMap;
use std::io;

use jc_runtime::{FileEntry, Files, Source};

pub const MARK: &[u8] = b"--- file ";

/// Each file's path and bytes. What comes before the first mark, or after any other line of dashes, is left out.
pub fn split(input: &[u8]) -> Vec<(String, Vec<u8>)> {
    let (mut files, mut is_in_file) = (Vec::new(), false);
    for line in input.split_inclusive(|byte| *byte == b'\n') {
        if let Some(path) = line.strip_prefix(MARK) {
            files.push((String::from_utf8_lossy(path).trim().to_owned(), Vec::new()));
            is_in_file = true;
        } else if line.starts_with(b"--- ") {
            is_in_file = false;
        } else if let Some((_, bytes)) = files.last_mut().filter(|_| is_in_file) {
            bytes.extend(line);
        }
    }
    files
}

#[derive(Clone, Default)]
pub struct Mount(BTreeMap<String, Vec<u8>>);

impl Mount {
    pub fn source(&self) -> Source {
        Source::files(self.clone())
    }
}

pub fn mounts(input: &[u8]) -> Vec<Mount> {
    let (mut names, mut mounts) = (Vec::new(), Vec::new());
    for (path, bytes) in split(input) {
        let (name, path) = path.split_once('/').unwrap_or(("", &path));
        let at = names.iter().position(|known| known == name).unwrap_or_else(|| {
            names.push(name.to_owned());
            mounts.push(Mount::default());
            names.len() - 1
        });
        mounts[at].0.insert(path.to_owned(), bytes);
    }
    mounts
}

impl Files for Mount {
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let entry =
            |rest: &str| rest.split_once('/').map_or(FileEntry::file(rest), |(name, _)| FileEntry::folder(name));
        let mut entries: Vec<_> = self.0.keys().filter_map(|path| path.strip_prefix(&prefix)).map(entry).collect();
        entries.dedup();
        entries.retain(|entry| !entry.name.is_empty());
        Ok(entries)
    }

    fn read(&mut self, file: &str, _: usize) -> io::Result<Vec<u8>> {
        self.0.get(file).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }
}
