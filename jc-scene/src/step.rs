//! What components do in a step of the main timer: their `update` methods, and triggers.

use jc_core::{Intent, Invocation, Key, Name, NodeId, Result, Step, Tag, Val, World};

use crate::component::{TRIGGER, owner};
use crate::roll::{self, Row, UPDATE, acts, scene};
use crate::{Shape, space};

/// Whether any object has ever been a component, or any family been named.
#[inline]
pub fn is_used(world: &World) -> bool {
    !world.layers.get::<roll::Scene>().families.is_empty()
}

/// Settles who is awake for this step, in each family that has anything to do in it.
pub fn begin_step(world: &mut World) {
    roll::settle(world);
    space::take_stirrings(world);
    for family in 0..scene(world).families.len() {
        let own = &mut scene(world).families[family];
        let (mut awake, is_busy) =
            (std::mem::take(&mut own.awake), own.updaters > 0 || own.notices.is_some() || own.name == TRIGGER);
        awake.clear();
        if is_busy {
            space::add_awake(world, family, &mut awake);
        }
        scene(world).families[family].awake = awake;
    }
}

/// Lends `work` those of a family that were awake when this step began.
pub fn with_awake<T>(world: &mut World, family: &str, work: impl FnOnce(&mut World, &[Row]) -> T) -> T {
    let Some(&family) = scene(world).by_name.get(family) else { return work(world, &[]) };
    let awake = std::mem::take(&mut scene(world).families[family].awake);
    let result = work(world, &awake);
    scene(world).families[family].awake = awake;
    result
}

/// Calls `update` of each component that is awake and defines one: the families in the order of their names.
pub fn update(world: &mut World, seconds: f64) {
    let scene = scene(world);
    let families: smallvec::SmallVec<[usize; 16]> = scene.by_name.values().copied().collect();
    for family in families {
        for index in 0..roll::scene(world).families[family].awake.len() {
            let row = roll::scene(world).families[family].awake[index];
            if acts(world, row) && world.tree.defines(row.node, UPDATE) {
                raise(world, row.node, UPDATE, &[Val::float(seconds)]);
            }
        }
    }
}

fn raise(world: &mut World, source: NodeId, event: Key, arguments: &[Val]) {
    world.entry(|world| {
        let call = Invocation::new(source, world.top, arguments.len());
        arguments.iter().for_each(|val| world.push(*val));
        jc_events::call(world, Step::member(event), &call);
    });
}

/// Has each trigger that is awake raise `leave` and `enter` for what has gone out of it and come in.
pub fn sense(world: &mut World) {
    with_awake(world, TRIGGER, |world, triggers| {
        for trigger in triggers {
            if acts(world, *trigger) {
                world.entry(|world| {
                    let sensed = sense_one(world, *trigger);
                    sensed.unwrap_or_else(|error| _ = world.fail(world.tree.at(trigger.node, error)));
                });
            }
        }
    });
}

/// What was in it is in its list `inside`, so that is saved like any other member. The references there are strong, so
/// that `leave` can still tell what has been removed.
fn sense_one(world: &mut World, trigger: Row) -> Result<()> {
    let (senses, inside) = (world.tree.need(trigger.node, "senses")?, world.tree.need(trigger.node, "inside")?);
    let family =
        world.tree.text(senses).ok_or_else(|| world.tree.wrong_kind("the name of a family as `senses`", senses))?;
    let (family, inside, mut hits, mut bounds) = (family.to_owned(), world.tree.list(inside)?, Vec::new(), None);
    space::places(world, TRIGGER, &[trigger], |_, place| bounds = place);
    bounds.into_iter().for_each(|bounds| space::search(world, &family, &Shape::Box(bounds), &mut hits));
    hits.retain(|hit| owner(&world.tree, hit.row.node) != owner(&world.tree, trigger.node));
    if hits.is_empty() && world.tree.len(inside) == 0 {
        return Ok(());
    }
    hits.sort_unstable_by_key(|hit| hit.row.id);
    let mut new: hashbrown::HashSet<NodeId> = hits.iter().map(|hit| hit.row.node).collect();
    let (mut left, before) = (Vec::new(), world.tree.values(inside, Intent::Use)?);
    for (index, old) in
        before.into_iter().enumerate().rev().filter(|(_, old)| old.to_node().is_none_or(|old| !new.remove(&old)))
    {
        left.extend(old.to_node());
        world.delete(inside, Name { step: Step::item(index as u32), val: Val::int(index as i64) })?;
    }
    let entered: Vec<NodeId> = hits.iter().map(|hit| hit.row.node).filter(|node| new.contains(node)).collect();
    entered.iter().try_for_each(|node| world.add(inside, Val::object(*node).retagged(Tag::STRONG)))?;
    for (event, node) in
        left.into_iter().rev().map(|node| ("leave", node)).chain(entered.into_iter().map(|node| ("enter", node)))
    {
        if world.tree.is_alive(trigger.node) {
            let object = owner(&world.tree, node).map_or(Val::NULL, Val::object);
            raise(world, trigger.node, Key::new(event), &[object, node.into()]);
        }
    }
    Ok(())
}
