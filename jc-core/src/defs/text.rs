//! From a range of bytes in a file to its line and column.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use super::{Span, SyntaxError};
use crate::{Error, ErrorKind, Location, Result};

/// How many bytes of a long line are kept on each side of the place.
const CONTEXT: usize = 120;

struct Text {
    label: String,
    text: Arc<String>,
    /// The offset of its first byte among the [`Texts`].
    base: u32,
    line_starts: OnceCell<Vec<u32>>,
    /// The last offset located and its column, so that many messages about one long line do not each count it.
    last: Cell<(usize, u32)>,
}

impl Text {
    fn new(label: String, text: Arc<String>, base: u32) -> Self {
        Self { label, text, base, line_starts: OnceCell::new(), last: Cell::new((0, 1)) }
    }

    /// Where the quoted string at `span` has the byte that is at `offset` once its escapes are read.
    fn inside(&self, span: Span, offset: u32) -> u32 {
        let written = self.text.as_bytes().get(..span.end as usize).unwrap_or_default();
        // The body of a function in a file of code stands between braces, and has no escapes.
        if written.get(span.start as usize) == Some(&b'{') {
            return (span.start + 1 + offset).min(span.end);
        }
        let (mut at, mut read) = (span.start as usize + 1, 0);
        while read < offset as usize && at < written.len() {
            let (takes, gives) = match written[at..] {
                [b'\\', b'u', ref rest @ ..] => {
                    let digits = rest.get(..4).and_then(|digits| std::str::from_utf8(digits).ok());
                    let unit = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
                    // Each half of a surrogate pair stands for half of four bytes.
                    (6, unit.and_then(char::from_u32).map_or(2, char::len_utf8))
                }
                [b'\\', ..] => (2, 1),
                _ => (1, 1),
            };
            at += takes;
            read += gives;
        }
        at as u32
    }

    fn location(&self, span: Span) -> Location {
        let starts = self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends_line =
                |at: &usize| bytes[*at] == b'\n' || bytes[*at] == b'\r' && bytes.get(at + 1) != Some(&b'\n');
            std::iter::once(0).chain((0..bytes.len()).filter(ends_line).map(|at| at as u32 + 1)).collect()
        });
        let start = self.text.floor_char_boundary(span.start as usize);
        let line = starts.partition_point(|line_start| *line_start as usize <= start);
        let line_start = starts[line - 1] as usize;
        let (counted, column) =
            Some(self.last.get()).filter(|(at, _)| (line_start..=start).contains(at)).unwrap_or((line_start, 1));
        let column = column + self.text[counted..start].chars().count() as u32;
        self.last.set((start, column));

        let from = self.text.floor_char_boundary(start.saturating_sub(CONTEXT).max(line_start));
        let rest = &self.text[start..self.text.floor_char_boundary(start + 2 * CONTEXT)];
        let to = start + rest.find(['\r', '\n']).unwrap_or(rest.len());
        let end = self.text.floor_char_boundary((span.end as usize).clamp(start, to));
        let (file, excerpt) = (self.label.clone(), self.text[from..to].to_owned());
        Location { file, line: line as u32, column, excerpt, span: start - from..end - from }
    }
}

/// A file's text, and then that of each patch to it. Offsets run on from one to the next, so a span also says which.
pub(super) struct Texts(Vec<Text>);

impl Texts {
    pub fn new(label: String, text: Arc<String>) -> Self {
        Self(vec![Text::new(label, text, 0)])
    }

    /// Returns the offset of the new text.
    pub fn add(&mut self, label: String, text: Arc<String>) -> Result<u32> {
        let base = self.len();
        if u32::try_from(base + text.len()).is_err() {
            return Err(Error::new(ErrorKind::Limit, format!("{label} and what it patches pass the limit of 4 GiB")));
        }
        self.0.push(Text::new(label, text, base as u32));
        Ok(base as u32)
    }

    pub fn first(&self) -> &str {
        &self.0[0].text
    }

    pub fn first_label(&self) -> &str {
        &self.0[0].label
    }

    /// The end of each text has an offset of its own, since an error can be there.
    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |last| last.base as usize + last.text.len() + 1)
    }

    fn find(&self, span: Span) -> (&Text, Span) {
        let text = &self.0[self.0.partition_point(|text| text.base <= span.start) - 1];
        (text, Span { start: span.start - text.base, end: span.end.saturating_sub(text.base) })
    }

    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }

    /// What is written at `span`.
    pub fn at(&self, span: Span) -> &str {
        let (text, span) = self.find(span);
        text.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub fn inside(&self, span: Span, offset: u32) -> u32 {
        let (text, span) = self.find(span);
        text.base + text.inside(span, offset)
    }

    pub fn location(&self, span: Span) -> Location {
        let (text, span) = self.find(span);
        text.location(span)
    }

    pub fn error(&self, error: SyntaxError) -> Error {
        let located = Error::new(error.kind, error.message).located(Some(self.location(error.span)));
        error.help.into_iter().fold(located, Error::with_help)
    }
}

impl SyntaxError {
    /// The cure for a character that gets into text on its way through a word processor or a web page.
    pub fn help_for_stray(character: char) -> Option<&'static str> {
        match character {
            '“' | '”' | '‘' | '’' | '„' => {
                Some("this is a curly quote, as word processors type; write a straight one")
            }
            '\u{feff}' => Some("this is a byte-order mark, which can only be the first character of a file"),
            '\u{a0}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' => {
                Some("this character is invisible; delete it")
            }
            _ => None,
        }
    }

    /// This error in `text`, which cannot be given to a parser, of the file that messages call `label`.
    pub fn in_text(self, label: String, text: String) -> Error {
        Texts::new(label, text.into()).error(self)
    }
}
