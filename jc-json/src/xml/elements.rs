//! From a file to its elements. `quick-xml` finds the markup, and what it leaves unchecked is checked here.

use jc_core::{Builder, Span, SyntaxError};
use quick_xml::Reader;
use quick_xml::errors::{Error, IllFormedError};
use quick_xml::events::attributes::{AttrError, Attributes};
use quick_xml::events::{BytesDecl, Event};

use super::text::{AMPERSAND, Piece};
use super::{fault, is_space, shown, span, written};

/// What one element, attribute or piece of text may cost until the file is parsed, with the slack of its table.
const PART_BYTES: usize = 2 * size_of::<Element>();

#[derive(Clone, Copy)]
pub(super) struct Attribute {
    pub name: Span,
    /// With its quotes.
    pub value: Span,
}

#[derive(Default)]
pub(super) struct Element {
    pub name: Span,
    pub attributes: Vec<Attribute>,
    /// Indices in the table.
    pub children: Vec<usize>,
    pub text: Vec<Piece>,
}

/// The elements in the order in which they open, so the root is the first. There is at least that one.
pub(super) fn read(file: &str, builder: &Builder<'_>) -> Result<Vec<Element>, SyntaxError> {
    check_characters(file)?;
    let mut reader = Reader::from_str(file);
    let (mut elements, mut open, mut bytes) = (Vec::<Element>::new(), Vec::<usize>::new(), 0);
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| unreadable(&error, reader.error_position() as usize))?;
        let whole = span(start, reader.buffer_position() as usize - start);
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let name = checked_name(file, span(start + 1, tag.name().0.len()))?;
                match open.last() {
                    Some(&parent) => {
                        let index = elements.len();
                        elements[parent].children.push(index);
                    }
                    None if elements.is_empty() => {}
                    None => return Err(fault("a file has one root element", "put one element around them all", name)),
                }
                let mut element = Element { name, ..Element::default() };
                for attribute in attributes(file, span(start + 1, tag.len()), tag.name().0.len()) {
                    element.attributes.push(attribute?);
                    bytes += PART_BYTES;
                    builder.check_room(0, bytes, name)?;
                }
                bytes += PART_BYTES;
                builder.check_room(open.len(), bytes, name)?;
                open.extend(matches!(event, Event::Start(_)).then_some(elements.len()));
                elements.push(element);
            }
            Event::End(_) => _ = open.pop(),
            Event::Text(_) | Event::GeneralRef(_) | Event::CData(_) => {
                let piece = Piece { span: whole, is_cdata: matches!(event, Event::CData(_)) };
                let visible = piece.first_visible(file);
                match (open.last().map(|index| &mut elements[*index]), visible) {
                    (None, Some(at)) => {
                        return Err(fault("this text is outside the root element", "a comment is `<!-- … -->`", at));
                    }
                    (None, None) => {}
                    (Some(element), None) if !element.children.is_empty() => {}
                    (Some(element), _) => {
                        element.text.push(piece);
                        bytes += 2 * size_of::<Piece>();
                        builder.check_room(0, bytes, whole)?;
                    }
                }
            }
            Event::Decl(_) | Event::DocType(_) if !elements.is_empty() => {
                return Err(SyntaxError::new("a declaration has to come before the root element", whole));
            }
            Event::Decl(declaration) => check_encoding(file, declaration, whole)?,
            Event::DocType(doctype) if doctype.trim_end().ends_with(']') => {
                let help = "write entities and defaults out, or share values with an include or a copy";
                return Err(fault("a DOCTYPE cannot declare anything", help, whole));
            }
            Event::DocType(_) | Event::Comment(_) | Event::PI(_) => {}
            Event::Eof => break,
        }
    }
    match open.last().map(|index| elements[*index].name) {
        Some(name) => Err(SyntaxError::new(format!("`<{}>` is never closed", shown(written(file, name))), name)),
        None if elements.is_empty() => Err(fault("the file has no element", "an empty object is `<a/>`", span(0, 0))),
        None => Ok(elements),
    }
}

fn check_characters(file: &str) -> Result<(), SyntaxError> {
    // The reader would skip this, and count all its positions from behind it.
    if file.starts_with('\u{feff}') {
        return Err(fault("the file has two byte-order marks", "save it again as UTF-8", span(0, 3)));
    }
    match file.bytes().position(|byte| byte < b' ' && !is_space(byte.into())) {
        Some(at) => {
            let message = format!("XML cannot hold the control character U+{:04X}", file.as_bytes()[at]);
            Err(SyntaxError::new(message, span(at, 1)))
        }
        None => Ok(()),
    }
}

/// The text has been decoded as Unicode. Another encoding agrees with that only as far as ASCII goes.
fn check_encoding(file: &str, declaration: &BytesDecl<'_>, at: Span) -> Result<(), SyntaxError> {
    let Some(name) = declaration.encoding() else { return Ok(()) };
    let name = name.map_err(|_| SyntaxError::new("the XML declaration is malformed", at))?;
    let plain = name.to_ascii_lowercase().replace(['-', '_'], "");
    if file.is_ascii() || matches!(&*plain, "utf8" | "utf16" | "utf16le" | "utf16be") {
        return Ok(());
    }
    let message = format!("the encoding `{}` cannot be read", shown(&name));
    Err(fault(message, "save the file as UTF-8, and write `encoding=\"UTF-8\"`", at))
}

fn checked_name(file: &str, at: Span) -> Result<Span, SyntaxError> {
    let name = written(file, at);
    let begins = |c: char| c.is_alphabetic() || c == '_';
    let goes_on = |c: char| c.is_ascii_alphanumeric() || "_-.:".contains(c) || !c.is_ascii() && !c.is_whitespace();
    match name {
        "" => {
            Err(fault("a name has to follow `<`", "write `&lt;` for the sign itself", span(at.start as usize - 1, 1)))
        }
        _ if name.starts_with(begins) && name.chars().all(goes_on) => Ok(at),
        _ => {
            let help = "write `&lt;` for a `<` in text, and `jc:name=\"…\"` for a member with any other name";
            Err(fault(format!("`{}` is not a name in XML", shown(name)), help, at))
        }
    }
}

/// The attributes of the tag at `tag`, which is what stands between its brackets.
fn attributes(file: &str, tag: Span, name_len: usize) -> impl Iterator<Item = Result<Attribute, SyntaxError>> {
    // What the reader lends is a part of `file`.
    let offset = move |part: &str| part.as_ptr() as usize - file.as_ptr() as usize;
    Attributes::new(written(file, tag), name_len).map(move |attribute| {
        let attribute = attribute.map_err(|error| faulty_attribute(&error, tag.start as usize))?;
        let name = checked_name(file, span(offset(attribute.key.0), attribute.key.0.len()))?;
        let value = span(offset(&attribute.value) - 1, attribute.value.len() + 2);
        match attribute.value.find('<') {
            Some(at) => {
                let at = span(offset(&attribute.value) + at, 1);
                Err(fault("an attribute cannot hold `<`", "write `&lt;`, or close the quote before this", at))
            }
            None => Ok(Attribute { name, value }),
        }
    })
}

fn faulty_attribute(error: &AttrError, tag: usize) -> SyntaxError {
    let (message, at) = match *error {
        AttrError::ExpectedName(at) => ("expected the name of an attribute", at),
        AttrError::ExpectedEq(at) => ("expected `=` after the name of an attribute", at),
        AttrError::ExpectedValue(at) => ("expected a value after `=`", at),
        AttrError::UnquotedValue(at) => ("an attribute's value needs straight quotes around it", at),
        AttrError::ExpectedQuote(at, _) => ("an attribute's value is never closed", at),
        AttrError::Duplicated(at, _) => ("this attribute is repeated", at),
    };
    SyntaxError::new(message, span(tag + at, 1))
}

fn unreadable(error: &Error, at: usize) -> SyntaxError {
    let message = match error {
        Error::IllFormed(IllFormedError::MismatchedEndTag { expected, found }) => {
            format!("expected `</{}>`, found `</{}>`", shown(expected), shown(found))
        }
        Error::IllFormed(IllFormedError::UnmatchedEndTag(name)) => format!("`</{}>` closes nothing", shown(name)),
        Error::IllFormed(IllFormedError::UnclosedReference) => {
            return fault("this `&` begins no entity", AMPERSAND, span(at, 1));
        }
        Error::IllFormed(error) => error.to_string(),
        Error::Syntax(error) => error.to_string(),
        error => error.to_string(),
    };
    SyntaxError::new(message, span(at, 1))
}
