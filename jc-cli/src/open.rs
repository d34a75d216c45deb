//! From the command line to a world.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use jc_runtime::{Error, ErrorKind, Handle, Key, Limits, LoadOptions, Options, Result, Source, Store, World};

use crate::arguments::{Content, Host};
use crate::report::{self, print_line};

/// A world with `source` mounted. If that is one file, its folder is mounted, and the file's name comes back too.
pub fn open(source: &Path, content: &Content, options: Options) -> Result<(World, Option<Key>)> {
    open_with_log(source, content, options, report::show)
}

/// The same, for a command that shows the errors and warnings in its own way.
pub fn open_with_log(
    source: &Path,
    content: &Content,
    options: Options,
    log: impl FnMut(&Error) + Send + 'static,
) -> Result<(World, Option<Key>)> {
    let mut world = World::with_options(options)?;
    world.on_log(log);
    world.on_print(print_line);
    let file = source.file_name().filter(|_| source.exists() && !source.is_dir()).map(|name| name.to_string_lossy());
    let folder = match source.parent().filter(|_| file.is_some()) {
        Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
        parent => parent.unwrap_or(source),
    };
    let mut store = content.store.as_ref();
    if let Some(store) = store.filter(|store| !store.exists()) {
        report::warn(&format!("there is no store {}, so these are the shipped files", store.display()));
    }
    for folder in [folder].into_iter().chain(content.mods.iter().map(AsRef::as_ref)) {
        let source = content.endings.iter().fold(Source::folder(folder), |source, ending| source.with_ending(ending));
        let source = file.iter().fold(source, |source, file| source.with_file(&**file));
        world.mount(match store.take() {
            Some(store) => Store::open(source, store)?.source(),
            None => source,
        })?;
    }
    Ok((world, file.map(|name| Key::new(&name.replace('.', "__")))))
}

/// The same with stand-ins for the host, and the folder or file at which a path on the command line begins.
pub fn open_to_look(source: &Path, content: &Content, host: &Host, options: Options) -> Result<(World, Handle)> {
    let (mut world, file) = open(source, content, options)?;
    Manifest::read(host)?.register(&mut world)?;
    let root = world.root();
    let docs = world.handle(root, "DOCS")?;
    let from = file.map_or(Ok(docs), |file| world.handle(docs, file))?;
    Ok((world, from))
}

pub fn load_options(drop_lost_objects: bool) -> LoadOptions {
    if drop_lost_objects { LoadOptions::default().drop_lost_objects() } else { LoadOptions::default() }
}

/// The name and the bytes of the file that `--host` gives, if it gives one.
pub struct Manifest(Option<(String, Vec<u8>)>);

impl Manifest {
    /// The file may be a pipe from the host, and so is read once, and only as far as it takes to pass the limit.
    pub fn read(host: &Host) -> Result<Self> {
        let Some(path) = &host.manifest else { return Ok(Self(None)) };
        let (most, mut bytes) = (Limits::default().file_bytes as u64 + 1, Vec::new());
        File::open(path)
            .and_then(|file| file.take(most).read_to_end(&mut bytes))
            .map_err(|why| unreadable(path, &why))?;
        Ok(Self(Some((path.display().to_string(), bytes))))
    }

    pub fn register(&self, world: &mut World) -> Result<()> {
        self.0.iter().try_for_each(|(name, bytes)| world.register_manifest(name, bytes))
    }
}

pub fn unreadable(path: &Path, why: &std::io::Error) -> Error {
    Error::new(ErrorKind::Io, format!("cannot read {}: {why}", path.display()))
}
