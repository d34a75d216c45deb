//! Text with its entities read, which still knows where each of its bytes is written.

use jc_core::{Builder, Span, SyntaxError};

use super::{fault, is_space, shown, span, written};

pub(super) const AMPERSAND: &str = "write `&amp;` for the sign itself, as in `&amp;/hp`";

/// Some of an element's text. Comments and entities divide one piece from the next.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// With the marks around it, if it is CDATA.
    pub span: Span,
    pub is_cdata: bool,
}

impl Piece {
    /// Where it is, less the white space at its start, unless that is all of it.
    pub fn first_visible(self, file: &str) -> Option<Span> {
        let rest = written(file, self.span).trim_start_matches(is_space).len();
        (rest > 0).then(|| span(self.span.end as usize - rest, rest))
    }
}

#[derive(Default)]
pub(super) struct Text {
    pub value: String,
    pub span: Span,
    /// Whether any of it is CDATA.
    pub is_literal: bool,
    /// Offsets in `value`, each with its place in the file, wherever the two have got out of step.
    anchors: Vec<(u32, u32)>,
}

impl Text {
    pub fn empty(span: Span) -> Self {
        Self { span, ..Self::default() }
    }

    /// The value of an attribute, whose quotes are at the ends of `at`.
    pub fn of_attribute(file: &str, at: Span) -> Result<Self, SyntaxError> {
        let mut text = Self::empty(at);
        text.add(file, Span { start: at.start + 1, end: at.end - 1 }, &['&', '\r', '\n', '\t'], ' ')?;
        Ok(text)
    }

    /// The text of an element. Unless it is `exact`, the white space that is written around it is left out.
    pub fn of_element(file: &str, pieces: &[Piece], exact: bool) -> Result<Option<Self>, SyntaxError> {
        let counts = |piece: &Piece| exact || piece.first_visible(file).is_some();
        let (Some(first), Some(last)) = (pieces.iter().position(counts), pieces.iter().rposition(counts)) else {
            return Ok(None);
        };
        let mut whole = Span { start: pieces[first].span.start, end: pieces[last].span.end };
        if !exact {
            let all = written(file, whole);
            let start = whole.end as usize - all.trim_start_matches(is_space).len();
            whole = span(start, all.trim_matches(is_space).len());
        }
        let mut text = Self::empty(whole);
        for &Piece { span: Span { start, end }, is_cdata } in &pieces[first..=last] {
            text.is_literal |= is_cdata;
            if is_cdata {
                let inside = Span { start: start + "<![CDATA[".len() as u32, end: end - "]]>".len() as u32 };
                text.add(file, inside, &['\r'], '\n')?;
            } else {
                text.add(file, Span { start: start.max(whole.start), end: end.min(whole.end) }, &['&', '\r'], '\n')?;
            }
        }
        Ok(Some(text))
    }

    /// Adds what is written at `part`. Of the `special` characters, `&` begins an entity and the rest become `space`.
    fn add(&mut self, file: &str, part: Span, special: &[char], space: char) -> Result<(), SyntaxError> {
        let mut rest = written(file, part);
        loop {
            self.anchors.push((self.value.len() as u32, part.end - rest.len() as u32));
            let (plain, tail) = rest.split_at(rest.find(special).unwrap_or(rest.len()));
            self.value.push_str(plain);
            let (character, len) = match tail.as_bytes() {
                [] => return Ok(()),
                [b'&', ..] => entity(tail, part.end as usize - tail.len())?,
                [b'\r', b'\n', ..] => (space, 2),
                _ => (space, 1),
            };
            self.value.push(character);
            rest = &tail[len..];
        }
    }

    /// Adds it as a string, after `prefix`, which is not written in the file.
    pub fn send(&self, prefix: &str, builder: &mut Builder<'_>) {
        builder.anchor(self.span, 0, self.span.start);
        for (offset, at) in &self.anchors {
            builder.anchor(self.span, offset + prefix.len() as u32, *at);
        }
        match prefix {
            "" => builder.string(&self.value, self.span),
            _ => builder.string(&format!("{prefix}{}", self.value), self.span),
        }
    }
}

/// The character of the entity that `text`, which is at `at`, begins with, and the length of that entity.
fn entity(text: &str, at: usize) -> Result<(char, usize), SyntaxError> {
    let end = text[1..].find(|c: char| !c.is_alphanumeric() && !"#_-.".contains(c)).map(|len| len + 1);
    let Some(entity) = end.filter(|end| text[*end..].starts_with(';')).map(|end| &text[..=end]) else {
        return Err(fault("this `&` begins no entity", AMPERSAND, span(at, 1)));
    };
    let character = quick_xml::escape::unescape(entity).ok().and_then(|text| text.chars().next());
    character.map(|character| (character, entity.len())).ok_or_else(|| {
        let help = "there are `&lt;` `&gt;` `&amp;` `&quot;` `&apos;`, and characters by number, such as `&#160;`";
        fault(format!("`{}` is not a known entity", shown(entity)), help, span(at, entity.len()))
    })
}
