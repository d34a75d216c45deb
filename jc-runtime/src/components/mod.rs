//! Components, their places, and their part of a step.

mod hooks;
mod query;
mod subsystem;

use std::sync::Arc;

use jc_core::{Handle, Intent, Result, Val, ZoneKind};
use jc_scene::{Cubes, Shape};
use jc_script::{HostFn, HostWord, WordInfo};

pub use self::hooks::{Components, Subsystem};
pub use self::query::{Query, RowChanges};
pub(crate) use self::subsystem::Subsystems;
use crate::path::node_of;
use crate::{Type, World};

/// What marks a component.
#[derive(Clone, Default)]
struct Mark {
    name: String,
}

/// A component that a search has found.
///
/// ```
/// # use jc_runtime::{Found, Shape, V3, World};
/// # let mut world = World::new();
/// let main = r#"{ "transform": { "=": "transform", "pos": "=v3 3 4 0" }, "loot": { "=": "component loot" } }"#;
/// let game = world.start_json(main)?;
/// let found: Found = world.search("loot", &Shape::Sphere { center: V3::default(), radius: 10.0 })[0];
/// assert_eq!((found.distance, found.detail), (5.0, 0));
/// assert_eq!(found.component, world.handle(game, "loot")?);
/// assert_eq!(world.by_id(found.id), Some(found.component));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The component.
    pub component: Handle,
    /// Its lasting id.
    pub id: i64,
    /// From the shape's middle or eye to the nearest point of the component.
    pub distance: f32,
    /// The level of detail for that distance, from 0.
    pub detail: u32,
}

/// All the built-in words.
///
/// ```
/// # use jc_runtime::built_in_words;
/// let completions: Vec<&str> = built_in_words().map(|word| word.name).filter(|name| name.starts_with("sw")).collect();
/// assert_eq!(completions, ["swap"]);
/// ```
pub fn built_in_words() -> impl Iterator<Item = WordInfo> {
    jc_script::built_in_words()
        .chain(jc_scene::WORDS.iter().map(|&(name, effect, doc, _)| WordInfo::new(name, effect, doc)))
}

pub(crate) fn install(world: &mut jc_core::World) -> Result<()> {
    jc_scene::install(world, |world, attacher| {
        let (world, mark) = (World::wrap(world), Type::<Mark>::new(jc_scene::MARK.1).with_default());
        world.register_type(mark.field("name", |mark| &mark.name, |mark| &mut mark.name).with_attacher(attacher))?;
        world.native(Mark::default())
    })?;
    for &(name, effect, _, run) in jc_scene::WORDS {
        let inputs = effect.split_whitespace().take_while(|part| *part != "--").count() as u8;
        let body: HostFn = Arc::new(move |world, call, _| {
            let inputs = smallvec::SmallVec::<[Val; 3]>::from_slice(&world.stack[call.args..][..call.count]);
            run(world, &inputs).map(|result| world.push(result))
        });
        jc_script::register_word(world, name, HostWord { inputs, outputs: 1, waits: false, body })?;
    }
    jc_script::adopt_words(world);
    jc_sched::set_end_of_step(world, step);
    Ok(())
}

fn step(world: &mut jc_core::World, seconds: f64) {
    if !jc_scene::is_used(world) {
        return;
    }
    world.zone(ZoneKind::Phase, "components", |world| {
        jc_scene::begin_step(world);
        subsystem::run(world, subsystem::Phase::Pre, seconds);
        jc_scene::update(world, seconds);
        subsystem::run(world, subsystem::Phase::Update, seconds);
        world.zone(ZoneKind::Phase, "triggers", jc_scene::sense);
        subsystem::run(world, subsystem::Phase::Post, seconds);
    });
}

impl World {
    /// The object that holds `component`, as a member or in a list that is one.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "guns": [{ "=": "component gun" }] }"#)?;
    /// let gun = world.handle(game, "guns/0")?;
    /// assert_eq!(world.owner(gun)?, Some(game));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn owner(&mut self, component: Handle) -> Result<Option<Handle>> {
        let component = node_of(&mut self.0, component, Intent::Look)?;
        Ok(jc_scene::owner(&self.0.tree, component).map(|owner| self.0.handle(owner)))
    }

    /// The components of a family that `object` holds, in order.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "left": { "=": "component gun" }, "hull": { "=": "component body" } }"#)?;
    /// assert_eq!(world.components(game, "gun")?, [world.handle(game, "left")?]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn components(&mut self, object: Handle, family: &str) -> Result<Vec<Handle>> {
        let object = node_of(&mut self.0, object, Intent::Look)?;
        let (found, _) = jc_scene::components(&mut self.0.tree, object, family);
        Ok(found.into_iter().map(|component| self.0.handle(component)).collect())
    }

    /// Gives `object` a copy of the component `source` as its member `id`, in place of any other, and starts that if the
    /// object is started. [`World::destroy`] removes it again.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "laser": { "=": "component gun", "ammo": 6 }, "ship": {} }"#)?;
    /// let (ship, laser) = (world.handle(game, "ship")?, world.handle(game, "laser")?);
    /// world.add_component(ship, "left", laser)?;
    /// assert_eq!(world.get::<i64>(ship, "left/ammo")?, 6);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn add_component(&mut self, object: Handle, id: &str, source: Handle) -> Result<Handle> {
        let (holder, original) =
            (node_of(&mut self.0, object, Intent::Look)?, node_of(&mut self.0, source, Intent::Look)?);
        jc_scene::expect_component(&mut self.0.tree, original)?;
        let (is_started, copy) = (self.0.tree.flags(holder).has(jc_core::Flags::STARTED), self.copy(source)?);
        self.put(object, format!("&/{}", jc_core::Route::escape(id)), copy).inspect_err(|_| _ = self.destroy(copy))?;
        if is_started { self.start(copy, ()).map(|()| copy) } else { Ok(copy) }
    }

    /// From the space of `object`, or of a component's owner, to the world's: through its `transform`, and those of the
    /// objects around it. A point `p` goes to `row · (p, 1)` for each of the three rows.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let main = r#"{ "transform": { "=": "transform", "pos": "=v3 5 6 7", "scale": "=v3 2 2 2" } }"#;
    /// let game = world.start_json(main)?;
    /// assert_eq!(world.world_matrix(game)?, [[2.0, 0.0, 0.0, 5.0], [0.0, 2.0, 0.0, 6.0], [0.0, 0.0, 2.0, 7.0]]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn world_matrix(&mut self, object: Handle) -> Result<[[f32; 4]; 3]> {
        let object = node_of(&mut self.0, object, Intent::Look)?;
        Ok(jc_scene::matrix(&mut self.0.tree, object)?.map(|row| row.map(|cell| cell as f32)))
    }

    /// Says where a family's components are, how large its cubes are, and when they sleep.
    /// Like what is registered, this is no part of a save, and has to be the same in each run.
    ///
    /// ```
    /// # use jc_runtime::{Cubes, Shape, V3, World};
    /// # let mut world = World::new();
    /// let mut cubes = Cubes::default();
    /// cubes.position = Some("pos".into());
    /// world.set_cubes("coin", cubes)?;
    /// world.start_json(r#"{ "coin": { "=": "component coin", "pos": "=v2 3 4" } }"#)?;
    /// assert_eq!(world.search("coin", &Shape::Sphere { center: V3::default(), radius: 9.0 })[0].distance, 5.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn set_cubes(&mut self, family: &str, cubes: Cubes) -> Result<()> {
        self.0.between_entries("setting cubes").and_then(|()| self.refuse_if_taped("setting cubes"))?;
        jc_scene::set_cubes(&mut self.0, family, cubes).map(|()| self.declare(crate::Declared::Family, family))
    }

    /// What [`World::set_cubes`] was given, or the default.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let mut cubes = world.cubes("coin");
    /// cubes.side *= 2.0;
    /// world.set_cubes("coin", cubes)?;
    /// assert_eq!(world.cubes("coin").side, 32.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn cubes(&mut self, family: &str) -> Cubes {
        jc_scene::cubes(&mut self.0, family)
    }

    /// The started components of a family that touch `shape`, asleep or not, the nearest first.
    ///
    /// ```
    /// # use jc_runtime::{Shape, V3, World};
    /// # let mut world = World::new();
    /// let main = r#"{ "transform": { "=": "transform", "pos": "=v3 8 0 0" }, "loot": { "=": "component loot" } }"#;
    /// let game = world.start_json(main)?;
    /// let within = |radius| Shape::Sphere { center: V3::default(), radius };
    /// assert!(world.search("loot", &within(5.0)).is_empty());
    /// assert_eq!(world.search("loot", &within(10.0))[0].component, world.handle(game, "loot")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn search(&mut self, family: &str, shape: &Shape) -> Vec<Found> {
        let mut hits = Vec::new();
        jc_scene::search(&mut self.0, family, shape, &mut hits);
        self.0.tidy();
        let found =
            |jc_scene::Hit { row, distance, detail }| Found { component: row.handle, id: row.id, distance, detail };
        hits.into_iter().map(found).collect()
    }
}
