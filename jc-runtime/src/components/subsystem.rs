//! Keeping the host's subsystems told of their components, and running their hooks in order.

use std::any::{Any, type_name};
use std::collections::VecDeque;

use jc_core::{Error, ErrorKind, Handle, Result, Value, Why, ZoneKind};
use jc_scene::{Notice, Row};

use super::hooks::{Components, Slot, Subsystem};
use crate::{Arguments, World, record};

#[derive(Clone, Copy)]
pub(super) enum Phase {
    Pre,
    Update,
    Post,
}

#[derive(Clone, Copy)]
enum Hook<'a> {
    Phase(Phase, f64),
    Event(&'a str, &'a [Value]),
}

trait Hosted: Send {
    fn subsystem(&mut self) -> &mut dyn Any;
    fn notify(&mut self, world: &mut World, notices: &[Notice]);
    fn call(&mut self, world: &mut World, awake: &[Row], hook: Hook<'_>) -> Result<()>;
}

struct Host<S: Subsystem> {
    subsystem: S,
    slots: Vec<Slot<S::Data>>,
    /// How many of them are empty.
    gaps: usize,
}

impl<S: Subsystem> Hosted for Host<S> {
    fn subsystem(&mut self) -> &mut dyn Any {
        &mut self.subsystem
    }

    fn notify(&mut self, world: &mut World, notices: &[Notice]) {
        // One that has come and gone since the last time is never heard of.
        let (mut joined, mut is_sorted) = (std::collections::BTreeMap::new(), true);
        for &Notice { row, has_joined, why } in notices {
            if has_joined {
                joined.insert(row.id, (row, why));
            } else if joined.remove(&row.id).is_none()
                && let Ok(found) = self.slots.binary_search_by_key(&row.id, |(id, _)| *id)
                && let Some((_, data)) = self.slots[found].1.take()
            {
                self.gaps += 1;
                self.subsystem.detach(data, why);
            }
        }
        for (row, why) in joined.into_values() {
            match self.subsystem.attach(world.view(), row.handle, why) {
                Ok(data) => {
                    is_sorted &= self.slots.last().is_none_or(|(last, _)| *last < row.id);
                    self.slots.push((row.id, Some((row.handle, data))));
                }
                Err(error) => report(world, row.handle, error),
            }
        }
        if !is_sorted || 8 * self.gaps > self.slots.len() {
            self.slots.retain(|(_, slot)| slot.is_some());
            self.slots.sort_by_key(|(id, _)| *id);
            self.gaps = 0;
        }
    }

    fn call(&mut self, world: &mut World, awake: &[Row], hook: Hook<'_>) -> Result<()> {
        let (subsystem, components) = (&mut self.subsystem, &mut Components { slots: &mut self.slots, awake });
        match hook {
            Hook::Phase(Phase::Pre, seconds) => subsystem.pre_update(world, components, seconds),
            Hook::Phase(Phase::Update, seconds) => subsystem.update(world, components, seconds),
            Hook::Phase(Phase::Post, seconds) => subsystem.post_update(world, components, seconds),
            Hook::Event(event, arguments) if subsystem.hears(event) => {
                subsystem.hear(world, components, event, arguments)
            }
            Hook::Event(..) => Ok(()),
        }
    }
}

impl<S: Subsystem> Drop for Host<S> {
    fn drop(&mut self) {
        self.slots
            .drain(..)
            .rev()
            .filter_map(|(_, slot)| slot)
            .for_each(|(_, data)| self.subsystem.detach(data, Why::Clear));
    }
}

/// Logs why `component` cannot be attached, at the place where it is written.
fn report(world: &mut World, component: Handle, error: Error) {
    let (world, error) = (&mut world.0, error.with_prefix("a subsystem cannot attach the component: "));
    let node = crate::path::node_of(world, component, jc_core::Intent::Look);
    world.report(node.into_iter().fold(error, |error, node| world.tree.at(node, error)));
}

struct Registered {
    family: String,
    order: i32,
    hosted: Box<dyn Hosted>,
}

#[derive(Default)]
pub(crate) struct Subsystems {
    /// In order. While any runs, they are all out of here.
    registered: Vec<Registered>,
    is_running: bool,
    events: VecDeque<(String, Vec<Value>)>,
}

fn subsystems(world: &mut World) -> &mut Subsystems {
    &mut world.host().subsystems
}

fn with_all<T>(world: &mut World, work: impl FnOnce(&mut World, &mut [Registered]) -> T) -> Result<T> {
    if std::mem::replace(&mut subsystems(world).is_running, true) {
        return Err(Error::new(ErrorKind::Busy, "subsystems cannot be reached from the hook of one")
            .with_help("send it an event"));
    }
    let mut all = std::mem::take(&mut subsystems(world).registered);
    let result = work(world, &mut all);
    (subsystems(world).registered, subsystems(world).is_running) = (all, false);
    Ok(result)
}

fn notify(world: &mut World, all: &mut [Registered]) {
    for index in 0..all.len() {
        let notices = jc_scene::take_notices(&mut world.0, &all[index].family);
        if !notices.is_empty() {
            let family = all[index].family.clone();
            all.iter_mut().filter(|own| own.family == family).for_each(|own| own.hosted.notify(world, &notices));
        }
    }
}

fn call(world: &mut World, all: &mut [Registered], index: usize, hook: Hook<'_>) {
    notify(world, all);
    let Registered { family, hosted, .. } = &mut all[index];
    let result = world.0.zone(ZoneKind::Subsystem, family, |world| {
        jc_scene::with_awake(world, family, |world, awake| hosted.call(World::wrap(world), awake, hook))
    });
    if let Some(error) = result.err().filter(|error| !jc_core::World::has_reported(error)) {
        world.0.report(error.with_prefix(&format!("the subsystem of `{family}`: ")));
    }
}

/// How many events one hook can cause. Subsystems that answer each other would otherwise never end.
const MOST_EVENTS: usize = 1 << 20;

/// One phase of all subsystems is one callback to a recording, and one entry.
pub(super) fn run(world: &mut jc_core::World, phase: Phase, seconds: f64) {
    let hooks = |world: &mut World, all: &mut [Registered]| {
        for index in 0..all.len() {
            call(world, all, index, Hook::Phase(phase, seconds));
            for _ in 0..MOST_EVENTS {
                let Some((event, arguments)) = subsystems(world).events.pop_front() else { break };
                (0..all.len()).for_each(|index| call(world, all, index, Hook::Event(&event, &arguments)));
            }
            if !std::mem::take(&mut subsystems(world).events).is_empty() {
                world.0.report(Error::new(
                    ErrorKind::Limit,
                    format!("subsystems' events pass the limit of {MOST_EVENTS}"),
                ));
            }
        }
    };
    if !subsystems(World::wrap(world)).registered.is_empty() {
        world.entry(|world| {
            let ran = record::answer(world, |world| with_all(World::wrap(world), hooks));
            ran.unwrap_or_else(|error| _ = world.fail(error));
        });
    }
}

impl World {
    /// Has `subsystem` serve the components of `family`, those that are started already too. A family can have several.
    /// A replay needs a subsystem if the recorded world had any, and runs no hook of it.
    ///
    /// ```
    /// # use jc_runtime::{Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Physics { bodies: u32 }
    /// # impl Subsystem for Physics {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(self.bodies += 1) }
    /// # }
    /// // `Physics` counts the bodies that are attached.
    /// world.start_json(r#"{ "a": { "=": "component body" }, "b": { "=": "component body" } }"#)?;
    /// world.register_subsystem("body", Physics { bodies: 0 })?;
    /// assert_eq!(world.subsystem::<Physics>()?.bodies, 2);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_subsystem<S: Subsystem>(&mut self, family: &str, subsystem: S) -> Result<()> {
        self.0
            .between_entries("registering a subsystem")
            .and_then(|()| self.refuse_if_taped("registering a subsystem"))?;
        with_all(self, notify)?;
        self.declare(crate::Declared::Family, family);
        jc_scene::take_notices(&mut self.0, family);
        let joined = |row: &Row| Notice { row: *row, has_joined: true, why: Why::Start };
        let notices: Vec<Notice> = jc_scene::rows(&mut self.0, family).0.iter().map(joined).collect();
        let (order, mut hosted) = (subsystem.order(), Box::new(Host { subsystem, slots: Vec::new(), gaps: 0 }));
        hosted.notify(self, &notices);
        let all = &mut subsystems(self).registered;
        all.insert(
            all.partition_point(|other| other.order <= order),
            Registered { family: family.to_owned(), order, hosted },
        );
        Ok(())
    }

    /// Tells all subsystems now who has joined and left, as the next step would.
    ///
    /// ```
    /// # use jc_runtime::{Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Physics;
    /// impl Subsystem for Physics {
    /// #   type Data = f64;
    ///     fn attach(&mut self, world: &mut View, body: Handle, _: Why) -> Result<f64> { world.get(body, "mass") }
    /// }
    /// world.register_subsystem("body", Physics)?;
    /// world.start_json(r#"{ "massless": { "=": "component body" } }"#)?;
    /// world.settle_subsystems()?;
    /// assert_eq!(world.error_count(), 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn settle_subsystems(&mut self) -> Result<()> {
        with_all(self, notify)
    }

    /// The first subsystem of this type, once all have been told who has joined and left.
    ///
    /// ```
    /// # use jc_runtime::{Handle, Result, Subsystem, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Physics { bodies: u32 }
    /// # impl Subsystem for Physics {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(self.bodies += 1) }
    /// # }
    /// // `Physics` counts the bodies that are attached.
    /// world.register_subsystem("body", Physics { bodies: 0 })?;
    /// world.start_json(r#"{ "ball": { "=": "component body" } }"#)?;
    /// assert_eq!(world.subsystem::<Physics>()?.bodies, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn subsystem<S: Subsystem>(&mut self) -> Result<&mut S> {
        self.settle_subsystems()?;
        let found = subsystems(self).registered.iter_mut().find_map(|own| own.hosted.subsystem().downcast_mut());
        found.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("there is no subsystem {}", type_name::<S>())))
    }

    /// Sends an event to the subsystems that hear its type, once the hook that is running has returned.
    /// Only a subsystem's hook can, so that none is ever waiting when the game is saved.
    ///
    /// ```
    /// # use jc_runtime::{Components, Handle, Result, Subsystem, Value, View, Why, World};
    /// # let mut world = World::new();
    /// # struct Physics { impacts: u32 }
    /// # impl Subsystem for Physics {
    /// #   type Data = ();
    /// #   fn attach(&mut self, _: &mut View, _: Handle, _: Why) -> Result<()> { Ok(()) }
    /// fn update(&mut self, world: &mut World, _: &mut Components<()>, _: f64) -> Result<()> {
    ///     world.tell_subsystems("impact", (0.8,))
    /// }
    /// fn hears(&self, event: &str) -> bool { event == "impact" }
    /// fn hear(&mut self, _: &mut World, _: &mut Components<()>, _: &str, _: &[Value]) -> Result<()> {
    ///     Ok(self.impacts += 1)
    /// }
    /// # }
    /// # world.register_subsystem("body", Physics { impacts: 0 })?;
    /// # world.frame(0.1)?;
    /// assert_eq!(world.subsystem::<Physics>()?.impacts, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn tell_subsystems(&mut self, event: &str, arguments: impl Arguments) -> Result<()> {
        if !subsystems(self).is_running {
            return Err(Error::new(ErrorKind::Invalid, "only the hook of a subsystem can send an event to the others"));
        }
        let values = crate::convert::gathered([], |each| arguments.each(each))?;
        subsystems(self).events.push_back((event.to_owned(), values));
        Ok(())
    }
}
