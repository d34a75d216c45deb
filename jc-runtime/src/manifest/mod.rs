//! The host's manifest: what it has registered, as JSON, so that tools can read its game without it.
//!
//! Manifests are kept in users' repositories, so every later version has to read this one's. A reader skips the keys
//! that it does not know, and [`VERSION`] goes up only for a change that an older reader would get wrong.
//! Fields and a template's members are lists, since their order counts and a formatter may sort an object's keys.

mod declared;
mod field;
mod read;
mod stand_in;
mod value;
mod write;

use jc_core::Result;

pub(crate) use self::declared::Declarations;
pub use self::declared::Declared;
use crate::entry::Entry;
use crate::{Options, World};

/// The key that marks a manifest, and has the version of its format.
const MARK: &str = "jc_manifest";
const VERSION: i64 = 1;

impl World {
    /// The host's words, native methods, forms, templates and types, the events that it is connected to, the families
    /// that it serves and what it has [declared](World::declare), as JSON.
    ///
    /// The same registrations give the same text, in whatever order they were made.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.register_word("roll", |_, _, (sides,): (u32,)| Ok(sides / 2))?;
    /// let manifest: serde_json::Value = serde_json::from_str(&world.manifest())?;
    /// assert_eq!(manifest["words"]["roll"]["inputs"], 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn manifest(&mut self) -> String {
        write::manifest(self).to_text(2) + "\n"
    }

    /// Registers a stand-in for each thing in a [manifest](World::manifest), so that the game's files can be read and
    /// checked, and its saves [checked](World::check_save), with no host. Messages call the manifest `file`.
    ///
    /// Calling a stand-in for a word or a method is an error. So is reading what one of the host's own forms makes, but
    /// a check passes over that, and [`World::to_json`] puts a note in its place.
    ///
    /// A faulty manifest changes nothing. Like any registration, this has to come before the first read.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// let (mut host, mut tool) = (World::new(), World::new());
    /// host.register_word("roll", |_, _, ()| Ok(4))?;
    /// tool.register_manifest("host.json", host.manifest())?;
    /// tool.mount(Source::texts([("main.json", r#"{ "luck": ["=fn", "roll"] }"#)]))?;
    /// assert_eq!(tool.check(), 0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn register_manifest(&mut self, file: &str, manifest: impl AsRef<[u8]>) -> Result<()> {
        let options = Options { limits: self.0.tree.defs.limits.clone(), inbox: 1, ..Options::default() };
        // Each level of a template takes two here.
        let mut limits = options.limits.clone();
        limits.nesting = limits.nesting.saturating_mul(2).saturating_add(8);
        let document = jc_json::read_document(file, manifest.as_ref(), limits)?;
        let top = Entry::top(&document);
        read::register(&mut Self::with_options(options)?, top)?;
        document.warnings().iter().for_each(|warning| self.0.warn(warning.clone()));
        read::register(self, top)
    }
}
