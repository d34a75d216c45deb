//! Trying a save under the present files, without playing it.

use std::path::Path;

use jc_core::{Change, Memory, Result};

use super::{Keep, LoadOptions, build, cannot, disk, header};
use crate::World;

impl World {
    /// What [`World::load`] would return for `save`: its report, or why it is refused.
    ///
    /// No script runs, and the running game stays as it is. So this needs only [stand-ins](World::register_manifest) for
    /// the host's native parts, and cannot find an error that a script would have as the game catches up with the files.
    pub fn check_save(&mut self, save: &[u8], options: LoadOptions) -> Result<Vec<Change>> {
        self.try_save(save, options).map_err(|error| cannot("load", None, error))
    }

    /// The same, for a file.
    pub fn check_save_file(&mut self, path: impl AsRef<Path>, options: LoadOptions) -> Result<Vec<Change>> {
        let save = disk::read_file(path.as_ref(), self.0.tree.defs.limits.memory_bytes);
        save.and_then(|save| self.try_save(&save, options)).map_err(|error| cannot("load", Some(path.as_ref()), error))
    }

    fn try_save(&mut self, save: &[u8], options: LoadOptions) -> Result<Vec<Change>> {
        self.0.between_entries("checking a save")?;
        let (header, game, _) = self.unpack_within_limit(save)?;
        let (loaded, _) =
            self.0.try_game(|world| build(world, (&game, &[], &Memory::default()), (Keep::Game, options)))?;
        Ok([header::compare(&header.content, &self.content()?), loaded.changes].concat())
    }
}
