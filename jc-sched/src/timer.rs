//! Timers. Their settings are members in the tree; here is how far each has got, and what waits on it.

use jc_core::{
    Error, ErrorKind, Flags, Hasher, Intent, Key, NodeId, Result, Step, Tag, Val, World, ZoneKind, reusing_clone,
    timer_amount,
};
use jc_events::Kind;
use slotmap::{Key as _, new_key_type};

use crate::time::{LATEST, Units, seconds, units};
use crate::wheel::Wheel;
use crate::{State, job, routine, scheduler, state};

const TICK: Key = Key::new("tick");

/// About what a timer costs, with its scope and its entries in the tables.
const TIMER_BYTES: usize = size_of::<Timer>() + 160;

new_key_type! {
    pub(crate) struct TimerId;
}

reusing_clone! {
    #[derive(Default)]
    pub(crate) struct Timer {
        pub node: NodeId,
        pub now: Units,
        /// The time that a fixed timer has been given and has not stepped yet.
        pub carried: Units,
        pub wheel: Wheel,
        /// How many alarms in the wheel are for routines that have ended.
        stale: usize,
        /// Worked out at the start of each frame.
        parent: Option<TimerId>,
        children: Vec<TimerId>,
        /// What was last reported to be wrong with it, so that it is not reported on every frame.
        complaint: Option<Error>,
        /// How much of its memory has been charged for.
        charged: usize,
    }
}

impl Timer {
    /// How many bytes it has grown by since it was last asked.
    fn growth(&mut self) -> usize {
        let bytes = TIMER_BYTES + self.wheel.bytes();
        bytes - std::mem::replace(&mut self.charged, bytes)
    }

    pub fn hash(&self, hasher: &mut Hasher<'_>) {
        hasher.about(|tree| format!("the time of {}", tree.describe(self.node)));
        let node = hasher.node(self.node);
        [node, self.now as u64, self.carried as u64].into_iter().for_each(|word| hasher.add(word));
    }
}

/// The state of the timer `node`, or `None` if that has been stopped.
pub(crate) fn of(world: &mut World, node: NodeId) -> Option<TimerId> {
    if let Some(id) = state(world).timer_of.get(&node) {
        return Some(*id);
    }
    if world.tree.flags(node).has(Flags::CLOSED) {
        return None;
    }
    let id = add(state(world), node, 0, 0);
    let bytes = state(world).timers[id].growth();
    world.tree.charge_anyway(bytes);
    jc_events::tie(world, node, Kind::Timer, id.data().as_ffi());
    Some(id)
}

/// Adds the state of a timer, which is tied to nothing yet.
pub(crate) fn add(state: &mut State, node: NodeId, now: Units, carried: Units) -> TimerId {
    let id = state.timers.insert(Timer { node, now, carried, ..Timer::default() });
    state.timers[id].wheel.advance(now);
    state.timer_of.insert(node, id);
    id
}

/// The time on the clock of `node`, in seconds.
pub fn now(world: &mut World, node: NodeId, intent: Intent) -> Result<f64> {
    let clock = world.tree.clock(node, intent)?;
    let now = world.tree.member(clock, Step::member(Key::new("now")), intent)?;
    Ok(now.and_then(Val::to_number).unwrap_or_default())
}

/// Starts `ROOT/TIME`, in a world in which nothing has happened.
pub fn begin_main(world: &mut World) {
    let node = world.tree.clock(NodeId::ROOT, Intent::Use).expect("`ROOT/TIME` is built in");
    world.tree.flags_mut(node).set(Flags::STARTED);
    let main = of(world, node);
    state(world).started.extend(main);
}

pub(crate) fn begin(world: &mut World, node: NodeId) {
    if let Some(id) = of(world, node) {
        state(world).started.push(id);
        find_parent(world, id);
        join_parent(world, id);
    }
}

/// The timer has been stopped, so all that waits on it ends.
pub(crate) fn remove(world: &mut World, id: TimerId) {
    let State { timers, timer_of, .. } = state(world);
    let Some(timer) = timers.remove(id) else { return };
    timer_of.remove(&timer.node);
    world.tree.refund(timer.charged);
    let mut alarms = timer.wheel.into_alarms();
    alarms.sort_unstable_by_key(|alarm| alarm.order);
    for alarm in alarms {
        if state(world).routines.get(alarm.routine).is_some_and(|routine| routine.waits_for(&alarm)) {
            routine::end(world, alarm.routine);
        }
    }
}

/// A routine has ended before its alarm. The alarm is left where it is, but while there are many such, each new one
/// has a few looked for.
pub(crate) fn forget_alarm(state: &mut State, id: TimerId) {
    let State { timers, routines, .. } = state;
    let Some(timer) = timers.get_mut(id) else { return };
    timer.stale += 1;
    if timer.stale > 64 && 2 * timer.stale > timer.wheel.len() {
        let before = timer.wheel.len();
        timer.wheel.sweep(|alarm| routines.get(alarm.routine).is_some_and(|routine| routine.waits_for(alarm)));
        timer.stale = timer.stale.saturating_sub(before - timer.wheel.len());
    }
}

fn complain(world: &mut World, id: TimerId, error: Error) {
    let node = state(world).timers[id].node;
    let error = world.tree.at(node, error);
    if state(world).timers[id].complaint.replace(error.clone()).as_ref() != Some(&error) {
        world.report(error);
    }
}

fn find_parent(world: &mut World, id: TimerId) {
    let node = state(world).timers[id].node;
    let parent = world.tree.need(node, "parent").and_then(|parent| match parent.to_node() {
        Some(parent) if world.tree.is_timer(parent) => Ok(state(world).timer_of.get(&parent).copied()),
        None if parent.tag() == Tag::NULL => Ok(state(world).started.first().copied()),
        _ => Err(world.tree.wrong_kind("a timer as a timer's `parent`", parent)),
    });
    state(world).timers[id].parent = parent.unwrap_or_else(|error| {
        complain(world, id, error);
        None
    });
}

fn join_parent(world: &mut World, id: TimerId) {
    let limit = world.tree.defs.limits.nesting as usize;
    let timers = &mut state(world).timers;
    let above = || std::iter::successors(timers[id].parent, |above| timers.get(*above)?.parent).take(limit + 1);
    let error = if let Some(len) = above().position(|above| above == id) {
        let nodes: Vec<NodeId> =
            [id].into_iter().chain(above().take(len + 1)).map(|timer| timers[timer].node).collect();
        let names: Vec<_> = nodes.into_iter().map(|node| world.tree.describe(node)).collect();
        Error::new(ErrorKind::Script, format!("a cycle of timers' parents: {}", names.join(" -> ")))
    } else if above().count() > limit {
        // A cycle further up is reported by its own timers.
        let last = above().last();
        if above().filter(|above| Some(*above) == last).count() > 1 {
            return;
        }
        Error::new(ErrorKind::Limit, format!("timers' parents pass the nesting limit of {limit} levels"))
    } else {
        return timers[id]
            .parent
            .and_then(|parent| timers.get_mut(parent))
            .into_iter()
            .for_each(|parent| parent.children.push(id));
    };
    complain(world, id, error);
}

/// Gives `time` to the main timer, and through it to all.
pub(crate) fn advance_main(world: &mut World, time: Units) {
    let State { timers, started, .. } = state(world);
    started.retain(|id| timers.contains_key(*id));
    let (main, count) = (started[0], started.len());
    let mut grown = 0;
    for timer in timers.values_mut() {
        timer.children.clear();
        grown += timer.growth();
    }
    world.tree.charge_anyway(grown);
    for pass in [find_parent, join_parent] {
        for index in 1..count {
            let id = state(world).started[index];
            pass(world, id);
        }
    }
    scheduler(world).repeats = world.tree.defs.limits.steps;
    advance(world, main, time);
}

/// Takes `count` from the repeats that are left in this frame. Scales multiply, so there could be any number.
pub(crate) fn repeat(world: &mut World, count: u64) -> Result<()> {
    let limit = world.tree.defs.limits.steps;
    let repeats = &mut scheduler(world).repeats;
    let too_many = || {
        Error::new(
            ErrorKind::Limit,
            format!("the fixed steps and repeats of one frame pass the budget of {limit} steps"),
        )
    };
    *repeats = repeats.checked_sub(count).ok_or_else(too_many)?;
    Ok(())
}

/// How many steps a timer makes for `time` of its parent's, and how long they are.
fn plan(world: &mut World, id: TimerId, time: Units) -> Result<(i64, Units)> {
    let node = state(world).timers[id].node;
    if world.tree.need(node, "paused")?.is_true() {
        return Ok((0, 0));
    }
    let mut amount = |name| timer_amount(name, world.tree.need(node, name)?);
    let (scale, step, most) = (amount("scale")?, amount("step")?, amount("max_steps")?);
    let time = if scale == 1.0 { time } else { ((time as f64 * scale).round() as Units).min(LATEST) };
    let (carried, mut planned) = (state(world).timers[id].carried, (1, time, 0));
    if step > 0.0 {
        let step = units(step, "a timer's `step`")?.max(1);
        planned = (((carried + time) / step).min(most as i64), step, (carried + time) % step);
        repeat(world, planned.0 as u64)?;
    }
    let (steps, length, carried) = planned;
    state(world).timers[id].carried = carried;
    world.tree.set_gauge(node, Key::new("alpha"), carried as f64 / length.max(1) as f64)?;
    Ok((steps, length))
}

fn advance(world: &mut World, id: TimerId, time: Units) {
    if !state(world).timers.contains_key(id) {
        return;
    }
    match plan(world, id, time) {
        Ok((steps, length)) => {
            state(world).timers[id].complaint = None;
            (0..steps).try_for_each(|_| step(world, id, length));
        }
        Err(error) => complain(world, id, error),
    }
}

/// Returns `None` if the timer is removed on the way.
fn step(world: &mut World, id: TimerId, length: Units) -> Option<()> {
    let timer = state(world).timers.get_mut(id)?;
    timer.now = (timer.now + length).min(LATEST - 1);
    let (node, now) = (timer.node, timer.now);
    timer.wheel.advance(now);
    if let Err(error) = world.tree.set_gauge(node, Key::new("now"), seconds(now)) {
        complain(world, id, error);
    }
    world.zone(ZoneKind::Phase, "waits", |world| ring_alarms(world, id, length))?;
    world.zone(ZoneKind::Phase, "tick", |world| jc_events::raise_apart(world, node, TICK, Val::float(seconds(length))));
    // A timer that these start waits for the next step, or each could start one more and the step would never end.
    for index in 0..state(world).timers.get(id)?.children.len() {
        let child = state(world).timers.get(id)?.children[index];
        advance(world, child, length);
    }
    if state(world).started.first() == Some(&id) {
        (scheduler(world).end_of_step)(world, seconds(length));
    }
    Some(())
}

/// Runs the waits and jobs that are due, in a step of this length. Returns `None` if the timer is removed on the way.
fn ring_alarms(world: &mut World, id: TimerId, length: Units) -> Option<()> {
    loop {
        let State { timers, routines, .. } = state(world);
        let timer = timers.get_mut(id)?;
        let Some(alarm) = timer.wheel.pop(timer.now) else { return Some(()) };
        match routines.get_mut(alarm.routine).filter(|routine| routine.waits_for(&alarm)) {
            Some(routine) => {
                let due = job::come_due(routine, timer, alarm);
                world.entry(|world| job::run(world, due, length));
            }
            None => timer.stale = timer.stale.saturating_sub(1),
        }
    }
}
