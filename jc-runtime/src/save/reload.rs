//! Changing the files under a running game. It is a save and a load in memory, so the same rules hold.

use std::collections::HashSet;

use jc_core::{Change, Defs, Error, ErrorKind, Invocation, Key, NodeId, Result, Severity, Step, ZoneKind};
use jc_json::Source;

use super::{Keep, LoadOptions};
use crate::World;

/// An error as it is known again after lines have moved.
fn identity(error: &Error) -> (Option<String>, String) {
    (error.location().map(|location| location.file.clone()), error.message().to_owned())
}

impl World {
    /// Reads these files and folders again, by their paths in the mounts, such as `"mobs/orc.json"`. They may be new or
    /// gone, and `""` stands for all. The game then follows the rules of a load, and keeps its handles and tickets.
    ///
    /// It is all or nothing. An error in one of the files, or a new one in any file that is in use, changes nothing: each
    /// such error is logged, and the first is returned. Otherwise `ROOT/reloaded` is raised with each file's path.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::{LoadOptions, Source, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// fs::write(folder.join("main.json"), r#"{ "speed": 1 }"#)?;
    /// world.mount(Source::folder(folder))?;
    /// let game = world.start_game("main")?;
    /// fs::write(folder.join("main.json"), r#"{ "speed": 2 }"#)?;
    /// world.reload(&["main.json"], LoadOptions::default())?;
    /// assert_eq!(world.get::<i64>(game, "speed")?, 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reload(&mut self, paths: &[impl AsRef<str>], options: LoadOptions) -> Result<Vec<Change>> {
        self.0.between_entries("a reload")?;
        self.refuse_if_taped("a reload")?;
        let tidied = |path: &str| {
            path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect::<Vec<_>>().join("/")
        };
        let paths: Vec<String> = paths.iter().map(|path| tidied(&jc_core::composed(path.as_ref()))).collect();
        let mut defs = self.0.tree.defs.blank()?;
        defs.mount_as(&self.0.tree.defs, &paths);
        defs.content().map_err(|error| self.0.report(error))?;
        let old = &self.0.tree.defs;
        let mut named = Vec::new();
        for path in &paths {
            let files = [old.files_listed(path), defs.files_under(path)?].concat();
            if files.is_empty() && !path.is_empty() && !old.has_listed(path) && !defs.has(path) {
                return Err(Error::new(ErrorKind::NotFound, format!("`{path}` is not a file or folder of any mount")));
            }
            // A folder stands for what has changed in it, and need not have the files read that nothing has asked for.
            // A patch stands for its file.
            named.extend(files.into_iter().filter(|file| path.starts_with(file)));
        }
        self.zone(ZoneKind::Save, "reload", |world| world.change_files(defs, named, options))
    }

    /// Puts `sources` in the place of all that is mounted, as an update or a change of mods does, by the same rules.
    ///
    /// ```
    /// # use jc_runtime::{LoadOptions, Source, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10, "speed": 1 }"#)?;
    /// world.set(game, "hp", 4)?;
    /// world.remount([Source::texts([("main.json", r#"{ "hp": 20, "speed": 2 }"#)])], LoadOptions::default())?;
    /// assert_eq!(world.values::<i64>(game, "")?, [4, 2]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn remount(&mut self, sources: impl IntoIterator<Item = Source>, options: LoadOptions) -> Result<Vec<Change>> {
        self.0.between_entries("a reload")?;
        self.refuse_if_taped("a reload")?;
        let (mut defs, mut mounted) = (self.0.tree.defs.blank()?, Vec::new());
        for source in sources {
            mounted.push(crate::world::mount(&mut defs, source)?);
        }
        defs.content().map_err(|error| self.0.report(error))?;
        let former = std::mem::replace(&mut self.host().mounted, mounted);
        let changes = self.zone(ZoneKind::Save, "reload", |world| world.change_files(defs, Vec::new(), options));
        let changes = changes.inspect_err(|_| self.host().mounted = former)?;
        self.watch_mounts();
        Ok(changes)
    }

    /// `named` count as changed whatever is in them.
    fn change_files(&mut self, mut defs: Defs, named: Vec<String>, options: LoadOptions) -> Result<Vec<Change>> {
        let (game, nodes, memory) = self.capture(Keep::Everything)?;
        let mut in_use = self.0.tree.defs.files_read();
        let mut changed = [named, defs.differences(&self.0.tree.defs)?].concat();
        changed.sort_unstable();
        changed.dedup();
        let expected = self.put_from_outside().iter().map(|name| Key::new(name)).collect();
        let known: HashSet<_> = self.0.faults_in(&in_use, &expected).iter().map(identity).collect();
        in_use.extend_from_slice(&changed);

        let mut faults = Vec::new();
        let vet = |world: &mut jc_core::World| {
            let labels: HashSet<String> = changed.iter().flat_map(|path| world.tree.defs.labels(path)).collect();
            faults = world.faults_in(&in_use, &expected);
            faults.retain(|fault| match identity(fault) {
                (Some(file), _) if labels.contains(&file) => true,
                other => fault.severity() == Severity::Error && !known.contains(&other),
            });
            faults.iter().find(|fault| fault.severity() == Severity::Error).cloned().map_or(Ok(()), Err)
        };
        let loaded = self.install((&game, &nodes, &memory), (Keep::Everything, options), Some(defs), vet);
        let is_logged = loaded.as_ref().is_err_and(|error| faults.contains(error));
        faults.into_iter().for_each(|fault| drop(self.0.report(fault)));
        let loaded = loaded
            .map_err(|error| if is_logged { error } else { self.0.report(error.with_prefix("cannot reload: ")) })?;

        for path in changed {
            self.0.entry(|world| {
                let call = Invocation::new(NodeId::ROOT, world.top, 1);
                match world.tree.string(&path).map(|path| world.push(path)) {
                    Ok(()) => jc_events::call(world, Step::member(Key::new("reloaded")), &call),
                    Err(error) => world.fail(error),
                }
            });
        }
        Ok(loaded.changes)
    }
}
