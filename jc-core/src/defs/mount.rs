//! Folders and files as members. What a mount is, and how its files are parsed, is `jc-json`'s business.

use hashbrown::HashMap;

use super::locate::{Origin, Source};
use super::{Builder, Def, DefFlags, DefId, Defs, Layer, Site, SyntaxError};
use crate::{Digest, Error, ErrorKind, Key, Limits, Result, Tag, Val};

/// Reads a file's text into a builder.
pub type Parser = fn(&str, &mut Builder<'_>) -> Result<(), SyntaxError>;

/// A file or a subfolder that is to be a member.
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

struct Item {
    mount: usize,
    path: String,
    parser: Option<Parser>,
    /// Its value, once it has been read.
    root: Option<Result<Site>>,
}

#[derive(Default)]
pub(super) struct Mounts {
    mounts: Vec<Box<dyn Mount>>,
    /// The top folder of each mount.
    tops: Vec<Site>,
    items: Vec<Item>,
    without_forms: bool,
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
            return Err(error.with_help("mount everything before the first read"));
        }
        let index = self.mounts.mounts.len();
        self.mounts.mounts.push(mount);
        self.begin_region(Digest::of(index as u64).finish(), Origin::BuiltIn);
        let top = self.add_item(index, String::new(), None);
        let top = self.store.add_root(top);
        self.mounts.tops.push(top);
        Ok(())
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

    fn parse(&mut self, source: Source, id: u64) -> Result<Site> {
        let first = self.store.vals.len();
        let built = source.parse(&mut self.store, &self.limits, !self.mounts.without_forms, false);
        let built = built.map_err(|error| source.error(error))?;
        self.warnings.extend(built.warnings.into_iter().map(|warning| source.error(warning).into_warning()));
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
