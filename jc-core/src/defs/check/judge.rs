//! The warnings that take the whole game to tell. A game can do much that its files do not show, so each is given only
//! where nothing in the game could explain what it sees.

use std::rc::Rc;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::census::Census;
use super::{Mention, Named, Outside, Way};
use crate::defs::{Chart, DefId, Defs, Link, Spot};
use crate::{Error, Key, Step, World};

/// A warning that has not been placed yet.
pub(super) type Suspect = (Spot, Error);

/// The names that the game's methods and references use, by what they do with them.
#[derive(Default)]
pub(super) struct Uses {
    pub anywhere: HashSet<Key>,
    /// The members that may come to be: those that are put, and any text, which may be tested with `has` or put later.
    pub added: HashSet<Key>,
    /// The members that may come to hold another object, or to have members that no text names.
    pub changed: HashSet<Key>,
    /// Those of them that are themselves written.
    pub written: HashSet<Key>,
    /// The members that are read whole, or whose items are. Those may be copied or moved anywhere.
    pub handled: HashSet<Key>,
    pub called: HashSet<Key>,
    pub heard: HashSet<Key>,
    /// Whether some such name is worked out as the game runs, and so could be any.
    pub changes_any: bool,
    pub calls_any: bool,
    pub hears_any: bool,
}

impl Uses {
    fn add(&mut self, named: &Named) {
        let way = match named {
            Named::Text(text) => {
                self.added.insert(Key::new(text));
                return self.anywhere.extend([Key::new(text)]);
            }
            Named::Entered(path) | Named::Asked(path) | Named::Group(path) => {
                return self.anywhere.extend(path.split('/').map(Key::new));
            }
            Named::Family(_) => return,
            Named::Read(way) | Named::Written(way) | Named::Put(way) | Named::Heard(way) => way,
            Named::Called { way, .. } => way,
        };
        let keys = || way.steps.iter().filter_map(|(step, _)| step.map(|step| step.key));
        let (name, last_known) = (way.last().map(|step| step.key), keys().next_back());
        self.anywhere.extend(keys());
        match named {
            Named::Read(_) => self.handled.extend(last_known),
            Named::Written(_) | Named::Put(_) => {
                self.added.extend(name.filter(|_| matches!(named, Named::Put(_))));
                self.changed.extend(last_known);
                self.written.extend(name);
                self.changes_any |= last_known.is_none();
            }
            Named::Heard(_) => self.hears_any |= name.map(|name| self.heard.insert(name)).is_none(),
            _ => self.calls_any |= name.map(|name| self.called.insert(name)).is_none(),
        }
    }
}

pub(super) struct Judge<'a> {
    pub defs: &'a mut Defs,
    pub census: &'a Census,
    pub outside: &'a Outside,
    pub uses: Uses,
    pub suspects: Vec<Suspect>,
    /// What `self` can be in the methods of each holder.
    pub selves: HashMap<DefId, Rc<[DefId]>>,
    /// The state groups of each of those, unless they are faulty.
    pub charts: HashMap<DefId, Option<Arc<Chart>>>,
    /// The name of every member of every object, once that has been needed.
    pub members: Option<HashSet<Key>>,
}

impl World {
    pub(super) fn judge(&mut self, census: &Census, outside: &Outside) -> Vec<Suspect> {
        let mut uses = Uses { added: outside.puts.clone(), changed: outside.puts.clone(), ..Uses::default() };
        uses.anywhere.extend(outside.puts.iter().chain(&outside.hears).chain(&outside.raises));
        uses.anywhere.extend(self.tree.defs.links.iter().flat_map(|link| link.steps.iter().map(|step| step.key)));
        let mut judged = Vec::new();
        for held in &census.methods {
            let mut mentions = self.mentions(held.method);
            let method = self.tree.defs.method(held.method);
            mentions.extend(method.listens.as_ref().map(|listens| {
                let steps = listens.steps.iter().copied().chain([Step::member(listens.event)]);
                let way =
                    Way { start: Some(listens.start), steps: steps.map(|step| (Some(step), listens.spot)).collect() };
                Mention { named: Named::Heard(way), spot: listens.spot }
            }));
            mentions.iter().for_each(|mention| uses.add(&mention.named));
            if method.layer.is_some() && !census.faulty.contains(&method.head) {
                judged.push((held, mentions));
            }
        }
        census.mentions.iter().for_each(|mention| uses.add(&mention.named));
        let defs = &mut self.tree.defs;
        // What is done to a reference is done to its target.
        let is_changed = |link: &&Link| uses.changed.contains(&defs.step_to(link.layer.home).key);
        let targets: Vec<Key> =
            defs.links.iter().filter(is_changed).filter_map(|link| Some(link.steps.last()?.key)).collect();
        uses.changed.extend(targets);

        let (suspects, selves, charts) = Default::default();
        let mut judge = Judge { defs, census, outside, uses, suspects, selves, charts, members: None };
        let all: Vec<&Mention> = judged.iter().flat_map(|(_, mentions)| mentions).chain(&census.mentions).collect();
        judge.events(&all);
        judge.families(&all);
        judge.overrides();
        judge.references();
        for (held, mentions) in &judged {
            judge.ways(held, mentions);
        }
        judge.suspects
    }
}

impl Judge<'_> {
    /// Whether any object in the files has a member of this name.
    pub fn is_member_somewhere(&mut self, key: Key) -> bool {
        let shapes = &self.defs.store.shapes;
        self.members.get_or_insert_with(|| shapes.all_keys().iter().copied().collect()).contains(&key)
    }
}
