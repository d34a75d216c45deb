//! JC's C ABI. `include/jc.h` is generated from the modules here, and is the reference.
//!
//! Every export guards, checks, converts and calls `jc-runtime`.
//!
//! Invariant: the host keeps the rules at the top of `jc.h`. A pointer that it passes is null, or is valid for its type
//! and count until the call returns; a value's kind says which member of its union is set; a callback does not unwind;
//! and one thread at a time uses a world. That is the one contract of every `unsafe fn` in this crate, so none repeats
//! it. In return, a `&mut World` is only ever made by the gate, from the innermost borrow that has been lent to it.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, clippy::missing_safety_doc, reason = "the invariant above")]
#![allow(non_camel_case_types, reason = "a type has the same name here as in the header")]

mod archive;
mod assets;
mod batch;
mod callback;
mod calls;
mod clock;
mod components;
mod controller;
mod edit;
mod events;
mod export;
mod extend;
mod files;
mod game_loop;
mod gate;
mod import;
mod input;
mod inspect;
mod message;
mod mods;
mod native;
mod objects;
mod path;
mod pointer;
mod profile;
mod query;
mod read;
mod record;
mod reload;
mod resource;
mod save;
mod scene;
mod sender;
mod services;
mod sight;
mod snapshot;
mod states;
mod status;
mod store;
mod subsystem;
mod tasks;
mod template;
mod time;
mod tools;
mod update;
mod value;
mod world;
