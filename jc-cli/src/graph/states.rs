//! State machines as a diagram: a frame for each group, inside the frame of the group that it is written in.

use std::collections::HashMap;

use jc_runtime::StateGroup;

use super::diagram::{Diagram, Edge, Part, Shape};

/// What scripts call a state.
fn path(group: &str, state: &str) -> String {
    [group, state].map(|name| name.replace('~', "~0").replace('/', "~1")).join("/")
}

#[derive(Default)]
struct Drawing {
    diagram: Diagram,
    nodes: usize,
    /// The node of each state, by its path.
    states: HashMap<String, usize>,
}

impl Drawing {
    fn node(&mut self, shape: Shape, label: &str) -> usize {
        self.diagram.parts.push(Part::Node { id: self.nodes, shape, label: vec![label.to_owned()] });
        self.nodes += 1;
        self.nodes - 1
    }

    /// Opens the frame of `group`. Returns the node at which it begins, and the one from which the owner's methods
    /// lead.
    fn open(&mut self, group: &StateGroup) -> (usize, Option<usize>) {
        self.diagram.parts.push(Part::Frame(vec![group.name.clone()]));
        let start = self.node(Shape::Start, "");
        for state in &group.states {
            let node = self.node(Shape::State, &state.name);
            self.states.insert(path(&group.name, &state.name), node);
        }
        let has_any = group.transitions.iter().any(|transition| transition.from.is_none());
        (start, has_any.then(|| self.node(Shape::Any, "any state")))
    }

    fn edge(&mut self, from: usize, to: usize, is_dotted: bool, label: Option<&str>) -> usize {
        self.diagram.edges.push(Edge { from, to, is_dotted, label: Vec::from_iter(label.map(str::to_owned)) });
        self.diagram.edges.len() - 1
    }

    fn join(&mut self, group: &StateGroup, start: usize, any: Option<usize>) {
        let initial = self.states[&path(&group.name, &group.initial)];
        self.edge(start, initial, false, group.history.then_some("or the last"));
        if let Some(outer) = &group.inside {
            self.edge(self.states[outer], start, true, Some("has"));
        }
        for need in &group.needs {
            self.edge(start, self.states[need], true, Some("needs"));
        }
        for (state, need) in group.states.iter().flat_map(|state| state.needs.iter().map(move |need| (state, need))) {
            self.edge(self.states[&path(&group.name, &state.name)], self.states[need], true, Some("needs"));
        }
        // All the methods that lead from one state to another share an arrow.
        let mut arrows = HashMap::new();
        for transition in &group.transitions {
            let Some(from) = transition.from.as_ref().map(|from| self.states[from]).or(any) else { continue };
            let to = self.states[&transition.to];
            let arrow = *arrows.entry((from, to)).or_insert_with(|| self.edge(from, to, false, None));
            self.diagram.edges[arrow].label.push(transition.on.clone());
        }
    }
}

pub fn draw(groups: &[StateGroup]) -> Diagram {
    let (mut drawing, mut ends) = (Drawing::default(), Vec::new());
    // A group comes after the one that it is in, and before that one's next. These are the first nodes of the open
    // frames.
    let mut open: Vec<usize> = Vec::new();
    for group in groups {
        let outer = group.inside.as_ref().map(|outer| drawing.states[outer]);
        while open.pop_if(|first| outer.is_none_or(|outer| outer < *first)).is_some() {
            drawing.diagram.parts.push(Part::End);
        }
        open.push(drawing.nodes);
        ends.push(drawing.open(group));
    }
    drawing.diagram.parts.extend(open.iter().map(|_| Part::End));
    groups.iter().zip(ends).for_each(|(group, (start, any))| drawing.join(group, start, any));
    drawing.diagram
}
