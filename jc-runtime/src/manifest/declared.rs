//! What a host does with a game that none of its registrations shows.

use std::collections::BTreeSet;

use jc_core::{Blueprint, Key, Outside, Piece, Registration};

use crate::World;

/// What a name that is given to [`World::declare`] is the name of.
///
/// ```
/// # use jc_runtime::{Declared, World};
/// # let mut world = World::new();
/// world.declare(Declared::Event, "touched");
/// world.declare(Declared::Member, "toucher");
/// world.declare(Declared::Family, "sprite");
/// assert!(["touched", "toucher", "sprite"].iter().all(|name| world.manifest().contains(name)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Declared {
    /// An event that the host raises, or a method that it calls.
    Event,
    /// A member that the host adds to objects, or in which it puts objects of its own.
    Member,
    /// A family of components that the host queries or searches. One with a subsystem, cubes or a template is known.
    Family,
}

/// Each kind, and its section of a manifest.
pub(super) const SECTIONS: [(Declared, &str); 3] =
    [(Declared::Event, "raises"), (Declared::Member, "puts"), (Declared::Family, "families")];

pub(crate) type Declarations = BTreeSet<(Declared, String)>;

/// The events that the library raises: of life, states, triggers, components, actions, tasks, timers and reloads.
const BUILT_IN_EVENTS: [&str; 13] =
    ["init", "deinit", "enter", "exit", "leave", "update", "begin", "end", "run", "slice", "ended", "tick", "reloaded"];

impl World {
    /// Tells [`World::check`], and the [manifest](World::manifest), of something that the host does with the game, so
    /// that the files which rely on it draw no warning. It changes nothing else.
    ///
    /// ```
    /// # use jc_runtime::{Declared, Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("main.json", r#"{ "hp": 3, "ouch": ["=on touched", "@by print"] }"#)]))?;
    /// world.check();
    /// assert_eq!(world.take_messages().len(), 2);
    /// world.declare(Declared::Event, "touched");
    /// world.declare(Declared::Member, "by");
    /// world.check();
    /// assert!(world.take_messages().is_empty());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn declare(&mut self, what: Declared, name: &str) {
        self.host().declared.insert((what, name.to_owned()));
    }

    pub(super) fn declared(&mut self, what: Declared) -> Vec<String> {
        self.host().declared.iter().filter(|(kind, _)| *kind == what).map(|(_, name)| name.clone()).collect()
    }

    /// The members that the host or the library adds.
    pub(crate) fn put_from_outside(&mut self) -> Vec<String> {
        [self.declared(Declared::Member), vec![jc_scene::input::INPUT.to_owned()]].concat()
    }

    /// All that a check has to know of the host and of the library.
    pub(crate) fn outside(&mut self) -> Outside {
        let (raises, mut families) = (self.declared(Declared::Event), self.declared(Declared::Family));
        let puts = self.put_from_outside();
        let hears: Vec<String> = jc_events::names_heard_by_host(&self.0).map(str::to_owned).collect();
        let defs = &mut self.0.tree.defs;
        for registration in defs.registrations() {
            if let Registration::Template { blueprint, .. } = registration {
                add_families(blueprint, &mut families);
            }
        }
        // A name is recorded so that a hint can show it.
        let mut key = |name: &str| defs.step(name).map_or(Key::new(name), |step| step.key);
        Outside {
            hears: hears.iter().map(|name| key(name)).collect(),
            raises: raises.iter().map(|name| key(name)).collect(),
            puts: puts.iter().map(|name| key(name)).collect(),
            families,
            built_in_events: BUILT_IN_EVENTS.into_iter().map(key).collect(),
            built_in_families: &jc_scene::FAMILIES,
        }
    }
}

fn add_families(blueprint: &Blueprint, families: &mut Vec<String>) {
    let family = blueprint.form.as_deref().and_then(|form| form.strip_prefix("component "));
    families.extend(family.map(|family| family.trim().to_owned()));
    for (_, piece) in &blueprint.members {
        if let Piece::Object(inner) = piece {
            add_families(inner, families);
        }
    }
}
