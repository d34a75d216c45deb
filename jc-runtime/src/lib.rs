//! A game's gameplay layer: a folder of JSON becomes one live tree of objects, with inheritance, references, lazy
//! copies, scripts, events and timers.
//!
//! ```
//! use jc_runtime::{Source, World};
//!
//! let main = r#"{
//!     "orc":  { "=": "prefab", "hp": 10, "hurt": ["=fn amount", "@hp $amount - !hp"] },
//!     "mobs": [],
//!     "init": ["=fn", "@orc @mobs spawn drop"]
//! }"#;
//! let mut world = World::new();
//! world.mount(Source::texts([("main.json", main)]))?;
//! let game = world.start_game("main")?;
//!
//! world.call(game, "mobs/0/hurt", (3,))?;
//! world.frame(1.0 / 60.0)?;
//! assert_eq!(world.get::<i64>(game, "mobs/0/hp")?, 7);
//! # Ok::<(), jc_runtime::Error>(())
//! ```
//!
//! Everything is a method of [`World`]. Most take a [`Handle`] to start from, and a path from there ([`ToPath`]).

mod archive;
mod assets;
mod calls;
mod components;
mod convert;
mod edit;
mod entry;
mod explain;
mod extend;
mod foreign;
mod game_loop;
mod input;
mod inspect;
mod json;
mod listener;
mod log;
mod manifest;
mod patch;
mod path;
mod profile;
mod raw_hooks;
mod raw_type;
mod read;
mod record;
mod resource;
mod rollback;
mod rust_type;
mod save;
mod stage;
mod state_groups;
mod states;
mod tasks;
mod template;
mod time;
mod typed;
mod view;
#[cfg_attr(any(not(feature = "watch"), target_family = "wasm"), path = "watch/absent.rs")]
mod watch;
mod world;

pub use archive::{ArchiveReader, ArchiveWriter};
pub use calls::Connection;
pub use components::{Components, Found, Query, RowChanges, Subsystem, built_in_words};
pub use convert::{Arguments, FromValue, Inputs, IntoValue, Outputs};
pub use game_loop::{Game, LoopOptions};
pub use jc_core::explain::{Base, BaseKind, Explanation, ExplanationStep, Heir, Provenance, Reference, StepKind, Via};
pub use jc_core::{
    Caller, Change, ChangeKind, Error, ErrorKind, Form, Handle, Key, Kind, Limits, Location, NativeValue, Path, Result,
    Severity, Snapshot, V2, V3, Value, Why, Zone, ZoneKind, ZoneWork,
};
pub use jc_events::Event;
#[cfg(feature = "updates")]
pub use jc_json::update::{Progress, PublicKey, Request, Store, Update, UpdateLimits};
#[cfg(feature = "publish")]
pub use jc_json::update::{Published, SecretKey, publish};
pub use jc_json::{FileEntry, Files, JsonFile, JsonOptions, Source};
pub use jc_scene::threads::{Controller, Frame, FrameRows, FrameValue, Timing, Viewer, Visible};
pub use jc_scene::{Asset, Assets, Bounds, Cubes, Plane, Services, Shape};
pub use jc_sched::{Budget, Clock, Schedule, Sender, Ticket};
pub use jc_script::WordInfo;
pub use manifest::Declared;
pub use path::ToPath;
pub use profile::MemoryUse;
pub use rust_type::{FieldType, Type};
pub use save::{Content, LoadOptions, SaveHeader, save_to_json};
pub use stage::{Application, Scene, SceneOptions};
pub use state_groups::{State, StateGroup, Transition};
pub use template::Template;
pub use time::{Job, OpenTicket};
pub use typed::{Serde, Subtree};
pub use view::View;
pub use world::{Options, World};

/// What `jc-ffi` needs, since C says at run time what Rust's types say at compile time. Like all that the documentation
/// hides, it may change in any version.
#[doc(hidden)]
pub mod binding {
    pub use jc_sched::SystemClock;

    pub use crate::foreign::{AnyPath, RawCopier};
    pub use crate::listener::{Heard, Listener};
    pub use crate::raw_hooks::RawHooks;
    pub use crate::raw_type::{RawField, RawType};
}
