//! Searching the whole tree, a bounded piece at a time, and saying where a member stands. No node is made, and no
//! reference followed.

use hashbrown::HashSet;

use super::layout::Positions;
use super::{Loc, NodeId, Tree};
use crate::defs::DefFlags;
use crate::{DefId, Key, Step, Tag, Val};

/// So many bytes of a string, or of a file that has to be read, count as one more member.
const BYTES_A_MEMBER: usize = 32;

/// What one piece of a search has found.
pub struct Searched {
    /// The names from `ROOT` to each member that matches.
    pub found: Vec<Vec<String>>,
    /// Where to go on, unless the search is over: how many members have been passed at each level.
    pub rest: Option<Vec<u32>>,
}

/// An object or a list that the search is inside.
struct Level {
    /// A node, or else a definition that has none.
    holder: Result<NodeId, DefId>,
    ahead: Positions,
    passed: u32,
    /// The member that was met last.
    pos: u32,
    /// How many matches there were on the way in, if this piece came in at the top.
    found_before: Option<usize>,
}

impl Tree {
    /// Goes on from `rest`, until it has met `budget` members or found `most`. `matches` is given each member's name, which
    /// an item lacks, and its value, if that is plain. A tree that has changed since `rest` is searched from about there.
    pub fn search(
        &mut self,
        rest: &[u32],
        (budget, most): (usize, usize),
        mut matches: impl FnMut(&Self, Option<&str>, Option<Val>) -> bool,
    ) -> Searched {
        let (mut levels, mut found) = (self.levels_at(rest), Vec::new());
        // Instances that are untouched share a definition, so one without a match stands for all.
        let (mut barren, mut left) = (HashSet::new(), budget);
        while let Some(level) = levels.last_mut() {
            if left == 0 || found.len() >= most {
                return Searched { found, rest: Some(levels.iter().map(|level| level.passed).collect()) };
            }
            let defined = self.defs.bytes();
            let Some(val) = self.next_member(level) else {
                barren.extend(level.holder.err().filter(|_| level.found_before == Some(found.len())));
                levels.pop();
                continue;
            };
            left = left.saturating_sub(self.weight(val) + self.defs.bytes().saturating_sub(defined) / BYTES_A_MEMBER);
            if matches(self, self.name_in(level), plain(val)) {
                let name = |level: &Level| self.name_in(level).map_or_else(|| level.pos.to_string(), str::to_owned);
                found.push(levels.iter().map(name).collect());
            }
            if !(val.tag() == Tag::LAZY && barren.contains(&val.as_def())) {
                levels.extend(self.enter(val).map(|level| Level { found_before: Some(found.len()), ..level }));
            }
        }
        Searched { found, rest: None }
    }

    fn weight(&self, val: Val) -> usize {
        1 + self.text(val).map_or(0, str::len) / BYTES_A_MEMBER
    }

    /// Whether there are more than `most` members at all depths of `node`. Finding that out takes no longer than those.
    pub fn has_more_than(&mut self, node: NodeId, most: usize) -> bool {
        let (mut levels, mut weight) = (Vec::from_iter(self.enter(Val::object(node).retagged(Tag::CHILD))), 0);
        while let Some(level) = levels.last_mut().filter(|_| weight <= most) {
            match self.next_member(level) {
                Some(val) => {
                    weight += self.weight(val);
                    levels.extend(self.enter(val));
                }
                None => drop(levels.pop()),
            }
        }
        weight > most
    }

    /// Whether the member `name` of `node` is a file or a folder that has not been read yet.
    pub fn is_unread(&self, node: NodeId, name: &str) -> bool {
        let (def, step) = (self[node].def, Step::named(name));
        let slot = self.defs.slot(&self.defs.store[def], step).filter(|_| self.is_folder(node));
        slot.is_some_and(|slot| self.defs.store[self.defs.site_of(def, slot)].is_pending())
            && self.own_slot(node, step).is_some_and(|loc| self.raw(loc).is_pending())
    }

    /// The name of the member of `node` that `step` names, and how many come before it. Those of its bases come last.
    pub fn rank_in(&mut self, node: NodeId, step: Step) -> Option<(String, usize)> {
        match self.named_slot(node, step).ok()? {
            Some(own) => self.rank(own),
            None => self
                .referred_names(node)
                .into_iter()
                .zip(self.len(node) as usize..)
                .find(|(name, _)| Key::new(name) == step.key),
        }
    }

    /// The same for `child`, in its parent.
    pub fn rank_of(&self, child: NodeId) -> Option<(String, usize)> {
        self.rank(self.loc_of(child)?)
    }

    fn rank(&self, loc: Loc) -> Option<(String, usize)> {
        let name = self.text(self.name_at(loc)).map_or_else(|| loc.pos.to_string(), str::to_owned);
        Some((name, self.positions(loc.node).position(|pos| pos == loc.pos)?))
    }

    fn levels_at(&mut self, rest: &[u32]) -> Vec<Level> {
        let (mut levels, mut next) = (Vec::new(), self.enter(Val::object(NodeId::ROOT).retagged(Tag::CHILD)));
        for (depth, passed) in rest.iter().copied().enumerate() {
            let Some(mut level) = next.take() else { break };
            if let Some(before) = passed.checked_sub(1) {
                level.passed = level.ahead.by_ref().take(before as usize).count() as u32;
                let val = self.next_member(&mut level).filter(|_| depth + 1 < rest.len());
                next = val.and_then(|val| self.enter(val));
            }
            levels.push(level);
        }
        levels.extend(next);
        levels
    }

    fn enter(&mut self, val: Val) -> Option<Level> {
        let (holder, ahead) = match val.tag() {
            Tag::CHILD => (Ok(val.as_node()), self.positions(val.as_node())),
            Tag::LAZY => {
                let def = val.as_def();
                // Copies that double at each level are past the limit, and would fill the memory with definitions.
                if !self.defs.store[def].flags.has(DefFlags::FOLDER) && self.defs.resolved(def).is_some() {
                    self.defs.survey(def).ok()?;
                }
                (Err(def), Positions::Dense(0..self.defs.store.len(def)))
            }
            _ => return None,
        };
        Some(Level { holder, ahead, passed: 0, pos: 0, found_before: None })
    }

    fn next_member(&mut self, level: &mut Level) -> Option<Val> {
        (level.pos, level.passed) = (level.ahead.next()?, level.passed + 1);
        Some(match level.holder {
            Ok(node) => self.settled(Loc { node, pos: level.pos }),
            Err(def) => self.defs.member(def, level.pos).unwrap_or(Val::NULL.retagged(Tag::FAULT)),
        })
    }

    fn name_in(&self, level: &Level) -> Option<&str> {
        let store = &self.defs.store;
        match level.holder {
            Ok(node) => self.text(self.name_at(Loc { node, pos: level.pos })),
            Err(def) if store[def].flags.has(DefFlags::LIST) => None,
            Err(def) => store.name(store.shapes.keys(store[def].shape)[level.pos as usize]),
        }
    }
}

fn plain(val: Val) -> Option<Val> {
    match val.tag() {
        Tag::GAUGE => Some(val.retagged(Tag::FLOAT)),
        tag => (tag <= Tag::NATIVE && tag != Tag::METHOD).then_some(val),
    }
}
