//! Values as short texts: JSON on one line, with what is nested left out, and cut off where it gets long.

use std::fmt::Write;

use crate::defs::{DefFlags, DefId, Node, Site};
use crate::{Tag, Tree, Val, Visitor};

/// About how many characters a text has at most.
const LONGEST: usize = 60;

/// The beginning of `text`.
pub(super) fn cut(text: impl IntoIterator<Item = char>) -> String {
    let mut text = text.into_iter();
    let beginning: String = text.by_ref().take(LONGEST).collect();
    if text.next().is_some() { beginning + "…" } else { beginning }
}

fn quoted(text: &str) -> String {
    let mut out = String::from('"');
    for c in cut(text.chars()).chars() {
        // Writing to a string cannot fail.
        let _ = match c {
            '"' | '\\' => write!(out, "\\{c}"),
            '\n' => out.write_str("\\n"),
            c if c.is_control() => write!(out, "\\u{:04x}", c as u32),
            c => out.write_char(c),
        };
    }
    out + "\""
}

/// An object, of which only its size is said. Its members have explanations of their own.
pub(super) fn object_of(len: usize) -> String {
    match len {
        0 => "{}".to_owned(),
        1 => "{1 member}".to_owned(),
        _ => format!("{{{len} members}}"),
    }
}

/// A list of `len` items, of which only those that fit are asked for.
pub(super) fn list_of(len: usize, mut item: impl FnMut(usize) -> String) -> String {
    let mut shown = Vec::new();
    while shown.len() < len && shown.iter().map(|item: &String| item.len() + 2).sum::<usize>() < LONGEST {
        shown.push(item(shown.len()));
    }
    shown.extend((shown.len() < len).then(|| format!("… {} more", len - shown.len())));
    format!("[{}]", shown.join(", "))
}

pub(super) fn nested(is_list: bool) -> &'static str {
    if is_list { "[…]" } else { "{…}" }
}

/// Writes down a value as a file has it.
struct Brief<'a> {
    tree: &'a Tree,
    /// The members or items at the top, or else the one value.
    parts: Vec<String>,
    key: String,
    depth: u32,
    length: usize,
    /// Whether it is a list, if it is not a plain value.
    is_list: Option<bool>,
}

impl<'a> Brief<'a> {
    fn of(tree: &'a Tree, send: impl FnOnce(&mut Self)) -> String {
        let mut brief = Self { tree, parts: Vec::new(), key: String::new(), depth: 0, length: 0, is_list: None };
        send(&mut brief);
        match (brief.is_list, brief.parts.join(", ")) {
            (None, value) => value,
            (Some(true), items) => format!("[{items}]"),
            (Some(false), members) if members.is_empty() => "{}".to_owned(),
            (Some(false), members) => format!("{{ {members} }}"),
        }
    }

    fn add(&mut self, value: impl FnOnce(&Tree) -> String) {
        if self.depth > 1 || self.length > LONGEST {
            return;
        }
        let part = std::mem::take(&mut self.key) + &value(self.tree);
        self.length += part.chars().count() + 2;
        self.parts.push(if self.length > LONGEST && !self.parts.is_empty() { "…".to_owned() } else { part });
        // The first part is shown whatever its length, and the next has to say that there is more.
        if self.parts.len() == 1 {
            self.length = self.length.min(LONGEST);
        }
    }
}

impl Visitor for Brief<'_> {
    fn scalar(&mut self, val: Val) {
        self.add(|tree| tree.brief_plain(val));
    }

    fn string(&mut self, text: &str) {
        self.add(|_| quoted(text));
    }

    fn begin(&mut self, is_list: bool) {
        match self.depth {
            0 => self.is_list = Some(is_list),
            _ => self.add(|_| nested(is_list).to_owned()),
        }
        self.depth += 1;
    }

    fn key(&mut self, name: &str) {
        if self.depth == 1 && self.length <= LONGEST {
            self.key = quoted(name) + ": ";
        }
    }

    fn end(&mut self, _: bool) {
        self.depth -= 1;
    }
}

impl Tree {
    /// What is written at `site`.
    pub(super) fn brief_written(&self, site: Site) -> String {
        Brief::of(self, |brief| self.defs.store.send(self.defs.store[site], brief))
    }

    pub(super) fn brief_node(&self, node: &Node) -> String {
        Brief::of(self, |brief| node.send(brief))
    }

    /// What a slot holds, with nothing of what is inside that.
    pub(super) fn brief_plain(&self, val: Val) -> String {
        match val.tag() {
            Tag::TEXT | Tag::STRING => quoted(self.text(val).unwrap_or_default()),
            Tag::FLOAT | Tag::GAUGE => format!("{:?}", val.as_float()),
            Tag::LINK => self.brief_written(self.defs.links[val.id() as usize].site),
            Tag::LAZY => nested(self.defs.store[val.as_def()].flags.has(DefFlags::LIST)).to_owned(),
            Tag::CHILD => nested(self[val.as_node()].flags.has(crate::Flags::LIST)).to_owned(),
            Tag::OBJECT if !self.is_alive(val.as_node()) => "null".to_owned(),
            Tag::FAULT | Tag::ENTRY | Tag::MOUNTS => "…".to_owned(),
            _ => {
                let mut shown = String::new();
                self.show(val, &mut shown);
                cut(shown.chars())
            }
        }
    }

    /// A value in the definitions, or one that has been read.
    pub fn brief(&mut self, val: Val) -> String {
        match val.to_node() {
            Some(list) if self[list].flags.has(crate::Flags::LIST) => list_of(self.len(list) as usize, |index| {
                let item = self.held_at(list, index as u32);
                self.brief_plain(item)
            }),
            Some(object) => object_of(self.len(object) as usize),
            None if val.tag() == Tag::LAZY => self.brief_def(val.as_def()),
            None => self.brief_plain(val),
        }
    }

    fn brief_def(&mut self, def: DefId) -> String {
        let len = self.defs.store.len(def) as usize;
        if !self.defs.store[def].flags.has(DefFlags::LIST) {
            return object_of(len);
        }
        list_of(len, |index| {
            let item = self.defs.member_or_fault(def, index as u32);
            self.brief_plain(item)
        })
    }
}
