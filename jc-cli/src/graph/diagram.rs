//! A diagram, in no language yet. Nodes are known by their numbers, so that the game's text is only ever in labels.

#[derive(Default)]
pub struct Diagram {
    /// Whether its arrows point left, and not right.
    pub points_left: bool,
    pub parts: Vec<Part>,
    pub edges: Vec<Edge>,
}

/// The nodes and frames are in the order in which they are written out.
pub enum Part {
    Node {
        id: usize,
        shape: Shape,
        label: Vec<String>,
    },
    /// The start of a frame around the parts up to its `End`.
    Frame(Vec<String>),
    End,
}

#[derive(Clone, Copy)]
pub enum Shape {
    Object,
    Prefab,
    Mixin,
    State,
    /// The dot at which a group begins.
    Start,
    /// No state in particular.
    Any,
}

pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub is_dotted: bool,
    pub label: Vec<String>,
}

/// `text`, with the escape of each character that would not show, or that would reorder those around it.
pub fn visible(text: &str) -> String {
    let is_hidden = |c: char| {
        c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
    };
    text.chars().map(|c| if is_hidden(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

impl Diagram {
    /// As both languages spell it.
    pub fn direction(&self) -> &'static str {
        if self.points_left { "RL" } else { "LR" }
    }

    /// A line for each part, indented by the frames around it. `line` also gets the part's number.
    pub fn lines(&self, line: impl Fn(usize, &Part) -> String) -> Vec<String> {
        let mut depth = 1;
        let indented = |(index, part): (usize, &Part)| {
            depth -= usize::from(matches!(part, Part::End));
            let indent = "  ".repeat(depth);
            depth += usize::from(matches!(part, Part::Frame(_)));
            format!("{indent}{}", line(index, part))
        };
        self.parts.iter().enumerate().map(indented).collect()
    }
}
