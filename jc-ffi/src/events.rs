//! Events
//!
//! An event is a call, heard by others. Its name needs no declaration. Its source has to be an object or list.

use std::ffi::{c_char, c_void};

use jc_runtime::{Connection, Event};

use crate::callback::{Callback, User, jc_callback, jc_destructor};
use crate::export::{Keep, Shelf};
use crate::gate::{enter, jc_world};
use crate::pointer::{offer, output, output_array, text};
use crate::status::jc_status;
use crate::value::{jc_handle, jc_value};

/// One of the host's subscriptions. Zero is none. It is not game state, so it is in no snapshot or hash.
/// It lasts until `jc_disconnect`, or until its source is removed and no snapshot could bring that back.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_connection {
    pub bits: u64,
}

/// An event that was collected.
#[repr(C)]
pub struct jc_event {
    /// The object that raised it, which may have been removed since.
    pub source: jc_handle,
    /// The `jc_key` of its name.
    pub key: u64,
    pub args: *const jc_value,
    pub count: usize,
}

/// The events, with all their arguments in one array.
fn export(keep: &mut Keep, collected: impl Iterator<Item = Event>) -> (*const jc_event, usize) {
    let mut heads = Vec::with_capacity(collected.size_hint().0);
    let arguments = collected.flat_map(|event| {
        heads.push((event.source, event.key, event.args.len()));
        event.args
    });
    let (mut next, _) = keep.array(arguments, Keep::value);
    keep.array(heads, |_, (source, key, count)| {
        let args = next;
        next = next.wrapping_add(count);
        jc_event { source: source.into(), key: key.to_bits(), args, count }
    })
}

/// Has `method` of `listener` called after each `event` of `source`. This is game state, as in a script, and ends with
/// either object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_subscribe(
    world: *mut jc_world,
    source: jc_handle,
    event: *const c_char,
    listener: jc_handle,
    method: *const c_char,
) -> jc_status {
    enter(world, |world, _| {
        world.subscribe(source.into(), text(event, "event")?, listener.into(), text(method, "method")?)
    })
}

/// Undoes `jc_subscribe`, or an `=on`. It is no error if there is nothing to undo.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_unsubscribe(
    world: *mut jc_world,
    source: jc_handle,
    event: *const c_char,
    listener: jc_handle,
    method: *const c_char,
) -> jc_status {
    enter(world, |world, _| {
        world.unsubscribe(source.into(), text(event, "event")?, listener.into(), text(method, "method")?)
    })
}

/// Has `callback` called for each `event` of `source`, in its turn among the subscribers. If `source` is none, it hears
/// that event of every object, after their subscribers. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_connect(
    world: *mut jc_world,
    source: jc_handle,
    event: *const c_char,
    callback: jc_callback,
    user: *mut c_void,
    destructor: jc_destructor,
    out: *mut jc_connection,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let callback = Callback::new(gate, callback, user)?;
        let connection = world.connect_listener(source.some(), text(event, "event")?, callback)?;
        offer(out, jc_connection { bits: connection.to_bits() });
        Ok(())
    })
}

/// Has each `event` of `source`, or of every object if that is none, kept for `jc_drain_events`. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_collect(
    world: *mut jc_world,
    source: jc_handle,
    event: *const c_char,
    out: *mut jc_connection,
) -> jc_status {
    enter(world, |world, _| {
        let connection = world.collect(source.some(), text(event, "event")?)?;
        offer(out, jc_connection { bits: connection.to_bits() });
        Ok(())
    })
}

/// Ends a connection, from inside its own callback too. `JC_ERROR_STALE` if it has ended.
/// Inside another connection to the same event, its destructor may wait until that callback has returned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_disconnect(world: *mut jc_world, connection: jc_connection) -> jc_status {
    enter(world, |world, _| world.disconnect(Connection::from_bits(connection.bits)))
}

/// The events collected since the last drain, in the order raised. The array and all that it points at are valid until
/// the next `jc_drain_events`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_drain_events(
    world: *mut jc_world,
    out: *mut *const jc_event,
    count: *mut usize,
) -> jc_status {
    enter(world, |world, gate| {
        output_array(out, count, || Ok(gate.shelves.keep(Shelf::Events, |keep| export(keep, world.drain_events()))))
    })
}

/// Has `event` of `source` counted and time-stamped from now on. This is game state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_event(world: *mut jc_world, source: jc_handle, event: *const c_char) -> jc_status {
    enter(world, |world, _| world.register_event(source.into(), text(event, "event")?))
}

/// How often an event has been raised. It fails unless the event is registered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_event_count(
    world: *mut jc_world,
    source: jc_handle,
    event: *const c_char,
    out: *mut i64,
) -> jc_status {
    enter(world, |world, _| output(out, || world.event_count(source.into(), text(event, "event")?)))
}

/// When, on its source's clock, an event was last raised, or -1 before the first time. It fails unless the event is
/// registered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_event_time(
    world: *mut jc_world,
    source: jc_handle,
    event: *const c_char,
    out: *mut f64,
) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.event_time(source.into(), text(event, "event")?)?.unwrap_or(-1.0))))
}
