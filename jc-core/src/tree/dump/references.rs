//! Writing what a slot holds: a reference as a path, relative if it stays inside what is being written.

use super::{Dump, Style};
use crate::defs::{Anchor, DefFlags, LinkId, Mode};
use crate::tree::Loc;
use crate::tree::read::Walk;
use crate::{Flags, Intent, NodeId, Result, Route, Start, Step, Tag, Val};

impl Dump<'_> {
    pub(super) fn slot(&mut self, loc: Loc) -> Result<()> {
        let raw = self.tree.settled(loc);
        if self.style != Style::WithForms && raw.tag() == Tag::LAZY && self.tree.defs.resolved(raw.as_def()).is_none() {
            return self.plain(raw);
        }
        let written = if raw.is_bound() { self.tree.unbound(raw) } else { raw };
        let link = (written.tag() == Tag::LINK && self.style == Style::WithForms).then(|| LinkId(written.id()));
        let unchanged = link.filter(|link| self.path_still_holds(*link, loc));
        if let Some(link) = unchanged.or_else(|| self.late_copy(loc)) {
            return self.link(link, loc.node);
        }
        let found = match self.tree.deref(loc, loc.node, &mut Walk::new(Intent::Look, "")) {
            Err(error) if error.wants_host() && self.style == Style::ForPeople => {
                return self.form(&format!("({})", error.message()));
            }
            found => found?,
        };
        let (top, names) = match (found.val.to_node(), found.loc) {
            (Some(target), _) if !matches!(raw.tag(), Tag::CHILD | Tag::LAZY) => self.tree.names_to(target),
            (None, Some(member)) if link.is_some() && member != loc => {
                let (top, mut names) = self.tree.names_to(member.node);
                names.push(self.tree.name_in_path(member));
                names.extend(found.fields.iter().map(|field| self.tree.defs.step_name(*field)));
                (top, names)
            }
            _ => return self.value(found.val),
        };
        let (is_strong, late) = link.map_or((raw.tag() == Tag::STRONG, true), |link| {
            let link = &self.tree.defs.links[link.0 as usize];
            (link.mode == Mode::Strong, link.late)
        });
        let (mode, late) = (if is_strong { 's' } else { 'w' }, if late { "t" } else { "" });
        match self.relative(loc.node, top, &names) {
            Some(path) if self.style == Style::WithForms => self.form(&format!("=p -{late}{mode} {path}")),
            _ if top == NodeId::ROOT && self.style == Style::WithForms => {
                self.form(&format!("=p -{mode} {}", absolute(&names)))
            }
            _ if top == NodeId::ROOT => self.form(&format!("=p -r {}", absolute(&names))),
            Some(path) => self.form(&format!("=p -r {path}")),
            None if found.val.to_node().is_none_or(|target| self.inlined.insert(target)) => self.value(found.val),
            None => self.value(Val::NULL),
        }
    }

    /// Whether the reference at `loc` can be written as its file has it. A weak or strong one stays with its target,
    /// so once the game has moved or removed that, its path would lead elsewhere.
    fn path_still_holds(&mut self, id: LinkId, loc: Loc) -> bool {
        let (tree, walk) = (&mut *self.tree, || Walk::new(Intent::Look, ""));
        if tree.defs.links[id.0 as usize].mode == Mode::Simple {
            return true;
        }
        let Ok(now) = tree.deref(loc, loc.node, &mut walk()) else { return true };
        match tree.walk_link(id, loc.node, &mut walk()) {
            Ok(then) if now.val.to_node().is_some() => then.val.to_node() == now.val.to_node(),
            Ok(then) => then.loc == now.loc,
            // It may yet find something: it has not been placed, or it leaves `DOCS`.
            Err(_) => {
                let is_unplaced = tree.defs.links[id.0 as usize].binds() && !tree[loc.node].flags.has(Flags::STATIC);
                (now.val.tag(), now.loc) == (Tag::NULL, None)
                    && tree.raw(loc).tag() == Tag::LINK
                    && (is_unplaced || matches!(tree.defs.target(id, tree.def_of(loc.node), false), Ok(None)))
            }
        }
    }

    /// The names from `node` along `steps`. A file gets its full name, since only a folder knows the short one.
    fn full_names(&mut self, mut node: Option<NodeId>, steps: &[Step]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for step in steps {
            let folder = node.filter(|node| *node == NodeId::ROOT || self.tree.def_flags(*node).has(DefFlags::FOLDER));
            let loc = folder.and_then(|folder| self.tree.named_slot(folder, *step).ok()?);
            let written = || Route::escape(&self.tree.defs.step_name(*step)).into_owned();
            names.push(loc.map_or_else(written, |loc| self.tree.name_in_path(loc)));
            node = loc.map(|loc| self.tree.child(loc)).transpose()?.flatten();
        }
        Ok(names)
    }

    /// The `-tc` that made a member, if it would make the same again: nothing was written, and its path stays inside.
    fn late_copy(&mut self, loc: Loc) -> Option<LinkId> {
        let top = self.top.filter(|top| self.style == Style::WithForms && !self.tree[*top].flags.has(Flags::DIRTY))?;
        // An object that is written in place of a reference to it is not in `top`, and may have been changed.
        let depth = self.tree.outwards(loc.node).position(|outer| outer == top)?;
        let flags = self.tree.def_flags(loc.node);
        let link =
            (!flags.has(DefFlags::LIST)).then(|| self.tree.defs.late_copy(self.tree.def_of(loc.node), loc.pos))??;
        let Anchor::Holder(levels) = self.tree.defs.links[link.0 as usize].anchor else { return None };
        (levels as usize <= depth).then_some(link)
    }

    pub(super) fn link(&mut self, id: LinkId, holder: NodeId) -> Result<()> {
        let link = &self.tree.defs.links[id.0 as usize];
        let wanted = link
            .wanted
            .as_deref()
            .map_or(String::new(), |name| format!("{} ", if name == "object" { "JCO" } else { name }));
        let letter = match link.mode {
            Mode::Simple => 'r',
            Mode::Weak => 'w',
            Mode::Strong => 's',
            Mode::Copy => 'c',
            Mode::Optimized => 'o',
        };
        let (is_late, is_fixed) = (link.late, matches!(link.anchor, Anchor::Place(_)));
        let path = self.link_path(id, holder)?;
        // With `t`, a fixed place that is written from the holder would move with each copy.
        let late = if is_late && !(is_fixed && path.starts_with('&')) { "t" } else { "" };
        self.form(&format!("=p {wanted}-{late}{letter} {path}"))
    }

    fn link_path(&mut self, id: LinkId, holder: NodeId) -> Result<String> {
        let link = &self.tree.defs.links[id.0 as usize];
        let (anchor, steps, walk) = (link.anchor, link.steps.clone(), &mut Walk::new(Intent::Look, ""));
        let (first, start) = match anchor {
            Anchor::Holder(levels) => {
                let start = self.tree.outwards(holder).nth(levels as usize);
                let names = self.full_names(start, &steps)?;
                return Ok([vec!["&".to_owned(); levels as usize + 1], names].concat().join("/"));
            }
            Anchor::Game => ("GAME".to_owned(), None),
            // One that is inherited or copied may keep to another clock than its holder's.
            Anchor::Clock(_) => {
                let clock = self.tree.link_start(id, holder, walk).ok().and_then(|found| found.val.to_node());
                (
                    "CLOCK".to_owned(),
                    clock.filter(|clock| self.tree.start_node(holder, Start::Clock, walk) != Ok(*clock)),
                )
            }
            Anchor::Place(place) => (self.tree.defs.place_name(place), Some(self.tree.original(place)?)),
        };
        if let Some(start) = start {
            let (top, mut names) = self.tree.names_to(start);
            names.extend(self.full_names(Some(start), &steps)?);
            if let Some(path) = self.relative(holder, top, &names).or((top == NodeId::ROOT).then(|| absolute(&names))) {
                return Ok(path);
            }
        }
        Ok([vec![first], self.full_names(None, &steps)?].concat().join("/"))
    }

    /// The path from `holder` to what is at `names` under `top`, if that is in the subtree being written.
    fn relative(&self, holder: NodeId, top: NodeId, names: &[String]) -> Option<String> {
        let ((own_top, prefix), (holder_top, holder)) = (self.tree.names_to(self.top?), self.tree.names_to(holder));
        let shared = holder.iter().zip(names).take_while(|(a, b)| a == b).count();
        // A member named `&` cannot come first, where it would read as a step up.
        let shared = (prefix.len()..=shared).rfind(|first| names.get(*first).is_none_or(|name| name != "&"))?;
        let ups = std::iter::repeat_n("&", holder.len() - shared + 1);
        (own_top == top && holder_top == top && names.starts_with(&prefix))
            .then(|| ups.chain(names[shared..].iter().map(String::as_str)).collect::<Vec<_>>().join("/"))
    }
}

fn absolute(names: &[String]) -> String {
    names.iter().fold("ROOT".to_owned(), |path, name| format!("{path}/{name}"))
}
