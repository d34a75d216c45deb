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
    ///
    /// ```
    /// # use jc_runtime::{LoadOptions, SaveHeader, Source, World};
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "mana": 5, "init": ["=fn", "2 !mana"] }"#)?;
    /// let save = world.save(&SaveHeader::default())?;
    /// let mut patched = World::new();
    /// patched.mount(Source::texts([("main.json", "{}")]))?;
    /// assert_eq!(patched.check_save(&save, LoadOptions::default())?[0].path, "DOCS/main__json/mana");
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn check_save(&mut self, save: &[u8], options: LoadOptions) -> Result<Vec<Change>> {
        self.try_save(save, options).map_err(|error| cannot("load", None, error))
    }

    /// The same, for a file.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::{LoadOptions, SaveHeader, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// world.save_file(folder.join("good.sav"), &SaveHeader::default())?;
    /// fs::write(folder.join("bad.sav"), "not a save")?;
    /// assert!(world.check_save_file(folder.join("good.sav"), LoadOptions::default())?.is_empty());
    /// assert!(world.check_save_file(folder.join("bad.sav"), LoadOptions::default()).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check_save_file(&mut self, path: impl AsRef<Path>, options: LoadOptions) -> Result<Vec<Change>> {
        let save = disk::read_file(path.as_ref(), self.0.tree.defs.limits.memory_bytes);
        save.and_then(|save| self.try_save(&save, options)).map_err(|error| cannot("load", Some(path.as_ref()), error))
    }

    fn try_save(&mut self, save: &[u8], options: LoadOptions) -> Result<Vec<Change>> {
        self.0.between_entries("checking a save")?;
        let (header, game, _) = self.unpack_within_limit(save)?;
        let (loaded, _) =
            self.0.try_game(|world| build(world, (&game, &[], &Memory::default()), (Keep::Game, options)))?;
        Ok([header::compare(&header.content, &self.load_order()?), loaded.changes].concat())
    }
}
