//! Reloading files as they are edited.

mod debounce;
mod folders;

use std::collections::BTreeSet;
use std::time::Instant;

use jc_core::{Error, ErrorKind, Result};

use self::folders::SharedNews;
use crate::{LoadOptions, World};

pub(crate) struct Watcher {
    news: SharedNews,
    /// The system's watch, which ends when this is dropped.
    _listener: notify::RecommendedWatcher,
    /// What a reload has refused. It is tried again with the next change, which may be the other half of the edit.
    refused: BTreeSet<String>,
}

impl World {
    /// Turns the watcher on or off. It needs the feature `watch`.
    ///
    /// While it is on, a frame begins with a [reload](World::reload) of the files that have been changed, added or
    /// removed in the folders on disk that are mounted, now or later, once nothing has changed for a tenth of a second.
    /// Each line of the report goes to the log as a warning. So does, as an error, the reason for a refusal; those files
    /// are then tried again with the next change.
    ///
    /// An edit from before this call is not noticed, so turn it on before the game starts.
    ///
    /// ```
    /// # use std::fs;
    /// # use std::time::Duration;
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// # fs::write(folder.join("main.json"), r#"{ "speed": 1 }"#)?;
    /// world.mount(Source::folder(folder))?;
    /// world.watch(true)?;
    /// let game = world.start_game("main")?;
    /// fs::write(folder.join("main.json"), r#"{ "speed": 2 }"#)?;
    /// # let mut patience = 0..6000;
    /// while world.get::<i64>(game, "speed")? != 2 {
    /// #   assert!(patience.next().is_some(), "the edit was never noticed");
    /// #   std::thread::sleep(Duration::from_millis(10));
    ///     world.frame(1.0 / 60.0)?;
    /// }
    /// assert_eq!(world.error_count(), 0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn watch(&mut self, on: bool) -> Result<()> {
        match (on, self.host().watcher.is_some()) {
            (true, false) => {
                let news = SharedNews::default();
                let _listener = self.listen(&news)?;
                self.host().watcher = Some(Watcher { news, _listener, refused: BTreeSet::new() });
            }
            (true, true) => {}
            (false, _) => self.host().watcher = None,
        }
        Ok(())
    }

    fn listen(&mut self, news: &SharedNews) -> Result<notify::RecommendedWatcher> {
        folders::listen(self.host().mounted.iter().filter_map(|mounted| mounted.folder.clone()).collect(), news.clone())
    }

    fn news(&mut self) -> Option<SharedNews> {
        self.host().watcher.as_ref().map(|watcher| watcher.news.clone())
    }

    /// Has the watcher, if it is on, follow what is mounted now.
    pub(crate) fn watch_mounts(&mut self) {
        let Some(news) = self.news() else { return };
        match self.listen(&news) {
            Ok(listener) => self.host().watcher.iter_mut().zip([listener]).for_each(|(own, new)| own._listener = new),
            Err(error) => drop(self.0.report(error)),
        }
    }

    /// Reloads what the watcher has ready, if it is on.
    pub(crate) fn reload_edits(&mut self) {
        // A recording or a replay refuses a reload, so edits wait until it is over.
        let Some(news) = self.news().filter(|_| self.0.between_entries("a frame").is_ok() && !self.is_taped()) else {
            return;
        };
        let is_cut_off = news.lock().is_cut_off;
        // A tool that exports a whole folder removes it first.
        if is_cut_off && self.host().mounted.iter().flat_map(|mounted| &mounted.folder).all(|(path, _)| path.is_dir()) {
            news.lock().is_cut_off = false;
            self.watch_mounts();
            news.lock().changes.note(String::new(), Instant::now());
        }
        let (fault, changed) = {
            let mut news = news.lock();
            let changed = if news.is_cut_off { BTreeSet::new() } else { news.changes.take_ready(Instant::now()) };
            (news.fault.take(), changed)
        };
        fault.into_iter().for_each(|fault| self.0.warn(fault));
        if changed.iter().any(|path| self.reload_path(path).is_some()) {
            self.reload_with_refused(changed);
        }
    }

    fn reload_with_refused(&mut self, mut changed: BTreeSet<String>) {
        self.host().watcher.iter_mut().for_each(|watcher| changed.append(&mut watcher.refused));
        let paths: BTreeSet<&str> = changed.iter().filter_map(|path| self.reload_path(path)).collect();
        let errors = self.error_count();
        match self.reload(&Vec::from_iter(paths), LoadOptions::default()) {
            Ok(report) => {
                report.iter().for_each(|change| self.0.warn(Error::new(ErrorKind::Content, change.to_string())))
            }
            Err(error) => {
                // A reload logs what is wrong with the files, but not that it could not get at them.
                if self.error_count() == errors {
                    self.0.report(error.with_prefix("cannot reload: "));
                }
                self.host().watcher.iter_mut().for_each(|watcher| watcher.refused.append(&mut changed));
            }
        }
    }

    /// What a reload has to be given for a change at `path`. That is nothing for a file that has come and gone.
    fn reload_path<'a>(&mut self, path: &'a str) -> Option<&'a str> {
        let is_there = |world: &mut Self, is_folder: bool| {
            world.host().mounted.iter().flat_map(|mounted| &mounted.folder).any(|(top, selection)| {
                selection.has(path, is_folder) && top.join(path).metadata().is_ok_and(|it| it.is_dir() == is_folder)
            })
        };
        if is_there(self, false) {
            return Some(path);
        }
        // A folder may have no files to name, and reading all again finds what has come or gone.
        (path.is_empty() || is_there(self, true) || self.0.tree.defs.has_listed(&jc_core::composed(path))).then_some("")
    }
}
