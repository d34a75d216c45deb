//! The paths and strings that a save's numbers stand for.
//!
//! A save names a long path in a byte or two, so both one path and the sum of all have a bound. Past that, a number shows.

use std::collections::HashMap;

use jc_core::Key;
use jc_core::image::names::{Owners, outwards, path, spelled};
use jc_core::image::{HomeStep, Image, Member, Method, Name};

const LONGEST_PATH: usize = 1024;

/// The bytes of paths that any save may have, and how many more for each of its own. A game's take about ten.
const ALLOWANCE: (usize, usize) = (1 << 24, 64);

pub(super) struct Paths<'a> {
    image: &'a Image,
    owners: Owners,
    allowance: usize,
    /// The words of the code that the save carries. An event that only scripts name is saved as its key alone.
    words: HashMap<Key, &'a str>,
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
        Some(path(all))
    }

    /// A string, as far as the allowance goes.
    pub fn text(&mut self, number: u32) -> Option<&'a str> {
        let text = self.image.text(number)?;
        self.allowance.checked_sub(text.len()).map(|rest| self.allowance = rest).map(|()| text)
    }

    /// The path of an object in the game.
    pub fn object(&mut self, number: u32) -> String {
        let (image, owners) = (self.image, std::mem::take(&mut self.owners));
        let path = self.join(outwards(number, |number| image.object_link(&owners, number)));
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
        self.join(outwards(place, |place| image.place_link(place))).unwrap_or_else(|| format!("(place {place})"))
    }

    /// The last name in that path.
    pub fn place_name(&self, place: u32) -> String {
        self.image.place_link(place).0
    }

    pub fn member(&self, member: &Member, position: usize) -> String {
        self.image.member_name(member, position)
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
            Some(Method::Native(name)) => format!("=native {}", spelled(name)),
            Some(Method::Script { excerpt, .. }) => self.excerpt(*excerpt),
            None => format!("(method {number})"),
        }
    }
}
