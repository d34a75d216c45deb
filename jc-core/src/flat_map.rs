//! A hash map that never stops to rehash, for game state that has an entry for each object or job.
//!
//! An ordinary table moves every entry when it doubles, or when removals have left too many marks in it, and one frame
//! pays for all. This one uses linear hashing: each entry past the most that it has had splits one bucket, and a removal
//! leaves nothing behind. It is two flat pools, so a snapshot copies it as it is.

use std::hash::{BuildHasher, Hash, Hasher};

use hashbrown::DefaultHashBuilder;

/// Ends a chain. No entry has this index.
const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry<K, V> {
    key: K,
    value: V,
    hash: u32,
    next: u32,
}

/// Gives keys that differ only in the low bits of their first number neighbouring buckets. Ids, jobs and nodes are
/// numbered in a row, so a run of them then costs one miss of the cache, and no pattern in the rest can crowd a bucket.
struct Neighbourly<H> {
    rest: H,
    low: Option<u64>,
}

impl<H: Hasher> Hasher for Neighbourly<H> {
    fn write(&mut self, bytes: &[u8]) {
        self.rest.write(bytes);
    }

    #[inline]
    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    #[inline]
    fn write_u64(&mut self, number: u64) {
        let low = if self.low.is_none() { *self.low.insert(number % 16) } else { 0 };
        self.rest.write_u64(number - low);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.rest.finish().wrapping_add(self.low.unwrap_or_default())
    }
}

/// A map whose every operation takes about the same time. Its order depends on what was done to it, not on any hash.
pub struct FlatMap<K, V> {
    entries: Vec<Entry<K, V>>,
    /// The first entry of each bucket.
    buckets: Vec<u32>,
    /// Enough bits of a hash for any bucket. Where they name one that is yet to be split off, the top one is left out.
    mask: usize,
    hasher: DefaultHashBuilder,
}

impl<K, V> FlatMap<K, V> {
    /// How many entries there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The keys and their values.
    pub fn iter(&self) -> impl Iterator<Item = (&K, &V)> {
        self.entries.iter().map(|entry| (&entry.key, &entry.value))
    }

    /// The keys.
    pub fn keys(&self) -> impl Iterator<Item = &K> {
        self.entries.iter().map(|entry| &entry.key)
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        let bucket = hash as usize & self.mask;
        if bucket < self.buckets.len() { bucket } else { bucket & self.mask >> 1 }
    }

    /// Puts the entry at `index` at the head of its chain.
    #[inline]
    fn link(&mut self, index: u32) {
        let bucket = self.bucket(self.entries[index as usize].hash);
        self.entries[index as usize].next = std::mem::replace(&mut self.buckets[bucket], index);
    }

    /// Has what points at the entry at `index` point at `other`.
    #[inline]
    fn redirect(&mut self, index: u32, other: u32) {
        let bucket = self.bucket(self.entries[index as usize].hash);
        let mut at = self.buckets[bucket];
        if at == index {
            self.buckets[bucket] = other;
            return;
        }
        while self.entries[at as usize].next != index {
            at = self.entries[at as usize].next;
        }
        self.entries[at as usize].next = other;
    }

    fn add_bucket(&mut self) {
        let new = self.buckets.len();
        self.buckets.push(END);
        self.mask = self.buckets.len().next_power_of_two() - 1;
        let mut next = std::mem::replace(&mut self.buckets[new & self.mask >> 1], END);
        while next != END {
            let index = next;
            next = self.entries[index as usize].next;
            self.link(index);
        }
    }
}

impl<K: Hash + Eq, V> FlatMap<K, V> {
    /// The hash of `key`, and the index of its entry.
    #[inline]
    fn find(&self, key: &K) -> (u32, Option<usize>) {
        let mut hasher = Neighbourly { rest: self.hasher.build_hasher(), low: None };
        key.hash(&mut hasher);
        let hash = hasher.finish() as u32;
        let mut at = self.buckets.get(self.bucket(hash)).map_or(END, |first| *first) as usize;
        while let Some(entry) = self.entries.get(at) {
            if entry.hash == hash && entry.key == *key {
                return (hash, Some(at));
            }
            at = entry.next as usize;
        }
        (hash, None)
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: &K) -> Option<&V> {
        self.find(key).1.map(|index| &self.entries[index].value)
    }

    /// The same, to change it.
    pub fn get_mut(&mut self, key: &K) -> Option<&mut V> {
        self.find(key).1.map(|index| &mut self.entries[index].value)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(&self, key: &K) -> bool {
        self.find(key).1.is_some()
    }

    /// The value of `key`, which gets the one that `make` returns if it has none.
    pub fn get_or_insert_with(&mut self, key: K, make: impl FnOnce() -> V) -> &mut V {
        let (hash, found) = self.find(&key);
        let index = found.unwrap_or_else(|| self.push(key, make(), hash));
        &mut self.entries[index].value
    }

    /// Sets the value of `key`, and returns the one that it had.
    pub fn insert(&mut self, key: K, value: V) -> Option<V> {
        match self.find(&key) {
            (_, Some(index)) => Some(std::mem::replace(&mut self.entries[index].value, value)),
            (hash, None) => {
                self.push(key, value, hash);
                None
            }
        }
    }

    fn push(&mut self, key: K, value: V, hash: u32) -> usize {
        let index = self.entries.len();
        if index == self.buckets.len() {
            self.add_bucket();
        }
        self.entries.push(Entry { key, value, hash, next: END });
        self.link(index as u32);
        index
    }

    /// Takes `key` out, and returns its value.
    pub fn remove(&mut self, key: &K) -> Option<V> {
        let (index, last) = (self.find(key).1?, self.entries.len() - 1);
        self.redirect(index as u32, self.entries[index].next);
        if index != last {
            self.redirect(last as u32, index as u32);
        }
        Some(self.entries.swap_remove(index).value)
    }
}

impl<K: Hash + Eq, V> std::ops::Index<&K> for FlatMap<K, V> {
    type Output = V;

    fn index(&self, key: &K) -> &V {
        self.get(key).expect("the map has the key")
    }
}

impl<K, V> Default for FlatMap<K, V> {
    fn default() -> Self {
        Self { entries: Vec::new(), buckets: Vec::new(), mask: 0, hasher: DefaultHashBuilder::default() }
    }
}

impl<K: Clone, V: Clone> Clone for FlatMap<K, V> {
    fn clone(&self) -> Self {
        let mut map = Self::default();
        map.clone_from(self);
        map
    }

    fn clone_from(&mut self, source: &Self) {
        self.entries.clone_from(&source.entries);
        self.buckets.clone_from(&source.buckets);
        self.hasher.clone_from(&source.hasher);
        self.mask = source.mask;
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::FlatMap;
    use crate::digest::scramble;

    #[test]
    fn it_matches_an_ordinary_map_as_it_grows_and_empties() {
        let (mut map, mut plain) = (FlatMap::default(), BTreeMap::new());
        for turn in 0..200_000_u64 {
            let (key, grows) = (scramble(turn) % (turn / 40 + 1), if turn % 50_000 < 25_000 { 8 } else { 1 });
            match scramble(!turn) % 10 {
                0 => assert_eq!(map.get_or_insert_with(key, || turn), plain.entry(key).or_insert(turn)),
                dice if dice < grows => assert_eq!(map.insert(key, turn), plain.insert(key, turn)),
                _ => assert_eq!(map.remove(&key), plain.remove(&key)),
            }
            assert_eq!((map.get(&(key / 2)), map.len()), (plain.get(&(key / 2)), plain.len()));
            if turn % 10_000 == 0 {
                map = map.clone();
                assert_eq!(map.iter().map(|(key, value)| (*key, *value)).collect::<BTreeMap<_, _>>(), plain);
            }
        }
    }
}
