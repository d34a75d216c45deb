//! Objects that the host defines in native code: state groups, actions and tasks.

use jc_core::{Blueprint, Defs, Handle, Piece, Result, Route, Value};
use jc_script::HostFn;

use crate::extend::host_fn;
use crate::record::Verb;
use crate::{Inputs, IntoValue, Outputs, World};

/// An object as a file would write it, but with native methods. [`World::register_template`] makes a form of it, which
/// files can use, and override like any other data.
///
/// A method is given its `self`, which in a state is the owner. Keep what changes in members, so that it is in snapshots.
///
/// ```
/// # use jc_runtime::{Source, Template, World};
/// # let mut world = World::new();
/// let ground = Template::object().method("jump", |world, hero, ()| world.goto(hero, "move/air"));
/// let air = Template::object()
///     .method("enter", |world, hero, ()| world.set(hero, "vy", 9))
///     .listener("fall", "CLOCK/tick", |world, hero, (dt,): (f64,)| {
///         let vy: f64 = world.get(hero, "vy")?;
///         world.set(hero, "vy", vy - 30.0 * dt)
///     });
/// world.register_template("walker", Template::states("ground").child("ground", ground).child("air", air))?;
///
/// world.mount(Source::texts([("main.json", r#"{ "vy": 0, "move": "=walker" }"#)]))?;
/// let hero = world.start_game("main")?;
/// world.call(hero, "jump", ())?;
/// world.frame(0.1)?;
/// assert_eq!(world.get::<f64>(hero, "vy")?, 6.0);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[must_use]
pub struct Template {
    form: Option<String>,
    members: Vec<(String, Member)>,
    parameters: Vec<String>,
}

enum Member {
    Value(Value),
    /// With the path of an event, if it subscribes to one.
    Method(Option<String>, HostFn),
    Child(Template),
}

impl Template {
    /// A plain object: a state, or with `begin`, `update` or `end` an action.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// let shout = Template::object().method("begin", |world, action, ()| world.set(action, "actor/loud", true));
    /// world.register_template("shout", shout)?;
    /// let game = world.start_json(r#"{ "loud": false, "scene": ["=actions", "=shout"] }"#)?;
    /// world.call(game, "scene", ())?;
    /// assert!(world.get::<bool>(game, "loud")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn object() -> Self {
        Self { form: None, members: Vec::new(), parameters: Vec::new() }
    }

    /// A state group that begins in the state `initial`.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// let switch = Template::states("off").child("off", Template::object()).child("on", Template::object());
    /// world.register_template("switch", switch)?;
    /// let game = world.start_json(r#"{ "light": "=switch" }"#)?;
    /// assert_eq!(world.state(game, "light")?, Some("off"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn states(initial: &str) -> Self {
        Self { form: Some(format!("states {initial}")), ..Self::object() }
    }

    /// A background task. Give it a method `slice` that does a little of the work, and returns true once all is done.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// world.register_template("bake", Template::task().method("slice", |_, _, ()| Ok(true)))?;
    /// let game = world.start_json(r#"{ "light": "=bake" }"#)?;
    /// world.frame(0.1)?;
    /// assert_eq!(world.get_str(game, "light/status")?, "done");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn task() -> Self {
        Self { form: Some("task".to_owned()), ..Self::object() }
    }

    /// A component of `family`. Its members are that family's defaults.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// world.register_template("body", Template::component("body").value("mass", 1.0))?;
    /// let game = world.start_json(r#"{ "ball": "=body" }"#)?;
    /// let body = world.components(game, "body")?[0];
    /// assert_eq!(world.get::<f64>(body, "mass")?, 1.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn component(family: &str) -> Self {
        Self { form: Some(format!("component {family}")), ..Self::object() }
    }

    fn with(mut self, name: &str, member: Member) -> Self {
        self.members.push((name.to_owned(), member));
        self
    }

    /// Adds a member, such as `_NEEDS` or `priority`. It can be any value but a handle.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// world.register_template("gun", Template::object().value("ammo", 6).value("range", 20))?;
    /// let game = world.start_json(r#"{ "rifle": { "=": "gun", "range": "=mul 5" } }"#)?;
    /// assert_eq!(world.values::<i64>(game, "rifle")?, [6, 100]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn value(self, name: &str, value: impl IntoValue) -> Self {
        self.with(name, Member::Value(value.into_value()))
    }

    /// Has the form's next word or item set the member `name`. A file has to give it, unless this has such a member.
    /// Only the outermost template's parameters count.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// world.register_template("gun", Template::object().parameter("range").parameter("ammo").value("ammo", 6))?;
    /// let game = world.start_json(r#"{ "rifle": "=gun 100" }"#)?;
    /// assert_eq!((world.get(game, "rifle/range")?, world.get(game, "rifle/ammo")?), (100, 6));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn parameter(mut self, name: &str) -> Self {
        self.parameters.push(name.to_owned());
        self
    }

    /// Adds an object, such as a state.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// world.register_template("tank", Template::object().child("turret", Template::object().value("ammo", 6)))?;
    /// let game = world.start_json(r#"{ "enemy": "=tank" }"#)?;
    /// assert_eq!(world.get::<i64>(game, "enemy/turret/ammo")?, 6);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn child(self, name: &str, child: Self) -> Self {
        self.with(name, Member::Child(child))
    }

    /// Adds a method, as an `=fn` would.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// let load = |world: &mut World, gun, (rounds,): (u8,)| world.set(gun, "ammo", rounds);
    /// world.register_template("gun", Template::object().value("ammo", 0).method("load", load))?;
    /// let game = world.start_json(r#"{ "rifle": "=gun", "init": ["=fn", "( 6 ) .rifle/load"] }"#)?;
    /// assert_eq!(world.get::<i64>(game, "rifle/ammo")?, 6);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn method<I: Inputs, O: Outputs>(
        self,
        name: &str,
        body: impl Fn(&mut World, Handle, I) -> Result<O> + Send + Sync + 'static,
    ) -> Self {
        const { assert!(O::COUNT <= 1, "a method has at most one result") };
        self.with(name, Member::Method(None, host_fn(body)))
    }

    /// Adds a method that subscribes to the event at the path `event`, as an `=on` would.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// let measure = |world: &mut World, meter, (dt,): (f64,)| world.set(meter, "fps", 1.0 / dt);
    /// world.register_template("meter", Template::object().value("fps", 0).listener("tock", "CLOCK/tick", measure))?;
    /// let game = world.start_json(r#"{ "meter": "=meter" }"#)?;
    /// world.frame(0.25)?;
    /// assert_eq!(world.get::<f64>(game, "meter/fps")?, 4.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn listener<I: Inputs>(
        self,
        name: &str,
        event: &str,
        body: impl Fn(&mut World, Handle, I) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.with(name, Member::Method(Some(event.to_owned()), host_fn(body)))
    }

    /// Registers the methods, each under its path, which begins with `path`.
    fn into_blueprint(self, world: &mut jc_core::World, path: &str) -> Result<Blueprint> {
        let piece = |(name, member): (String, Member)| {
            let path = format!("{path}/{}", Route::escape(&name));
            let piece = match member {
                Member::Value(value) => Piece::Value(value),
                Member::Method(event, body) => {
                    jc_script::register_method(world, &path, event.as_deref(), body).map(|_| Piece::Method(path))?
                }
                Member::Child(child) => Piece::Object(child.into_blueprint(world, &path)?),
            };
            Ok((name, piece))
        };
        Ok(Blueprint { form: self.form, members: self.members.into_iter().map(piece).collect::<Result<_>>()? })
    }
}

impl World {
    /// Registers `template` as the form `name`: `"=NAME WORDS"`, `["=NAME", ITEMS]`, or `{"=": "NAME", …}` with members
    /// that are laid over it. Like any form, it has to be registered before a file that uses it is read.
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// world.register_template("gun", Template::object().parameter("ammo"))?;
    /// let game = world.start_json(r#"{ "a": "=gun 1", "b": ["=gun", 2], "c": { "=": "gun", "ammo": 3 } }"#)?;
    /// assert_eq!(["a/ammo", "b/ammo", "c/ammo"].map(|path| world.get(game, path)), [Ok(1), Ok(2), Ok(3)]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_template(&mut self, name: &str, mut template: Template) -> Result<()> {
        self.0.tree.defs.accept_name(name)?;
        let parameters = std::mem::take(&mut template.parameters);
        Defs::register_all_or_none(&mut self.0, |world| {
            let blueprint = template.into_blueprint(world, name)?;
            world.tree.defs.register_template(name, blueprint, parameters, |_, _| Ok(()))
        })
    }

    /// Makes what the template `name` defines, with no parent. It is the host's until it stores or releases it.
    /// The built-in ones, such as `delay`, `tween` and `preload`, can then have their parameters [`put`](World::put).
    ///
    /// ```
    /// # use jc_runtime::{Template, World};
    /// # let mut world = World::new();
    /// world.register_template("gun", Template::object().value("ammo", 6))?;
    /// let gun = world.create_from("gun")?;
    /// assert_eq!(world.get::<i64>(gun, "ammo")?, 6);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn create_from(&mut self, name: &str) -> Result<Handle> {
        if self.is_taped() {
            return self.taped(Verb::CreateFrom(name.into()), &[], ());
        }
        self.0.entry(|world| {
            let made = world.tree.defs.template(name).and_then(|def| world.tree.instantiate(def))?;
            world.hand_over(made)
        })
    }
}
