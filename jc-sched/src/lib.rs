//! Timers, waits, jobs, background tasks and the frame. Games use `jc-runtime`, which offers what they need of this.
//!
//! This crate does not know what a script is. A waiting method is a method, a position in it and a pack of values,
//! which a [`Language`] resumes.

mod clock;
mod frame;
mod hash;
mod hold;
mod inbox;
mod job;
mod outside;
mod overview;
mod queues;
mod routine;
mod save;
mod task;
mod ticket;
mod time;
mod timer;
mod wait;
mod wheel;

use std::collections::VecDeque;

use hashbrown::HashMap;
use jc_core::{FlatMap, Hasher, Layer, NodeId, World, reusing_clone};
use jc_events::{Hooks, Kind};
use slotmap::{KeyData, SlotMap};

pub use clock::{Clock, SystemClock};
pub use frame::{check_frame, frame, post};
pub use hold::set_paused;
pub use inbox::{Message, Sender, method_path, sender};
pub use job::{
    Schedule, Work, adopt_as_job, cancel, is_running, job_routine, luggage, luggage_or, schedule, should_stop,
};
pub use outside::{Live, Outside};
pub use overview::{Until, Waiter, timers, waiters};
pub use routine::{Code, Language, Resumption, RoutineId};
pub use save::{CatchUp, image, load, save};
pub use task::{Budget, cancel_task, run_tasks, tasks};
pub use ticket::{Ticket, finish, is_wanted, issue, next_ticket, open_tickets};
pub use time::{PER_SECOND, add_times, seconds};
pub use timer::{begin_main, now};
pub use wait::{Join, Parking, abandon, await_event, claim, has_finished, idle, join, set_aside, sleep};

reusing_clone! {
    /// The part of the scheduler that is game state.
    #[derive(Default)]
    pub struct State {
        timers: SlotMap<timer::TimerId, timer::Timer>,
        timer_of: FlatMap<NodeId, timer::TimerId>,
        /// In the order started. The first is the main timer. One that is removed stays until the next frame.
        started: Vec<timer::TimerId>,
        routines: SlotMap<RoutineId, routine::Routine>,
        /// Counts the waits and jobs made, to order those that are due together.
        last_order: u64,
        jobs: FlatMap<i64, RoutineId>,
        last_job: i64,
        tickets: FlatMap<Ticket, RoutineId>,
        posted: VecDeque<frame::Posted>,
        tasks: SlotMap<task::TaskId, task::Task>,
        task_of: HashMap<NodeId, task::TaskId>,
    }
}

impl State {
    fn tasks_in_order(&self) -> Vec<task::TaskId> {
        let mut ids: Vec<_> = self.tasks.keys().collect();
        ids.sort_unstable_by_key(|id| self.tasks[*id].order);
        ids
    }
}

/// The layer.
pub struct Scheduler {
    state: State,
    language: Language,
    inbox: inbox::Inbox,
    /// A rollback leaves this be, so that a ticket which it undid is never taken for a later one.
    last_ticket: u64,
    /// How many more fixed steps and repeats of jobs this frame may make.
    repeats: u64,
    tasks: task::Tasks,
    clock: Box<dyn Clock>,
    end_of_step: fn(&mut World, f64),
}

/// Has `hook` called with its length at the end of each step of the main timer.
pub fn set_end_of_step(world: &mut World, hook: fn(&mut World, f64)) {
    scheduler(world).end_of_step = hook;
}

/// The world's wall clock.
pub fn clock(world: &mut World) -> &mut Box<dyn Clock> {
    &mut scheduler(world).clock
}

/// Adds events and the scheduler to `world`. Other threads can have `inbox` calls waiting.
pub fn install(world: &mut World, language: Language, inbox: usize) {
    let end = |world: &mut World, kind, id| match kind {
        Kind::Timer => timer::remove(world, KeyData::from_ffi(id).into()),
        Kind::Task => task::cancel(world, KeyData::from_ffi(id).into()),
        _ => routine::lose_scope(world, RoutineId::from_bits(id)),
    };
    jc_events::install(
        world,
        Hooks { end, wake: wait::wake, order: routine::order, begin_timer: timer::begin, begin_task: task::begin },
    );
    let (state, inbox) = (State::default(), inbox::Inbox::new(inbox));
    let (tasks, clock) = (task::Tasks::default(), Box::<SystemClock>::default());
    world.layers.install(Scheduler {
        state,
        language,
        inbox,
        last_ticket: 0,
        repeats: 0,
        tasks,
        clock,
        end_of_step: |_, _| {},
    });
    task::register_preload(world).expect("a new world has used no form");
    timer::begin_main(world);
}

#[inline(always)]
fn scheduler(world: &mut World) -> &mut Scheduler {
    world.layers.get_mut()
}

#[inline(always)]
fn state(world: &mut World) -> &mut State {
    &mut scheduler(world).state
}

impl Layer for Scheduler {
    const SLOT: usize = 1;
    type State = State;

    fn state(&mut self) -> &mut State {
        &mut self.state
    }

    fn hash(&self, hasher: &mut Hasher<'_>) {
        hash::hash(&self.state, hasher);
    }

    fn restored(world: &mut World) {
        let Scheduler { state, tasks, .. } = scheduler(world);
        tasks.costs.retain(|task, _| state.task_of.contains_key(task));
    }
}
