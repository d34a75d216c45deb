//! What is left of the watcher without the feature `watch`, and in WebAssembly, which has no thread for it.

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
        let help =
            if cfg!(target_family = "wasm") { "reload them by name" } else { "turn on the Cargo feature `watch`" };
        if on { Err(error.with_help(help)) } else { Ok(()) }
    }

    pub(crate) fn watch_mounts(&mut self) {}

    pub(crate) fn reload_edits(&mut self) {}
}
