//! Several mounts as one tree of files: their order, what each does to the files beneath it, and where they clash.

mod changes;
mod claims;
mod conflicts;
mod era;
mod manifest;
mod mounted;
mod order;
mod plan;
mod version;

pub(super) use mounted::Mounted;
pub(super) use plan::{Act, Part, Plans};

/// The mount at the bottom is the game, which every mod is there to change.
const GAME: usize = 0;

pub(super) fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

/// The folder of `path`, and its name there.
fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// Whether `path` is `folder`, or is in it.
fn is_under(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
