//! Files, and starting the game

use std::ffi::{c_char, c_void};
use std::io;

use jc_runtime::binding::AnyPath;
use jc_runtime::{Error, FileEntry, Files, FromValue, Result, Source, Store};

use crate::callback::{User, ask, jc_destructor, jc_reply};
use crate::export::Keep;
use crate::gate::{Home, OwnGate, enter, jc_world};
use crate::import::string;
use crate::path::jc_path;
use crate::pointer::{array, offer, output, sized, text};
use crate::status::{invalid, jc_status};
use crate::value::{jc_handle, jc_str};

/// A file in memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_file {
    /// Such as `mobs/orc.json`.
    pub path: *const c_char,
    pub text: jc_str,
}

/// Lists a folder: one `jc_reply_value` with a string for each name, in any order. A subfolder's name ends in `/`.
/// A path is names joined by `/`, and the top folder's is empty. The world is busy.
pub type jc_list_folder =
    Option<unsafe extern "C" fn(folder: *const c_char, reply: *mut jc_reply, user: *mut c_void) -> jc_status>;

/// Reads a file with `jc_reply_bytes`. More than `limit` bytes are an error, so it may stop one past that.
/// The world is busy.
pub type jc_read_file = Option<
    unsafe extern "C" fn(file: *const c_char, limit: usize, reply: *mut jc_reply, user: *mut c_void) -> jc_status,
>;

/// The files that came with a game, and its updates: see `jc_store_open`.
pub struct jc_store(pub(crate) Store);

/// Files to mount. Set exactly one of `folder`, `texts`, `store`, and `list` with `read`.
///
/// Subfolders and files that end in `.json`, `.jsonc` or `.xml` become members, unless a name begins with a dot.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_source {
    /// `sizeof(jc_source)`.
    pub size: usize,
    /// A folder on disk.
    pub folder: *const c_char,
    /// Text in memory. Each of these is read as JSON, whatever its name.
    pub texts: *const jc_file,
    pub text_count: usize,
    /// The host's own access, such as to an archive. Each folder and file is asked for when first needed, and again
    /// only for a reload.
    pub list: jc_list_folder,
    pub read: jc_read_file,
    /// With `list` and `read`: what messages put before a path, such as `base.pak/`.
    pub label: *const c_char,
    /// More endings to read as JSON, such as `ldtk`.
    pub endings: *const *const c_char,
    pub ending_count: usize,
    /// The paths of more files to read as JSON, whatever their names.
    pub extra_files: *const *const c_char,
    pub extra_file_count: usize,
    /// The name that saves record. The default is that of `folder`, or else empty. `_MOD.json` comes before this and
    /// before `version`.
    pub name: *const c_char,
    /// The version that saves record. A load reports it if it is another.
    pub version: *const c_char,
    /// The version that this store has in use now, with the endings and the name of its shipped files.
    pub store: *const jc_store,
}

struct HostFiles {
    list: unsafe extern "C" fn(*const c_char, *mut jc_reply, *mut c_void) -> jc_status,
    read: unsafe extern "C" fn(*const c_char, usize, *mut jc_reply, *mut c_void) -> jc_status,
    label: String,
    user: User,
    home: Home,
    /// What `home` is, for files that outlast the world.
    _gate: Option<OwnGate>,
}

fn unreadable(error: Error) -> io::Error {
    io::Error::other(error.message())
}

impl Files for HostFiles {
    fn list(&mut self, folder: &str) -> io::Result<Vec<FileEntry>> {
        let entry = |name: String| name.strip_suffix('/').map_or_else(|| FileEntry::file(&name), FileEntry::folder);
        // SAFETY: the world is running this, and the host vouches for its callback.
        unsafe { ask(self.home, |reply| (self.list)(Keep::default().string(folder).data, reply, self.user.get())) }
            .and_then(|reply| reply.values.into_iter().map(|name| String::from_value(name).map(entry)).collect())
            .map_err(unreadable)
    }

    fn read(&mut self, file: &str, limit: usize) -> io::Result<Vec<u8>> {
        let mut keep = Keep::default();
        // SAFETY: as above.
        unsafe { ask(self.home, |reply| (self.read)(keep.string(file).data, limit, reply, self.user.get())) }
            .map(|reply| reply.bytes)
            .map_err(unreadable)
    }

    fn label(&self, path: &str) -> String {
        format!("{}{path}", self.label)
    }
}

impl jc_source {
    /// With no `home`, the files belong to no world.
    pub(crate) unsafe fn convert(self, home: Option<Home>, user: User) -> Result<Source> {
        let has_texts = !self.texts.is_null() || self.text_count > 0;
        let mut source = match (!self.folder.is_null(), has_texts, self.list, self.read, self.store.as_ref()) {
            (false, false, None, None, Some(store)) => store.0.source(),
            (true, false, None, None, None) => Source::folder(text(self.folder, "folder")?),
            (false, true, None, None, None) => {
                let file = |file: jc_file| Ok((text(file.path, "path")?, string(file.text, "text")?));
                Source::texts(array(self.texts, self.text_count, "texts")?.map(file).collect::<Result<Vec<_>>>()?)
            }
            (false, false, Some(list), Some(read), None) => {
                let label = if self.label.is_null() { "" } else { text(self.label, "label")? };
                let (home, _gate) = home.map_or_else(OwnGate::open, |home| (home, None));
                Source::files(HostFiles { list, read, label: label.to_owned(), user, home, _gate })
            }
            _ => {
                return Err(invalid(
                    "a source needs exactly one of `folder`, `texts`, `store`, and `list` with `read`",
                ));
            }
        };
        for ending in array(self.endings, self.ending_count, "endings")? {
            source = source.with_ending(text(ending, "ending")?);
        }
        for file in array(self.extra_files, self.extra_file_count, "extra_files")? {
            source = source.with_file(text(file, "extra_file")?);
        }
        let name = if self.name.is_null() { source.name() } else { text(self.name, "name")? }.to_owned();
        let version = if self.version.is_null() { source.version() } else { text(self.version, "version")? }.to_owned();
        Ok(source.with_version(name, version))
    }
}

/// Mounts files at `DOCS`. None is read until it is needed. `user` is for `list` and `read`; without those, its
/// destructor runs at once. A later mount adds its files, and one with the path of an earlier one is a layer over that.
/// `JC_ERROR_IO` if the folder is not there, and `JC_ERROR_INVALID` once anything in `DOCS` has been read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_mount(
    world: *mut jc_world,
    source: *const jc_source,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| world.mount(sized(source, "source")?.convert(Some(Home::of(gate)), user)?))
}

/// Makes the object at `path` in `DOCS`, such as `jc_at("main")`, the `GAME`, and starts it. `out` may be null.
/// It fails if that cannot be read or is no object. An error in one of its scripts only goes to the log.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_start_game(world: *mut jc_world, path: jc_path, out: *mut jc_handle) -> jc_status {
    enter(world, |world, _| world.start_game(path.get()?).map(|game| offer(out, game.into())))
}

/// Loads and compiles the file or folder at `path` in `DOCS`, or with `jc_here()` all of them. It runs nothing, logs
/// every error and warning, and gives the number of errors. It fails only if there is nothing at `path`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_check(world: *mut jc_world, path: jc_path, out: *mut usize) -> jc_status {
    enter(world, |world, _| {
        output(out, || match path.get()? {
            AnyPath::Text("") => Ok(world.check()),
            path => world.check_at(path),
        })
    })
}
