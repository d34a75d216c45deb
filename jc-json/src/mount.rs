//! A source as the definitions see it: members with their roles, and text.

use std::collections::{HashMap, HashSet};

use jc_core::{Defs, Entry, Limits, Mount, Parser, Result, composed};

use crate::{FileEntry, Selection, Source, encoding, removal};

/// Mounts `source` over what is mounted already. `others` are the endings of files that are not JSON, and their parsers.
/// Returns which of its files are members.
pub fn mount(defs: &mut Defs, source: Source, others: &'static [(&str, Parser)]) -> Result<Selection> {
    source.find_folder()?;
    let selection = Selection { endings: source.endings.clone(), named: source.named.clone(), others };
    defs.mount(Box::new(Mounted { source, selection: selection.clone(), stored: HashMap::new() })).map(|()| selection)
}

/// Its names are composed, so that a game has the same keys whichever system its files have been through.
struct Mounted {
    source: Source,
    selection: Selection,
    /// The source's own path for each that it spells another way.
    stored: HashMap<String, String>,
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

impl Mounted {
    fn stored(&self, path: &str) -> String {
        self.stored.get(path).map_or(path, String::as_str).to_owned()
    }
}

impl Mount for Mounted {
    fn list(&mut self, folder: &str) -> Result<Vec<Entry>> {
        let stored_folder = self.stored(folder);
        let listed = self.source.files.list(&stored_folder);
        let mut listed = listed.map_err(|error| self.source.unreadable(&stored_folder, &error))?;
        // Of two names that compose alike, the second keeps its own, and the listing's order must not decide which.
        listed.sort_by(|a, b| a.name.cmp(&b.name));
        let mut taken: HashSet<String> =
            listed.iter().map(|it| &it.name).filter(|it| !it.is_ascii()).cloned().collect();
        let mut entries = Vec::with_capacity(listed.len());
        for FileEntry { mut name, is_folder } in listed {
            let stored = join(&stored_folder, &name);
            let Some(role) = self.selection.role(&stored, is_folder) else { continue };
            if !name.is_ascii() && taken.insert(composed(&name).into_owned()) {
                name = composed(&name).into_owned();
            }
            match join(folder, &name) {
                path if path == stored => self.stored.remove(&path),
                path => self.stored.insert(path, stored),
            };
            entries.push(Entry { name, role });
        }
        Ok(entries)
    }

    fn read(&mut self, file: &str, limits: &Limits) -> Result<String> {
        let (stored, limit) = (self.stored(file), encoding::most_bytes(limits));
        let bytes = self.source.files.read(&stored, limit).map_err(|error| self.source.unreadable(&stored, &error))?;
        encoding::check_len(bytes.len(), limits, || self.label(file))?;
        encoding::decode(bytes, || self.label(file))
    }

    fn about(&self) -> (String, String) {
        (self.source.name().to_owned(), self.source.version().to_owned())
    }

    fn is_removal(&self, text: &str) -> bool {
        removal::is_removal(text)
    }

    fn label(&self, path: &str) -> String {
        self.source.files.label(&self.stored(path))
    }
}
