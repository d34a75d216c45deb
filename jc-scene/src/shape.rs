//! Boxes, the shapes that are searched with, and a family's grid. Sums are in 64 bits, so no finite input overflows.

use jc_core::V3;

pub(crate) fn lanes(v: V3) -> [f64; 3] {
    [v.x, v.y, v.z].map(f64::from)
}

/// A box along the axes.
///
/// ```
/// # use jc_runtime::{Bounds, Shape, V3};
/// let room = Bounds { center: V3::default(), extent: V3::new(4.0, 4.0, 4.0) };
/// let in_the_wall = Bounds { center: V3::new(4.0, 0.0, 0.0), extent: V3::default() };
/// assert_eq!(Shape::Box(room).distance_to(&in_the_wall), Some(4.0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// Its middle.
    pub center: V3,
    /// Half its size. All zero is a point.
    pub extent: V3,
}

/// The lowest and the highest corner of a box.
#[derive(Clone, Copy)]
pub(crate) struct Corners(pub [f64; 3], pub [f64; 3]);

impl Corners {
    pub fn around(center: V3, extent: [f64; 3]) -> Self {
        let center = lanes(center);
        Self([0, 1, 2].map(|axis| center[axis] - extent[axis]), [0, 1, 2].map(|axis| center[axis] + extent[axis]))
    }

    /// How far `point` is from the nearest point in the box.
    pub fn distance(&self, point: V3) -> f64 {
        let point = lanes(point);
        let gaps = [0, 1, 2].map(|axis| (self.0[axis] - point[axis]).max(point[axis] - self.1[axis]).max(0.0));
        (gaps[0] * gaps[0] + gaps[1] * gaps[1] + gaps[2] * gaps[2]).sqrt()
    }
}

impl Bounds {
    pub(crate) fn corners(&self) -> Corners {
        Corners::around(self.center, lanes(self.extent).map(f64::abs))
    }

    /// A box with a NaN or an infinity is nowhere.
    pub(crate) fn is_finite(&self) -> bool {
        [self.center, self.extent].into_iter().flat_map(lanes).all(f64::is_finite)
    }
}

/// One side of a view. A point `p` is inside where `normal · p + offset` is not negative.
///
/// ```
/// # use jc_runtime::{Bounds, Plane, Shape, V3};
/// let beyond_x_2 = Plane { normal: V3::new(1.0, 0.0, 0.0), offset: -2.0 };
/// let view = Shape::Frustum { eye: V3::default(), planes: [beyond_x_2; 6], range: 100.0 };
/// let at = |x| Bounds { center: V3::new(x, 0.0, 0.0), extent: V3::default() };
/// assert_eq!((view.distance_to(&at(1.0)), view.distance_to(&at(3.0))), (None, Some(3.0)));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// It points inwards, and may have any length.
    pub normal: V3,
    /// With a normal of length 1, how far inside the plane the origin is.
    pub offset: f32,
}

/// What to search with. Touching counts.
///
/// ```
/// # use jc_runtime::{Bounds, Plane, Shape, V3, World};
/// # let mut world = World::new();
/// let main = r#"{ "transform": { "=": "transform", "pos": "=v3 4 4 0" }, "loot": { "=": "component loot" } }"#;
/// world.start_json(main)?;
/// let origin = V3::default();
/// let room = Shape::Box(Bounds { center: origin, extent: V3::new(5.0, 5.0, 5.0) });
/// let blast = Shape::Sphere { center: origin, radius: 5.0 };
/// let view = Shape::Frustum { eye: origin, planes: [Plane::default(); 6], range: 100.0 };
/// assert_eq!([room, blast, view].map(|shape| world.search("loot", &shape).len()), [1, 0, 1]);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A box. Distances are from its middle.
    Box(Bounds),
    /// A ball.
    Sphere {
        /// Its middle.
        center: V3,
        /// Its radius.
        radius: f32,
    },
    /// A view. As is usual, a box counts unless it is wholly outside one of the planes.
    Frustum {
        /// Where distances are from.
        eye: V3,
        /// Its sides. One that is all zero cuts nothing off.
        planes: [Plane; 6],
        /// How far from the eye to look.
        range: f32,
    },
}

impl Shape {
    /// A box around it.
    pub(crate) fn corners(&self) -> Corners {
        match *self {
            Self::Box(bounds) => bounds.corners(),
            // A little more, since the distance is rounded.
            Self::Sphere { center, radius } | Self::Frustum { eye: center, range: radius, .. } => {
                Corners::around(center, [f64::from(radius) * (1.0 + 1e-9); 3])
            }
        }
    }

    /// How far `bounds` is from the shape's middle or eye, if the two touch.
    ///
    /// ```
    /// # use jc_runtime::{Bounds, Shape, V3};
    /// let wall = Bounds { center: V3::new(6.0, 0.0, 0.0), extent: V3::new(2.0, 9.0, 9.0) };
    /// assert_eq!(Shape::Sphere { center: V3::default(), radius: 5.0 }.distance_to(&wall), Some(4.0));
    /// assert_eq!(Shape::Sphere { center: V3::default(), radius: 3.0 }.distance_to(&wall), None);
    /// ```
    pub fn distance_to(&self, bounds: &Bounds) -> Option<f32> {
        let other = bounds.corners();
        let within = |from: V3, range: f32| Some(other.distance(from)).filter(|distance| *distance <= range.into());
        let reaches = |Plane { normal, offset }: &Plane| {
            let normal = lanes(*normal);
            let farthest = |axis: usize| normal[axis] * if normal[axis] < 0.0 { other.0[axis] } else { other.1[axis] };
            farthest(0) + farthest(1) + farthest(2) + f64::from(*offset) >= 0.0
        };
        let (own, distance) = (
            self.corners(),
            match self {
                Self::Box(own) => Some(other.distance(own.center)),
                Self::Sphere { center, radius } => within(*center, *radius),
                Self::Frustum { eye, planes, range } => within(*eye, *range).filter(|_| planes.iter().all(reaches)),
            },
        );
        let overlaps = (0..3).all(|axis| own.0[axis] <= other.1[axis] && other.0[axis] <= own.1[axis]);
        distance.filter(|_| overlaps && bounds.is_finite()).map(|distance| distance as f32)
    }
}

/// A family's grid. Start from the default and change what you need.
///
/// ```
/// # use jc_runtime::{Cubes, Shape, V3, World};
/// # let mut world = World::new();
/// let mut cubes = Cubes::default();
/// (cubes.side, cubes.inactive_distance, cubes.detail_distances) = (32.0, Some(200.0), vec![10.0, 50.0]);
/// (cubes.position, cubes.extent) = (Some("pos".into()), Some("radius".into()));
/// world.set_cubes("rock", cubes)?;
/// world.start_json(r#"{ "rock": { "=": "component rock", "pos": "=v2 25 0", "radius": 5 } }"#)?;
/// let found = world.search("rock", &Shape::Sphere { center: V3::default(), radius: 30.0 });
/// assert_eq!((found[0].distance, found[0].detail), (20.0, 1));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cubes {
    /// The side of a cube: 16. About the radius of the usual search is best.
    pub side: f32,
    /// A cube farther than this from every anchor sleeps. By default none ever does.
    pub inactive_distance: Option<f32>,
    /// The distances at which the level of detail goes up by one, from 0, in rising order.
    pub detail_distances: Vec<f32>,
    /// The member, a `v2` or a `v3`, that is a component's place in the world. By default its owner's transform gives that.
    pub position: Option<String>,
    /// The member that is half its size: a number, a `v2` or a `v3`. By default it is a point.
    pub extent: Option<String>,
}

impl Default for Cubes {
    fn default() -> Self {
        Self { side: 16.0, inactive_distance: None, detail_distances: Vec::new(), position: None, extent: None }
    }
}

impl Cubes {
    /// The level of detail at `distance`: how many of the detail distances it has reached.
    ///
    /// ```
    /// # use jc_runtime::Cubes;
    /// let mut cubes = Cubes::default();
    /// cubes.detail_distances = vec![10.0, 50.0];
    /// assert_eq!([9.0, 10.0, 80.0].map(|distance| cubes.detail(distance)), [0, 1, 2]);
    /// ```
    pub fn detail(&self, distance: f32) -> u32 {
        self.detail_distances.partition_point(|from| *from <= distance) as u32
    }

    /// The cube that `point` is in. Beyond the range of the numbers, the outermost cubes take in all.
    ///
    /// ```
    /// # use jc_runtime::{Cubes, V3};
    /// assert_eq!(Cubes::default().cube_of(V3::new(40.0, 15.9, -0.1)), [2, 0, -1]);
    /// ```
    pub fn cube_of(&self, point: V3) -> [i32; 3] {
        self.cube_at(lanes(point))
    }

    pub(crate) fn cube_at(&self, point: [f64; 3]) -> [i32; 3] {
        point.map(|lane| (lane / f64::from(self.side)).floor() as i32)
    }
}
