//! A diagram as a Mermaid flowchart. Mermaid's state diagrams cannot join states of different groups.

use super::diagram::{Diagram, Edge, Part, Shape, visible};

/// Between quotes Mermaid still reads HTML, Markdown, formulas, icons, comments and directives. So only what is known
/// to mean nothing to it stays as it is, and all else is written as its number.
fn escaped(text: &str) -> String {
    let (text, mut out): (Vec<char>, _) = (visible(text).chars().collect(), String::new());
    for (at, &c) in text.iter().enumerate() {
        let is_between = |is_plain: fn(&char) -> bool| {
            let mut before = text[..at].iter().rev().take(2).skip_while(|other| **other == c);
            let mut after = text[at + 1..].iter().take(2).skip_while(|other| **other == c);
            before.next().is_some_and(is_plain) && after.next().is_some_and(is_plain)
        };
        let is_safe = match c {
            '_' | '-' => is_between(|c| c.is_alphanumeric()),
            // A line that has `direction TB` anywhere in it is that statement.
            ' ' => is_between(|_| true) && !out.ends_with(' ') && !out.ends_with("direction"),
            _ => c.is_alphanumeric() || c == '/',
        };
        out += &if is_safe { c.to_string() } else { format!("#{};", c as u32) };
    }
    out
}

fn label(lines: &[String]) -> String {
    // Mermaid refuses a label with nothing in it.
    let text = lines.iter().map(|line| escaped(line)).collect::<Vec<_>>().join("<br>");
    format!("\"{}\"", if text.is_empty() { " " } else { &text })
}

pub fn write(diagram: &Diagram) -> Vec<String> {
    let mut lines = vec![format!("flowchart {}", diagram.direction())];
    lines.extend(diagram.lines(|index, part| match part {
        Part::Node { id, shape, label: text } => {
            let (open, close) = match shape {
                Shape::Object => ("[", "]"),
                Shape::Prefab => ("[[", "]]"),
                Shape::Mixin => ("{{", "}}"),
                Shape::State => ("(", ")"),
                Shape::Start => ("((", "))"),
                Shape::Any => ("([", "])"),
            };
            format!("n{id}{open}{}{close}", label(text))
        }
        Part::Frame(text) => format!("subgraph g{index} [{}]", label(text)),
        Part::End => "end".to_owned(),
    }));
    for Edge { from, to, is_dotted, label: text } in &diagram.edges {
        let text = if text.is_empty() { String::new() } else { format!("|{}|", label(text)) };
        lines.push(format!("  n{from} {}{text} n{to}", if *is_dotted { "-.->" } else { "-->" }));
    }
    lines
}
