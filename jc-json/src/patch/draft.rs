//! A value while it is being patched. Only the lists and objects that a path goes into are opened up.

use jc_core::{Data, Node, Span, Val};

use super::rows::{Items, Members};

pub(super) enum Body {
    Closed(Data),
    List(Box<Items<Draft>>),
    Object(Box<Members<Draft>>),
}

pub(super) struct Draft {
    pub body: Body,
    span: Span,
    pub key: Span,
}

impl From<Node> for Draft {
    fn from(Node { data, span, key }: Node) -> Self {
        Self { body: Body::Closed(data), span, key }
    }
}

impl Draft {
    /// Leaves null in its place.
    pub fn take(&mut self) -> Node {
        let data = match std::mem::replace(&mut self.body, Body::Closed(Data::Scalar(Val::NULL))) {
            Body::Closed(data) => data,
            Body::List(items) => Data::List(items.into_items().map(|mut item| item.take()).collect()),
            Body::Object(members) => {
                Data::Object(members.into_members().map(|(name, mut member)| (name, member.take())).collect())
            }
        };
        Node { data, span: self.span, key: self.key }
    }

    /// What `look` makes of the value.
    pub fn with_node<T>(&mut self, look: impl FnOnce(&Node) -> T) -> T {
        let node = self.take();
        let seen = look(&node);
        *self = node.into();
        seen
    }

    /// The key stays where it is written.
    pub fn set(&mut self, node: Node) {
        *self = Node { key: self.key, ..node }.into();
    }

    /// Opens it up, if it is a closed list or object. Returns how many values that moved.
    pub fn open(&mut self) -> usize {
        let (len, body) = match &mut self.body {
            Body::Closed(Data::List(items)) => {
                (items.len(), Body::List(Items::new(items.drain(..).map(Self::from).collect()).into()))
            }
            Body::Closed(Data::Object(members)) => {
                let members = members.drain(..).map(|(name, member)| (name, member.into()));
                (members.len(), Body::Object(Members::new(members).into()))
            }
            _ => return 0,
        };
        self.body = body;
        len
    }
}
