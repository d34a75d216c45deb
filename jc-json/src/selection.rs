//! Which of a source's files are members, and how each is parsed.

use jc_core::Parser;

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
    /// Whether a file or folder at `path` would be a member, as would each folder around it.
    pub fn has(&self, path: &str, is_folder: bool) -> bool {
        let takes = |path: &str, is_folder| self.takes(path, path.rsplit('/').next().unwrap_or_default(), is_folder);
        takes(path, is_folder) && path.match_indices('/').all(|(end, _)| takes(&path[..end], true))
    }

    /// Whether `name`, at `path`, is a member of the folder that it is in.
    pub(crate) fn takes(&self, path: &str, name: &str, is_folder: bool) -> bool {
        let is_wanted = !name.starts_with('.') && (is_folder || self.parser(name).is_some());
        !name.is_empty() && (is_wanted || self.named.binary_search_by(|named| named.as_str().cmp(path)).is_ok())
    }

    /// What reads a file with the ending of `name`.
    pub(crate) fn parser(&self, name: &str) -> Option<Parser> {
        let lower = name.to_lowercase();
        match self.endings.iter().any(|ending| lower.ends_with(ending)) {
            true => Some(crate::parse),
            false => self.others.iter().find(|(ending, _)| lower.ends_with(ending)).map(|(_, parser)| *parser),
        }
    }
}
