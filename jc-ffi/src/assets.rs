//! Assets
//!
//! An asset, such as a texture, is loaded once for each name, and is unloaded when its last user goes. A user is a member
//! of a started object, written `"=texture orc.png"`, or a `jc_asset` of the host's. Any number of threads and worlds may
//! use one `jc_assets` at once.

use std::ffi::{CString, c_char, c_void};
use std::ptr::null_mut;
use std::sync::Arc;

use jc_runtime::{Asset, Assets, Error, Result};

use crate::callback::{User, jc_destructor};
use crate::gate::{enter, free, guard, jc_world, look};
use crate::path::jc_path;
use crate::pointer::{Out, null, offer, output, text};
use crate::status::{JC_OK, invalid, jc_status, kind_of};
use crate::value::jc_handle;

/// Loaders by kind, and all that they have loaded and is still in use.
pub struct jc_assets(Assets);

/// One use of an asset, which is the host's to free. It may outlive every world and the `jc_assets`.
pub struct jc_asset(#[expect(dead_code, reason = "it is only kept")] Asset<Data>);

/// Why an asset could not be loaded. There may be no world to keep that.
#[repr(C)]
pub struct jc_asset_error {
    /// It ends at a NUL, and is cut short if need be.
    pub text: [c_char; 512],
}

/// Loads `name` and puts the host's own pointer in `*data`, or returns an error and says why in `error`. It runs on the
/// thread that first wants the name, and for several names at once. It may load other assets through `assets`, which is
/// valid until it returns; a world that has asked is busy. The name comes from the game's files, mods included.
pub type jc_load_asset = Option<
    unsafe extern "C" fn(
        assets: *const jc_assets,
        name: *const c_char,
        data: *mut *mut c_void,
        error: *mut jc_asset_error,
        user: *mut c_void,
    ) -> jc_status,
>;

/// Ends what a load made, exactly once, on the thread that lets go of it last. It may be null.
pub type jc_unload_asset = Option<unsafe extern "C" fn(data: *mut c_void, user: *mut c_void)>;

struct Data {
    pointer: *mut c_void,
    unload: jc_unload_asset,
    user: Arc<User>,
}

// SAFETY: the header tells the host on which threads its assets are loaded, used and unloaded.
unsafe impl Send for Data {}
// SAFETY: as above.
unsafe impl Sync for Data {}

impl Drop for Data {
    fn drop(&mut self) {
        // SAFETY: the host gave the three together, and this is the only call.
        self.unload.into_iter().for_each(|unload| unsafe { unload(self.pointer, self.user.get()) });
    }
}

impl jc_asset_error {
    fn new(message: &str) -> Self {
        let mut error = Self { text: [0; _] };
        let kept = &message[..message.floor_char_boundary(error.text.len() - 1)];
        error.text.iter_mut().zip(kept.bytes()).for_each(|(to, byte)| *to = byte as c_char);
        error
    }

    fn to_error(&self, status: jc_status) -> Error {
        let bytes: Vec<u8> = self.text.iter().map(|byte| byte.to_ne_bytes()[0]).take_while(|byte| *byte != 0).collect();
        match bytes.is_empty() {
            true => Error::new(kind_of(status), format!("the host's loader failed with status {status}")),
            false => Error::new(kind_of(status), String::from_utf8_lossy(&bytes)),
        }
    }
}

unsafe fn assets_at<'a>(assets: *const jc_assets) -> Result<&'a Assets> {
    assets.as_ref().map(|assets| &assets.0).ok_or_else(|| null("assets"))
}

fn held(asset: Asset<Data>) -> *mut jc_asset {
    Box::into_raw(Box::new(jc_asset(asset)))
}

/// Makes a cache with no loaders. The host frees it with `jc_assets_free`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_assets_new(out: *mut *mut jc_assets) -> jc_status {
    guard(|| output(out, || Ok(Box::into_raw(Box::new(jc_assets(Assets::new()))))))
}

/// Frees the host's pointer, which no call may be using. Worlds and assets go on working. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_assets_free(assets: *mut jc_assets) {
    free(assets);
}

/// Registers the loader of a kind, such as "texture". The destructor runs once the cache, the worlds that use it and its
/// assets are all gone. It leaves no message: `JC_ERROR_INVALID` if `kind` has a loader, or cannot name a form.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_assets_register(
    assets: *const jc_assets,
    kind: *const c_char,
    load: jc_load_asset,
    unload: jc_unload_asset,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = Arc::new(User::new(user, destructor));
    guard(move || {
        let load = load.ok_or_else(|| null("load"))?;
        assets_at(assets)?.register(text(kind, "kind")?, move |assets, name| {
            let name = CString::new(name).map_err(|_| invalid("its name has a NUL in it"))?;
            let (assets, mut pointer, mut error) = (jc_assets(assets.clone()), null_mut(), jc_asset_error::new(""));
            match load(&assets, name.as_ptr(), &mut pointer, &mut error, user.get()) {
                JC_OK => Ok(Data { pointer, unload, user: user.clone() }),
                status => Err(error.to_error(status)),
            }
        })
    })
}

/// Uses an asset, which is loaded now unless it is in use, or is waited for if another thread is loading it. `*data` is
/// what its loader made, and lasts until `*out` is freed. On failure, `error` says why, unless it is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_assets_load(
    assets: *const jc_assets,
    kind: *const c_char,
    name: *const c_char,
    data: *mut *mut c_void,
    out: *mut *mut jc_asset,
    error: *mut jc_asset_error,
) -> jc_status {
    let load = || {
        let data = Out::new(data, "data")?;
        output(out, || {
            let asset = assets_at(assets)?.load::<Data>(text(kind, "kind")?, text(name, "name")?)?;
            data.set(asset.pointer);
            Ok(held(asset))
        })
    };
    guard(|| load().inspect_err(|why| offer(error, jc_asset_error::new(why.message()))))
}

/// Makes each kind in `assets` a type of this world, with the field `name`. It has to come before the first read, and can
/// be called again for kinds that are added later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_use_assets(world: *mut jc_world, assets: *const jc_assets) -> jc_status {
    enter(world, |world, _| world.use_assets(assets_at(assets)?))
}

/// What the loader made for the member at `path`. It lasts while that member uses it. Unless `keep` is null, `*keep` is a
/// use of the host's own, for another thread or for later. `JC_ERROR_NOT_FOUND` if the member's object is not started or
/// the name is empty, and the loader's error if that failed. An `attach` hook may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_get_asset(
    world: *mut jc_world,
    from: jc_handle,
    path: jc_path,
    data: *mut *mut c_void,
    keep: *mut *mut jc_asset,
) -> jc_status {
    look(world, |world, _| {
        let (data, asset) = (Out::new(data, "data")?, world.asset::<Data>(from.into(), path.get()?)?);
        data.set(asset.pointer);
        if !keep.is_null() {
            keep.write(held(asset));
        }
        Ok(())
    })
}

/// Ends one use, on any thread. If it was the last, the asset is unloaded before this returns. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_asset_free(asset: *mut jc_asset) {
    free(asset);
}
