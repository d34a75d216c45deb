//! From a file's bytes to its text.

use jc_core::{Error, ErrorKind, Limits, Result, Span, SyntaxError};

/// The most bytes that a file may have. Positions in one are 32 bits, and UTF-16 can grow by half as it is decoded.
pub(crate) fn most_bytes(limits: &Limits) -> usize {
    limits.file_bytes.min(1 << 31)
}

pub(crate) fn check_len(len: usize, limits: &Limits, label: impl FnOnce() -> String) -> Result<()> {
    match most_bytes(limits) {
        limit if len > limit => {
            Err(Error::new(ErrorKind::Limit, format!("{} passes the limit of {limit} bytes for a file", label())))
        }
        _ => Ok(()),
    }
}

/// Reads UTF-8, or UTF-16 with a byte-order mark. Any other encoding would be a guess, and so is an error.
pub(crate) fn decode(mut bytes: Vec<u8>, label: impl FnOnce() -> String) -> Result<String> {
    let (text, fault) = match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => (String::new(), Some((0, "the file is UTF-32"))),
        [0xff, 0xfe, ref rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, ref rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0, 1..=127, ..] | [1..=127, 0, ..] => {
            (String::new(), Some((0, "the file looks like UTF-16 with no byte-order mark")))
        }
        _ => {
            if bytes.starts_with(b"\xef\xbb\xbf") {
                bytes.drain(..3);
            }
            match String::from_utf8(bytes) {
                Ok(text) => (text, None),
                Err(error) => {
                    let fault = (error.utf8_error().valid_up_to(), "the file is not UTF-8");
                    (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some(fault))
                }
            }
        }
    };
    let Some((at, message)) = fault else { return Ok(text) };
    let span = Span { start: at as u32, end: (at + char::REPLACEMENT_CHARACTER.len_utf8()) as u32 };
    Err(SyntaxError { help: Some("save it as UTF-8"), ..SyntaxError::new(message, span) }.in_text(label(), text))
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> (String, Option<(usize, &'static str)>) {
    let (pairs, odd) = bytes.as_chunks();
    let (mut text, mut fault) = (String::new(), None);
    for decoded in char::decode_utf16(pairs.iter().copied().map(unit)) {
        fault = fault.or(decoded.is_err().then_some(text.len()));
        text.push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
    }
    let fault = fault.or((!odd.is_empty()).then_some(text.len()));
    (text, fault.map(|at| (at, "the file is not valid UTF-16")))
}
