//! What patches have done to a value of a file, and which files mods have removed. The definitions have only the
//! result, so the patches are applied again.

use super::brief::cut;
use super::{ExplanationStep, StepKind};
use crate::defs::mods::Act;
use crate::defs::{Data, DefId, Effect, FileTree, Node, Site, Span, Touch, Turn};
use crate::{Tag, Tree};

/// A [`Touch`] that has been kept.
struct Edit {
    way: Vec<Turn>,
    /// What is at the end of the way now, unless it is an item that has been inserted.
    node: Option<Node>,
    removes: bool,
    span: Span,
    mount: usize,
}

/// A file before its patches, each thing that they did, and the file after them.
pub(super) struct History {
    original: Node,
    mount: usize,
    edits: Vec<Edit>,
    patched: FileTree,
}

fn is_same(a: &Turn, b: &Turn) -> bool {
    match (a, b) {
        (Turn::Member(a), Turn::Member(b)) => a == b,
        (Turn::Item { id: a, .. }, Turn::Item { id: b, .. }) => a == b,
        _ => false,
    }
}

fn follow<'a>(node: &'a Node, way: &[Turn]) -> Option<&'a Node> {
    way.iter().try_fold(node, |node, turn| match (turn, &node.data) {
        (Turn::Member(name), _) => node.member(name),
        (Turn::Item { id, .. }, Data::List(items)) => items.iter().find(|item| item.key.start == *id),
        _ => None,
    })
}

impl Tree {
    /// The mount and the path of the file or folder whose value is at `root`.
    pub(super) fn file_with(&self, root: Site) -> Option<(usize, &str)> {
        let item = self.defs.mounts.items.iter().find(|item| matches!(item.root, Some(Ok(site)) if site == root))?;
        Some((item.mount, &item.path))
    }

    /// The name of a mount, if it is a mod.
    pub(super) fn mod_name(&mut self, mount: usize) -> Option<String> {
        let (name, _) = self.defs.content().ok().filter(|_| mount > 0)?.swap_remove(mount);
        Some(if name.is_empty() { format!("#{mount}") } else { name })
    }

    /// The steps of the file or subfolder `name` that a mod has removed from `folder`, if there is one.
    pub(crate) fn removal_steps(&mut self, folder: DefId, name: &str) -> Vec<ExplanationStep> {
        let top = self.stack(folder).pop().filter(|top| self.defs.written_in(top.site).is_none());
        let Some(path) = top.and_then(|top| self.file_with(top.site)).map(|(_, path)| path.to_owned()) else {
            return Vec::new();
        };
        let mut steps = Vec::new();
        for (part, location) in self.defs.removed(&path, name) {
            let label = self.defs.mounts.mounts[part.mount].label(&part.path);
            let (what, text) = match part.act {
                Act::Remove => (StepKind::Unsets, "\"=unset\"".to_owned()),
                Act::Patch(_) => (StepKind::Patches, format!("the file {label}")),
                Act::File(_) => (StepKind::Sets, format!("the file {label}")),
                Act::Folder => (StepKind::Sets, format!("the folder {label}")),
            };
            let mod_name = self.mod_name(part.mount);
            steps.push(ExplanationStep { what, text, location, mod_name, value: None, via: Vec::new() });
        }
        steps
    }

    /// The history of the patched file whose value is at `root`.
    pub(super) fn history(&mut self, root: Site) -> Option<History> {
        let (mount, path) = self.file_with(root).map(|(mount, path)| (mount, path.to_owned()))?;
        let parts = self.defs.live_parts(&path).ok()?;
        let own = parts.iter().position(|part| part.mount == mount && !part.is_patch())?;
        let mut patched = self.defs.patched(&parts[own..=own]).ok()?;
        let (original, mut edits) = (patched.root.clone(), Vec::new());
        for part in &parts[own..] {
            let Act::Patch(apply) = part.act else { continue };
            let (defs, mount) = (&mut self.defs, part.mount);
            let mounted = &mut defs.mounts.mounts[mount];
            let patch = (mounted.label(&part.path), mounted.read(&part.path, &defs.store, &defs.limits).ok()?);
            let mut keep = |Touch { way, effect, span }: Touch<'_>| {
                let node = if let Effect::Set(node) = effect { Some(node.clone()) } else { None };
                edits.push(Edit { way: way.to_vec(), node, removes: matches!(effect, Effect::Remove), span, mount });
            };
            apply(&mut patched, patch, &defs.limits, &mut keep).ok()?;
        }
        Some(History { original, mount, edits, patched })
    }

    /// The way to `site` from the top of its file, which is at `root`.
    fn way_to(&self, history: &History, root: Site, site: Site) -> Option<Vec<Turn>> {
        let (store, mut way) = (&self.defs.store, Vec::new());
        let (mut at, mut node) = (root, &history.patched.root);
        while at != site {
            let raw = store[at].as_def();
            // All that is inside a value comes before its row, in the order written.
            let leads =
                |val: &crate::Val| val.tag() == Tag::LAZY && site.0 < store[val.as_def()].row + store.len(val.as_def());
            let index = match site.0.checked_sub(store[raw].row) {
                Some(index) => index as usize,
                None => store.row(raw).iter().position(leads)?,
            };
            let (turn, inner) = match &node.data {
                Data::List(items) => items.get(index).map(|item| (Turn::Item { index, id: item.key.start }, item)),
                Data::Object(members) => members.get(index).map(|(name, member)| (Turn::Member(name.clone()), member)),
                _ => None,
            }?;
            way.push(turn);
            (at, node) = (Site(store[raw].row + index as u32), inner);
        }
        Some(way)
    }

    /// What was first written at `site`, or at its `member`, and each operation on that. None if there was no
    /// operation.
    pub(super) fn patch_steps(
        &mut self,
        history: &History,
        (root, site): (Site, Site),
        member: Option<&str>,
    ) -> Vec<ExplanationStep> {
        let Some(mut way) = self.way_to(history, root, site) else { return Vec::new() };
        way.extend(member.map(|name| Turn::Member(name.to_owned())));
        let original = follow(&history.original, &way);
        let (mut steps, mut is_there) = (Vec::<ExplanationStep>::new(), original.is_some());
        for edit in history.edits.iter().filter(|edit| edit.way.iter().zip(&way).all(|(a, b)| is_same(a, b))) {
            let inside = way.get(edit.way.len()..);
            let node = edit.node.as_ref().zip(inside).and_then(|(node, inside)| follow(node, inside));
            let is_left = node.is_some() || inside.is_none() || edit.node.is_none() && !edit.removes;
            if !std::mem::replace(&mut is_there, is_left) && !is_left {
                continue;
            }
            let words = history.patched.texts.at(edit.span).split_whitespace();
            let text = cut(words.flat_map(|word| [" ", word]).skip(1).flat_map(str::chars));
            let step = self.file_step(history, (edit.mount, edit.span), text, node);
            // A `move` takes out and puts in.
            steps.pop_if(|last| last.location == step.location);
            steps.push(ExplanationStep { what: StepKind::Patches, ..step });
        }
        if let Some(node) = original.filter(|_| !steps.is_empty()) {
            steps.insert(0, self.file_step(history, (history.mount, node.span), self.brief_node(node), original));
        }
        steps
    }

    /// Only of a plain `node` is the value known: any other might have come to anything, had it stayed.
    fn file_step(
        &mut self,
        history: &History,
        at: (usize, Span),
        text: String,
        node: Option<&Node>,
    ) -> ExplanationStep {
        let is_plain = |node: &&Node| match &node.data {
            Data::Text(text) => !crate::defs::is_form(text),
            data => matches!(data, Data::Scalar(_)),
        };
        let step =
            ExplanationStep::unplaced(StepKind::Sets, text, node.filter(is_plain).map(|node| self.brief_node(node)));
        ExplanationStep { location: Some(history.patched.location(at.1)), mod_name: self.mod_name(at.0), ..step }
    }
}
