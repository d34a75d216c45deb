use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use crate::layer::{SLOTS, Saved};
use crate::tree::State;
use crate::{Error, ErrorKind, Hasher, Result, World};

/// The game's state at one moment, in memory, for the world that it was taken from.
///
/// Take it again into the same `Snapshot` to reuse its buffers.
#[derive(Default)]
pub struct Snapshot {
    /// The world's number, and when this was taken. `None` until it is.
    taken: Option<(u32, Arc<AtomicU64>)>,
    tree: State,
    layers: [Option<Saved>; SLOTS],
}

/// Which snapshots there still are. A handle to a dead object is kept for as long as one of them could revive it.
#[derive(Default)]
pub(crate) struct Snapshots {
    taken: u64,
    living: Vec<Weak<AtomicU64>>,
}

impl World {
    /// Copies the game's state into `snapshot`.
    pub fn snapshot(&mut self, snapshot: &mut Snapshot) -> Result<()> {
        self.between_entries("taking a snapshot")?;
        self.tidy();
        if snapshot.taken.as_ref().is_none_or(|(world, _)| *world != self.number()) {
            let serial = Arc::default();
            self.snapshots.living.retain(|serial| serial.strong_count() > 0);
            self.snapshots.living.push(Arc::downgrade(&serial));
            snapshot.taken = Some((self.number(), serial));
        }
        self.snapshots.taken += 1;
        snapshot.taken.iter().for_each(|(_, serial)| serial.store(self.snapshots.taken, Ordering::Relaxed));
        snapshot.tree.clone_from(&self.tree.state);
        self.layers.each().for_each(|(slot, layer)| layer.save(&mut snapshot.layers[slot]));
        Ok(())
    }

    /// Puts the game back as it was when `snapshot` was taken.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.between_entries("restoring a snapshot")?;
        if snapshot.taken.as_ref().is_none_or(|(world, _)| *world != self.number()) {
            return Err(Error::new(ErrorKind::Stale, "the snapshot was not taken from this world"));
        }
        self.tree.state.clone_from(&snapshot.tree);
        let mut afterwards: [fn(&mut World); SLOTS] = [|_| {}; SLOTS];
        self.layers.each().for_each(|(slot, layer)| afterwards[slot] = layer.restore(&snapshot.layers[slot]));
        self.restore_handles();
        afterwards.into_iter().for_each(|restored| restored(self));
        self.tidy();
        Ok(())
    }

    /// A mark for now, to give to [`World::could_return_to`] later.
    pub fn moment(&self) -> u64 {
        self.snapshots.taken
    }

    /// Whether a snapshot from before `moment` still exists.
    pub fn could_return_to(&self, moment: u64) -> bool {
        self.snapshots.living.iter().filter_map(Weak::upgrade).any(|serial| serial.load(Ordering::Relaxed) <= moment)
    }

    /// A hash of the game's state, and of nothing else.
    pub fn hash(&mut self) -> Result<u64> {
        self.between_entries("hashing the world")?;
        let mut hasher = Hasher::new(&self.tree);
        self.layers.each().for_each(|(_, layer)| layer.hash(&mut hasher));
        Ok(hasher.finish())
    }

    /// Frees the removed objects that only keep each other in memory, and returns how many objects and lists that was.
    pub fn collect_cycles(&mut self) -> Result<usize> {
        self.between_entries("collecting cycles")?;
        self.tidy();
        Ok(self.tree.collect_cycles())
    }
}
