//! Words, native methods and forms
//!
//! Each hides a built-in one of the same name, and lasts as long as the world. Registering is `JC_ERROR_INVALID` if the
//! name is malformed, or if a file that uses it has been read already.

use std::ffi::{c_char, c_void};

use jc_runtime::{Error, ErrorKind, Form, OpenTicket, Result, Ticket, WordInfo, built_in_words};

use crate::callback::{Callback, User, ask, jc_callback, jc_destructor, jc_reply, jc_ticket};
use crate::export::{Keep, Shelf};
use crate::gate::{Home, enter, jc_world};
use crate::pointer::{null, offer, output, output_array, text};
use crate::status::{invalid, jc_status};
use crate::value::{jc_handle, jc_members, jc_str, jc_value};

/// What a form was given, in whichever of its three spellings. All of it is valid until the handler returns.
/// Forms and copies inside it are worked out already; a list or object is a `JC_LIST` or `JC_OBJECT`.
#[repr(C)]
pub struct jc_form {
    /// The text after the name, as it is written.
    pub words: jc_str,
    /// The words and then the items. A word is a number, a bool or null if it reads as one, and else a string.
    pub args: *const jc_value,
    pub count: usize,
    /// The members, in the order written.
    pub members: jc_members,
}

/// Answers with the value that a form stands for, which can be anything but a handle. It runs when a member is first
/// needed, and may depend on nothing but `form`. The world is busy.
pub type jc_form_handler =
    Option<unsafe extern "C" fn(form: *const jc_form, reply: *mut jc_reply, user: *mut c_void) -> jc_status>;

/// A built-in word, for an editor or a console to show.
#[repr(C)]
pub struct jc_word_info {
    pub name: *const c_char,
    /// Its stack effect, such as `a b -- sum`.
    pub effect: *const c_char,
    /// What it does, in a line.
    pub doc: *const c_char,
}

pub(crate) unsafe fn ask_form(
    home: Home,
    form: &Form,
    handler: impl FnOnce(*const jc_form, *mut jc_reply) -> jc_status,
) -> Result<jc_reply> {
    let mut keep = Keep::default();
    let (args, count) = keep.array(form.args.iter().cloned(), Keep::value);
    let form = jc_form { words: keep.string(&form.words), args, count, members: keep.members(form.members.clone()) };
    ask(home, |reply| handler(&form, reply))
}

fn word_info(keep: &mut Keep, word: WordInfo) -> jc_word_info {
    jc_word_info { name: keep.c_text(word.name), effect: keep.c_text(word.effect), doc: keep.c_text(word.doc) }
}

fn stack_count(count: u32, what: &str) -> Result<u8> {
    count.try_into().map_err(|_| invalid(format!("a word can have at most 255 {what}, not {count}")))
}

/// Registers a word that takes `inputs` values from the stack and leaves `outputs`, each at most 255. The callback
/// gives one `jc_reply_value` for each output; any other number is an error in the script.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_word(
    world: *mut jc_world,
    name: *const c_char,
    inputs: u32,
    outputs: u32,
    callback: jc_callback,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let callback = Callback::new(gate, callback, user)?;
        let (inputs, outputs) = (stack_count(inputs, "inputs")?, stack_count(outputs, "outputs")?);
        world.register_dynamic_word(text(name, "name")?, inputs, outputs, move |world, object, args| {
            callback.call(world, object, args, Ticket::default()).map(|reply| reply.values)
        })
    })
}

/// Registers a word that makes its script wait until the host finishes the invocation's ticket, at once or on a later
/// frame. `outputs` is 0 or 1: with 1, the word leaves the value that the ticket is finished with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_waiting_word(
    world: *mut jc_world,
    name: *const c_char,
    inputs: u32,
    outputs: u32,
    callback: jc_callback,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let (callback, name) = (Callback::new(gate, callback, user)?, text(name, "name")?);
        if outputs > 1 {
            return Err(invalid(format!("`{name}` waits, so it can leave at most one value")));
        }
        let inputs = stack_count(inputs, "inputs")?;
        world.register_dynamic_waiting_word(name, inputs, outputs == 1, move |world, object, args, ticket| {
            callback.call(world, object, args, ticket).map(drop)
        })
    })
}

/// Lets the script that waits on `ticket` go on, now. If its word has an output, that is `value`. `JC_ERROR_STALE` if
/// no script waits on it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_finish_ticket(world: *mut jc_world, ticket: jc_ticket, value: jc_value) -> jc_status {
    enter(world, |world, gate| world.finish_ticket(Ticket::from_bits(ticket.bits), gate.importer.value(value)?))
}

/// Ends the script that waits on `ticket` with an error, which is logged with the place of its word. `JC_ERROR_STALE`
/// if no script waits on it any more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_fail_ticket(world: *mut jc_world, ticket: jc_ticket, message: *const c_char) -> jc_status {
    enter(world, |world, _| {
        world.fail_ticket(Ticket::from_bits(ticket.bits), Error::new(ErrorKind::Script, text(message, "message")?))
    })
}

/// Whether a script still waits on `ticket`. If not, the host can drop the work: a ticket needs no freeing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_is_ticket_wanted(world: *mut jc_world, ticket: jc_ticket, out: *mut bool) -> jc_status {
    enter(world, |world, _| output(out, || Ok(world.is_ticket_wanted(Ticket::from_bits(ticket.bits)))))
}

/// A waiting word that has not been finished.
#[repr(C)]
pub struct jc_open_ticket {
    pub ticket: jc_ticket,
    /// The script's `self`.
    pub object: jc_handle,
    pub word: *const c_char,
    /// What the word was given, the deepest first.
    pub inputs: *const jc_value,
    pub input_count: usize,
}

/// The tickets that scripts are waiting on, valid until the next `jc_open_tickets`. A load gives each a new ticket, and
/// does not call its word again. So after a load, this says which dialogs to show again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_open_tickets(
    world: *mut jc_world,
    out: *mut *const *const jc_open_ticket,
    count: *mut usize,
) -> jc_status {
    let convert = |keep: &mut Keep, open: OpenTicket| {
        let (ticket, (inputs, input_count)) =
            (jc_ticket { bits: open.ticket.to_bits() }, keep.array(open.inputs, Keep::value));
        jc_open_ticket { ticket, object: open.object.into(), word: keep.c_text(&open.word), inputs, input_count }
    };
    enter(world, |world, gate| {
        output_array(out, count, || {
            Ok(gate.shelves.keep(Shelf::Tickets, |keep| keep.array_apart(world.open_tickets(), convert)))
        })
    })
}

/// Registers a native method, whose result is its one `jc_reply_value`, or null. A file names it as `"=native NAME"`.
/// `out`, which may be null, is a handle that `jc_put` can store in an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_method(
    world: *mut jc_world,
    name: *const c_char,
    callback: jc_callback,
    user: *mut c_void,
    destructor: jc_destructor,
    out: *mut jc_handle,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let callback = Callback::new(gate, callback, user)?;
        let method = world.register_method(text(name, "name")?, move |world, object, args| {
            callback.call(world, object, args, Ticket::default())?.only_value()
        })?;
        offer(out, method.into());
        Ok(())
    })
}

/// Registers a form, in all three spellings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_register_form(
    world: *mut jc_world,
    name: *const c_char,
    handler: jc_form_handler,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let (handler, home) = (handler.ok_or_else(|| null("handler"))?, Home::of(gate));
        world.register_form(text(name, "name")?, move |form| {
            ask_form(home, form, |form, reply| handler(form, reply, user.get()))?.only_value()
        })
    })
}

/// The built-in words. The array is valid until the next `jc_built_in_words`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_built_in_words(
    world: *mut jc_world,
    out: *mut *const *const jc_word_info,
    count: *mut usize,
) -> jc_status {
    enter(world, |_, gate| {
        output_array(out, count, || {
            Ok(gate.shelves.keep(Shelf::Words, |keep| keep.array_apart(built_in_words(), word_info)))
        })
    })
}
