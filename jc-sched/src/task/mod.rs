//! Background tasks. A task's settings and progress are members in the tree; here is how far its work has got.

mod order;
mod preload;
mod slice;
mod turns;

use std::collections::VecDeque;
use std::time::Duration;

use hashbrown::HashMap;
use jc_core::{Digest, Error, Flags, Hasher, Invocation, Key, Name, NodeId, PackId, Result, Step, Val, World};
use jc_events::{Kind, TieId};
use slotmap::{Key as _, new_key_type};

pub(crate) use self::preload::register as register_preload;
pub(crate) use self::slice::cut;
pub(crate) use self::turns::run_since;
pub use self::turns::{Budget, run_tasks};
use crate::{RoutineId, Scheduler, routine, scheduler, state};

const TASK_BYTES: usize = 2 * size_of::<Task>();
const ENDED: Key = Key::new("ended");

new_key_type! {
    pub(crate) struct TaskId;
}

#[derive(Clone)]
pub(crate) struct Task {
    pub node: NodeId,
    pub tie: TieId,
    pub order: u64,
    /// The tasks that it waits for, once its `after` has been read.
    pub after: Option<PackId>,
    pub has_begun: bool,
    /// Its `run`, which stays claimed, so that how it came out can be read here.
    pub root: Option<RoutineId>,
    /// The routines that go on in its next turns, in order.
    pub ready: VecDeque<RoutineId>,
    /// For how many frames in a row it could have had a turn and got none.
    pub passed: u32,
}

/// What the scheduler knows of tasks beyond the game's state.
#[derive(Default)]
pub(crate) struct Tasks {
    /// The task whose slice is running.
    pub turn: Option<TaskId>,
    /// How long the recent slices of each have taken.
    pub costs: HashMap<NodeId, Duration>,
}

/// How a task has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Done,
    Failed,
    Cancelled,
}

impl Task {
    pub fn hash(&self, hasher: &mut Hasher<'_>, rank: impl Fn(RoutineId) -> Option<u64>) {
        hasher.about(|tree| format!("the task {}", tree.describe(self.node)));
        let ready = self.ready.iter().filter_map(|id| rank(*id)).fold(Digest::default(), Digest::and);
        let after = self.after.map_or(0, |after| hasher.val(Val::pack(after)));
        let root = self.root.and_then(rank).unwrap_or(0);
        let words = [hasher.node(self.node), after, self.has_begun.into(), root, ready.finish(), self.passed.into()];
        words.into_iter().for_each(|word| hasher.add(word));
    }
}

fn set_member(world: &mut World, node: NodeId, name: &str, val: Val) -> Result<()> {
    let name = Name { step: Step::named(name), val: world.tree.string(name)? };
    world.put(node, name, val)
}

fn set_status(world: &mut World, node: NodeId, status: &str) -> Result<Val> {
    let status = world.tree.string(status)?;
    set_member(world, node, "status", status).map(|()| status)
}

/// Reports `error` at the place where the task `node` is written.
fn complain(world: &mut World, node: NodeId, error: Error) {
    let error = world.tree.at(node, error);
    world.fail(error);
}

/// Puts a task that is being started in line. It may be a copy of one that has ended.
///
/// It may have been stopped since the start began, even by the reset of its own or another's `result`. Nothing would then
/// take it out of line before it is freed.
pub(crate) fn begin(world: &mut World, node: NodeId) {
    let reset = |world: &mut World| {
        set_status(world, node, "waiting")?;
        set_member(world, node, "progress", Val::int(0))?;
        set_member(world, node, "result", Val::NULL)?;
        (!world.tree.flags(node).has(Flags::CLOSED)).then(|| add(world, node)).transpose()
    };
    match reset(world) {
        Ok(None) => {}
        Ok(Some(id)) => {
            state(world).tasks[id].tie = jc_events::tie(world, node, Kind::Task, id.data().as_ffi()).unwrap_or_default()
        }
        Err(error) => complain(world, node, error),
    }
}

/// Adds a task at the end of the line, tied to nothing yet.
pub(crate) fn add(world: &mut World, node: NodeId) -> Result<TaskId> {
    world.tree.charge(TASK_BYTES)?;
    let state = state(world);
    state.last_order += 1;
    let (tie, order, ready) = (TieId::null(), state.last_order, VecDeque::new());
    let id = state.tasks.insert(Task { node, tie, order, after: None, has_begun: false, root: None, ready, passed: 0 });
    state.task_of.insert(node, id);
    Ok(id)
}

/// Cancels the task `node`. Returns false if it has ended, or has not been started.
pub fn cancel_task(world: &mut World, node: NodeId) -> Result<bool> {
    if !world.tree.is_task(node) {
        return Err(world.tree.wrong_kind("a task", node.into()));
    }
    Ok(state(world).task_of.get(&node).copied().map(|id| cancel(world, id)).is_some())
}

/// The tasks that have been started and have not ended, in the order started.
pub fn tasks(world: &World) -> Vec<NodeId> {
    let state = &world.layers.get::<Scheduler>().state;
    state.tasks_in_order().into_iter().map(|id| state.tasks[id].node).collect()
}

pub(crate) fn cancel(world: &mut World, id: TaskId) {
    end(world, id, End::Cancelled, Val::NULL);
}

/// Ends all that the task has under way, and then raises `ended`.
fn end(world: &mut World, id: TaskId, how: End, result: Val) {
    let Some(Task { node, tie, after, root, ready, .. }) = state(world).tasks.remove(id) else { return };
    state(world).task_of.remove(&node);
    scheduler(world).tasks.costs.remove(&node);
    jc_events::untie(world, tie);
    world.tree.refund(TASK_BYTES);
    after.into_iter().for_each(|after| world.tree.release(Val::pack(after)));
    let top = world.top;
    world.push(result);
    // What was set aside in a `.` call is no part of `run`, but it is the task's work all the same.
    let routines = &state(world).routines;
    let outermost = |id| std::iter::successors(Some(id), |id| routines.get(*id)?.parent).last();
    let under_way: Vec<RoutineId> = ready.into_iter().filter_map(outermost).chain(root).collect();
    routine::end_all(world, &under_way);

    let mut conclude = || {
        if how == End::Done {
            set_member(world, node, "progress", Val::int(1))?;
            set_member(world, node, "result", result)?;
        }
        set_status(world, node, ["done", "failed", "cancelled"][how as usize])
    };
    match conclude() {
        Ok(status) => {
            world.push(status);
            world.reprieve(|world| jc_events::call_hook(world, ENDED, &Invocation::new(node, world.top - 1, 1)));
        }
        Err(error) => complain(world, node, error),
    }
    world.top = top;
}
