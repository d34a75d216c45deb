//! The object tree of JC. Games use `jc-runtime`; what is public here is for the other `jc-` crates, and may change.
//!
//! Files compile into immutable [`Defs`]. The [`Tree`] holds only what differs from them. A [`World`] adds the state
//! of the layers above, and is what every callback receives.

#[macro_use]
mod flag_set;
#[macro_use]
mod flat;

mod defs;
mod digest;
mod error;
mod flat_map;
mod foreign_error;
mod handles;
mod host;
pub mod image;
mod key;
mod layer;
mod likeness;
mod limits;
mod native;
mod onlooker;
mod path;
mod pending;
mod replace;
mod run;
mod serial;
mod slice;
mod snapshot;
mod tree;
mod val;
mod value;
mod vector;
mod world;
mod zone;

pub use defs::explain;
pub use defs::{
    Accept, Blueprint, Builder, Chart, Codec, Data, DefId, Defs, Document, Effect, Entry, Family, FileTree, Findings,
    Form, FormKind, Lint, Listens, Mention, Method, MethodId, MethodKind, Mount, Named, Node, Outside, Parser, Patcher,
    Piece, Raw, Registration, Role, Sending, Site, Sites, Span, Spelling, Spot, SyntaxError, Touch, Turn, Way, is_form,
    timer_amount,
};
pub use digest::Digest;
pub use error::{Caller, Error, ErrorKind, Location, Result, Severity};
pub use flat_map::FlatMap;
pub use handles::{Handle, Referent, Target};
pub use key::Key;
pub use layer::{Layer, Layers, Undo};
pub use likeness::{composed, nearest};
pub use limits::Limits;
pub use native::{Archived, Field, FieldAccess, Hooks, NativeValue, TypeInfo, fields_of};
pub use onlooker::{Happening, Onlooker};
pub use path::{Path, Route, Start, Step};
pub use pending::Pending;
pub use run::{Invocation, Outcome, Run, Scope};
pub use serial::{SERDE_HANDLE, SERDE_V2, SERDE_V3};
pub use snapshot::Snapshot;
pub use tree::{
    Address, Attacher, Change, ChangeKind, Flags, Hasher, Hinted, Hot, Intent, Loaded, Loader, Memory, Name, NodeId,
    Numbering, Outline, PackId, Part, PlainParts, ResourceId, Saver, Searched, Seat, Stirred, Tree, Visitor, Why,
    poke_lane, poke_slot,
};
pub use val::{Tag, Val};
pub use value::{Kind, Value, with_article};
pub use vector::{V2, V3};
pub use world::{Tap, World};
pub use zone::{Profiler, Zone, ZoneKind, ZoneWork};
