//! Folders and files as members. What a mount is, and how its files are parsed, is `jc-json`'s business.

use hashbrown::HashMap;

use super::locate::{Origin, Source};
use super::mods::{Act, Mounted, Part, Plans, join};
use super::{Builder, Def, DefFlags, DefId, Defs, Layer, Patcher, PlaceId, Site, SyntaxError};
use crate::likeness::decomposed;
use crate::{Digest, Error, ErrorKind, Key, Limits, Result, Tag, Val, ZoneKind};

/// Reads a file's text into a builder.
pub type Parser = fn(&str, &mut Builder<'_>) -> Result<(), SyntaxError>;

/// What something in a folder is.
#[derive(Clone, Copy)]
pub enum Role {
    /// A subfolder.
    Folder,
    /// A file that is to be a member, and how to read it.
    File(Parser),
    /// A patch for the file that has its name without the last ending.
    Patch {
        /// How to apply it.
        apply: Patcher,
        /// Whether such a file would be a member. If not, this may be some other tool's patch.
        is_for_member: bool,
    },
    /// The file in which a mod says what it is.
    Manifest(Parser),
    /// Any other file. It only counts if it removes what an earlier mount has under its name.
    Other,
}

/// A file or a subfolder.
#[derive(Clone)]
pub struct Entry {
    /// Its name in its folder.
    pub name: String,
    /// What it is.
    pub role: Role,
}

/// A tree of files. A path is names joined by `/`, and the top folder's is empty.
pub trait Mount: Send {
    /// What is in a folder, in any order.
    fn list(&mut self, folder: &str) -> Result<Vec<Entry>>;

    /// The text of a file.
    fn read(&mut self, file: &str, limits: &Limits) -> Result<String>;

    /// What messages call a file or folder.
    fn label(&self, path: &str) -> String;

    /// Its name and its version, for where its manifest gives none.
    fn about(&self) -> (String, String);

    /// Whether a file with this text is only the form `unset`.
    fn is_removal(&self, text: &str) -> bool;
}

pub(super) struct Item {
    pub mount: usize,
    pub path: String,
    pub is_file: bool,
    /// Its value, once it has been read.
    pub root: Option<Result<Site>>,
}

#[derive(Default)]
pub(super) struct Mounts {
    /// In the order in which they load, once they are `arranged`. No item or plan is made before that.
    pub mounts: Vec<Mounted>,
    pub arranged: Option<Result<()>>,
    pub plans: Plans,
    /// The top folder of each mount.
    tops: Vec<Site>,
    pub items: Vec<Item>,
    pub without_forms: bool,
}

/// What another name for a file stands for.
#[derive(Clone, Copy)]
pub(super) enum Alias {
    One(Key),
    Either(Key, Key),
}

/// What a path may call the file or folder `name`, unless another is really called so. A tool may have saved its ending
/// in capitals, and a path may have been pasted from a name as macOS keeps it.
fn other_spellings(name: &str, short: &str) -> Vec<Key> {
    let (ending, mut spellings) = (&name[short.len()..], Vec::new());
    if ending.chars().any(char::is_uppercase) {
        spellings.push([short, &ending.to_lowercase()].concat());
    }
    if !name.is_ascii() {
        spellings.extend([name, short].map(decomposed));
    }
    spellings.iter().flat_map(|spelling| [Key::new(spelling), Key::new(&spelling.replace('.', "__"))]).collect()
}

impl Defs {
    /// Adds a mount at `DOCS`, over those that are there. Fails once anything in `DOCS` has been read.
    pub fn mount(&mut self, mount: Box<dyn Mount>) -> Result<()> {
        if self.docs_are_read() {
            let error = Error::new(ErrorKind::Invalid, "`DOCS` has been read, so nothing more can be mounted");
            return Err(error.with_help("mount everything before the first read, or remount"));
        }
        let Mounts { mounts, arranged, plans, .. } = &mut self.mounts;
        mounts.push(Mounted::new(mount, mounts.len()));
        (*arranged, *plans) = Default::default();
        Ok(())
    }

    /// Reads the files that are read from now on as plain JSON, with no forms or includes.
    pub fn disable_forms(&mut self) {
        self.mounts.without_forms = true;
    }

    /// The top folders in the order in which they load. That order is settled only now, when all are mounted.
    pub(super) fn mount_tops(&mut self) -> Result<Vec<Site>> {
        self.arrange()?;
        for mount in self.mounts.tops.len()..self.mounts.mounts.len() {
            self.begin_region(Digest::of(mount as u64).finish(), Origin::BuiltIn);
            let top = self.add_item(mount, String::new(), false);
            self.mounts.tops.push(self.store.add_root(top));
        }
        Ok(self.mounts.tops.clone())
    }

    fn add_item(&mut self, mount: usize, path: String, is_file: bool) -> Val {
        self.other_bytes += size_of::<Item>() + path.len();
        self.mounts.items.push(Item { mount, path, is_file, root: None });
        Val::new(Tag::ENTRY, 0, self.mounts.items.len() as u64 - 1)
    }

    /// The value of the file or folder that `layer` stands for.
    pub(super) fn open(&mut self, layer: Layer) -> Result<Site> {
        let index = self.store[layer.site].id() as usize;
        let Item { mount, ref path, is_file, ref root } = self.mounts.items[index];
        if let Some(root) = root {
            return root.clone();
        }
        let path = path.clone();
        let mut id = Digest::of(mount as u64);
        id.add_text(&path);
        let root = match is_file {
            true => match self.zones.probe(ZoneKind::File, &path, &self.mounts.mounts[mount].label(&path), 0) {
                Some(probe) => probe.run(|| self.read_file(mount, &path, layer.home, id.finish())),
                None => self.read_file(mount, &path, layer.home, id.finish()),
            },
            false => self.list_folder(mount, &path, id.finish()),
        };
        self.mounts.items[index].root.insert(root).clone()
    }

    /// A file that is no layer over another is read with the patches of all later mounts.
    fn read_file(&mut self, mount: usize, path: &str, place: PlaceId, id: u64) -> Result<Site> {
        let parts = self.live_parts(path)?;
        let own = parts.iter().position(|part| part.mount == mount && !part.is_patch());
        // A patch with nothing beneath it fails in the place of its mount's file.
        let own = own.filter(|_| parts[0].mount != mount || !parts[0].is_patch()).unwrap_or(0);
        let is_patched = parts[own..].iter().any(Part::is_patch) && (own == 0 || self.stands_alone(&parts[own]));
        match parts[own].act {
            Act::File(parser) if !is_patched => {
                let (mounted, path) = (&mut self.mounts.mounts[mount], parts[own].path.as_str());
                let text = mounted.read(path, &self.store, &self.limits)?;
                let source = Source::new(mounted.label(path), text, parser, place);
                self.parse(source, Some((mount, path)), id)
            }
            _ => {
                let mut document = self.patched(&parts[own..])?;
                self.warnings.append(&mut document.warnings);
                let (first, forms) = (self.store.vals.len(), !self.mounts.without_forms);
                let source = Source::patched(document, place, &mut self.store, &self.limits, forms)?;
                self.add_file(first, source, id)
            }
        }
    }

    /// `file` is the mount and the path that `source` was read from.
    pub(super) fn parse(&mut self, mut source: Source, file: Option<(usize, &str)>, id: u64) -> Result<Site> {
        let first = self.store.vals.len();
        self.warnings.extend(source.load(&mut self.store, &self.limits, !self.mounts.without_forms)?);
        if let (Some((mount, path)), Some(spelled)) = (file, source.spelled()) {
            self.mounts.mounts[mount].keep_spelled(path, spelled.clone());
        }
        self.add_file(first, source, id)
    }

    /// Says that the values from `first` on are those of `source`.
    fn add_file(&mut self, first: usize, source: Source, id: u64) -> Result<Site> {
        let root = source.root;
        self.store.trim(first);
        self.add_region(first, id, Origin::File(Box::new(source)));
        self.charge(0).map(|()| root).map_err(|error| self.at(root, error))
    }

    fn list_folder(&mut self, mount: usize, path: &str, id: u64) -> Result<Site> {
        let mut members: Vec<(String, Val)> = Vec::new();
        let mut taken: HashMap<String, Val> = HashMap::new();
        for (name, is_file) in self.plan(path)?.members_of(mount) {
            let key = if is_file { name.replace('.', "__") } else { name.to_owned() };
            let path = join(path, name);
            if let Some(first) = taken.get(&key) {
                let first = &mut self.mounts.items[first.id() as usize];
                let [a, b] = [&first.path, &path].map(|path| self.mounts.mounts[mount].label(path));
                let error = Error::content(format!("{a} and {b} would both be the member `{key}`"));
                first.root = Some(Err(error.with_help("rename one of them")));
                continue;
            }
            let item = self.add_item(mount, path, is_file);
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
        (item.path.rsplit('/').next().unwrap_or_default(), item.is_file)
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
            let (mut own, mut lenient) = (HashMap::new(), Vec::new());
            for (key, entry) in self.store.shapes.keys(self.store[folder].shape).iter().zip(self.store.row(folder)) {
                let (name, is_file) = self.entry_name(*entry);
                let short = name.rsplit_once('.').filter(|_| is_file).map_or(name, |(short, _)| short);
                lenient.extend(other_spellings(name, short).into_iter().map(|alias| (alias, Alias::One(*key))));
                for alias in [name, short, &short.replace('.', "__")] {
                    let meant = own.entry(Key::new(alias)).or_insert(Alias::One(*key));
                    if let Alias::One(other) = *meant
                        && other != *key
                    {
                        *meant = Alias::Either(other, *key);
                    }
                }
            }
            for (alias, meant) in own.into_iter().chain(lenient) {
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
            let warning =
                crate::Lint::ModSlip.warning(format!("{folder} is left out: its name is the short name of `{file}`"));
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
