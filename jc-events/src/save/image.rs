//! The events' part of a save. As in [`jc_core::image`], these types are the file format.
#![allow(missing_docs, reason = "a field has a comment unless its name and type say all")]

use jc_core::image::{MemberName, Name};
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct Image {
    pub machines: Vec<Machine>,
    pub channels: Vec<Channel>,
    /// The different sets of methods that subscribe by themselves, and for an object or an active state which it had.
    pub declarations: Vec<Vec<Declared>>,
    pub declared: Vec<(u32, u32)>,
}

#[derive(Serialize, Deserialize)]
pub struct Machine {
    pub owner: u32,
    pub groups: Groups,
    /// The objects of the active states, in the order entered.
    pub active: Vec<u32>,
    /// Those of the states that groups with history last had.
    pub history: Vec<u32>,
    pub queue: Vec<Goto>,
}

/// One that is waiting.
#[derive(Serialize, Deserialize)]
pub struct Goto {
    pub group: Name,
    pub state: Name,
    /// The object of that state, if the owner has it, by which it is found under another name.
    pub object: Option<u32>,
    pub force: bool,
}

/// Which of its owner's groups a machine runs.
#[derive(Serialize, Deserialize)]
pub enum Groups {
    /// They have yet to enter their first states.
    NoneYet,
    All,
    /// These have been started, and were kept out by a fault.
    AllBut(Vec<Name>),
}

#[derive(Serialize, Deserialize)]
pub struct Channel {
    pub source: u32,
    pub event: MemberName,
    /// If the event is registered: how often it has been raised, and when it last was.
    pub record: Option<(i64, Option<f64>)>,
    pub listeners: Vec<Listener>,
}

#[derive(Serialize, Deserialize)]
pub enum Listener {
    /// An object and its method, subscribed by `subscribe`.
    Method(u32, MemberName),
    /// An object and its `=on`.
    Declared(u32, MemberName),
    /// An active state and its method.
    State(u32, MemberName),
    /// A routine that waits with `await`.
    Waiter(u32),
    /// One of the host's subscriptions, which keeps its place through a reload. No file has one.
    Host(u64),
}

/// A method that subscribes by itself, and a digest of the path of its event.
#[derive(Serialize, Deserialize)]
pub struct Declared {
    pub method: MemberName,
    pub path: u64,
}
