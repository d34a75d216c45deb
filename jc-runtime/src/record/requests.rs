//! The host's requests, while a recording or a replay is on. Each method of [`World`] that can change the game begins
//! with one test, and turns off here: a recording writes the request down and carries it out, and a replay refuses it.

use std::ptr::NonNull;

use jc_core::{Error, ErrorKind, Handle, Result, Snapshot, Tap, Tree, Val, Value};
use jc_events::HostId;
use jc_sched::{Budget, Live, Schedule, Ticket};

use super::format::{Entry, Verb, Way};
use super::recorder::{self, recorder, write};
use super::{Taped, replay};
use crate::edit::last_name;
use crate::path::follow;
use crate::{Arguments, FromValue, IntoValue, Job, ToPath, World};

/// What a request gives back.
pub trait Reply: Sized {
    fn from_result(result: Value) -> Result<Self>;
}

impl Reply for () {
    fn from_result(_: Value) -> Result<Self> {
        Ok(())
    }
}

impl<T: FromValue> Reply for T {
    fn from_result(result: Value) -> Result<Self> {
        T::from_value(result)
    }
}

#[cold]
pub(super) fn refusal() -> Error {
    Error::new(ErrorKind::Invalid, "only the recording can change a game that is being replayed")
        .with_help("stop the replay to take over from here")
}

fn operands(first: impl IntoIterator<Item = Value>, rest: impl Arguments) -> Result<Vec<Value>> {
    crate::convert::gathered(first, |each| rest.each(each))
}

impl World {
    /// Whether a request of the host's has to come here first.
    #[inline(always)]
    pub(crate) fn is_taped(&self) -> bool {
        self.0.tap == Tap::Host
    }

    /// Runs `body` as a request that has been seen, so that the methods which it calls do not turn off again.
    pub(super) fn untaped<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let tap = std::mem::replace(&mut self.0.tap, Tap::Game);
        let result = body(self);
        self.0.tap = tap;
        result
    }

    /// Records `verb`, and has `body` carry it out. That is for a request with more to it than the format keeps.
    fn taped_as<T>(
        &mut self,
        verb: Verb,
        operands: Vec<Value>,
        body: impl FnOnce(&mut Self, Vec<Value>) -> Result<T>,
    ) -> Result<T> {
        if self.is_replaying() {
            return Err(refusal());
        }
        recorder::write_request(&mut self.0, verb, &operands);
        self.untaped(|world| body(world, operands)).inspect_err(|_| write(&mut self.0, |_| Ok(Entry::Failed)))
    }

    #[inline(never)]
    fn request(&mut self, verb: Verb, operands: Vec<Value>) -> Result<Value> {
        self.taped_as(verb.clone(), operands, |world, operands| world.perform(verb, operands))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn taped<R: Reply>(&mut self, verb: Verb, handles: &[Handle], rest: impl Arguments) -> Result<R> {
        self.request(verb, operands(handles.iter().copied().map(Value::Handle), rest)?).and_then(R::from_result)
    }

    /// The same for a request with a path.
    #[cold]
    #[inline(never)]
    pub(crate) fn taped_at<R: Reply>(
        &mut self,
        verb: impl FnOnce(Way) -> Verb,
        from: Handle,
        path: impl ToPath,
        rest: impl Arguments,
    ) -> Result<R> {
        self.taped(verb(Way::of(path)?), &[from], rest)
    }

    #[cold]
    pub(crate) fn taped_start_game(&mut self, path: impl ToPath) -> Result<Handle> {
        self.taped(Verb::StartGame(Way::of(path)?), &[], ())
    }

    /// Whether the world knows the name of a key depends on which files it has read, so the name is recorded.
    #[cold]
    pub(crate) fn taped_put(&mut self, from: Handle, path: impl ToPath, value: impl IntoValue) -> Result<()> {
        let way = Way::of(path)?;
        let name = follow(&mut self.0, from, &way, |world, _, route| {
            Ok(route.steps.last().and_then(|step| last_name(world, route, *step)).map(String::from))
        });
        self.taped(Verb::Put(way, name.ok().flatten()), &[from], (value,))
    }

    #[cold]
    pub(crate) fn taped_schedule(
        &mut self,
        (from, path): (Handle, impl ToPath),
        arguments: impl Arguments,
        schedule: Schedule,
        timer: Option<Handle>,
    ) -> Result<Job> {
        let verb = Verb::Schedule(Way::of(path)?, schedule.try_into()?);
        self.request(verb, operands([from.into(), timer.into_value()], arguments)?).and_then(i64::from_value).map(Job)
    }

    #[cold]
    pub(crate) fn taped_frame(&mut self, seconds: f64, budget: Option<Budget>, twice: bool) -> Result<()> {
        // One that cannot begin does not count as a frame.
        jc_sched::check_frame(&self.0, seconds)?;
        let verb = Verb::Frame { seconds, tasks: budget.map(Into::into), twice };
        let result = self.taped_as(verb, Vec::new(), |world, _| {
            world.frame_with(seconds, budget, twice, &mut Taped(Live::default()))
        });
        recorder::end_frame(&mut self.0);
        result
    }

    #[cold]
    pub(crate) fn taped_tasks(&mut self, budget: Budget) -> Result<()> {
        self.taped_as(Verb::RunTasks(budget.into()), Vec::new(), |world, _| {
            jc_sched::run_tasks(&mut world.0, budget, &mut Taped(Live::default()))
        })
    }

    #[cold]
    pub(crate) fn taped_ticket(&mut self, ticket: Ticket, result: Result<Value>) -> Result<()> {
        let is_wanted = self.is_ticket_wanted(ticket);
        let number = recorder(&mut self.0).filter(|_| is_wanted).map(|recorder| recorder.tickets.number(ticket));
        match result {
            Ok(value) => self.taped_as(Verb::FinishTicket(number), vec![value], |world, mut value| {
                world.finish_ticket(ticket, value.pop())
            }),
            Err(error) => self.taped_as(Verb::FailTicket(number, (&error).into()), Vec::new(), |world, _| {
                world.fail_ticket(ticket, error)
            }),
        }
    }

    /// What the host makes of a native value that it changes in place is only known at the next entry, and is written then.
    #[cold]
    pub(crate) fn taped_borrow(
        &mut self,
        from: Handle,
        path: impl ToPath,
        accept: impl FnOnce(&Tree, Val) -> Result<()>,
    ) -> Result<NonNull<u8>> {
        if self.is_replaying() {
            return Err(refusal());
        }
        let way = Way::of(path)?;
        recorder::settle(&mut self.0);
        self.0.tidy();
        let result =
            follow(&mut self.0, from, &way, |world, from, route| world.tree.native_to_change(from, route, accept));
        // A look frees nothing that a slot has, so the value stays until it is written.
        let lent: Option<Val> = result.is_ok().then(|| self.peek(from, &way).ok()).flatten();
        match lent.zip(recorder(&mut self.0)) {
            Some((val, recorder)) => recorder.borrowed = Some((from, way, val)),
            None => recorder::write_request(&mut self.0, Verb::Reach(way), &[from.into()]),
        }
        result
    }

    /// The host has retained `handle`. That is not game state, but it decides whether later requests can use it.
    #[cold]
    pub(crate) fn note_retain(&mut self, handle: Handle) {
        if self.0.retains(handle) == 1 {
            write(&mut self.0, |world| recorder::retain(world, handle).map(|(number, it)| Entry::Retain(number, it)));
        }
    }

    #[cold]
    pub(crate) fn taped_release(&mut self, handle: Handle) -> Result<()> {
        let retains = self.0.retains(handle) - replay::retains(self, handle);
        if retains == 0 {
            return self.taped(Verb::GiveUp, &[handle], ());
        }
        // The handle may be where a borrowed value's path starts.
        recorder::settle(&mut self.0);
        let number = recorder(&mut self.0).filter(|_| retains == 1).and_then(|own| own.retained.remove(&handle));
        number.into_iter().for_each(|number| write(&mut self.0, |_| Ok(Entry::Release(number))));
        self.untaped(|world| world.release(handle))
    }

    #[cold]
    pub(crate) fn note_connection(&mut self, id: HostId, source: Option<Handle>, event: &str) {
        write(&mut self.0, |world| recorder::connection(world, id, source, event).map(Entry::Connect));
    }

    #[cold]
    pub(crate) fn note_disconnection(&mut self, id: HostId) {
        let number = recorder(&mut self.0).and_then(|recorder| recorder.connections.remove(&id));
        number.into_iter().for_each(|number| write(&mut self.0, |_| Ok(Entry::Disconnect(number))));
    }

    #[cold]
    pub(crate) fn note_snapshot(&mut self, snapshot: &Snapshot) {
        let number = recorder(&mut self.0).and_then(|recorder| recorder.number_of(snapshot));
        number.into_iter().for_each(|number| write(&mut self.0, |_| Ok(Entry::Snapshot(number))));
    }

    #[cold]
    pub(crate) fn taped_restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        let Some(number) = recorder(&mut self.0).and_then(|recorder| recorder.number_of(snapshot)) else {
            return self.taped_jump(|world| world.restore(snapshot));
        };
        recorder::settle(&mut self.0);
        self.0.restore(snapshot)?;
        write(&mut self.0, |_| Ok(Entry::Restore(number)));
        Ok(())
    }

    /// Runs `jump`, which takes the game to a state that no entry leads to, and records that state. If it fails, it has
    /// changed nothing.
    #[cold]
    pub(crate) fn taped_jump<T>(&mut self, jump: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.is_replaying() {
            return Err(refusal());
        }
        recorder::settle(&mut self.0);
        self.0.tap = Tap::Off;
        let result = jump(self);
        self.0.tap = Tap::Host;
        result.inspect(|_| recorder::write_state(self))
    }
}
