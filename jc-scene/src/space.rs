//! Where components are, which of them are awake, and what is near.
//!
//! Invariant: after [`refresh`], each grid is as it would be if it were made afresh from the tree. Only what has been
//! written to or moved is looked at again, so a sleeper costs nothing.

use jc_core::{Error, ErrorKind, Flags, NodeId, Result, V3, World};

use crate::component::{ANCHOR, TRANSFORM};
use crate::grid::{Grid, Span};
use crate::roll::{self, Entry, Row, Scene, acts, scene};
use crate::transform::{self, Reading};
use crate::{Bounds, Cubes, Shape};

/// Gives a family its grid's settings.
pub fn set_cubes(world: &mut World, family: &str, cubes: Cubes) -> Result<()> {
    let invalid = |message: &str| Err(Error::new(ErrorKind::Invalid, format!("the cubes of `{family}`: {message}")));
    if !(cubes.side > 0.0 && cubes.side.is_finite()) {
        return invalid("their side has to be more than zero");
    }
    let is_distance = |distance: &f32| *distance >= 0.0;
    if !cubes.inactive_distance.iter().chain(&cubes.detail_distances).all(is_distance)
        || !cubes.detail_distances.is_sorted()
    {
        return invalid("distances have to be zero or more, and those of detail in rising order");
    }
    let family = scene(world).family(family);
    let own = &mut scene(world).families[family];
    (own.cubes, own.grid) = (cubes, None);
    Ok(())
}

/// A family's settings.
pub fn cubes(world: &mut World, family: &str) -> Cubes {
    let family = scene(world).family(family);
    scene(world).families[family].cubes.clone()
}

/// Makes `copy` the same, which allocates nothing if it is already.
pub fn copy_cubes(world: &mut World, family: &str, copy: &mut Cubes) {
    let family = scene(world).family(family);
    let cubes = &scene(world).families[family].cubes;
    if copy != cubes {
        copy.clone_from(cubes);
    }
}

/// A transform that starts moves all in its owner.
pub(crate) fn stir_if_transform(world: &mut World, family: usize, node: NodeId) {
    if world.tree.stirred.wants_moves && scene(world).families[family].name == TRANSFORM {
        world.tree.stirred.written.push(node);
    }
}

/// An item of a list has no key, and finding its index takes a search.
fn is_transform(world: &World, node: NodeId) -> bool {
    let is_member = world.tree.parent(node).is_some_and(|parent| !world.tree.flags(parent).has(Flags::LIST));
    is_member && world.tree.key_of(node) == Some(transform::MEMBER)
}

fn unplace_all_in(world: &mut World, top: NodeId, nodes: &mut Vec<NodeId>) {
    world.tree.list_nodes(top, nodes);
    let scene = scene(world);
    for node in nodes.drain(..) {
        scene.by_node.get(node).into_iter().for_each(|slot| scene.unplace(slot));
    }
}

/// Makes the grid of `family` if it has none, and brings it up to date.
pub(crate) fn refresh(world: &mut World, family: usize) {
    roll::settle(world);
    if scene(world).families[family].grid.is_none() {
        let scene = world.layers.get_mut::<Scene>();
        scene.families[family].grid = Some(Grid::default());
        world.tree.stirred.wants_moves |= scene.families[family].cubes.position.is_none();
        for row in scene.rows(family).to_vec() {
            scene.entries[row.slot as usize].iter_mut().for_each(|entry| entry.place = None);
            scene.unplace(row.slot);
        }
    }
    take_stirrings(world);
    let restless: Vec<u32> = scene(world).families[family].restless.iter().copied().collect();
    restless.into_iter().for_each(|slot| scene(world).unplace(slot));
    while let Some(slot) = scene(world).unplaced.pop() {
        place(world, slot);
    }
}

pub(crate) fn take_stirrings(world: &mut World) {
    let mut nodes = std::mem::take(&mut scene(world).spare);
    while let Some(node) = world.tree.stirred.written.pop() {
        let scene = scene(world);
        scene.by_node.get(node).into_iter().for_each(|slot| scene.unplace(slot));
        if world.tree.is_alive(node) && is_transform(world, node) {
            world.tree.stirred.moved.push(node);
        }
    }
    let jc_core::Stirred { moved, left, .. } = &mut world.tree.stirred;
    moved.extend(left.drain(..).filter(|(_, key)| *key == transform::MEMBER).map(|(owner, _)| owner));
    while let Some(node) = world.tree.stirred.moved.pop() {
        if world.tree.is_alive(node) {
            // A transform that is moved into an object moves all in that.
            let top = world.tree.parent(node).filter(|_| is_transform(world, node));
            unplace_all_in(world, top.unwrap_or(node), &mut nodes);
        }
    }
    scene(world).spare = nodes;
}

fn bounds(reading: &mut Reading<'_>, node: NodeId, cubes: &Cubes) -> Result<Bounds> {
    let center = match &cubes.position {
        Some(position) => reading.vector(node, position, 0.0, None)?,
        None => {
            let [x, y, z] = reading.matrix(node)?.map(|row| row[3] as f32);
            V3 { x, y, z }
        }
    };
    let extent = cubes.extent.as_ref().map(|extent| reading.vector(node, extent, 0.0, Some(|radius| [radius; 3])));
    Ok(Bounds { center, extent: extent.transpose()?.unwrap_or_default() })
}

fn place(world: &mut World, slot: u32) {
    let Scene { entries, families, .. } = world.layers.get_mut();
    let Some(Entry { row, family, place, is_unplaced, has_complained, .. }) = &mut entries[slot as usize] else {
        return;
    };
    let (family, node) = (&mut families[*family], row.node);
    let Some(grid) = family.grid.as_mut().filter(|_| std::mem::take(is_unplaced) && world.tree.is_alive(node)) else {
        *is_unplaced = false;
        return;
    };
    let mut reading = Reading::new(&mut world.tree, true);
    let found = bounds(&mut reading, node, &family.cubes);
    if reading.is_restless {
        family.restless.insert(slot);
    } else if !family.restless.is_empty() {
        family.restless.remove(&slot);
    }
    if found.as_ref().is_ok_and(|new| place.is_some_and(|(old, _)| old == *new)) {
        return;
    }
    let new =
        found.as_ref().ok().filter(|new| new.is_finite()).map(|new| (*new, Span::of(new.corners(), &family.cubes)));
    let [old_span, new_span] = [std::mem::replace(place, new), new].map(|place| place.map(|(_, span)| span));
    if old_span != new_span {
        old_span.into_iter().for_each(|span| grid.remove(slot, span));
        new_span.into_iter().for_each(|span| grid.insert(slot, span));
    }
    if let (false, Err(error)) = (std::mem::replace(has_complained, found.is_err()), found) {
        let error = error.with_prefix("the component has no place: ");
        world.report(world.tree.at(node, error));
    }
}

/// Where each of `rows`, which are of `family`, is.
pub fn places(world: &mut World, family: &str, rows: &[Row], mut each: impl FnMut(usize, Option<Bounds>)) {
    let family = scene(world).family(family);
    refresh(world, family);
    let scene = scene(world);
    for (index, row) in rows.iter().enumerate() {
        each(index, scene.entry(*row).and_then(|entry| entry.place).map(|(bounds, _)| bounds));
    }
}

/// A component that a search has found.
#[derive(Clone, Copy)]
pub struct Hit {
    /// The component.
    pub row: Row,
    /// From the shape's middle or eye to the nearest point of the component.
    pub distance: f32,
    /// The family's level of detail for that.
    pub detail: u32,
}

/// Puts the started components of a family that touch `shape` in `hits`, the nearest first, asleep or not.
pub fn search(world: &mut World, family: &str, shape: &Shape, hits: &mut Vec<Hit>) {
    hits.clear();
    roll::settle(world);
    let Some(&family) = scene(world).by_name.get(family) else { return };
    refresh(world, family);
    let Scene { entries, families, .. } = scene(world);
    let (cubes, grid) = (&families[family].cubes, families[family].grid.as_ref().expect("it has just been made"));
    let hit = |slot: u32| {
        let entry = entries[slot as usize].as_ref()?;
        let distance = shape.distance_to(&entry.place?.0)?;
        Some(Hit { row: entry.row, distance, detail: cubes.detail(distance) })
    };
    grid.visit(Span::of(shape.corners(), cubes), |_| true, |slot| hits.extend(hit(slot)));
    hits.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance).then(a.row.id.cmp(&b.row.id)));
    hits.dedup_by_key(|hit| hit.row.id);
}

/// Puts the components of a family that are awake and not disabled in `rows`, in order.
pub fn awake(world: &mut World, family: &str, rows: &mut Vec<Row>) {
    roll::settle(world);
    rows.clear();
    scene(world).by_name.get(family).copied().into_iter().for_each(|family| add_awake(world, family, rows));
}

pub(crate) fn add_awake(world: &mut World, family: usize, rows: &mut Vec<Row>) {
    if let Some(distance) = scene(world).families[family].cubes.inactive_distance {
        let anchors = scene(world).family(ANCHOR);
        [anchors, family].into_iter().for_each(|family| refresh(world, family));
        scene(world).rows(anchors);
        let scene = world.layers.get::<Scene>();
        let (own, acting) = (&scene.families[family], scene.tidy_rows(anchors).iter().filter(|row| acts(world, **row)));
        for (Bounds { center, .. }, _) in acting.filter_map(|anchor| scene.entry(*anchor)?.place) {
            let is_near = |span: Span| span.corners(&own.cubes).distance(center) <= distance.into();
            let add = |slot: u32| rows.extend(scene.entries[slot as usize].as_ref().map(|entry| entry.row));
            own.grid.as_ref().expect("it has just been made").visit(
                Span::around(center, distance, &own.cubes),
                is_near,
                add,
            );
        }
        rows.sort_unstable_by_key(|row| row.id);
        rows.dedup_by_key(|row| row.id);
    } else {
        rows.extend_from_slice(scene(world).rows(family));
    }
    rows.retain(|row| acts(world, *row));
}
