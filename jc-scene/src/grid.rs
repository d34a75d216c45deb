//! Which things are in which cubes. A thing is a small number, and the order in which they come out means nothing.

use hashbrown::HashMap;
use jc_core::V3;
use smallvec::SmallVec;

use crate::Cubes;
use crate::shape::Corners;

/// A thing that touches more cubes than this is in none of their lists, and is looked at in every search.
const MOST_CUBES: u128 = 64;

/// The cubes from one to another, both included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Span([i32; 3], [i32; 3]);

impl Span {
    pub fn of(corners: Corners, cubes: &Cubes) -> Self {
        Self(cubes.cube_at(corners.0), cubes.cube_at(corners.1))
    }

    /// All the cubes that can be within `distance` of `point`.
    pub fn around(point: V3, distance: f32, cubes: &Cubes) -> Self {
        let Self(low, high) = Self::of(Corners::around(point, [distance.into(); 3]), cubes);
        // A cube's far face belongs to the next, and still counts for its distance.
        Self(low.map(|cube| cube.saturating_sub(1)), high)
    }

    fn count(self) -> u128 {
        (0..3).map(|axis| (i64::from(self.1[axis]) - i64::from(self.0[axis]) + 1).max(0) as u128).product()
    }

    fn cubes(self) -> impl Iterator<Item = [i32; 3]> {
        let along = move |axis: usize| self.0[axis]..=self.1[axis];
        along(0).flat_map(move |x| along(1).flat_map(move |y| along(2).map(move |z| [x, y, z])))
    }

    fn meets(self, other: Self) -> bool {
        (0..3).all(|axis| self.0[axis] <= other.1[axis] && other.0[axis] <= self.1[axis])
    }

    /// The space that they take. The outermost cubes have no end.
    pub fn corners(self, cubes: &Cubes) -> Corners {
        let size = f64::from(cubes.side);
        Corners(
            self.0.map(|cube| if cube == i32::MIN { f64::NEG_INFINITY } else { f64::from(cube) * size }),
            self.1.map(|cube| if cube == i32::MAX { f64::INFINITY } else { (f64::from(cube) + 1.0) * size }),
        )
    }
}

#[derive(Default)]
pub(crate) struct Grid {
    /// None is empty.
    cubes: HashMap<[i32; 3], SmallVec<[u32; 4]>>,
    large: HashMap<u32, Span>,
    /// For each thing that is in one cube, where in its list. That makes leaving a crowded cube quick.
    positions: Vec<u32>,
}

const SEVERAL: u32 = u32::MAX;

impl Grid {
    pub fn insert(&mut self, thing: u32, span: Span) {
        if span.count() > MOST_CUBES {
            self.large.insert(thing, span);
            return;
        }
        self.positions.resize(self.positions.len().max(thing as usize + 1), SEVERAL);
        for cube in span.cubes() {
            let things = self.cubes.entry(cube).or_default();
            self.positions[thing as usize] = if span.0 == span.1 { things.len() as u32 } else { SEVERAL };
            things.push(thing);
        }
    }

    /// `span` is what it was inserted with.
    pub fn remove(&mut self, thing: u32, span: Span) {
        if self.large.remove(&thing).is_some() {
            return;
        }
        for cube in span.cubes() {
            let things = self.cubes.get_mut(&cube).expect("it is in each of its cubes");
            let position = match self.positions[thing as usize] {
                SEVERAL => things.iter().rposition(|other| *other == thing).expect("it is in each of its cubes"),
                known => known as usize,
            };
            things.swap_remove(position);
            match things.get(position).map(|moved| &mut self.positions[*moved as usize]) {
                Some(moved) if *moved != SEVERAL => *moved = position as u32,
                None if things.is_empty() => _ = self.cubes.remove(&cube),
                _ => {}
            }
        }
    }

    /// Gives `each` the things in the cubes of `span` that are `wanted`, once for each such cube.
    pub fn visit(&self, span: Span, wanted: impl Fn(Span) -> bool, mut each: impl FnMut(u32)) {
        let in_cube = |(cube, things): (&[i32; 3], &SmallVec<[u32; 4]>)| {
            if span.meets(Span(*cube, *cube)) && wanted(Span(*cube, *cube)) {
                things.iter().copied().for_each(&mut each);
            }
        };
        match span.count() > self.cubes.len() as u128 {
            true => self.cubes.iter().for_each(in_cube),
            false => span.cubes().filter_map(|cube| self.cubes.get_key_value(&cube)).for_each(in_cube),
        }
        self.large.iter().filter(|(_, own)| span.meets(**own) && wanted(**own)).for_each(|(thing, _)| each(*thing));
    }
}
