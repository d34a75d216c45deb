//! What a host writes to serve a family of components, and what that is given.

use jc_core::{Handle, Result, Value, Why};
use jc_scene::Row;

use crate::{View, World};

/// Native code that serves a family: physics for bodies, say.
///
/// It is told who has joined and left before any of its hooks runs, so a hook may spawn and destroy. Neither it nor its
/// data is game state: keep what has to be saved in members. An error in a hook is logged, and the step goes on.
///
/// ```
/// # use jc_runtime::{Components, Handle, Result, Subsystem, View, Why, World};
/// # let mut world = World::new();
/// struct Gravity;
/// impl Subsystem for Gravity {
///     type Data = f64;
///     fn attach(&mut self, world: &mut View, body: Handle, _: Why) -> Result<f64> { world.get(body, "mass") }
///     fn update(&mut self, world: &mut World, bodies: &mut Components<f64>, _: f64) -> Result<()> {
///         bodies.awake().try_for_each(|(body, mass)| world.set(body, "force", *mass * -10.0))
///     }
/// }
/// world.register_subsystem("body", Gravity)?;
/// let game = world.start_json(r#"{ "ball": { "=": "component body", "mass": 2, "force": 0 } }"#)?;
/// world.frame(0.1)?;
/// assert_eq!(world.get::<f64>(game, "ball/force")?, -20.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[allow(unused_variables)]
pub trait Subsystem: Send + 'static {
    /// What it keeps for each component.
    type Data: Send + 'static;

    /// In each phase, a lower number comes first, and equal ones in the order registered.
    ///
    /// ```
    /// # use jc_runtime::{Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// struct Layer(i32);
    /// impl Subsystem for Layer {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(()) }
    ///     fn order(&self) -> i32 { self.0 }
    /// }
    /// world.register_subsystem("sprite", Layer(5))?;
    /// world.register_subsystem("sprite", Layer(-5))?;
    /// assert_eq!(world.subsystem::<Layer>()?.0, -5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    fn order(&self) -> i32 {
        0
    }

    /// A component has joined. If this fails, the subsystem does without it.
    fn attach(&mut self, world: &mut View, component: Handle, why: Why) -> Result<Self::Data>;

    /// A component has left, and its handle may be stale.
    ///
    /// ```
    /// # use jc_runtime::{Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// struct Mixer { stopped: Vec<(String, Why)> }
    /// impl Subsystem for Mixer {
    /// #   type Data = String;
    ///     fn attach(&mut self, world: &mut View, sound: Handle, _: Why) -> Result<String> { world.get(sound, "file") }
    ///     fn detach(&mut self, file: String, why: Why) { self.stopped.push((file, why)) }
    /// }
    /// # let game = world.start_json(r#"{ "hum": { "=": "component sound", "file": "hum.wav" } }"#)?;
    /// # world.register_subsystem("sound", Mixer { stopped: Vec::new() })?;
    /// world.delete(game, "hum")?;
    /// assert_eq!(world.subsystem::<Mixer>()?.stopped, [("hum.wav".to_owned(), Why::Stop)]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    fn detach(&mut self, data: Self::Data, why: Why) {}

    /// In each step of the main timer, before the components' `update` methods.
    ///
    /// ```
    /// # use jc_runtime::{Components, Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Wind;
    /// impl Subsystem for Wind {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(()) }
    ///     fn pre_update(&mut self, world: &mut World, sails: &mut Components<()>, _: f64) -> Result<()> {
    ///         sails.awake().try_for_each(|(sail, ())| world.set(sail, "wind", 3))
    ///     }
    /// }
    /// # world.register_subsystem("sail", Wind)?;
    /// let main = r#"{ "=": "component sail", "wind": 0, "x": 0, "update": ["=fn", "@x @wind + !x"] }"#;
    /// let game = world.start_json(main)?;
    /// # world.frame(0.1)?;
    /// assert_eq!(world.get::<i64>(game, "x")?, 3);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    fn pre_update(
        &mut self,
        world: &mut World,
        components: &mut Components<'_, Self::Data>,
        seconds: f64,
    ) -> Result<()> {
        Ok(())
    }

    /// After those, and before the triggers.
    fn update(&mut self, world: &mut World, components: &mut Components<'_, Self::Data>, seconds: f64) -> Result<()> {
        Ok(())
    }

    /// After the triggers.
    ///
    /// ```
    /// # use jc_runtime::{Components, Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Fence;
    /// impl Subsystem for Fence {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(()) }
    ///     fn post_update(&mut self, world: &mut World, sheep: &mut Components<()>, _: f64) -> Result<()> {
    ///         sheep.awake().try_for_each(|(one, ())| world.get(one, "x").and_then(|x| world.set(one, "x", 5.min(x))))
    ///     }
    /// }
    /// # world.register_subsystem("sheep", Fence)?;
    /// let game = world.start_json(r#"{ "=": "component sheep", "x": 0, "update": ["=fn", "@x 100 + !x"] }"#)?;
    /// # world.frame(0.1)?;
    /// assert_eq!(world.get::<i64>(game, "x")?, 5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    fn post_update(
        &mut self,
        world: &mut World,
        components: &mut Components<'_, Self::Data>,
        seconds: f64,
    ) -> Result<()> {
        Ok(())
    }

    /// Whether it wants the events of this type that [`World::tell_subsystems`] sends.
    ///
    /// ```
    /// # use jc_runtime::{Handle, Result, Subsystem, View, Why};
    /// # struct Mixer;
    /// impl Subsystem for Mixer {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(()) }
    ///     fn hears(&self, event: &str) -> bool { matches!(event, "impact" | "splash") }
    /// }
    /// assert!(Mixer.hears("impact") && !Mixer.hears("level_up"));
    /// ```
    fn hears(&self, event: &str) -> bool {
        false
    }

    /// Such an event, once the hook that sent it has returned.
    ///
    /// ```
    /// # use jc_runtime::{Components, Handle, Result, Subsystem, Value, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Mixer { heard: Vec<Value> }
    /// impl Subsystem for Mixer {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(()) }
    /// #   fn update(&mut self, world: &mut World, _: &mut Components<()>, _: f64) -> Result<()> {
    /// #       world.tell_subsystems("impact", (0.8,))
    /// #   }
    ///     fn hears(&self, event: &str) -> bool { event == "impact" }
    ///     fn hear(&mut self, _: &mut World, _: &mut Components<()>, _: &str, arguments: &[Value]) -> Result<()> {
    ///         Ok(self.heard.extend_from_slice(arguments))
    ///     }
    /// }
    /// # world.register_subsystem("sound", Mixer { heard: Vec::new() })?;
    /// world.frame(0.1)?; // A hook tells of an impact of 0.8.
    /// assert_eq!(world.subsystem::<Mixer>()?.heard, [Value::Float(0.8)]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    fn hear(
        &mut self,
        world: &mut World,
        components: &mut Components<'_, Self::Data>,
        event: &str,
        arguments: &[Value],
    ) -> Result<()> {
        Ok(())
    }
}

/// A component's lasting id, and its handle and data unless it has left.
pub(super) type Slot<D> = (i64, Option<(Handle, D)>);

/// A subsystem's components, side by side in memory, in the order of their lasting ids.
///
/// ```
/// # use jc_runtime::{Components, Handle, Result, Subsystem, View, Why, World};
/// # let mut world = World::new();
/// # struct Census { all: usize, awake: usize }
/// # impl Subsystem for Census {
/// #   type Data = ();
/// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(()) }
/// fn update(&mut self, _: &mut World, mobs: &mut Components<()>, _: f64) -> Result<()> {
///     (self.all, self.awake) = (mobs.all().count(), mobs.awake().count());
///     Ok(())
/// }
/// # }
/// # world.register_subsystem("mob", Census { all: 0, awake: 0 })?;
/// let main = r#"{ "a": { "=": "component mob" }, "b": { "=": "component mob" }, "init": ["=fn", "@b disable"] }"#;
/// world.start_json(main)?;
/// world.frame(0.1)?;
/// assert!(matches!(world.subsystem()?, Census { all: 2, awake: 1 }));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct Components<'a, D> {
    pub(super) slots: &'a mut [Slot<D>],
    pub(super) awake: &'a [Row],
}

impl<D> Components<'_, D> {
    /// Those that were awake and enabled when the step began. One may have been removed since this hook was called.
    pub fn awake(&mut self) -> impl Iterator<Item = (Handle, &mut D)> {
        let mut rest = &mut *self.slots;
        self.awake.iter().filter_map(move |row| {
            let is_before = |(id, _): &Slot<D>| *id < row.id;
            let passed = if rest.first().is_some_and(is_before) { rest.partition_point(is_before) } else { 0 };
            rest = &mut std::mem::take(&mut rest)[passed..];
            rest.first().filter(|(id, _)| *id == row.id)?;
            rest.split_off_first_mut()?.1.as_mut().map(|(handle, data)| (*handle, data))
        })
    }

    /// All of them.
    pub fn all(&mut self) -> impl Iterator<Item = (Handle, &mut D)> {
        self.slots.iter_mut().filter_map(|(_, slot)| slot.as_mut()).map(|(handle, data)| (*handle, data))
    }

    /// The data of the one with this lasting id.
    ///
    /// ```
    /// # use jc_runtime::{Components, Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Hits { id: i64, mass: Option<f64> }
    /// # impl Subsystem for Hits {
    /// #   type Data = f64;
    /// #   fn attach(&mut self, world: &mut View, body: Handle, _: Why) -> Result<f64> { world.get(body, "mass") }
    /// fn update(&mut self, _: &mut World, masses: &mut Components<f64>, _: f64) -> Result<()> {
    ///     Ok(self.mass = masses.by_id(self.id).copied())
    /// }
    /// # }
    /// let ball = world.start_json(r#"{ "=": "component body", "mass": 2 }"#)?;
    /// # let id = world.id(ball)?;
    /// # world.register_subsystem("body", Hits { id, mass: None })?;
    /// # world.frame(0.1)?;
    /// assert_eq!(world.subsystem::<Hits>()?.mass, Some(2.0));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn by_id(&mut self, id: i64) -> Option<&mut D> {
        let found = self.slots.binary_search_by_key(&id, |(id, _)| *id).ok()?;
        self.slots[found].1.as_mut().map(|(_, data)| data)
    }
}
