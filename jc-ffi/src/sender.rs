//! Other threads

use std::sync::Arc;

use jc_runtime::{Result, Sender};

use crate::gate::{enter, free, guard, jc_world};
use crate::import::Importer;
use crate::path::jc_path;
use crate::pointer::{array, null, output};
use crate::status::jc_status;
use crate::value::{jc_handle, jc_value};

/// Posts calls to a world. Any number of threads may use one at once.
pub struct jc_sender {
    sender: Sender,
    importer: Arc<Importer>,
}

/// Makes a sender, on the world's thread. The host frees it with `jc_sender_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sender_new(world: *mut jc_world, out: *mut *mut jc_sender) -> jc_status {
    enter(world, |world, gate| {
        let sender = jc_sender { sender: world.sender(), importer: gate.importer.clone() };
        output(out, || Ok(Box::into_raw(Box::new(sender))))
    })
}

/// Frees a sender that no thread is using, before or after its world. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sender_free(sender: *mut jc_sender) {
    free(sender);
}

/// Posts a call, to be made at the start of the world's next frame. `path` starts at `from`, or at `ROOT` if that is
/// none, and cannot be a key. The hooks of a native value among the arguments run on this thread.
///
/// It never waits for the world, and leaves no message: `JC_ERROR_LIMIT` if the inbox is full, and `JC_ERROR_STALE` if
/// the world is gone. An error in the call itself goes to the world's log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sender_post(
    sender: *const jc_sender,
    from: jc_handle,
    path: jc_path,
    args: *const jc_value,
    count: usize,
) -> jc_status {
    guard(|| {
        let jc_sender { sender, importer } = sender.as_ref().ok_or_else(|| null("sender"))?;
        let args = array(args, count, "args")?.map(|value| importer.value(value)).collect::<Result<_>>()?;
        sender.post(from.some(), &path.to_text()?, args)
    })
}
