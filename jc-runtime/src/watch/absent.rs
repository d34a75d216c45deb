//! What is left of the watcher without the feature `watch`.

use jc_core::{Error, ErrorKind, Result};

use crate::World;

pub(crate) enum Watcher {}

impl World {
    /// With the feature `watch`, reloads the mounted folders' files as they are edited. Here, turning it on is an error.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let refusal = world.watch(true).unwrap_err();
    /// assert_eq!(refusal.help(), Some("turn on the Cargo feature `watch`"));
    /// ```
    pub fn watch(&mut self, on: bool) -> Result<()> {
        self.host().watcher = None;
        let error = Error::new(ErrorKind::Invalid, "this build cannot watch files");
        if on { Err(error.with_help("turn on the Cargo feature `watch`")) } else { Ok(()) }
    }

    pub(crate) fn watch_mounts(&mut self) {}

    pub(crate) fn reload_edits(&mut self) {}
}
