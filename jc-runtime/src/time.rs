//! Frames, clocks, jobs and tickets.

use jc_core::{Error, Handle, Intent, Outcome, Result, Scope, Value};
use jc_sched::{Schedule, Sender, Ticket, Work};

use crate::calls::{failure, push_arguments};
use crate::path::{follow, node_of, split_last};
use crate::record::Verb;
use crate::{Arguments, IntoValue, ToPath, World};

/// A job's number: the same that `after`, `every` and `play` give a script, and that its `cancel` takes.
/// It is game state, so after a rollback it may be given out again.
///
/// ```
/// # use jc_runtime::{Job, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "fuse": 0, "init": ["=fn", "3 [ .explode ] after !fuse"] }"#)?;
/// let fuse = Job(world.get(game, "fuse")?);
/// assert!(world.is_running(fuse));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Job(pub i64);

/// A word of the host's that a script is waiting on.
///
/// ```
/// # use jc_runtime::{OpenTicket, Value, World};
/// # let mut world = World::new();
/// world.register_waiting_word("say", false, |_, _, _: (String,), _| Ok(()))?;
/// let game = world.start_json(r#"{ "init": ["=fn", "'Halt!' say"] }"#)?;
/// let OpenTicket { ticket, word, object, inputs, .. } = world.open_tickets().remove(0);
/// assert_eq!((&*word, object, inputs), ("say", game, vec!["Halt!".into()]));
/// world.finish_ticket(ticket, Value::Null)?;
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct OpenTicket {
    /// What to finish.
    pub ticket: Ticket,
    /// The name of the word.
    pub word: String,
    /// The script's `self`.
    pub object: Handle,
    /// What the word was given, the deepest first.
    pub inputs: Vec<Value>,
}

impl World {
    /// Runs one frame of `seconds`: calls from other threads, one advance of the timers, the posted calls, and tasks.
    ///
    /// An error in a script goes to the log, and does not fail this call.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "x": 0, "move": ["=on CLOCK/tick dt", "@x $dt 10 * + !x"] }"#)?;
    /// world.frame(0.25)?;
    /// assert_eq!(world.get::<f64>(game, "x")?, 2.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn frame(&mut self, seconds: f64) -> Result<()> {
        self.reload_edits();
        let budget = self.host().task_budget;
        self.run_frame(seconds, budget, false)
    }

    /// The time on an object's clock, in seconds. A timer's own time is its member `now`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let main = r#"{ "slow": { "=": "timer", "scale": 0.5 }, "snail": { "_CLOCK": "=p -r FILE/slow" } }"#;
    /// let game = world.start_json(main)?;
    /// let snail = world.handle(game, "snail")?;
    /// world.frame(1.0)?;
    /// assert_eq!((world.now(game)?, world.now(snail)?), (1.0, 0.5));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn now(&mut self, object: Handle) -> Result<f64> {
        node_of(&mut self.0, object, Intent::Look).and_then(|node| jc_sched::now(&mut self.0, node, Intent::Look))
    }

    /// Has the method at `path` called when `schedule` says, on `timer`, or else on its object's clock.
    /// The job belongs to that object, and is game state.
    ///
    /// ```
    /// # use jc_runtime::{Schedule, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10, "hurt": ["=fn amount", "@hp $amount - !hp"] }"#)?;
    /// world.schedule(game, "hurt", (2,), Schedule::Every(1.0), None)?;
    /// world.frame(3.0)?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 4);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn schedule(
        &mut self,
        from: Handle,
        path: impl ToPath,
        arguments: impl Arguments,
        schedule: Schedule,
        timer: impl Into<Option<Handle>>,
    ) -> Result<Job> {
        if self.is_taped() {
            return self.taped_schedule((from, path), arguments, schedule, timer.into());
        }
        self.0.entry(|world| {
            let timer = timer.into().map(|timer| node_of(world, timer, Intent::Use)).transpose()?;
            let (this, name) =
                follow(world, from, path, |world, from, route| split_last(world, from, route, Intent::Use))?;
            let first = world.top;
            world.push(this.into());
            push_arguments(world, this, arguments)?;
            jc_sched::schedule(world, (this, Scope::OBJECT), timer, schedule, Work::Call(name.key), first..world.top)
                .map(Job)
        })
    }

    /// Calls the method at `path`, such as an action list, and makes a job of it. Returns `None` if it has ended already.
    /// The method has to exist. If it fails before it first waits, its error is logged and returned.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "x": 0, "slide": ["=actions", "=tween x 8 2"] }"#)?;
    /// let job = world.play(game, "slide", ())?.unwrap();
    /// world.frame(1.0)?;
    /// assert_eq!((world.get::<f64>(game, "x")?, world.is_running(job)), (4.0, true));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn play(&mut self, from: Handle, path: impl ToPath, arguments: impl Arguments) -> Result<Option<Job>> {
        if self.is_taped() {
            return self.taped_at(Verb::Play, from, path, arguments).map(|job: Option<i64>| job.map(Job));
        }
        self.0.entry(|world| {
            follow(world, from, path, |world, from, route| {
                let (this, name) = split_last(world, from, route, Intent::Use)?;
                let call = push_arguments(world, this, arguments)?;
                match jc_script::play(world, name, &route.name_of(name.key).unwrap_or("the method".into()), &call)? {
                    (Outcome::Failed, _) => Err(failure(world)),
                    (_, job) => Ok(job.map(Job)),
                }
            })
        })
    }

    /// Holds a job where it is, with all that it waits for, or lets it go on. Returns false if it was over.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "x": 0, "slide": ["=actions", "=tween x 8 2"] }"#)?;
    /// let job = world.play(game, "slide", ())?.unwrap();
    /// world.set_paused(job, true)?;
    /// world.frame(1.0)?;
    /// assert_eq!(world.get::<f64>(game, "x")?, 0.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn set_paused(&mut self, job: Job, paused: bool) -> Result<bool> {
        if self.is_taped() {
            return self.taped(Verb::SetPaused { job: job.0, paused }, &[], ());
        }
        Ok(self.0.entry(|world| jc_sched::set_paused(world, job.0, paused)))
    }

    /// False once the job is over. One that is paused is not.
    ///
    /// ```
    /// # use jc_runtime::{Schedule, World};
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// let job = world.schedule(game, "explode", (), Schedule::After(1.0), None)?;
    /// assert!(world.is_running(job));
    /// world.frame(1.0)?;
    /// assert!(!world.is_running(job));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_running(&self, job: Job) -> bool {
        jc_sched::is_running(&self.0, job.0)
    }

    /// Adds a copy of `action` to the end of the action list that is `job`. A list of actions runs side by side.
    /// Fails with [`ErrorKind::Stale`](crate::ErrorKind::Stale) if the job is over.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "x": 0, "orders": ["=actions", "=delay 1"], "march": "=tween x 8 1" }"#)?;
    /// let (job, march) = (world.play(game, "orders", ())?.unwrap(), world.handle(game, "march")?);
    /// world.enqueue(job, march)?;
    /// world.frame(1.0)?;
    /// world.frame(1.0)?;
    /// assert_eq!(world.get::<f64>(game, "x")?, 8.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn enqueue(&mut self, job: Job, action: impl IntoValue) -> Result<()> {
        if self.is_taped() {
            return self.taped(Verb::Enqueue { job: job.0 }, &[], (action,));
        }
        self.0.entry(|world| {
            action.into_tree(world, jc_core::World::import).and_then(|action| jc_script::enqueue(world, job.0, action))
        })
    }

    /// Ends a job. Returns false if it was over.
    ///
    /// ```
    /// # use jc_runtime::{Schedule, World};
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// let job = world.schedule(game, "explode", (), Schedule::After(1.0), None)?;
    /// assert!(world.cancel(job)?);
    /// assert!(!world.cancel(job)?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn cancel(&mut self, job: Job) -> Result<bool> {
        if self.is_taped() {
            return self.taped(Verb::Cancel { job: job.0 }, &[], ());
        }
        Ok(self.0.entry(|world| jc_sched::cancel(world, job.0)))
    }

    /// Lets the script that waits on `ticket` go on, now. If its word has an output, that is `value`.
    /// Fails with [`ErrorKind::Stale`](crate::ErrorKind::Stale) if no script does any more.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.register_waiting_word("choice", true, |_, _, (), _| Ok(()))?;
    /// let game = world.start_json(r#"{ "door": "", "init": ["=fn", "choice !door"] }"#)?;
    /// let ticket = world.open_tickets()[0].ticket;
    /// world.finish_ticket(ticket, "left")?;
    /// assert_eq!(world.get_str(game, "door")?, "left");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn finish_ticket(&mut self, ticket: Ticket, value: impl IntoValue) -> Result<()> {
        if self.is_taped() {
            return self.taped_ticket(ticket, Ok(value.into_value()));
        }
        self.0.entry(|world| {
            value.into_tree(world, jc_core::World::import).and_then(|val| jc_sched::finish(world, ticket, Ok(val)))
        })
    }

    /// Ends the script that waits on `ticket` with `error`, which is logged with the place of its word.
    ///
    /// ```
    /// # use jc_runtime::{Error, ErrorKind, World};
    /// # let mut world = World::new();
    /// world.register_waiting_word("high_score", true, |_, _, (), _| Ok(()))?;
    /// world.start_json(r#"{ "init": ["=fn", "high_score print"] }"#)?;
    /// let ticket = world.open_tickets()[0].ticket;
    /// world.fail_ticket(ticket, Error::new(ErrorKind::Io, "the server is down"))?;
    /// assert_eq!(world.take_messages()[0].message(), "the server is down");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn fail_ticket(&mut self, ticket: Ticket, error: Error) -> Result<()> {
        if self.is_taped() {
            return self.taped_ticket(ticket, Err(error));
        }
        self.0.entry(|world| jc_sched::finish(world, ticket, Err(error)))
    }

    /// Whether a script still waits on `ticket`. If not, the host can drop the work.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.register_waiting_word("find_path", true, |_, _, (), _| Ok(()))?;
    /// let game = world.start_json(r#"{ "orc": { "init": ["=fn", "find_path print"] } }"#)?;
    /// let ticket = world.open_tickets()[0].ticket;
    /// assert!(world.is_ticket_wanted(ticket));
    /// world.delete(game, "orc")?;
    /// assert!(!world.is_ticket_wanted(ticket));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_ticket_wanted(&self, ticket: Ticket) -> bool {
        jc_sched::is_wanted(&self.0, ticket)
    }

    /// The tickets that scripts wait on, the oldest first.
    ///
    /// A load gives each a new ticket, and does not call its word again, since that may have changed the game already.
    /// So after a load, this says which dialogs to show again.
    ///
    /// ```
    /// # use jc_runtime::{LoadOptions, SaveHeader, World};
    /// # let mut world = World::new();
    /// world.register_waiting_word("say", false, |_, _, _: (String,), _| Ok(()))?;
    /// world.start_json(r#"{ "init": ["=fn", "'Halt!' say"] }"#)?;
    /// let save = world.save(&SaveHeader::default())?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(world.open_tickets()[0].inputs, ["Halt!".into()]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn open_tickets(&mut self) -> Vec<OpenTicket> {
        let (open, world) = (jc_sched::open_tickets(&self.0), &mut self.0);
        let export = |(ticket, owner, luggage): (Ticket, _, Vec<_>)| OpenTicket {
            ticket,
            word: luggage.first().and_then(|name| world.tree.text(*name)).unwrap_or_default().to_owned(),
            object: world.handle(owner),
            inputs: luggage.into_iter().skip(1).map(|input| world.export(input)).collect(),
        };
        open.into_iter().map(export).collect()
    }

    /// A sender, through which other threads post calls to this world.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "ping": 0, "pong": ["=fn ms", "$ms !ping"] }"#)?;
    /// let sender = world.sender();
    /// std::thread::spawn(move || sender.post(None, "GAME/pong", vec![35.into()])).join().unwrap()?;
    /// world.frame(0.1)?;
    /// assert_eq!(world.get::<i64>(game, "ping")?, 35);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn sender(&mut self) -> Sender {
        jc_sched::sender(&mut self.0)
    }
}
