//! From a method's items to its words, blocks and groups. The result lives in the compiler's scratch arena.

use bumpalo::Bump;
use bumpalo::collections::{String, Vec};
use jc_core::{Defs, Error, ErrorKind, Raw, Result, Site, Sites, Spot, Val};

#[derive(Clone, Copy)]
pub(super) enum Syntax<'a> {
    Scalar(Val),
    Text(&'a str),
    Word(&'a str),
    Object(Site),
    /// `[ … ]`, or a nested list.
    Block(&'a [Item<'a>]),
    /// `( … )`.
    Group(&'a [Item<'a>]),
}

#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub syntax: Syntax<'a>,
    pub spot: Spot,
}

pub(super) fn error(message: impl Into<std::string::String>) -> Error {
    Error::new(ErrorKind::Content, message)
}

const BRACKETS: [char; 4] = ['[', ']', '(', ')'];

/// The literal that `word` is, or an error if it only begins like a number.
fn literal(word: &str) -> Option<Result<Val>> {
    match word {
        "null" => return Some(Ok(Val::NULL)),
        "true" | "false" => return Some(Ok(Val::bool(word == "true"))),
        _ => {}
    }
    let digits = word.strip_prefix('-').unwrap_or(word);
    digits.strip_prefix('.').unwrap_or(digits).starts_with(|c: char| c.is_ascii_digit()).then(|| {
        let is_int = digits.bytes().all(|byte| byte.is_ascii_digit());
        let float = || word.parse().ok().filter(|float: &f64| float.is_finite()).map(Val::float);
        let val = if is_int { word.parse().ok().map(Val::int) } else { float() };
        val.ok_or_else(|| error(format!("`{word}` is not a number that fits in 64 bits")))
    })
}

/// Whether `name` would be looked up as a word.
pub(crate) fn is_plain_word(name: &str) -> bool {
    let has_sigil = name.starts_with(['$', '@', '.', '?', '^', '\''])
        || name.starts_with("->")
        || name.starts_with("+!")
        || name.starts_with('!') && name != "!=";
    !name.is_empty()
        && !has_sigil
        && literal(name).is_none()
        && !name.contains(|c: char| c.is_whitespace() || BRACKETS.contains(&c))
}

pub(super) struct Parser<'a, 'd> {
    pub arena: &'a Bump,
    pub defs: &'d Defs,
}

/// A bracket that is open, and what came before it.
struct Open<'a> {
    bracket: char,
    spot: Spot,
    before: Vec<'a, Item<'a>>,
}

impl<'a> Parser<'a, '_> {
    /// A bracket may close in a later string of the same list, so that a block can take several lines.
    pub fn items(&self, sites: Sites, depth: usize) -> Result<&'a [Item<'a>]> {
        let (mut items, mut open) = (Vec::new_in(self.arena), std::vec::Vec::new());
        for site in sites {
            let syntax = match self.defs.raw(site) {
                Raw::Scalar(val) => Syntax::Scalar(val),
                Raw::Object => Syntax::Object(site),
                Raw::List(sites) => Syntax::Block(self.items(sites, self.deeper(depth + open.len(), site.into())?)?),
                Raw::Text(line) => {
                    self.line(self.arena.alloc_str(line), site, depth, &mut items, &mut open)?;
                    continue;
                }
            };
            items.push(Item { syntax, spot: site.into() });
        }
        match open.pop() {
            Some(Open { bracket, spot, .. }) => {
                Err(self.defs.at(spot, error(format!("this `{bracket}` is never closed"))))
            }
            None => Ok(items.into_bump_slice()),
        }
    }

    fn deeper(&self, depth: usize, spot: Spot) -> Result<usize> {
        let limit = self.defs.limits.nesting as usize;
        let too_deep = || Error::new(ErrorKind::Limit, format!("blocks pass the nesting limit of {limit} levels"));
        if depth < limit { Ok(depth + 1) } else { Err(self.defs.at(spot, too_deep())) }
    }

    fn line(
        &self,
        line: &'a str,
        site: Site,
        depth: usize,
        items: &mut Vec<'a, Item<'a>>,
        open: &mut std::vec::Vec<Open<'a>>,
    ) -> Result<()> {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            let len = match first {
                '[' | ']' | '(' | ')' => Some(1),
                '\'' => quoted_len(rest),
                _ => Some(rest.find(|c: char| c.is_whitespace() || BRACKETS.contains(&c)).unwrap_or(rest.len())),
            };
            let mut spot = Spot::within(site, line.len() - rest.len(), len.unwrap_or(rest.len()));
            let unclosed = || error("this text is never closed").with_help("write `''` for a quote inside text");
            let (token, after) = rest.split_at(len.ok_or_else(|| self.defs.at(spot, unclosed()))?);
            rest = after.trim_start();
            let syntax = match first {
                '[' | '(' => {
                    self.deeper(depth + open.len(), spot)?;
                    open.push(Open { bracket: first, spot, before: std::mem::replace(items, Vec::new_in(self.arena)) });
                    continue;
                }
                ']' | ')' => {
                    let opened = open.pop().filter(|opened| (opened.bracket == '[') == (first == ']'));
                    let opened =
                        opened.ok_or_else(|| self.defs.at(spot, error(format!("this `{first}` closes nothing"))))?;
                    let inside = std::mem::replace(items, opened.before).into_bump_slice();
                    spot = opened.spot;
                    if first == ']' { Syntax::Block(inside) } else { Syntax::Group(inside) }
                }
                '\'' => Syntax::Text(
                    String::from_str_in(&token[1..token.len() - 1].replace("''", "'"), self.arena).into_bump_str(),
                ),
                _ => literal(token)
                    .map_or(Ok(Syntax::Word(token)), |val| val.map(Syntax::Scalar))
                    .map_err(|error| self.defs.at(spot, error))?,
            };
            items.push(Item { syntax, spot });
        }
        Ok(())
    }
}

/// The length of the quoted text that `text` begins with.
fn quoted_len(text: &str) -> Option<usize> {
    let mut len = 1;
    loop {
        len += text[len..].find('\'')? + 1;
        if !text[len..].starts_with('\'') {
            return Some(len);
        }
        len += 1;
    }
}
