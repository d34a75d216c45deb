//! An explanation as a table for people. Each row begins with its place, so that an editor can jump there, and the
//! steps that an include or a copy brings are indented under it.

use std::fmt;

use super::{Explanation, ExplanationStep, StepKind, Via};
use crate::Location;

/// A longer text does not push the other rows' values to the right.
const WIDEST_TEXT: usize = 72;

/// `text`, with nothing in it that a terminal would act on.
fn printable(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    text.chars().map(shown).collect()
}

fn place(location: Option<&Location>) -> String {
    location.map_or("(no file)".to_owned(), ToString::to_string)
}

/// The place, what is done there, and what comes of it.
type Row = [String; 3];

fn via_row(depth: usize, via: &Via) -> Row {
    [place(via.location.as_ref()), format!("{}via {}", "│ ".repeat(depth), via.text), String::new()]
}

fn step_row(step: &ExplanationStep) -> Row {
    let place = match (&step.location, step.what) {
        (None, StepKind::Writes | StepKind::Deletes | StepKind::Refers) => "(the game)".to_owned(),
        (location, _) => place(location.as_ref()),
    };
    let value = step.value.as_ref().map(|value| format!("→ {value}"));
    let mod_name = step.mod_name.as_ref().map(|name| format!("(mod {name})"));
    let remarks: Vec<String> = value.into_iter().chain(mod_name).collect();
    [place, format!("{}{} {}", "│ ".repeat(step.via.len()), step.what, step.text), remarks.join("  ")]
}

impl Explanation {
    fn rows(&self) -> Vec<Row> {
        let (mut rows, mut shown) = (Vec::new(), &[][..]);
        for step in &self.steps {
            let shared = step.via.iter().zip(shown).take_while(|(ours, theirs)| ours == theirs).count();
            rows.extend(step.via.iter().enumerate().skip(shared).map(|(depth, via)| via_row(depth, via)));
            rows.push(step_row(step));
            shown = &step.via;
        }
        rows.into_iter().map(|row| row.map(|cell| printable(&cell))).collect()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = match (&self.value, &self.error) {
            (Some(value), _) if self.written => &format!("{value}, as the running game has left it"),
            (Some(value), _) => value,
            (None, Some(_)) => "faulty",
            (None, None) => "not there",
        };
        writeln!(f, "{}", printable(&format!("{} is {state}", self.path)))?;

        let (rows, width) = (self.rows(), |cell: &String| cell.chars().count());
        let places = rows.iter().map(|[place, ..]| width(place)).max().unwrap_or(0);
        let texts = rows.iter().filter(|[.., remarks]| !remarks.is_empty()).map(|[_, text, _]| width(text));
        let texts = texts.filter(|width| *width <= WIDEST_TEXT).max().unwrap_or(0);
        for [place, text, remarks] in &rows {
            let gap = " ".repeat(places - width(place));
            write!(f, "\n  {}", format!("{place}{gap}  {text:texts$}  {remarks}").trim_end())?;
        }
        Ok(())
    }
}
