//! Definitions: what the files say, with includes, copies and forms worked out. They only grow, and never change.
//!
//! A file is parsed into *raw* rows. A raw object or list with no form or special key (an include, `init`, `_WAS` and a
//! few more) anywhere inside is already a definition. Any other is *active*: it becomes a layer of a *resolved* definition,
//! whose members are each worked out on first use.

mod builder;
mod carry;
mod chart;
mod check;
mod document;
pub mod explain;
mod file_tree;
mod fold;
mod force;
mod form;
mod generation;
mod items;
mod lineage;
mod link;
mod list;
mod locate;
mod method;
mod mods;
mod mount;
mod native;
mod object;
mod place;
mod recent;
mod shape;
mod spelling;
mod store;
mod survey;
mod template;
mod text;
mod walk;

use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

pub use builder::{Builder, Span, SyntaxError, is_form};
pub(crate) use builder::{INCLUDE, is_directive};
pub use carry::{Codec, Sending};
pub use chart::Chart;
pub(crate) use chart::Groups;
pub use check::{Family, Findings, Lint, Mention, Named, Outside, Way, timer_amount};
pub use document::Document;
pub use file_tree::{Data, Effect, FileTree, Node, Patcher, Touch, Turn};
pub(crate) use force::{MOST_NAMES, cycle_error};
pub use form::FormKind;
pub use generation::Registration;
pub(crate) use lineage::{Heir, Matches, Was};
pub(crate) use link::{Anchor, Link, LinkId, Mode, above_root};
pub use locate::{Site, Spot};
pub use method::{Listens, Method, MethodId, MethodKind, Raw, Sites};
pub use mount::{Entry, Mount, Parser, Role};
pub use native::Form;
pub(crate) use native::{no_field, not_a_lane};
pub(crate) use place::{PlaceId, PlaceStep};
pub use spelling::Spelling;
pub use store::DefId;
pub(crate) use store::{Def, DefFlags, Store, collision};
pub use template::{Accept, Blueprint, Piece};
pub(crate) use walk::no_member;

use crate::key::known;
use crate::native::Pools;
use crate::zone::Zones;
use crate::{Error, Key, Limits, Result, Step, Tag, TypeInfo, Val};

const NONE: u32 = u32::MAX;

/// One value as it is written, on its way into a member.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layer {
    pub site: Site,
    /// Where it is written. A path without `t` starts from here, wherever the value ends up.
    pub home: PlaceId,
    /// The mixin or script literal around it, which has no original to point at.
    pub loose: Option<PlaceId>,
}

impl Layer {
    /// For a value with no path in it, to which its home makes no difference.
    fn homeless(site: Site) -> Self {
        Self { site, home: PlaceId::ROOT, loose: None }
    }
}

/// What a resolved definition has beyond a raw one.
pub(crate) struct Resolved {
    pub place: PlaceId,
    pub parent: Option<DefId>,
    /// Levels of nesting from the top of its file.
    depth: u32,
    /// Of an object, its stack from the bottom. Of a list, the layers of all its items, one item after another.
    pub layers: Box<[Layer]>,
    /// Of a list, where each item's layers end.
    ends: Box<[u32]>,
    /// Includes by reference, in the order written.
    pub bases: Box<[LinkId]>,
    /// The other names that a folder's files answer to.
    aliases: Option<Box<HashMap<Key, mount::Alias>>>,
}

/// Why working something out stopped.
pub(crate) enum Halt {
    Fault(Error),
    /// The native stack is deep enough. What is needed is on the work stack, and the caller will be run again.
    Defer,
    /// The path leaves `DOCS`, so the files cannot say where it leads.
    Outside,
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Fault(error)
    }
}

/// All the definitions of a world, and the tables of forms and types that shape them.
pub struct Defs {
    pub(crate) store: Store,
    /// What a game may ask of the world.
    pub limits: Limits,
    pub(crate) resolved: Vec<Resolved>,
    pub(crate) places: place::Places,
    pub(crate) links: Vec<Link>,
    pub(crate) natives: Pools,
    pub(crate) root: DefId,
    /// What a new list, object and sorted object begin as.
    pub(crate) empty: [DefId; 3],
    /// Warnings that the world has yet to report.
    pub(crate) warnings: Vec<Error>,
    pub(crate) zones: Zones,
    methods: method::Methods,
    mounts: mount::Mounts,
    registrations: Vec<generation::Registration>,
    carried: carry::Carried,
    regions: Vec<locate::Region>,
    /// The region of each file that has been read, by its id.
    file_regions: HashMap<u64, usize>,
    work: force::Work,
    faults: Vec<Error>,
    /// What the form at a site came to, for those that come to the same wherever they end up.
    by_site: HashMap<Site, Val>,
    /// Where an active item ended up in the list in which it is written.
    item_indices: HashMap<Site, u32>,
    surveys: HashMap<Box<[Site]>, survey::Survey>,
    /// For an object with a tall stack, once that has been needed: which of its layers name each member.
    namers: HashMap<DefId, object::Namers>,
    forms: HashMap<Box<str>, FormKind>,
    types: Vec<Arc<TypeInfo>>,
    /// The names of forms and types that files have asked for. Registering one now would come too late for them.
    asked_for: HashSet<Box<str>>,
    warned: HashSet<Site>,
    allowed: check::Allowed,
    charts: HashMap<Groups, Result<Arc<Chart>>>,
    timer_defaults: Site,
    task_defaults: Site,
    /// Memory that the lengths of the arenas do not show.
    other_bytes: usize,
}

impl Defs {
    pub(crate) fn new(limits: Limits) -> Self {
        let mut defs = Self {
            store: Store::default(),
            limits,
            resolved: Vec::new(),
            places: place::Places::new(),
            links: Vec::new(),
            natives: Pools::default(),
            root: DefId(0),
            empty: [DefId(0); 3],
            warnings: Vec::new(),
            zones: Zones::default(),
            methods: method::Methods::default(),
            mounts: mount::Mounts::default(),
            registrations: Vec::new(),
            carried: carry::Carried::default(),
            regions: Vec::new(),
            file_regions: HashMap::new(),
            work: force::Work::default(),
            faults: Vec::new(),
            by_site: HashMap::new(),
            item_indices: HashMap::new(),
            surveys: HashMap::new(),
            namers: HashMap::new(),
            forms: HashMap::new(),
            types: Vec::new(),
            asked_for: HashSet::new(),
            warned: HashSet::new(),
            allowed: check::Allowed::default(),
            charts: HashMap::new(),
            timer_defaults: Site(0),
            task_defaults: Site(0),
            other_bytes: 0,
        };
        defs.add_built_ins().expect("the built-in definitions are sound");
        defs
    }

    fn add_built_ins(&mut self) -> Result<()> {
        self.begin_region(0, locate::Origin::BuiltIn);
        let gauge = Val::new(Tag::GAUGE, 0, 0);
        let (parent, timer) = (self.store.add_text("=p -r ROOT/TIME"), self.store.add_text("timer"));
        let defaults = [
            ("scale", Val::int(1)),
            ("paused", Val::bool(false)),
            ("step", Val::int(0)),
            ("max_steps", Val::int(8)),
            ("parent", parent.retagged(Tag::FORM)),
            ("now", gauge),
            ("alpha", gauge),
        ];
        let defaults = self.store.add_object(&defaults, DefFlags::ACTIVE)?;
        self.timer_defaults = self.store.add_root(defaults);
        let time = self.store.add_object(&[("=", timer), ("parent", Val::OPEN_NULL)], DefFlags::ACTIVE)?;
        let members = [("DOCS", Val::new(Tag::MOUNTS, 0, 0)), ("TIME", time), ("GAME", Val::OPEN_NULL)];
        let root = self.store.add_object(&members, DefFlags::ACTIVE)?;
        let layer = Layer::homeless(self.store.add_root(root));
        self.root = self.work_out_loose(&[layer], PlaceId::ROOT)?.as_def();
        let no_keys = self.store.shapes.intern(&[]).unwrap_or_default();
        self.empty =
            [(0, DefFlags::LIST), (no_keys, DefFlags::NONE), (no_keys, DefFlags::SORTED)].map(|(shape, flags)| {
                let empty = self.store.add_raw(shape, &[], flags);
                self.store.add_root(empty);
                empty.as_def()
            });
        let defaults = [
            ("priority", Val::int(0)),
            ("after", Val::OPEN_NULL),
            ("status", self.store.add_text("idle")),
            ("progress", Val::int(0)),
            ("result", Val::OPEN_NULL),
        ];
        let defaults = self.store.add_object(&defaults, DefFlags::NONE)?;
        self.task_defaults = self.store.add_root(defaults);
        for name in ["x", "y", "z", "init", "deinit", "_CLOCK"] {
            self.store.intern(name)?;
        }
        self.asked_for.clear();
        Ok(())
    }

    /// Records `name`, so that messages can show it, and returns its step. Fails if another name has the same key.
    pub fn step(&mut self, name: &str) -> Result<Step> {
        self.store.intern(name).map(|_| Step::named(name))
    }

    /// The name with this key, if the world has met it.
    pub fn name(&self, key: Key) -> Option<&str> {
        self.store.name(key)
    }

    /// The same, as a string.
    pub fn name_as_value(&self, key: Key) -> Option<Val> {
        self.store.name_val(key)
    }

    /// Records `name`, and returns it as a string.
    pub fn interned(&mut self, name: &str) -> Result<Val> {
        self.store.intern(name).map(|key| self.name_as_value(key).unwrap_or_default())
    }

    /// A string that lasts as long as the definitions.
    pub fn constant(&mut self, text: &str) -> Val {
        self.store.add_text(text)
    }

    /// Counts `bytes` that a layer keeps for the definitions, such as compiled code, against the memory limit.
    pub fn charge(&mut self, bytes: usize) -> Result<()> {
        self.other_bytes += bytes;
        if self.bytes() > self.limits.memory_bytes { Err(self.limits.memory_error()) } else { Ok(()) }
    }

    /// Queues a warning about `spot`.
    fn warn(&mut self, spot: Spot, warning: Error) {
        self.warnings.push(self.at(spot, warning));
    }

    /// The same for a site that is met again in each object that inherits it.
    fn warn_once(&mut self, spot: Spot, warning: Error) {
        if self.warned.insert(spot.site) {
            self.warn(spot, warning);
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.store.bytes() + size_of_val(&self.resolved[..]) + self.places.bytes() + self.other_bytes
    }

    pub(crate) fn resolved(&self, def: DefId) -> Option<&Resolved> {
        self.resolved.get(self.store[def].resolved as usize)
    }

    /// A number for `def` that depends on the files alone, not on the order in which they were read.
    pub(crate) fn def_id(&self, def: DefId) -> u64 {
        match self.place_of(def) {
            Some(place) => self.places[place].id,
            None => self.site_id(self.store[def].site),
        }
    }

    /// The slot of the member or item of `def` that `step` names, short names and bases apart.
    #[inline(always)]
    pub(crate) fn slot(&self, def: &Def, step: Step) -> Option<u32> {
        if def.flags.has(DefFlags::LIST) {
            (step.index < def.shape).then_some(step.index)
        } else {
            self.store.shapes.find(def.shape, step.key)
        }
    }

    fn docs_are_read(&self) -> bool {
        let root = &self.store[self.root];
        let slot = self.slot(root, Step::member(known::DOCS)).unwrap_or_default();
        self.store.vals[(root.row + slot) as usize].tag() != Tag::PENDING
    }
}
