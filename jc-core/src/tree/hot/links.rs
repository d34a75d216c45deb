//! The starts of paths, and the references that files write, where all the nodes on their way have been made.
//!
//! Each answer is the one that `bind` and `read` would give. Whatever those would have to work out, or refuse, is declined.

use super::{Hinted, Hot};
use crate::defs::{Anchor, Mode, PlaceId};
use crate::key::known;
use crate::tree::NodeId;
use crate::{MethodId, Start, Step, Tag, Val};

/// A longer chain, or a cycle, takes the general way.
const MOST_HOPS: u32 = 8;

impl Hot<'_> {
    /// The object at which a path in `method` begins.
    pub fn start(&self, holder: NodeId, start: Start, method: MethodId) -> Option<NodeId> {
        let defs = self.fixed.defs;
        match start {
            Start::Up(levels) => self.up(holder, levels),
            Start::Root => Some(NodeId::ROOT),
            Start::Docs => self.in_root(Step::member(known::DOCS)),
            Start::Game => self.in_root(Step::member(known::GAME)),
            Start::File => self.original(defs.file_place(defs.method(method).head)?),
            Start::Clock => None,
        }
    }

    /// The value that `steps` lead to from the value `from`, through references too.
    #[inline]
    pub fn reach<'a>(&self, from: Val, steps: impl IntoIterator<Item = &'a Hinted>) -> Option<Val> {
        let mut hops = self.fixed.defs.limits.chain.min(MOST_HOPS);
        let from = if from.tag() == Tag::OBJECT { from.retagged(Tag::STRONG) } else { from };
        let step_on = |holder, step| self.resolve(holder, self.under(holder, step)?, &mut hops);
        self.value(steps.into_iter().try_fold(from, step_on)?)
    }

    /// `raw`, which is in `holder`, or what it refers to. All three are as a slot holds them.
    #[inline]
    fn resolve(&self, holder: Val, raw: Val, hops: &mut u32) -> Option<Val> {
        match raw.tag() {
            Tag::LINK => self.follow(holder, raw, hops),
            Tag::GAUGE => Some(raw.retagged(Tag::FLOAT)),
            _ => Some(raw),
        }
    }

    fn follow(&self, holder: Val, link: Val, hops: &mut u32) -> Option<Val> {
        *hops = hops.checked_sub(1)?;
        let link = self.fixed.defs.links.get(link.id() as usize).filter(|link| link.wanted.is_none())?;
        let start = match (link.mode, link.anchor) {
            (Mode::Simple, Anchor::Holder(levels)) => self.up(self.value(holder)?.to_node()?, levels)?,
            (Mode::Simple, Anchor::Game) => self.in_root(Step::member(known::GAME))?,
            (Mode::Simple, Anchor::Place(place)) => self.original(place).filter(|node| self.is_alive(*node))?,
            (Mode::Weak, _) => return self.original(link.fixed_target?).map(Val::object),
            (Mode::Strong, _) => {
                return self.original(link.fixed_target?).map(|node| Val::object(node).retagged(Tag::STRONG));
            }
            _ => return None,
        };
        link.steps.iter().try_fold(Val::object(start).retagged(Tag::STRONG), |holder, step| {
            self.resolve(holder, self.fixed.walk(self.slots, holder, &[*step])?, hops)
        })
    }

    fn up(&self, node: NodeId, levels: u32) -> Option<NodeId> {
        let nodes = self.fixed.nodes;
        let index = (0..levels).try_fold(node.index, |index, _| Some(nodes.get(index as usize)?.parent))?;
        nodes.get(index as usize).map(|found| NodeId { index, generation: found.generation })
    }

    fn in_root(&self, step: Step) -> Option<NodeId> {
        self.value(self.fixed.member(self.slots, NodeId::ROOT, step)?)?.to_node()
    }

    fn original(&self, place: PlaceId) -> Option<NodeId> {
        let exists =
            |node: &NodeId| self.fixed.nodes.get(node.index()).is_some_and(|own| own.generation == node.generation);
        self.place_nodes.get(&place).copied().filter(exists)
    }
}
