//! Lazy copies: a new node for the same definition, and a clone of whatever the game had written in the source.

use super::{Flags, Loc, Node, NodeId, Tree};
use crate::defs::DefFlags;
use crate::{Result, Tag, Val};

#[derive(Default)]
struct Cloning {
    /// The slots of the copy that hold references which the game stored.
    references: Vec<Loc>,
    binds: bool,
}

impl Tree {
    /// A new, empty list with no parent.
    pub fn new_list(&mut self) -> Result<NodeId> {
        self.instance(self.defs.empty[0])
    }

    /// A new, empty object with no parent.
    pub fn new_object(&mut self, sorted: bool) -> Result<NodeId> {
        self.instance(self.defs.empty[1 + usize::from(sorted)])
    }

    /// The value of a literal in a method: for an object or list, a fresh copy with no parent.
    pub fn instantiate(&mut self, literal: Val) -> Result<Val> {
        if literal.tag() != Tag::LAZY {
            return Ok(literal);
        }
        let node = self.instance(literal.as_def())?;
        self.orphan(node);
        Ok(Val::object(node))
    }

    #[inline]
    fn instance(&mut self, def: crate::DefId) -> Result<NodeId> {
        let binds = self.defs.survey(def)?.has(DefFlags::BINDS);
        self.reserve(size_of::<Node>())?;
        let node = self.add_node(def, if binds { Flags::MADE.or(Flags::UNBOUND) } else { Flags::MADE });
        self.enrol(node);
        Ok(node)
    }

    /// A copy of `source` with no parent, and how many slots it took. The caller stores it or calls [`Tree::orphan`].
    #[inline]
    pub fn copy(&mut self, source: NodeId) -> Result<(NodeId, usize)> {
        let def = self.placed_def(source);
        if self[source].flags.has(Flags::DIRTY) { self.copy_written(source) } else { Ok((self.instance(def)?, 0)) }
    }

    fn copy_written(&mut self, source: NodeId) -> Result<(NodeId, usize)> {
        let slots = self.slots_to_clone(source);
        self.reserve(slots.saturating_mul(4 * size_of::<Val>()))?;
        let copy = self.instance(self[source].def)?;
        let mut cloning = Cloning::default();
        self.clone_into(source, copy, &mut cloning);
        if cloning.binds {
            self[copy].flags.set(Flags::UNBOUND);
        }
        for loc in cloning.references {
            if let Err(error) = self.point_into_copy(loc, source, copy) {
                self.orphan(copy);
                return Err(error);
            }
        }
        Ok((copy, slots))
    }

    fn slots_to_clone(&mut self, node: NodeId) -> usize {
        if !self[node].flags.has(Flags::DIRTY) {
            return 0;
        }
        let mut slots = self.len(node) as usize;
        self.each_child(node, |tree, child| slots += tree.slots_to_clone(child));
        slots
    }

    fn clone_into(&mut self, source: NodeId, copy: NodeId, cloning: &mut Cloning) {
        let flags = self[source].flags;
        cloning.binds |= self.defs.survey(self[source].def).is_ok_and(|flags| flags.has(DefFlags::BINDS));
        if !flags.has(Flags::DIRTY) || !self.has_slots(source) {
            return;
        }
        self.clone_slots(source, copy);
        self[copy].flags.set(flags.only(Flags::DIRTY.or(Flags::RESHAPED).or(Flags::SHIFTED)));
        self[copy].flags.set_height(flags.height());
        for pos in self.positions(copy) {
            let (loc, old) = (Loc { node: copy, pos }, self.raw(Loc { node: copy, pos }));
            let new = match old.tag() {
                _ if old.is_bound() => self.unbound(old),
                _ if self.is_dead_reference(old) => Val::NULL.marked_like(old),
                Tag::CHILD => self.clone_child(old, copy, cloning),
                Tag::GAUGE => Val::new(Tag::GAUGE, 0, 0),
                tag => {
                    if matches!(tag, Tag::OBJECT | Tag::STRONG) {
                        cloning.references.push(loc);
                    }
                    let own = self.detached(old);
                    self.retain(own);
                    own.marked_like(old)
                }
            };
            self.set_raw(loc, new);
        }
    }

    fn clone_child(&mut self, slot: Val, parent: NodeId, cloning: &mut Cloning) -> Val {
        let Node { def, flags, .. } = self[slot.as_node()];
        let is_part = !slot.is_written() && !self[parent].flags.has(Flags::SHIFTED);
        if is_part && !flags.has(Flags::DIRTY) {
            return Val::lazy(def);
        }
        let child = self.add_node(
            def,
            flags.only(Flags::PREFAB.or(Flags::STATE)).or(if is_part { Flags::NONE } else { Flags::MADE }),
        );
        if !is_part {
            self.enrol(child);
        }
        self[child].parent = parent.index;
        self.clone_into(slot.as_node(), child, cloning);
        Val::object(child).retagged(Tag::CHILD).marked_like(slot)
    }

    /// If the reference at `loc` is to something in `source`, points it at the same thing in `copy`.
    fn point_into_copy(&mut self, loc: Loc, source: NodeId, copy: NodeId) -> Result<()> {
        let old = self.raw(loc);
        if !self.exists(old.as_node()) || !self.outwards(old.as_node()).any(|outer| outer == source) {
            return Ok(());
        }
        let way = self.outwards(old.as_node()).take_while(|outer| *outer != source);
        let positions: Vec<u32> = way.filter_map(|node| self.loc_of(node)).map(|loc| loc.pos).collect();
        let mut node = copy;
        for pos in positions.into_iter().rev() {
            node = self.child(Loc { node, pos })?.expect("a copy has the children of its source");
        }
        let new = Val::object(node).retagged(old.tag()).marked_like(old);
        self.retain(new);
        self.release(old);
        self.set_raw(loc, new);
        Ok(())
    }
}

impl crate::World {
    /// A copy that is paid for in steps, and removed when the entry ends unless it has been stored.
    pub fn loose_copy(&mut self, source: NodeId) -> Result<NodeId> {
        let (copy, slots) = self.tree.copy(source)?;
        self.tree.orphan(copy);
        self.spend(slots).map(|()| copy)
    }
}
