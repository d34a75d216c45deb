//! Numbers for objects that mean the same in a recording and in its replay, whatever either host has looked at.
//!
//! Looking never makes a node that is `MADE`, so both worlds make those in the same order. Any other object is a path
//! from one of them, and gets the next number when a recording first names it.

use hashbrown::{HashMap, HashSet};

use super::{NodeId, Origin, Tree};
use crate::defs::PlaceId;
use crate::{Step, World};

/// An object, as a recording names it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// The object at which `path` starts.
    pub number: u64,
    /// The way from there in that object's definition, wherever the game has moved things since.
    pub path: Vec<Step>,
}

/// It lives outside snapshots, so no number is given out twice.
#[derive(Default)]
pub(crate) struct Roster {
    numbers: HashMap<Origin, u64>,
    origins: HashMap<u64, Origin>,
    next: u64,
    prune_at: usize,
}

impl Roster {
    #[cold]
    fn add(&mut self, origin: Origin) {
        self.numbers.insert(origin, self.next);
        self.origins.insert(self.next, origin);
        self.next += 1;
    }
}

impl Tree {
    /// Numbers `objects` from 0, and after those each object that is made, until [`Tree::end_roster`].
    /// One that does not exist only uses up its number.
    pub fn begin_roster(&mut self, objects: &[NodeId]) {
        let mut roster = Roster::default();
        for node in objects {
            if *node != NodeId::default() && self.exists(*node) {
                roster.add(self.origin(*node))
            } else {
                roster.next += 1
            }
        }
        self.roster = Some(Box::new(roster));
    }

    /// Forgets all numbers.
    pub fn end_roster(&mut self) {
        self.roster = None;
    }

    #[inline(always)]
    pub(super) fn enrol(&mut self, made: NodeId) {
        if let Some(roster) = &mut self.roster {
            roster.add(Origin { made, path: PlaceId::ROOT });
        }
    }

    /// `None` if neither `node` nor what it came from has a number.
    pub(crate) fn address(&mut self, node: NodeId) -> Option<Address> {
        let origin = self.origin(node);
        let (roster, mut path) = (self.roster.as_mut()?, Vec::new());
        let number = self.defs.places.outwards(origin.path).find_map(|place| {
            let number = roster.numbers.get(&Origin { path: place, ..origin }).copied();
            path.extend(number.is_none().then(|| self.defs.step_to(place)));
            number
        })?;
        if !path.is_empty() {
            path.reverse();
            roster.add(origin);
        }
        Some(Address { number, path })
    }

    /// The origin that `address` stands for. It has to see each address that [`Tree::address`] gave, in the same order.
    pub(crate) fn origin_at(&mut self, address: &Address) -> Option<Origin> {
        let roster = self.roster.as_mut()?;
        let mut origin = *roster.origins.get(&address.number)?;
        // Finding an object recurses along its path. Folders and files each nest within the limit.
        let deepest = self.defs.limits.nesting.saturating_add(1).saturating_mul(2) as usize;
        if self.defs.places[origin.path].depth as usize + address.path.len() > deepest {
            return None;
        }
        for step in &address.path {
            origin.path = self.defs.place(origin.path, (*step).into());
        }
        if !address.path.is_empty() {
            roster.add(origin);
        }
        Some(origin)
    }
}

impl World {
    /// Whenever the numbers have doubled, forgets those of objects that are in neither the world nor a snapshot.
    pub fn prune_roster(&mut self) {
        let Some(mut roster) = self.tree.roster.take_if(|roster| roster.origins.len() >= roster.prune_at) else {
            return;
        };
        let mut gone: HashSet<NodeId> = roster.origins.values().map(|origin| origin.made).collect();
        let mut spare = |tree: &Tree| {
            gone.retain(|made| !tree.exists(*made));
            tree.state.moved.iter().for_each(|(part, _)| _ = gone.remove(&part.made));
        };
        spare(&self.tree);
        self.in_each_snapshot(|tree, _| spare(tree));
        roster.numbers.retain(|origin, _| !gone.contains(&origin.made));
        roster.origins.retain(|_, origin| !gone.contains(&origin.made));
        roster.prune_at = 2 * roster.origins.len() + 64;
        self.tree.roster = Some(roster);
    }
}
