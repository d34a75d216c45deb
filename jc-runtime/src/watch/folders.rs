//! Listening to the mounted folders, on the thread that `notify` runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use jc_core::{Error, ErrorKind, Result};
use jc_json::Selection;
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use super::debounce::Debounce;

/// What that thread leaves for the world's.
#[derive(Default)]
pub(super) struct News {
    pub changes: Debounce,
    /// A mounted folder itself has gone or moved, and the system's watch with it.
    pub is_cut_off: bool,
    pub fault: Option<Error>,
}

#[derive(Clone, Default)]
pub(super) struct SharedNews(Arc<Mutex<News>>);

impl SharedNews {
    pub fn lock(&self) -> MutexGuard<'_, News> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn cannot_watch(what: impl std::fmt::Display, why: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("cannot watch {what}: {why}"))
}

/// Tells `news` of changes in `folders` for as long as the result is kept.
pub(super) fn listen(mut folders: Vec<(PathBuf, Selection)>, news: SharedNews) -> Result<RecommendedWatcher> {
    // Some systems report a path with its links followed.
    for (path, _) in &mut folders {
        *path = path.canonicalize().map_err(|error| cannot_watch(path.display(), error))?;
    }
    let tops: Vec<PathBuf> = folders.iter().map(|(path, _)| path.clone()).collect();
    let hear = move |event: notify::Result<Event>| match event {
        Ok(event) => folders.iter().for_each(|(top, selection)| note(&event, top, selection, &news)),
        Err(error) => news.lock().fault = Some(cannot_watch("all the files", error)),
    };
    let mut watcher = notify::recommended_watcher(hear).map_err(|error| cannot_watch("files", error))?;
    for top in tops {
        watcher.watch(&top, RecursiveMode::Recursive).map_err(|error| cannot_watch(top.display(), error))?;
    }
    Ok(watcher)
}

/// Notes the paths of `event` that are or may have been members of the mount at `top`. The empty path stands for all.
fn note(event: &Event, top: &Path, selection: &Selection, news: &SharedNews) {
    if event.need_rescan() {
        news.lock().changes.note(String::new(), Instant::now());
    }
    // Some systems say that a folder is modified whenever any file in it is, a swap file too.
    let comes_or_goes =
        matches!(event.kind, EventKind::Create(_) | EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
    for path in event.paths.iter().filter(|_| !event.kind.is_access()) {
        let Ok(inner) = path.strip_prefix(top) else { continue };
        let inner = inner.iter().map(|name| name.to_string_lossy()).collect::<Vec<_>>().join("/");
        if inner.is_empty() {
            news.lock().is_cut_off |= comes_or_goes;
        } else if selection.has(&inner, false) || comes_or_goes && selection.has(&inner, true) && !path.is_file() {
            news.lock().changes.note(inner, Instant::now());
        }
    }
}
