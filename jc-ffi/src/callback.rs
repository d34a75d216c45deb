//! Callbacks

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::ptr::from_ref;

use jc_runtime::binding::{Heard, Listener};
use jc_runtime::{Error, ErrorKind, Handle, Result, Ticket, Value, World};

use crate::export::{Flat, Keep};
use crate::gate::{Home, guard, jc_world};
use crate::pointer::{bytes, null, text};
use crate::status::{JC_OK, jc_status, kind_of};
use crate::value::{jc_handle, jc_value};

/// Ends a callback's `user` data. It may be null. It runs exactly once: when the callback is replaced or ended and no
/// longer running, when the world is freed, or before the call that was given it returns an error.
pub type jc_destructor = Option<unsafe extern "C" fn(user: *mut c_void)>;

/// A waiting word's promise to finish later. Zero is none.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_ticket {
    pub bits: u64,
}

/// What a word, a native method or a connection is called with. All of it is valid until the callback returns.
#[repr(C)]
pub struct jc_invocation {
    /// The script's or method's `self`, or the event's source. It stays readable even if the callback removes it.
    pub object: jc_handle,
    /// The arguments; of a word, its inputs, the deepest first.
    pub args: *const jc_value,
    pub count: usize,
    /// For a word that waits.
    pub ticket: jc_ticket,
}

/// Takes a callback's answer, and copies it at once. It is valid until that callback returns.
pub struct jc_reply {
    home: Home,
    pub(crate) values: Vec<Value>,
    pub(crate) bytes: Vec<u8>,
    error: Option<Error>,
}

/// A word, a native method or a connection. It may use the world, through `world` or a pointer that the host stored.
///
/// Any status but `JC_OK` fails it, as an error in a script would. The message is that of `jc_reply_error`, or else of
/// the call that failed with that status inside the callback.
pub type jc_callback = Option<
    unsafe extern "C" fn(
        world: *mut jc_world,
        call: *const jc_invocation,
        reply: *mut jc_reply,
        user: *mut c_void,
    ) -> jc_status,
>;

/// A callback's `user` pointer. An export makes this before anything can fail, so every way out runs the destructor.
pub(crate) struct User {
    pointer: *mut c_void,
    destructor: jc_destructor,
}

// SAFETY: the header tells the host that its callbacks run on whichever thread uses the world.
unsafe impl Send for User {}
// SAFETY: as above. Only a type's hooks and a scene's clock can run on two threads at once, which the header says.
unsafe impl Sync for User {}

impl User {
    pub unsafe fn new(pointer: *mut c_void, destructor: jc_destructor) -> Self {
        Self { pointer, destructor }
    }

    #[inline(always)]
    pub fn get(&self) -> *mut c_void {
        self.pointer
    }
}

impl Drop for User {
    fn drop(&mut self) {
        // SAFETY: the host gave the two together, and this is the only call.
        self.destructor.into_iter().for_each(|destructor| unsafe { destructor(self.pointer) });
    }
}

/// Runs a callback that answers through a reply.
pub(crate) unsafe fn ask(home: Home, callback: impl FnOnce(*mut jc_reply) -> jc_status) -> Result<jc_reply> {
    let (mut reply, mark) = (jc_reply::new(home), home.gate().last_error.mark());
    match callback(&raw mut reply) {
        JC_OK if reply.error.is_none() => Ok(reply),
        status => Err(reply.failure(status, mark)),
    }
}

impl jc_reply {
    #[inline(always)]
    fn new(home: Home) -> Self {
        Self { home, values: Vec::new(), bytes: Vec::new(), error: None }
    }

    /// Why a callback that began at `mark` has failed.
    #[cold]
    unsafe fn failure(&mut self, status: jc_status, mark: u64) -> Error {
        let given = self.error.take().or_else(|| self.home.gate().last_error.since(mark, status));
        given.unwrap_or_else(|| Error::new(kind_of(status), format!("the host's callback failed with status {status}")))
    }

    /// The one value that was given, or null.
    pub(crate) fn only_value(mut self) -> Result<Value> {
        match self.values.len() {
            0 | 1 => Ok(self.values.pop().unwrap_or_default()),
            count => Err(Error::new(ErrorKind::Script, format!("the host should give one value, but gave {count}"))),
        }
    }
}

/// A `jc_callback`, as the world keeps it.
pub(crate) struct Callback {
    function: unsafe extern "C" fn(*mut jc_world, *const jc_invocation, *mut jc_reply, *mut c_void) -> jc_status,
    user: User,
    home: Home,
}

impl Callback {
    pub fn new(gate: &jc_world, function: jc_callback, user: User) -> Result<Self> {
        Ok(Self { function: function.ok_or_else(|| null("callback"))?, user, home: Home::of(gate) })
    }

    pub unsafe fn call(&self, world: &mut World, object: Handle, args: Vec<Value>, ticket: Ticket) -> Result<jc_reply> {
        let (gate, mut keep, mut few) = (self.home.gate(), Keep::default(), [MaybeUninit::uninit(); 8]);
        let (args, count) = match args.len() {
            count if count <= few.len() => {
                few.iter_mut().zip(args).for_each(|(slot, value)| _ = slot.write(keep.value(value)));
                (few.as_ptr().cast(), count)
            }
            _ => keep.array(args, Keep::value),
        };
        let call = jc_invocation { object: object.into(), args, count, ticket: jc_ticket { bits: ticket.to_bits() } };
        ask(self.home, |reply| {
            gate.lend(world, || (self.function)(from_ref(gate).cast_mut(), &call, reply, self.user.get()))
        })
    }
}

impl Listener for Callback {
    #[inline(always)]
    fn hear(world: &mut World, mut event: Heard<'_, '_, Self>) -> Result<()> {
        let Some(mut callback) = event.next(world) else { return Ok(()) };
        let (home, count) = (callback.home, event.count());
        // What the arguments point at, and a place for those of an event that has very many. Most have no need of it.
        let mut spill: Option<Box<(Keep, Vec<jc_value>)>> = None;
        let mut few = [MaybeUninit::<jc_value>::uninit(); 8];
        let args = match count <= few.len() {
            true => few.as_mut_ptr().cast::<jc_value>(),
            false => spill.insert(Box::new((Keep::default(), Vec::with_capacity(count)))).1.as_mut_ptr(),
        };
        for index in 0..count {
            let value: Flat = event.argument(world, index)?;
            // SAFETY: there is room for `count`.
            unsafe { value.write(args.add(index), |value| spill.get_or_insert_default().0.owned(value)) };
        }
        let call = jc_invocation { object: event.source().into(), args, count, ticket: jc_ticket { bits: 0 } };
        // SAFETY: the world is running this, so its gate is there. It is the gate of all the world's connections.
        let (gate, mut reply) = (unsafe { home.gate() }, jc_reply::new(home));
        let pointer = from_ref(gate).cast_mut();
        let result = gate.lend_in_turn(
            #[inline(always)]
            |loan| loop {
                let mark = gate.last_error.mark();
                loan.begin(world);
                // While the callbacks leave the world alone, there is nothing to check between them.
                let status = loop {
                    // SAFETY: the host gave the function and its data together.
                    let status = unsafe { (callback.function)(pointer, &call, &raw mut reply, callback.user.get()) };
                    if status != JC_OK || loan.is_stirred() {
                        break status;
                    }
                    let Some(next) = event.next_at_once() else { return Ok(()) };
                    callback = next;
                };
                if !loan.end() {
                    return Ok(());
                }
                if status != JC_OK || reply.error.is_some() {
                    // SAFETY: as for `gate`.
                    return Err(unsafe { reply.failure(status, mark) });
                }
                let Some(next) = event.next(world) else { return Ok(()) };
                callback = next;
            },
        );
        if reply.values.capacity() == 0 && reply.bytes.capacity() == 0 && reply.error.is_none() {
            // It owns nothing, and this spares a call of the drop glue.
            std::mem::forget(reply);
        }
        result
    }
}

/// A reply that was refused fails its callback, so that a host need not check each one.
unsafe fn answer(reply: *mut jc_reply, add: impl FnOnce(&mut jc_reply) -> Result<()>) -> jc_status {
    guard(|| {
        let reply = reply.as_mut().ok_or_else(|| null("reply"))?;
        reply.home.gate().stir();
        add(reply).inspect_err(|error| _ = reply.error.get_or_insert_with(|| error.clone()))
    })
}

/// Adds a value to the answer: a method's or a form's result, a word's next output, or a name in a folder.
/// If the value is malformed, the callback fails with that error whatever it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_reply_value(reply: *mut jc_reply, value: jc_value) -> jc_status {
    answer(reply, |reply| {
        let gate = reply.home.gate();
        gate.shut(|| gate.importer.value(value)).map(|value| reply.values.push(value))
    })
}

/// Adds bytes to the answer: the next part of a file, or of a native value's words.
/// If `data` is null and `len` is not 0, the callback fails whatever it returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_reply_bytes(reply: *mut jc_reply, data: *const c_void, len: usize) -> jc_status {
    answer(reply, |reply| bytes(data.cast(), len, "data").map(|bytes| reply.bytes.extend_from_slice(bytes)))
}

/// Fails the callback with a message for the game's designer. It returns `JC_ERROR_SCRIPT`, for the callback to return.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_reply_error(reply: *mut jc_reply, message: *const c_char) -> jc_status {
    answer(reply, |_| Err(Error::new(ErrorKind::Script, text(message, "message")?)))
}
