//! A list as its items' layers, and the forms that change one.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use super::fold::{At, Beneath};
use super::form::{FormUse, Handler};
use super::items::Items;
use super::{DefFlags, DefId, Defs, Halt, Layer, PlaceId, PlaceStep, Resolved, Site};
use crate::{Key, Result, Step, Tag, Val};

impl Defs {
    pub(super) fn list_as_written(&mut self, raw: DefId, layer: Layer) -> Beneath {
        if !self.store[raw].flags.has(DefFlags::ACTIVE) {
            return Beneath::Value(Val::lazy(raw));
        }
        let sites = (self.store[raw].row..).take(self.store.len(raw) as usize).map(Site);
        Beneath::List(sites.map(|site| smallvec![self.item(site, layer)]).collect())
    }

    /// The layer for the item at `site` of the list, or the form, that `list` is.
    pub(super) fn item(&mut self, site: Site, list: Layer) -> Layer {
        let home = if self.is_active(site) { self.place(list.home, PlaceStep::Written(site)) } else { list.home };
        Layer { site, home, loose: list.loose }
    }

    pub(super) fn is_active(&self, site: Site) -> bool {
        let val = self.store[site];
        val.tag() == Tag::FORM || val.tag() == Tag::LAZY && self.store[val.as_def()].flags.has(DefFlags::ACTIVE)
    }

    pub(super) fn item_layers(&self, def: DefId, index: u32) -> &[Layer] {
        let Some(Resolved { layers, ends, .. }) = self.resolved(def) else { return &[] };
        let start = index.checked_sub(1).map_or(0, |before| ends[before as usize]);
        &layers[start as usize..ends[index as usize] as usize]
    }

    /// The layers of an item of the list `def`, which may be raw.
    pub(crate) fn layers_of_item(&self, def: DefId, index: u32) -> SmallVec<[Layer; 1]> {
        match self.resolved(def) {
            Some(_) => self.item_layers(def, index).into(),
            None => smallvec![Layer::homeless(Site(self.store[def].row + index))],
        }
    }

    pub(super) fn items_of(&self, def: DefId) -> Items {
        (0..self.store.len(def)).map(|index| self.layers_of_item(def, index)).collect()
    }

    pub(super) fn build_list(&mut self, items: Items, site: Site, at: &At) -> Result<Val> {
        let (mut layers, mut ends, mut row) = (Vec::new(), Vec::new(), Vec::new());
        for (index, item) in (0..).zip(items.iter()) {
            for layer in item {
                let home = &self.places[layer.home];
                if home.step == PlaceStep::Written(layer.site)
                    && home.parent.is_some_and(|list| self.is_same_place(list, at.place))
                {
                    self.item_indices.insert(layer.site, index);
                }
            }
            layers.extend_from_slice(item);
            ends.push(layers.len() as u32);
            row.push(item.last().map_or(Val::OPEN_NULL, |top| self.settled(top.site, item.len() as u32, at)));
        }
        let (place, parent, depth) = (at.place, at.holder, at.depth + 1);
        let resolved = Resolved {
            place,
            parent,
            depth,
            layers: layers.into(),
            ends: ends.into(),
            bases: [].into(),
            aliases: None,
        };
        self.add_resolved(resolved, row.len() as u32, &row, site, DefFlags::LIST)
    }

    /// Whether `home`, which may name items by their sites, is `place`, which names them by index.
    pub(super) fn is_same_place(&self, home: PlaceId, place: PlaceId) -> bool {
        let same_step = |(home, place): (PlaceId, PlaceId)| match (self.places[home].step, self.places[place].step) {
            (PlaceStep::Written(site), PlaceStep::Index(index)) => self.item_index(site) == Some(index),
            (home, place) => home == place,
        };
        let pairs = self.places.outwards(home).zip(self.places.outwards(place));
        self.places[home].depth == self.places[place].depth && pairs.take_while(|(a, b)| a != b).all(same_step)
    }

    pub(super) fn change_list(
        &mut self,
        beneath: Beneath,
        form: &FormUse,
        layer: Layer,
        at: &At,
    ) -> Result<Items, Halt> {
        if !matches!(form.handler, Handler::Items) {
            self.only_items(form)?;
        }
        let mut items = match beneath {
            Beneath::List(items) => items,
            Beneath::Value(val) if val.tag() == Tag::LAZY && self.store[val.as_def()].flags.has(DefFlags::LIST) => {
                self.items_of(val.as_def())
            }
            _ => return Err(self.nothing_beneath(form, "a list", &beneath, at).into()),
        };
        match form.handler {
            Handler::Append => items.extend(form.items().map(|site| smallvec![self.item(site, layer)])),
            Handler::Remove => items = self.without(&items, form, layer, at)?,
            _ => self.lay_over_items(&mut items, form, layer, at)?,
        }
        Ok(items)
    }

    /// Works out something inside a form or a list that is not finished, only to look at it.
    pub(super) fn preview(&mut self, layers: &[Layer], around: &At) -> Result<(Val, u32), Halt> {
        let place = self.place(around.place, PlaceStep::Written(layers[0].site));
        let mut at = At { place, depth: around.depth + 1, ..*around };
        Ok((self.inside_form(|defs| defs.work_out(layers, &mut at))?, at.chain))
    }

    fn without(&mut self, items: &Items, form: &FormUse, layer: Layer, at: &At) -> Result<Items, Halt> {
        let mut unwanted: HashMap<u64, Vec<Val>> = HashMap::new();
        for site in form.items() {
            let item = self.item(site, layer);
            let (val, _) = self.preview(&[item], at)?;
            unwanted.entry(self.rough_content(val)).or_default().push(val);
        }
        let mut kept = Items::default();
        'items: for item in items.iter() {
            let (val, _) = self.preview(item, at)?;
            for other in unwanted.get(&self.rough_content(val)).into_iter().flatten() {
                if self.same_content(val, *other)? {
                    continue 'items;
                }
            }
            kept.extend([item.into()]);
        }
        Ok(kept)
    }

    /// A number that values of equal content share, so that long lists need not compare every pair.
    fn rough_content(&self, val: Val) -> u64 {
        match (val.tag(), val.to_number()) {
            // Adding zero turns negative zero into zero.
            (_, Some(number)) => (number + 0.0).to_bits(),
            (Tag::TEXT, _) => Key::new(self.store.text(val)).to_bits(),
            (Tag::LAZY, _) => self.store.len(val.as_def()).into(),
            _ => 0,
        }
    }

    fn same_content(&mut self, a: Val, b: Val) -> Result<bool> {
        Ok(match (a.tag(), b.tag()) {
            (Tag::INT | Tag::FLOAT, _) => a.is_same_number(b),
            (x, y) if x != y => false,
            (Tag::TEXT, _) => self.store.text(a) == self.store.text(b),
            (Tag::V2 | Tag::V3, _) => a.lanes() == b.lanes(),
            (Tag::DEF_NATIVE, _) => self.natives.get(a).same_as(self.natives.get(b)),
            (Tag::LINK, _) => self.links[a.id() as usize].same_as(&self.links[b.id() as usize]),
            (Tag::LAZY, _) => self.one_level_in(|defs| defs.same_members(a.as_def(), b.as_def()))?,
            _ => a.as_int() == b.as_int(),
        })
    }

    fn same_members(&mut self, a: DefId, b: DefId) -> Result<bool> {
        let is_list = self.store[a].flags.has(DefFlags::LIST);
        if is_list != self.store[b].flags.has(DefFlags::LIST) || self.store.len(a) != self.store.len(b) {
            return Ok(false);
        }
        self.survey(a)?;
        for slot in 0..self.store.len(a) {
            let step = if is_list {
                Step::item(slot)
            } else {
                Step::member(self.store.shapes.keys(self.store[a].shape)[slot as usize])
            };
            let Some(other) = self.slot(&self.store[b], step) else { return Ok(false) };
            let (ours, theirs) = (self.member(a, slot)?, self.member(b, other)?);
            if !self.same_content(ours, theirs)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
