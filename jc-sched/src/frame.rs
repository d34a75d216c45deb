//! One frame, and the calls that are posted for its end.

use jc_core::{Hasher, Invocation, Key, MethodId, PackId, Result, Spot, Step, Val, World, ZoneKind};

use crate::time::units;
use crate::{Budget, Outside, inbox, scheduler, state, task, timer};

const POSTED_BYTES: usize = 2 * size_of::<Posted>();

#[derive(Clone, Copy)]
pub(crate) struct Posted {
    pub method: Key,
    /// The object to call, and the arguments.
    pub values: PackId,
    /// The script that posted it, for messages.
    caller: Option<(MethodId, Spot)>,
}

impl Posted {
    pub fn hash(&self, hasher: &mut Hasher<'_>) {
        hasher.about(|_| "a posted call".to_owned());
        let values = hasher.val(Val::pack(self.values));
        hasher.add(self.method.to_bits());
        hasher.add(values);
    }
}

/// Fails if a frame of `seconds` cannot be run now.
pub fn check_frame(world: &World, seconds: f64) -> Result<()> {
    world.between_entries("a frame").and_then(|()| units(seconds, "a frame")).map(drop)
}

/// Runs one frame of `seconds`: calls from other threads, the timers, the posted calls, and with a `budget` the tasks.
pub fn frame(world: &mut World, seconds: f64, budget: Option<Budget>, outside: &mut dyn Outside) -> Result<()> {
    world.between_entries("a frame")?;
    let time = units(seconds, "a frame")?;
    let start = matches!(budget, Some(Budget::Time(_))).then(|| scheduler(world).clock.now());
    world.zone(ZoneKind::Frame, "frame", |world| {
        world.tree.end_loans();
        world.tidy();
        jc_events::forget_dead_sources(world);
        world.zone(ZoneKind::Phase, "inbox", |world| inbox::deliver(world, outside));
        world.zone(ZoneKind::Phase, "timers", |world| timer::advance_main(world, time));
        world.zone(ZoneKind::Phase, "posted", make_posted_calls);
        budget.into_iter().for_each(|budget| task::run_since(world, budget, start, outside));
    });
    Ok(())
}

fn make_posted_calls(world: &mut World) {
    for _ in 0..state(world).posted.len() {
        let Some(Posted { method, values, caller }) = state(world).posted.pop_front() else { break };
        world.entry(|world| {
            world.tree.release(Val::pack(values));
            world.tree.refund(POSTED_BYTES);
            world.run.callers.extend(caller);
            call_packed(world, method, values);
            world.run.callers.clear();
        });
    }
}

/// Has the call made at the end of the frame. It is dropped if its object has been removed by then.
pub fn post(world: &mut World, method: Key, call: &Invocation) -> Result<()> {
    let values = world.tree.new_pack(call.this, &[call.this.into()])?;
    (call.args..call.args + call.count).try_for_each(|index| world.tree.push_in_pack(values, world.stack[index]))?;
    world.tree.retain(Val::pack(values));
    put_in_line(world, method, values).inspect_err(|_| world.tree.release(Val::pack(values)))
}

/// Posts a call whose `values` have been retained.
pub(crate) fn put_in_line(world: &mut World, method: Key, values: PackId) -> Result<()> {
    world.tree.charge(POSTED_BYTES)?;
    let caller = world.run.callers.last().copied();
    state(world).posted.push_back(Posted { method, values, caller });
    Ok(())
}

/// Calls `method` of the first value in a pack, with the rest as arguments.
#[inline]
pub(crate) fn call_packed(world: &mut World, method: Key, values: PackId) {
    let pack = world.tree.pack(values);
    let Some(this) = pack[0].to_node().filter(|this| world.tree.is_alive(*this)) else { return };
    let call = Invocation::new(this, world.top, pack.len() - 1);
    (0..call.count).for_each(|index| world.push(world.tree.pack(values)[index + 1]));
    jc_events::call(world, Step::member(method), &call);
}
