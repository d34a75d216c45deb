//! JSON with comments, trailing commas, unquoted keys and single quotes, read with every position.
//!
//! `jsonc-parser` finds the tokens. Its own parser recurses and builds a tree, so the tokens go to the builder here.

use jc_core::{Builder, Span, SyntaxError, Val};
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseStringErrorKind, Scanner, ScannerOptions};

pub(crate) const OPTIONS: ScannerOptions = ScannerOptions {
    allow_single_quoted_strings: true,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// What may come next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expect {
    Value,
    ItemOrEnd,
    KeyOrEnd,
    Colon,
    CommaOrEnd,
}

pub(crate) fn parse(text: &str, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
    let mut scanner = Scanner::new(text, &OPTIONS);
    let mut expect = Expect::Value;
    while let Some((token, span)) = next_token(&mut scanner, text)? {
        let written = &text[span.start as usize..span.end as usize];
        let in_list = builder.innermost().map(|(is_list, _)| is_list);
        expect = match (expect, token, in_list) {
            (Expect::ItemOrEnd | Expect::CommaOrEnd, Token::CloseBracket, Some(true))
            | (Expect::KeyOrEnd | Expect::CommaOrEnd, Token::CloseBrace, Some(false)) => {
                builder.end(span)?;
                Expect::CommaOrEnd
            }
            (Expect::CommaOrEnd, Token::Comma, Some(true)) => Expect::ItemOrEnd,
            (Expect::CommaOrEnd, Token::Comma, Some(false)) => Expect::KeyOrEnd,
            (Expect::Colon, Token::Colon, _) => Expect::Value,
            (Expect::KeyOrEnd, Token::String(name), _) => builder.key(&name, span).map(|()| Expect::Colon)?,
            (Expect::KeyOrEnd, Token::Word(_) | Token::Number(_) | Token::Boolean(_) | Token::Null, _) => {
                builder.key(written, span).map(|()| Expect::Colon)?
            }
            (Expect::Value | Expect::ItemOrEnd, Token::OpenBracket, _) => {
                builder.begin(true, span).map(|()| Expect::ItemOrEnd)?
            }
            (Expect::Value | Expect::ItemOrEnd, Token::OpenBrace, _) => {
                builder.begin(false, span).map(|()| Expect::KeyOrEnd)?
            }
            (Expect::Value | Expect::ItemOrEnd, token, _) if add_scalar(&token, span, builder)? => Expect::CommaOrEnd,
            (_, token, _) => return Err(unexpected(expect, &token, in_list, written, span)),
        };
    }
    match builder.innermost() {
        Some((is_list, span)) => {
            Err(SyntaxError::new(format!("this `{}` is never closed", if is_list { '[' } else { '{' }), span))
        }
        None if expect == Expect::Value => Err(SyntaxError {
            help: Some("an empty object is `{}`"),
            ..SyntaxError::new("the file is empty", Span::default())
        }),
        None => Ok(()),
    }
}

fn next_token<'a>(scanner: &mut Scanner<'a>, text: &str) -> Result<Option<(Token<'a>, Span)>, SyntaxError> {
    loop {
        let scanned = scanner.scan();
        let span = Span { start: scanner.token_start() as u32, end: scanner.token_end() as u32 };
        let from_here = text.get(span.start as usize..).unwrap_or_default();
        let is_string = from_here.starts_with(['"', '\'']);
        // Otherwise a missing quote swallows the next lines, and the error is reported far from it.
        if is_string
            && from_here.get(..(span.end - span.start) as usize).is_some_and(|string| string.contains(['\n', '\r']))
        {
            let line = from_here.split(['\n', '\r']).next().unwrap_or_default();
            let help = Some(match line.contains(['“', '”', '’']) {
                true => "a curly quote, as word processors type, does not close it; write a straight one",
                false => "close it, or write `\\n` for a line break in it",
            });
            return Err(SyntaxError { help, ..SyntaxError::new("this string does not end on its line", span) });
        }
        match scanned {
            Ok(Some(Token::CommentLine(_) | Token::CommentBlock(_))) => {}
            // The scanner would end the number at its zero, and the error would be of a missing comma.
            Ok(Some(Token::Number("0" | "-0")))
                if text.as_bytes().get(span.end as usize).is_some_and(u8::is_ascii_digit) =>
            {
                let help = Some("take the zero out, or put quotes around text");
                return Err(SyntaxError { help, ..SyntaxError::new("a number cannot have a zero in front", span) });
            }
            Ok(token) => return Ok(token.map(|token| (token, span))),
            Err(error) => return Err(unreadable(&error, text)),
        }
    }
}

/// The scanner's error, with what is written there and the likely reason for it.
fn unreadable(error: &ParseError, text: &str) -> SyntaxError {
    let span = Span { start: error.range().start as u32, end: error.range().end as u32 };
    let rest = text.get(span.start as usize..).unwrap_or_default();
    let first = rest.chars().next().unwrap_or_default();
    let word = rest.split(|c: char| !c.is_alphanumeric() && !"-._".contains(c)).next().unwrap_or_default();
    let mut message = error.kind().to_string();
    message.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
    let help = match error.kind() {
        ParseErrorKind::String(ParseStringErrorKind::InvalidEscape) => Some("write `\\\\` for a backslash"),
        ParseErrorKind::UnexpectedToken => {
            let found: String =
                if word.is_empty() { first.escape_debug().collect() } else { word.chars().take(40).collect() };
            message = format!("`{found}` is not JSON");
            match first {
                '`' if rest.starts_with("```") => Some("take out the Markdown fence around the JSON"),
                '#' => Some("a comment begins with `//`"),
                '=' => Some("a key is followed by `:`, and a form is written in quotes"),
                _ if first.is_alphabetic() => Some(help_for_word(word)),
                _ => SyntaxError::help_for_stray(first),
            }
        }
        _ => None,
    };
    SyntaxError { help, ..SyntaxError::new(message, span) }
}

/// The cure for a bare word that stands for a value.
fn help_for_word(word: &str) -> &'static str {
    match &*word.to_lowercase() {
        "nan" | "inf" | "infinity" => "a number has to be finite",
        "true" | "false" | "null" | "none" | "nil" => "write `true`, `false` or `null`",
        _ => "text needs quotes around it",
    }
}

/// Returns false if `token` is not a value.
fn add_scalar(token: &Token<'_>, span: Span, builder: &mut Builder<'_>) -> Result<bool, SyntaxError> {
    match *token {
        Token::String(ref text) => builder.string(text, span),
        Token::Null => builder.scalar(Val::NULL, span),
        Token::Boolean(value) => builder.scalar(Val::bool(value), span),
        Token::Number(digits) => {
            let val = match (digits.parse(), digits.parse::<f64>()) {
                (Ok(int), _) => Val::int(int),
                (_, Ok(float)) if float.is_finite() => Val::float(float),
                _ => return Err(SyntaxError::new("this number is too large for a 64-bit float", span)),
            };
            if digits.parse::<i64>().is_err() && !digits.contains(['.', 'e', 'E']) {
                builder.warn(
                    jc_core::Lint::HugeInteger,
                    SyntaxError::new("this integer does not fit in 64 bits, and becomes a float", span),
                );
            }
            builder.scalar(val, span);
        }
        _ => return Ok(false),
    }
    Ok(true)
}

fn unexpected(expect: Expect, token: &Token<'_>, in_list: Option<bool>, written: &str, span: Span) -> SyntaxError {
    let wanted = match (expect, in_list) {
        (Expect::Value, _) => "a value",
        (Expect::ItemOrEnd, _) => "a value or `]`",
        (Expect::KeyOrEnd, _) => "a key or `}`",
        (Expect::Colon, _) => "`:`",
        (Expect::CommaOrEnd, Some(true)) => "`,` or `]`",
        (Expect::CommaOrEnd, Some(false)) => "`,` or `}`",
        (Expect::CommaOrEnd, None) => "the end of the file",
    };
    let help = match (expect, token) {
        (Expect::Value | Expect::ItemOrEnd, Token::Word(word)) => Some(help_for_word(word)),
        (_, Token::CloseBrace | Token::CloseBracket | Token::Colon | Token::Comma) => None,
        (Expect::CommaOrEnd, _) if in_list.is_some() => Some("is a comma missing before this?"),
        _ => None,
    };
    let found: String = written.chars().take(40).collect();
    SyntaxError { help, ..SyntaxError::new(format!("expected {wanted}, found `{found}`"), span) }
}
