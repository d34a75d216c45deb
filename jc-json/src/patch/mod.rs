//! RFC 6902 patches, on JSON as it is written.
//!
//! The `json-patch` crate works on `serde_json::Value`, which has no positions, and keeps the order of members only with
//! a feature that would change a host's own JSON too.

mod align;
mod apply;
mod budget;
mod diff;
mod draft;
mod operation;
mod outline;
mod rows;
mod walk;

pub(crate) use apply::apply;
pub(crate) use diff::diff;
use jc_core::{Data, Node};

/// The member of an `add`, a `move` or a `copy` that says where in its object a member goes. The RFC knows no order of
/// members, and has every other reader ignore this.
const FOLLOWS: &str = "follows";

/// The spaces that indenting `node` takes, at least, if what is in it is `depth` levels deep.
pub(crate) fn indentation(node: &Node, depth: usize) -> usize {
    let line = |inner: &Node| 2 * depth + indentation(inner, depth + 1);
    match &node.data {
        Data::List(items) => items.iter().map(line).fold(0, usize::saturating_add),
        Data::Object(members) => members.iter().map(|(_, member)| line(member)).fold(0, usize::saturating_add),
        Data::Scalar(_) | Data::Text(_) => 0,
    }
}
