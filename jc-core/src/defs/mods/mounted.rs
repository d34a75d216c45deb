//! One mount, and what it has given.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::{HashMap, HashSet};

use super::manifest::Manifest;
use super::{is_under, join, split};
use crate::defs::spelling::Spelled;
use crate::defs::{Entry, Mount, Role, Store};
use crate::{Limits, Result};

/// A larger file removes nothing. That bounds what a folder reads to know its members.
const LARGEST_REMOVAL: usize = 64 << 10;

/// A file that has been read.
enum Kept {
    Whole(Arc<String>),
    Spelled(Arc<Spelled>),
}

impl Kept {
    fn text(&self, store: &Store) -> Arc<String> {
        match self {
            Self::Whole(text) => text.clone(),
            Self::Spelled(spelled) => spelled.text(store),
        }
    }
}

/// A reload's definitions share the mount, and ask it again only for what has changed.
pub(in crate::defs) struct Mounted {
    mount: Arc<Mutex<Box<dyn Mount>>>,
    /// How many the host had mounted before it.
    pub(super) given: usize,
    pub(super) manifest: Manifest,
    /// The positions of the mounts that it says it loads after.
    pub(super) after: Vec<usize>,
    texts: HashMap<String, Kept>,
    pub(super) unreadable: HashSet<String>,
    /// Each is in the order of its names.
    listings: HashMap<String, Arc<[Entry]>>,
}

impl Mounted {
    pub fn new(mount: Box<dyn Mount>, given: usize) -> Self {
        Self::sharing(Arc::new(Mutex::new(mount)), given)
    }

    fn sharing(mount: Arc<Mutex<Box<dyn Mount>>>, given: usize) -> Self {
        let (manifest, after, texts, unreadable, listings) = Default::default();
        Self { mount, given, manifest, after, texts, unreadable, listings }
    }

    /// The same mount, for definitions other than those in `store`. It has forgotten the files and folders in `changed`.
    pub(super) fn without(&self, changed: &[String], store: &Store) -> Self {
        let texts = self.texts.iter().filter(|(path, _)| !changed.iter().any(|changed| is_under(path, changed)));
        let texts = texts.map(|(path, kept)| (path.clone(), Kept::Whole(kept.text(store)))).collect();
        let mut listings = self.listings.clone();
        listings.retain(|path, _| !changed.iter().any(|changed| is_under(path, changed) || is_under(changed, path)));
        Self { texts, listings, ..Self::sharing(self.mount.clone(), self.given) }
    }

    pub(super) fn mount(&self) -> MutexGuard<'_, Box<dyn Mount>> {
        self.mount.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn label(&self, path: &str) -> String {
        self.mount().label(path)
    }

    /// What messages call the mount as a whole.
    pub(super) fn title(&self) -> String {
        let name = [self.manifest.name.clone(), self.label("")].into_iter().find(|name| !name.is_empty());
        name.map_or_else(|| format!("mount {}", self.given + 1), |name| format!("`{name}`"))
    }

    pub fn read(&mut self, path: &str, store: &Store, limits: &Limits) -> Result<Arc<String>> {
        if !self.texts.contains_key(path) {
            let text = self.mount().read(path, limits);
            let text = text.inspect_err(|_| _ = self.unreadable.insert(path.to_owned()))?;
            self.texts.insert(path.to_owned(), Kept::Whole(text.into()));
        }
        Ok(self.texts[path].text(store))
    }

    /// The text of a file, if it has been read.
    pub(super) fn known_text(&self, path: &str, store: &Store) -> Option<Arc<String>> {
        self.texts.get(path).map(|kept| kept.text(store))
    }

    pub fn keep_spelled(&mut self, path: &str, spelled: Arc<Spelled>) {
        self.texts.insert(path.to_owned(), Kept::Spelled(spelled));
    }

    pub(super) fn is_removal(&mut self, path: &str, store: &Store, limits: &Limits) -> bool {
        let limits = Limits { file_bytes: limits.file_bytes.min(LARGEST_REMOVAL), ..limits.clone() };
        let text = self.read(path, store, &limits);
        self.unreadable.remove(path);
        text.is_ok_and(|text| text.len() <= LARGEST_REMOVAL && self.mount().is_removal(&text))
    }

    pub(super) fn list(&mut self, path: &str) -> Result<Arc<[Entry]>> {
        if !self.listings.contains_key(path) {
            let mut entries = self.mount().list(path)?;
            entries.sort_by(|a, b| a.name.cmp(&b.name));
            entries.dedup_by(|a, b| a.name == b.name);
            self.listings.insert(path.to_owned(), entries.into());
        }
        Ok(self.listings[path].clone())
    }

    /// What is at `path`, if its folder has been listed.
    pub(super) fn listed(&self, path: &str) -> Option<Role> {
        let (folder, name) = split(path);
        let entries = self.listings.get(folder)?;
        entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok().map(|index| entries[index].role)
    }

    /// What is at `path`. Only folders that are there are asked for.
    pub(super) fn find(&mut self, path: &str) -> Option<Role> {
        let (mut passed, mut role) = (String::new(), Role::Folder);
        for name in path.split('/') {
            matches!(role, Role::Folder).then(|| self.list(&passed).ok())??;
            passed = join(&passed, name);
            role = self.listed(&passed)?;
        }
        Some(role)
    }
}
