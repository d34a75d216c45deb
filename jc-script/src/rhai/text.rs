//! A method's strings as one text, and the way back from a position in that to a place in the file.

use jc_core::{Defs, Error, ErrorKind, MethodId, Raw, Result, Site, Spot, SyntaxError};
use rhai::Position;

/// Rhai counts lines and columns in 16 bits, and calls are told apart by where they are.
const MOST: usize = u16::MAX as usize - 1;

pub(super) struct Text {
    pub whole: String,
    head: Site,
    lines: Vec<Line>,
}

struct Line {
    site: Site,
    /// Where it begins in its string, and in the whole.
    offset: usize,
    start: usize,
    len: usize,
    is_ascii: bool,
}

impl Text {
    pub fn of(defs: &Defs, method: MethodId) -> Result<Self> {
        let mut text = Self { whole: String::new(), head: defs.method(method).head, lines: Vec::new() };
        for site in defs.method(method).body() {
            let Raw::Text(string) = defs.raw(site) else {
                return Err(defs.at(site, Error::new(ErrorKind::Content, "each line of a Rhai method is a string")));
            };
            let mut offset = 0;
            for written in string.split('\n') {
                // Otherwise a raw string of several lines would depend on how its file was saved.
                let line = written.strip_suffix('\r').unwrap_or(written);
                if line.len() > MOST || text.lines.len() == MOST {
                    let message = format!("a Rhai method passes the limit of {MOST} lines, or bytes in a line");
                    return Err(defs.at(Spot::within(site, offset, 1), Error::new(ErrorKind::Limit, message)));
                }
                if !text.lines.is_empty() {
                    text.whole.push('\n');
                }
                let (start, len, is_ascii) = (text.whole.len(), line.len(), line.is_ascii());
                text.lines.push(Line { site, offset, start, len, is_ascii });
                text.whole.push_str(line);
                offset += written.len() + 1;
            }
        }
        Ok(text)
    }

    /// The line of `position`, the bytes before it in that line, and the word, string or sign that is there.
    fn find(&self, position: Position) -> Option<(&Line, usize, &str)> {
        let line = self.lines.get(position.line()? - 1)?;
        let (text, column) = (&self.whole[line.start..][..line.len], position.position().unwrap_or(1) - 1);
        let at = match line.is_ascii {
            true => column.min(line.len),
            false => text.char_indices().nth(column).map_or(line.len, |(at, _)| at),
        };
        // Rhai places the use of a member at the dot before it.
        let at = at + usize::from(text[at..].strip_prefix('.').is_some_and(|name| name.starts_with(is_in_name)));
        let rest = &text[at..];
        let quoted = rest.strip_prefix('"').and_then(|inside| inside.find('"')).map(|len| len + 2);
        let name = quoted.or_else(|| rest.find(|c| !is_in_name(c))).unwrap_or(rest.len());
        Some((line, at, &rest[..name.max(rest.chars().next().map_or(0, char::len_utf8))]))
    }

    pub fn word_at(&self, position: Position) -> &str {
        self.find(position).map_or("", |(.., word)| word)
    }

    pub fn spot(&self, position: Position) -> Spot {
        match self.find(position) {
            Some((line, at, word)) => Spot::within(line.site, line.offset + at, word.len().max(1)),
            None => self.head.into(),
        }
    }
}

pub(super) fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The cure for the first character of `rest`, if it is one that Rhai never takes outside a string.
pub(super) fn help_for_character(rest: &str) -> Option<&'static str> {
    let first = rest.chars().next().filter(|first| !first.is_ascii())?;
    let is_letter = first.is_alphabetic().then_some("a name in Rhai is ASCII; reach other members as `this[\"name\"]`");
    SyntaxError::help_for_stray(first).or(is_letter)
}
