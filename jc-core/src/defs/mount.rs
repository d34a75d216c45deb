//! Folders and files as members. What a mount is, and how its files are parsed, is `jc-json`'s business.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hashbrown::HashMap;

use super::locate::{Origin, Source};
use super::{Builder, Def, DefFlags, DefId, Defs, Layer, Site, SyntaxError};
use crate::{Digest, Error, ErrorKind, Key, Limits, Result, Tag, Val};

/// Reads a file's text into a builder.
pub type Parser = fn(&str, &mut Builder<'_>) -> Result<(), SyntaxError>;

/// A file or a subfolder that is to be a member.
#[derive(Clone)]
pub struct Entry {
    /// Its name in its folder.
    pub name: String,
    /// How to read it, or `None` for a folder.
    pub parser: Option<Parser>,
}

/// A tree of files. A path is names joined by `/`, and the top folder's is empty.
pub trait Mount: Send {
    /// The members of a folder, in any order.
    fn list(&mut self, folder: &str) -> Result<Vec<Entry>>;

    /// The text of a file.
    fn read(&mut self, file: &str, limits: &Limits) -> Result<String>;

    /// What messages call a file or folder.
    fn label(&self, path: &str) -> String;
}

/// A mount, and what it has given. A reload's definitions share it, and ask it again only for what has changed.
#[derive(Clone)]
struct Mounted {
    mount: Arc<Mutex<Box<dyn Mount>>>,
    texts: HashMap<String, Arc<String>>,
    listings: HashMap<String, Vec<Entry>>,
}

impl Mounted {
    fn mount(&self) -> MutexGuard<'_, Box<dyn Mount>> {
        self.mount.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn label(&self, path: &str) -> String {
        self.mount().label(path)
    }

    fn read(&mut self, path: &str, limits: &Limits) -> Result<Arc<String>> {
        if !self.texts.contains_key(path) {
            let text = self.mount().read(path, limits)?;
            self.texts.insert(path.to_owned(), text.into());
        }
        Ok(self.texts[path].clone())
    }

    fn list(&mut self, path: &str) -> Result<Vec<Entry>> {
        if !self.listings.contains_key(path) {
            let entries = self.mount().list(path)?;
            self.listings.insert(path.to_owned(), entries);
        }
        Ok(self.listings[path].clone())
    }
}

/// Whether `path` is `folder`, or is in it.
fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

struct Item {
    mount: usize,
    path: String,
    parser: Option<Parser>,
    /// Its value, once it has been read.
    root: Option<Result<Site>>,
}

#[derive(Default)]
pub(super) struct Mounts {
    mounts: Vec<Mounted>,
    /// The top folder of each mount.
    tops: Vec<Site>,
    items: Vec<Item>,
    pub without_forms: bool,
}

/// What another name for a file stands for.
#[derive(Clone, Copy)]
pub(super) enum Alias {
    One(Key),
    Either(Key, Key),
}

impl Defs {
    /// Adds a mount at `DOCS`, over those that are there. Fails once anything in `DOCS` has been read.
    pub fn mount(&mut self, mount: Box<dyn Mount>) -> Result<()> {
        if self.docs_are_read() {
            let error = Error::new(ErrorKind::Invalid, "`DOCS` has been read, so nothing more can be mounted");
            return Err(error.with_help("mount everything before the first read, or remount"));
        }
        self.add_mount(Mounted { mount: Arc::new(Mutex::new(mount)), texts: HashMap::new(), listings: HashMap::new() });
        Ok(())
    }

    /// Mounts all that `old` has mounted. Of what that has read, only the files and folders in `changed` are read again.
    pub fn mount_as(&mut self, old: &Self, changed: &[String]) {
        for mut mounted in old.mounts.mounts.iter().cloned() {
            mounted.texts.retain(|path, _| !changed.iter().any(|changed| is_under(path, changed)));
            mounted
                .listings
                .retain(|path, _| !changed.iter().any(|changed| is_under(path, changed) || is_under(changed, path)));
            self.add_mount(mounted);
        }
    }

    /// The paths of the files that have been read or tried, in order.
    pub fn files_read(&self) -> Vec<String> {
        let tried = self.mounts.items.iter().filter(|item| item.parser.is_some() && item.root.is_some());
        tried.map(|item| item.path.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The paths of the files at or under `path` in the folders that have been listed.
    pub fn files_listed(&self, path: &str) -> Vec<String> {
        let files = self.mounts.items.iter().filter(|item| item.parser.is_some() && is_under(&item.path, path));
        files.map(|item| item.path.clone()).collect()
    }

    /// Whether some mount has listed a file or folder at `path`.
    pub fn has_listed(&self, path: &str) -> bool {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        let listings = self.mounts.mounts.iter().filter_map(|mounted| mounted.listings.get(folder));
        listings.flatten().any(|entry| entry.name == name)
    }

    /// The files that `old` has read and that are different here, and those that its listings have gained or lost.
    pub fn differences(&mut self, old: &Self) -> Result<Vec<String>> {
        let listed = |folder: &str| old.mounts.mounts.iter().any(|mounted| mounted.listings.contains_key(folder));
        let before: BTreeSet<String> = old.files_listed("").into_iter().collect();
        let now: BTreeSet<String> = self.files_under("")?.into_iter().collect();
        // A file is new if its folder was listed without it, or is new itself.
        let is_new = |path: &&String| {
            let mut folders = path.rmatch_indices('/').map(|(end, _)| &path[..end]).chain([""]);
            let known = folders.by_ref().enumerate().find(|(_, folder)| listed(folder));
            known.is_some_and(|(levels, folder)| levels == 0 || !old.has_listed_folder(path, folder))
        };
        let mut changed: Vec<String> =
            before.difference(&now).chain(now.difference(&before).filter(is_new)).cloned().collect();
        for path in old.files_read().into_iter().filter(|path| now.contains(path)) {
            let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
            let has = |mounted: &&mut Mounted| {
                mounted.listings.get(folder).is_some_and(|entries| entries.iter().any(|entry| entry.name == name))
            };
            let texts = self.mounts.mounts.iter_mut().filter(has).map(|mounted| mounted.read(&path, &self.limits).ok());
            if !texts.eq(old.mounts.mounts.iter().filter_map(|mounted| mounted.texts.get(&path).cloned().map(Some))) {
                changed.push(path);
            }
        }
        Ok(changed)
    }

    /// Whether the listing of `folder` has the subfolder that `path` is in.
    fn has_listed_folder(&self, path: &str, folder: &str) -> bool {
        let name = path[folder.len()..].trim_start_matches('/').split('/').next();
        let listings = self.mounts.mounts.iter().filter_map(|mounted| mounted.listings.get(folder));
        listings.flatten().any(|entry| Some(entry.name.as_str()) == name)
    }

    /// The paths of the files that the mounts have at or under `path`, in order. None is read.
    pub fn files_under(&mut self, path: &str) -> Result<Vec<String>> {
        let mut files = Vec::new();
        for mounted in &mut self.mounts.mounts {
            let mut folders = vec![String::new()];
            while let Some(folder) = folders.pop() {
                for Entry { name, parser } in mounted.list(&folder)? {
                    let inner = if folder.is_empty() { name } else { format!("{folder}/{name}") };
                    match parser {
                        Some(_) if is_under(&inner, path) => files.push(inner),
                        None if inner.split('/').count() > self.limits.nesting as usize => {}
                        None if is_under(&inner, path) || is_under(path, &inner) => folders.push(inner),
                        _ => {}
                    }
                }
            }
        }
        files.sort_unstable();
        files.dedup();
        Ok(files)
    }

    /// What messages call the file at `path` in each mount.
    pub fn labels(&self, path: &str) -> impl Iterator<Item = String> {
        self.mounts.mounts.iter().map(move |mounted| mounted.label(path))
    }

    fn add_mount(&mut self, mount: Mounted) {
        let index = self.mounts.mounts.len();
        self.mounts.mounts.push(mount);
        self.begin_region(Digest::of(index as u64).finish(), Origin::BuiltIn);
        let top = self.add_item(index, String::new(), None);
        let top = self.store.add_root(top);
        self.mounts.tops.push(top);
    }

    /// Reads the files that are read from now on as plain JSON, with no forms or includes.
    pub fn disable_forms(&mut self) {
        self.mounts.without_forms = true;
    }

    pub(super) fn mount_tops(&self) -> Vec<Site> {
        self.mounts.tops.clone()
    }

    fn add_item(&mut self, mount: usize, path: String, parser: Option<Parser>) -> Val {
        self.other_bytes += size_of::<Item>() + path.len();
        self.mounts.items.push(Item { mount, path, parser, root: None });
        Val::new(Tag::ENTRY, 0, self.mounts.items.len() as u64 - 1)
    }

    /// The value of the file or folder that `layer` stands for.
    pub(super) fn open(&mut self, layer: Layer) -> Result<Site> {
        let index = self.store[layer.site].id() as usize;
        let Item { mount, ref path, parser, ref root } = self.mounts.items[index];
        if let Some(root) = root {
            return root.clone();
        }
        let path = path.clone();
        let mut id = Digest::of(mount as u64);
        id.add_text(&path);
        let root = match parser {
            Some(parser) => self.mounts.mounts[mount].read(&path, &self.limits).and_then(|text| {
                let label = self.mounts.mounts[mount].label(&path);
                self.parse(Source::new(label, text, parser, layer.home), id.finish())
            }),
            None => self.list_folder(mount, &path, id.finish()),
        };
        self.mounts.items[index].root.insert(root).clone()
    }

    pub(super) fn parse(&mut self, mut source: Source, id: u64) -> Result<Site> {
        let first = self.store.vals.len();
        let built = source.parse(&mut self.store, &self.limits, !self.mounts.without_forms, false);
        let built = built.map_err(|error| source.error(error))?;
        self.warnings.extend(built.warnings.into_iter().map(|warning| source.error(warning).into_warning()));
        source.root = built.root;
        self.add_region(first, id, Origin::File(Box::new(source)));
        self.charge(0).map_err(|error| self.at(built.root, error))?;
        Ok(built.root)
    }

    fn list_folder(&mut self, mount: usize, path: &str, id: u64) -> Result<Site> {
        let mut entries = self.mounts.mounts[mount].list(path)?;
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        entries.dedup_by(|a, b| a.name == b.name);
        let mut members: Vec<(String, Val)> = Vec::new();
        let mut taken: HashMap<String, Val> = HashMap::new();
        for Entry { name, parser } in entries {
            let key = if parser.is_some() { name.replace('.', "__") } else { name.clone() };
            let path = if path.is_empty() { name } else { format!("{path}/{name}") };
            if let Some(first) = taken.get(&key) {
                let first = &mut self.mounts.items[first.id() as usize];
                let [a, b] = [&first.path, &path].map(|path| self.mounts.mounts[mount].label(path));
                let error = Error::content(format!("{a} and {b} would both be the member `{key}`"));
                first.root = Some(Err(error.with_help("rename one of them")));
                continue;
            }
            let item = self.add_item(mount, path, parser);
            taken.insert(key.clone(), item);
            members.push((key, item));
        }
        self.begin_region(id, Origin::BuiltIn);
        let folder = self.store.add_object(&members, DefFlags::ACTIVE.or(DefFlags::FOLDER))?;
        Ok(self.store.add_root(folder))
    }

    /// The name in its folder of a file or subfolder, and whether it is a file.
    pub(super) fn entry_name(&self, entry: Val) -> (&str, bool) {
        let item = &self.mounts.items[entry.id() as usize];
        (item.path.rsplit('/').next().unwrap_or_default(), item.parser.is_some())
    }

    pub(crate) fn entries(&mut self, folder: DefId) -> Vec<(String, bool)> {
        let len = self.store.len(folder);
        let entry = |slot| {
            let top = self.member_layers(folder, slot).pop().map(|layer| self.store[layer.site]);
            let is_file = top.is_none_or(|top| top.tag() != Tag::ENTRY || self.entry_name(top).1);
            let key = self.store.shapes.keys(self.store[folder].shape)[slot as usize];
            (self.name(key).unwrap_or_default().to_owned(), is_file)
        };
        (0..len).map(entry).collect()
    }

    /// The other names of the files in these folders. An earlier mount keeps a name that a later one also wants.
    pub(super) fn aliases(&self, layers: &[Layer]) -> HashMap<Key, Alias> {
        let mut all = HashMap::new();
        let folders = layers.iter().map(|layer| self.store[layer.site].as_def());
        for folder in folders.filter(|raw| self.store[*raw].flags.has(DefFlags::FOLDER)) {
            let mut own = HashMap::new();
            for (key, entry) in self.store.shapes.keys(self.store[folder].shape).iter().zip(self.store.row(folder)) {
                let (name, is_file) = self.entry_name(*entry);
                let short = name.rsplit_once('.').filter(|_| is_file).map_or(name, |(short, _)| short);
                for alias in [name, short, &short.replace('.', "__")] {
                    let meant = own.entry(Key::new(alias)).or_insert(Alias::One(*key));
                    if let Alias::One(other) = *meant
                        && other != *key
                    {
                        *meant = Alias::Either(other, *key);
                    }
                }
            }
            for (alias, meant) in own {
                all.entry(alias).or_insert(meant);
            }
        }
        all
    }

    /// Whether the member at `site` is a mod's subfolder whose name an earlier mount's file answers to. Warns if so.
    pub(super) fn takes_short_name(&mut self, key: Key, site: Site, aliases: &HashMap<Key, Alias>) -> bool {
        let (entry, Some(&Alias::One(file))) = (self.store[site], aliases.get(&key)) else { return false };
        let takes = file != key && entry.tag() == Tag::ENTRY && !self.entry_name(entry).1;
        if takes {
            let Item { mount, ref path, .. } = self.mounts.items[entry.id() as usize];
            let (folder, file) = (self.mounts.mounts[mount].label(path), self.name(file).unwrap_or_default());
            let warning = Error::content(format!("{folder} is left out: its name is the short name of `{file}`"));
            self.warn_once(site.into(), warning.with_help("rename the folder"));
        }
        takes
    }

    /// The member of the folder `def` that also answers to `key`.
    pub(crate) fn alias(&self, def: DefId, key: Key) -> Result<Option<Key>> {
        match self.resolved(def).and_then(|resolved| resolved.aliases.as_ref()?.get(&key)) {
            None => Ok(None),
            Some(Alias::One(key)) => Ok(Some(*key)),
            Some(Alias::Either(a, b)) => {
                let [a, b] = [a, b].map(|key| self.name(*key).unwrap_or_default());
                let error = Error::new(ErrorKind::NotFound, format!("the short name could mean `{a}` or `{b}`"));
                Err(error.with_help("write the file's name with its ending"))
            }
        }
    }

    /// The short names of the files of the folder `def`, for suggestions.
    pub(crate) fn short_names(&self, def: DefId) -> impl Iterator<Item = &str> {
        let Def { shape, flags, .. } = self.store[def];
        let names = flags.has(DefFlags::FOLDER).then(|| self.store.names(shape));
        names.into_iter().flatten().filter_map(|name| Some(name.rsplit_once("__")?.0))
    }
}
