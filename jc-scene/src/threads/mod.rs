//! What passes between the threads of a scene. None of it knows the world.

/// The start of an example that reads `rows`. Only its last line shows.
macro_rules! example_rows {
    () => {
        r##"# let mut world = World::new();
# world.start_json(r#"{ "transform": "=transform", "look": { "=": "component ship" },
#                       "fly": ["=on CLOCK/tick", "8 !transform/pos/x"] }"#)?;
# let mut scene = Scene::new(world, SceneOptions::new(10.0)?);
# scene.publish("ship", &[("&/&/transform/pos/x", Kind::Float)])?;
# scene.advance(0.1)?;
# let mut viewer = scene.viewer();
# let rows = viewer.read().0.rows("ship")?;
// `rows` has one ship, whose x is column 0. In this step it has flown from 0 to 8."##
    };
}

mod exchange;
mod frame;
mod pace;
mod queue;
mod table;
mod timing;

pub use exchange::{Exchange, Phase, Publisher, Viewer};
pub use frame::{Frame, FrameRows, Visible};
pub use pace::{Pace, Time};
pub use queue::{Controller, Order, Queue};
pub use table::{FrameValue, Table, Values};
pub use timing::Timing;
