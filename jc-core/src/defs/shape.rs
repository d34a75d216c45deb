use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};

use crate::Key;

/// Up to this many keys, a bad spread costs little, so every run uses the same one and takes the same time.
const SMALL: usize = 64;
/// Scripts may add members in any order, and shapes are never freed.
const MOST_TRANSITIONS: usize = 1 << 14;

/// Which slot each key has, for all the objects that have the same members in the same order.
struct Shape {
    multiplier: u64,
    keys: u32,
    len: u32,
    /// Where its open-addressed table begins in `probes`.
    probes: u32,
    shift: u8,
    /// A key is special (see `Builder::new_name`), so a file's object of this shape is active.
    special: bool,
}

#[derive(Default)]
pub(crate) struct Shapes {
    shapes: Vec<Shape>,
    keys: Vec<Key>,
    /// A slot plus one, or zero for none.
    probes: Vec<u32>,
    by_keys: HashTable<u32>,
    transitions: HashMap<(u32, Key), u32>,
    hasher: DefaultHashBuilder,
}

impl Shapes {
    #[inline(always)]
    pub fn find(&self, shape: u32, key: Key) -> Option<u32> {
        let shape = &self.shapes[shape as usize];
        let mut probe = key.to_bits().wrapping_mul(shape.multiplier) >> shape.shift;
        loop {
            let slot = self.probes[shape.probes as usize + probe as usize].checked_sub(1)?;
            if self.keys[(shape.keys + slot) as usize] == key {
                return Some(slot);
            }
            probe = (probe + 1) & (u64::MAX >> shape.shift);
        }
    }

    #[inline(always)]
    pub fn len(&self, shape: u32) -> u32 {
        self.shapes[shape as usize].len
    }

    #[inline]
    pub fn keys(&self, shape: u32) -> &[Key] {
        let shape = &self.shapes[shape as usize];
        &self.keys[shape.keys as usize..][..shape.len as usize]
    }

    /// The keys of all shapes, one after another.
    pub fn all_keys(&self) -> &[Key] {
        &self.keys
    }

    /// Where the keys of `shape` begin among those of all shapes.
    #[inline(always)]
    pub fn first_key(&self, shape: u32) -> u32 {
        self.shapes[shape as usize].keys
    }

    #[inline(always)]
    pub fn key_at(&self, index: u32) -> Key {
        self.keys[index as usize]
    }

    pub fn is_special(&self, shape: u32) -> bool {
        self.shapes[shape as usize].special
    }

    pub fn mark_special(&mut self, shape: u32) {
        self.shapes[shape as usize].special = true;
    }

    /// The shape with these keys, or `None` if one is there twice.
    pub fn intern(&mut self, keys: &[Key]) -> Option<u32> {
        let hash = self.hasher.hash_one(keys);
        if let Some(known) = self.by_keys.find(hash, |shape| self.keys(*shape) == keys) {
            return Some(*known);
        }
        // A file could choose keys that crowd one corner of a large table, if it knew the multiplier.
        let multiplier = if keys.len() > SMALL { hash | 1 } else { 0x9e37_79b9_7f4a_7c15 };
        let mut probes = vec![0; (keys.len() * 2).next_power_of_two().max(2)];
        let shift = 64 - probes.len().trailing_zeros() as u8;
        for (slot, key) in (1..).zip(keys) {
            let mut probe = (key.to_bits().wrapping_mul(multiplier) >> shift) as usize;
            while probes[probe] != 0 {
                if keys[probes[probe] as usize - 1] == *key {
                    return None;
                }
                probe = (probe + 1) % probes.len();
            }
            probes[probe] = slot;
        }
        let id = self.shapes.len() as u32;
        let (first_key, first_probe) = (self.keys.len() as u32, self.probes.len() as u32);
        let len = keys.len() as u32;
        self.shapes.push(Shape { multiplier, keys: first_key, len, probes: first_probe, shift, special: false });
        self.keys.extend_from_slice(keys);
        self.probes.append(&mut probes);
        let mut by_keys = std::mem::take(&mut self.by_keys);
        by_keys.insert_unique(hash, id, |shape| self.hasher.hash_one(self.keys(*shape)));
        self.by_keys = by_keys;
        Some(id)
    }

    /// `shape` with `key` added at its end, unless an object like that is better off with a table of its own.
    pub fn with(&mut self, shape: u32, key: Key) -> Option<u32> {
        if let Some(known) = self.transitions.get(&(shape, key)) {
            return Some(*known);
        }
        if self.len(shape) as usize >= SMALL || self.transitions.len() >= MOST_TRANSITIONS {
            return None;
        }
        let grown = self.intern(&[self.keys(shape), &[key]].concat())?;
        self.transitions.insert((shape, key), grown);
        Some(grown)
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.shapes[..]) + size_of_val(&self.keys[..]) + size_of_val(&self.probes[..])
    }
}
