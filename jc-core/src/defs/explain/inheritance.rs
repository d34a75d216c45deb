//! What includes or copies what.

use hashbrown::HashSet;

use crate::defs::{DefFlags, Mode, PlaceId};
use crate::{Error, NodeId, Tag, Tree};

/// An object of the files, and what it is made from.
///
/// ```
/// # use jc_runtime::{Heir, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "orc": { "=": "prefab", "_INCL__": "=p -l FILE/mob" }, "mob": {} }"#)?;
/// let Heir { path, is_prefab, is_mixin, bases, .. } = world.inheritance(game, "orc")?.remove(0);
/// assert_eq!((&*path, is_prefab, is_mixin, bases.len()), ("DOCS/main__json/orc", true, false, 1));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Heir {
    /// Where it is, as messages name it.
    pub path: String,
    /// Whether it is marked `prefab`.
    pub is_prefab: bool,
    /// Whether it is marked `mixin`.
    pub is_mixin: bool,
    /// The includes and copies that are written at it, from the bottom layer up.
    pub bases: Vec<Base>,
}

/// What an [`Heir`] includes or copies.
///
/// ```
/// # use jc_runtime::{Base, BaseKind, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "orc": {}, "grub": "=p -l orc" }"#)?;
/// let Base { path, kind, .. } = world.inheritance(game, "grub")?.remove(0).bases.remove(0);
/// assert_eq!((&*path, kind), ("DOCS/main__json/orc", BaseKind::Copy));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Base {
    /// Where it is. If only the running game can say, this is the include as it is written.
    pub path: String,
    /// How it is used.
    pub kind: BaseKind,
}

/// How a [`Base`] is used.
///
/// ```
/// # use jc_runtime::{BaseKind, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "a": {}, "b": { "_INCL__1": "=p -l FILE/a", "_INCL__2": "=p -r FILE/a" } }"#)?;
/// let kinds: Vec<BaseKind> = world.inheritance(game, "b")?[0].bases.iter().map(|base| base.kind).collect();
/// assert_eq!(kinds, [BaseKind::IncludeByCopy, BaseKind::IncludeByReference]);
/// assert!(!kinds.contains(&BaseKind::Copy));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BaseKind {
    /// An include with `-c` or `-l`.
    IncludeByCopy,
    /// An include with `-r`, `-w`, `-s` or `-o`.
    IncludeByReference,
    /// The object is itself a `-c` or `-l` of it.
    Copy,
}

impl Tree {
    /// The heirs, prefabs and mixins at and under `top` in the order written, and then their bases at all removes. Also
    /// the faults that were met, each of which may hide some.
    pub fn inheritance(&mut self, top: NodeId) -> (Vec<Heir>, Vec<Error>) {
        let (mut heirs, mut faults) = (Vec::new(), Vec::new());
        let (mut listed, mut bases) = (HashSet::new(), Vec::new());
        let mut unvisited = Vec::from_iter(self.place_in_files(top));
        while let Some(place) = unvisited.pop() {
            let heir = self.heir(place, &mut bases);
            heirs.extend(
                heir.filter(|heir| (heir.is_prefab || heir.is_mixin || !heir.bases.is_empty()) && listed.insert(place)),
            );
            unvisited.extend(self.own_parts(place, &mut faults).into_iter().rev());
        }
        let mut next = 0;
        while let Some(&base) = bases.get(next) {
            next += 1;
            if listed.insert(base) {
                heirs.extend(self.heir(base, &mut bases));
            }
        }
        // All that inherit a fault have it too.
        let mut told = HashSet::new();
        faults.retain(|fault: &Error| told.insert(fault.to_string()));
        (heirs, faults)
    }

    /// The objects and lists in the one at `place` that have a form or an include written there. What is only inherited
    /// is not gone into, so the time is in line with the files, and not with their expansion.
    fn own_parts(&mut self, place: PlaceId, faults: &mut Vec<Error>) -> Vec<PlaceId> {
        let (holder, mut parts) = (self.holder_at(place).filter(|def| self.defs.resolved(*def).is_some()), Vec::new());
        let Some(holder) = holder else { return parts };
        for slot in 0..self.defs.store.len(holder) {
            if self.defs.store.row(holder)[slot as usize].is_inert() {
                continue;
            }
            let part = self.defs.member_place(place, holder, slot);
            if !self.layers_at(part).into_iter().any(|strand| self.is_own(part, strand.carrier)) {
                continue;
            }
            match self.defs.member(holder, slot) {
                Ok(val) => parts.extend((val.tag() == Tag::LAZY).then_some(part)),
                Err(fault) if fault.wants_host() || fault.is_excused_in_mixin() && self.is_in_mixin(part) => {}
                Err(fault) => faults.push(fault),
            }
        }
        parts
    }

    fn is_in_mixin(&mut self, place: PlaceId) -> bool {
        let around: Vec<PlaceId> = self.defs.places.outwards(place).collect();
        around.into_iter().any(|place| self.flags_at(place).is_some_and(|flags| flags.has(DefFlags::MIXIN)))
    }

    fn flags_at(&mut self, place: PlaceId) -> Option<DefFlags> {
        self.defined_at(place).filter(|val| val.tag() == Tag::LAZY).map(|val| self.defs.store[val.as_def()].flags)
    }

    /// The object at `place`, if it is one. The places of its bases are added to `places`.
    fn heir(&mut self, place: PlaceId, places: &mut Vec<PlaceId>) -> Option<Heir> {
        let flags = self.flags_at(place).filter(|flags| !flags.has(DefFlags::LIST))?;
        let mut bases = Vec::new();
        for descent in &self.arrivals(place).descents {
            if !self.is_own(place, descent.carrier) {
                continue;
            }
            let link = &self.defs.links[descent.link.0 as usize];
            let (site, kind) = match (descent.is_include, link.mode) {
                (false, _) => (link.site, BaseKind::Copy),
                (true, Mode::Copy) => (link.site, BaseKind::IncludeByCopy),
                (true, _) => (link.site, BaseKind::IncludeByReference),
            };
            let holder =
                self.defs.places.up(place, u32::from(!descent.is_include)).and_then(|at| self.holder_at(at))?;
            let target = self.defs.target(descent.link, holder, true).ok().flatten().map(|target| target.place);
            let written = || self.defs.store.text(self.defs.store[site]).to_owned();
            bases.push(Base { path: target.map_or_else(written, |base| self.defs.place_name(base)), kind });
            places.extend(target);
        }
        let (is_prefab, is_mixin) = (flags.has(DefFlags::PREFAB), flags.has(DefFlags::MIXIN));
        Some(Heir { path: self.defs.place_name(place), is_prefab, is_mixin, bases })
    }
}
