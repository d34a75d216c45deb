//! What a check is told of all that is not in the files: the host, and the layers above this crate.

use hashbrown::HashSet;

use crate::{Error, Key, NodeId, Tree};

/// What native code does with a game.
#[derive(Default)]
pub struct Outside {
    /// The events that the host subscribes to.
    pub hears: HashSet<Key>,
    /// The events that the host raises.
    pub raises: HashSet<Key>,
    /// The members that the host or the library adds.
    pub puts: HashSet<Key>,
    /// The families that the host serves.
    pub families: Vec<String>,
    /// The events that the library raises.
    pub built_in_events: HashSet<Key>,
    /// The families that the library serves.
    pub built_in_families: &'static [Family],
}

/// A family of components that the library serves.
pub struct Family {
    /// Its name.
    pub name: &'static str,
    /// The member that is an object whose names are called.
    pub calls: Option<&'static str>,
    /// The member that names a family to look for.
    pub seeks: Option<&'static str>,
    /// Whether its settings can each be written as more than one kind of value.
    pub takes_any_kind: bool,
    /// What is wrong with the settings of one. It only looks.
    pub faults: Option<fn(&mut Tree, NodeId) -> Vec<Error>>,
}

impl Family {
    /// One of which a check need only know the name.
    pub const fn named(name: &'static str) -> Self {
        Self { name, calls: None, seeks: None, takes_any_kind: false, faults: None }
    }
}
