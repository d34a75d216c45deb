//! What the mounts together make of one folder: which of their files count, and which are replaced or removed.

use std::collections::BTreeMap;
use std::sync::Arc;

use hashbrown::HashMap;

use super::claims::form;
use super::{join, split};
use crate::defs::text::Texts;
use crate::defs::{Data, Entry, FileTree, Parser, Patcher, Role, Span, Touch};
use crate::likeness::folded;
use crate::{Defs, Error, Lint, Location, Result, composed, nearest};

/// The plan of each folder that has been listed.
pub(in crate::defs) type Plans = HashMap<String, Arc<Plan>>;

#[derive(Clone, Copy)]
pub(in crate::defs) enum Act {
    Folder,
    File(Parser),
    Patch(Patcher),
    Remove,
}

/// What one mount has for a member of a folder.
#[derive(Clone)]
pub(in crate::defs) struct Part {
    pub mount: usize,
    /// In that mount. A patch's is longer than the member's, and any may have its ending in another letter case.
    pub path: String,
    pub act: Act,
    /// It hides all that is beneath it.
    pub replaces: bool,
}

impl Part {
    pub fn is_patch(&self) -> bool {
        matches!(self.act, Act::Patch(_))
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.act, Act::Folder)
    }
}

/// All the parts of one member, from the bottom. A mount's patch comes before its file.
#[derive(Default)]
pub(super) struct History {
    pub parts: Vec<Part>,
    /// How many of them no longer count.
    hidden: usize,
}

impl History {
    pub fn live(&self) -> &[Part] {
        &self.parts[self.hidden..]
    }

    pub fn is_file(&self) -> bool {
        self.live().iter().any(|part| !part.is_folder())
    }

    fn push(&mut self, part: Part) {
        match part.act {
            Act::Remove => self.hidden = self.parts.len() + 1,
            // A patch for a file that another mod has removed goes with the file.
            Act::Patch(_) if self.hidden > 0 && self.live().is_empty() => self.hidden += 1,
            _ if part.replaces => self.hidden = self.parts.len(),
            _ => {}
        }
        self.parts.push(part);
    }
}

#[derive(Default)]
pub(in crate::defs) struct Plan {
    pub(super) members: BTreeMap<String, History>,
    /// The patches that are for nothing that could be a member.
    pub(super) strays: Vec<Part>,
    /// The first member with each name, whatever its letter case.
    by_folded: HashMap<String, String>,
    /// The names that each mount gives a layer to, and whether that is a file.
    layers: HashMap<usize, Vec<(String, bool)>>,
}

impl Plan {
    pub fn members_of(&self, mount: usize) -> impl Iterator<Item = (&str, bool)> {
        self.layers.get(&mount).into_iter().flatten().map(|(name, is_file)| (name.as_str(), *is_file))
    }

    /// The member that the file `name` of `mount` is for: an earlier mount's, if only the case of their endings differs.
    /// `has` says whether `mount` has a file of that very name as well.
    fn member_for(&self, name: &str, mount: usize, has: impl Fn(&str) -> bool) -> String {
        fn stem(name: &str) -> Option<&str> {
            name.rsplit_once('.').map(|(stem, _)| stem)
        }
        let is_meant = |other: &&String| {
            let parts = &self.members[*other].parts;
            let is_taken = parts.iter().any(|part| part.is_folder() || part.mount == mount && !part.is_patch());
            stem(name).is_some() && stem(name) == stem(other) && !is_taken && !has(other)
        };
        let other = (mount > 0 && !self.members.contains_key(name)).then(|| self.by_folded.get(&folded(name)));
        other.flatten().filter(is_meant).map_or(name, String::as_str).to_owned()
    }

    /// A patch is no layer, but one with nothing beneath it has to be a member to be an error.
    fn find_layers(&mut self) {
        for (name, history) in &self.members {
            for (_, part) in history.live().iter().enumerate().filter(|(index, part)| *index == 0 || !part.is_patch()) {
                let layers = self.layers.entry(part.mount).or_default();
                if layers.last().is_none_or(|(last, _)| last != name) {
                    layers.push((name.clone(), !part.is_folder()));
                }
            }
        }
    }
}

impl Defs {
    pub(in crate::defs) fn plan(&mut self, folder: &str) -> Result<Arc<Plan>> {
        self.arrange()?;
        if let Some(known) = self.mounts.plans.get(folder) {
            return Ok(known.clone());
        }
        let mounts: Vec<usize> = match folder {
            "" => (0..self.mounts.mounts.len()).collect(),
            _ => self.live_parts(folder)?.iter().filter(|part| part.is_folder()).map(|part| part.mount).collect(),
        };
        let mut plan = Plan::default();
        for mount in mounts {
            let entries = self.mounts.mounts[mount].list(folder)?;
            let (patches, others): (Vec<_>, _) =
                entries.iter().partition(|entry| matches!(entry.role, Role::Patch { .. }));
            patches.into_iter().chain(others).for_each(|entry| self.add_part(&mut plan, mount, folder, entry));
        }
        plan.find_layers();
        Ok(self.mounts.plans.entry(folder.to_owned()).or_insert(plan.into()).clone())
    }

    fn add_part(&mut self, plan: &mut Plan, mount: usize, folder: &str, Entry { name, role }: &Entry) {
        let (mounted, path) = (&mut self.mounts.mounts[mount], join(folder, name));
        let member = match role {
            Role::Patch { .. } => {
                plan.member_for(name.rsplit_once('.').map_or(name.as_str(), |(file, _)| file), mount, |_| false)
            }
            Role::File(_) => plan.member_for(name, mount, |other| mounted.listed(&join(folder, other)).is_some()),
            _ => name.clone(),
        };
        let member = member.as_str();
        let lowest = plan.members.get(member).map(|history| &history.parts[0]).filter(|lowest| lowest.mount < mount);
        let may_remove = lowest.is_some() && !self.mounts.without_forms;
        let act = match *role {
            Role::Folder => Act::Folder,
            Role::File(_) | Role::Other if may_remove && mounted.is_removal(&path, &self.store, &self.limits) => {
                Act::Remove
            }
            Role::File(parser) => Act::File(parser),
            Role::Patch { apply, is_for_member } => {
                let beneath = plan.members.get(member).and_then(|history| history.live().first()).or(lowest);
                if beneath.map_or(!is_for_member, Part::is_folder) {
                    return plan.strays.push(Part { mount, path, act: Act::Patch(apply), replaces: false });
                }
                Act::Patch(apply)
            }
            Role::Manifest(_) | Role::Other => return,
        };
        let replaces = matches!(act, Act::Folder | Act::File(_)) && mounted.manifest.replaces.contains_key(&path);
        let part = Part { mount, path, act, replaces };
        if !plan.members.contains_key(member) {
            let first = plan.by_folded.entry(folded(member)).or_insert_with(|| member.to_owned());
            if let Some(first) = plan.members.get(first).and_then(|history| history.live().first()) {
                self.warn_of_case(first, &part);
            }
        }
        plan.members.entry(member.to_owned()).or_default().push(part);
    }

    /// Two members whose names differ only in case work as they are, but a mod may have meant to change the one beneath,
    /// and one folder cannot hold both on most players' disks.
    fn warn_of_case(&mut self, first: &Part, later: &Part) {
        if !later.is_patch() && !self.allows(later.mount, Lint::LetterCase) {
            let [a, b] = [first, later].map(|part| self.mounts.mounts[part.mount].label(&part.path));
            let how =
                if composed(&first.path) == composed(&later.path) { "how accents are encoded" } else { "letter case" };
            let help = match first.mount == later.mount {
                true => "rename one: Windows or macOS would keep only one of them",
                false => "they are two members; to change the first, a mod has to spell its name the same",
            };
            let warning = Lint::LetterCase.warning(format!("the names of {a} and {b} differ only in {how}"));
            self.warnings.push(warning.with_help(help));
        }
    }

    /// The parts that count of the member at `path`.
    pub(in crate::defs) fn live_parts(&mut self, path: &str) -> Result<Vec<Part>> {
        let (folder, name) = split(path);
        Ok(self.plan(folder)?.members.get(name).map(|history| history.live().to_vec()).unwrap_or_default())
    }

    /// The parts of the member of `folder` that would answer to `name`, had a mod not removed it, and where each
    /// begins.
    pub(in crate::defs) fn removed(&mut self, folder: &str, name: &str) -> Vec<(Part, Option<Location>)> {
        let answers = |file: &str| {
            let short = file.rsplit_once('.').map_or(file, |(short, _)| short);
            [file, short].into_iter().any(|known| known == name || known.replace('.', "__") == name)
        };
        let Ok(plan) = self.plan(folder) else { return Vec::new() };
        let found = plan.members.iter().find(|(file, history)| history.live().is_empty() && answers(file));
        found
            .into_iter()
            .flat_map(|(_, history)| &history.parts)
            .map(|part| (part.clone(), self.start_of(part)))
            .collect()
    }

    /// The first of `parts`, with all the patches among them applied.
    pub(in crate::defs) fn patched(&mut self, parts: &[Part]) -> Result<FileTree> {
        let mut document = self.document(&parts[0])?;
        parts.iter().try_for_each(|part| self.apply_patch(&mut document, part, &mut |_| {}))?;
        Ok(document)
    }

    /// Whether `part` is a file that replaces those beneath it by what it holds.
    pub(in crate::defs) fn stands_alone(&mut self, part: &Part) -> bool {
        let document = matches!(part.act, Act::File(_)).then(|| self.document(part).ok()).flatten();
        document.is_some_and(|FileTree { root, .. }| match form(&root).filter(|_| !self.mounts.without_forms) {
            Some((name, _)) => name == "replace",
            None => !matches!(root.data, Data::Object(_)),
        })
    }

    pub(super) fn document(&mut self, part: &Part) -> Result<FileTree> {
        let Act::File(parser) = part.act else { return Err(self.nothing_to_patch(part)) };
        let mounted = &mut self.mounts.mounts[part.mount];
        FileTree::read(
            mounted.label(&part.path),
            mounted.read(&part.path, &self.store, &self.limits)?,
            parser,
            &self.limits,
        )
    }

    /// Does nothing unless `part` is a patch.
    pub(super) fn apply_patch(
        &mut self,
        to: &mut FileTree,
        part: &Part,
        watch: &mut dyn FnMut(Touch<'_>),
    ) -> Result<()> {
        let (Act::Patch(apply), mounted) = (part.act, &mut self.mounts.mounts[part.mount]) else { return Ok(()) };
        apply(
            to,
            (mounted.label(&part.path), mounted.read(&part.path, &self.store, &self.limits)?),
            &self.limits,
            watch,
        )
    }

    pub(super) fn nothing_to_patch(&mut self, part: &Part) -> Error {
        let file = part.path.rsplit_once('.').map_or("", |(file, _)| file);
        let error = Error::content(format!("there is no `{file}` beneath this patch"))
            .with_help("a patch has the whole name of an earlier mount's file, and then `.patch`");
        let (folder, name) = split(file);
        let members = self.mounts.plans.get(folder).into_iter().flat_map(|plan| &plan.members);
        let files = members.filter(|(_, history)| history.is_file()).map(|(name, _)| name.as_str());
        nearest(error, name, files).located(self.start_of(part))
    }

    /// The beginning of a file.
    pub(super) fn start_of(&mut self, part: &Part) -> Option<Location> {
        let mounted = &mut self.mounts.mounts[part.mount];
        let text = (!part.is_folder()).then(|| mounted.read(&part.path, &self.store, &self.limits).ok())??;
        Some(Texts::new(mounted.label(&part.path), text).location(Span { start: 0, end: 1 }))
    }
}
