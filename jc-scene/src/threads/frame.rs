//! A published frame, and what a view works out from it.

use jc_core::{Error, ErrorKind, Kind, Result, V3, nearest};

use super::table::{FrameValue, Sealed, Table};
use crate::{Bounds, Cubes, Shape};

/// What one whole step of a scene left. It never changes while anything can read it.
///
/// ```
/// # use jc_runtime::{Frame, Scene, SceneOptions, World};
/// # let mut world = World::new();
/// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
/// # let mut viewer = scene.viewer();
/// scene.advance(0.5)?;
/// let frame: &Frame = viewer.read().0;
/// assert_eq!((frame.step(), frame.time()), (5, 0.5));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Frame {
    pub(super) step: u64,
    pub(super) time: f64,
    pub(super) families: Vec<FrameRows>,
}

impl Frame {
    /// How many steps the scene had run. A load does not change this count.
    pub fn step(&self) -> u64 {
        self.step
    }

    /// The main timer's `now`.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// The components of a family that the scene publishes.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "ship": { "=": "component sprite" } }"#)?;
    /// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// # let mut viewer = scene.viewer();
    /// scene.publish("sprite", &[])?;
    /// let (frame, _) = viewer.read();
    /// assert_eq!(frame.rows("sprite")?.ids().len(), 1);
    /// assert_eq!(frame.rows("spirte").unwrap_err().help(), Some("did you mean `sprite`?"));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn rows(&self, family: &str) -> Result<&FrameRows> {
        self.families.iter().find(|rows| rows.family == family).ok_or_else(|| {
            let error = Error::new(ErrorKind::NotFound, format!("the scene does not publish the family `{family}`"));
            nearest(error, family, self.families.iter().map(|rows| &*rows.family))
        })
    }
}

/// One family in a [`Frame`]: a row for each started component, in rising order of id.
///
/// ```
/// # use jc_runtime::{FrameRows, Kind, Scene, SceneOptions, World};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "transform": { "=": "transform", "pos": "=v3 40 0 0" },
///                                  "look": { "=": "component sprite", "image": 3 } }"#)?;
/// # let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
/// # let mut viewer = scene.viewer();
/// scene.publish("sprite", &[("image", Kind::Int)])?;
/// let rows: &FrameRows = viewer.read().0.rows("sprite")?;
/// assert_eq!((rows.ids().len(), rows.cubes()[0], rows.kind(0)?), (1, [2, 0, 0], Kind::Int));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct FrameRows {
    pub(super) family: String,
    pub(super) grid: Cubes,
    pub(super) ids: Vec<i64>,
    pub(super) cubes: Vec<[i32; 3]>,
    pub(super) previous: Table,
    pub(super) current: Table,
}

/// A row that a view can see.
///
/// ```
/// # use jc_runtime::*;
#[doc = example_rows!()]
/// let eye = Shape::Sphere { center: V3::default(), radius: 100.0 };
/// let Visible { row, bounds, distance, detail, .. } = rows.visible(&eye, 1.0).next().unwrap();
/// assert_eq!((row, bounds.center.x, distance, detail), (0, 8.0, 8.0, 0));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Visible {
    /// Its index in the ids and the columns.
    pub row: usize,
    /// Where it is, between the two steps.
    pub bounds: Bounds,
    /// How far that is from the shape's middle or eye.
    pub distance: f32,
    /// The family's level of detail at that distance.
    pub detail: u32,
}

impl FrameRows {
    /// The components' lasting ids.
    pub fn ids(&self) -> &[i64] {
        &self.ids
    }

    /// The cube that each one's middle is in.
    pub fn cubes(&self) -> &[[i32; 3]] {
        &self.cubes
    }

    /// The kind of a column, by its place among those that were published.
    pub fn kind(&self, column: usize) -> Result<Kind> {
        self.current.columns.get(column).map(|values| values.kind()).ok_or_else(|| {
            let (family, count) = (&self.family, self.current.columns.len());
            Error::new(ErrorKind::NotFound, format!("`{family}` has no column {column}: {count} are published"))
        })
    }

    fn column<'a, T: FrameValue>(&self, table: &'a Table, column: usize) -> Result<&'a [T]> {
        let kind = self.kind(column)?;
        T::slice(&table.columns[column]).ok_or_else(|| {
            let message = format!("column {column} of `{}` is of the kind {kind}, not {}", self.family, T::KIND);
            Error::new(ErrorKind::WrongKind, message)
        })
    }

    /// A column after this step.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_rows!()]
    /// assert_eq!(rows.current::<f64>(0)?, [8.0]);
    /// assert_eq!(rows.current::<V2>(0).unwrap_err().kind(), ErrorKind::WrongKind);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn current<T: FrameValue>(&self, column: usize) -> Result<&[T]> {
        self.column(&self.current, column)
    }

    /// The same rows a step earlier. One that is new has its current value, as all have after a load or a rollback.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_rows!()]
    /// assert_eq!(rows.previous::<f64>(0)?, [0.0]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn previous<T: FrameValue>(&self, column: usize) -> Result<&[T]> {
        self.column(&self.previous, column)
    }

    /// A column between the previous step, at an `alpha` of 0, and this one, at 1. Bools and ints are the current ones.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_rows!()]
    /// assert!(rows.interpolate::<f64>(0, 0.25)?.eq([2.0]));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn interpolate<T: FrameValue>(&self, column: usize, alpha: f32) -> Result<impl ExactSizeIterator<Item = T>> {
        let pairs = self.previous::<T>(column)?.iter().zip(self.current::<T>(column)?);
        Ok(pairs.map(move |(from, to)| T::between(*from, *to, alpha)))
    }

    /// Where each row is at `alpha`.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_rows!()]
    /// assert_eq!(rows.bounds(0.5).next().unwrap().center, V3::new(4.0, 0.0, 0.0));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn bounds(&self, alpha: f32) -> impl ExactSizeIterator<Item = Bounds> {
        self.previous.bounds.iter().zip(&self.current.bounds).map(move |(from, to)| Bounds {
            center: V3::between(from.center, to.center, alpha),
            extent: V3::between(from.extent, to.extent, alpha),
        })
    }

    /// The rows that touch `shape` at `alpha`, in order. It tests every row, on the caller's thread.
    ///
    /// ```
    /// # use jc_runtime::*;
    #[doc = example_rows!()]
    /// let eye = Shape::Sphere { center: V3::default(), radius: 5.0 };
    /// assert_eq!((rows.visible(&eye, 0.5).count(), rows.visible(&eye, 1.0).count()), (1, 0));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn visible(&self, shape: &Shape, alpha: f32) -> impl Iterator<Item = Visible> {
        self.bounds(alpha).enumerate().filter_map(|(row, bounds)| {
            let distance = shape.distance_to(&bounds)?;
            Some(Visible { row, bounds, distance, detail: self.grid.detail(distance) })
        })
    }
}
