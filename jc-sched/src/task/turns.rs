//! Which tasks get a turn in one frame's spare time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use hashbrown::HashMap;
use jc_core::{Error, ErrorKind, NodeId, Result, Val, World, ZoneKind};

use super::order::{self, Standing};
use super::{End, TaskId, complain, end, slice};
use crate::{Outside, scheduler, state};

/// A task that has been passed over in this many frames in a row gets a slice whether that fits or not.
const PATIENCE: u32 = 4;

/// How much of a frame background tasks may have.
///
/// ```
/// # use std::time::Duration;
/// # use jc_runtime::{Budget, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "count": { "=": "task", "n": 0, "slice": ["=fn", "@n 1 + !n  @n 9 =="] } }"#)?;
/// world.run_tasks(Budget::Steps(1000))?;
/// assert_eq!(world.get::<i64>(game, "count/n")?, 1);
/// world.run_tasks(Budget::Time(Duration::from_secs(3600)))?;
/// assert_eq!(world.get_str(game, "count/status")?, "done");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Budget {
    /// Real time, on the world's [`Clock`](crate::Clock). How far a task gets then depends on the machine.
    Time(Duration),
    /// Steps of the VM, so that every run agrees. A call of a task's `slice` counts as 2000.
    Steps(u64),
}

/// One frame's turns.
struct Round {
    /// What is left, as a time on the clock or a number of steps.
    limit: Budget,
    /// The tasks that have work, the highest priority first and of equals the first started.
    free: BinaryHeap<(i64, Reverse<u64>, TaskId)>,
    /// For a task, those that are behind it, and its place in their `after`.
    followers: HashMap<NodeId, Vec<(TaskId, Option<usize>)>>,
    /// Those that are to be looked at again, the next last.
    unsettled: Vec<(TaskId, Option<usize>)>,
}

/// Gives the tasks `budget`, from now.
pub fn run_tasks(world: &mut World, budget: Budget, outside: &mut dyn Outside) -> Result<()> {
    world.between_entries("running tasks")?;
    run_since(world, budget, None, outside);
    Ok(())
}

/// The same, for a time that is counted from `start` on the clock.
pub(crate) fn run_since(world: &mut World, budget: Budget, start: Option<Duration>, outside: &mut dyn Outside) {
    if !state(world).tasks.is_empty() {
        world.zone(ZoneKind::Phase, "tasks", |world| run_round(world, budget, start, outside));
    }
}

fn run_round(world: &mut World, budget: Budget, start: Option<Duration>, outside: &mut dyn Outside) {
    let limit = match budget {
        Budget::Time(time) => Budget::Time(start.unwrap_or_else(|| scheduler(world).clock.now()).saturating_add(time)),
        steps => steps,
    };
    let all = state(world).tasks_in_order();
    let unsettled = all.iter().rev().map(|id| (*id, None)).collect();
    let mut round = Round { limit, free: BinaryHeap::new(), followers: HashMap::new(), unsettled };
    round.settle(world);

    let patience =
        |(_, order, id): &(i64, Reverse<u64>, TaskId)| Some((state(world).tasks.get(*id)?.passed, *order, *id));
    let starved = round.free.iter().filter_map(patience).max().filter(|(passed, ..)| *passed >= PATIENCE);
    let starved = starved.map(|(.., id)| id).inspect(|id| round.turn(world, *id, slice::STEPS));
    while let Some((.., id)) = round.free.pop() {
        let mut had_turn = starved == Some(id);
        while slice::has_work(world, id)
            && let room = round.room_for(world, id)
            && outside.grants_slice(world, room.is_some())
        {
            round.turn(world, id, room.unwrap_or(slice::STEPS));
            had_turn = true;
        }
        state(world).tasks.get_mut(id).into_iter().for_each(|task| task.passed += u32::from(!had_turn));
    }

    let mut blocked = Vec::new();
    for (other, followers) in round.followers {
        let tasks = followers
            .into_iter()
            .filter_map(|(id, _)| state(world).tasks.get(id).map(|task| (task.order, id, task.node)));
        blocked.extend(tasks.map(|(order, id, node)| (order, id, node, other)));
    }
    blocked.sort_unstable();
    for (_, id, node, _) in &blocked {
        world.entry(|world| order::gather_progress(world, *id).unwrap_or_else(|error| fail(world, *id, *node, error)));
    }
    order::break_cycles(world, &blocked.into_iter().map(|(.., node, other)| (node, other)).collect::<Vec<_>>());
}

fn fail(world: &mut World, id: TaskId, node: NodeId, error: Error) {
    complain(world, node, error);
    end(world, id, End::Failed, Val::NULL);
}

fn priority(world: &mut World, node: NodeId) -> Result<i64> {
    let priority = world.tree.need(node, "priority")?;
    world.tree.whole(priority).map_err(|_| Error::new(ErrorKind::WrongKind, "a task's `priority` is a whole number"))
}

impl Round {
    /// Sorts the unsettled tasks into those that are free, and those that are behind another.
    fn settle(&mut self, world: &mut World) {
        while let Some((id, place)) = self.unsettled.pop() {
            let Some((node, order)) = state(world).tasks.get(id).map(|task| (task.node, task.order)) else { continue };
            world.entry(|world| match order::standing(world, id, place) {
                Standing::Free if slice::has_work(world, id) => match priority(world, node) {
                    Ok(priority) => self.free.push((priority, Reverse(order), id)),
                    Err(error) => fail(world, id, node, error),
                },
                Standing::Behind(other, place) => self.followers.entry(other).or_default().push((id, Some(place))),
                Standing::Free | Standing::Ended => {}
            });
            self.note_end(world, id, node);
        }
    }

    fn note_end(&mut self, world: &mut World, id: TaskId, node: NodeId) {
        if !state(world).tasks.contains_key(id) {
            self.unsettled.extend(self.followers.remove(&node).into_iter().flatten().rev());
        }
    }

    /// The steps of the task's next slice, if that fits in what is left.
    fn room_for(&self, world: &mut World, id: TaskId) -> Option<u64> {
        let scheduler = scheduler(world);
        match self.limit {
            Budget::Steps(left) => (left > 0).then_some(left.min(slice::STEPS)),
            Budget::Time(deadline) => {
                let cost = scheduler.tasks.costs.get(&scheduler.state.tasks[id].node).copied().unwrap_or_default();
                let left = deadline.saturating_sub(scheduler.clock.now());
                (!left.is_zero() && cost <= left).then_some(slice::STEPS)
            }
        }
    }

    fn turn(&mut self, world: &mut World, id: TaskId, steps: u64) {
        let task = &mut state(world).tasks[id];
        task.passed = 0;
        let node = task.node;
        if let Budget::Steps(left) = &mut self.limit {
            *left = left.saturating_sub(slice::take_turn(world, id, steps));
        } else {
            let start = scheduler(world).clock.now();
            slice::take_turn(world, id, steps);
            let scheduler = scheduler(world);
            let took = scheduler.clock.now().saturating_sub(start);
            if scheduler.state.tasks.contains_key(id) {
                // One slow slice counts at once, and is forgotten over several quick ones.
                let cost = scheduler.tasks.costs.entry(node).or_default();
                *cost = took.max((*cost + took) / 2);
            }
        }
        self.note_end(world, id, node);
        self.settle(world);
    }
}
