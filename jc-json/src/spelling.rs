//! How a file of strict JSON differs from the plainest way to write its values, so that its text need not be kept.
//!
//! The plainest way has no spaces and no escapes, and a float has a point and as few decimals as will do. A *note* is a run
//! of spaces, or a string or number that is written some other way. It is stored as its distance from the last note, its
//! length with two flags, and then its bytes, unless the last note of that length had the same.

use std::io::Write;
use std::ops::Range;

use jc_core::{Sending, Spelling, Tag, Val, Visitor};

/// The note stands in the place of a token, not before one.
const REPLACES: usize = 1;
const REPEATS: usize = 2;
const FLAG_BITS: u32 = 2;

/// A float of 15 digits and a point comes back as it was written.
const LONGEST_FLOAT: usize = 16;

/// Where the notes so far are in the text. Taking and reading them both keep this.
struct Noted {
    end: usize,
    /// The start of the last one of each length.
    last: [usize; 64],
}

impl Noted {
    const NONE: Self = Self { end: 0, last: [0; 64] };

    /// Adds a note, and returns the earlier bytes that it may repeat.
    #[inline]
    fn add(&mut self, note: Range<usize>) -> Option<Range<usize>> {
        self.end = note.end;
        let last = std::mem::replace(self.last.get_mut(note.len())?, note.start);
        (last + note.len() <= note.start).then_some(last..last + note.len())
    }
}

/// Follows a parser through a text, and is told of each token but commas and colons. If the text is not JSON, the notes
/// mean nothing.
pub(crate) struct Notes<'a> {
    text: &'a [u8],
    at: usize,
    noted: Noted,
    notes: Vec<u8>,
}

impl<'a> Notes<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), at: 0, noted: Noted::NONE, notes: Vec::new() }
    }

    /// Passes a token that can only be written in one way, with `len` bytes.
    #[inline(always)]
    pub fn token(&mut self, len: usize) {
        self.find_token();
        self.at += len;
    }

    /// Passes a string that has escapes.
    pub fn escaped(&mut self) {
        self.find_token();
        let mut len = 1;
        while let Some(byte) = self.text.get(self.at + len).filter(|byte| **byte != b'"') {
            len += if *byte == b'\\' { 2 } else { 1 };
        }
        self.note(len + 1, REPLACES);
    }

    #[inline(always)]
    pub fn int(&mut self, value: i64) {
        self.find_token();
        let len = self.decimal_len();
        // Zero alone has a second spelling, with a sign.
        if value == 0 && len > 1 { self.note(len, REPLACES) } else { self.at += len }
    }

    /// Passes a number that was read as a float, and returns it as it is written.
    #[inline(always)]
    pub fn float(&mut self) -> &'a [u8] {
        self.find_token();
        let (rest, len) = (self.rest(), self.decimal_len());
        let has_spare_zero = matches!(rest[..len], [.., before, b'0'] if before != b'.');
        if len <= LONGEST_FLOAT && !has_spare_zero && !matches!(rest.get(len), Some(b'e' | b'E')) {
            self.at += len;
            return &rest[..len];
        }
        let len =
            len + rest[len..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'e' | b'E' | b'+' | b'-')).count();
        self.note(len, REPLACES);
        &rest[..len]
    }

    pub fn finish(mut self) -> Option<Spelling> {
        self.spaces();
        (self.at == self.text.len()).then(|| Spelling { notes: self.notes.into(), write })
    }

    #[inline(always)]
    fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    fn find_token(&mut self) {
        self.separator();
        if self.text.get(self.at).is_some_and(|byte| *byte <= b' ') {
            self.spaces();
            self.separator();
            self.spaces();
        }
    }

    #[inline(always)]
    fn separator(&mut self) {
        self.at += usize::from(matches!(self.text.get(self.at), Some(b',' | b':')));
    }

    /// The length of a number up to its exponent. A loop over its bytes would end where no branch predictor expects.
    #[inline(always)]
    fn decimal_len(&self) -> usize {
        const EACH: u64 = u64::MAX / 0xff;
        let (rest, mut len) = (self.rest(), 0);
        while let Some(word) = rest[len..].first_chunk().copied().map(u64::from_le_bytes) {
            // The top bit of each ASCII byte that is `least` or more.
            let from = |least: u8| word.wrapping_add(EACH * u64::from(0x80 - least));
            match (!from(b'-') | from(b'9' + 1)) & (EACH * 0x80) {
                0 => len += 8,
                others => return len + others.trailing_zeros() as usize / 8,
            }
        }
        len + rest[len..].iter().take_while(|byte| (b'-'..=b'9').contains(byte)).count()
    }

    #[inline(never)]
    fn spaces(&mut self) {
        match self.rest().iter().take_while(|byte| **byte <= b' ').count() {
            0 => {}
            len => self.note(len, 0),
        }
    }

    /// Passes `len` bytes, and notes them.
    fn note(&mut self, len: usize, flags: usize) {
        let Some(bytes) = self.rest().get(..len) else { return };
        put_number(&mut self.notes, self.at - self.noted.end);
        if self.noted.add(self.at..self.at + len).is_some_and(|last| self.text[last] == *bytes) {
            put_number(&mut self.notes, len << FLAG_BITS | flags | REPEATS);
        } else {
            put_number(&mut self.notes, len << FLAG_BITS | flags);
            self.notes.extend_from_slice(bytes);
        }
        self.at += len;
    }
}

/// Seven bits to a byte, the lowest first. The top bit says that more follow.
#[inline]
fn put_number(notes: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        notes.push(number as u8 | 0x80);
        number >>= 7;
    }
    notes.push(number as u8);
}

fn take_number(notes: &mut &[u8]) -> Option<usize> {
    let len = notes.iter().position(|byte| *byte < 0x80)? + 1;
    Some(notes.split_off(..len)?.iter().rfold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
}

fn write(mut notes: &[u8], send: Sending<'_>) -> String {
    let next = take_number(&mut notes);
    let mut writer = Writer { out: Vec::new(), notes, next, noted: Noted::NONE, separator: None };
    send(&mut writer);
    writer.copy_notes();
    writer.out.shrink_to_fit();
    String::from_utf8(writer.out).expect("a note begins and ends between tokens")
}

struct Writer<'a> {
    out: Vec<u8>,
    notes: &'a [u8],
    /// Where in the text the next note begins.
    next: Option<usize>,
    noted: Noted,
    /// What comes next, unless that is the end of a list or an object.
    separator: Option<u8>,
}

impl Writer<'_> {
    /// Copies the notes that begin here, and returns whether the next token was one of them.
    fn copy_notes(&mut self) -> bool {
        while self.next == Some(self.out.len()) {
            let head = take_number(&mut self.notes).unwrap_or_default();
            let (start, len) = (self.out.len(), head >> FLAG_BITS);
            match self.noted.add(start..start + len).filter(|_| head & REPEATS != 0) {
                Some(last) => self.out.extend_from_within(last),
                None => self.out.extend_from_slice(self.notes.split_off(..len).unwrap_or_default()),
            }
            self.next = take_number(&mut self.notes).map(|distance| self.noted.end + distance);
            if head & REPLACES != 0 {
                return true;
            }
        }
        false
    }

    fn token(&mut self, then: Option<u8>, plainly: impl FnOnce(&mut Vec<u8>)) {
        if let Some(separator) = std::mem::replace(&mut self.separator, then) {
            self.copy_notes();
            self.out.push(separator);
        }
        if !self.copy_notes() {
            plainly(&mut self.out);
        }
    }

    fn quoted(&mut self, text: &str, then: u8) {
        self.token(Some(then), |out| {
            [b"\"", text.as_bytes(), b"\""].iter().for_each(|part| out.extend_from_slice(part))
        });
    }
}

impl Visitor for Writer<'_> {
    fn scalar(&mut self, val: Val) {
        self.token(Some(b','), |out| {
            let written = match val.tag() {
                Tag::BOOL => write!(out, "{}", val.is_true()),
                Tag::INT => write!(out, "{}", val.as_int()),
                Tag::FLOAT if val.as_float().fract() == 0.0 => write!(out, "{}.0", val.as_float()),
                Tag::FLOAT => write!(out, "{}", val.as_float()),
                _ => write!(out, "null"),
            };
            written.expect("a plain value is written to memory");
        });
    }

    fn string(&mut self, text: &str) {
        self.quoted(text, b',');
    }

    fn key(&mut self, name: &str) {
        self.quoted(name, b':');
    }

    fn begin(&mut self, is_list: bool) {
        self.token(None, |out| out.push(if is_list { b'[' } else { b'{' }));
    }

    fn end(&mut self, is_list: bool) {
        self.separator = None;
        self.token(Some(b','), |out| out.push(if is_list { b']' } else { b'}' }));
    }
}
