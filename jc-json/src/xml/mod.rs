//! XML as a document like any other. `docs/xml.md` gives the rules.
//!
//! A repeated child is one list wherever its items stand, so the file is first read into a flat table of elements, and
//! only then given to the builder. Neither step recurses.

mod directives;
mod elements;
mod members;
mod scalar;
mod text;

use jc_core::{Builder, Span, SyntaxError};

/// Parses an `.xml` file. It opens no other file, and expands only the entities that XML itself defines.
pub fn parse_xml(file: &str, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
    let elements = elements::read(file, builder)?;
    members::send(file, &elements, builder)
}

fn span(start: usize, len: usize) -> Span {
    Span { start: start as u32, end: (start + len) as u32 }
}

fn written(file: &str, span: Span) -> &str {
    &file[span.start as usize..span.end as usize]
}

fn fault(message: impl Into<String>, help: &'static str, span: Span) -> SyntaxError {
    SyntaxError { help: Some(help), ..SyntaxError::new(message, span) }
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\r' | '\n')
}

/// As much of `text` as a message shows.
fn shown(text: &str) -> String {
    text.chars().take(40).collect()
}
