//! The snapshots that the inspector can rewind to. They are close together near the present, and thin out into the past.

use jc_core::{Result, Snapshot};

use crate::World;

/// Each snapshot that exists makes the world's handles a little slower to prune.
const MOST: usize = 300;
/// So many of the newest are never thinned out, unless they would be more than half of all.
const RECENT: usize = 120;
/// How many bytes are copied for a frame, on average: a larger game has its snapshots further apart.
const BYTES_A_FRAME: usize = 2 << 20;

/// The game as it was when so many frames had been run.
struct Moment {
    frame: u64,
    bytes: usize,
    snapshot: Snapshot,
}

#[derive(Default)]
pub(super) struct History {
    /// By frame. After a rewind some are in the future, until the game takes another way.
    moments: Vec<Moment>,
    /// How many reloads the world had had when they were taken.
    reloads: u64,
}

impl History {
    /// Drops moments until one more of `bytes` fits in `room`, and returns the buffers of the last that went.
    fn make_room(&mut self, now: u64, bytes: usize, room: usize) -> Option<Snapshot> {
        let (mut spare, moments) = (None, &mut self.moments);
        while !moments.is_empty()
            && (moments.len() >= MOST || moments.iter().map(|moment| moment.bytes).sum::<usize>() + bytes > room)
        {
            // The one goes whose gap would be the smallest for its age. The oldest stays to the last.
            let gap = |index: &usize| {
                let (before, after) = (moments[index - 1].frame, moments[index + 1].frame);
                (after - before) as f64 / now.saturating_sub(before).max(1) as f64
            };
            let older = 1..moments.len() - RECENT.min(moments.len() / 2).max(1);
            let least_missed = older.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
            spare = Some(moments.remove(least_missed).snapshot);
        }
        spare
    }
}

/// The history, without what a reload has made useless.
fn history(world: &mut World) -> &mut History {
    let (reloads, history) = (world.0.reloads(), &mut world.inspector().history);
    if history.reloads != reloads {
        *history = History { moments: Vec::new(), reloads };
    }
    history
}

/// Keeps the present, in place of all moments from this frame on.
fn keep(world: &mut World) {
    let (frame, bytes) = (world.frame_number(), world.memory_use().game);
    let room = world.0.tree.defs.limits.memory_bytes / 4;
    history(world).moments.retain(|moment| moment.frame < frame);
    let mut snapshot = history(world).make_room(frame, bytes, room).unwrap_or_default();
    if world.snapshot_into(&mut snapshot).is_ok() {
        history(world).moments.push(Moment { frame, bytes, snapshot });
    }
}

pub(super) fn before_frame(world: &mut World) {
    let (frame, apart) = (world.frame_number(), world.memory_use().game.div_ceil(BYTES_A_FRAME) as u64);
    let is_stepped = world.inspector().pace.steps.is_some();
    let moments = &mut history(world).moments;
    moments.retain(|moment| moment.frame < frame);
    if is_stepped || moments.last().is_none_or(|last| frame - last.frame >= apart) {
        keep(world);
    }
}

/// After an edit, the frames that were rewound are no longer what comes next.
pub(super) fn forget_future(world: &mut World) {
    let frame = world.frame_number();
    history(world).moments.retain(|moment| moment.frame < frame);
}

/// The first and the last frame that can be gone to.
pub(super) fn reach(world: &mut World) -> (u64, u64) {
    let (frame, moments) = (world.frame_number(), &history(world).moments);
    let frames = || moments.iter().map(|moment| moment.frame);
    (frames().fold(frame, u64::min), frames().fold(frame, u64::max))
}

/// The latest frame before the present that can be gone to.
pub(super) fn previous(world: &mut World) -> Option<u64> {
    let now = world.frame_number();
    history(world).moments.iter().map(|moment| moment.frame).rfind(|frame| *frame < now)
}

/// Restores the moment that is nearest to `frame`, unless the present is as near.
pub(super) fn go_to(world: &mut World, frame: u64) -> Result<()> {
    let now = world.frame_number();
    let frames = history(world).moments.iter().map(|moment| moment.frame);
    let nearest = [now].into_iter().chain(frames).min_by_key(|other| other.abs_diff(frame));
    if nearest == Some(now) {
        return Ok(());
    }
    if history(world).moments.last().is_none_or(|last| last.frame < now) {
        keep(world);
    }
    // Keeping the present may have thinned that one out.
    let moments = &history(world).moments;
    let Some(index) = (0..moments.len()).min_by_key(|index| moments[*index].frame.abs_diff(frame)) else {
        return Ok(());
    };
    // The host's hooks run during a restore, and find the history whole but for this.
    let moment = history(world).moments.remove(index);
    let restored = world.restore(&moment.snapshot);
    history(world).moments.insert(index, moment);
    // What follows is played anew, and must not be muted as a rerun.
    restored.map(|()| world.host().frames.forget_future())
}
