//! A list while its layers are applied, and the form `items`, which finds items in it by name.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::fold::At;
use super::form::{FormUse, Written};
use super::{Defs, Halt, Layer, PlaceStep, Site, Spot};
use crate::{Error, Key, Step, Tag, nearest};

/// One item's layers, from the bottom.
type Item = SmallVec<[Layer; 1]>;

#[derive(Clone, Default)]
pub(super) struct Items {
    /// One that has been unset has no layers, so that the others keep their positions.
    all: Vec<Item>,
    /// One for each field that a layer has gone by. With these, a layer costs only as much as it changes.
    indices: Vec<Index>,
}

/// The positions of the items, by what they have at one field.
#[derive(Clone, Default)]
struct Index {
    field: Key,
    /// For each item but those that have been appended since.
    names: Vec<Option<Name>>,
    positions: HashMap<Key, SmallVec<[usize; 1]>>,
    /// The items whose names may have changed.
    stale: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Name {
    key: Key,
    /// It is no form, and so does not depend on the item's other members.
    is_plain: bool,
}

impl Items {
    pub fn iter(&self) -> impl Iterator<Item = &[Layer]> {
        self.all.iter().filter(|item| !item.is_empty()).map(|item| &item[..])
    }
}

impl FromIterator<Item> for Items {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self { all: items.into_iter().collect(), indices: Vec::new() }
    }
}

impl Extend<Item> for Items {
    fn extend<I: IntoIterator<Item = Item>>(&mut self, items: I) {
        self.all.extend(items);
    }
}

impl Defs {
    pub(super) fn lay_over_items(
        &mut self,
        items: &mut Items,
        form: &FormUse,
        layer: Layer,
        at: &At,
    ) -> Result<(), Halt> {
        let raw =
            form.object.ok_or_else(|| self.misuse(form, "is written as an object: {\"=\": \"items FIELD\", …}"))?;
        let field = Some(form.words().trim_end()).filter(|field| !field.is_empty()).unwrap_or("_ID");
        let by = self.index_by(items, Key::new(field), at)?;
        let members = self.raw_members(raw);
        self.check_allow(raw);
        if self.has_includes(raw) {
            return Err(self.misuse(form, "cannot have includes").into());
        }
        for (key, site) in members {
            let Some(&[position]) = items.indices[by].positions.get(&key).map(SmallVec::as_slice) else {
                let error = self.not_one_item(items, field, key, at)?;
                return Err(self.at(Spot::key(site), error).into());
            };
            let top = Layer { site, home: self.place(layer.home, PlaceStep::Written(site)), loose: layer.loose };
            let item = &mut items.all[position];
            item.push(top);
            if self.is_unset(top, item.len() as u32) {
                item.clear();
            }
            for index in &mut items.indices {
                let is_plain = index.names.get(position).copied().flatten().is_some_and(|name| name.is_plain);
                if !(is_plain && self.leaves_alone(site, index.field)) {
                    index.stale.push(position);
                }
            }
        }
        Ok(())
    }

    /// Whether the layer at `site` merges with an object, and has no say in its member `field`.
    fn leaves_alone(&mut self, site: Site, field: Key) -> bool {
        matches!(self.classify(site), Written::Object(raw) if !self.has_includes(raw) && self.site_in(site, field).is_none())
    }

    /// Brings the index for `field` up to date, and returns which one it is.
    fn index_by(&mut self, Items { all, indices }: &mut Items, field: Key, at: &At) -> Result<usize, Halt> {
        let by = indices.iter().position(|index| index.field == field).unwrap_or_else(|| {
            indices.push(Index { field, ..Index::default() });
            indices.len() - 1
        });
        let Index { names, positions, stale, .. } = &mut indices[by];
        stale.extend(names.len()..all.len());
        names.resize(all.len(), None);
        for position in stale.drain(..) {
            let name = self.item_name(&all[position], field, at)?;
            let name = name.map(|(name, is_plain)| Name { key: Key::new(&name), is_plain });
            if let Some(old) = std::mem::replace(&mut names[position], name) {
                positions.entry(old.key).or_default().retain(|other| *other != position);
            }
            name.into_iter().for_each(|name| positions.entry(name.key).or_default().push(position));
        }
        Ok(by)
    }

    /// The error for a name that no item has, or that several have.
    fn not_one_item(&mut self, items: &Items, field: &str, key: Key, at: &At) -> Result<Error, Halt> {
        let mut names = Vec::new();
        for item in items.iter() {
            names.extend(self.item_name(item, Key::new(field), at)?.map(|(name, _)| name));
        }
        let name = self.name(key).unwrap_or_default();
        Ok(match names.iter().filter(|other| *other == name).count() {
            0 => {
                let error = Error::content(format!("no item of the list beneath has the `{field}` `{name}`"));
                nearest(error, name, names.iter().map(String::as_str)).excused_in_mixin()
            }
            several => Error::content(format!("{several} items have the `{field}` `{name}`")),
        })
    }

    /// The text or the int that an item has at `field`, and whether it is written plainly.
    fn item_name(&mut self, item: &[Layer], field: Key, at: &At) -> Result<Option<(String, bool)>, Halt> {
        if item.is_empty() {
            return Ok(None);
        }
        let (val, _) = self.preview(item, at)?;
        let slot = (val.tag() == Tag::LAZY).then(|| self.slot(&self.store[val.as_def()], Step::member(field)));
        let Some(slot) = slot.flatten() else { return Ok(None) };
        let is_plain = self.store.row(val.as_def())[slot as usize].tag() < Tag::PENDING;
        let name = self.member(val.as_def(), slot)?;
        Ok(match name.tag() {
            Tag::TEXT => Some((self.store.text(name).to_owned(), is_plain)),
            Tag::INT => Some((name.as_int().to_string(), is_plain)),
            _ => None,
        })
    }
}
