//! The table of what is loaded, and how threads take turns at one name.
//!
//! Invariant: none of the host's code runs while the table is locked, so a slow loader holds up only those who want its
//! name. From before a loader runs until its asset has been dropped, the name has a slot, so it is never loaded twice.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use hashbrown::HashMap;
use jc_core::{Error, ErrorKind, Result, nearest};
use parking_lot::{Condvar, Mutex};

use super::Assets;

/// How deep loaders may load other assets. Files choose the names, and each level is on the native stack.
const DEPTH: usize = 64;

type Content = dyn Any + Send + Sync;
type Loader = Arc<dyn Fn(&Assets, &str) -> Result<Box<Content>> + Send + Sync>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Id {
    pub kind: String,
    pub name: String,
}

/// Tells living threads apart. The standard library's id allocates, which on a C host's main thread shows as a leak.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ThreadId(usize);

impl ThreadId {
    fn current() -> Self {
        thread_local!(static MARK: u8 = const { 0 });
        MARK.with(|mark| Self(std::ptr::from_ref(mark).addr()))
    }
}

enum Slot {
    /// This thread is loading or dropping it.
    Busy(ThreadId),
    Loaded(Weak<Loaded>),
}

#[derive(Default)]
struct Table {
    loaders: BTreeMap<String, Loader>,
    slots: HashMap<Id, Slot>,
    /// What each blocked thread wants.
    waiting: HashMap<ThreadId, Id>,
    /// How many loaders are running on each thread that has any.
    depths: HashMap<ThreadId, usize>,
}

#[derive(Default)]
pub(super) struct Cache {
    table: Mutex<Table>,
    changed: Condvar,
}

/// An asset in memory. Its users are the strong references to it.
pub(super) struct Loaded {
    pub id: Id,
    /// `None` only while it is being dropped.
    value: Option<Box<Content>>,
    cache: Arc<Cache>,
}

/// A thread's turn at a name. However that ends, a panic included, those who wait go on.
struct Turn<'a> {
    cache: &'a Cache,
    id: &'a Id,
    outcome: Option<Weak<Loaded>>,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let slots = &mut self.cache.table.lock().slots;
        match self.outcome.take() {
            Some(loaded) => slots.insert(self.id.clone(), Slot::Loaded(loaded)),
            None => slots.remove(self.id),
        };
        self.cache.changed.notify_all();
    }
}

impl Loaded {
    pub fn value(&self) -> &Content {
        self.value.as_deref().expect("only `drop` takes it")
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        self.cache.table.lock().slots.insert(self.id.clone(), Slot::Busy(ThreadId::current()));
        let _turn = Turn { cache: &self.cache, id: &self.id, outcome: None };
        drop(self.value.take());
    }
}

impl Id {
    fn new(kind: &str, name: &str) -> Self {
        Self { kind: kind.to_owned(), name: name.to_owned() }
    }
}

impl Table {
    fn loader(&self, kind: &str) -> Result<Loader> {
        self.loaders.get(kind).cloned().ok_or_else(|| {
            let error = Error::new(ErrorKind::NotFound, format!("there is no loader for `{kind}`"));
            nearest(error, kind, self.loaders.keys().map(String::as_str))
        })
    }

    /// Whether `id` is in the hands of the thread `own`, or of one that waits for it, however indirectly.
    fn leads_to(&self, id: &Id, own: ThreadId) -> bool {
        let holder = |id: &Id| if let Some(Slot::Busy(thread)) = self.slots.get(id) { Some(*thread) } else { None };
        let holders = std::iter::successors(holder(id), |thread| holder(self.waiting.get(thread)?));
        holders.take(self.waiting.len() + 1).any(|thread| thread == own)
    }
}

impl Cache {
    pub fn register(&self, kind: &str, loader: Loader) -> Result<()> {
        let loaders = &mut self.table.lock().loaders;
        if loaders.contains_key(kind) {
            return Err(Error::new(ErrorKind::Invalid, format!("`{kind}` has a loader already")));
        }
        loaders.insert(kind.to_owned(), loader);
        Ok(())
    }

    pub fn kinds(&self) -> Vec<String> {
        self.table.lock().loaders.keys().cloned().collect()
    }

    pub fn users(&self, kind: &str, name: &str) -> usize {
        match self.table.lock().slots.get(&Id::new(kind, name)) {
            Some(Slot::Loaded(loaded)) => loaded.strong_count(),
            _ => 0,
        }
    }
}

/// Counts one loader that is running on a thread.
struct Level<'a>(&'a Cache, ThreadId);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        let depths = &mut self.0.table.lock().depths;
        if let Some(depth @ 2..) = depths.remove(&self.1) {
            depths.insert(self.1, depth - 1);
        }
    }
}

pub(super) fn load(assets: &Assets, kind: &str, name: &str) -> Result<Arc<Loaded>> {
    let (cache, id, own) = (&assets.0, Id::new(kind, name), ThreadId::current());
    let failed = |error: Error| error.with_prefix(&format!("cannot load the {kind} `{name}`: "));
    let mut table = cache.table.lock();
    let loader = table.loader(kind)?;
    while let Some(slot) = table.slots.get(&id) {
        // One that cannot be upgraded has just lost its last user, and is about to be dropped.
        if let Slot::Loaded(loaded) = slot
            && let Some(loaded) = loaded.upgrade()
        {
            return Ok(loaded);
        }
        if table.leads_to(&id, own) {
            return Err(failed(Error::new(ErrorKind::Content, "it needs itself")));
        }
        table.waiting.insert(own, id.clone());
        cache.changed.wait(&mut table);
        table.waiting.remove(&own);
    }
    let depth = table.depths.entry(own).or_default();
    if *depth == DEPTH {
        return Err(failed(Error::new(ErrorKind::Limit, format!("a chain of assets passes the limit of {DEPTH}"))));
    }
    *depth += 1;
    table.slots.insert(id.clone(), Slot::Busy(own));
    drop(table);

    let (mut turn, _level) = (Turn { cache, id: &id, outcome: None }, Level(cache, own));
    let value = Some(loader(assets, name).map_err(failed)?);
    let loaded = Arc::new(Loaded { id: id.clone(), value, cache: cache.clone() });
    turn.outcome = Some(Arc::downgrade(&loaded));
    Ok(loaded)
}
