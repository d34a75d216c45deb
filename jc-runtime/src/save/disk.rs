//! Reading a file with a limit, and writing one so that a crash leaves the old one or the new one, whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use jc_core::{Error, ErrorKind, Result};

pub(crate) fn io_error(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, error.to_string())
}

pub(super) fn too_long(limit: usize) -> Error {
    Error::new(ErrorKind::Limit, format!("it passes the limit of {limit} bytes"))
}

/// Opens `path`, and says how long it is. Opening a pipe would block, so only a regular file will do.
pub(crate) fn open(path: &Path) -> Result<(File, u64)> {
    match fs::metadata(path).map_err(io_error)? {
        about if about.is_file() => Ok((File::open(path).map_err(io_error)?, about.len())),
        _ => Err(Error::new(ErrorKind::Io, "it is not a regular file")),
    }
}

/// The bytes of a file that has at most `limit`.
pub(crate) fn read_file(path: &Path, limit: usize) -> Result<Vec<u8>> {
    let (file, len) = open(path)?;
    if len > limit as u64 {
        return Err(too_long(limit));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(len as usize).map_err(|error| io_error(error.into()))?;
    file.take(len).read_to_end(&mut bytes).map_err(io_error)?;
    Ok(bytes)
}

/// Writes `bytes` beside `path`, has them on the disk, and only then gives them its name.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    // A link stays a link, to the new file.
    let path = &fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let existing = fs::metadata(path).ok();
    let name = path.file_name().filter(|_| existing.as_ref().is_none_or(fs::Metadata::is_file));
    let mut beside = name.ok_or_else(|| Error::new(ErrorKind::Io, "it is not a regular file"))?.to_owned();
    beside.push(".part");
    let beside = path.with_file_name(beside);
    let file = claim(&beside).map_err(io_error)?;
    let write = || {
        file.set_len(0)?;
        existing.into_iter().try_for_each(|existing| file.set_permissions(existing.permissions()))?;
        (&file).write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&beside, path)
    };
    write().inspect_err(|_| _ = fs::remove_file(&beside)).map_err(io_error)?;
    // Not every system can open a folder. Where none can, the rename is the last step that there is.
    if let Ok(folder) =
        File::open(path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new(".")))
    {
        let _ = folder.sync_all();
    }
    Ok(())
}

/// Opens the file beside the target for this writer alone. Its name is fixed, so what a crash leaves is used again.
fn claim(beside: &Path) -> io::Result<File> {
    loop {
        let file = OpenOptions::new().write(true).create(true).truncate(false).open(beside)?;
        match file.lock() {
            Err(error) if error.kind() == io::ErrorKind::Unsupported => return Ok(file),
            locked => locked?,
        }
        // Another writer may have renamed it while this one waited for the lock.
        match is_named(&file, beside) {
            Ok(true) => return Ok(file),
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
}

/// The times of creation would not do: Windows gives a new file that of the one that has just had its name.
#[cfg(any(unix, windows))]
fn is_named(file: &File, path: &Path) -> io::Result<bool> {
    Ok(same_file::Handle::from_file(file.try_clone()?)? == same_file::Handle::from_path(path)?)
}

/// No other system has locks to wait for.
#[cfg(not(any(unix, windows)))]
fn is_named(_: &File, _: &Path) -> io::Result<bool> {
    Ok(true)
}
