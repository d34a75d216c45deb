//! Reading a patch's operations.

use jc_core::{Data, Error, ErrorKind, Node, Route, Span, Tag, nearest};

use super::FOLLOWS;

const NAMES: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

/// An error, and where in the patch it belongs.
pub(super) type Fault = (Span, Error);

pub(super) fn fault(span: Span, message: impl Into<String>) -> Fault {
    (span, Error::new(ErrorKind::Content, message))
}

pub(super) fn helped((span, error): Fault, help: impl Into<String>) -> Fault {
    (span, error.with_help(help))
}

/// An RFC 6901 path.
pub(super) struct Pointer {
    pub names: Vec<String>,
    pub span: Span,
}

impl Pointer {
    fn parse(node: &Node) -> Result<Self, Fault> {
        let (span, text) = (node.span, node.text().ok_or_else(|| fault(node.span, "a path has to be a string"))?);
        if !text.is_empty() && !text.starts_with('/') {
            return Err(helped(fault(span, "a path in a patch begins with `/`"), "the whole file is \"\""));
        }
        let stray = |_| helped(fault(span, "this path has a stray `~`"), "write `~0` for `~`, and `~1` for `/`");
        let names = text.split('/').skip(1).map(|name| jc_core::Route::unescape(name).map(String::from));
        Ok(Self { names: names.collect::<Result<_, _>>().map_err(stray)?, span })
    }

    /// What messages call the value that the first `len` names lead to.
    pub fn shown(&self, len: usize) -> String {
        let path: String = self.names[..len].iter().map(|name| format!("/{}", Route::escape(name))).collect();
        if len == 0 { "the file".to_owned() } else { format!("`{path}`") }
    }
}

/// Where in its object a member goes.
pub(super) enum Position {
    /// Where it is, or last if it is new.
    Usual,
    First,
    /// Last, if there is no member of this name: another mod may have taken it away.
    After(String),
}

pub(super) enum Action {
    Add(Node),
    Remove,
    Replace(Node),
    Move(Pointer),
    Copy(Pointer),
    Test(Node),
}

pub(super) struct Operation {
    pub name: &'static str,
    pub action: Action,
    pub path: Pointer,
    pub position: Position,
    pub span: Span,
}

impl Operation {
    pub fn all_of(patch: Node) -> Result<Vec<Self>, Fault> {
        let Data::List(operations) = patch.data else {
            let help = r#"write [{ "op": "replace", "path": "/hp", "value": 3 }, …]"#;
            return Err(helped(fault(patch.span, "a patch is a list of operations"), help));
        };
        operations.into_iter().map(Self::parse).collect()
    }

    fn parse(Node { data, span, .. }: Node) -> Result<Self, Fault> {
        let Data::Object(mut members) = data else { return Err(fault(span, "an operation has to be an object")) };
        let mut take = |key: &str| {
            let index = members.iter().position(|(name, _)| name == key);
            index
                .map(|index| members.swap_remove(index).1)
                .ok_or_else(|| fault(span, format!("this operation has no `{key}`")))
        };
        let op = take("op")?;
        let name = NAMES.into_iter().find(|name| op.text() == Some(name)).ok_or_else(|| {
            let (span, error) =
                helped(fault(op.span, "this is not an operation"), format!("write one of {}", NAMES.join(", ")));
            (span, nearest(error, op.text().unwrap_or_default(), NAMES))
        })?;
        let path = Pointer::parse(&take("path")?)?;
        let action = match name {
            "add" => Action::Add(take("value")?),
            "remove" => Action::Remove,
            "replace" => Action::Replace(take("value")?),
            "move" => Action::Move(Pointer::parse(&take("from")?)?),
            "copy" => Action::Copy(Pointer::parse(&take("from")?)?),
            _ => Action::Test(take("value")?),
        };
        let position = match take(FOLLOWS).map(|node| node.data) {
            Ok(Data::Text(name)) => Position::After(name),
            Ok(Data::Scalar(val)) if val.tag() == Tag::NULL => Position::First,
            _ => Position::Usual,
        };
        Ok(Self { name, action, path, position, span })
    }
}
