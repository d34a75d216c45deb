//! Why a member has the value that it has, and what inherits from what.
//!
//! Working a member out keeps its value and nothing of how it came about, so that a game pays nothing for this. Here
//! the layers are gone through again, and only ever looked at: no object or list is built.

mod arrival;
mod brief;
mod explanation;
mod inheritance;
mod layers;
mod outcome;
mod patches;
mod steps;
mod table;

use std::sync::Arc;

use hashbrown::HashMap;

pub use explanation::{Explanation, ExplanationStep, Provenance, Reference, StepKind, Via};
pub use inheritance::{Base, BaseKind, Heir};
pub(crate) use steps::Teller;

use super::{DefId, PlaceId};

/// What has been found out about the definitions. An inspector asks the same many times a second, and working a layer
/// out can add to the arenas, so each is done once. This is no game state, and does not count against the memory limit.
#[derive(Default)]
pub(crate) struct Notes {
    arrivals: HashMap<PlaceId, Arc<arrival::Arrivals>>,
    outcomes: HashMap<PlaceId, Arc<[outcome::SoFar]>>,
    /// Each mixin with its members.
    unmixed: HashMap<DefId, DefId>,
}
