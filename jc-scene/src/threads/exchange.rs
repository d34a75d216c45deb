//! Handing frames from the model to its readers.
//!
//! Invariant: a buffer is written only through `Arc::get_mut`, so only while nothing else can see it. The lock is held
//! to copy a pointer, never while a frame is filled or read. A slow reader keeps one buffer from being reused, and that
//! is all.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use jc_core::Result;
use jc_sched::Clock;
use parking_lot::Mutex;

use super::frame::{Frame, FrameRows};
use super::table::{Table, Values};
use crate::Cubes;

/// How far the present is from the latest frame towards the next.
#[derive(Clone, Copy, Debug)]
pub enum Phase {
    /// This far, until further notice.
    At(f32),
    /// The frame was due at the first time, on the scene's clock, and the next is due the second time later.
    Since(Duration, Duration),
}

/// The latest frame.
#[derive(Debug)]
pub struct Exchange(Mutex<(Arc<Frame>, Phase)>);

impl Default for Exchange {
    fn default() -> Self {
        Self(Mutex::new((Arc::default(), Phase::At(1.0))))
    }
}

impl Exchange {
    fn latest(&self) -> (Arc<Frame>, Phase) {
        self.0.lock().clone()
    }

    /// Moves the present, with no new frame.
    pub fn set_phase(&self, phase: Phase) {
        self.0.lock().1 = phase;
    }

    /// A new reader. `clock` has to agree with the model's.
    pub fn viewer(self: &Arc<Self>, clock: Box<dyn Clock>) -> Viewer {
        Viewer { exchange: self.clone(), frame: self.latest().0, clock }
    }
}

/// Reads a scene's frames from any one thread, such as the one that an engine has to render on.
///
/// ```
/// # use jc_runtime::{Scene, SceneOptions, Viewer, World};
/// # let mut world = World::new();
/// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
/// let mut viewer: Viewer = scene.viewer();
/// scene.advance(0.2)?;
/// drop(scene);
/// assert_eq!(viewer.read().0.step(), 2);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct Viewer {
    exchange: Arc<Exchange>,
    frame: Arc<Frame>,
    clock: Box<dyn Clock>,
}

impl fmt::Debug for Viewer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Viewer").field("step", &self.frame.step).finish_non_exhaustive()
    }
}

impl Viewer {
    /// The latest frame, and the `alpha` to interpolate it with: the part of a step, from 0 to 1, that has passed
    /// since.
    ///
    /// It never waits for a step, and the model never waits for the frame to be let go. Once the scene has stopped or
    /// is gone, this gives its last frame.
    ///
    /// ```
    /// # use jc_runtime::{Scene, SceneOptions, World};
    /// # let mut world = World::new();
    /// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
    /// # let mut viewer = scene.viewer();
    /// scene.advance(0.25)?;
    /// let (frame, alpha) = viewer.read();
    /// assert_eq!((frame.step(), alpha), (2, 0.5));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn read(&mut self) -> (&Frame, f32) {
        let (frame, phase) = self.exchange.latest();
        self.frame = frame;
        let alpha = match phase {
            Phase::At(alpha) => alpha,
            Phase::Since(due, step) => self.clock.now().saturating_sub(due).div_duration_f32(step).min(1.0),
        };
        (&self.frame, alpha)
    }
}

/// The model's end. It comes to have at most two more buffers than there are readers.
pub struct Publisher {
    exchange: Arc<Exchange>,
    /// Each family with no rows, for a new buffer.
    blank: Vec<FrameRows>,
    buffers: Vec<Arc<Frame>>,
    /// For each row, its place in the frame before.
    places: Vec<Option<usize>>,
}

impl Publisher {
    /// One that publishes no family yet.
    pub fn new(exchange: Arc<Exchange>) -> Self {
        Self { exchange, blank: Vec::new(), buffers: Vec::new(), places: Vec::new() }
    }

    /// Adds a family, after those that it has.
    pub fn add_family(&mut self, family: &str, columns: Vec<Values>) {
        let table = Table { bounds: Vec::new(), columns };
        self.blank.push(FrameRows {
            family: family.to_owned(),
            grid: Cubes::default(),
            ids: Vec::new(),
            cubes: Vec::new(),
            previous: table.clone(),
            current: table,
        });
        self.buffers.clear();
    }

    /// Undoes the last [`Publisher::add_family`].
    pub fn remove_family(&mut self) {
        self.blank.pop();
        self.buffers.clear();
    }

    /// Has `fill` write the rising ids, the values and the grid of each family, by its index, and makes that the latest
    /// frame. Unless it `follows` the one before, nothing is interpolated from that. If `fill` fails, nothing is
    /// published.
    pub fn publish(
        &mut self,
        (step, time): (u64, f64),
        phase: Phase,
        follows: bool,
        mut fill: impl FnMut(usize, &mut Vec<i64>, &mut Table, &mut Cubes) -> Result<()>,
    ) -> Result<()> {
        let last = self.exchange.latest().0;
        let free = self.buffers.iter_mut().position(|buffer| Arc::get_mut(buffer).is_some()).unwrap_or_else(|| {
            self.buffers.push(Arc::new(Frame { step, time, families: self.blank.clone() }));
            self.buffers.len() - 1
        });
        let frame = Arc::get_mut(&mut self.buffers[free]).expect("only the latest frame gains readers");
        (frame.step, frame.time) = (step, time);
        for (index, rows) in frame.families.iter_mut().enumerate() {
            fill(index, &mut rows.ids, &mut rows.current, &mut rows.grid)?;
            let last = last.families.get(index).filter(|_| follows);
            let mut earlier = last.map_or(&[][..], |last| &last.ids).iter().enumerate().peekable();
            self.places.clear();
            self.places.extend(rows.ids.iter().map(|id| {
                while earlier.next_if(|(_, old)| *old < id).is_some() {}
                earlier.next_if(|(_, old)| *old == id).map(|(place, _)| place)
            }));
            rows.previous.align(&rows.current, last.map(|last| &last.current), &self.places);
            rows.cubes.clear();
            rows.cubes.extend(rows.current.bounds.iter().map(|bounds| rows.grid.cube_of(bounds.center)));
        }
        let latest = (self.buffers[free].clone(), phase);
        *self.exchange.0.lock() = latest;
        Ok(())
    }
}
