//! The inspector
//!
//! From its first use until `jc_stop_inspecting`, the world keeps a history to rewind to, recent events and the times of
//! its frames. That takes time and memory, but the game goes the same way.

use std::ffi::c_char;

use crate::export::Shelf;
use crate::gate::{enter, jc_world};
use crate::pointer::{bytes, output};
use crate::status::jc_status;
use crate::value::jc_str;

/// Serves the inspector's page on this `port` of 127.0.0.1, or on any free one for 0. `address` is what to open in a
/// browser, and is valid until the next `jc_serve_inspector`. It has a secret token in it: whoever has that can change the
/// game. Requests are answered at the start of each frame. The server runs a thread, which calls nothing of the host's.
/// `JC_ERROR_IO` if the port is taken, and `JC_ERROR_INVALID` if the library was built without the feature `inspector`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_serve_inspector(world: *mut jc_world, port: u16, address: *mut jc_str) -> jc_status {
    enter(world, |world, gate| {
        output(address, || {
            world.serve_inspector(port).map(|address| gate.shelves.keep(Shelf::Address, |keep| keep.string(address)))
        })
    })
}

/// Answers a request of `len` bytes of JSON, for a host that carries them over a transport of its own. Every build has this.
/// `reply` is valid until the next `jc_inspect`. A request that fails gives `JC_OK`, and a reply that says why.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_inspect(
    world: *mut jc_world,
    request: *const c_char,
    len: usize,
    reply: *mut jc_str,
) -> jc_status {
    enter(world, |world, gate| {
        output(reply, || {
            let answer = world.inspect(bytes(request, len, "request")?);
            Ok(gate.shelves.keep(Shelf::Reply, |keep| keep.string(answer)))
        })
    })
}

/// Whether the inspector has paused the game, so that the last frame did nothing. A host that has a simulation of its own
/// skips that too, and goes on calling `jc_frame` and drawing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_halted(world: *mut jc_world, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.is_halted())))
}

/// Closes the inspector's server, frees its history, and lets a game that it has paused go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_stop_inspecting(world: *mut jc_world) -> jc_status {
    enter(world, |world, _| {
        world.stop_inspecting();
        Ok(())
    })
}
