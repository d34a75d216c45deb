//! The world's hash taken apart, to say where two states differ.

use std::fmt;

use hashbrown::HashMap;

use super::{Hasher, Loc, NodeId, Tree};
use crate::{Digest, Result, Route, World};

struct Line {
    subject: String,
    /// The value, if the subject is a member.
    shown: Option<String>,
    digest: Digest,
}

/// Each thing that counts in the hash: the tree in the order written, and then the rest.
#[derive(Default)]
pub struct Outline {
    lines: Vec<Line>,
    /// The line that what is added to the hash belongs to.
    open: Option<usize>,
}

/// The first thing that is not the same in two outlines.
pub struct Difference<'a> {
    subject: &'a str,
    values: Option<[&'a str; 2]>,
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.subject)?;
        self.values.iter().try_for_each(|[first, second]| write!(f, ", which is {first} and then {second}"))
    }
}

impl Outline {
    pub(super) fn add(&mut self, word: u64) {
        self.open.into_iter().for_each(|open| self.lines[open].digest.add(word));
    }

    /// The position of the first line that `other` has no match for. Some lines come in no fixed order.
    fn first_unmatched(&self, other: &Self) -> Option<usize> {
        let mut others = HashMap::<_, usize>::new();
        other.lines.iter().for_each(|line| *others.entry((&line.subject, line.digest.finish())).or_default() += 1);
        self.lines.iter().position(|line| {
            let left = others.get_mut(&(&line.subject, line.digest.finish())).filter(|left| **left > 0);
            left.map(|left| *left -= 1).is_none()
        })
    }

    /// Where `second` differs from this. If they have the same lines, that is the first which is out of order.
    pub fn difference<'a>(&'a self, second: &'a Self) -> Option<Difference<'a>> {
        let line = match (self.first_unmatched(second), second.first_unmatched(self)) {
            (Some(own), Some(other)) if other < own => &second.lines[other],
            (Some(own), _) => &self.lines[own],
            (None, Some(other)) => &second.lines[other],
            (None, None) => self.lines.iter().zip(&second.lines).find(|(a, b)| a.digest != b.digest)?.0,
        };
        let shown = |outline: &'a Self| outline.lines.iter().find(|own| own.subject == line.subject)?.shown.as_deref();
        let values = shown(self).zip(shown(second)).filter(|(first, second)| first != second);
        Some(Difference { subject: &line.subject, values: values.map(Into::into) })
    }
}

impl Hasher<'_> {
    /// Says what the words that are added next stand for. `subject` is only called for an outline.
    #[inline]
    pub fn about(&mut self, subject: impl FnOnce(&Tree) -> String) {
        let tree = self.tree();
        if let Some(outline) = &mut self.outline {
            outline.open = Some(outline.lines.len());
            outline.lines.push(Line { subject: subject(tree), shown: None, digest: Digest::default() });
        }
    }

    /// The same for a `word` that reaches the hash by another way, such as in a sum. Returns `word`.
    #[inline]
    pub fn part(&mut self, word: u64, subject: impl FnOnce(&Tree) -> String) -> u64 {
        self.note(word, |tree| (subject(tree), None));
        word
    }

    #[inline]
    fn note(&mut self, word: u64, describe: impl FnOnce(&Tree) -> (String, Option<String>)) {
        let tree = self.tree();
        if let Some(outline) = self.outline.as_mut().filter(|_| !self.naming_loose) {
            let (subject, shown) = describe(tree);
            outline.open = None;
            outline.lines.push(Line { subject, shown, digest: Digest::of(word) });
        }
    }

    /// `digest` is of the node itself, apart from what is in it.
    #[inline]
    pub(super) fn note_node(&mut self, node: NodeId, digest: Digest) {
        if digest != Digest::default() {
            self.note(digest.finish(), |tree| (tree.describe(node).into_owned(), None));
        }
    }

    /// Returns `word`, which is of the value at `loc`.
    #[inline]
    pub(super) fn note_slot(&mut self, loc: Loc, word: u64) -> u64 {
        self.note(word, |tree| {
            let (mut name, mut shown, val) = (String::new(), String::new(), tree.raw(loc));
            tree.show(tree.name_at(loc), &mut name);
            let subject = match tree.path(loc.node) {
                Some(_) => format!("{}/{}", tree.describe(loc.node), Route::escape(&name)),
                None => tree.describe_slot(loc),
            };
            // A weak reference may be to a node that has been freed.
            let is_plain = val.to_node().is_none() && !val.is_bound();
            (subject, is_plain.then(|| tree.show(val, &mut shown)).map(|()| format!("`{shown}`")))
        });
        word
    }
}

impl World {
    /// What [`World::hash`] is made of.
    pub fn outline(&mut self) -> Result<Outline> {
        self.between_entries("hashing the world")?;
        let mut hasher = self.hasher(Some(Outline::default()));
        let state = &hasher.tree().state;
        hasher.layers().hash(&mut hasher);
        hasher.finish();
        hasher.part(state.random, |_| "the random numbers".to_owned());
        hasher.part(state.last_id as u64, |_| "the count of lasting ids".to_owned());
        hasher.part(state.last_fresh_key, |_| "the count of fresh keys".to_owned());
        Ok(hasher.outline.unwrap_or_default())
    }
}
