//! Rollback, recordings and replays
//!
//! Each call but the three `jc_is_` ones is `JC_ERROR_BUSY` inside a callback other than the game loop's. One recording
//! or replay can be on at a time, and starting another is `JC_ERROR_INVALID`.

use std::ffi::{c_char, c_void};

use crate::export::Shelf;
use crate::gate::{enter, jc_world};
use crate::pointer::{bytes, output, output_array, text};
use crate::status::jc_status;

/// Whether the frame that is running has been run before, and was undone by `jc_snapshot_restore`. Between frames, it
/// is about the next one. Mute sound and other effects while it is true. It is not game state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_rerun(world: *mut jc_world, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.is_rerun())))
}

/// Runs one frame as `jc_frame` does, and again from a snapshot, as a rerun that prints, logs and collects nothing.
/// The game goes on from the first run. `JC_ERROR_DIVERGED` if the two differ, with the first path that does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sync_test(world: *mut jc_world, seconds: f64) -> jc_status {
    enter(world, |world, _| world.sync_test(seconds))
}

/// Begins to record the game as it is now, and all that the host does to it from here on. The recording has the game's
/// hash after each `hash_every` frames, or with 0 only at its ends. 60 suits most games.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_start_recording(world: *mut jc_world, hash_every: u32) -> jc_status {
    enter(world, |world, _| world.start_recording(hash_every))
}

/// The recording up to now, which goes on. It is valid until the next `jc_recording`.
/// `JC_ERROR_INVALID` if none is on, or if the host has used a value that cannot be recorded.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_recording(world: *mut jc_world, out: *mut *const c_void, count: *mut usize) -> jc_status {
    enter(world, |world, gate| {
        output_array(out, count, || {
            world.recording().map(|recording| gate.shelves.keep(Shelf::Recording, |keep| keep.bytes(recording)))
        })
    })
}

/// Writes the same to `file`, which is replaced whole or not at all. `JC_ERROR_IO` if it cannot be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_write_recording(world: *mut jc_world, file: *const c_char) -> jc_status {
    enter(world, |world, _| world.write_recording(text(file, "file")?))
}

/// Ends the recording and gives it, valid until the next `jc_stop_recording`. With a null `out` it is dropped.
/// It fails where `jc_recording` would, but ends all the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_stop_recording(
    world: *mut jc_world,
    out: *mut *const c_void,
    count: *mut usize,
) -> jc_status {
    enter(world, |world, gate| {
        if out.is_null() {
            return world.stop_recording().map(drop);
        }
        output_array(out, count, || {
            world
                .stop_recording()
                .map(|recording| gate.shelves.keep(Shelf::WholeRecording, |keep| keep.bytes(recording)))
        })
    })
}

/// Whether a recording is on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_recording(world: *mut jc_world, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.is_recording())))
}

/// Replaces the game with the one that a recording begins with. The world needs the files, limits and registered names
/// that the recorded one had. During a replay the host's words, methods and connections are not called, and a call that
/// would change the game is `JC_ERROR_INVALID`.
/// A recording that is damaged or too new is refused, and leaves the world as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_start_replay(world: *mut jc_world, data: *const c_void, len: usize) -> jc_status {
    enter(world, |world, _| world.start_replay(bytes(data.cast(), len, "data")?))
}

/// The same for a recording in a file. `JC_ERROR_IO` if that cannot be read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_start_replay_file(world: *mut jc_world, file: *const c_char) -> jc_status {
    enter(world, |world, _| world.start_replay_file(text(file, "file")?))
}

/// Plays all that the host did before the next recorded frame, and that frame. With no frame left, it plays the rest,
/// checks the last hash and gives false. `JC_ERROR_DIVERGED`, naming the frame, if the game does not do what it did.
/// Either way the replay is then over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_replay_frame(world: *mut jc_world, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || world.replay_frame()))
}

/// Ends the replay, if one is on, and leaves the game as it is for the host to go on with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_stop_replay(world: *mut jc_world) -> jc_status {
    enter(world, |world, _| world.stop_replay())
}

/// Whether a replay is on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_replaying(world: *mut jc_world, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.is_replaying())))
}
