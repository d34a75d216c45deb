//! The words on components and places.

use jc_core::{NodeId, Result, V3, Val, World};

use crate::{Shape, component, space, transform};

/// A word: its name, its stack effect, its line in the reference, and its body, which is given its inputs.
pub type Word = (&'static str, &'static str, &'static str, fn(&mut World, &[Val]) -> Result<Val>);

/// Each leaves one value.
pub const WORDS: &[Word] = &[
    ("owner", "component -- obj", "The object that holds a component, as a member or in a list; or null.", owner),
    ("components", "obj family -- list", "An object's components of that family, in order.", components),
    (
        "add_component",
        "source obj id -- component",
        "Gives an object a copy of a component as its member `id`, and starts that if the object is started.",
        add_component,
    ),
    ("world_pos", "obj -- v3", "Where an object, or a component's owner, is in the world.", world_pos),
    ("to_world", "obj v -- v3", "Where a point in an object's own space is in the world.", to_world),
    (
        "near",
        "v radius family -- list",
        "The started components of that family within the radius, the nearest first.",
        near,
    ),
];

fn text(world: &mut World, val: Val) -> Result<String> {
    world.spend(world.tree.text(val).map_or(0, str::len) / 16)?;
    world.tree.text(val).map(str::to_owned).ok_or_else(|| world.tree.wrong_kind("the name of a family", val))
}

fn point(world: &World, val: Val) -> Result<V3> {
    let point = val.lane(0).zip(val.lane(1)).map(|(x, y)| V3 { x, y, z: val.lane(2).unwrap_or(0.0) });
    point.ok_or_else(|| world.tree.wrong_kind("a vector", val))
}

fn list_of(world: &mut World, nodes: impl ExactSizeIterator<Item = NodeId>) -> Result<Val> {
    world.spend(4 * nodes.len())?;
    let list = world.tree.new_list()?;
    for node in nodes {
        world.add(list, node.into())?;
    }
    Ok(list.into())
}

fn owner(world: &mut World, inputs: &[Val]) -> Result<Val> {
    Ok(component::owner(&world.tree, world.tree.node(inputs[0])?).map_or(Val::NULL, Val::object))
}

fn components(world: &mut World, inputs: &[Val]) -> Result<Val> {
    let (object, family) = (world.tree.node(inputs[0])?, text(world, inputs[1])?);
    let (found, seen) = component::components(&mut world.tree, object, &family);
    world.spend(seen).and_then(|()| list_of(world, found.into_iter()))
}

fn add_component(world: &mut World, inputs: &[Val]) -> Result<Val> {
    let (source, object) = (world.tree.node(inputs[0])?, world.tree.node(inputs[1])?);
    component::add_component(world, object, inputs[2], source).map(Val::object)
}

fn world_pos(world: &mut World, inputs: &[Val]) -> Result<Val> {
    to_world(world, &[inputs[0], V3::default().into()])
}

fn to_world(world: &mut World, inputs: &[Val]) -> Result<Val> {
    let (object, point) = (world.tree.node(inputs[0])?, point(world, inputs[1])?);
    world.spend(32)?;
    transform::matrix(&mut world.tree, object).map(|matrix| transform::apply(matrix, point).into())
}

fn near(world: &mut World, inputs: &[Val]) -> Result<Val> {
    let radius = inputs[1].to_number().ok_or_else(|| world.tree.wrong_kind("a radius", inputs[1]))? as f32;
    let (center, family, mut hits) = (point(world, inputs[0])?, text(world, inputs[2])?, Vec::new());
    world.spend(64)?;
    space::search(world, &family, &Shape::Sphere { center, radius }, &mut hits);
    list_of(world, hits.into_iter().map(|hit| hit.row.node))
}
