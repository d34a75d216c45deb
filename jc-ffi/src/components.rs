//! Components and cubes
//!
//! A component is an object that is written `{"=": "component FAMILY", …}`, or with a template whose `form` says that.

use std::ffi::c_char;

use jc_runtime::{Bounds, Cubes, Found, Plane, Result, Shape, V3};

use crate::export::Shelf;
use crate::gate::{enter, jc_world, look};
use crate::pointer::{array, null, offer, output, output_array, sized, text};
use crate::status::{invalid, jc_status};
use crate::value::{jc_handle, jc_vec3};

/// A box along the axes: its middle, and half its size.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_bounds {
    pub center: jc_vec3,
    pub extent: jc_vec3,
}

/// One side of a view. A point `p` is inside where `normal · p + offset` is not negative. All zero cuts nothing off.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_plane {
    pub normal: jc_vec3,
    pub offset: f32,
}

/// A `jc_shape` of `center` and `extent`.
pub const JC_SHAPE_BOX: u32 = 1;
/// One of `center` and `radius`.
pub const JC_SHAPE_SPHERE: u32 = 2;
/// What is within `radius` of the eye at `center`, and not wholly outside one of the `planes`.
pub const JC_SHAPE_FRUSTUM: u32 = 3;

/// What to search with. Touching counts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_shape {
    /// A `JC_SHAPE_`.
    pub kind: u32,
    pub center: jc_vec3,
    pub extent: jc_vec3,
    pub radius: f32,
    pub planes: [jc_plane; 6],
}

/// A family's grid. Zero in any field but `size` is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_cubes {
    /// `sizeof(jc_cubes)`.
    pub size: usize,
    /// The side of a cube: 16.
    pub side: f32,
    /// A cube farther than this from every anchor sleeps. By default none ever does.
    pub inactive_distance: f32,
    /// The distances at which the level of detail goes up by one, in rising order.
    pub detail_distances: *const f32,
    pub detail_count: usize,
    /// The member that is a component's place in the world. By default its owner's transform gives that.
    pub position: *const c_char,
    /// The member that is half its size. By default it is a point.
    pub extent: *const c_char,
}

/// A component that a search has found.
#[repr(C)]
pub struct jc_found {
    pub component: jc_handle,
    /// Its lasting id.
    pub id: i64,
    /// From the shape's `center` to the nearest point of the component.
    pub distance: f32,
    /// The level of detail for that, from 0.
    pub detail: u32,
}

fn vector(jc_vec3 { x, y, z }: jc_vec3) -> V3 {
    V3 { x, y, z }
}

impl From<Bounds> for jc_bounds {
    fn from(bounds: Bounds) -> Self {
        let [center, extent] = [bounds.center, bounds.extent].map(|V3 { x, y, z }| jc_vec3 { x, y, z });
        Self { center, extent }
    }
}

impl jc_shape {
    pub(crate) fn convert(&self) -> Result<Shape> {
        let (center, radius) = (vector(self.center), self.radius);
        let planes = self.planes.map(|plane| Plane { normal: vector(plane.normal), offset: plane.offset });
        match self.kind {
            JC_SHAPE_BOX => Ok(Shape::Box(Bounds { center, extent: vector(self.extent) })),
            JC_SHAPE_SPHERE => Ok(Shape::Sphere { center, radius }),
            JC_SHAPE_FRUSTUM => Ok(Shape::Frustum { eye: center, planes, range: radius }),
            other => Err(invalid(format!("{other} is no kind of shape"))),
        }
    }
}

/// The object that holds `component`, as a member or in a list that is one, or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_owner(world: *mut jc_world, component: jc_handle, out: *mut jc_handle) -> jc_status {
    look(world, |world, _| output(out, || Ok(world.owner(component.into())?.unwrap_or_default().into())))
}

/// The components of a family that `object` holds, in order. The array is valid until the next `jc_components`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_components(
    world: *mut jc_world,
    object: jc_handle,
    family: *const c_char,
    out: *mut *const jc_handle,
    count: *mut usize,
) -> jc_status {
    look(world, |world, gate| {
        output_array(out, count, || {
            let found = world.components(object.into(), text(family, "family")?)?;
            Ok(gate.shelves.keep(Shelf::Components, |keep| keep.array(found, |_, component| component.into())))
        })
    })
}

/// Gives `object` a copy of the component `source` as its member `id`, in place of any other, and starts that if the
/// object is started. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_add_component(
    world: *mut jc_world,
    object: jc_handle,
    id: *const c_char,
    source: jc_handle,
    out: *mut jc_handle,
) -> jc_status {
    enter(world, |world, _| {
        world.add_component(object.into(), text(id, "id")?, source.into()).map(|component| offer(out, component.into()))
    })
}

/// From the space of `object`, or of a component's owner, to the world's: three rows of four, so `out` has room for 12.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_world_matrix(world: *mut jc_world, object: jc_handle, out: *mut f32) -> jc_status {
    look(world, |world, _| output(out.cast(), || world.world_matrix(object.into())))
}

/// Says where a family's components are, how large its cubes are, and when they sleep. Like what is registered, this is
/// no part of a save, and has to be the same in each run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_set_cubes(
    world: *mut jc_world,
    family: *const c_char,
    cubes: *const jc_cubes,
) -> jc_status {
    enter(world, |world, _| {
        let (given, mut cubes) = (sized(cubes, "cubes")?, Cubes::default());
        let member =
            |name: *const c_char| (!name.is_null()).then(|| text(name, "member").map(str::to_owned)).transpose();
        cubes.side = if given.side == 0.0 { cubes.side } else { given.side };
        cubes.inactive_distance = Some(given.inactive_distance).filter(|distance| *distance != 0.0);
        cubes.detail_distances = array(given.detail_distances, given.detail_count, "detail_distances")?.collect();
        (cubes.position, cubes.extent) = (member(given.position)?, member(given.extent)?);
        world.set_cubes(text(family, "family")?, cubes)
    })
}

/// The started components of a family that touch `shape`, asleep or not, the nearest first. The array is valid until the
/// next `jc_search`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_search(
    world: *mut jc_world,
    family: *const c_char,
    shape: *const jc_shape,
    out: *mut *const jc_found,
    count: *mut usize,
) -> jc_status {
    enter(world, |world, gate| {
        output_array(out, count, || {
            let all = world.search(text(family, "family")?, &shape.as_ref().ok_or_else(|| null("shape"))?.convert()?);
            let found = |Found { component, id, distance, detail, .. }| jc_found {
                component: component.into(),
                id,
                distance,
                detail,
            };
            Ok(gate.shelves.keep(Shelf::Found, |keep| keep.array(all, |_, one| found(one))))
        })
    })
}
