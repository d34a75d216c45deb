//! Comparing and patching single files, outside any mount.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use jc_core::{Error, ErrorKind, FileTree, Limits, Result};

use crate::{encoding, writer};

/// One file of JSON to compare or to patch, or that is a patch. It may be written as loosely as a mounted file.
///
/// ```
/// # use jc_runtime::{JsonFile, World};
/// # let mut world = World::new();
/// let (old, new) = (JsonFile::text("old", "{ hp: 1, /* loose */ }"), JsonFile::text("new", r#"{ "hp": 1 }"#));
/// assert_eq!(world.diff(&old, &new)?.trim_end(), "[]");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct JsonFile(Origin);

#[derive(Clone, Debug)]
enum Origin {
    Disk(PathBuf),
    Memory { name: String, bytes: Vec<u8> },
}

impl JsonFile {
    /// A file on disk, of any ending. It is read when it is used.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::{JsonFile, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// fs::write(folder.join("orc.txt"), "{ hp: 1 }")?;
    /// let patch = world.diff(&JsonFile::path(folder.join("orc.txt")), &JsonFile::text("new", "{ hp: 2 }"))?;
    /// assert!(patch.contains("/hp"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn path(path: impl Into<PathBuf>) -> Self {
        Self(Origin::Disk(path.into()))
    }

    /// Text or bytes in memory, and what messages call them.
    ///
    /// ```
    /// # use jc_runtime::{JsonFile, World};
    /// # let mut world = World::new();
    /// let error = world.diff(&JsonFile::text("clipboard", "{ hp: "), &JsonFile::text("new", "{}")).unwrap_err();
    /// assert_eq!(error.location().unwrap().file, "clipboard");
    /// ```
    pub fn text(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self(Origin::Memory { name: name.into(), bytes: text.into() })
    }

    /// Its label and its text.
    fn read(&self, limits: &Limits) -> Result<(String, Arc<String>)> {
        let (label, bytes) = match &self.0 {
            Origin::Memory { name, bytes } => (name.clone(), bytes.clone()),
            Origin::Disk(path) => {
                let (label, mut bytes) = (path.display().to_string(), Vec::new());
                let most = encoding::most_bytes(limits) as u64 + 1;
                File::open(path)
                    .and_then(|file| file.take(most).read_to_end(&mut bytes))
                    .map_err(|error| Error::new(ErrorKind::Io, format!("cannot read {label}: {error}")))?;
                (label, bytes)
            }
        };
        encoding::check_len(bytes.len(), limits, || label.clone())?;
        encoding::decode(bytes, || label.clone()).map(|text| (label, text.into()))
    }

    fn document(&self, limits: &Limits) -> Result<FileTree> {
        self.read(limits).and_then(|(label, text)| FileTree::read(label, text, crate::parse, limits))
    }
}

/// The patch that makes `new` of `old`, and the warnings about those.
pub fn diff(old: &JsonFile, new: &JsonFile, limits: &Limits) -> Result<(String, Vec<Error>)> {
    let (old, new) = (old.document(limits)?, new.document(limits)?);
    Ok((crate::patch::diff(&old.root, &new.root), [old.warnings, new.warnings].concat()))
}

/// What `patch` makes of `file`, and the warnings about those.
pub fn patch(file: &JsonFile, patch: &JsonFile, limits: &Limits) -> Result<(String, Vec<Error>)> {
    let mut document = file.document(limits)?;
    crate::patch::apply(&mut document, patch.read(limits)?, limits, &mut |_| {})?;
    // Deep inside a file, the indentation of a value can take many times the memory of the value.
    let is_pretty = crate::patch::indentation(&document.root, 1) <= limits.file_bytes;
    Ok((writer::node_to_text(&document.root, is_pretty), document.warnings))
}
