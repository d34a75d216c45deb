//! Timers, routines, posted calls and tasks, into a save and out of one.

pub mod image;
mod load;

use hashbrown::HashMap;
use jc_core::image::MemberName;
use jc_core::{Flags, Key, NodeId, Outcome, PackId, Result, Saver, Scope};
use jc_events::Kind;

use self::image::Image;
pub use self::load::{CatchUp, load};
use crate::routine::{Action, Aside, Routine, Waits};
use crate::timer::TimerId;
use crate::{Join, RoutineId, state};

struct Numbers {
    timers: HashMap<TimerId, u32>,
    routines: HashMap<RoutineId, u32>,
    ties: HashMap<(Kind, u64), u32>,
}

impl Numbers {
    fn tie(&self, kind: Kind, id: impl slotmap::Key) -> u32 {
        self.ties.get(&(kind, id.data().as_ffi())).copied().unwrap_or_default()
    }
}

/// Saves this layer and the events. With `is_reload`, tickets and the host's subscriptions stay as they are.
pub fn save(saver: &mut Saver<'_>, is_reload: bool) -> Result<(jc_events::image::Image, Image)> {
    saver.write_objects()?;
    let state = state(saver.world).clone();
    let mut image = Image { last_job: state.last_job, ..Image::default() };
    let mut timers: Vec<TimerId> = state.started.iter().copied().filter(|id| state.timers.contains_key(*id)).collect();
    let (started, known) = (timers.len(), timers.iter().copied().collect::<hashbrown::HashSet<_>>());
    timers.extend(state.timers.keys().filter(|id| !known.contains(id)));
    let mut routines: Vec<RoutineId> = state.routines.keys().collect();
    routines.sort_unstable_by_key(|id| state.routines[*id].order);
    let numbers = Numbers {
        timers: timers.iter().copied().zip(0..).collect(),
        routines: routines.iter().copied().zip(0..).collect(),
        ties: jc_events::tie_ranks(saver.world),
    };

    for (index, id) in timers.into_iter().enumerate() {
        let (timer, tie) = (&state.timers[id], numbers.tie(Kind::Timer, id));
        let (object, is_started) = (saver.object(timer.node)?, index < started);
        image.timers.push(image::Timer { object, is_started, now: timer.now, carried: timer.carried, tie });
    }
    for id in routines {
        image.routines.push(routine(saver, &state.routines[id], numbers.tie(Kind::Routine, id), &numbers, is_reload)?);
    }
    for posted in &state.posted {
        let method = called(saver, Some(posted.values), posted.method);
        image.posted.push(image::Posted { method, values: saver.values(posted.values)? });
    }
    for id in state.tasks_in_order() {
        let (task, number) = (&state.tasks[id], |id: &RoutineId| numbers.routines.get(id).copied());
        image.tasks.push(image::Task {
            object: saver.object(task.node)?,
            tie: numbers.tie(Kind::Task, id),
            after: values(saver, task.after)?,
            has_begun: task.has_begun,
            root: task.root.as_ref().and_then(number),
            ready: task.ready.iter().filter_map(number).collect(),
            passed: task.passed,
        });
    }
    let events = jc_events::save(saver, |waiter| numbers.routines[&RoutineId::from_bits(waiter)], is_reload)?;
    let objects = saver.write_objects()?.to_vec();
    let has_ended = |node: NodeId| {
        let tree = &saver.world.tree;
        tree.flags(node).has(Flags::STARTED) && tree.is_task(node) && !state.task_of.contains_key(&node)
    };
    image.ended_tasks.extend((0..).zip(objects).filter(|(_, node)| has_ended(*node)).map(|(number, _)| number));
    Ok((events, image))
}

/// The name of a method of the first of `values`.
fn called(saver: &mut Saver<'_>, values: Option<PackId>, method: Key) -> MemberName {
    let object = values.and_then(|values| saver.world.tree.pack(values).first()?.to_node());
    saver.member_name(object.unwrap_or(NodeId::ROOT), method)
}

fn values(saver: &mut Saver<'_>, pack: Option<PackId>) -> Result<Option<Vec<jc_core::image::Kept>>> {
    pack.map(|pack| saver.values(pack)).transpose()
}

fn routine(
    saver: &mut Saver<'_>,
    own: &Routine,
    tie: u32,
    numbers: &Numbers,
    is_reload: bool,
) -> Result<image::Routine> {
    let scope = match jc_events::state_in(&saver.world.layers, own.scope) {
        Some(state) => image::Scope::State(saver.object(state)?),
        None if own.scope == Scope::OBJECT => image::Scope::Object,
        None => image::Scope::Left,
    };
    let action = match own.action {
        Action::Nothing => image::Action::Nothing,
        Action::Resume(code) => image::Action::Resume { method: saver.method(code.method)?, point: code.position },
        Action::Call(method) => image::Action::Call(called(saver, own.frame, method)),
    };
    let waits = match own.waits {
        Waits::Time { timer, due, period } => image::Waits::Time { timer: numbers.timers[&timer], due, period },
        Waits::Paused { timer, left, period } => {
            image::Waits::Paused { timer: numbers.timers.get(&timer).copied(), left, period }
        }
        Waits::Event { .. } => image::Waits::Event,
        Waits::Children(Join::Call) => image::Waits::Callee,
        Waits::Children(Join::All) => image::Waits::All,
        Waits::Children(Join::Race) => image::Waits::Race,
        Waits::Ticket(ticket) => image::Waits::Ticket(if is_reload { ticket.to_bits() } else { 0 }),
        Waits::Held => image::Waits::Turn,
        Waits::Finished(Outcome::Done(_)) => image::Waits::Done,
        Waits::Finished(Outcome::Failed) => image::Waits::Failed,
        Waits::Finished(_) | Waits::Running | Waits::Doomed => image::Waits::Ended,
    };
    Ok(image::Routine {
        owner: saver.object(own.owner)?,
        scope,
        tie,
        action,
        frame: values(saver, own.frame)?,
        waits,
        children: own.children.iter().map(|child| numbers.routines[child]).collect(),
        job: own.job,
        is_paused: own.is_paused,
        aside: match own.aside {
            Aside::No => image::Aside::No,
            Aside::Yes => image::Aside::Yes,
            Aside::Doomed => image::Aside::Doomed,
        },
        luggage: values(saver, own.luggage)?,
    })
}
