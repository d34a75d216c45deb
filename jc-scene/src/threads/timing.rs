//! What a part of a scene reports.

use std::time::Duration;

/// How the model, a controller or a view has spent its time, by the scene's clock.
///
/// ```
/// # use jc_runtime::{Scene, SceneOptions, Timing, World};
/// # let mut world = World::new();
/// let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
/// scene.advance(1.0)?;
/// let Timing { name, turns, skipped, busy, last, longest, .. } = scene.timings().remove(0);
/// assert_eq!((&*name, turns, skipped), ("model", 8, 2));
/// assert!(last <= longest && longest <= busy);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The name that it was added with. The model's is `model`.
    pub name: String,
    /// How often it has run.
    pub turns: u64,
    /// How many turns it has left out because it was late.
    pub skipped: u64,
    /// How long all its turns took together. Sleeping is not counted.
    pub busy: Duration,
    /// How long the last took.
    pub last: Duration,
    /// How long the longest took.
    pub longest: Duration,
}
