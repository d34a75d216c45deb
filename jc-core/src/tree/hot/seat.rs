//! The row of a method's `self`, whose slots code that was made for its shape uses directly.

use std::cell::Cell;

use super::{Hot, READY};
use crate::Val;
use crate::tree::{Flags, Node, NodeId, Tree};

/// A row longer than this is not copied merely because a method may write to it.
const EAGER_ROW: u32 = 64;

/// Where the members of a method's `self` are.
#[derive(Clone, Copy)]
pub struct Seat {
    /// The shape of an object that has a row of its own, and else [`Seat::NO_SHAPE`].
    pub shape: u32,
    /// The first slot of that row.
    pub row: u32,
    /// Its node's flags.
    pub flags: Flags,
}

impl Seat {
    /// For this, a method has to run its general code.
    pub const NO_SHAPE: u32 = u32::MAX;
    const NONE: Self = Self { shape: Self::NO_SHAPE, row: 0, flags: Flags::NONE };

    #[inline(always)]
    pub(super) fn of(node: &Node) -> Self {
        let has_row = node.flags.only(Flags::OWN_ROW.or(Flags::LIST)) == Flags::OWN_ROW;
        Self { shape: if has_row { node.shape } else { Self::NO_SHAPE }, row: node.row, flags: node.flags }
    }

    /// Whether its row can be written as it is.
    #[inline(always)]
    pub fn is_writable(self) -> bool {
        self.flags.only(READY.or(Flags::WATCHED).or(Flags::LIST)) == READY
    }
}

impl<'a> Hot<'a> {
    /// How a method would find the members of `node`.
    #[inline(always)]
    pub fn seat(&self, node: NodeId) -> Option<Seat> {
        self.fixed.nodes.get(node.index()).map(Seat::of)
    }

    /// The slots from the first of a [`Seat`] on.
    #[inline(always)]
    pub fn row(&self, row: u32) -> &'a [Cell<Val>] {
        self.slots.get(row as usize..).unwrap_or_default()
    }
}

impl Tree {
    /// How a method would find the members of `node`. That holds until anything but a [`Hot`] changes the tree.
    /// With `writes`, its row is readied to be written, if it can be.
    #[inline(always)]
    pub fn seat(&mut self, node: NodeId, writes: bool) -> Seat {
        if writes && !Seat::of(&self[node]).is_writable() {
            self.ready_row(node);
        }
        Some(Seat::of(&self[node])).filter(|seat| !writes || seat.is_writable()).unwrap_or(Seat::NONE)
    }

    #[cold]
    fn ready_row(&mut self, node: NodeId) {
        let flags = self[node].flags;
        let is_short = flags.has(Flags::OWN_ROW) || self.len(node) <= EAGER_ROW;
        if !flags.has(Flags::LIST.or(Flags::LARGE)) && is_short && self.own(node).is_ok() {
            self.mark_dirty(node);
        }
    }
}
