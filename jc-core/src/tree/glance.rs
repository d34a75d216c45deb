//! Looking through a whole subtree, with no node made for plain data that nothing has touched.
//!
//! A *glance* is a value that has been read, or such data as it stands in the definitions. Only the functions here take
//! the second sort. An object, a list, a vector and a native value all have *parts*, each at a position.

use super::layout::Positions;
use super::{Flags, Intent, Loc, NodeId, Tree};
use crate::defs::DefFlags;
use crate::{DefId, Error, Kind, Result, Route, Site, Step, Tag, Val};

const LANES: [&str; 3] = ["x", "y", "z"];

#[inline(always)]
fn plain_data(glance: Val) -> Option<DefId> {
    (glance.tag() == Tag::LAZY).then(|| glance.as_def())
}

/// Where the parts of plain data are. Finding that once makes going through them cheap.
#[derive(Clone, Copy)]
pub struct PlainParts {
    values: u32,
    keys: u32,
    /// How many there are.
    pub len: u32,
}

impl Tree {
    /// The parts of `glance`, if it is an object or a list that has no node. None of them is a method or a reference.
    #[inline(always)]
    pub fn plain_parts(&self, glance: Val) -> Option<PlainParts> {
        let (def, shapes) = (&self.defs.store[plain_data(glance)?], &self.defs.store.shapes);
        Some(match def.flags.has(DefFlags::LIST) {
            true => PlainParts { values: def.row, keys: 0, len: def.shape },
            false => PlainParts { values: def.row, keys: shapes.first_key(def.shape), len: shapes.len(def.shape) },
        })
    }

    /// A glance at one of `parts`.
    #[inline(always)]
    pub fn plain_part(&self, parts: PlainParts, pos: u32) -> Val {
        self.defs.store[Site(parts.values + pos)]
    }

    /// The name of one of an object's `parts`.
    #[inline(always)]
    pub fn plain_name(&self, parts: PlainParts, pos: u32) -> &str {
        self.defs.store.name(self.defs.store.shapes.key_at(parts.keys + pos)).unwrap_or_default()
    }

    /// The kind of a glance.
    #[inline(always)]
    pub fn glanced_kind(&self, glance: Val) -> Kind {
        match plain_data(glance) {
            Some(def) if self.defs.store[def].flags.has(DefFlags::LIST) => Kind::List,
            Some(_) => Kind::Object,
            None => self.kind(glance),
        }
    }

    /// Whether `glance` is an object or a list that has no node.
    pub fn lacks_node(glance: Val) -> bool {
        plain_data(glance).is_some()
    }

    /// How many parts `holder` has, and their positions in order.
    #[inline(always)]
    pub fn part_positions(&self, holder: Val) -> (usize, impl Iterator<Item = u32> + use<>) {
        match plain_data(holder).map(|def| self.defs.store.len(def)) {
            Some(len) => (len as usize, Positions::Dense(0..len)),
            None => self.positions_in_value(holder),
        }
    }

    /// How many parts a value that has been read has.
    pub fn part_count(&self, holder: Val) -> usize {
        holder.to_node().map_or_else(|| self.positions_in_value(holder).0, |node| self.len(node) as usize)
    }

    fn positions_in_value(&self, holder: Val) -> (usize, Positions) {
        let len = match (holder.to_node(), self.native_ref(holder)) {
            (Some(node), _) => return (self.len(node) as usize, self.positions(node)),
            (_, Some(native)) => native.info.fields().len(),
            _ => (0..3).filter(|lane| holder.lane(*lane).is_some()).count(),
        };
        (len, Positions::Dense(0..len as u32))
    }

    /// The name of a part, unless it is an item of a list.
    #[inline(always)]
    pub fn part_name(&self, holder: Val, pos: u32) -> Option<&str> {
        let store = &self.defs.store;
        match plain_data(holder).map(|def| &store[def]) {
            Some(def) if def.flags.has(DefFlags::LIST) => None,
            Some(def) => store.name(store.shapes.keys(def.shape)[pos as usize]),
            None => self.name_in_value(holder, pos),
        }
    }

    fn name_in_value(&self, holder: Val, pos: u32) -> Option<&str> {
        match (holder.to_node(), self.native_ref(holder)) {
            (Some(node), _) => self.text(self.name_at(Loc { node, pos })),
            (_, Some(native)) => Some(&native.info.fields()[pos as usize].name),
            _ => Some(LANES[pos as usize]),
        }
    }

    /// Whether a part is a 32-bit float.
    pub fn part_is_f32(&self, holder: Val, pos: u32) -> bool {
        holder.is_vector() || self.native_ref(holder).is_some_and(|native| native.info.fields()[pos as usize].is_f32)
    }

    /// Whether a part is a method. No file is read to find out.
    #[inline(always)]
    pub fn part_is_method(&mut self, holder: Val, pos: u32) -> bool {
        holder.to_node().is_some_and(|node| self.is_method_at(Loc { node, pos }))
    }

    fn is_method_at(&mut self, loc: Loc) -> bool {
        !self.is_folder(loc.node) && self.settled(loc).tag() == Tag::METHOD
    }

    /// A glance at a part. A reference is followed.
    #[inline(always)]
    pub fn glance(&mut self, holder: Val, pos: u32) -> Result<Val> {
        match plain_data(holder) {
            Some(def) => Ok(self.defs.store[Site(self.defs.store[def].row + pos)]),
            None => self.glance_in_value(holder, pos),
        }
    }

    fn glance_in_value(&mut self, holder: Val, pos: u32) -> Result<Val> {
        let Some(node) = holder.to_node() else {
            let step = Step::named(self.part_name(holder, pos).unwrap_or_default());
            return self.read(holder, Route::here(&[step]), Intent::Look);
        };
        match self.settled(Loc { node, pos }) {
            val if plain_data(val).is_some_and(|def| self.defs.resolved(def).is_none()) => Ok(val),
            _ => self.value_at(Loc { node, pos }, Intent::Look),
        }
    }

    /// A part of an object or list that has a node, with a node made for it if it needs one.
    pub fn part_with_node(&mut self, holder: Val, pos: u32) -> Result<Val> {
        self.value_at(Loc { node: self.node(holder)?, pos }, Intent::Look)
    }

    /// `error`, placed where `glance` is written, if it is an object or a list from a file.
    pub fn at_glance(&self, glance: Val, error: Error) -> Error {
        let def = glance.to_node().map(|node| self.def_of(node)).or(plain_data(glance));
        def.into_iter().fold(error, |error, def| self.defs.at(self.defs.store[def].site, error))
    }

    /// `error`, placed where a member or an item is written, unless the game has changed it.
    pub fn at_part(&mut self, holder: Val, pos: u32, error: Error) -> Error {
        let site = self.part_site(holder, pos);
        site.into_iter().fold(error, |error, site| self.defs.at(site, error))
    }

    /// The same, for the member or item of `node` that `step` names.
    pub fn at_member(&mut self, node: NodeId, step: Step, error: Error) -> Error {
        self.own_slot(node, step).into_iter().fold(error, |error, loc| self.at_part(node.into(), loc.pos, error))
    }

    fn part_site(&mut self, holder: Val, pos: u32) -> Option<Site> {
        let (def, slot) = match holder.to_node() {
            None => (plain_data(holder)?, pos),
            Some(node) if self.raw(Loc { node, pos }).is_written() || self[node].flags.has(Flags::SHIFTED) => None?,
            Some(node) => {
                let def = self.def_of(node);
                (def, self.defs.slot(&self.defs.store[def], self.step_at(Loc { node, pos }))?)
            }
        };
        match self.defs.resolved(def) {
            Some(_) => self.defs.member_site(def, slot),
            None => Some(Site(self.defs.store[def].row + slot)),
        }
    }
}
