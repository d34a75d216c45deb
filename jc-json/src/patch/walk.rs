//! Following a patch's path.

use jc_core::{Span, Turn, nearest};

use super::budget::Budget;
use super::draft::{Body, Draft};
use super::operation::{Fault, Pointer, fault, helped};

/// A value that a path leads to, and the way there.
pub(super) struct Found<'a> {
    pub draft: &'a mut Draft,
    pub way: Vec<Turn>,
}

/// The value that the first `len` names of `path` lead to. If there are more names, it is opened up.
pub(super) fn find<'a>(
    mut draft: &'a mut Draft,
    path: &Pointer,
    len: usize,
    budget: &mut Budget<'_>,
    span: Span,
) -> Result<Found<'a>, Fault> {
    let mut way = Vec::with_capacity(path.names.len());
    for (depth, name) in path.names.iter().enumerate() {
        budget.open(draft.open(), span)?;
        if depth == len {
            break;
        }
        draft = match &mut draft.body {
            Body::List(items) => {
                let index = index(path, depth, items.len(), false, span)?;
                way.push(Turn::Item { index, id: items.get(index).key.start });
                items.get(index)
            }
            Body::Object(members) if !members.has(name) => return Err(no_member(path, depth, members.names(), span)),
            Body::Object(members) => {
                way.push(Turn::Member(name.clone()));
                members.get(name).expect("it has this member")
            }
            Body::Closed(_) => return Err(no_parts(path, depth, span)),
        };
    }
    Ok(Found { draft, way })
}

pub(super) fn no_member<'a>(path: &Pointer, depth: usize, names: impl Iterator<Item = &'a str>, span: Span) -> Fault {
    let name = &path.names[depth];
    (span, nearest(fault(span, format!("`{name}` is not a member of {}", path.shown(depth))).1, name, names))
}

pub(super) fn no_parts(path: &Pointer, depth: usize, span: Span) -> Fault {
    fault(span, format!("{} is not an object or a list, and has no `{}`", path.shown(depth), path.names[depth]))
}

/// The index that the name at `depth` is in a list of `len`. That of a new item may be just past the end.
pub(super) fn index(path: &Pointer, depth: usize, len: usize, is_new: bool, span: Span) -> Result<usize, Fault> {
    let name = path.names[depth].as_str();
    let is_digits = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit());
    let index = match name {
        "-" => len,
        _ if is_digits && (name == "0" || !name.starts_with('0')) => name.parse().unwrap_or(usize::MAX),
        _ => {
            let help = "an index is digits with no zero in front, or `-` to add at the end";
            return Err(helped(
                fault(span, format!("{} is a list, and `{name}` is not an index", path.shown(depth))),
                help,
            ));
        }
    };
    match index < len + usize::from(is_new) {
        true => Ok(index),
        false => Err(fault(span, format!("`{name}` is past the end of {}, whose length is {len}", path.shown(depth)))),
    }
}
