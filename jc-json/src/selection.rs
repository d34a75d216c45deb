//! Which of a source's files are members, and how each is parsed.

use jc_core::{Parser, Role};

/// The ending of a file that is a patch for another.
pub(crate) const PATCH: &str = ".patch";

/// Whether `name` is hidden, an office program's lock file, or the folder that macOS adds to a zip archive.
fn is_litter(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

/// The rules by which a mounted [`Source`](crate::Source) picks its members.
#[derive(Clone)]
pub struct Selection {
    /// The endings of JSON, in lower case.
    pub(crate) endings: Vec<String>,
    /// The paths that are members whatever their names, in order.
    pub(crate) named: Vec<String>,
    /// The endings of files that are not JSON.
    pub(crate) others: &'static [(&'static str, Parser)],
}

impl Selection {
    /// Whether a file or folder at `path` would be a member, a patch or a manifest, in folders that are members.
    pub fn has(&self, path: &str, is_folder: bool) -> bool {
        let takes = |path: &str, is_folder| !matches!(self.role(path, is_folder), None | Some(Role::Other));
        takes(path, is_folder) && path.match_indices('/').all(|(end, _)| takes(&path[..end], true))
    }

    /// What is at `path` is to the folder that it is in, unless it is left out.
    pub(crate) fn role(&self, path: &str, is_folder: bool) -> Option<Role> {
        let name = path.rsplit('/').next().unwrap_or_default();
        let is_named = self.named.binary_search_by(|named| named.as_str().cmp(path)).is_ok();
        if name.is_empty() || is_litter(name) && !is_named {
            return None;
        }
        let is_json = |ending: &str| matches!(&*ending.to_lowercase(), "json" | "jsonc");
        Some(match self.parser(name).or(is_named.then_some(crate::parse)) {
            _ if is_folder => Role::Folder,
            _ if path.strip_prefix("_MOD.").is_some_and(is_json) => Role::Manifest(crate::parse),
            Some(parser) => Role::File(parser),
            None => match name.to_lowercase().strip_suffix(PATCH) {
                Some(file) => Role::Patch { apply: crate::patch::apply, is_for_member: self.parser(file).is_some() },
                None => Role::Other,
            },
        })
    }

    /// What reads a file with the ending of `name`.
    fn parser(&self, name: &str) -> Option<Parser> {
        let lower = name.to_lowercase();
        match self.endings.iter().any(|ending| lower.ends_with(ending)) {
            true => Some(crate::parse),
            false => self.others.iter().find(|(ending, _)| lower.ends_with(ending)).map(|(_, parser)| *parser),
        }
    }
}
