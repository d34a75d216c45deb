//! Commands on their way from controllers to the model.

use std::sync::Arc;

use jc_core::{Error, ErrorKind, Handle, Path, Result, Value};
use jc_sched::{Message, method_path};
use parking_lot::Mutex;

use crate::input::check_input;

/// What a controller asks for.
pub enum Order {
    /// A raw input, and its value.
    Input(String, f64),
    /// That all inputs be let go.
    ReleaseInputs,
    /// A call.
    Call(Message),
    /// A call whose path starts at the object with a lasting id.
    CallId(i64, Path, Vec<Value>),
}

struct Waiting {
    /// The step, the source and the sequence.
    place: (u64, u32, u64),
    order: Order,
}

struct State {
    waiting: Vec<Waiting>,
    /// The first step that has not taken its commands.
    next_step: u64,
    sequence: u64,
    sources: u32,
    is_closed: bool,
}

/// The commands of steps that have not begun.
pub struct Queue {
    state: Mutex<State>,
    capacity: usize,
}

impl Queue {
    /// One in which `capacity` commands can wait.
    pub fn new(capacity: usize) -> Self {
        let state = State { waiting: Vec::new(), next_step: 1, sequence: 0, sources: 0, is_closed: false };
        Self { state: Mutex::new(state), capacity }
    }

    /// A new source, whose commands come after those of all earlier ones.
    pub fn controller(self: &Arc<Self>) -> Controller {
        let mut state = self.state.lock();
        state.sources = state.sources.saturating_add(1);
        Controller { queue: self.clone(), source: state.sources, step: None }
    }

    /// Adds the commands of `step` to `orders`, in their order. No more are taken for it.
    pub fn take(&self, step: u64, orders: &mut Vec<Order>) {
        let mut state = self.state.lock();
        state.next_step = step + 1;
        state.waiting.sort_unstable_by_key(|waiting| waiting.place);
        let due = state.waiting.partition_point(|waiting| waiting.place.0 <= step);
        orders.extend(state.waiting.drain(..due).map(|waiting| waiting.order));
    }

    /// Refuses all further commands, and drops those that wait.
    pub fn close(&self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        let waiting = std::mem::take(&mut state.waiting);
        // Dropping a native value runs the host's code, which must not find the lock taken.
        drop((state, waiting));
    }
}

/// Sends commands to a scene, from any thread.
///
/// They are carried out at the start of a step: by source, in the order in which the scene made its controllers, and
/// then in the order sent. A clone is the same source.
///
/// Sending never waits for a step. It fails with [`ErrorKind::Limit`] if the queue is full, and with
/// [`ErrorKind::Stale`] if the scene is gone. An error in the command itself goes to the world's log.
///
/// ```
/// # use jc_runtime::{Controller, Scene, SceneOptions, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "log": "", "say": ["=fn text", "@log $text concat !log"] }"#)?;
/// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
/// let (player, ai): (Controller, Controller) = (scene.controller(), scene.controller());
/// ai.call(None, "GAME/say", vec!["b".into()])?;
/// player.call(None, "GAME/say", vec!["a".into()])?;
/// scene.advance(0.1)?;
/// assert_eq!(scene.into_world()?.get_str(game, "log")?, "ab");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Controller {
    queue: Arc<Queue>,
    source: u32,
    step: Option<u64>,
}

impl std::fmt::Debug for Controller {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Controller").field("source", &self.source).field("step", &self.step).finish_non_exhaustive()
    }
}

impl Controller {
    /// The same source, sending for `step` in place of the next one. The first step is 1.
    /// Once that step has begun, sending fails with [`ErrorKind::Stale`].
    ///
    /// ```
    /// # use jc_runtime::{ErrorKind, Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "when": 0, "jump": ["=fn", "now !when"] }"#)?;
    /// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.controller().at_step(6).call(None, "GAME/jump", vec![])?;
    /// scene.advance(0.8)?;
    /// assert_eq!(scene.controller().at_step(6).call(None, "GAME/jump", vec![]).unwrap_err().kind(), ErrorKind::Stale);
    /// assert_eq!(scene.into_world()?.get::<f64>(game, "when")?, 0.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn at_step(&self, step: u64) -> Self {
        Self { step: Some(step), ..self.clone() }
    }

    /// Sends a raw input, for the world's bindings.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "jumps": 0, "jump": ["=fn", "@jumps 1 + !jumps"],
    ///     "keys": { "=": "component input", "commands": { "jump": "key/space" } } }"#)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.controller().input("key/space", 1.0)?;
    /// scene.advance(0.1)?;
    /// assert_eq!(scene.into_world()?.get::<i64>(game, "jumps")?, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn input(&self, name: &str, value: f64) -> Result<()> {
        check_input(name, value).and_then(|()| self.send(Order::Input(name.to_owned(), value)))
    }

    /// Has the world let go of every input that is held.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "speed": 0, "walk": ["=fn amount", "$amount !speed"],
    ///     "keys": { "=": "component input", "commands": { "walk": { "on": "change", "inputs": "key/d" } } } }"#)?;
    /// world.input("key/d", 1.0)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.controller().release_inputs()?;
    /// scene.advance(0.1)?;
    /// assert_eq!(scene.into_world()?.get::<f64>(game, "speed")?, 0.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn release_inputs(&self) -> Result<()> {
        self.send(Order::ReleaseInputs)
    }

    /// Sends a call of the method at `path`, which starts at `from`, or at `ROOT` if that is `None`.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "speed": 0, "thrust": ["=fn speed", "$speed !speed"] }"#)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.controller().call(Some(game), "thrust", vec![2.into()])?;
    /// scene.advance(0.1)?;
    /// assert_eq!(scene.into_world()?.get::<i64>(game, "speed")?, 2);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn call(&self, from: Option<Handle>, path: &str, arguments: Vec<Value>) -> Result<()> {
        self.send(Order::Call(Message { from, path: method_path(path)?, arguments }))
    }

    /// The same from the object with a lasting id, such as a row of a frame. If that has been removed by then, which a
    /// controller cannot know, the call is dropped.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let main = r#"{ "lamp": { "=": "component lamp", "lit": false, "on": ["=fn", "true !lit"] } }"#;
    /// let game = world.start_json(main)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// scene.publish("lamp", &[])?;
    /// let id = scene.viewer().read().0.rows("lamp")?.ids()[0];
    /// scene.controller().call_id(id, "on", vec![])?;
    /// scene.advance(0.1)?;
    /// assert!(scene.into_world()?.get::<bool>(game, "lamp/lit")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn call_id(&self, id: i64, path: &str, arguments: Vec<Value>) -> Result<()> {
        self.send(Order::CallId(id, method_path(path)?, arguments))
    }

    fn send(&self, order: Order) -> Result<()> {
        let mut state = self.queue.state.lock();
        let step = self.step.unwrap_or(state.next_step);
        if state.is_closed {
            return Err(Error::new(ErrorKind::Stale, "the scene is gone"));
        }
        if step < state.next_step {
            let message = format!("it is too late for step {step}: the next is {}", state.next_step);
            return Err(Error::new(ErrorKind::Stale, message));
        }
        if state.waiting.len() >= self.queue.capacity {
            return Err(Error::new(ErrorKind::Limit, "the scene's queue of commands is full"));
        }
        state.sequence += 1;
        let place = (step, self.source, state.sequence);
        state.waiting.push(Waiting { place, order });
        Ok(())
    }
}
