//! Updates
//!
//! The library opens no socket. The host asks what to fetch, brings the bytes, and commits when nothing more is wanted.
//! An update belongs to one thread at a time, which need not be a world's, and keeps its own last error. After any error
//! the store is as it was, and `jc_update_next_request` says where to go on. `JC_ERROR_CONTENT` is a refusal of what the site sent.

use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use jc_runtime::{Error, ErrorKind, Result, Update, UpdateLimits};

use crate::export::Keep;
use crate::files::jc_store;
use crate::gate::{enter, free, jc_world};
use crate::message::{LastError, jc_message};
use crate::pointer::{array, bytes, offer, output, output_sized, sized, text};
use crate::status::{JC_ERROR_INVALID, JC_ERROR_PANIC, JC_OK, invalid, jc_status, status_of};
use crate::store::store_at;

/// An update under way.
pub struct jc_update {
    /// `None` once it has been committed, or has panicked.
    update: Option<Update>,
    request: Keep,
    last_error: LastError,
}

/// What an update may be, and ask of a player's machine. Zero in a limit is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_update_options {
    /// `sizeof(jc_update_options)`.
    pub size: usize,
    /// The texts of `.pub` files. Any one of these keys has to have signed it.
    pub keys: *const *const c_char,
    pub key_count: usize,
    /// The size of one file: 256 MiB.
    pub file_bytes: usize,
    /// The size of all that it unpacks: 4 GiB.
    pub total_bytes: u64,
}

/// A file for the host to fetch. Later versions may add fields at the end.
#[repr(C)]
pub struct jc_update_request {
    /// Where to begin, since the bytes before are here already.
    pub offset: u64,
    /// Its whole size. Only the first file has 0, and only that one ever changes, so no cache should keep it long.
    pub size: u64,
    /// Its path in the site. It has only letters, digits, `.` and `/`.
    pub path: *const c_char,
}

/// How far an update has got.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_progress {
    /// `sizeof(jc_progress)`, which the host sets.
    pub size: usize,
    /// Zero.
    pub reserved: usize,
    /// The site's newest version, or 0 until the first file has arrived.
    pub version: u64,
    /// The bytes of content that are here, from an earlier run too.
    pub received: u64,
    /// All that are needed. It is 0 until that is known, which is before any of them is asked for.
    pub total: u64,
}

fn ended() -> Error {
    Error::new(ErrorKind::Stale, "the update has ended")
}

unsafe fn with(update: *mut jc_update, body: impl FnOnce(&mut Option<Update>, &mut Keep) -> Result<()>) -> jc_status {
    let Some(jc_update { update, request, last_error }) = update.as_mut() else { return JC_ERROR_INVALID };
    match catch_unwind(AssertUnwindSafe(|| body(update, request))) {
        Ok(result) => result.map_or_else(|error| last_error.set(status_of(&error), error), |()| JC_OK),
        Err(_) => {
            *update = None;
            last_error.set(JC_ERROR_PANIC, invalid("a bug in JC has ended this update"))
        }
    }
}

/// Begins an update, or takes up one that was interrupted. The host frees it with `jc_update_free`.
/// `JC_ERROR_BUSY` while another of that store is under way, in any process.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_begin(
    world: *mut jc_world,
    store: *const jc_store,
    options: *const jc_update_options,
    out: *mut *mut jc_update,
) -> jc_status {
    enter(world, |_, _| {
        output(out, || {
            let (options, mut limits) = (sized(options, "options")?, UpdateLimits::default());
            let keys = array(options.keys, options.key_count, "keys")?.map(|key| text(key, "key")?.parse());
            if options.file_bytes > 0 {
                limits.file_bytes = options.file_bytes as u64;
            }
            if options.total_bytes > 0 {
                limits.total_bytes = options.total_bytes;
            }
            let update = Some(store_at(store)?.update(&keys.collect::<Result<Vec<_>>>()?, limits)?);
            Ok(Box::into_raw(Box::new(jc_update {
                update,
                request: Keep::default(),
                last_error: LastError::default(),
            })))
        })
    })
}

/// Frees an update, before or after its store. What has arrived is kept for the next one. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_free(update: *mut jc_update) {
    free(update);
}

/// Why the last call on this update that failed did so, or null. It is valid until another fails or the update is freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_last_error(update: *const jc_update) -> *const jc_message {
    update.as_ref().map_or(std::ptr::null(), |update| update.last_error.show())
}

/// What to fetch now, or null once all is here. It is valid until the next `jc_update_next_request`.
/// A transfer that is under way is given up, and what it brought is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_next_request(
    update: *mut jc_update,
    out: *mut *const jc_update_request,
) -> jc_status {
    with(update, |update, keep| {
        output(out, || {
            let request = update.as_mut().ok_or_else(ended)?.next_request()?;
            *keep = Keep::default();
            let (request, _) = keep.array(request, |keep, request| jc_update_request {
                offset: request.offset,
                size: request.size.unwrap_or(0),
                path: keep.c_text(&request.path),
            });
            Ok(request)
        })
    })
}

/// Takes the next bytes of the file that was asked for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_receive(update: *mut jc_update, data: *const c_void, len: usize) -> jc_status {
    with(update, |update, _| update.as_mut().ok_or_else(ended)?.receive(bytes(data.cast(), len, "data")?))
}

/// Says that the file has ended, and has it checked. `JC_ERROR_IO` if it is cut short.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_end_request(update: *mut jc_update) -> jc_status {
    with(update, |update, _| update.as_mut().ok_or_else(ended)?.end_request())
}

/// How far it has got.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_progress(update: *mut jc_update, out: *mut jc_progress) -> jc_status {
    with(update, |update, _| {
        let update = update.as_ref().ok_or_else(ended)?;
        let (version, progress) = (update.version().unwrap_or(0), update.progress().unwrap_or_default());
        output_sized(
            out,
            jc_progress { size: 0, reserved: 0, version, received: progress.received, total: progress.total },
            "out",
        )
    })
}

/// Unpacks and checks the new version, and then switches the store to it in one step. `changed`, which may be null, is
/// false if it was in use already. A running world switches at `jc_remount`. This ends the update, even if it fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_update_commit(update: *mut jc_update, changed: *mut bool) -> jc_status {
    with(update, |update, _| update.take().ok_or_else(ended)?.commit().map(|has_changed| offer(changed, has_changed)))
}
