//! Carrying out a patch's operations.

use std::sync::Arc;

use jc_core::{Data, Effect, FileTree, Limits, Node, Result, Span, Touch, Turn, Val};

use super::budget::Budget;
use super::draft::{Body, Draft};
use super::operation::{Action, Fault, Operation, Pointer, fault, helped};
use super::walk::{Found, find, index, no_member, no_parts};
use crate::writer::node_to_text;

/// The list of operations, and an operation.
const LEVELS_AROUND_A_VALUE: u32 = 2;

pub(crate) fn apply(
    document: &mut FileTree,
    (label, text): (String, Arc<String>),
    limits: &Limits,
    watch: &mut dyn FnMut(Touch<'_>),
) -> Result<()> {
    let mut wider = limits.clone();
    wider.nesting = limits.nesting.saturating_add(LEVELS_AROUND_A_VALUE);
    let patch = document.attach(label, text, crate::parse, &wider)?;
    let budget = Budget::new(limits, [&document.root, &patch]);
    let operations = Operation::all_of(patch).map_err(|(span, error)| document.at(span, error))?;

    let data = std::mem::replace(&mut document.root.data, Data::Scalar(Val::NULL));
    let mut patcher = Patcher { root: Node { data, ..document.root }.into(), budget, watch };
    let applied = operations.into_iter().try_for_each(|operation| {
        let name = operation.name;
        patcher
            .perform(operation)
            .map_err(|(span, error)| document.at(span, error.with_prefix(&format!("`{name}` fails: "))))
    });
    document.root = patcher.root.take();
    applied
}

/// The beginning of a value, for a message.
fn shown(node: &Node) -> String {
    let text = node_to_text(node, false);
    text.char_indices().nth(60).map_or_else(|| text.clone(), |(end, _)| format!("{}…", &text[..end]))
}

struct Patcher<'a> {
    root: Draft,
    budget: Budget<'a>,
    watch: &'a mut dyn FnMut(Touch<'_>),
}

impl Patcher<'_> {
    fn perform(&mut self, mut operation: Operation) -> Result<(), Fault> {
        let action = std::mem::replace(&mut operation.action, Action::Remove);
        let (path, span) = (&operation.path, operation.span);
        match action {
            Action::Add(node) => self.add(&operation, Node { key: path.span, ..node }),
            Action::Remove => self.remove(path, span, None).map(drop),
            Action::Replace(node) => self.replace(path, node, span),
            Action::Move(from) => self.relocate(&from, &operation),
            Action::Copy(from) => {
                let found = find(&mut self.root, &from, from.names.len(), &mut self.budget, span)?;
                let node = found.draft.with_node(|node| self.budget.copy(node, span).map(|()| node.clone()))?;
                self.add(&operation, Node { key: path.span, ..node })
            }
            Action::Test(wanted) => {
                let found = find(&mut self.root, path, path.names.len(), &mut self.budget, span)?;
                found.draft.with_node(|node| match node.equals(&wanted) {
                    true => Ok(()),
                    false => Err(fault(
                        span,
                        format!("{} is {}, not {}", path.shown(path.names.len()), shown(node), shown(&wanted)),
                    )),
                })
            }
        }
    }

    fn replace(&mut self, path: &Pointer, node: Node, span: Span) -> Result<(), Fault> {
        let Found { draft, way } = find(&mut self.root, path, path.names.len(), &mut self.budget, span)?;
        self.budget.nest(&node, path, span)?;
        (self.watch)(Touch { way: &way, effect: Effect::Set(&node), span });
        draft.set(node);
        Ok(())
    }

    fn add(&mut self, &Operation { ref path, ref position, span, .. }: &Operation, node: Node) -> Result<(), Fault> {
        let Some((name, outer)) = path.names.split_last() else { return self.replace(path, node, span) };
        let Found { draft, mut way } = find(&mut self.root, path, outer.len(), &mut self.budget, span)?;
        self.budget.nest(&node, path, span)?;
        match &mut draft.body {
            Body::List(items) => {
                let index = index(path, outer.len(), items.len(), true, span)?;
                self.budget.shift(items.distance(index), span)?;
                way.push(Turn::Item { index, id: node.key.start });
                (self.watch)(Touch { way: &way, effect: Effect::Insert, span });
                items.insert(index, node.into());
            }
            Body::Object(members) => {
                way.push(Turn::Member(name.clone()));
                (self.watch)(Touch { way: &way, effect: Effect::Set(&node), span });
                match members.get(name) {
                    Some(member) => member.set(node),
                    None => members.add(name.clone(), node.into()),
                }
                members.place(name, position);
            }
            Body::Closed(_) => return Err(no_parts(path, outer.len(), span)),
        }
        Ok(())
    }

    /// Takes out a value that is going `to` somewhere, or nowhere.
    fn remove(&mut self, path: &Pointer, span: Span, to: Option<&Pointer>) -> Result<Node, Fault> {
        let Some((name, outer)) = path.names.split_last() else {
            return Err(helped(
                fault(span, "a file has to hold a value"),
                "a mod removes a file with one that holds \"=unset\"",
            ));
        };
        let Found { draft, mut way } = find(&mut self.root, path, outer.len(), &mut self.budget, span)?;
        let (mut removed, effect) = match &mut draft.body {
            Body::List(items) => {
                let index = index(path, outer.len(), items.len(), false, span)?;
                self.budget.shift(items.distance(index), span)?;
                way.push(Turn::Item { index, id: items.get(index).key.start });
                // An item that stays in its list loses nothing, and only shifts the others.
                let stays = to.and_then(|to| to.names.split_last()).is_some_and(|(_, list)| list == outer);
                (items.remove(index), if stays { Effect::Insert } else { Effect::Remove })
            }
            Body::Object(members) => {
                way.push(Turn::Member(name.clone()));
                (
                    members.remove(name).ok_or_else(|| no_member(path, outer.len(), members.names(), span))?,
                    Effect::Remove,
                )
            }
            Body::Closed(_) => return Err(no_parts(path, outer.len(), span)),
        };
        (self.watch)(Touch { way: &way, effect, span });
        if let (Some(to), Effect::Remove) = (to, effect) {
            removed.key = to.span;
        }
        Ok(removed.take())
    }

    fn relocate(&mut self, from: &Pointer, operation: &Operation) -> Result<(), Fault> {
        let &Operation { ref path, ref position, span, .. } = operation;
        if !path.names.starts_with(&from.names) {
            let node = self.remove(from, span, Some(path))?;
            self.budget.copy(&node, span)?;
            return self.add(operation, node);
        }
        find(&mut self.root, from, from.names.len(), &mut self.budget, span)?;
        if path.names.len() > from.names.len() {
            return Err(fault(span, format!("{} cannot go inside itself", from.shown(from.names.len()))));
        }
        if let Some((name, outer)) = path.names.split_last()
            && let Body::Object(members) =
                &mut find(&mut self.root, path, outer.len(), &mut self.budget, span)?.draft.body
        {
            members.place(name, position);
        }
        Ok(())
    }
}
