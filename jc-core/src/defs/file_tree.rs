//! A file as a tree that can be changed, with the position of each value. Patches and comparisons work on this.

use std::sync::Arc;

use hashbrown::HashMap;

use super::builder::Spans;
use super::text::Texts;
use super::{Builder, DefFlags, Parser, Site, Span, Store, SyntaxError};
use crate::{Error, Limits, Location, Result, Tag, Val, Visitor};

/// A value as it is written: a form is only a string, a list or an object.
#[derive(Clone, Debug)]
pub enum Data {
    /// Null, a bool or a number.
    Scalar(Val),
    /// A string.
    Text(String),
    /// A list.
    List(Vec<Node>),
    /// Members in the order written. Their names differ.
    Object(Vec<(String, Node)>),
}

/// A value and its place.
#[derive(Clone, Debug)]
pub struct Node {
    /// The value.
    pub data: Data,
    /// Where it is written.
    pub span: Span,
    /// Where its key is written. For an item, where it was first written, which tells it from the other items.
    pub key: Span,
}

/// A file's value, and the texts that its spans are in.
pub struct FileTree {
    /// The value.
    pub root: Node,
    /// What looks like a mistake in the texts.
    pub warnings: Vec<Error>,
    pub(super) texts: Texts,
}

/// Applies the patch with this label and text, and tells of each change. After a failure, only the places are of use.
pub type Patcher = fn(&mut FileTree, (String, Arc<String>), &Limits, &mut dyn FnMut(Touch<'_>)) -> Result<()>;

/// One step of the way to a value.
#[derive(Clone, Debug)]
pub enum Turn {
    /// To a member.
    Member(String),
    /// To an item.
    Item {
        /// Its index at the time.
        index: usize,
        /// The start of its [`Node::key`], which stays the same while items come and go.
        id: u32,
    },
}

/// What a patch does to a value.
#[derive(Clone, Copy)]
pub enum Effect<'a> {
    /// It is now this.
    Set(&'a Node),
    /// It is gone.
    Remove,
    /// It is a new item, and those from its index on have moved up.
    Insert,
}

/// One change that a patch has made.
pub struct Touch<'a> {
    /// The way to the value.
    pub way: &'a [Turn],
    /// What happened to it.
    pub effect: Effect<'a>,
    /// Where the operation is written.
    pub span: Span,
}

impl FileTree {
    /// Reads the text of the file that messages call `label`.
    pub fn read(label: String, text: Arc<String>, parser: Parser, limits: &Limits) -> Result<Self> {
        let root = Node { data: Data::Scalar(Val::NULL), span: Span::default(), key: Span::default() };
        let mut document = Self { root, warnings: Vec::new(), texts: Texts::new(label, text.clone()) };
        document.root = document.parse(&text, 0, parser, limits)?;
        Ok(document)
    }

    /// Reads another text, whose values may then become part of this document.
    pub fn attach(&mut self, label: String, text: Arc<String>, parser: Parser, limits: &Limits) -> Result<Node> {
        let base = self.texts.add(label, text.clone())?;
        self.parse(&text, base, parser, limits)
    }

    fn parse(&mut self, text: &str, base: u32, parser: Parser, limits: &Limits) -> Result<Node> {
        let moved = |span: Span| Span { start: span.start.saturating_add(base), end: span.end.saturating_add(base) };
        let placed = |error: SyntaxError| self.texts.error(SyntaxError { span: moved(error.span), ..error });
        let mut store = Store::default();
        let mut builder = Builder::new(&mut store, limits, false, true);
        let parsed = parser(text, &mut builder);
        let mut built = builder.finish(parsed).map_err(placed)?;
        if store.vals.len().saturating_mul(size_of::<(String, Node)>()) > limits.memory_bytes {
            return Err(self.at(moved(Span::default()), limits.memory_error()));
        }
        self.warnings.extend(built.warnings.into_iter().map(|(lint, warning)| placed(warning).into_lint(lint)));
        built.spans.iter_mut().for_each(|spans| *spans = Spans { key: moved(spans.key), value: moved(spans.value) });
        Ok(Node::stored(&store, &built.spans, built.root, false))
    }

    pub(super) fn location(&self, span: Span) -> Location {
        self.texts.location(span)
    }

    /// `error`, placed at `span`.
    pub fn at(&self, span: Span, error: Error) -> Error {
        error.located(Some(self.location(span)))
    }
}

impl Node {
    fn stored(store: &Store, spans: &[Spans], site: Site, is_member: bool) -> Self {
        let (val, Spans { key, value }) = (store[site], spans[site.0 as usize]);
        let data = match val.tag() {
            Tag::TEXT => Data::Text(store.text(val).to_owned()),
            Tag::LAZY => {
                let def = store[val.as_def()];
                let is_list = def.flags.has(DefFlags::LIST);
                let sites = (def.row..def.row + store.len(val.as_def())).map(Site);
                let nodes = sites.map(|site| Self::stored(store, spans, site, !is_list));
                match is_list {
                    true => Data::List(nodes.collect()),
                    false => Data::Object(store.names(def.shape).map(str::to_owned).zip(nodes).collect()),
                }
            }
            _ => Data::Scalar(val),
        };
        Self { data, span: value, key: if is_member { key } else { value } }
    }

    pub(super) fn build(&self, builder: &mut Builder<'_>) -> Result<(), SyntaxError> {
        match &self.data {
            Data::Scalar(val) => builder.scalar(*val, self.span),
            Data::Text(text) => builder.string(text, self.span),
            Data::List(items) => {
                builder.begin(true, self.span)?;
                items.iter().try_for_each(|item| item.build(builder))?;
                builder.end(self.span)?;
            }
            Data::Object(members) => {
                builder.begin(false, self.span)?;
                for (name, member) in members {
                    builder.key(name, member.key).and_then(|()| member.build(builder))?;
                }
                builder.end(self.span)?;
            }
        }
        Ok(())
    }

    /// Gives the value to `out`.
    pub fn send(&self, out: &mut dyn Visitor) {
        match &self.data {
            Data::Scalar(val) => out.scalar(*val),
            Data::Text(text) => out.string(text),
            Data::List(items) => {
                out.begin(true);
                items.iter().for_each(|item| item.send(out));
                out.end(true);
            }
            Data::Object(members) => {
                out.begin(false);
                for (name, member) in members {
                    out.key(name);
                    member.send(out);
                }
                out.end(false);
            }
        }
    }

    /// The string, if it is one.
    pub fn text(&self) -> Option<&str> {
        if let Data::Text(text) = &self.data { Some(text) } else { None }
    }

    /// The member with this name, if it is an object that has one. This searches.
    pub fn member(&self, wanted: &str) -> Option<&Self> {
        let Data::Object(members) = &self.data else { return None };
        members.iter().find(|(name, _)| name == wanted).map(|(_, member)| member)
    }

    /// Equality as RFC 6902 has it: 1 is 1.0, and the order of members does not count.
    pub fn equals(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Scalar(a), Data::Scalar(b)) => match (a.tag(), b.tag()) {
                (Tag::INT | Tag::FLOAT, _) => a.is_same_number(*b),
                (Tag::NULL, Tag::NULL) => true,
                (x, y) => x == y && a.as_int() == b.as_int(),
            },
            (Data::Text(a), Data::Text(b)) => a == b,
            (Data::List(a), Data::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.equals(b)),
            (Data::Object(a), Data::Object(b)) if a.len() == b.len() => {
                let b: HashMap<&str, &Self> = b.iter().map(|(name, member)| (name.as_str(), member)).collect();
                a.iter().all(|(name, a)| b.get(name.as_str()).is_some_and(|b| a.equals(b)))
            }
            _ => false,
        }
    }
}
