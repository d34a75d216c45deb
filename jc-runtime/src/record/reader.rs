//! Going through the entries of a recording.

use std::collections::HashMap;

use jc_core::{Error, ErrorKind, Result};

use super::format::Entry;

pub struct Reader {
    bytes: Vec<u8>,
    /// Where the entry after `next` begins.
    at: usize,
    /// `None` after the last.
    next: Option<Entry>,
    /// Where the snapshots that are restored are taken, each with how often it is. A replay takes no others.
    restores: HashMap<usize, u64>,
}

fn corrupt(why: &str) -> Error {
    Error::new(ErrorKind::Content, format!("it is corrupt: {why}"))
}

fn decode(bytes: &[u8], at: &mut usize) -> Result<Entry> {
    let (entry, rest) = postcard::take_from_bytes(&bytes[*at..]).map_err(|_| corrupt("an entry cannot be read"))?;
    *at = bytes.len() - rest.len();
    Ok(entry)
}

impl Reader {
    /// Fails unless all of `bytes` are entries, from a state to an end.
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let (mut at, mut taken_at, mut restores) = (0, HashMap::new(), HashMap::new());
        loop {
            match (at, decode(&bytes, &mut at)?) {
                (_, Entry::State(_)) => taken_at.clear(),
                (0, _) => return Err(corrupt("it does not begin with the game's state")),
                (_, Entry::Snapshot(number)) => _ = taken_at.insert(number, at),
                (_, Entry::Restore(number)) => {
                    let taken_at =
                        taken_at.get(&number).ok_or_else(|| corrupt("it restores no snapshot of its own"))?;
                    *restores.entry(*taken_at).or_default() += 1;
                }
                (_, Entry::End(_)) if at == bytes.len() => break,
                (_, Entry::End(_)) => return Err(corrupt("it goes on after its end")),
                _ => {}
            }
        }
        let mut reader = Self { bytes, at: 0, next: None, restores };
        reader.take();
        Ok(reader)
    }

    pub fn peek(&self) -> Option<&Entry> {
        self.next.as_ref()
    }

    /// How often the snapshot that the next entry takes is restored.
    pub fn restores(&self) -> u64 {
        self.restores.get(&self.at).copied().unwrap_or(0)
    }

    pub fn take(&mut self) -> Option<Entry> {
        std::mem::replace(&mut self.next, decode(&self.bytes, &mut self.at).ok())
    }

    pub fn take_if(&mut self, is_it: impl FnOnce(&Entry) -> bool) -> Option<Entry> {
        if self.peek().is_some_and(is_it) { self.take() } else { None }
    }
}
