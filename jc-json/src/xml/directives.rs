//! The attributes that begin with `jc:`, which say what XML by itself cannot.

use std::collections::HashSet;

use jc_core::SyntaxError;

use super::elements::{Attribute, Element};
use super::text::Text;
use super::{fault, shown, written};

const PREFIX: &str = "jc:";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Type {
    List,
    String,
    Null,
}

#[derive(Default)]
pub(super) struct Directives {
    pub form: Option<Text>,
    pub name: Option<Text>,
    pub of_type: Option<Type>,
    /// The element is an item of a list, even if it is the only one of its name.
    pub is_item: bool,
    /// The other attributes, each with whether it is a string whatever it looks like.
    pub members: Vec<(Attribute, bool)>,
}

/// Whether an attribute is only there for XML's own tools.
fn is_for_tools(name: &str) -> bool {
    matches!(name, "xmlns" | "xsi:schemaLocation" | "xsi:noNamespaceSchemaLocation") || name.starts_with("xmlns:")
}

impl Directives {
    pub fn of(file: &str, element: &Element) -> Result<Self, SyntaxError> {
        if written(file, element.name).starts_with(PREFIX) {
            return Err(fault("`jc:` is only for attributes", "give the element another name", element.name));
        }
        let (mut all, mut strings) = (Self::default(), None);
        for attribute in &element.attributes {
            let name = written(file, attribute.name);
            let Some(directive) = name.strip_prefix(PREFIX) else {
                all.members.extend((!is_for_tools(name)).then_some((*attribute, false)));
                continue;
            };
            let text = Text::of_attribute(file, attribute.value)?;
            let wrong = |help| Err(fault(format!("`{name}` cannot be `{}`", shown(&text.value)), help, text.span));
            match (directive, &*text.value) {
                ("form", form) if form.starts_with(char::is_alphabetic) => all.form = Some(text),
                ("form", _) => return wrong("it begins with the form's name, and has no `=`"),
                ("name", _) => all.name = Some(text),
                ("type", "list") => all.of_type = Some(Type::List),
                ("type", "string") => all.of_type = Some(Type::String),
                ("type", "null") => all.of_type = Some(Type::Null),
                ("type", _) => return wrong("it is `list`, `string` or `null`"),
                ("item", flag @ ("true" | "false")) => all.is_item = flag == "true",
                ("item", _) => return wrong("it is `true` or `false`"),
                ("strings", _) => strings = Some(text),
                _ => {
                    let help = "there are `jc:form`, `jc:item`, `jc:name`, `jc:strings` and `jc:type`";
                    return Err(fault(format!("`{}` is not known", shown(name)), help, attribute.name));
                }
            }
        }
        strings.iter().try_for_each(|names| all.mark_strings(file, names)).map(|()| all)
    }

    fn mark_strings(&mut self, file: &str, names: &Text) -> Result<(), SyntaxError> {
        let mut left: HashSet<&str> = names.value.split_whitespace().collect();
        for (attribute, is_string) in &mut self.members {
            *is_string = left.remove(written(file, attribute.name));
        }
        match names.value.split_whitespace().find(|name| left.contains(name)) {
            Some(name) => {
                let message = format!("`{}` is not an attribute of this element", shown(name));
                Err(fault(message, "`jc:strings` has names of attributes, with spaces between them", names.span))
            }
            None => Ok(()),
        }
    }
}
