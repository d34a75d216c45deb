use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::handles::Handles;
use crate::layer::{SLOTS, Saved};
use crate::tree::{Census, State};
use crate::{Error, ErrorKind, Result, Tree, World, ZoneKind};

/// The game's state at one moment, in memory, for the world that it was taken from.
///
/// Take it again into the same `Snapshot` to reuse its buffers.
///
/// ```
/// # use jc_runtime::{Snapshot, World};
/// # let mut world = World::new();
/// let (mut snapshot, hash) = (Snapshot::default(), world.hash()?);
/// world.snapshot_into(&mut snapshot)?;
/// world.frame(1.0)?;
/// world.restore(&snapshot)?;
/// assert_eq!(world.hash()?, hash);
/// assert!(World::new().restore(&snapshot).is_err());
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Default)]
pub struct Snapshot {
    /// The world's number and its tree, which that world can still look into. `None` until it is taken.
    taken: Option<(u32, Arc<Mutex<State>>)>,
    /// How many reloads that world had had.
    reloads: u64,
    layers: [Option<Saved>; SLOTS],
    resources: Census,
    /// How many snapshots its world had taken, with this one.
    serial: u64,
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Snapshot").field("is_taken", &self.taken.is_some()).finish_non_exhaustive()
    }
}

/// Which snapshots there still are. A handle to a dead object is kept for as long as one of them could revive it.
#[derive(Default)]
pub(crate) struct Snapshots {
    taken: u64,
    reloads: u64,
    living: Vec<Weak<Mutex<State>>>,
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}

impl World {
    /// Copies the game's state into `snapshot`.
    pub fn snapshot(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        self.between_entries("taking a snapshot")?;
        self.zone(ZoneKind::Save, "snapshot", |world| world.copy_into(snapshot));
        Ok(())
    }

    fn copy_into(&mut self, snapshot: &mut Snapshot) {
        self.tidy();
        snapshot.taken.take_if(|(world, _)| *world != self.number() || snapshot.reloads != self.snapshots.reloads);
        snapshot.reloads = self.snapshots.reloads;
        let (_, state) = snapshot.taken.get_or_insert_with(|| {
            let state = Arc::default();
            self.snapshots.living.retain(|state| state.strong_count() > 0);
            self.snapshots.living.push(Arc::downgrade(&state));
            (self.number(), state)
        });
        self.snapshots.taken += 1;
        snapshot.serial = self.snapshots.taken;
        lock(state).clone_from(&self.tree.state);
        self.tree.resources.count(&mut snapshot.resources);
        self.layers.each().for_each(|(slot, layer)| layer.save(&mut snapshot.layers[slot]));
    }

    /// Puts the game back as it was when `snapshot` was taken.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.between_entries("restoring a snapshot")?;
        let Some((_, state)) = snapshot.taken.as_ref().filter(|(world, _)| *world == self.number()) else {
            return Err(Error::new(ErrorKind::Stale, "the snapshot was not taken from this world"));
        };
        if snapshot.reloads != self.snapshots.reloads {
            let error =
                Error::new(ErrorKind::Stale, "the snapshot is from before a reload, and fits the old files only");
            return Err(error.with_help("a save can be loaded under other files"));
        }
        self.zone(ZoneKind::Save, "restore", |world| world.copy_from(snapshot, state));
        Ok(())
    }

    fn copy_from(&mut self, snapshot: &Snapshot, state: &Mutex<State>) {
        self.settle_resources();
        self.tree.state.clone_from(&lock(state));
        let mut afterwards: [fn(&mut World); SLOTS] = [|_| {}; SLOTS];
        for (slot, layer) in self.layers.each() {
            layer.restore(&snapshot.layers[slot]);
            afterwards[slot] = layer.restored();
        }
        self.restore_handles();
        afterwards.into_iter().for_each(|restored| restored(self));
        self.roll_resources_back(&snapshot.resources);
        self.tidy();
    }

    /// How many reloads there have been. A snapshot cannot be restored once that has changed.
    pub fn reloads(&self) -> u64 {
        self.snapshots.reloads
    }

    pub(crate) fn forget_snapshots(&mut self) {
        self.snapshots.reloads += 1;
        self.snapshots.living.clear();
    }

    /// What the first part of [`World::snapshots_mark`] became when `snapshot` was last taken.
    pub fn serial_of(snapshot: &Snapshot) -> u64 {
        snapshot.serial
    }

    /// A mark that changes whenever a snapshot is taken or dropped.
    pub fn snapshots_mark(&self) -> (u64, usize) {
        (self.snapshots.taken, self.snapshots.living.iter().filter(|state| state.strong_count() > 0).count())
    }

    /// Shows `look` the tree as it is in each snapshot that still exists.
    pub(crate) fn in_each_snapshot(&mut self, mut look: impl FnMut(&Tree, &Handles)) {
        for state in self.snapshots.living.iter().filter_map(Weak::upgrade) {
            let state = &mut *lock(&state);
            std::mem::swap(&mut self.tree.state, state);
            look(&self.tree, &self.handles);
            std::mem::swap(&mut self.tree.state, state);
        }
    }

    /// A hash of the game's state, and of nothing else.
    pub fn hash(&mut self) -> Result<u64> {
        self.between_entries("hashing the world")?;
        self.zone(ZoneKind::Save, "hash", |world| {
            let mut hasher = world.hasher(None);
            hasher.layers().hash(&mut hasher);
            Ok(hasher.finish())
        })
    }

    /// Frees the removed objects that only keep each other in memory, and returns how many objects and lists that was.
    pub fn collect_cycles(&mut self) -> Result<usize> {
        self.between_entries("collecting cycles")?;
        self.tidy();
        Ok(self.tree.collect_cycles())
    }
}
