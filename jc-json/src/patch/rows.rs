//! A list and an object in which a long run of changes does not move everything each time.

use std::collections::HashMap;

use super::operation::Position;

/// A list with a gap at the last change. A patch mostly goes through a list in order, so the gap moves little.
pub(super) struct Items<T> {
    before: Vec<T>,
    /// Backwards.
    after: Vec<T>,
}

impl<T> Items<T> {
    pub fn new(items: Vec<T>) -> Self {
        Self { before: items, after: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.before.len() + self.after.len()
    }

    pub fn get(&mut self, index: usize) -> &mut T {
        let from_end = self.len() - 1 - index;
        if index < self.before.len() { &mut self.before[index] } else { &mut self.after[from_end] }
    }

    /// How many items a change at `index` has to move.
    pub fn distance(&self, index: usize) -> usize {
        self.before.len().abs_diff(index)
    }

    fn seek(&mut self, index: usize) {
        match index.checked_sub(self.before.len()) {
            Some(ahead) => self.before.extend(self.after.drain(self.after.len() - ahead..).rev()),
            None => self.after.extend(self.before.drain(index..).rev()),
        }
    }

    pub fn insert(&mut self, index: usize, item: T) {
        self.seek(index);
        self.before.push(item);
    }

    pub fn remove(&mut self, index: usize) -> T {
        self.seek(index + 1);
        self.before.remove(index)
    }

    pub fn into_items(self) -> impl Iterator<Item = T> {
        self.before.into_iter().chain(self.after.into_iter().rev())
    }
}

struct Link<T> {
    previous: usize,
    next: usize,
    member: Option<(String, T)>,
}

/// Members in a ring, whose link 0 is no member and stands between the last and the first.
pub(super) struct Members<T> {
    links: Vec<Link<T>>,
    by_name: HashMap<String, usize>,
}

impl<T> Members<T> {
    pub fn new(members: impl Iterator<Item = (String, T)>) -> Self {
        let mut all = Self { links: vec![Link { previous: 0, next: 0, member: None }], by_name: HashMap::new() };
        members.for_each(|(name, value)| all.add(name, value));
        all
    }

    pub fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    pub fn get(&mut self, name: &str) -> Option<&mut T> {
        self.links[*self.by_name.get(name)?].member.as_mut().map(|(_, value)| value)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.links.iter().filter_map(|link| Some(link.member.as_ref()?.0.as_str()))
    }

    /// Adds a member of a new name, as the last.
    pub fn add(&mut self, name: String, value: T) {
        self.by_name.insert(name.clone(), self.links.len());
        self.links.push(Link { previous: 0, next: 0, member: Some((name, value)) });
        self.link(self.links.len() - 1, self.links[0].previous);
    }

    pub fn remove(&mut self, name: &str) -> Option<T> {
        let index = self.by_name.remove(name)?;
        self.unlink(index);
        self.links[index].member.take().map(|(_, value)| value)
    }

    pub fn place(&mut self, name: &str, position: &Position) {
        let previous = match position {
            Position::Usual => return,
            Position::First => 0,
            Position::After(other) => self.by_name.get(other).copied().unwrap_or(self.links[0].previous),
        };
        if let Some(&index) = self.by_name.get(name).filter(|index| **index != previous) {
            self.unlink(index);
            self.link(index, previous);
        }
    }

    fn link(&mut self, index: usize, previous: usize) {
        let next = std::mem::replace(&mut self.links[previous].next, index);
        self.links[next].previous = index;
        (self.links[index].previous, self.links[index].next) = (previous, next);
    }

    fn unlink(&mut self, index: usize) {
        let Link { previous, next, .. } = self.links[index];
        (self.links[previous].next, self.links[next].previous) = (next, previous);
    }

    pub fn into_members(mut self) -> impl Iterator<Item = (String, T)> {
        let mut index = 0;
        std::iter::from_fn(move || {
            index = self.links[index].next;
            self.links[index].member.take()
        })
    }
}
