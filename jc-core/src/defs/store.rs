use hashbrown::HashMap;
use hashbrown::hash_map::Entry;

use super::shape::Shapes;
use super::{NONE, Site};
use crate::{Error, Key, Result, Tag, Val, Visitor};

/// An object or list in the definitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DefId(pub(crate) u32);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct DefFlags(u16);

flag_set!(DefFlags);

impl DefFlags {
    pub const LIST: Self = Self(1);
    /// Raw, with a form or a special key (see `Builder::new_name`) somewhere inside.
    pub const ACTIVE: Self = Self(1 << 1);
    pub const FOLDER: Self = Self(1 << 2);
    pub const SORTED: Self = Self(1 << 3);
    pub const PREFAB: Self = Self(1 << 4);
    pub const MIXIN: Self = Self(1 << 5);
    pub const TIMER: Self = Self(1 << 6);
    /// It includes something by reference.
    pub const HAS_BASES: Self = Self(1 << 7);
    /// A copy with `t` in it looks outside it, so the same layers may come to something else in another place.
    pub const PLACED: Self = Self(1 << 8);
    /// `size`, `height`, `LIVELY`, `BINDS` and `FAULTY` are known.
    pub const SURVEYED: Self = Self(1 << 9);
    /// Starting or stopping it has work to do.
    pub const LIVELY: Self = Self(1 << 10);
    /// A `-tw` or `-ts` reference is somewhere inside.
    pub const BINDS: Self = Self(1 << 11);
    /// A member somewhere inside is faulty, perhaps only in this place.
    pub const FAULTY: Self = Self(1 << 12);
    pub const STATES: Self = Self(1 << 13);
    pub const TASK: Self = Self(1 << 14);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Def {
    /// Of an object, its shape. Of a list, its length.
    pub shape: u32,
    /// Where its members begin in `Store::vals`.
    pub row: u32,
    /// Where it is written; if in several places, the uppermost.
    pub site: Site,
    /// Its entry in `Defs::resolved`. If it is raw, `NONE`, or its place with the top bit set.
    pub resolved: u32,
    /// How many values it has at all levels.
    pub size: u32,
    /// Its levels of nesting, itself included.
    pub height: u16,
    pub flags: DefFlags,
}

impl Def {
    /// Whether it says where in the files it is.
    #[inline(always)]
    pub fn has_place(&self) -> bool {
        self.resolved != NONE
    }
}

/// The arenas. Everything refers to them by index, so a world can be moved and sent.
#[derive(Default)]
pub(crate) struct Store {
    pub vals: Vec<Val>,
    pub defs: Vec<Def>,
    pub shapes: Shapes,
    pub recent: crate::tree::RecentSlots,
    text: String,
    names: HashMap<Key, Val>,
}

impl Store {
    #[inline]
    pub fn add_text(&mut self, text: &str) -> Val {
        let val = Val::new(Tag::TEXT, text.len() as u32, self.text.len() as u64);
        self.text.push_str(text);
        val
    }

    #[inline]
    pub fn text(&self, val: Val) -> &str {
        &self.text[val.as_int() as usize..][..val.aux() as usize]
    }

    #[inline]
    pub fn intern(&mut self, name: &str) -> Result<Key> {
        let key = Key::new(name);
        match self.names.entry(key) {
            Entry::Occupied(known) => {
                let known = *known.get();
                if self.text(known) != name {
                    return Err(collision(name, self.text(known)));
                }
            }
            Entry::Vacant(unknown) => {
                unknown.insert(Val::new(Tag::TEXT, name.len() as u32, self.text.len() as u64));
                self.text.push_str(name);
            }
        }
        Ok(key)
    }

    #[inline]
    pub fn name_val(&self, key: Key) -> Option<Val> {
        self.names.get(&key).copied()
    }

    #[inline]
    pub fn name(&self, key: Key) -> Option<&str> {
        self.name_val(key).map(|val| self.text(val))
    }

    /// The names of an object's members.
    pub fn names(&self, shape: u32) -> impl Iterator<Item = &str> {
        self.shapes.keys(shape).iter().filter_map(|key| self.name(*key))
    }

    #[inline]
    pub fn len(&self, def: DefId) -> u32 {
        let def = &self[def];
        if def.flags.has(DefFlags::LIST) { def.shape } else { self.shapes.len(def.shape) }
    }

    #[inline]
    pub fn row(&self, def: DefId) -> &[Val] {
        &self.vals[self[def].row as usize..][..self.len(def) as usize]
    }

    /// Adds a raw object or list, and tells the objects and lists in `row` where they are written.
    #[inline]
    pub fn add_raw(&mut self, shape: u32, row: &[Val], mut flags: DefFlags) -> Val {
        let start = self.vals.len() as u32;
        let (mut size, mut height) = (row.len() as u32, 0);
        for (site, val) in (start..).zip(row) {
            if val.tag() == Tag::FORM {
                flags.set(DefFlags::ACTIVE);
            } else if val.tag() == Tag::LAZY {
                let child = &mut self.defs[val.id() as usize];
                child.site = Site(site);
                flags.set(child.flags.only(DefFlags::ACTIVE));
                size = size.saturating_add(child.size);
                height = height.max(child.height);
            }
        }
        if !flags.has(DefFlags::ACTIVE) {
            flags.set(DefFlags::SURVEYED);
        }
        self.vals.extend_from_slice(row);
        let height = height.saturating_add(1);
        self.defs.push(Def { shape, row: start, site: Site(start), resolved: NONE, size, height, flags });
        Val::lazy(DefId(self.defs.len() as u32 - 1))
    }

    /// Adds a raw object whose names differ.
    pub fn add_object(&mut self, members: &[(impl AsRef<str>, Val)], flags: DefFlags) -> Result<Val> {
        let keys = members.iter().map(|(name, _)| self.intern(name.as_ref())).collect::<Result<Vec<_>>>()?;
        let shape = self.shapes.intern(&keys).ok_or_else(|| Error::content("an object has a name twice"))?;
        let row: Vec<Val> = members.iter().map(|(_, val)| *val).collect();
        Ok(self.add_raw(shape, &row, flags))
    }

    /// Gives a site to a value that is in no row.
    pub fn add_root(&mut self, val: Val) -> Site {
        let site = Site(self.vals.len() as u32);
        self.vals.push(val);
        if val.tag() == Tag::LAZY {
            self.defs[val.id() as usize].site = site;
        }
        site
    }

    /// Gives a value in a file to `out`, exactly as it stands there.
    pub fn send(&self, raw: Val, out: &mut dyn Visitor) {
        match raw.tag() {
            Tag::TEXT | Tag::FORM => out.string(self.text(raw)),
            Tag::LAZY => {
                let def = self[raw.as_def()];
                let is_list = def.flags.has(DefFlags::LIST);
                out.begin(is_list);
                for (slot, val) in self.row(raw.as_def()).iter().enumerate() {
                    if !is_list {
                        out.key(self.name(self.shapes.keys(def.shape)[slot]).unwrap_or_default());
                    }
                    self.send(*val, out);
                }
                out.end(is_list);
            }
            _ => out.scalar(raw),
        }
    }

    /// Gives back what the arenas took ahead for a file that began at `first`, if that is much of them. A smaller one
    /// leaves them alone, or each of many would have them copied.
    pub fn trim(&mut self, first: usize) {
        let with_room = |len: usize| len + len / 32 + 1024;
        if first < self.vals.len() / 2 {
            self.vals.shrink_to(with_room(self.vals.len()));
            self.defs.shrink_to(with_room(self.defs.len()));
            self.text.shrink_to(with_room(self.text.len()));
        }
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        let names = self.names.len() * size_of::<(Key, Val)>();
        size_of_val(&self.vals[..]) + size_of_val(&self.defs[..]) + self.text.len() + names + self.shapes.bytes()
    }
}

#[cold]
pub(crate) fn collision(name: &str, known: &str) -> Error {
    Error::content(format!("the names `{name}` and `{known}` have the same key")).with_help("rename one of them")
}

impl std::ops::Index<DefId> for Store {
    type Output = Def;

    #[inline(always)]
    fn index(&self, def: DefId) -> &Def {
        &self.defs[def.0 as usize]
    }
}

impl std::ops::IndexMut<DefId> for Store {
    fn index_mut(&mut self, def: DefId) -> &mut Def {
        &mut self.defs[def.0 as usize]
    }
}

impl std::ops::Index<Site> for Store {
    type Output = Val;

    #[inline(always)]
    fn index(&self, site: Site) -> &Val {
        &self.vals[site.0 as usize]
    }
}
