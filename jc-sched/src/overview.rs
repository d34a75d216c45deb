//! What is waiting, and on what, for an inspector to show.

use jc_core::{Key, NodeId, World};

use crate::routine::{Action, Routine, Waits};
use crate::time::seconds;
use crate::{Code, Join, Scheduler, State};

/// A method that waits, or a job.
pub struct Waiter {
    /// The object whose method it is.
    pub owner: NodeId,
    /// Where it goes on, or else the method that it is to call.
    pub next: Result<Code, Key>,
    /// What it waits for.
    pub until: Until,
    /// Its number, if it is a job.
    pub job: Option<i64>,
    /// Whether it is paused, or a job that it is part of is.
    pub is_paused: bool,
}

/// What a [`Waiter`] waits for.
pub enum Until {
    /// Some seconds to pass on a timer.
    Time {
        /// The timer.
        timer: NodeId,
        /// How many are left.
        left: f64,
        /// How many there are between its runs, if it repeats.
        period: Option<f64>,
    },
    /// An event of an object.
    Event(NodeId, Key),
    /// The methods or blocks that it has begun.
    Others(Join),
    /// The host, to finish the word of this name.
    Host(String),
    /// Its task's next slice, or the end of a pause.
    Turn,
}

/// How many methods and jobs of the objects at and under `under` are waiting, and those that `window` picks by their places
/// in that line. A place lasts for as long as its waiter does, but for those that come and go before it.
pub fn waiters(world: &World, under: NodeId, window: std::ops::Range<usize>) -> (usize, Vec<Waiter>) {
    let state = &world.layers.get::<Scheduler>().state;
    let is_wanted = |routine: &&Routine| {
        !matches!(routine.action, Action::Nothing)
            && !matches!(routine.waits, Waits::Running | Waits::Doomed | Waits::Finished(_))
            && (under == NodeId::ROOT || world.tree.outwards(routine.owner).any(|outer| outer == under))
    };
    let (mut count, mut shown) = (0, Vec::new());
    for routine in state.routines.values().filter(is_wanted) {
        if window.contains(&count) {
            shown.extend(describe(world, state, routine));
        }
        count += 1;
    }
    (count, shown)
}

fn describe(world: &World, state: &State, routine: &Routine) -> Option<Waiter> {
    let time = |timer, left, period| {
        let timer = state.timers.get(timer)?.node;
        Some(Until::Time { timer, left: seconds(left).max(0.0), period: (period > 0).then(|| seconds(period)) })
    };
    let ticket = routine
        .children
        .iter()
        .map(|child| &state.routines[*child])
        .find(|child| matches!((child.action, child.waits), (Action::Nothing, Waits::Ticket(_))));
    let until = match ticket.unwrap_or(routine).waits {
        Waits::Time { timer, due, period } => time(timer, due - state.timers.get(timer)?.now, period)?,
        Waits::Paused { timer, left, period } => time(timer, left, period)?,
        Waits::Event { source, event, .. } => Until::Event(source, event),
        Waits::Children(join) => Until::Others(join),
        Waits::Ticket(_) => {
            let word = ticket.unwrap_or(routine).luggage.and_then(|luggage| world.tree.pack(luggage).first());
            Until::Host(word.and_then(|word| world.tree.text(*word)).unwrap_or_default().to_owned())
        }
        _ => Until::Turn,
    };
    let next = match routine.action {
        Action::Resume(code) => Ok(code),
        Action::Call(method) => Err(method),
        Action::Nothing => return None,
    };
    Some(Waiter { owner: routine.owner, next, until, job: routine.job, is_paused: routine.holds.pauses > 0 })
}

/// The timers that are running, the main one first.
pub fn timers(world: &World) -> impl Iterator<Item = NodeId> {
    let state = &world.layers.get::<Scheduler>().state;
    state.started.iter().filter_map(|id| state.timers.get(*id)).map(|timer| timer.node)
}
