//! A controller or a view that a scene runs.

use std::sync::{Arc, Mutex, PoisonError};

use jc_core::Result;
use jc_scene::threads::{Controller, Frame, Pace, Viewer};

use super::shared::Meter;

pub(super) enum Work {
    Control(Controller, Box<Control>),
    View(Box<Show>),
}

type Control = dyn FnMut(&Frame, &Controller) -> Result<()> + Send;
type Show = dyn FnMut(&Frame, f32) -> Result<()> + Send;

pub(super) struct Part {
    pub meter: Meter,
    pub is_view: bool,
    /// Only the one thread that runs the part takes this.
    work: Mutex<(Viewer, Work)>,
}

impl Part {
    pub fn new(name: &str, viewer: Viewer, work: Work) -> Self {
        Self { meter: Meter::new(name), is_view: matches!(work, Work::View(_)), work: Mutex::new((viewer, work)) }
    }

    pub fn turn(&self) -> Result<()> {
        // Its panic has been reported, and the host has chosen to go on.
        let (viewer, work) = &mut *self.work.lock().unwrap_or_else(PoisonError::into_inner);
        let (frame, alpha) = viewer.read();
        match work {
            Work::Control(controller, control) => control(frame, controller),
            Work::View(show) => show(frame, alpha),
        }
    }
}

/// A part, and when it is next due on the one thread.
pub(super) type Paced = (Arc<Part>, Pace);
