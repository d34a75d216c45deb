//! What is under way in a save: timers, waits, jobs, tasks and posted calls. Times are in seconds.

use std::collections::HashMap;

use jc_events::image::{Channel, Listener};
use jc_sched::image::{Action, Posted, Routine, Scope, Task, Timer, Waits};

use super::Show;
use crate::json::Json;

fn seconds(units: i64) -> Json {
    Json::of(jc_sched::seconds(units))
}

fn numbers(numbers: &[u32]) -> Option<Json> {
    Some(Json::list(numbers.iter().map(Json::of)))
}

impl Show<'_> {
    pub(super) fn timers(&mut self) -> Json {
        Json::object(self.game.scheduler.timers.iter().map(|&Timer { object, is_started, now, carried, .. }| {
            let carried = (carried != 0).then(|| seconds(carried));
            let shown = [("now", Some(seconds(now))), ("not_stepped", carried), ("stopped", Json::flag(!is_started))];
            (self.paths.object(object), Json::record(shown))
        }))
    }

    /// The jobs, and all else that waits. Each has a number as a `wait`, by which the rest name it.
    pub(super) fn routines(&mut self) -> (Json, Json) {
        let mut awaited = HashMap::new();
        for channel in &self.game.events.channels {
            let waiter =
                |it: &Listener| if let Listener::Waiter(routine) = it { Some((*routine, channel)) } else { None };
            awaited.extend(channel.listeners.iter().filter_map(waiter));
        }
        let (mut jobs, mut waits) = (Vec::new(), Vec::new());
        for (number, routine) in (0..).zip(&self.game.scheduler.routines) {
            let shown = self.routine(number, routine, awaited.get(&number).copied());
            if routine.job.is_some() { jobs.push(shown) } else { waits.push(shown) }
        }
        (Json::List(jobs), Json::List(waits))
    }

    fn routine(&mut self, number: u32, routine: &Routine, awaited: Option<&Channel>) -> Json {
        let (method, calls) = match &routine.action {
            Action::Nothing => (None, None),
            Action::Resume { method, .. } => (Some(Json::of(self.paths.method(*method))), None),
            Action::Call(method) => (None, Some(Json::of(self.paths.name(&method.name)))),
        };
        let state = match routine.scope {
            Scope::Object => None,
            Scope::State(state) => Some(self.path(state)),
            Scope::Left => Some(Json::of("(one that has been left)")),
        };
        let is_ticket = matches!(routine.waits, Waits::Ticket(_));
        let luggage = routine.luggage.as_ref().map(|values| self.kept(values));
        Json::record([
            ("job", routine.job.map(Json::of)),
            ("wait", Some(Json::of(number))),
            ("object", Some(self.path(routine.owner))),
            ("state", state),
            ("method", method),
            ("calls", calls),
            ("paused", Json::flag(routine.is_paused)),
            ("until", Some(self.until(&routine.waits, awaited))),
            ("inner_waits", numbers(&routine.children)),
            (if is_ticket { "word_and_inputs" } else { "enqueued" }, luggage),
            ("values", routine.frame.as_ref().map(|values| self.kept(values))),
        ])
    }

    fn until(&mut self, waits: &Waits, awaited: Option<&Channel>) -> Json {
        let timers = &self.game.scheduler.timers;
        let (timer, left, period) = match *waits {
            Waits::Time { timer, due, period } => {
                let timer = timers.get(timer as usize);
                (timer, due.saturating_sub(timer.map_or(0, |timer| timer.now)), period)
            }
            Waits::Paused { timer, left, period } => (timer.and_then(|timer| timers.get(timer as usize)), left, period),
            Waits::Event => {
                let path = awaited.map(|channel| {
                    format!("{}/{}", self.paths.object(channel.source), self.paths.name(&channel.event.name))
                });
                return Json::object([("event", Json::of(path))]);
            }
            Waits::Callee => return Json::of("the inner wait ends"),
            Waits::All => return Json::of("all the inner waits end"),
            Waits::Race => return Json::of("one of the inner waits ends"),
            Waits::Ticket(_) => return Json::of("the host finishes its word"),
            Waits::Turn => return Json::of("its turn comes"),
            Waits::Done => return Json::of("(it is done)"),
            Waits::Failed => return Json::of("(it has failed)"),
            Waits::Ended => return Json::of("(it was ended)"),
        };
        Json::record([
            ("seconds_left", Some(seconds(left))),
            ("every", (period != 0).then(|| seconds(period))),
            ("timer", timer.map(|timer| self.path(timer.object))),
        ])
    }

    pub(super) fn tasks(&mut self) -> Json {
        Json::object(self.game.scheduler.tasks.iter().map(|Task { object, after, has_begun, root, .. }| {
            let after = after.as_ref().map(|tasks| self.kept(tasks));
            let shown = [("has_begun", Some(Json::of(has_begun))), ("after", after), ("wait", root.map(Json::of))];
            (self.paths.object(*object), Json::record(shown))
        }))
    }

    pub(super) fn posted(&mut self) -> Json {
        Json::list(self.game.scheduler.posted.iter().map(|Posted { method, values }| {
            Json::record([
                ("object", values.first().map(|object| self.value(&object.value))),
                ("calls", Some(Json::of(self.paths.name(&method.name)))),
                ("arguments", values.get(1..).map(|arguments| self.kept(arguments))),
            ])
        }))
    }
}
