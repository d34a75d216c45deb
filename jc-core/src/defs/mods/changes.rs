//! Which files a reload finds changed. A file goes by its member's path, so a change of its patch is a change of it.

use std::collections::BTreeSet;

use super::plan::{History, Part, Plan};
use super::{is_under, join, split};
use crate::{Defs, Result, Role};

/// The files of `folder` that are at or under `path`, or have their patch there.
fn files<'a>(plan: &'a Plan, folder: &'a str, path: &'a str) -> impl Iterator<Item = String> + 'a {
    let is_meant = |history: &History| history.is_file() && history.parts.iter().any(|part| is_under(&part.path, path));
    plan.members.iter().filter(move |(_, history)| is_meant(history)).map(|(name, _)| join(folder, name))
}

impl Defs {
    /// Mounts all that `old` has mounted. Of what that has read, only the files and folders in `changed` are read again.
    pub fn mount_as(&mut self, old: &Self, changed: &[String]) {
        self.mounts.mounts = old.mounts.mounts.iter().map(|mounted| mounted.without(changed, &old.store)).collect();
    }

    /// The paths of the files that have been read or tried, in order.
    pub fn files_read(&self) -> Vec<String> {
        let tried = self.mounts.items.iter().filter(|item| item.is_file && item.root.is_some());
        tried.map(|item| item.path.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The paths of the files at or under `path` in the folders that have been listed, in order.
    pub fn files_listed(&self, path: &str) -> Vec<String> {
        let listed = self.mounts.plans.iter().flat_map(|(folder, plan)| files(plan, folder, path));
        listed.collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The paths of the files that the mounts have at or under `path`, in order.
    pub fn files_under(&mut self, path: &str) -> Result<Vec<String>> {
        let (mut found, mut folders) = (Vec::new(), vec![String::new()]);
        while let Some(folder) = folders.pop() {
            let plan = self.plan(&folder)?;
            found.extend(files(&plan, &folder, path));
            let inner = plan.members.iter().filter(|(_, history)| history.live().iter().any(Part::is_folder));
            folders.extend(inner.map(|(name, _)| join(&folder, name)).filter(|inner| {
                inner.split('/').count() <= self.limits.nesting as usize
                    && (is_under(inner, path) || is_under(path, inner))
            }));
        }
        found.sort_unstable();
        Ok(found)
    }

    /// Whether some mount has listed something at `path` that has a say in the members: one of them, a patch, a manifest,
    /// a removal, or what a mod hides.
    pub fn has_listed(&self, path: &str) -> bool {
        let (folder, name) = split(path);
        self.mounts.plans.get(folder).is_some_and(|plan| plan.members.contains_key(name))
            || self.mounts.mounts.iter().any(|mounted| !matches!(mounted.listed(path), None | Some(Role::Other)))
    }

    /// The same, after listing the folders on the way to it.
    pub fn has(&mut self, path: &str) -> bool {
        self.mounts.mounts.iter_mut().for_each(|mounted| _ = mounted.find(path));
        self.has_listed(path)
    }

    /// The files that `old` has read and that are different here, and those that its listings have gained or lost.
    pub fn differences(&mut self, old: &Self) -> Result<Vec<String>> {
        let before: BTreeSet<String> = old.files_listed("").into_iter().collect();
        let now: BTreeSet<String> = self.files_under("")?.into_iter().collect();
        let gained = now.difference(&before).filter(|path| old.is_known_to_lack(path));
        let mut changed: Vec<String> = before.difference(&now).chain(gained).cloned().collect();
        for path in old.files_read().into_iter().filter(|path| now.contains(path)) {
            let (folder, name) = split(&path);
            let history = old.mounts.plans.get(folder).and_then(|plan| plan.members.get(name));
            let (then, parts) = (history.map_or(&[][..], History::live), self.live_parts(&path)?);
            if then.len() != parts.len() || then.iter().zip(&parts).any(|(then, part)| self.differs(part, old, then)) {
                changed.push(path);
            }
        }
        Ok(changed)
    }

    fn differs(&mut self, part: &Part, old: &Self, then: &Part) -> bool {
        let former = &old.mounts.mounts[then.mount];
        let (text, mounted) = (former.known_text(&then.path, &old.store), &mut self.mounts.mounts[part.mount]);
        let was_tried = text.is_some() || former.unreadable.contains(&then.path);
        part.path != then.path || was_tried && mounted.read(&part.path, &self.store, &self.limits).ok() != text
    }

    /// Whether the folder of `path` was listed without it, or a folder further out without the way to it.
    fn is_known_to_lack(&self, path: &str) -> bool {
        let mut folder = split(path).0;
        if self.mounts.plans.contains_key(folder) {
            return true;
        }
        while !folder.is_empty() {
            let name;
            (folder, name) = split(folder);
            if let Some(plan) = self.mounts.plans.get(folder) {
                return plan.members.get(name).is_none_or(|history| !history.live().iter().any(Part::is_folder));
            }
        }
        false
    }

    /// What messages call the files that make the member at `path`.
    pub fn labels(&mut self, path: &str) -> Vec<String> {
        let parts = self.live_parts(path).unwrap_or_default();
        parts.iter().map(|part| self.mounts.mounts[part.mount].label(&part.path)).collect()
    }
}
