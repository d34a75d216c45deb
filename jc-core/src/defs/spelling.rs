//! The text of a file that has been parsed, kept as only what its values do not say.

use std::sync::{Arc, OnceLock};

use super::{Sending, Site, Store};

/// How a parser can write a file again, byte for byte, from its values.
pub struct Spelling {
    /// Whatever else `write` has to know.
    pub notes: Box<[u8]>,
    /// Takes the notes and the file's value.
    pub write: fn(&[u8], Sending<'_>) -> String,
}

/// A text that is written again if a message or a reload needs it, and kept from then on.
pub(super) struct Spelled {
    spelling: Spelling,
    root: Site,
    text: OnceLock<Arc<String>>,
}

impl Spelled {
    pub fn new(spelling: Spelling, root: Site) -> Self {
        Self { spelling, root, text: OnceLock::new() }
    }

    /// `store` is the one that the file was parsed into. Its raw rows never change.
    pub fn text(&self, store: &Store) -> Arc<String> {
        let Spelling { notes, write } = &self.spelling;
        self.text.get_or_init(|| write(notes, &|out| store.send(store[self.root], out)).into()).clone()
    }

    pub fn bytes(&self) -> usize {
        self.spelling.notes.len()
    }
}
