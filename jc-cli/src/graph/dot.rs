//! A diagram in Graphviz's DOT.

use super::diagram::{Diagram, Edge, Part, Shape, visible};

/// Graphviz reads `\N` and its like, and HTML's entities, even between quotes.
fn label(lines: &[String]) -> String {
    let escaped = |line: &String| visible(line).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("label=\"{}\"", lines.iter().map(escaped).collect::<Vec<_>>().join("\\n"))
}

pub fn write(diagram: &Diagram) -> Vec<String> {
    let mut lines = vec![
        "digraph {".to_owned(),
        format!("  graph [rankdir={}, fontname=Helvetica, style=rounded, color=gray]", diagram.direction()),
        "  node [fontname=Helvetica, shape=box]".to_owned(),
        "  edge [fontname=Helvetica, fontsize=11]".to_owned(),
    ];
    lines.extend(diagram.lines(|index, part| match part {
        Part::Node { id, shape, label: text } => {
            let look = match shape {
                Shape::Object => "",
                Shape::Prefab => ", peripheries=2",
                Shape::Mixin => ", shape=hexagon",
                Shape::State => ", style=rounded",
                Shape::Start => ", shape=point, width=0.15",
                Shape::Any => ", shape=ellipse, style=dashed",
            };
            format!("n{id} [{}{look}]", label(text))
        }
        Part::Frame(text) => format!("subgraph cluster{index} {{ {}", label(text)),
        Part::End => "}".to_owned(),
    }));
    for Edge { from, to, is_dotted, label: text } in &diagram.edges {
        let looks = [(!text.is_empty()).then(|| label(text)), is_dotted.then(|| "style=dashed".to_owned())];
        lines.push(match looks.into_iter().flatten().collect::<Vec<_>>().join(", ") {
            looks if looks.is_empty() => format!("  n{from} -> n{to}"),
            looks => format!("  n{from} -> n{to} [{looks}]"),
        });
    }
    lines.push("}".to_owned());
    lines
}
