//! What a recording holds: one [`Entry`] after another, each encoded with `postcard`.
//!
//! These types are the file format. Their fields and variants are written in order and without their names, so a change
//! to any of them, other than a variant added at the end, needs a new version and a way to read the old one.
//!
//! No type here contains itself, so no file can make reading recurse.

use jc_core::image::{Native, float, lanes};
use serde::{Deserialize, Serialize};

use crate::save::container::Format;

/// The head is empty, and the body is the entries.
pub const FORMAT: Format = Format { magic: *b"\x89JCR\r\n\x1a\n", version: 1, noun: "recording" };

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// The whole game. It is the first entry, and comes again wherever the game has jumped to a state that no entry
    /// leads to. Objects, tickets and snapshots from before it are not named after it.
    State(Box<State>),
    /// The hash that the game has here.
    Hash(u64),
    /// The last entry, with the hash.
    End(u64),
    /// A request of the host's, and its operands. What happened inside it follows.
    Do(Verb, Vec<Datum>),
    /// The request that has just ended failed. It is made all the same, since it may have got part of the way.
    Failed,
    /// A callback begins, after this many since the last `Enter` that did nothing and returned nothing.
    Enter(u64),
    /// The callback ends with these values.
    Return(Vec<Datum>),
    /// The callback fails.
    Fail(Failure),
    /// A call from another thread: its path, and then where that starts (null for `ROOT`) and its arguments.
    Post(String, Vec<Datum>),
    /// Tasks are granted `count` slices in a row, after `refused` refusals since the last such entry.
    /// The count is small so that a short file cannot ask for endless work.
    Slices {
        refused: u64,
        count: u8,
    },
    Connect(Connection),
    Disconnect(u64),
    /// A handle is retained for the first time, and is known by the number until its last release.
    Retain(u64, Referent),
    Release(u64),
    Snapshot(u64),
    Restore(u64),
}

#[derive(Serialize, Deserialize)]
pub struct State {
    /// A whole save, whose objects are numbered from 0 in the order of its table.
    pub save: Vec<u8>,
    /// The objects that calls have returned to the host, which last until the next frame.
    pub lent: Vec<u64>,
    pub retained: Vec<(u64, Referent)>,
    /// Each with how many of the game's subscribers come before it.
    pub connections: Vec<(Connection, u64)>,
}

#[derive(Serialize, Deserialize)]
pub struct Connection {
    pub number: u64,
    pub source: Option<Referent>,
    pub event: String,
}

/// What the host asks for. Each comment gives the operands.
#[derive(Clone, Serialize, Deserialize)]
pub enum Verb {
    /// None.
    Frame { seconds: f64, tasks: Option<Allowance>, twice: bool },
    /// None.
    RunTasks(Allowance),
    /// None.
    StartGame(Way),
    /// None.
    Random,
    /// None.
    CollectCycles,
    /// Where the path starts, and the value. A native value that was changed in place is set.
    Set(Way),
    /// The same. The name is that of the last step, if the world knew it.
    Put(Way, Option<String>),
    /// The same. With no index, it goes at the end.
    Insert(Way, Option<i64>),
    /// Where the path starts.
    Delete(Way),
    /// The same. The path is followed, which can bind references, and nothing is changed.
    Reach(Way),
    /// Where the path starts, and the keys.
    Sort(Way),
    /// Where the path starts, and the arguments.
    Call(Way),
    /// The same.
    Post(Way),
    /// The same.
    Play(Way),
    /// Where the path starts, the timer or null, and the arguments.
    Schedule(Way, When),
    /// The value.
    Create,
    /// None.
    CreateSorted,
    /// None.
    CreateFrom(String),
    /// The source.
    Copy,
    /// The object.
    Take,
    /// What the host made or took.
    GiveUp,
    /// The object.
    Destroy,
    /// The source, the parent and the arguments.
    Spawn,
    /// The object and the arguments.
    Start,
    /// The object.
    Id,
    /// The source and the listener.
    Subscribe { event: String, method: String },
    /// The same.
    Unsubscribe { event: String, method: String },
    /// The source.
    RegisterEvent(String),
    /// The owner.
    Goto { state: String, force: bool },
    /// The object.
    SetEnabled(bool),
    /// The task.
    CancelTask,
    /// None.
    SetPaused { job: i64, paused: bool },
    /// The action.
    Enqueue { job: i64 },
    /// None.
    Cancel { job: i64 },
    /// The value. Tickets are numbered from 0: those wanted at the last `State`, and then each as it is issued.
    /// One that no script waits on has no number.
    FinishTicket(Option<u64>),
    /// None.
    FailTicket(Option<u64>, Failure),
}

/// A path, as the host gave it.
#[derive(Clone, Serialize, Deserialize)]
pub enum Way {
    Text(String),
    Steps(Vec<Step>),
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Step {
    /// A member of an object, by the key of its name.
    Key(u64),
    /// An item of a list.
    Item(u32),
    /// Digits, which name either.
    Digits(u32),
    /// Digits with zeros in front, so that the key is not that of the number.
    Padded { key: u64, index: u32 },
}

/// A budget for tasks. What a time allowed is in the `Slices` that follow.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Allowance {
    Steps(u64),
    Time,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum When {
    At(f64),
    After(f64),
    Every(f64),
}

/// A value, or the head of one whose parts come next.
#[derive(Serialize, Deserialize)]
pub enum Datum {
    Null,
    Bool(bool),
    Int(i64),
    Float(#[serde(serialize_with = "float")] f64),
    String(String),
    V2(#[serde(serialize_with = "lanes")] [f32; 2]),
    V3(#[serde(serialize_with = "lanes")] [f32; 3]),
    /// As version 1 of a save has it. An object in its archive is an index into the list.
    Native(Box<(Native, Vec<Referent>)>),
    Handle(Referent),
    Strong(Referent),
    /// This many values follow.
    List(u64),
    /// A value follows for each name.
    Object(Vec<String>),
}

/// What a handle names.
#[derive(Serialize, Deserialize)]
pub enum Referent {
    /// Nothing that the host may use.
    Nothing,
    Object(Address),
    /// A plain value, so many steps into an object.
    Member(Address, Vec<Step>),
    /// A plain value that the host made and has not stored.
    Boxed(Address),
    /// A method, by a number that depends on the files alone.
    Method(u64),
}

/// The objects of the last `State` are numbered first, and then each object as it is made. Any other is a path in the
/// definition of one of those, and takes the next number when it is first written so.
#[derive(Serialize, Deserialize)]
pub struct Address {
    pub number: u64,
    pub path: Vec<Step>,
}

/// An error of the host's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
    pub help: Option<String>,
    /// It had been to the log, as the error of a method that the callback called has.
    pub is_reported: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum FailureKind {
    NotFound,
    WrongKind,
    Stale,
    Content,
    Script,
    Limit,
    Io,
    Invalid,
    Busy,
}
