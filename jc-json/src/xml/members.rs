//! From elements to objects, lists and plain values.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use jc_core::{Builder, Span, SyntaxError, Val};

use super::directives::{Directives, Type};
use super::elements::Element;
use super::text::Text;
use super::{fault, scalar, shown, written};

/// The member that has the text of an element with attributes.
const TEXT: &str = "text";
/// A program that writes one doubtful value writes thousands.
const MOST_WARNINGS: usize = 100;

type Result<T = ()> = std::result::Result<T, SyntaxError>;

/// What is left to give to the builder.
enum Step<'a> {
    Key(Cow<'a, str>, Span),
    /// An element, and whether it is the first item of a plain list.
    Element(usize, bool),
    List(Vec<usize>, Span),
    End(Span),
}

/// The children that are one member.
struct Group<'a> {
    name: Cow<'a, str>,
    items: Vec<usize>,
    is_list: bool,
}

struct Sender<'a, 'b, 'c> {
    file: &'a str,
    elements: &'a [Element],
    builder: &'b mut Builder<'c>,
    /// The next is the last.
    steps: Vec<Step<'a>>,
    warnings: usize,
}

pub(super) fn send(file: &str, elements: &[Element], builder: &mut Builder<'_>) -> Result {
    let mut sender = Sender { file, elements, builder, steps: vec![Step::Element(0, false)], warnings: 0 };
    sender.refuse_naming(0, "the root element")?;
    while let Some(step) = sender.steps.pop() {
        match step {
            Step::Key(name, at) => sender.builder.key(&name, at)?,
            Step::Element(index, is_first) => sender.element(&elements[index], is_first)?,
            Step::List(items, at) => sender.list(&items, None, at)?,
            Step::End(at) => sender.builder.end(at)?,
        }
    }
    Ok(())
}

impl<'a> Sender<'a, '_, '_> {
    /// Fails if an element that is no member says what member it is.
    fn refuse_naming(&self, index: usize, what: &str) -> Result {
        let Directives { name, is_item, .. } = Directives::of(self.file, &self.elements[index])?;
        match name.is_some() || is_item {
            true => {
                let message = format!("{what} cannot have `jc:name` or `jc:item`");
                Err(fault(message, "an element with `jc:type=\"list\"` is a list itself", self.elements[index].name))
            }
            false => Ok(()),
        }
    }

    fn element(&mut self, element: &Element, is_first: bool) -> Result {
        let (own, at) = (Directives::of(self.file, element)?, element.name);
        let text = Text::of_element(self.file, &element.text, own.of_type == Some(Type::String))?;
        let (has_children, has_attributes) = (!element.children.is_empty(), !own.members.is_empty());
        let misfit = |message| Err(SyntaxError::new(message, at));
        match (own.of_type, text) {
            (Some(Type::Null), None) if !has_children && !has_attributes && own.form.is_none() => {
                self.builder.scalar(Val::NULL, at);
                Ok(())
            }
            (Some(Type::Null), _) => misfit("an element of type `null` has no form, attributes, children or text"),
            (Some(Type::String), _) if has_children => misfit("an element of type `string` has no children"),
            (_, Some(text)) if has_children => {
                Err(fault("an element has text or children, but not both", "put the text in a child", text.span))
            }
            (Some(Type::List), None) if !has_attributes => {
                element.children.iter().try_for_each(|child| self.refuse_naming(*child, "an item of a list"))?;
                self.list(&element.children, own.form.as_ref(), at)
            }
            (Some(Type::List), _) => {
                misfit("an element of type `list` has a child for each item, and no attributes or text")
            }
            (None, None) => self.object(element, &own, None),
            (of_type, text) => {
                let text = text.unwrap_or_else(|| Text::empty(at));
                let is_string = of_type.is_some() || text.is_literal;
                match &own.form {
                    _ if has_attributes => self.object(element, &own, Some((&text, is_string))),
                    Some(form) => {
                        self.builder.begin(true, at)?;
                        form.send("=", self.builder);
                        text.send("", self.builder);
                        self.builder.end(at)
                    }
                    None => self.value(&text, is_string, is_first),
                }
            }
        }
    }

    fn list(&mut self, items: &[usize], form: Option<&Text>, at: Span) -> Result {
        self.builder.begin(true, at)?;
        form.into_iter().for_each(|form| form.send("=", self.builder));
        self.steps.push(Step::End(at));
        let step = |(position, item): (usize, &usize)| Step::Element(*item, position == 0 && form.is_none());
        self.steps.extend(items.iter().enumerate().rev().map(step));
        Ok(())
    }

    fn object(&mut self, element: &Element, own: &Directives, text: Option<(&Text, bool)>) -> Result {
        self.builder.begin(false, element.name)?;
        if let Some(form) = &own.form {
            self.builder.key("=", form.span)?;
            form.send("", self.builder);
        }
        for (attribute, is_string) in &own.members {
            let name = written(self.file, attribute.name);
            if name == TEXT && text.is_some() {
                let message = "the element's text is its member `text`, and so is this attribute";
                return Err(fault(message, "rename the attribute", attribute.name));
            }
            self.builder.key(name, attribute.name)?;
            self.value(&Text::of_attribute(self.file, attribute.value)?, *is_string, false)?;
        }
        if let Some((text, is_string)) = text {
            self.builder.key(TEXT, text.span)?;
            self.value(text, is_string, false)?;
        }
        self.steps.push(Step::End(element.name));
        for Group { name, items, is_list } in self.groups(element, own)?.into_iter().rev() {
            let at = self.elements[items[0]].name;
            self.steps.push(if is_list { Step::List(items, at) } else { Step::Element(items[0], false) });
            self.steps.push(Step::Key(name, at));
        }
        Ok(())
    }

    /// The children by name, in the order of the first of each.
    fn groups(&self, element: &Element, own: &Directives) -> Result<Vec<Group<'a>>> {
        let mut groups: Vec<Group<'a>> = Vec::new();
        if element.children.is_empty() {
            return Ok(groups);
        }
        let attributes = own.members.iter().map(|(attribute, _)| written(self.file, attribute.name));
        let taken = attributes.chain(own.form.as_ref().map(|_| "="));
        let mut places: HashMap<Cow<'a, str>, Option<usize>> = taken.map(|name| (name.into(), None)).collect();
        for &index in &element.children {
            let child = &self.elements[index];
            let Directives { name, is_item, .. } = Directives::of(self.file, child)?;
            let name = name.map_or(written(self.file, child.name).into(), |name| Cow::Owned(name.value));
            match places.entry(name.clone()) {
                Entry::Vacant(place) => {
                    place.insert(Some(groups.len()));
                    groups.push(Group { name, items: vec![index], is_list: is_item });
                }
                Entry::Occupied(place) => {
                    let clash = || format!("`{}` is both an attribute and a child", shown(&name));
                    let place = place.get().ok_or_else(|| fault(clash(), "rename one of them", child.name))?;
                    groups[place].items.push(index);
                    groups[place].is_list = true;
                }
            }
        }
        Ok(groups)
    }

    fn value(&mut self, text: &Text, is_string: bool, is_first: bool) -> Result {
        let is_form = jc_core::is_form(&text.value);
        // A list that began with a form would be that form, so the form gets a list of its own.
        if is_form && (is_string || is_first) {
            self.builder.begin(true, text.span)?;
            if is_string {
                self.builder.string("=raw", text.span);
            }
            text.send("", self.builder);
            return self.builder.end(text.span);
        }
        let reading = (!is_string).then(|| scalar::read(&text.value));
        if let Some(doubt) = reading.as_ref().and_then(|reading| reading.doubt) {
            self.doubt(text, doubt);
        }
        match reading.and_then(|reading| reading.val) {
            Some(val) => self.builder.scalar(val, text.span),
            None => text.send("", self.builder),
        }
        Ok(())
    }

    fn doubt(&mut self, text: &Text, doubt: &str) {
        self.warnings += 1;
        if self.warnings <= MOST_WARNINGS {
            let last = if self.warnings == MOST_WARNINGS { "; this file gets no more such warnings" } else { "" };
            let help = "if it is text, name the attribute in `jc:strings`, or give the element `jc:type=\"string\"`";
            self.builder.warn(
                jc_core::Lint::XmlValue,
                fault(format!("`{}` {doubt}{last}", shown(text.value.trim())), help, text.span),
            );
        }
    }
}
