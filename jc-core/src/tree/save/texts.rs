//! The game's strings, each of which a save holds once. Many slots can share one that is long.

use hashbrown::HashMap;

use super::loader::corrupt;
use super::{Loader, Saver};
use crate::{Result, Tag, Val};

/// Looking up a text as short as this costs no more than looking up its value.
const SHORT: usize = 32;

#[derive(Default)]
pub(super) struct Texts {
    by_content: HashMap<String, u32>,
    by_value: HashMap<(bool, i64, u32), u32>,
}

impl Texts {
    pub fn into_table(self) -> Vec<String> {
        let mut table = vec![String::new(); self.by_content.len()];
        self.by_content.into_iter().for_each(|(text, number)| table[number as usize] = text);
        table
    }
}

impl Saver<'_> {
    /// The number in the image of the string `val`.
    pub(super) fn text(&mut self, val: Val) -> u32 {
        let (text, Texts { by_content, by_value }) = (self.world.tree.text(val).unwrap_or_default(), &mut self.texts);
        let next = by_content.len() as u32;
        let mut look_up = || *by_content.entry_ref(text).or_insert(next);
        match text.len() {
            ..=SHORT => look_up(),
            _ => *by_value.entry((val.tag() == Tag::TEXT, val.as_int(), val.aux())).or_insert_with(look_up),
        }
    }
}

impl<'a> Loader<'a> {
    pub(super) fn text(&self, number: u32) -> Result<&'a str> {
        self.image.text(number).ok_or_else(|| corrupt("a text"))
    }

    /// That text as a value, uncounted. One that came from a file joins the definitions again.
    pub(super) fn string(&mut self, number: u32, is_from_file: bool) -> Result<Val> {
        let (text, tree) = (self.text(number)?, &mut self.world.tree);
        let known = &mut self.strings[number as usize][usize::from(is_from_file)];
        if known.tag() == Tag::NULL {
            let interned = is_from_file.then(|| tree.defs.interned(text).ok()).flatten();
            *known = interned.map_or_else(|| tree.string(text), Ok)?;
        }
        Ok(*known)
    }
}
