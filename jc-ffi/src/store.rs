//! Stores of updates
//!
//! A store is a folder for a game's signed updates, over the files that came with it. It belongs to no world, and any
//! number of threads may use it: each call's `world` only keeps its result or its error. To mount the version in use, set
//! the `store` of a `jc_source`.

use std::ffi::{c_char, c_void};

use jc_runtime::{Error, ErrorKind, Result, Store};

use crate::callback::{User, jc_destructor};
use crate::export::Shelf;
use crate::files::{jc_source, jc_store};
use crate::gate::{enter, free, jc_world};
use crate::pointer::{Out, null, offer, output, sized, text};
use crate::status::jc_status;
use crate::value::jc_str;

pub(crate) unsafe fn store_at<'a>(store: *const jc_store) -> Result<&'a Store> {
    store.as_ref().map(|store| &store.0).ok_or_else(|| null("store"))
}

/// Opens the store in `folder`, which need not exist yet, and is for this game alone. The host frees it with
/// `jc_store_free`. The version in use is the store's, unless the `shipped` files are as new or newer.
/// Their `list` and `read` are called one at a time, on any thread that uses the store or mounts it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_store_open(
    world: *mut jc_world,
    shipped: *const jc_source,
    user: *mut c_void,
    destructor: jc_destructor,
    folder: *const c_char,
    out: *mut *mut jc_store,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |_, _| {
        output(out, || {
            let store = Store::open(sized(shipped, "shipped")?.convert(None, user)?, text(folder, "folder")?)?;
            Ok(Box::into_raw(Box::new(jc_store(store))))
        })
    })
}

/// Frees a store that no call is using. What is mounted from it, and an update of it, go on working. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_store_free(store: *mut jc_store) {
    free(store);
}

/// The site's number for the version in use, or 0 for the shipped files.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_store_version(world: *mut jc_world, store: *const jc_store, out: *mut u64) -> jc_status {
    enter(world, |_, _| output(out, || Ok(store_at(store)?.version().unwrap_or(0))))
}

/// The bytes of any file of the version in use, such as `art/orc.png`. They are valid until the next `jc_store_read`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_store_read(
    world: *mut jc_world,
    store: *const jc_store,
    path: *const c_char,
    out: *mut *const c_void,
    len: *mut usize,
) -> jc_status {
    enter(world, |_, gate| {
        let (out, len) = (Out::new(out, "out")?, Out::new(len, "len")?);
        let file = store_at(store)?.read(text(path, "path")?)?;
        let (data, count) = gate.shelves.keep(Shelf::StoredFile, |keep| keep.bytes(file));
        out.set(data);
        len.set(count);
        Ok(())
    })
}

/// Where such a file is on disk, for streaming it. Its name there may be another, with no ending. The text is valid
/// until the next `jc_store_locate`. `JC_ERROR_NOT_FOUND` also for a shipped file that the host reads itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_store_locate(
    world: *mut jc_world,
    store: *const jc_store,
    path: *const c_char,
    out: *mut jc_str,
) -> jc_status {
    enter(world, |_, gate| {
        output(out, || {
            let path = text(path, "path")?;
            let missing = || Error::new(ErrorKind::NotFound, format!("there is no file `{path}` on disk"));
            let found = store_at(store)?.locate(path).ok_or_else(missing)?;
            Ok(gate.shelves.keep(Shelf::StoredPath, |keep| keep.string(found.to_string_lossy())))
        })
    })
}

/// Goes back to the version before the one in use, and from that to the shipped files. `changed`, which may be null, is
/// false if it was at those. The next update offers the newest version again. `JC_ERROR_BUSY` while one is under way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_store_restore_previous(
    world: *mut jc_world,
    store: *const jc_store,
    changed: *mut bool,
) -> jc_status {
    enter(world, |_, _| store_at(store)?.restore_previous().map(|has_changed| offer(changed, has_changed)))
}
