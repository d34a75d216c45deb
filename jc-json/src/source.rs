use std::io;
use std::path::PathBuf;

use jc_core::{Error, ErrorKind, Result};

use crate::Files;
use crate::disk::Disk;
use crate::files::Memory;
use crate::selection::PATCH;

/// Files to mount at `DOCS`.
///
/// Subfolders and files that end in `.json`, `.jsonc`, `.rhai` or `.xml`, in any letter case, become members. Names that begin
/// with a dot or `~$` are left out, and so is `__MACOSX`. `NAME.patch` is a patch for an earlier mount's `NAME`, and `_MOD.json` in the top folder says
/// what the files are called and what they load after.
///
/// ```
/// # use jc_runtime::{Source, World};
/// # let mut world = World::new();
/// world.mount(Source::texts([("main.json", r#"{ "hp": 10 }"#)]))?;
/// world.mount(Source::texts([("main.json.patch", r#"[{ "op": "replace", "path": "/hp", "value": 25 }]"#)]))?;
/// let game = world.start_game("main")?;
/// assert_eq!(world.get::<i64>(game, "hp")?, 25);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct Source {
    pub(crate) files: Box<dyn Files>,
    pub(crate) endings: Vec<String>,
    /// Paths that are members whatever their names.
    pub(crate) named: Vec<String>,
    /// A folder on disk is looked for when it is mounted, since a wrong path is the likeliest mistake of all.
    on_disk: Option<PathBuf>,
    name: String,
    version: String,
}

impl Source {
    /// A folder on disk.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// fs::write(folder.join("main.json"), r#"{ "hp": 10 }"#)?;
    /// let source = Source::folder(folder);
    /// assert_eq!(source.path(), Some(folder));
    /// world.mount(source)?;
    /// let game = world.start_game("main")?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let name =
            std::path::absolute(&path).ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        Self { name: name.unwrap_or_default(), on_disk: Some(path.clone()), ..Self::files(Disk::new(path)) }
    }

    /// Text in memory: each file's path, such as `mobs/orc.json`, and its text.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("mobs/orc.json", "{}"), ("mobs/elf.json", "{}")]))?;
    /// let root = world.root();
    /// assert_eq!(world.keys(root, "DOCS/mobs")?, ["elf__json", "orc__json"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn texts<P: Into<String>, T: Into<String>>(files: impl IntoIterator<Item = (P, T)>) -> Self {
        let files: Vec<(String, String)> = files.into_iter().map(|(path, text)| (path.into(), text.into())).collect();
        let mut named: Vec<String> = files.iter().map(|(path, _)| path.clone()).collect();
        named.retain(|path| !path.to_lowercase().ends_with(PATCH));
        named.sort_unstable();
        Self { named, ..Self::files(Memory(files.into_iter().collect())) }
    }

    /// Files that the host reads itself.
    ///
    /// ```
    /// # use std::io;
    /// # use jc_runtime::{FileEntry, Files, Source, World};
    /// # let mut world = World::new();
    /// struct Embedded;
    /// impl Files for Embedded {
    ///     fn list(&mut self, _: &str) -> io::Result<Vec<FileEntry>> { Ok(vec![FileEntry::file("main.json")]) }
    ///     fn read(&mut self, _: &str, _: usize) -> io::Result<Vec<u8>> { Ok(b"{ hp: 10 }".to_vec()) }
    /// }
    /// world.mount(Source::files(Embedded))?;
    /// let game = world.start_game("main")?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 10);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn files(files: impl Files + 'static) -> Self {
        Self {
            files: Box::new(files),
            endings: vec![".json".into(), ".jsonc".into()],
            named: Vec::new(),
            on_disk: None,
            name: String::new(),
            version: String::new(),
        }
    }

    /// Also reads the files with this ending, such as `ldtk` or `.tmj`, as JSON.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// fs::write(folder.join("cave.ldtk"), r#"{ "width": 64 }"#)?;
    /// world.mount(Source::folder(folder).with_ending("ldtk"))?;
    /// let root = world.root();
    /// assert_eq!(world.get::<i64>(root, "DOCS/cave/width")?, 64);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_ending(mut self, ending: &str) -> Self {
        self.endings.push(format!(".{}", ending.trim_start_matches('.').to_lowercase()));
        self
    }

    /// Also reads the file at `path` as JSON, whatever its name.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// fs::write(folder.join("settings"), r#"{ "volume": 8 }"#)?;
    /// world.mount(Source::folder(folder).with_file("settings"))?;
    /// let root = world.root();
    /// assert_eq!(world.get::<i64>(root, "DOCS/settings/volume")?, 8);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    pub fn with_file(mut self, path: impl Into<String>) -> Self {
        self.named.push(path.into());
        self.named.sort_unstable();
        self
    }

    /// Gives the files a name and a version, which saves record. A folder on disk has its own name at first.
    /// What their `_MOD.json` says comes before either.
    ///
    /// ```
    /// # use jc_runtime::{SaveHeader, Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("main.json", "{}")]).with_version("base", "1.2"))?;
    /// let save = world.save(&SaveHeader::default())?;
    /// assert_eq!(SaveHeader::from_bytes(&save)?.content[0].version, "1.2");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn with_version(self, name: impl Into<String>, version: impl Into<String>) -> Self {
        Self { name: name.into(), version: version.into(), ..self }
    }

    /// The name that saves record, unless `_MOD.json` gives one.
    ///
    /// ```
    /// # use jc_runtime::Source;
    /// assert_eq!(Source::folder("mods/hats").name(), "hats");
    /// ```
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version that saves record, unless `_MOD.json` gives one.
    ///
    /// ```
    /// # use jc_runtime::Source;
    /// assert_eq!(Source::folder("data").version(), "");
    /// assert_eq!(Source::folder("data").with_version("base", "1.2").version(), "1.2");
    /// ```
    pub fn version(&self) -> &str {
        &self.version
    }

    /// The folder on disk, if that is what this is.
    ///
    /// ```
    /// # use jc_runtime::Source;
    /// assert_eq!(Source::folder("data").path(), Some("data".as_ref()));
    /// assert_eq!(Source::texts([("main.json", "{}")]).path(), None);
    /// ```
    pub fn path(&self) -> Option<&std::path::Path> {
        self.on_disk.as_deref()
    }

    /// Other files, which are read and named as these are.
    #[cfg(feature = "updates")]
    pub(crate) fn with_other_files(&self, files: impl Files + 'static) -> Self {
        let (endings, named) = (self.endings.clone(), self.named.clone());
        Self { endings, named, ..Self::files(files).with_version(self.name.clone(), self.version.clone()) }
    }

    pub(crate) fn find_folder(&self) -> Result<()> {
        self.on_disk
            .iter()
            .try_for_each(|path| std::fs::read_dir(path).map(drop))
            .map_err(|error| self.unreadable("", &error))
    }

    pub(crate) fn unreadable(&self, path: &str, error: &io::Error) -> Error {
        let label = Some(self.files.label(path)).filter(|label| !label.is_empty());
        Error::new(ErrorKind::Io, format!("cannot read {}: {error}", label.as_deref().unwrap_or("the top folder")))
    }
}
