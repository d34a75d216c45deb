//! Controllers
//!
//! A controller is one source of commands for a scene. They are carried out at the start of `step`, which counts from
//! 1, or with 0 of the next: by source, in the order in which the scene made its controllers, and then in the order
//! sent.
//!
//! Any number of threads may use one at once. Sending never waits for a step, and leaves no message: `JC_ERROR_LIMIT`
//! if the queue is full, and `JC_ERROR_STALE` if that step has begun or the scene is gone. An error in the command
//! itself goes to the world's log.

use std::ffi::c_char;
use std::sync::Arc;

use jc_runtime::{Controller, Result, Value};

use crate::gate::{free, guard};
use crate::import::Importer;
use crate::path::jc_path;
use crate::pointer::{array, null, text};
use crate::status::jc_status;
use crate::value::{jc_handle, jc_value};

/// Sends commands to a scene.
pub struct jc_controller {
    pub(crate) controller: Controller,
    pub(crate) importer: Arc<Importer>,
}

unsafe fn send(
    controller: *const jc_controller,
    step: u64,
    (args, count): (*const jc_value, usize),
    body: impl FnOnce(&Controller, Vec<Value>) -> Result<()>,
) -> jc_status {
    guard(|| {
        let jc_controller { controller, importer } = controller.as_ref().ok_or_else(|| null("controller"))?;
        let args = array(args, count, "args")?.map(|value| importer.value(value)).collect::<Result<_>>()?;
        if step == 0 { body(controller, args) } else { body(&controller.at_step(step), args) }
    })
}

/// Sends what `jc_input` takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_controller_input(
    controller: *const jc_controller,
    step: u64,
    name: *const c_char,
    value: f64,
) -> jc_status {
    send(controller, step, (std::ptr::null(), 0), |controller, _| controller.input(text(name, "name")?, value))
}

/// Sends a `jc_release_inputs`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_controller_release_inputs(controller: *const jc_controller, step: u64) -> jc_status {
    send(controller, step, (std::ptr::null(), 0), |controller, _| controller.release_inputs())
}

/// Sends a call. `path` starts at `from`, or at `ROOT` if that is none, and cannot be a key. The hooks of a native
/// value among the arguments run on this thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_controller_call(
    controller: *const jc_controller,
    step: u64,
    from: jc_handle,
    path: jc_path,
    args: *const jc_value,
    count: usize,
) -> jc_status {
    send(controller, step, (args, count), |controller, args| controller.call(from.some(), &path.to_text()?, args))
}

/// The same from the object with a lasting id, such as a row of a frame. If that has been removed by then, the call is
/// dropped.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_controller_call_id(
    controller: *const jc_controller,
    step: u64,
    id: i64,
    path: jc_path,
    args: *const jc_value,
    count: usize,
) -> jc_status {
    send(controller, step, (args, count), |controller, args| controller.call_id(id, &path.to_text()?, args))
}

/// Frees a controller from `jc_scene_controller` that no thread is using, before or after its scene. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_controller_free(controller: *mut jc_controller) {
    free(controller);
}
