use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::recent::Recent;
use super::{DefFlags, Site, Spelling, Store};
use crate::key::known;
use crate::{ErrorKind, Key, Limits, Lint, Tag, Val};

/// A range of bytes in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

/// Something wrong in a file's text.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    /// [`ErrorKind::Content`], unless a limit was passed.
    pub kind: ErrorKind,
    /// What is wrong.
    pub message: String,
    /// A hint at the cure.
    pub help: Option<&'static str>,
    /// Where.
    pub span: Span,
}

impl SyntaxError {
    /// An error with no hint.
    #[cold]
    pub fn new(message: impl Into<String>, span: Span) -> Self {
        Self { kind: ErrorKind::Content, message: message.into(), help: None, span }
    }
}

/// Where a value and its key are written.
#[derive(Clone, Copy, Default)]
pub(super) struct Spans {
    pub key: Span,
    pub value: Span,
}

/// Where a byte of a string is written, by the start of the string's span and the byte's offset in the string.
pub(super) type Anchors = BTreeMap<(u32, u32), u32>;

struct Open {
    is_list: bool,
    special: bool,
    first_val: usize,
    first_key: usize,
    spans: Spans,
}

/// Takes a document from a parser, value by value, straight into the arenas.
///
/// Positions are not kept: almost none is ever needed. A parser may leave them out unless [`Builder::is_exact`], and
/// the file is parsed again, exactly, when a message has to point into it.
pub struct Builder<'a> {
    store: &'a mut Store,
    limits: &'a Limits,
    forms: bool,
    exact: bool,
    /// The lengths of the arenas before this document.
    mark: (usize, usize),
    open: Vec<Open>,
    vals: Vec<Val>,
    keys: Vec<Key>,
    key_span: Span,
    /// If exact: the spans of `vals`, and of what has gone from there into the store.
    waiting: Vec<Spans>,
    placed: Vec<Spans>,
    anchors: Anchors,
    warnings: Vec<(Lint, SyntaxError)>,
    spelling: Option<Spelling>,
    /// The key of a name, and whether it makes its object special.
    names: Box<Recent<(Key, bool)>>,
    strings: Box<Recent<Val>>,
    /// Shapes that have been met, by a few bits of their keys.
    shapes: [Option<u32>; 64],
}

pub(super) struct Built {
    pub root: Site,
    pub spans: Vec<Spans>,
    pub anchors: Anchors,
    pub warnings: Vec<(Lint, SyntaxError)>,
    pub spelling: Option<Spelling>,
}

impl<'a> Builder<'a> {
    pub(super) fn new(store: &'a mut Store, limits: &'a Limits, forms: bool, exact: bool) -> Self {
        Self {
            mark: (store.vals.len(), store.defs.len()),
            store,
            limits,
            forms,
            exact,
            open: Vec::new(),
            vals: Vec::new(),
            keys: Vec::new(),
            key_span: Span::default(),
            waiting: Vec::new(),
            placed: Vec::new(),
            anchors: Anchors::new(),
            warnings: Vec::new(),
            spelling: None,
            names: Recent::new(),
            strings: Recent::new(),
            shapes: [None; 64],
        }
    }

    /// Whether the spans given have to be right.
    pub fn is_exact(&self) -> bool {
        self.exact
    }

    /// Forgets the document so far, and becomes exact.
    pub fn restart(&mut self) {
        self.store.vals.truncate(self.mark.0);
        self.store.defs.truncate(self.mark.1);
        self.exact = true;
        self.open.clear();
        self.vals.clear();
        self.keys.clear();
    }

    /// Notes something that looks like a mistake.
    pub fn warn(&mut self, lint: Lint, warning: SyntaxError) {
        self.warnings.push((lint, warning));
    }

    /// Says how the whole document is written, so that its text need not be kept.
    pub fn spell(&mut self, spelling: Option<Spelling>) {
        self.spelling = spelling;
    }

    /// Adds null, a bool or a number.
    #[inline(always)]
    pub fn scalar(&mut self, val: Val, span: Span) {
        self.vals.push(if val.tag() == Tag::NULL { Val::OPEN_NULL } else { val });
        if self.exact {
            self.waiting.push(Spans { key: self.key_span, value: span });
        }
    }

    /// Adds a string.
    #[inline]
    pub fn string(&mut self, text: &str, span: Span) {
        let val = self.strings.get(text).unwrap_or_else(|| self.new_string(text));
        self.scalar(val, span);
    }

    fn new_string(&mut self, text: &str) -> Val {
        let val = self.store.add_text(text);
        let val = if self.forms && is_form(text) { val.retagged(Tag::FORM) } else { val };
        self.strings.set(text, val);
        val
    }

    /// For a string at `span` that is not spelled as JSON spells one: its byte at `offset` is at `written` in the file,
    /// and so are those after it, one for one, up to the next anchor.
    pub fn anchor(&mut self, span: Span, offset: u32, written: u32) {
        if self.exact {
            self.anchors.insert((span.start, offset), written);
        }
    }

    /// Fails if a parser that has to read ahead would pass a limit, `depth` levels down and with `bytes` of its own.
    pub fn check_room(&self, depth: usize, bytes: usize, span: Span) -> Result<(), SyntaxError> {
        if depth > self.limits.nesting as usize {
            return Err(passed(self.limits.nesting_error().message(), span));
        }
        match self.store.bytes().saturating_add(bytes) > self.limits.memory_bytes {
            true => Err(passed(self.limits.memory_error().message(), span)),
            false => Ok(()),
        }
    }

    /// Names the next value of the open object.
    #[inline(always)]
    pub fn key(&mut self, name: &str, span: Span) -> Result<(), SyntaxError> {
        let (key, special) = match self.names.get(name) {
            Some(known) => known,
            None => self.new_name(name).map_err(|error| SyntaxError::new(error.message(), span))?,
        };
        if special && let Some(open) = self.open.last_mut() {
            open.special = true;
        }
        self.keys.push(key);
        self.key_span = span;
        Ok(())
    }

    fn new_name(&mut self, name: &str) -> crate::Result<(Key, bool)> {
        let key = self.store.intern(name)?;
        // Starting and checking only look into active objects, and have to find a `_WAS`, or an `init` that is not a method.
        let special = matches!(key, known::FORM | known::ALLOW | known::INIT | known::DEINIT | known::WAS)
            || name.starts_with('_') && is_special(name);
        self.names.set(name, (key, special));
        Ok((key, special))
    }

    /// Opens a list or an object.
    #[inline(always)]
    pub fn begin(&mut self, is_list: bool, span: Span) -> Result<(), SyntaxError> {
        if self.open.len() >= self.limits.nesting as usize {
            return Err(passed(self.limits.nesting_error().message(), span));
        }
        let spans = Spans { key: self.key_span, value: span };
        self.open.push(Open { is_list, special: false, first_val: self.vals.len(), first_key: self.keys.len(), spans });
        Ok(())
    }

    /// Closes the innermost list or object.
    #[inline]
    pub fn end(&mut self, span: Span) -> Result<(), SyntaxError> {
        let open = self.open.pop().ok_or_else(|| SyntaxError::new("nothing is open here", span))?;
        if self.store.bytes() + size_of_val(&self.vals[..]) * 2 > self.limits.memory_bytes {
            return Err(passed(self.limits.memory_error().message(), span));
        }
        let (shape, flags) = if open.is_list {
            ((self.vals.len() - open.first_val) as u32, DefFlags::LIST)
        } else {
            let shape = self.shape(&open)?;
            self.keys.truncate(open.first_key);
            (shape, if open.special && self.forms { DefFlags::ACTIVE } else { DefFlags::NONE })
        };
        let val = self.store.add_raw(shape, &self.vals[open.first_val..], flags);
        self.vals.truncate(open.first_val);
        if self.exact {
            self.placed.extend(self.waiting.drain(open.first_val..));
            self.key_span = open.spans.key;
        }
        self.scalar(val, Span { end: span.end, ..open.spans.value });
        Ok(())
    }

    /// Whether the innermost open value is a list, and where it opens.
    pub fn innermost(&self) -> Option<(bool, Span)> {
        self.open.last().map(|open| (open.is_list, open.spans.value))
    }

    #[inline]
    fn shape(&mut self, open: &Open) -> Result<u32, SyntaxError> {
        let keys = &self.keys[open.first_key..];
        let bits = |key: Option<&Key>| key.map_or(0, |key| key.to_bits() as usize);
        let slot = (bits(keys.first()) >> 8 ^ bits(keys.last()) ^ keys.len()) % self.shapes.len();
        match self.shapes[slot] {
            Some(shape) if self.store.shapes.keys(shape) == keys => Ok(shape),
            _ => self.new_shape(open).inspect(|shape| self.shapes[slot] = Some(*shape)),
        }
    }

    fn new_shape(&mut self, open: &Open) -> Result<u32, SyntaxError> {
        let mut shape = self.store.shapes.intern(&self.keys[open.first_key..]);
        if shape.is_none() && self.exact {
            self.merge_repeated_keys(open);
            shape = self.store.shapes.intern(&self.keys[open.first_key..]);
        }
        let shape = shape.ok_or_else(|| SyntaxError::new("a key is repeated", open.spans.value))?;
        if open.special {
            self.store.shapes.mark_special(shape);
        }
        Ok(shape)
    }

    /// A repeated key keeps its first position and its last value.
    fn merge_repeated_keys(&mut self, open: &Open) {
        let keys = self.keys.split_off(open.first_key);
        let members = self.vals.split_off(open.first_val).into_iter().zip(self.waiting.split_off(open.first_val));
        let mut first = HashMap::new();
        for (key, (val, spans)) in keys.into_iter().zip(members) {
            let position = *first.entry(key).or_insert(self.vals.len());
            if position == self.vals.len() {
                self.keys.push(key);
                self.vals.push(val);
                self.waiting.push(spans);
            } else {
                (self.vals[position], self.waiting[position]) = (val, spans);
                let message = format!("the key `{}` is repeated", self.store.name(key).unwrap_or_default());
                let help = Some("this value replaces the earlier one");
                self.warn(Lint::RepeatedKey, SyntaxError { help, ..SyntaxError::new(message, spans.key) });
            }
        }
    }

    pub(super) fn finish(mut self, parsed: Result<(), SyntaxError>) -> Result<Built, SyntaxError> {
        let root = parsed.and_then(|()| match self.vals[..] {
            [root] if self.open.is_empty() => Ok(root),
            _ => Err(SyntaxError::new("a file holds exactly one value", Span::default())),
        });
        let root = root.inspect_err(|_| self.restart())?;
        self.placed.append(&mut self.waiting);
        Ok(Built {
            root: self.store.add_root(root),
            spans: self.placed,
            anchors: self.anchors,
            warnings: self.warnings,
            spelling: self.spelling,
        })
    }
}

fn passed(message: &str, span: Span) -> SyntaxError {
    SyntaxError { kind: ErrorKind::Limit, ..SyntaxError::new(message, span) }
}

/// Whether a string in a file is a form.
#[inline]
pub fn is_form(text: &str) -> bool {
    text.strip_prefix('=').is_some_and(|name| name.starts_with(char::is_alphabetic))
}

pub(crate) const INCLUDE: &str = "_INCL__";
pub(super) const RESERVED_KEYS: [&str; 8] =
    ["_ALLOW", "_CLOCK", "_FAMILY", "_HISTORY", "_ID", "_NEEDS", "_WAS", INCLUDE];

pub(super) fn is_capitals(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// Whether a key says something about its object, and so is not a member of it.
pub(crate) fn is_directive(name: &str) -> bool {
    name.starts_with(INCLUDE) || name == "_ALLOW"
}

/// Whether a key is an include, looks like one, or is reserved and unknown.
pub(crate) fn is_special(name: &str) -> bool {
    name.starts_with(INCLUDE.trim_end_matches('_'))
        || name.strip_prefix('_').is_some_and(is_capitals) && !RESERVED_KEYS.contains(&name)
}
