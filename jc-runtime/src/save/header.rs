//! What a load menu can read of a save without loading it.

use std::io::Read;
use std::path::Path;

use jc_core::{Change, ChangeKind, Result};
use serde::{Deserialize, Serialize};

use super::container::{PREFIX, decode, encode};
use super::{FORMAT, cannot, disk};

/// The name and the version of something that was mounted, from its `_MOD.json` or else
/// [`Source::with_version`](crate::Source::with_version).
///
/// ```
/// # use jc_runtime::{Content, Source, World};
/// # let mut world = World::new();
/// world.mount(Source::texts([("_MOD.json", r#"{ "name": "hats", "version": "1.2" }"#)]))?;
/// let hats: &Content = &world.load_order()?[0];
/// assert_eq!((&*hats.name, &*hats.version), ("hats", "1.2"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Content {
    /// Its name, which may be empty.
    pub name: String,
    /// Its version, which may be empty.
    pub version: String,
}

/// The first part of a save.
///
/// ```
/// # use jc_runtime::{SaveHeader, Source, World};
/// # let mut world = World::new();
/// world.mount(Source::texts([("main.json", "{}")]).with_version("base", "1.0"))?;
/// world.frame(1.5)?;
/// let save = world.save(&SaveHeader::new("In the cave").with_data(*b"thumbnail"))?;
/// let header = SaveHeader::from_bytes(&save)?;
/// assert_eq!((&*header.title, &*header.data), ("In the cave", &b"thumbnail"[..]));
/// assert_eq!((header.time, &*header.content[0].version), (1.5, "1.0"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SaveHeader {
    /// The host's own title for it.
    pub title: String,
    /// The host's own bytes, such as a thumbnail.
    pub data: Vec<u8>,
    /// The game's files, and then each mod. Saving fills this in.
    pub content: Vec<Content>,
    /// The time on the main timer, in seconds. Saving fills this in.
    pub time: f64,
}

/// A header as the file has it, so that the public types can grow.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    title: &'a str,
    data: &'a [u8],
    /// Names and versions.
    content: Vec<(&'a str, &'a str)>,
    time: f64,
}

impl SaveHeader {
    pub(super) fn encode(&self) -> Vec<u8> {
        let content = self.content.iter().map(|content| (&*content.name, &*content.version)).collect();
        encode(&Stored { title: &self.title, data: &self.data, content, time: self.time })
    }

    pub(super) fn decode(head: &[u8]) -> Result<Self> {
        let Stored { title, data, content, time } = decode(head)?;
        let content = content.into_iter().map(|(name, version)| Content { name: name.into(), version: version.into() });
        Ok(Self { title: title.into(), data: data.into(), content: content.collect(), time })
    }

    /// A header with a title.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// The same header, with bytes of the host's own.
    #[must_use]
    pub fn with_data(self, data: impl Into<Vec<u8>>) -> Self {
        Self { data: data.into(), ..self }
    }

    /// The header of a save, of which only the beginning is needed.
    ///
    /// ```
    /// # use jc_runtime::{SaveHeader, World};
    /// # let mut world = World::new();
    /// let save = world.save(&SaveHeader::new("In the cave"))?;
    /// assert_eq!(SaveHeader::from_bytes(&save)?.title, "In the cave");
    /// assert!(SaveHeader::from_bytes(b"not a save").is_err());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn from_bytes(save: &[u8]) -> Result<Self> {
        FORMAT
            .prefix(save)
            .and_then(|prefix| Self::decode(prefix.head(save)?))
            .map_err(|error| cannot("read", None, error))
    }

    /// The header of the save at `path`. The rest is not read, but a file that is cut short is refused.
    ///
    /// ```
    /// # use jc_runtime::{SaveHeader, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// world.save_file(folder.join("1.sav"), &SaveHeader::new("In the cave"))?;
    /// assert_eq!(SaveHeader::from_file(folder.join("1.sav"))?.title, "In the cave");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self> {
        let read = || {
            let ((mut file, len), mut bytes) = (disk::open(path.as_ref())?, Vec::new());
            (&mut file).take(PREFIX as u64).read_to_end(&mut bytes).map_err(disk::io_error)?;
            let prefix = FORMAT.prefix(&bytes)?;
            prefix.check_len(len)?;
            file.take(prefix.head_end() - PREFIX as u64).read_to_end(&mut bytes).map_err(disk::io_error)?;
            Self::decode(prefix.head(&bytes)?)
        };
        read().map_err(|error| cannot("read", Some(path.as_ref()), error))
    }
}

/// How what is mounted `now` differs from what a save was made with. The game's own folder may have any name.
pub(super) fn compare(then: &[Content], now: &[Content]) -> Vec<Change> {
    let mut changes = Vec::new();
    let mut note = |name: &str, message: String| changes.push(Change::new(ChangeKind::Content, name, message));
    let moved = |then: &Content, now: &Content| {
        (then.version != now.version)
            .then(|| format!("the save is of version {:?}, and this is {:?}", then.version, now.version))
    };
    then.first()
        .zip(now.first())
        .and_then(|(then, now)| moved(then, now))
        .into_iter()
        .for_each(|message| note("DOCS", message));
    let (then, now) = (then.get(1..).unwrap_or_default(), now.get(1..).unwrap_or_default());
    for old in then {
        match now.iter().find(|new| *new == old).or(now.iter().find(|new| new.name == old.name)) {
            Some(new) => moved(old, new).into_iter().for_each(|message| note(&old.name, message)),
            None => note(&old.name, "the save was made with this mod, which is not mounted".to_owned()),
        }
    }
    for new in now.iter().filter(|new| then.iter().all(|old| old.name != new.name)) {
        note(&new.name, "the save was made without this mod".to_owned());
    }
    changes
}
