//! The scheduler's part of the world's hash.

use hashbrown::HashMap;
use jc_core::{Digest, Hasher, Outcome, Val};

use crate::routine::{Action, Aside, Routine, Waits};
use crate::{RoutineId, State};

pub(crate) fn hash(state: &State, hasher: &mut Hasher<'_>) {
    hasher.about(|_| "the count of jobs".to_owned());
    hasher.add(state.last_job as u64);
    state.started.iter().filter_map(|id| state.timers.get(*id)).for_each(|timer| timer.hash(hasher));
    hash_routines(state, hasher);
    state.posted.iter().for_each(|posted| posted.hash(hasher));
}

/// Only the order of the routines' numbers is game state, so each is named by its rank.
fn hash_routines(state: &State, hasher: &mut Hasher<'_>) {
    let mut routines: Vec<(RoutineId, &Routine)> = state.routines.iter().collect();
    routines.sort_unstable_by_key(|(_, routine)| routine.order);
    let ranks: HashMap<RoutineId, u64> = routines.iter().map(|(id, _)| *id).zip(1..).collect();
    for (_, routine) in routines {
        let kind = if routine.job.is_some() { "a job" } else { "a waiting method" };
        hasher.about(|tree| match routine.action {
            Action::Resume(code) => {
                format!("{kind}, `{}` of {}", tree.defs.method(code.method).name, tree.describe(routine.owner))
            }
            _ => format!("{kind} of {}", tree.describe(routine.owner)),
        });
        let action = match routine.action {
            Action::Resume(code) => Digest::of(hasher.method(code.method)).and(code.position.into()),
            Action::Call(method) => Digest::of(method.to_bits()),
            Action::Nothing => Digest::default(),
        };
        let waits = match routine.waits {
            Waits::Time { timer, due, period } => {
                Digest::of(hasher.node(state.timers[timer].node)).and(due as u64).and(period as u64)
            }
            Waits::Paused { timer, left, period } => {
                let timer = state.timers.get(timer).map_or(0, |timer| hasher.node(timer.node));
                Digest::of(timer).and(left as u64).and(period as u64).and(1)
            }
            Waits::Held => Digest::of(3),
            Waits::Finished(Outcome::Done(_)) => Digest::of(4),
            Waits::Finished(Outcome::Failed) => Digest::of(5),
            Waits::Event { source, event, .. } => Digest::of(hasher.node(source)).and(event.to_bits()),
            Waits::Children(join) => Digest::of(join as u64),
            _ => Digest::default(),
        };
        let frame = routine.frame.map_or(0, |frame| hasher.val(Val::pack(frame)));
        let parent = routine.parent.and_then(|parent| ranks.get(&parent).copied()).unwrap_or(0);
        let words = [
            hasher.node(jc_events::state_in(hasher.layers(), routine.scope).unwrap_or(routine.owner)),
            action.finish(),
            waits.finish(),
            frame,
            parent,
            routine.job.unwrap_or(0) as u64,
        ];
        let luggage = routine.luggage.map(|luggage| hasher.val(Val::pack(luggage)));
        let marks = [routine.is_paused.then_some(1), (routine.aside != Aside::No).then_some(1 + routine.aside as u64)];
        words.into_iter().chain(luggage).chain(marks.into_iter().flatten()).for_each(|word| hasher.add(word));
    }
    state.tasks_in_order().into_iter().for_each(|id| state.tasks[id].hash(hasher, |id| ranks.get(&id).copied()));
}
