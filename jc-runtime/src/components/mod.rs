//! Components, their places, and their part of a step.

mod query;
mod subsystem;

use std::sync::Arc;

use jc_core::{Handle, Intent, Result, Val, ZoneKind};
use jc_scene::{Cubes, Shape};
use jc_script::{HostFn, HostWord, WordInfo};

pub use self::query::{Changes, Query};
pub(crate) use self::subsystem::Subsystems;
pub use self::subsystem::{Components, Subsystem};
use crate::path::node_of;
use crate::{Type, World};

/// What marks a component.
#[derive(Clone, Default)]
struct Mark {
    name: String,
}

/// A component that a search has found.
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
    pub fn owner(&mut self, component: Handle) -> Result<Option<Handle>> {
        let component = node_of(&mut self.0, component, Intent::Look)?;
        Ok(jc_scene::owner(&self.0.tree, component).map(|owner| self.0.handle(owner)))
    }

    /// The components of a family that `object` holds, in order.
    pub fn components(&mut self, object: Handle, family: &str) -> Result<Vec<Handle>> {
        let object = node_of(&mut self.0, object, Intent::Look)?;
        let (found, _) = jc_scene::components(&mut self.0.tree, object, family);
        Ok(found.into_iter().map(|component| self.0.handle(component)).collect())
    }

    /// Gives `object` a copy of the component `source` as its member `id`, in place of any other, and starts that if the
    /// object is started. [`World::destroy`] removes it again.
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
    pub fn world_matrix(&mut self, object: Handle) -> Result<[[f32; 4]; 3]> {
        let object = node_of(&mut self.0, object, Intent::Look)?;
        Ok(jc_scene::matrix(&mut self.0.tree, object)?.map(|row| row.map(|cell| cell as f32)))
    }

    /// Says where a family's components are, how large its cubes are, and when they sleep.
    /// Like what is registered, this is no part of a save, and has to be the same in each run.
    pub fn set_cubes(&mut self, family: &str, cubes: Cubes) -> Result<()> {
        self.0.between_entries("setting cubes").and_then(|()| self.refuse_if_taped("setting cubes"))?;
        jc_scene::set_cubes(&mut self.0, family, cubes)
    }

    /// What [`World::set_cubes`] was given, or the default.
    pub fn cubes(&mut self, family: &str) -> Cubes {
        jc_scene::cubes(&mut self.0, family)
    }

    /// The started components of a family that touch `shape`, asleep or not, the nearest first.
    pub fn search(&mut self, family: &str, shape: &Shape) -> Vec<Found> {
        let mut hits = Vec::new();
        jc_scene::search(&mut self.0, family, shape, &mut hits);
        self.0.tidy();
        let found =
            |jc_scene::Hit { row, distance, detail }| Found { component: row.handle, id: row.id, distance, detail };
        hits.into_iter().map(found).collect()
    }
}
