//! Numbering values, so that comparing two of any size is comparing two numbers.

use std::collections::HashMap;

use jc_core::{Data, Node, Tag};

/// A value with its number. Two have the same one if they are written alike: 1 is not 1.0, and order counts.
pub(super) struct Outline<'a> {
    pub node: &'a Node,
    /// Empty, unless it is a member.
    pub name: &'a str,
    pub number: u32,
    /// About how long it is when it is written with no spaces.
    pub bytes: usize,
    pub inner: Vec<Outline<'a>>,
}

#[derive(PartialEq, Eq, Hash)]
enum Content<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(u64),
    Text(&'a str),
    List(Vec<u32>),
    Object(Vec<(&'a str, u32)>),
}

#[derive(Default)]
pub(super) struct Numbers<'a>(HashMap<Content<'a>, u32>);

impl<'a> Numbers<'a> {
    pub fn outline(&mut self, name: &'a str, node: &'a Node) -> Outline<'a> {
        let inner: Vec<Outline<'a>> = match &node.data {
            Data::List(items) => items.iter().map(|item| self.outline("", item)).collect(),
            Data::Object(members) => members.iter().map(|(name, member)| self.outline(name, member)).collect(),
            Data::Scalar(_) | Data::Text(_) => Vec::new(),
        };
        let (content, own) = match &node.data {
            Data::Scalar(val) => match val.tag() {
                Tag::BOOL => (Content::Bool(val.is_true()), 4),
                Tag::INT => (Content::Int(val.as_int()), val.as_int().unsigned_abs().max(1).ilog10() as usize + 1),
                Tag::FLOAT => (Content::Float(val.as_float().to_bits()), 6),
                _ => (Content::Null, 4),
            },
            Data::Text(text) => (Content::Text(text), text.len() + 2),
            Data::List(_) => (Content::List(inner.iter().map(|item| item.number).collect()), 2),
            Data::Object(_) => (
                Content::Object(inner.iter().map(|member| (member.name, member.number)).collect()),
                2 + 3 * inner.len(),
            ),
        };
        let (next, bytes) =
            (self.0.len() as u32, inner.iter().map(|inner| inner.name.len() + inner.bytes + 1).sum::<usize>());
        Outline { node, name, number: *self.0.entry(content).or_insert(next), bytes: own + bytes, inner }
    }
}
