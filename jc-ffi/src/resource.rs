//! Resources
//!
//! A type with an `attach` hook has a resource of the host's, such as a body in its physics engine, go with each of its
//! values in a started object or list: the owner. It is attached before the owner's `init`, and detached after its
//! `deinit`. A write to the value or to a field does both again. So does a load, but a rollback or a reload only where
//! the value is no longer equal.

use std::ffi::c_void;
use std::ptr::{from_ref, null_mut};
use std::sync::Arc;

use jc_runtime::binding::RawType;
use jc_runtime::{Handle, View, Why};

use crate::callback::{User, ask, jc_reply};
use crate::gate::{Home, jc_world, look};
use crate::path::jc_path;
use crate::pointer::output;
use crate::status::jc_status;
use crate::value::jc_handle;

/// Why a resource is attached or detached. Later versions may add reasons.
pub type jc_why = u32;

/// Its owner is being started. Only attaches.
pub const JC_WHY_START: jc_why = 1;
/// Its owner has been stopped. Only detaches.
pub const JC_WHY_STOP: jc_why = 2;
/// The member has been put, written or deleted.
pub const JC_WHY_WRITE: jc_why = 3;
/// A save has been loaded.
pub const JC_WHY_LOAD: jc_why = 4;
/// The files have changed.
pub const JC_WHY_RELOAD: jc_why = 5;
/// A snapshot has been restored.
pub const JC_WHY_ROLLBACK: jc_why = 6;
/// The world has been cleared, or is being freed. Only detaches.
pub const JC_WHY_CLEAR: jc_why = 7;

/// Makes the resource for `value`, which is valid until it returns, and puts it in `*resource`.
///
/// It may call the functions under "Reading", `jc_root`, `jc_borrow`, `jc_resource`, `jc_owner`, `jc_components`,
/// `jc_world_matrix`, `jc_explain`, `jc_get_asset` and `jc_world_services`. All others are `JC_ERROR_BUSY`.
/// If it fails, the error goes to the log, the game goes on unchanged, and there is nothing to detach.
pub type jc_attach = Option<
    unsafe extern "C" fn(
        world: *mut jc_world,
        owner: jc_handle,
        value: *const c_void,
        why: jc_why,
        resource: *mut *mut c_void,
        reply: *mut jc_reply,
        user: *mut c_void,
    ) -> jc_status,
>;

/// Ends a resource. It runs exactly once for each attach that succeeded. The world is busy.
pub type jc_detach = Option<unsafe extern "C" fn(resource: *mut c_void, why: jc_why, user: *mut c_void)>;

struct Resource(*mut c_void);

// SAFETY: the header tells the host that its callbacks run on whichever thread uses the world.
unsafe impl Send for Resource {}

pub(crate) fn number(why: Why) -> jc_why {
    match why {
        Why::Start => JC_WHY_START,
        Why::Stop => JC_WHY_STOP,
        Why::Write => JC_WHY_WRITE,
        Why::Load => JC_WHY_LOAD,
        Why::Reload => JC_WHY_RELOAD,
        Why::Rollback => JC_WHY_ROLLBACK,
        Why::Clear => JC_WHY_CLEAR,
        _ => 0,
    }
}

/// `raw`, with these hooks if there are any.
pub(crate) unsafe fn with_hooks(raw: RawType, hooks: (jc_attach, jc_detach), home: Home, user: &Arc<User>) -> RawType {
    let (Some(attach), detach) = hooks else { return raw };
    let (user, detachs_user) = (user.clone(), user.clone());
    let attach = move |view: &mut View, owner: Handle, value: *const u8, why| {
        let (gate, mut resource) = (home.gate(), null_mut());
        let (world, out) = (from_ref(gate).cast_mut(), &raw mut resource);
        let hook = |reply| attach(world, owner.into(), value.cast(), number(why), out, reply, user.get());
        ask(home, |reply| gate.show(view, || hook(reply))).map(|_| Resource(resource))
    };
    raw.with_resource(attach, move |resource: Resource, why| {
        detach.into_iter().for_each(|detach| detach(resource.0, number(why), detachs_user.get()));
    })
}

/// What `attach` made for the native value at `path`. It is the host's own pointer, and lasts until `detach`.
/// `JC_ERROR_NOT_FOUND` if the owner is not started, `JC_ERROR_WRONG_KIND` for a value whose type has no such hook, and
/// the hook's own error if it failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_resource(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    out: *mut *mut c_void,
) -> jc_status {
    look(world, |world, _| output(out, || Ok(world.resource::<Resource>(from.into(), path.get()?)?.0)))
}
