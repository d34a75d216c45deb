//! A `.rhai` file, read as the object `{ "NAME": ["=rhai PARAMS", "BODY"], … }`.
//!
//! Only the outline is read here. Each body is compiled as any method is, so a fault in one leaves the others working.

use hashbrown::HashSet;
use jc_core::{Builder, Span, SyntaxError};

use super::text::{help_for_character, is_in_name};

type Result<T> = std::result::Result<T, SyntaxError>;

/// Reads the functions of a `.rhai` file as the methods of an object.
pub fn parse_file(text: &str, builder: &mut Builder<'_>) -> Result<()> {
    // Rhai ends a comment only at a line feed. Each stands where the return did, so positions hold.
    let text = &text.split("\r\n").map(|part| part.replace('\r', "\n")).collect::<Vec<_>>().join("\r\n");
    let (mut reader, mut names) = (Reader { text, at: 0 }, HashSet::new());
    builder.begin(false, reader.since(0))?;
    while !reader.skip_blanks()?.is_empty() {
        let start = reader.at;
        if reader.name()? != "fn" {
            let error = SyntaxError::new("a `.rhai` file holds only functions", reader.since(start));
            let help = help_for_character(&text[start..]).or(Some("write `fn name(…) { … }`, and keep data in JSON"));
            return Err(SyntaxError { help, ..error });
        }
        let name = reader.needed_name("the name of the function")?;
        let named = reader.since(reader.at - name.len());
        if !names.insert(name) {
            let error = SyntaxError::new(format!("two functions are named `{name}`"), named);
            return Err(SyntaxError {
                help: Some("a method takes any number of arguments, so one is enough"),
                ..error
            });
        }
        builder.key(name, named)?;
        builder.begin(true, named)?;
        builder.string(&reader.head()?, named);
        let body = reader.body()?;
        builder.string(&text[body.start as usize + 1..body.end as usize - 1], body);
        builder.end(body)?;
    }
    builder.end(reader.since(0))
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn since(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    fn fault(at: usize, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(message, Span { start: at as u32, end: at as u32 + 1 })
    }

    fn expected(&self, what: &str) -> SyntaxError {
        SyntaxError { help: help_for_character(self.rest()), ..Self::fault(self.at, format!("expected {what}")) }
    }

    fn take(&mut self, sign: &str) -> bool {
        let is_there = self.rest().starts_with(sign);
        self.at += if is_there { sign.len() } else { 0 };
        is_there
    }

    fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let len = rest.find(|c| !fits(c)).unwrap_or(rest.len());
        self.at += len;
        &rest[..len]
    }

    /// The next character of what opens at `start`.
    fn next(&mut self, start: usize) -> Result<char> {
        let next = self.rest().chars().next().ok_or_else(|| Self::fault(start, "this is never closed"))?;
        self.at += next.len_utf8();
        Ok(next)
    }

    /// Skips spaces and comments, and returns what is left.
    fn skip_blanks(&mut self) -> Result<&'a str> {
        loop {
            self.take_while(char::is_whitespace);
            let start = self.at;
            if self.take("//") {
                self.take_while(|c| c != '\n');
            } else if self.take("/*") {
                let mut open = 1;
                while open > 0 {
                    match () {
                        () if self.take("/*") => open += 1,
                        () if self.take("*/") => open -= 1,
                        () => _ = self.next(start)?,
                    }
                }
            } else {
                return Ok(self.rest());
            }
        }
    }

    fn name(&mut self) -> Result<&'a str> {
        self.skip_blanks().map(|_| self.take_while(is_in_name))
    }

    fn needed_name(&mut self, what: &str) -> Result<&'a str> {
        match self.name()? {
            "" => Err(self.expected(what)),
            name => Ok(name),
        }
    }

    fn sign(&mut self, sign: &str) -> Result<bool> {
        self.skip_blanks().map(|_| self.take(sign))
    }

    fn needed_sign(&mut self, sign: &str) -> Result<()> {
        if self.sign(sign)? { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    /// The parameters, as the first item of the form.
    fn head(&mut self) -> Result<String> {
        let mut head = "=rhai".to_owned();
        self.needed_sign("(")?;
        while !self.sign(")")? {
            head.extend([" ", self.needed_name("the name of a parameter")?]);
            if !self.sign(",")? {
                return self.needed_sign(")").map(|()| head);
            }
        }
        Ok(head)
    }

    /// The body, with its braces.
    fn body(&mut self) -> Result<Span> {
        self.needed_sign("{")?;
        let first = self.at - 1;
        // Where each brace or backtick that is still open stands. Each can be inside the other.
        let mut open = vec![first];
        while let Some(&start) = open.last() {
            if self.text.as_bytes()[start] == b'`' {
                match self.next(start)? {
                    '`' if !self.take("`") => _ = open.pop(),
                    '\\' => _ = self.take("${"),
                    '$' if self.take("{") => open.push(self.at - 1),
                    _ => {}
                }
                continue;
            }
            self.skip_blanks()?;
            match self.next(start)? {
                '{' | '`' => open.push(self.at - 1),
                '}' => _ = open.pop(),
                quote @ ('"' | '\'') => self.quoted(quote)?,
                '#' => self.raw_string()?,
                _ => {}
            }
        }
        Ok(self.since(first))
    }

    fn quoted(&mut self, quote: char) -> Result<()> {
        let start = self.at - 1;
        loop {
            match self.next(start)? {
                '\\' if !self.take("\r\n") => _ = self.next(start)?,
                '\n' => return Err(Self::fault(start, "this is not closed on its line")),
                next if next == quote => return Ok(()),
                _ => {}
            }
        }
    }

    /// Skips `#"…"#`, if the `#` that was just read begins one.
    fn raw_string(&mut self) -> Result<()> {
        let start = self.at - 1;
        let end = format!("\"#{}", self.take_while(|c| c == '#'));
        if self.take("\"") {
            self.at += self.rest().find(&end).ok_or_else(|| Self::fault(start, "this is never closed"))? + end.len();
        }
        Ok(())
    }
}
