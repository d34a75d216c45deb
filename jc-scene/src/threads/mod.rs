//! What passes between the threads of a scene. None of it knows the world.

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
