//! Carrying out a request that is in the format's terms. A recording and its replay both come through here, so they
//! cannot disagree on what a verb means.

use jc_core::{Error, ErrorKind, Handle, Intent, Result, Value};
use jc_sched::Live;

use super::format::Verb;
use super::{Taped, replay};
use crate::path::follow;
use crate::{FromValue, IntoValue, Job, World};

struct Operands(std::vec::IntoIter<Value>);

impl Operands {
    fn value(&mut self) -> Result<Value> {
        self.0.next().ok_or_else(|| Error::new(ErrorKind::Invalid, "an operand is missing"))
    }

    fn handle(&mut self) -> Result<Handle> {
        self.value().and_then(Handle::from_value)
    }

    fn rest(self) -> Vec<Value> {
        self.0.collect()
    }
}

fn null((): ()) -> Value {
    Value::Null
}

impl World {
    /// The result is what the host's method returns, as a value.
    pub(super) fn perform(&mut self, verb: Verb, operands: Vec<Value>) -> Result<Value> {
        let mut next = Operands(operands.into_iter());
        match verb {
            Verb::Frame { seconds, tasks, twice } => {
                self.frame_with(seconds, tasks.map(Into::into), twice, &mut Taped(Live::default())).map(null)
            }
            Verb::RunTasks(allowance) => {
                jc_sched::run_tasks(&mut self.0, allowance.into(), &mut Taped(Live::default())).map(null)
            }
            Verb::StartGame(way) => self.start_game(&way).map(Value::Handle),
            Verb::Random => self.random().map(Into::into),
            Verb::CollectCycles => self.collect_cycles().map(|freed| Value::Int(freed as i64)),
            Verb::Set(way) => self.set(next.handle()?, &way, next.value()?).map(null),
            Verb::Put(way, name) => {
                self.put_named(next.handle()?, &way, next.value()?, |_, _, _| name.map(Into::into)).map(null)
            }
            Verb::Insert(way, index) => self.add_item(next.handle()?, &way, index, next.value()?).map(null),
            Verb::Delete(way) => self.delete(next.handle()?, &way).map(null),
            Verb::Reach(way) => self.0.entry(|world| {
                _ = follow(world, next.handle()?, &way, |world, from, route| world.tree.read(from, route, Intent::Use));
                Ok(Value::Null)
            }),
            Verb::Sort(way) => self.sort(next.handle()?, &way, next.rest()).map(null),
            Verb::Call(way) => self.call(next.handle()?, &way, next.rest()),
            Verb::Post(way) => self.post(next.handle()?, &way, next.rest()).map(null),
            Verb::Play(way) => {
                self.play(next.handle()?, &way, next.rest()).map(|job| job.map(|job| job.0).into_value())
            }
            Verb::Schedule(way, when) => {
                let (from, timer) = (next.handle()?, Option::<Handle>::from_value(next.value()?)?);
                self.schedule(from, &way, next.rest(), when.into(), timer).map(|job| job.0.into())
            }
            Verb::Create => self.create(next.value()?).map(Value::Handle),
            Verb::CreateSorted => self.create_sorted().map(Value::Handle),
            Verb::CreateFrom(name) => self.create_from(&name).map(Value::Handle),
            Verb::Copy => self.copy(next.handle()?).map(Value::Handle),
            Verb::Take => self.take(next.handle()?).map(null),
            Verb::GiveUp => self.0.entry(|world| world.give_up(next.handle()?)).map(null),
            Verb::Destroy => self.destroy(next.handle()?).map(null),
            Verb::Spawn => self.spawn(next.handle()?, next.handle()?, next.rest()).map(Value::Handle),
            Verb::Start => self.start(next.handle()?, next.rest()).map(null),
            Verb::Id => self.id(next.handle()?).map(Value::Int),
            Verb::Subscribe { event, method } => {
                self.subscribe(next.handle()?, &event, next.handle()?, &method).map(null)
            }
            Verb::Unsubscribe { event, method } => {
                self.unsubscribe(next.handle()?, &event, next.handle()?, &method).map(null)
            }
            Verb::RegisterEvent(event) => self.register_event(next.handle()?, &event).map(null),
            Verb::Goto { state, force } => self.go(next.handle()?, &state, force).map(null),
            Verb::SetEnabled(enabled) => self.set_enabled(next.handle()?, enabled).map(null),
            Verb::CancelTask => self.cancel_task(next.handle()?).map(Value::Bool),
            Verb::SetPaused { job, paused } => self.set_paused(Job(job), paused).map(Into::into),
            Verb::Enqueue { job } => self.enqueue(Job(job), next.value()?).map(null),
            Verb::Cancel { job } => self.cancel(Job(job)).map(Into::into),
            Verb::FinishTicket(number) => {
                let ticket = replay::ticket(self, number);
                self.finish_ticket(ticket, next.value()?).map(null)
            }
            Verb::FailTicket(number, failure) => {
                let ticket = replay::ticket(self, number);
                self.fail_ticket(ticket, failure.into()).map(null)
            }
        }
    }
}
