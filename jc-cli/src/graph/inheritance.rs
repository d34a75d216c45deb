//! Inheritance as a diagram: an arrow from each object to each of its bases.

use std::collections::HashMap;

use jc_runtime::{BaseKind, Heir};

use super::diagram::{Diagram, Edge, Part, Shape};

/// An object's name, and under it the path of what it is in.
fn label(path: &str, mark: Option<&str>) -> Vec<String> {
    let path = path.strip_prefix("DOCS/").unwrap_or(path);
    let (around, name) = path.rsplit_once('/').map_or((None, path), |(around, name)| (Some(around), name));
    let whereabouts = match (mark, around) {
        (Some(mark), Some(around)) => Some(format!("{mark} in {around}")),
        (None, Some(around)) => Some(format!("in {around}")),
        (mark, None) => mark.map(str::to_owned),
    };
    [name.replace("~1", "/").replace("~0", "~")].into_iter().chain(whereabouts).collect()
}

pub fn draw(heirs: &[Heir]) -> Diagram {
    let mut diagram = Diagram { points_left: true, ..Diagram::default() };
    let mut ids: HashMap<&str, usize> = heirs.iter().map(|heir| &*heir.path).zip(0..).collect();
    for (id, heir) in heirs.iter().enumerate() {
        let (shape, mark) = match (heir.is_mixin, heir.is_prefab) {
            (true, _) => (Shape::Mixin, Some("mixin")),
            (_, true) => (Shape::Prefab, Some("prefab")),
            _ => (Shape::Object, None),
        };
        diagram.parts.push(Part::Node { id, shape, label: label(&heir.path, mark) });
    }
    for (from, base) in heirs.iter().enumerate().flat_map(|(id, heir)| heir.bases.iter().map(move |base| (id, base))) {
        // Only the running game can say where such a base is.
        let to = *ids.entry(&base.path).or_insert_with(|| {
            let id = diagram.parts.len();
            diagram.parts.push(Part::Node { id, shape: Shape::Any, label: vec![base.path.clone()] });
            id
        });
        let (is_dotted, label) = match base.kind {
            BaseKind::IncludeByReference => (true, Some("by reference")),
            BaseKind::Copy => (false, Some("copy")),
            _ => (false, None),
        };
        diagram.edges.push(Edge { from, to, is_dotted, label: Vec::from_iter(label.map(str::to_owned)) });
    }
    diagram
}
