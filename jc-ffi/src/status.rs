//! Statuses

use std::ffi::c_char;

use jc_runtime::{Error, ErrorKind};

/// The version of the ABI that this header describes. A later library has all that an earlier one had.
pub const JC_ABI_VERSION: u32 = 1;

/// How a call came out: `JC_OK` or a `JC_ERROR_`. Later versions may add errors.
pub type jc_status = i32;

/// Success.
pub const JC_OK: jc_status = 0;
/// A path, a member or a name leads nowhere.
pub const JC_ERROR_NOT_FOUND: jc_status = 1;
/// A value is not of the kind that is needed.
pub const JC_ERROR_WRONG_KIND: jc_status = 2;
/// A handle, ticket, job, connection or snapshot is for something that is gone, or belongs to another world.
pub const JC_ERROR_STALE: jc_status = 3;
/// A file is faulty: its syntax, a form, an include or a method that does not compile. Or a save is.
pub const JC_ERROR_CONTENT: jc_status = 4;
/// A script or a callback failed as it ran.
pub const JC_ERROR_SCRIPT: jc_status = 5;
/// A limit was passed, or a queue is full.
pub const JC_ERROR_LIMIT: jc_status = 6;
/// A file or folder could not be read or written.
pub const JC_ERROR_IO: jc_status = 7;
/// The request makes no sense: a null pointer or handle, text that is not UTF-8, or the wrong moment.
pub const JC_ERROR_INVALID: jc_status = 8;
/// The request cannot be made from inside this callback.
pub const JC_ERROR_BUSY: jc_status = 9;
/// JC met a bug of its own. The world is poisoned: its last error can be read, and it can be freed.
pub const JC_ERROR_PANIC: jc_status = 10;
/// A replay has left its recording, or a frame that was run twice came out differently.
pub const JC_ERROR_DIVERGED: jc_status = 11;

const KINDS: [(jc_status, ErrorKind); 10] = [
    (JC_ERROR_NOT_FOUND, ErrorKind::NotFound),
    (JC_ERROR_WRONG_KIND, ErrorKind::WrongKind),
    (JC_ERROR_STALE, ErrorKind::Stale),
    (JC_ERROR_CONTENT, ErrorKind::Content),
    (JC_ERROR_SCRIPT, ErrorKind::Script),
    (JC_ERROR_LIMIT, ErrorKind::Limit),
    (JC_ERROR_IO, ErrorKind::Io),
    (JC_ERROR_INVALID, ErrorKind::Invalid),
    (JC_ERROR_BUSY, ErrorKind::Busy),
    (JC_ERROR_DIVERGED, ErrorKind::Diverged),
];

pub(crate) fn status_of(error: &Error) -> jc_status {
    KINDS.iter().find(|(_, kind)| *kind == error.kind()).map_or(JC_ERROR_INVALID, |(status, _)| *status)
}

/// The kind of error for a status that a callback returned, which may be any number.
pub(crate) fn kind_of(status: jc_status) -> ErrorKind {
    KINDS.iter().find(|(known, _)| *known == status).map_or(ErrorKind::Script, |(_, kind)| *kind)
}

#[cold]
pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// The library's `JC_ABI_VERSION`. A host needs one that is at least its header's.
#[unsafe(no_mangle)]
pub extern "C" fn jc_abi_version() -> u32 {
    JC_ABI_VERSION
}

/// A status in a few words, such as "not found". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn jc_status_name(status: jc_status) -> *const c_char {
    let name = match status {
        JC_OK => c"ok",
        JC_ERROR_NOT_FOUND => c"not found",
        JC_ERROR_WRONG_KIND => c"wrong kind",
        JC_ERROR_STALE => c"stale",
        JC_ERROR_CONTENT => c"faulty content",
        JC_ERROR_SCRIPT => c"script failed",
        JC_ERROR_LIMIT => c"limit passed",
        JC_ERROR_IO => c"cannot read",
        JC_ERROR_INVALID => c"invalid",
        JC_ERROR_BUSY => c"busy",
        JC_ERROR_PANIC => c"panic",
        JC_ERROR_DIVERGED => c"diverged",
        _ => c"unknown status",
    };
    name.as_ptr()
}
