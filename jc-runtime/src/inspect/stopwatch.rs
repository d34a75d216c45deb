//! Where the time of frames goes: by part in every frame, and by method in some.
//!
//! Timing methods takes them off the VM's fast way. A game with many calls therefore has that done in few of its frames, and
//! those are left out of the plot, where they would be spikes that the game does not have.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use jc_core::{MethodId, Result, ZoneKind};
use jc_sched::{Clock, SystemClock};

use super::LEASE;
use super::place::location_members;
use crate::World;
use crate::entry::Entry;
use crate::json::Json;

const KEPT_FRAMES: usize = 600;
/// How many calls are timed for a frame, on average.
const CALLS_A_FRAME: u64 = 2000;
const SHOWN_METHODS: usize = 30;
/// About how many of the last frames a method's figures are the mean of.
const MEMORY: u32 = 300;

/// A zone or a method that is running.
struct Open {
    began: Duration,
    /// The time of all the zones and methods directly inside it, and of the parts at any depth.
    inside: Duration,
    in_parts: Duration,
}

struct Frame {
    serial: u64,
    number: u64,
    parts: Vec<(String, Duration)>,
}

/// Its file, line and column, and its name. Those outlast a reload, as an id does not.
type MethodName = (Option<(String, u32, u32)>, String);

/// Means for a frame.
#[derive(Default)]
struct Cost {
    calls: f64,
    seconds: f64,
}

#[derive(Default)]
pub(super) struct Stopwatch {
    /// Not the world's clock, which the host may drive by how often it is read.
    clock: SystemClock,
    open: Vec<Open>,
    frames: VecDeque<Frame>,
    last: u64,
    /// Whether the last frame is in `frames`. Tasks that run after it are counted with it.
    is_plotted: bool,
    /// The calls and the own time of each method in this frame.
    running: HashMap<MethodId, (u64, Duration)>,
    methods: BTreeMap<MethodName, Cost>,
    timed_frames: u32,
    is_timing: bool,
    /// Frames until methods are timed again, and how far apart that is.
    wait: u64,
    apart: u64,
    lease: u32,
}

impl Stopwatch {
    pub fn begin(&mut self) {
        self.open.push(Open { began: self.clock.now(), inside: Duration::ZERO, in_parts: Duration::ZERO });
    }

    /// Returns its time, and what was inside it.
    fn end(&mut self, is_part: bool) -> Option<(Duration, Open)> {
        let ended = self.open.pop()?;
        let time = self.clock.now().saturating_sub(ended.began);
        if let Some(outer) = self.open.last_mut() {
            outer.inside += time;
            outer.in_parts += if is_part { time } else { ended.in_parts };
        }
        Some((time, ended))
    }

    pub fn end_zone(&mut self, kind: ZoneKind, name: &str) {
        let part = match kind {
            ZoneKind::Frame => Some("other"),
            ZoneKind::Phase | ZoneKind::Subsystem => Some(name),
            _ => None,
        };
        let (ended, frame) = (self.end(part.is_some()), self.frames.back_mut().filter(|_| self.is_plotted));
        if let (Some(part), Some((time, Open { in_parts, .. })), Some(Frame { parts, .. })) = (part, ended, frame) {
            let own = time.saturating_sub(in_parts);
            match parts.iter_mut().find(|(name, _)| name == part) {
                Some((_, sum)) => *sum += own,
                None => parts.push((part.to_owned(), own)),
            }
        }
    }

    pub fn end_method(&mut self, method: MethodId) {
        if let Some((time, Open { inside, .. })) = self.end(false).filter(|_| self.is_timing) {
            let (calls, own) = self.running.entry(method).or_default();
            (*calls, *own) = (*calls + 1, *own + time.saturating_sub(inside));
        }
    }
}

pub(super) fn before_frame(world: &mut World) {
    let (number, watch) = (world.frame_number() + 1, &mut world.inspector().stopwatch);
    watch.is_timing = watch.lease > 0 && watch.wait == 0;
    (watch.lease, watch.wait) = (watch.lease.saturating_sub(1), watch.wait.saturating_sub(1));
    watch.is_plotted = !watch.is_timing || watch.apart == 1;
    if watch.is_plotted {
        watch.last += 1;
        watch.frames.drain(..watch.frames.len().saturating_sub(KEPT_FRAMES - 1));
        watch.frames.push_back(Frame { serial: watch.last, number, parts: Vec::new() });
    }
    let is_timing = watch.is_timing;
    world.0.time_methods(is_timing);
}

pub(super) fn after_frame(world: &mut World) {
    world.0.time_methods(false);
    if !std::mem::take(&mut world.inspector().stopwatch.is_timing) {
        return;
    }
    let (running, defs) = (std::mem::take(&mut world.inspector().stopwatch.running), &world.0.tree.defs);
    let name = |method| {
        let method = defs.method(method);
        (defs.locate(method.head.into()).map(|at| (at.file, at.line, at.column)), method.name.to_string())
    };
    let timed: Vec<_> = running.into_iter().map(|(method, cost)| (name(method), cost)).collect();
    let watch = &mut world.inspector().stopwatch;
    watch.apart = timed.iter().map(|(_, (calls, _))| calls).sum::<u64>().div_ceil(CALLS_A_FRAME).max(1);
    (watch.wait, watch.timed_frames) = (watch.apart - 1, (watch.timed_frames + 1).min(MEMORY));
    let weight = (watch.apart as f64 / f64::from(MEMORY)).clamp(1.0 / f64::from(watch.timed_frames), 1.0);
    watch.methods.retain(|_, cost| {
        (cost.calls, cost.seconds) = (cost.calls * (1.0 - weight), cost.seconds * (1.0 - weight));
        cost.calls > 1e-3
    });
    for (name, (calls, time)) in timed {
        let cost = watch.methods.entry(name).or_default();
        cost.calls += calls as f64 * weight;
        cost.seconds += time.as_secs_f64() * weight;
    }
}

fn microseconds(seconds: f64) -> Json {
    Json::of((seconds * 1e8).round() / 100.0)
}

pub(super) fn profile(world: &mut World, request: Entry<'_>) -> Result<Json> {
    let (after, watch) = (request.count("after", 0)?, &mut world.inspector().stopwatch);
    if request.flag("methods")? {
        watch.lease = LEASE;
    }
    let frames = watch.frames.iter().filter(|frame| frame.serial > after).map(|frame| {
        let parts = Json::object(frame.parts.iter().map(|(name, time)| (name, microseconds(time.as_secs_f64()))));
        Json::object([("serial", Json::of(frame.serial)), ("frame", Json::of(frame.number)), ("parts", parts)])
    });
    let mut methods = Vec::from_iter(&watch.methods);
    methods.sort_by(|(_, a), (_, b)| b.seconds.total_cmp(&a.seconds));
    let methods = methods.into_iter().take(SHOWN_METHODS).map(|((place, name), cost)| {
        let calls = Json::of((cost.calls * 1000.0).round() / 1000.0);
        let own = [("method", Json::of(name)), ("calls", calls), ("time", microseconds(cost.seconds))];
        let place = place.as_ref().map(|(file, line, column)| (&**file, *line, *column));
        Json::object(own.into_iter().chain(location_members(place)))
    });
    Ok(Json::object([("frames", Json::list(frames)), ("methods", Json::list(methods))]))
}
