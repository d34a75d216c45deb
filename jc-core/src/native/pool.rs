//! Native values by value, in a pool for each type. A value keeps its address for as long as it lives.
//!
//! Invariant: `counts[i]` is `Some` exactly if entry `i` holds an initialised value of the pool's type.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::Arc;

use super::value::{NativeRef, Room, set_field};
use crate::{Archived, Handle, NativeValue, Result, TypeInfo, Val, Value};

const CHUNK_BYTES: usize = 4096;

struct Pool {
    info: Arc<TypeInfo>,
    chunks: Vec<Room>,
    counts: Vec<Option<u32>>,
    free: Vec<u32>,
}

impl Pool {
    fn new(info: Arc<TypeInfo>) -> Self {
        Self { info, chunks: Vec::new(), counts: Vec::new(), free: Vec::new() }
    }

    fn per_chunk(&self) -> usize {
        (CHUNK_BYTES / self.info.layout().size()).max(1)
    }

    fn address(&self, index: usize) -> NonNull<u8> {
        let chunk = &self.chunks[index / self.per_chunk()];
        // SAFETY: a chunk has room for `per_chunk` values.
        unsafe { chunk.pointer.add(index % self.per_chunk() * self.info.layout().size()) }
    }

    fn value(&self, index: u32) -> NonNull<u8> {
        assert!(self.counts[index as usize].is_some(), "a native value is used after it was freed");
        self.address(index as usize)
    }

    fn grow_to(&mut self, entries: usize) {
        let one = self.info.layout();
        while self.chunks.len() * self.per_chunk() < entries {
            let layout = Layout::from_size_align(one.size() * self.per_chunk(), one.align()).unwrap_or(one);
            self.chunks.push(Room::new(layout));
        }
        self.counts.resize(entries, None);
    }

    fn vacancy(&mut self) -> usize {
        self.free.pop().map(|index| index as usize).unwrap_or_else(|| {
            self.grow_to(self.counts.len() + 1);
            self.counts.len() - 1
        })
    }

    fn end(&mut self, index: usize) {
        if self.counts[index].take().is_some() {
            // SAFETY: the entry was initialised, and is now marked vacant.
            unsafe { self.info.hooks().end(self.address(index).as_ptr()) }
        }
    }

    fn clear(&mut self) {
        (0..self.counts.len()).for_each(|index| self.end(index));
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.clear();
    }
}

impl Clone for Pool {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.info.clone());
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        if !Arc::ptr_eq(&self.info, &source.info) {
            *self = Self::new(source.info.clone());
        }
        self.clear();
        self.grow_to(source.counts.len());
        self.free.clone_from(&source.free);
        for (index, count) in source.counts.iter().enumerate().filter(|(_, count)| count.is_some()) {
            // SAFETY: the source entry is initialised, ours is vacant, and both pools are of one type.
            unsafe { self.info.hooks().copy(self.address(index).as_ptr(), source.address(index).as_ptr()) };
            self.counts[index] = *count;
        }
    }
}

reusing_clone! {
    /// The pools of all types. A [`Val`] names a value by its pool (`aux`) and its entry (`id`).
    #[derive(Default)]
    pub(crate) struct Pools {
        pools: Vec<Pool>,
    }
}

impl Pools {
    fn pool_for(&mut self, info: &Arc<TypeInfo>) -> usize {
        self.pools.iter().position(|pool| Arc::ptr_eq(&pool.info, info)).unwrap_or_else(|| {
            self.pools.push(Pool::new(info.clone()));
            self.pools.len() - 1
        })
    }

    /// Moves `value` in, with a count of zero. Returns its pool and its entry.
    pub fn insert(&mut self, value: NativeValue) -> (u32, u32) {
        let which = self.pool_for(value.borrow().info);
        let pool = &mut self.pools[which];
        let index = pool.vacancy();
        // SAFETY: the entry is vacant, in the pool of the value's type.
        unsafe { value.move_to(pool.address(index)) };
        pool.counts[index] = Some(0);
        (which as u32, index as u32)
    }

    /// Copies one of these pools' values to a new entry, with a count of zero.
    pub fn duplicate(&mut self, val: Val) -> u32 {
        let pool = &mut self.pools[val.aux() as usize];
        let from = pool.value(val.id());
        let index = pool.vacancy();
        // SAFETY: `from` is initialised and does not move when the pool grows; the new entry is vacant.
        unsafe { pool.info.hooks().copy(pool.address(index).as_ptr(), from.as_ptr()) };
        pool.counts[index] = Some(0);
        index as u32
    }

    pub fn get(&self, val: Val) -> NativeRef<'_> {
        let pool = &self.pools[val.aux() as usize];
        NativeRef { info: &pool.info, pointer: pool.value(val.id()) }
    }

    pub fn address(&self, val: Val) -> NonNull<u8> {
        self.get(val).pointer
    }

    pub fn set_field(&mut self, val: Val, field: usize, to: Value) -> Result<()> {
        let pool = &self.pools[val.aux() as usize];
        // SAFETY: the entry is initialised, and `self` is borrowed exclusively.
        unsafe { set_field(&pool.info, pool.value(val.id()), field, to) }
    }

    /// How many slots and packs have the value, or `None` if it has been freed.
    pub fn count(&mut self, val: Val) -> Option<&mut u32> {
        self.pools.get_mut(val.aux() as usize)?.counts.get_mut(val.id() as usize)?.as_mut()
    }

    pub fn remove(&mut self, val: Val) {
        let pool = &mut self.pools[val.aux() as usize];
        if pool.counts[val.id() as usize].is_some() {
            pool.free.push(val.id());
            pool.end(val.id() as usize);
        }
    }

    /// The handles in the archives of all the values.
    pub fn archived_handles(&self) -> impl Iterator<Item = Handle> {
        let values = self.pools.iter().filter(|pool| pool.info.hooks().has_archive()).flat_map(|pool| {
            let living = (0..pool.counts.len()).filter(|index| pool.counts[*index].is_some());
            living.map(|index| NativeRef { info: &pool.info, pointer: pool.address(index) })
        });
        values.flat_map(NativeRef::items).filter_map(|item| match item {
            Archived::Value(Value::Handle(handle) | Value::Strong(handle)) => Some(handle),
            _ => None,
        })
    }

    pub fn bytes(&self) -> usize {
        self.pools.iter().map(|pool| (pool.counts.len() - pool.free.len()) * (pool.info.layout().size() + 8)).sum()
    }
}
