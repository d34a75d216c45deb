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
///
/// ```
/// # use jc_runtime::{Scene, SceneOptions, World};
/// let mut options = SceneOptions::new(60.0)?;
/// (options.max_steps, options.queue) = (2, 256);
/// let mut scene = Scene::new(World::new(), options);
/// scene.advance(1.0)?;
/// assert_eq!(scene.viewer().read().0.step(), 2);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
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
///
/// ```
/// # use jc_runtime::{Kind, Scene, SceneOptions, World};
/// # let mut world = World::new();
/// world.start_json(r#"{ "ship": { "=": "component sprite", "x": 0, "update": ["=fn", "@x 2 + !x"] } }"#)?;
/// let mut scene = Scene::new(world, SceneOptions::new(60.0)?);
/// scene.publish("sprite", &[("x", Kind::Float)])?;
/// scene.run(3)?;
/// assert_eq!(scene.viewer().read().0.rows("sprite")?.current::<f64>(0)?, [6.0]);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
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
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// let scene = Scene::new(World::new(), SceneOptions::new(60.0)?);
    /// assert!(!scene.is_running());
    /// assert_eq!(scene.viewer().read().0.step(), 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn new(world: World, options: SceneOptions) -> Self {
        Self::with_clock(world, options, SystemClock::default())
    }

    /// The same on another clock. Each thread and each viewer gets a clone, and those should tell the same time.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use jc_runtime::{Clock, Scene, SceneOptions, World};
    /// # #[derive(Clone, Default)] struct FakeClock(Duration);
    /// # impl Clock for FakeClock {
    /// #   fn now(&mut self) -> Duration { self.0 }
    /// #   fn sleep(&mut self, time: Duration) { self.0 += time }
    /// # }
    /// // A `FakeClock` only adds up what it is told to sleep, so an hour passes at once.
    /// let mut scene = Scene::with_clock(World::new(), SceneOptions::new(1.0)?, FakeClock::default());
    /// scene.run(3600)?;
    /// assert_eq!(scene.viewer().read().0.time(), 3600.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::{Kind, Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "hero": { "hp": 9, "bar": { "=": "component bar" } } }"#)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.publish("bar", &[("&/&/hp", Kind::Int)])?;
    /// assert_eq!(scene.viewer().read().0.rows("bar")?.current::<i64>(0)?, [9]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn publish(&mut self, family: &str, columns: &[(&str, Kind)]) -> Result<()> {
        self.with_model(|model| model.add_family(family, columns))
    }

    /// Has `hook` called with the world and the step's number at the end of each step, before its frame is published.
    /// It runs on the model's thread, and may do all that a host can.
    ///
    /// ```
    /// # use std::sync::mpsc;
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// let (network, sent) = mpsc::channel();
    /// scene.after_step(move |world, step| Ok(_ = network.send((step, world.hash()?))))?;
    /// scene.advance(0.1)?;
    /// assert_eq!(sent.try_recv()?, (1, scene.with_world(World::hash)?));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn after_step(&mut self, hook: impl FnMut(&mut World, u64) -> Result<()> + Send + 'static) -> Result<()> {
        self.with_model(|model| {
            model.hooks.push(Box::new(hook));
            Ok(())
        })
    }

    /// Has `control` called `rate` times a second with the latest frame, to send commands as a new source.
    /// With no rate its thread never sleeps. If the scene is running, it begins at once.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "awake": false, "wake": ["=fn", "true !awake"] }"#)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.add_controller("ai", 10.0, |_frame, controller| controller.call(None, "GAME/wake", vec![]))?;
    /// scene.advance(0.1)?;
    /// assert!(scene.with_world(|world| world.get::<bool>(game, "awake"))?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use std::sync::mpsc;
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// let (screen, drawn) = mpsc::channel();
    /// scene.add_view("draw", None, move |frame, alpha| Ok(_ = screen.send((frame.step(), alpha))))?;
    /// scene.advance(0.25)?;
    /// assert_eq!(drawn.try_recv()?, (2, 0.5));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "awake": false, "wake": ["=fn", "true !awake"] }"#)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// let controller = scene.controller();
    /// std::thread::spawn(move || controller.call(None, "GAME/wake", vec![])).join().unwrap()?;
    /// scene.advance(0.1)?;
    /// assert!(scene.with_world(|world| world.get::<bool>(game, "awake"))?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn controller(&self) -> Controller {
        self.shared.queue.controller()
    }

    /// A new reader of frames, for a thread of the host's.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// let mut viewer = scene.viewer();
    /// scene.advance(0.3)?;
    /// assert_eq!(std::thread::spawn(move || viewer.read().0.step()).join().unwrap(), 3);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn viewer(&self) -> Viewer {
        self.shared.exchange.viewer((self.clock)())
    }

    /// Starts a thread for the model, and one for each controller and view.
    ///
    /// ```
    /// # use std::sync::mpsc;
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// let mut scene = Scene::new(World::new(), SceneOptions::new(60.0)?);
    /// let (model, steps) = mpsc::channel();
    /// scene.after_step(move |_, step| Ok(_ = model.send(step)))?;
    /// scene.start()?;
    /// assert!(steps.iter().take(3).eq([1, 2, 3]));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn start(&mut self) -> Result<()> {
        self.spawn(u64::MAX)
    }

    /// The same for just `steps` steps. It returns when they are done, as [`Scene::stop`] does.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// let mut scene = Scene::new(World::new(), SceneOptions::new(60.0)?);
    /// scene.run(3)?;
    /// assert_eq!((scene.viewer().read().0.step(), scene.is_running()), (3, false));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.advance(0.05)?;
    /// assert_eq!(scene.viewer().read().0.step(), 0);
    /// scene.advance(0.05)?;
    /// assert_eq!(scene.viewer().read().0.step(), 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::{SaveHeader, Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.start()?;
    /// let save = scene.with_world(|world| world.save(&SaveHeader::new("Autosave")))?;
    /// assert_eq!(SaveHeader::from_bytes(&save)?.title, "Autosave");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// assert!(!scene.is_running());
    /// scene.start()?;
    /// assert!(scene.is_running());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_running(&self) -> bool {
        self.shared.is_running.load(Ordering::Acquire)
    }

    /// What has stopped the threads, with the name of the part that it happened in, until [`Scene::stop`] returns it.
    ///
    /// ```
    /// # use jc_runtime::{Error, ErrorKind, Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.add_view("draw", 60.0, |_, _| Err(Error::new(ErrorKind::Io, "no display")))?;
    /// scene.start()?;
    /// while scene.is_running() { std::thread::yield_now() }
    /// assert_eq!(scene.failure().unwrap().message(), "`draw` failed: no display");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn failure(&self) -> Option<Error> {
        self.shared.failure()
    }

    /// How each part has spent its time: the model, and then the others in the order added. It never waits for a turn.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.add_view("draw", None, |_, _| Ok(()))?;
    /// scene.advance(0.3)?;
    /// let turns: Vec<_> = scene.timings().into_iter().map(|timing| (timing.name, timing.turns)).collect();
    /// assert_eq!(turns, [("model".into(), 3), ("draw".into(), 1)]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn timings(&self) -> Vec<Timing> {
        let parts = self.parts.iter().map(|(part, _)| &part.meter);
        std::iter::once(&self.shared.meter).chain(parts).map(|meter| meter.read()).collect()
    }

    /// Stops the threads, if there are any, and waits for the turns that are under way. Returns the error or panic that
    /// stopped them earlier, if one did. The scene can be started again, and commands that are waiting stay.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.start()?;
    /// scene.stop()?;
    /// assert!(!scene.is_running());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn stop(&mut self) -> Result<()> {
        self.refuse_own_thread()?;
        self.halt();
        self.shared.take_failure()
    }

    /// Stops the scene, and gives its world back. Fails only if a panic has left that half changed.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.advance(0.5)?;
    /// assert_eq!(scene.into_world()?.now(game)?, 0.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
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
