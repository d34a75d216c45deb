//! The paths that a save's numbers stand for.
//!
//! A save names a long path in a byte or two, so both one path and the sum of all have a bound. Past that, a number shows.

use std::borrow::Cow;
use std::collections::HashMap;

use jc_core::image::{At, HomeStep, Image, Member, Method, Name, Role, Slot};
use jc_core::{Key, Route};

const LONGEST_NAME: usize = 128;
const LONGEST_PATH: usize = 1024;

/// The bytes of paths that any save may have, and how many more for each of its own. A game's take about ten.
const ALLOWANCE: (usize, usize) = (1 << 24, 64);

pub(super) struct Paths<'a> {
    image: &'a Image,
    owners: Vec<Option<(u32, u32)>>,
    allowance: usize,
    /// The words of the code that the save carries. An event that only scripts name is saved as its key alone.
    words: HashMap<Key, &'a str>,
}

/// A name as a path spells it.
fn spelled(name: &str) -> String {
    let end = name.floor_char_boundary(LONGEST_NAME);
    Route::escape(&name[..end]).into_owned() + if end < name.len() { "…" } else { "" }
}

impl<'a> Paths<'a> {
    pub fn new(image: &'a Image, save_bytes: usize) -> Self {
        let words =
            image.excerpts.iter().flat_map(|excerpt| excerpt.json.split(|c: char| !c.is_alphanumeric() && c != '_'));
        Self {
            words: words.map(|word| (Key::new(word), word)).collect(),
            image,
            owners: image.owners(),
            allowance: ALLOWANCE.0.saturating_add(save_bytes.saturating_mul(ALLOWANCE.1)),
        }
    }

    /// The path of `names`, the innermost first, from `DOCS` if it is in there. It is `None` if it passes a bound.
    fn join(&mut self, names: impl Iterator<Item = String>) -> Option<String> {
        let (mut all, mut len) = (Vec::new(), 0);
        for name in names {
            len += name.len() + 1;
            self.allowance = self.allowance.saturating_sub(name.len() + 1);
            if len > LONGEST_PATH || self.allowance == 0 {
                return None;
            }
            all.push(name);
        }
        if matches!(&all[..], [.., docs, root] if docs == "DOCS" && root == "ROOT") {
            all.pop();
        }
        all.reverse();
        Some(all.join("/"))
    }

    /// The path of an object in the game.
    pub fn object(&mut self, number: u32) -> String {
        let (image, owners) = (self.image, std::mem::take(&mut self.owners));
        let step = |number: u32| match (image.objects.get(number as usize), owners.get(number as usize)) {
            (_, Some(&Some((owner, position)))) => {
                let member = &image.objects[owner as usize].members[position as usize];
                (member_name(image, member, position as usize), Some(owner))
            }
            (Some(&jc_core::image::Object { role: Role::Part(parent), place, .. }), _) => {
                (last_name(image, place).0, Some(parent))
            }
            (Some(_), _) if number == 0 => ("ROOT".to_owned(), None),
            _ => (format!("(object {number}, outside the tree)"), None),
        };
        let path = self.join(outwards(number, step));
        self.owners = owners;
        path.unwrap_or_else(|| format!("(object {number})"))
    }

    pub fn name(&self, name: &Name) -> String {
        match name {
            Name::Text(text) => spelled(text),
            Name::Key(key) => {
                self.words.get(&Key::from_bits(*key)).map_or_else(|| format!("(key {key:016x})"), |word| spelled(word))
            }
        }
    }

    /// The path of something in the files.
    pub fn place(&mut self, place: u32) -> String {
        let image = self.image;
        self.join(outwards(place, |place| last_name(image, place))).unwrap_or_else(|| format!("(place {place})"))
    }

    /// The last name in that path.
    pub fn place_name(&self, place: u32) -> String {
        last_name(self.image, place).0
    }

    pub fn member(&self, member: &Member, position: usize) -> String {
        member_name(self.image, member, position)
    }

    /// Where an excerpt was written.
    pub fn excerpt(&mut self, number: u32) -> String {
        let name = |step: &HomeStep| match step {
            HomeStep::Member(name) => spelled(name),
            HomeStep::Index(index) | HomeStep::Written(_, Some(index)) => index.to_string(),
            HomeStep::Written(_, None) => "(in a method)".to_owned(),
        };
        let home = self.image.excerpts.get(number as usize).map(|excerpt| excerpt.home.iter().rev().map(name));
        home.and_then(|home| self.join(home)).unwrap_or_else(|| format!("(excerpt {number})"))
    }

    /// Where a method was written, or the host's name for it.
    pub fn method(&mut self, number: u32) -> String {
        match self.image.methods.get(number as usize) {
            Some(Method::Native(name)) => format!("=native {}", &name[..name.floor_char_boundary(LONGEST_NAME)]),
            Some(Method::Script { excerpt, .. }) => self.excerpt(*excerpt),
            None => format!("(method {number})"),
        }
    }
}

/// The names from `first` outwards, where `step` gives the name of each and what is around it. A cycle has no end.
fn outwards(first: u32, step: impl Fn(u32) -> (String, Option<u32>)) -> impl Iterator<Item = String> {
    std::iter::successors(Some(step(first)), move |(_, around)| around.map(&step)).map(|(name, _)| name)
}

fn member_name(image: &Image, member: &Member, position: usize) -> String {
    match &member.slot {
        Slot::Place(place) => last_name(image, *place).0,
        Slot::Added(name) => spelled(name),
        Slot::Next => position.to_string(),
    }
}

fn last_name(image: &Image, place: u32) -> (String, Option<u32>) {
    let at = |place: u32| image.places.get(place as usize).map(|place| &place.at);
    let name: Cow<'_, str> =
        match at(place).and_then(|own| if let At::Kept { item, .. } = own { at(*item) } else { Some(own) }) {
            Some(At::Member { of, name, .. }) => return (spelled(name), Some(*of)),
            Some(At::Item { of, index }) => return (index.to_string(), Some(*of)),
            Some(At::Root) => "ROOT".into(),
            Some(At::Template(name)) => format!("(the template `{}`)", spelled(name)).into(),
            Some(At::Written(_)) => "(an object in a method)".into(),
            Some(At::NewList) => "(a new list)".into(),
            Some(At::NewObject | At::NewSorted) => "(a new object)".into(),
            Some(At::Kept { .. }) | None => format!("(place {place})").into(),
        };
    (name.into_owned(), None)
}
