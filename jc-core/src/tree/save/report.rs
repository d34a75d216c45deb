//! What a load could not keep as it was.

use std::cell::OnceCell;
use std::fmt;

use hashbrown::HashSet;

use super::Loader;
use crate::image::names::{outwards, path};
use crate::image::{At, Object, Role, Value, flag};
use crate::{Key, V2, V3, Val};

/// What happened to something in a save.
///
/// ```
/// # use jc_runtime::{ChangeKind, LoadOptions, Source, World};
/// # let mut world = World::new();
/// let is_a_loss = |kind| match kind {
///     ChangeKind::Dropped | ChangeKind::Ended | ChangeKind::Guessed => true,
///     ChangeKind::Renamed | ChangeKind::Content => false,
///     _ => true,
/// };
/// world.start_json(r#"{ "mana": 5, "init": ["=fn", "2 !mana"] }"#)?;
/// let report = world.remount([Source::texts([("main.json", "{}")])], LoadOptions::default())?;
/// assert!(report.iter().any(|change| is_a_loss(change.kind)));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChangeKind {
    /// A value, an object, a state or a subscription is lost, and the files count in its place.
    Dropped,
    /// A `_WAS` has carried it over to a new name or path.
    Renamed,
    /// A waiting method, a job, a task or a posted call cannot go on.
    Ended,
    /// An item of a list was matched only by its index, and may be the wrong one. Or, with a manifest in place of the
    /// host, an object that one of its forms makes could not be checked.
    Guessed,
    /// The mods or the content's version are not those of the save.
    Content,
}

/// One line of a load's report.
///
/// ```
/// # use jc_runtime::{Change, ChangeKind, LoadOptions, Source, World};
/// # let mut world = World::new();
/// world.start_json(r#"{ "hp": 10, "init": ["=fn", "4 !hp"] }"#)?;
/// let patched = Source::texts([("main.json", r#"{ "_WAS": { "health": "hp" }, "health": 10 }"#)]);
/// let Change { kind, path, message, .. } = world.remount([patched], LoadOptions::default())?.remove(0);
/// assert_eq!((kind, &*path), (ChangeKind::Renamed, "DOCS/main__json/hp"));
/// assert_eq!(message, "it is now called `health`");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Change {
    /// What happened.
    pub kind: ChangeKind,
    /// To what, by its path in the save.
    pub path: String,
    /// Why, and what it was.
    pub message: String,
}

impl Change {
    /// A line for a report.
    #[doc(hidden)]
    pub fn new(kind: ChangeKind, path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind, path: path.into(), message: message.into() }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", format!("{:?}", self.kind).to_lowercase(), self.path, self.message)
    }
}

#[derive(Default)]
pub(super) struct Report {
    pub changes: Vec<Change>,
    /// The objects that are gone, and have been referred to.
    pub missed: HashSet<u32>,
    /// Those that strong references lead to, once that has been asked.
    held: OnceCell<HashSet<u32>>,
}

/// Only a forged image has a longer path.
const MOST_NAMES: usize = 1024;

impl Loader<'_> {
    pub(super) fn place_path(&self, place: u32) -> String {
        path(outwards(place, |place| self.image.place_link(place)).take(MOST_NAMES).collect())
    }

    pub(super) fn object_path(&self, object: u32) -> String {
        path(outwards(object, |object| self.image.object_link(&self.owners, object)).take(MOST_NAMES).collect())
    }

    /// The names from `ROOT` to a place, if it is in the files.
    pub(super) fn names_to(&self, mut place: u32) -> Option<Vec<String>> {
        let mut names = Vec::new();
        loop {
            place = match &self.image.places[place as usize].at {
                At::Root => return Some(names.into_iter().rev().collect()),
                At::Member { of, name, .. } => (names.push(name.clone()), *of).1,
                At::Item { of, index } => (names.push(index.to_string()), *of).1,
                At::Kept { item, .. } => *item,
                _ => return None,
            }
        }
    }

    /// Adds a line to the report, about an object or one of its members. Nobody misses what had been removed, unless a
    /// strong reference still leads to it.
    pub fn note(&mut self, kind: ChangeKind, object: Option<u32>, member: Option<String>, message: String) {
        if object
            .is_some_and(|object| self.is_removed(object) && !self.outwards(object).any(|outer| self.is_held(outer)))
        {
            return;
        }
        let path = object.map_or("(a local)".to_owned(), |object| self.object_path(object));
        self.report.changes.push(Change {
            kind,
            path: member.map_or(path.clone(), |member| format!("{path}/{member}")),
            message,
        });
    }

    pub(super) fn note_place(&mut self, kind: ChangeKind, place: u32, message: String) {
        self.report.changes.push(Change { kind, path: self.place_path(place), message });
    }

    /// Reports something of an object as dropped, unless that is in one that has been reported as dropped whole.
    pub fn note_loss(&mut self, object: u32, member: Option<Key>, message: &str) {
        let is_dropped = |outer: u32| {
            let is_made = |object: &Object| !matches!(object.role, Role::Part(_));
            self.image.objects.get(outer as usize).is_some_and(is_made) && matches!(self.object(outer), Ok(None))
        };
        if !self.outwards(object).any(is_dropped) {
            let member = member.and_then(|key| self.world.tree.defs.name(key)).map(str::to_owned);
            self.note(ChangeKind::Dropped, Some(object), member, message.to_owned());
        }
    }

    /// `object`, and those that were around it.
    fn outwards(&self, object: u32) -> impl Iterator<Item = u32> {
        let around = |object: &u32| match self.image.objects.get(*object as usize)?.role {
            Role::Part(parent) => Some(parent),
            _ => self.owners[*object as usize].map(|(owner, _)| owner),
        };
        std::iter::successors(Some(object), around).take(MOST_NAMES)
    }

    fn is_held(&self, object: u32) -> bool {
        let members = self.image.objects.iter().flat_map(|object| &object.members);
        let targets = members.filter_map(|member| if let Value::Strong(to) = member.value { Some(to) } else { None });
        self.report.held.get_or_init(|| targets.collect()).contains(&object)
    }

    pub(super) fn is_removed(&self, object: u32) -> bool {
        let top = self.outwards(object).last();
        top.and_then(|top| self.image.objects.get(top as usize)).is_some_and(|top| top.flags & flag::REMOVED != 0)
    }

    /// Reports a member that the game wrote as dropped.
    pub(super) fn drop_member(&mut self, object: u32, position: usize, why: &str) {
        let member = &self.image.objects[object as usize].members[position];
        let mut was = String::new();
        let mut show = |val| self.world.tree.show(val, &mut was);
        match member.value {
            Value::Gauge(_) | Value::Bound(_) => return,
            Value::Null => show(Val::NULL),
            Value::Bool(value) => show(Val::bool(value)),
            Value::Int(value) => show(Val::int(value)),
            Value::Float(value) => show(Val::float(value)),
            Value::V2([x, y]) => show(V2 { x, y }.into()),
            Value::V3([x, y, z]) => show(V3 { x, y, z }.into()),
            Value::Text(text) | Value::String(text) => {
                was = format!("{:?}", self.image.text(text).unwrap_or_default().chars().take(80).collect::<String>())
            }
            Value::Native(ref native) => was = crate::with_article(&native.type_name),
            Value::InMemory(_) => was.push_str("a native value"),
            Value::Method(_) => was.push_str("a method"),
            Value::Child(_) => was.push_str("an object or a list"),
            _ => was.push_str("a reference"),
        }
        self.note(
            ChangeKind::Dropped,
            Some(object),
            Some(self.image.member_name(member, position)),
            format!("{why}; it was {was}"),
        );
    }

    pub(super) fn drop_members(&mut self, object: u32, why: &str) {
        let members = 0..self.image.objects[object as usize].members.len();
        members.for_each(|position| self.drop_member(object, position, why));
    }

    /// Reports all that the game wrote in a part, at any depth, as dropped.
    pub(super) fn drop_part(&mut self, part: u32, why: &str) {
        let mut unvisited = vec![part];
        while let Some(part) = unvisited.pop() {
            self.drop_members(part, why);
            unvisited.extend(self.parts[part as usize].iter().rev());
        }
    }
}
