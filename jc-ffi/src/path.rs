//! Paths

use std::ffi::c_char;

use jc_runtime::binding::AnyPath;
use jc_runtime::{Key, Path, Result};

use crate::gate::{enter, free, jc_world};
use crate::import::string;
use crate::pointer::{null, output};
use crate::status::{invalid, jc_status};
use crate::value::jc_str;

/// How a path is given.
pub type jc_path_kind = u32;

/// The handle itself: `jc_here()`. A zeroed `jc_path` is this.
pub const JC_PATH_HERE: jc_path_kind = 0;
/// Text such as `stats/hp`, `slots/0/id`, `&/&/door` or `GAME/hero`, parsed on each use: `jc_at("stats/hp")`.
pub const JC_PATH_TEXT: jc_path_kind = 1;
/// The same, parsed once: `jc_at_compiled(path)`.
pub const JC_PATH_COMPILED: jc_path_kind = 2;
/// One member of an object, whatever is in its name: `jc_at_key(jc_key(name))`.
pub const JC_PATH_KEY: jc_path_kind = 3;
/// One item of a list: `jc_at_index(2)`.
pub const JC_PATH_INDEX: jc_path_kind = 4;

/// A path that has been parsed and hashed. It never changes, so any thread may use it, on any object of any world.
pub struct jc_compiled_path(Path);

/// The content of a path. Its kind says which member is set.
#[derive(Clone, Copy)]
#[repr(C)]
pub union jc_path_payload {
    pub text: *const c_char,
    pub compiled: *const jc_compiled_path,
    pub key: u64,
    pub index: u64,
}

/// The way from a handle to a value. It owns nothing, and fits in two registers. Make one with `jc_at` and its kin.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_path {
    pub kind: jc_path_kind,
    /// The length of `as.text` in bytes.
    pub len: u32,
    pub r#as: jc_path_payload,
}

impl jc_path {
    #[inline(always)]
    pub(crate) unsafe fn get<'a>(self) -> Result<AnyPath<'a>> {
        match self.kind {
            JC_PATH_COMPILED if !self.r#as.compiled.is_null() => Ok(AnyPath::Compiled(&(*self.r#as.compiled).0)),
            _ => self.uncompiled(),
        }
    }

    /// The path, if it needs no work and cannot be at fault.
    #[inline(always)]
    pub(crate) unsafe fn prepared<'a>(self) -> Option<AnyPath<'a>> {
        match self.kind {
            JC_PATH_COMPILED => Some(AnyPath::Compiled(&self.r#as.compiled.as_ref()?.0)),
            JC_PATH_KEY => Some(AnyPath::Key(Key::from_bits(self.r#as.key))),
            _ => None,
        }
    }

    #[inline(never)]
    unsafe fn uncompiled<'a>(self) -> Result<AnyPath<'a>> {
        match self.kind {
            JC_PATH_HERE => Ok(AnyPath::Text("")),
            JC_PATH_TEXT => string(jc_str { data: self.r#as.text, len: self.len as usize }, "path").map(AnyPath::Text),
            JC_PATH_COMPILED => Err(null("path")),
            JC_PATH_KEY => Ok(AnyPath::Key(Key::from_bits(self.r#as.key))),
            JC_PATH_INDEX => Ok(AnyPath::Index(self.r#as.index)),
            kind => Err(invalid(format!("{kind} is not a kind of path"))),
        }
    }

    pub(crate) unsafe fn to_text(self) -> Result<String> {
        match self.get()? {
            AnyPath::Text(text) => Ok(text.to_owned()),
            AnyPath::Compiled(path) => Ok(path.to_string()),
            AnyPath::Index(index) => Ok(index.to_string()),
            AnyPath::Key(_) => Err(invalid("this path has to be given as text, and not as a key")),
        }
    }
}

/// The key of a name: the 64-bit FNV-1a hash of its bytes. The function is fixed for good, so a key can be a constant.
/// A name that is null or not UTF-8 gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_key(name: jc_str) -> u64 {
    string(name, "name").map_or(0, |name| Key::new(name).to_bits())
}

/// Parses a path once, as in `jc_path_compile(world, jc_at("stats/hp"), &hp)`. The host frees the result with
/// `jc_path_free`, and it may outlive `world`, which only takes the message. `JC_ERROR_INVALID` for a malformed path.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_path_compile(
    world: *mut jc_world,
    path: jc_path,
    out: *mut *mut jc_compiled_path,
) -> jc_status {
    enter(world, |_, _| output(out, || Ok(Box::into_raw(Box::new(jc_compiled_path(Path::new(&path.to_text()?)?))))))
}

/// Frees a compiled path that no call is using. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_path_free(path: *mut jc_compiled_path) {
    free(path);
}
