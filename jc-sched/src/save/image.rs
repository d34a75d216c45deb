//! The scheduler's part of a save. As in [`jc_core::image`], these types are the file format.
//!
//! Times are in units of 1/705,600,000 s. A `tie` is the place of something among all that its object or state ends.
#![allow(missing_docs, reason = "a field has a comment unless its name and type say all")]

use jc_core::image::{Kept, MemberName};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Image {
    /// Those that are started come first, in that order. The first is the main timer.
    pub timers: Vec<Timer>,
    /// In the order in which they began to wait.
    pub routines: Vec<Routine>,
    pub last_job: i64,
    pub posted: Vec<Posted>,
    /// In the order started.
    pub tasks: Vec<Task>,
    /// The objects of the started tasks that are over. Their members cannot tell, since the game may change those.
    pub ended_tasks: Vec<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct Timer {
    pub object: u32,
    pub is_started: bool,
    pub now: i64,
    /// What a fixed timer has been given, and has not stepped yet.
    pub carried: i64,
    pub tie: u32,
}

/// A waiting method, a job, or what one waits on.
#[derive(Serialize, Deserialize)]
pub struct Routine {
    pub owner: u32,
    pub scope: Scope,
    pub tie: u32,
    pub action: Action,
    pub frame: Option<Vec<Kept>>,
    pub waits: Waits,
    /// The routines that it waits on, or the runs of an `every`.
    pub children: Vec<u32>,
    pub job: Option<i64>,
    pub is_paused: bool,
    pub aside: Aside,
    /// What has been appended to an action list, or a waiting word's name and inputs.
    pub luggage: Option<Vec<Kept>>,
}

#[derive(Serialize, Deserialize)]
pub enum Scope {
    Object,
    State(u32),
    /// A state that has been left.
    Left,
}

/// Whether it would be running, had its task's slice not ended; and then whether it goes on only until it would wait.
#[derive(Serialize, Deserialize)]
pub enum Aside {
    No,
    Yes,
    Doomed,
}

#[derive(Serialize, Deserialize)]
pub enum Action {
    Nothing,
    /// Goes on in a method, at a point that its language names by the source alone.
    Resume {
        method: u32,
        point: u32,
    },
    /// Calls this method of the first value in the frame, with the rest as arguments.
    Call(MemberName),
}

#[derive(Serialize, Deserialize)]
pub enum Waits {
    /// A period of zero means once.
    Time {
        timer: u32,
        due: i64,
        period: i64,
    },
    /// The same under a paused job. Its timer may be gone.
    Paused {
        timer: Option<u32>,
        left: i64,
        period: i64,
    },
    /// For the event that has it among its listeners.
    Event,
    Callee,
    All,
    Race,
    /// For the host. Only a reload keeps the ticket's number.
    Ticket(u64),
    /// For its turn, with what it waited for at the end of its frame.
    Turn,
    /// A task's `run` has come out so. A result is in its frame.
    Done,
    Failed,
    Ended,
}

/// A call for the end of the frame: its object, and then its arguments.
#[derive(Serialize, Deserialize)]
pub struct Posted {
    pub method: MemberName,
    pub values: Vec<Kept>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub object: u32,
    pub tie: u32,
    pub after: Option<Vec<Kept>>,
    pub has_begun: bool,
    /// The routine of its `run`, and those that go on in its next turns.
    pub root: Option<u32>,
    pub ready: Vec<u32>,
    /// For how many frames it has been passed over.
    pub passed: u32,
}
