//! A scene, as its host holds it.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread::JoinHandle;

use jc_core::{Error, ErrorKind, Kind, Result};
use jc_scene::threads::{Controller, Frame, Pace, Phase, Time, Timing, Viewer};
use jc_sched::{Clock, SystemClock};

use super::model::Model;
use super::part::{Paced, Part, Work};
use super::shared::Shared;
use super::threads;
use crate::World;

/// How a scene keeps time. Start from [`SceneOptions::new`] and change what you need.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneOptions {
    pub(super) pace: Pace,
    /// How many steps a model that is late makes up for, at least 1. The game loses the time beyond. 8 by default, as
    /// for a timer.
    pub max_steps: u32,
    /// How many commands can be waiting. 4096 by default: far more than a step's worth.
    pub queue: usize,
}

impl SceneOptions {
    /// For a model that runs `rate` steps a second.
    pub fn new(rate: f64) -> Result<Self> {
        Ok(Self { pace: Pace::new(Some(rate))?, max_steps: 8, queue: 4096 })
    }
}

/// A world that runs in fixed steps, with controllers that send it commands and views that read its frames.
///
/// [`Scene::start`] gives each of them a thread, and [`Scene::advance`] runs them all on the caller's. The world cannot
/// tell which. Dropping a scene stops it.
pub struct Scene {
    shared: Arc<Shared>,
    options: SceneOptions,
    clock: Box<dyn Fn() -> Box<dyn Clock> + Send>,
    parts: Vec<Paced>,
    threads: Vec<JoinHandle<()>>,
    /// For `advance`: the sum of what it has been given, when the model is due in that time, and what times the turns.
    time: Time,
    pace: Pace,
    stopwatch: Box<dyn Clock>,
}

impl fmt::Debug for Scene {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Scene").field("is_running", &self.is_running()).finish_non_exhaustive()
    }
}

impl Scene {
    /// A scene around `world`, on the system's clock. Nothing runs yet.
    pub fn new(world: World, options: SceneOptions) -> Self {
        Self::with_clock(world, options, SystemClock::default())
    }

    /// The same on another clock. Each thread and each viewer gets a clone, and those should tell the same time.
    pub fn with_clock(world: World, options: SceneOptions, clock: impl Clock + Clone + 'static) -> Self {
        Self {
            shared: Arc::new(Shared::new(world, options.queue)),
            stopwatch: Box::new(clock.clone()),
            clock: Box::new(move || Box::new(clock.clone())),
            parts: Vec::new(),
            threads: Vec::new(),
            time: Time::default(),
            pace: options.pace.starting(Time::default(), 1),
            options,
        }
    }

    /// Has each frame hold the ids, bounds and cubes of a family, and these of its members, beginning with one now.
    ///
    /// A column is a path from the component, and [`Kind::Bool`], [`Kind::Int`], [`Kind::Float`], [`Kind::V2`] or
    /// [`Kind::V3`]. A component that has no such member fails this call, or the step in which it appears.
    pub fn publish(&mut self, family: &str, columns: &[(&str, Kind)]) -> Result<()> {
        self.with_model(|model| model.add_family(family, columns))
    }

    /// Has `hook` called with the world and the step's number at the end of each step, before its frame is published.
    /// It runs on the model's thread, and may do all that a host can.
    pub fn after_step(&mut self, hook: impl FnMut(&mut World, u64) -> Result<()> + Send + 'static) -> Result<()> {
        self.with_model(|model| {
            model.hooks.push(Box::new(hook));
            Ok(())
        })
    }

    /// Has `control` called `rate` times a second with the latest frame, to send commands as a new source.
    /// With no rate its thread never sleeps. If the scene is running, it begins at once.
    pub fn add_controller(
        &mut self,
        name: &str,
        rate: impl Into<Option<f64>>,
        control: impl FnMut(&Frame, &Controller) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.add(name, rate.into(), Work::Control(self.controller(), Box::new(control)))
    }

    /// Has `view` called `rate` times a second with what [`Viewer::read`] gives. With no rate its thread never sleeps,
    /// for a view that waits for the display. If the scene is running, it begins at once.
    pub fn add_view(
        &mut self,
        name: &str,
        rate: impl Into<Option<f64>>,
        view: impl FnMut(&Frame, f32) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.add(name, rate.into(), Work::View(Box::new(view)))
    }

    fn add(&mut self, name: &str, rate: Option<f64>, work: Work) -> Result<()> {
        if self.timings().iter().any(|timing| timing.name == name) {
            return Err(Error::new(ErrorKind::Invalid, format!("the scene has a part named `{name}` already")));
        }
        let (pace, part) = (Pace::new(rate)?.starting(self.time, 0), Arc::new(Part::new(name, self.viewer(), work)));
        if self.is_running() {
            self.threads.push(threads::part(self.shared.clone(), (self.clock)(), part.clone(), pace)?);
        }
        self.parts.push((part, pace));
        Ok(())
    }

    /// A new source of commands, for a thread of the host's.
    pub fn controller(&self) -> Controller {
        self.shared.queue.controller()
    }

    /// A new reader of frames, for a thread of the host's.
    pub fn viewer(&self) -> Viewer {
        self.shared.exchange.viewer((self.clock)())
    }

    /// Starts a thread for the model, and one for each controller and view.
    pub fn start(&mut self) -> Result<()> {
        self.spawn(u64::MAX)
    }

    /// The same for just `steps` steps. It returns when they are done, as [`Scene::stop`] does.
    pub fn run(&mut self, steps: u64) -> Result<()> {
        self.spawn(steps)?;
        self.join();
        self.shared.take_failure()
    }

    fn spawn(&mut self, steps: u64) -> Result<()> {
        self.be_idle()?;
        self.with_model(Model::show_jump)?;
        self.shared.is_running.store(true, Ordering::Release);
        let (shared, clock) = (|| self.shared.clone(), &self.clock);
        let parts = self.parts.iter().map(|(part, pace)| threads::part(shared(), clock(), part.clone(), *pace));
        let model = std::iter::once_with(|| threads::model(shared(), clock(), self.options.clone(), steps));
        let started = parts.chain(model).try_for_each(|thread| thread.map(|thread| self.threads.push(thread)));
        started.inspect_err(|_| self.halt())
    }

    /// Lets `seconds` pass, and runs on this thread what has come due: each step after the controllers that are due by
    /// then, and last the views. A controller or view with no rate runs at each of those chances.
    ///
    /// An error or a panic in one of them ends the call, and is returned.
    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.be_idle()?;
        self.time = self.time.after(seconds)?;
        let mut has_stepped = false;
        while let Some((due, skipped)) = self.pace.take(self.time, self.options.max_steps) {
            self.run_parts(false, due)?;
            let (shared, seconds, phase) = (&self.shared, self.pace.seconds(), Phase::At(self.pace.alpha(self.time)));
            let step = || shared.with_model(|model| model.step(&shared.queue, seconds, phase));
            shared.turn(&shared.meter, &mut *self.stopwatch, skipped, step);
            shared.take_failure()?;
            has_stepped = true;
        }
        if !has_stepped {
            self.run_parts(false, self.time)?;
        }
        self.shared.exchange.set_phase(Phase::At(self.pace.alpha(self.time)));
        self.run_parts(true, self.time)
    }

    fn run_parts(&mut self, views: bool, now: Time) -> Result<()> {
        for (part, pace) in self.parts.iter_mut().filter(|(part, _)| part.is_view == views) {
            if let Some((_, skipped)) = pace.take(now, 1) {
                self.shared.turn(&part.meter, &mut *self.stopwatch, skipped, || part.turn());
                self.shared.take_failure()?;
            }
        }
        Ok(())
    }

    /// Gives `visit` the world, on this thread, between two steps: to save, load, reload or anything else.
    /// The model waits meanwhile, and views go on. Fails if a panic has left the world half changed.
    pub fn with_world<T>(&mut self, visit: impl FnOnce(&mut World) -> Result<T>) -> Result<T> {
        self.with_model(|model| {
            let result = visit(&mut model.world);
            // The visit has had its effect, so this is not its error. The next step meets the same one, and reports it.
            _ = model.show_jump();
            result
        })
    }

    fn with_model<T>(&mut self, work: impl FnOnce(&mut Model) -> Result<T>) -> Result<T> {
        self.refuse_own_thread().and_then(|()| self.shared.with_model(work))
    }

    /// Whether its threads are running. They stop by themselves at the first error or panic in any of them.
    pub fn is_running(&self) -> bool {
        self.shared.is_running.load(Ordering::Acquire)
    }

    /// What has stopped the threads, with the name of the part that it happened in, until [`Scene::stop`] returns it.
    pub fn failure(&self) -> Option<Error> {
        self.shared.failure()
    }

    /// How each part has spent its time: the model, and then the others in the order added. It never waits for a turn.
    pub fn timings(&self) -> Vec<Timing> {
        let parts = self.parts.iter().map(|(part, _)| &part.meter);
        std::iter::once(&self.shared.meter).chain(parts).map(|meter| meter.read()).collect()
    }

    /// Stops the threads, if there are any, and waits for the turns that are under way. Returns the error or panic that
    /// stopped them earlier, if one did. The scene can be started again, and commands that are waiting stay.
    pub fn stop(&mut self) -> Result<()> {
        self.refuse_own_thread()?;
        self.halt();
        self.shared.take_failure()
    }

    /// Stops the scene, and gives its world back. Fails only if a panic has left that half changed.
    pub fn into_world(mut self) -> Result<World> {
        self.refuse_own_thread()?;
        self.halt();
        self.shared.take_model().map(|model| model.world).map_err(|broken| self.failure().unwrap_or(broken))
    }

    /// Fails while the threads run, and with a failure that the host has not been given yet.
    fn be_idle(&mut self) -> Result<()> {
        if self.is_running() {
            return Err(
                Error::new(ErrorKind::Invalid, "the scene is running on its own threads").with_help("stop it first")
            );
        }
        self.stop()
    }

    /// Such a thread would wait for itself.
    fn refuse_own_thread(&self) -> Result<()> {
        match threads::is_own(&self.shared) {
            true => Err(Error::new(ErrorKind::Busy, "this cannot be done from one of the scene's own threads")),
            false => Ok(()),
        }
    }

    pub(super) fn ask_to_stop(&self) {
        self.shared.is_running.store(false, Ordering::Release);
    }

    fn halt(&mut self) {
        self.ask_to_stop();
        self.join();
    }

    fn join(&mut self) {
        // If one of them has dropped the scene, they are left to end by themselves. Each catches its own panics.
        let can_wait = !threads::is_own(&self.shared);
        self.threads.drain(..).filter(|_| can_wait).for_each(|thread| _ = thread.join());
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        self.halt();
        self.shared.queue.close();
    }
}
