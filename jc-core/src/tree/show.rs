//! Values and objects as text, for scripts and for messages.

use std::borrow::Cow;
use std::fmt::Write;

use super::{Flags, NodeId, Tree};
use crate::native::NativeRef;
use crate::{Route, Tag, Val, Value};

impl Tree {
    /// Adds `val` to `out` as `concat` shows it.
    pub fn show(&self, val: Val, out: &mut String) {
        let [x, y, z] = val.lanes();
        // Writing to a string cannot fail.
        let _ = match val.tag() {
            Tag::BOOL => write!(out, "{}", val.is_true()),
            Tag::INT => write!(out, "{}", val.as_int()),
            // Adding zero turns negative zero into zero.
            Tag::FLOAT => write!(out, "{}", val.as_float() + 0.0),
            Tag::V2 => write!(out, "=v2 {} {}", x + 0.0, y + 0.0),
            Tag::V3 => write!(out, "=v3 {} {} {}", x + 0.0, y + 0.0, z + 0.0),
            Tag::TEXT | Tag::STRING => out.write_str(self.text(val).unwrap_or_default()),
            Tag::METHOD => out.write_str("=fn"),
            Tag::OBJECT | Tag::STRONG => match self.path(val.as_node()) {
                Some(path) => write!(out, "=p -r {path}"),
                None => write!(out, "({})", self.describe(val.as_node())),
            },
            _ => match self.native_ref(val) {
                Some(native) => {
                    write!(out, "={}", native.info.name()).ok();
                    self.native_words(native).iter().try_for_each(|word| write!(out, " {word}"))
                }
                None => out.write_str("null"),
            },
        };
    }

    /// The words of a native value's string form: its type's own, or else its fields.
    pub(super) fn native_words(&self, native: NativeRef<'_>) -> Vec<String> {
        let word = |index| match native.field(index) {
            Value::String(text) => text,
            // A 32-bit field would otherwise show digits that it does not have.
            Value::Float(float) if native.info.fields()[index].is_f32 => (float as f32).to_string(),
            plain => {
                let mut word = String::new();
                self.show(plain.to_inert().unwrap_or_default(), &mut word);
                word
            }
        };
        match native.words() {
            Some(words) => Vec::from_iter((!words.is_empty()).then_some(words)),
            None => (0..native.info.fields().len()).map(word).collect(),
        }
    }

    /// The outermost object around `node`, and the names that lead from there to it, as a path writes them.
    pub(super) fn names_to(&self, node: NodeId) -> (NodeId, Vec<String>) {
        let name = |loc| self.name_in_path(loc);
        let mut names: Vec<String> = self.outwards(node).filter_map(|node| self.loc_of(node)).map(name).collect();
        names.reverse();
        (self.outwards(node).last().unwrap_or(node), names)
    }

    /// The name or index of a slot, as a path spells it.
    pub(super) fn name_in_path(&self, loc: super::Loc) -> String {
        match self.name_at(loc) {
            index if index.tag() == Tag::INT => index.as_int().to_string(),
            name => Route::escape(self.text(name).unwrap_or_default()).into_owned(),
        }
    }

    /// The path from `ROOT` to `node`, if it is in the tree.
    pub fn path(&self, node: NodeId) -> Option<String> {
        let (top, names) = self.names_to(node);
        (top == NodeId::ROOT).then(|| ["ROOT".to_owned()].into_iter().chain(names).collect::<Vec<_>>().join("/"))
    }

    /// What messages call `node`.
    pub fn describe(&self, node: NodeId) -> Cow<'static, str> {
        let is_list = self[node].flags.has(Flags::LIST);
        match self.path(node) {
            Some(path) if path.starts_with("ROOT/DOCS") => path["ROOT/".len()..].to_owned().into(),
            Some(path) => path.into(),
            None if self[node].flags.has(Flags::REMOVED) => {
                if is_list { "a removed list" } else { "a removed object" }.into()
            }
            None => if is_list { "a list outside the tree" } else { "an object outside the tree" }.into(),
        }
    }
}
