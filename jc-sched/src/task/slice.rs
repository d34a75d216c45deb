//! One slice of one task.

use jc_core::{Error, ErrorKind, Invocation, Key, MethodId, NodeId, Outcome, Result, Step, Val, World};

use super::{End, Task, TaskId, complain, end, set_status};
use crate::hold::{self, Holds};
use crate::routine::{self, Waits};
use crate::{RoutineId, State, scheduler, state};

const RUN: Key = Key::new("run");
const SLICE: Key = Key::new("slice");

/// The steps of a whole slice: some tens of microseconds of a script, so that even a small budget is used well.
pub(super) const STEPS: u64 = 2000;
/// What a turn costs at least, however little it does.
const LEAST_STEPS: u64 = 50;

/// A task's work: the name of its `run` or its `slice`, and that method.
pub(super) fn work(world: &mut World, node: NodeId) -> Result<Option<(Key, MethodId)>> {
    let [run, slice] = [RUN, SLICE].map(|name| jc_events::method_of(world, node, Step::member(name)));
    match (run?, slice?) {
        (Some(_), Some(_)) => Err(Error::new(ErrorKind::Content, "a task has `run` or `slice`, but not both")),
        (run, slice) => Ok(run.map(|run| (RUN, run)).or(slice.map(|slice| (SLICE, slice)))),
    }
}

/// How the task's `run` has come out, if it has.
fn outcome(world: &mut World, id: TaskId) -> Option<Outcome> {
    let root = state(world).tasks.get(id)?.root?;
    match state(world).routines.get(root).map(|root| root.waits) {
        Some(Waits::Finished(outcome)) => Some(outcome),
        Some(_) => None,
        None => Some(Outcome::Ended),
    }
}

/// Whether a turn would have anything to do, for a task that waits for no other.
pub(super) fn has_work(world: &mut World, id: TaskId) -> bool {
    let State { tasks, routines, .. } = state(world);
    let is_due = |task: &Task| task.root.is_none() || task.ready.iter().any(|id| routines.contains_key(*id));
    tasks.get(id).is_some_and(is_due) || outcome(world, id).is_some()
}

/// Gives the task a slice of at most about `steps`, as an entry of its own. Returns how many steps that counts for.
pub(super) fn take_turn(world: &mut World, id: TaskId, steps: u64) -> u64 {
    world.entry(|world| {
        let node = state(world).tasks[id].node;
        let worked = world.task_zone(node, |world| work_for(world, id, node, steps));
        let (outcome, used) = worked.unwrap_or_else(|error| {
            complain(world, node, error);
            (Some(Outcome::Failed), 0)
        });
        match outcome {
            Some(Outcome::Done(result)) => end(world, id, End::Done, result),
            Some(Outcome::Failed) => end(world, id, End::Failed, Val::NULL),
            Some(_) => end(world, id, End::Cancelled, Val::NULL),
            None if world.run.aborted => end(world, id, End::Failed, Val::NULL),
            None => {}
        }
        used.max(LEAST_STEPS)
    })
}

/// Returns how the task's work came out, if it has, and the steps used.
fn work_for(world: &mut World, id: TaskId, node: NodeId, steps: u64) -> Result<(Option<Outcome>, u64)> {
    let Task { root, has_begun, .. } = &mut state(world).tasks[id];
    let (has_root, call) = (root.is_some(), Invocation::new(node, 0, 0));
    if !std::mem::replace(has_begun, true) {
        set_status(world, node, "running")?;
    }
    let (outcome, used) = match if has_root { None } else { Some(work(world, node)?) } {
        None => in_turn(world, id, steps, |world| go_on(world, id)),
        Some(None) => (Some(Outcome::Done(Val::NULL)), 0),
        Some(Some((RUN, method))) => in_turn(world, id, steps, |world| begin_run(world, id, method, &call)),
        // What a native slice costs cannot be counted, so each counts as a whole one.
        Some(Some((_, method))) => match jc_events::call_and(world, Some(method), SLICE, &call, crate::claim) {
            Outcome::Done(result) => (result.is_true().then_some(Outcome::Done(result)), STEPS),
            Outcome::Waiting(routine) => {
                crate::abandon(world, &[RoutineId::from_bits(routine)]);
                return Err(Error::new(ErrorKind::Script, "a task's `slice` cannot wait").with_help("its `run` can"));
            }
            other => (Some(other), STEPS),
        },
    };
    Ok((outcome, used))
}

fn in_turn<T>(world: &mut World, id: TaskId, steps: u64, body: impl FnOnce(&mut World) -> T) -> (T, u64) {
    scheduler(world).tasks.turn = Some(id);
    let result = world.sliced(steps, body);
    scheduler(world).tasks.turn = None;
    result
}

fn begin_run(world: &mut World, id: TaskId, method: MethodId, call: &Invocation) -> Option<Outcome> {
    let outcome = jc_events::call_and(world, Some(method), RUN, call, crate::claim);
    let Outcome::Waiting(root) = outcome else { return Some(outcome) };
    crate::claim(world, outcome);
    let root = RoutineId::from_bits(root);
    match state(world).tasks.get_mut(id) {
        Some(task) => task.root = Some(root),
        None => crate::abandon(world, &[root]),
    }
    if state(world).routines.contains_key(root) {
        hold::spread(state(world), root, Holds { pauses: 0, task: Some(id) });
    }
    go_on(world, id)
}

/// Resumes what is ready, until the slice is over.
fn go_on(world: &mut World, id: TaskId) -> Option<Outcome> {
    while !world.is_slice_over() && !world.run.aborted {
        let Some(next) = state(world).tasks.get_mut(id)?.ready.pop_front() else { break };
        hold::release(world, next);
    }
    outcome(world, id)
}

/// Puts `id`, whose frame ends with a null, in line to go on before all that was ready when the slice began.
pub(crate) fn cut(world: &mut World, id: RoutineId) -> Outcome {
    let (position, turn) = (world.run.slice.cuts, scheduler(world).tasks.turn);
    world.run.slice.cuts += 1;
    routine::block(state(world), id, Waits::Held);
    if let Some(task) = turn.and_then(|task| state(world).tasks.get_mut(task)) {
        task.ready.insert(position.min(task.ready.len()), id);
    }
    Outcome::Waiting(id.to_bits())
}
