//! What a member has come to after each of its layers.

use std::sync::Arc;

use super::brief::{list_of, nested};
use super::layers::Strands;
use crate::defs::fold::{At, Beneath, builds_on};
use crate::defs::form::{Handler, Written};
use crate::defs::items::Items;
use crate::defs::{FormKind, Layer, PlaceId, PlaceStep};
use crate::{Tag, Tree, Val};

#[derive(Clone)]
pub(super) enum SoFar {
    Nothing,
    /// This layer is faulty, or one that it builds on.
    Faulty,
    Value(Val),
    Method,
    Object,
    /// A list, in short.
    List(String),
}

/// Whether `written` makes an object, unless it is laid over fields.
fn is_object(written: &Written) -> bool {
    use Handler::{Marker, Registered, Replace};
    match written {
        Written::Form(form) => matches!(form.handler, Marker(_) | Replace | Registered(FormKind::Template(_))),
        _ => matches!(written, Written::Object(_)),
    }
}

impl Tree {
    /// One for each of `strands`, which are those of `place`.
    pub(super) fn outcomes(&mut self, place: PlaceId, strands: &Strands) -> Arc<[SoFar]> {
        if let Some(known) = self.notes.outcomes.get(&place) {
            return known.clone();
        }
        let holder = self.defs.places[place].parent.and_then(|holder| self.holder_at(holder));
        let at = At { holder, place, depth: 0, chain: 0 };
        let (mut outcomes, mut items) = (Vec::<SoFar>::new(), Items::default());
        for (index, (strand, written)) in strands.all.iter().enumerate() {
            let lower = index.checked_sub(1).filter(|lower| builds_on(written, &strands.all[*lower].1));
            let is_top = index + 1 == strands.all.len();
            let handler = if let Written::Form(form) = written { Some(&form.handler) } else { None };
            let outcome = match (lower.map_or(&SoFar::Nothing, |lower| &outcomes[lower]), handler) {
                (SoFar::Faulty, _) => SoFar::Faulty,
                (_, Some(Handler::Unset)) if index > 0 => SoFar::Nothing,
                (_, Some(Handler::Registered(FormKind::Method(_) | FormKind::Listener(_)))) => SoFar::Method,
                // The host is not asked again for what it has said.
                (_, Some(Handler::Registered(FormKind::Value(_)))) if is_top => {
                    self.defined_at(place).map_or(SoFar::Faulty, |val| self.so_far(val))
                }
                (beneath @ SoFar::Value(val), None) if val.is_vector() || val.is_native() => {
                    self.lay_again(beneath, &mut items, strand.layer, at)
                }
                _ if is_object(written) => SoFar::Object,
                (beneath, _) => self.lay_again(beneath, &mut items, strand.layer, at),
            };
            outcomes.push(outcome);
        }
        self.notes.outcomes.entry(place).or_insert(outcomes.into()).clone()
    }

    fn so_far(&self, val: Val) -> SoFar {
        let is_object = val.tag() == Tag::LAZY && !self.defs.store[val.as_def()].flags.has(crate::defs::DefFlags::LIST);
        if is_object { SoFar::Object } else { SoFar::Value(val) }
    }

    /// `items` are those of the last list that there has been.
    fn lay_again(&mut self, beneath: &SoFar, items: &mut Items, layer: Layer, at: At) -> SoFar {
        let beneath = || match beneath {
            SoFar::Value(val) => Beneath::Value(*val),
            SoFar::List(_) => Beneath::List(items.clone()),
            _ => Beneath::Nothing,
        };
        // To compare items, `remove` builds the lists inside them as they are at this layer, and their indices are not
        // final.
        let is_remove =
            matches!(self.defs.classify(layer.site), Written::Form(form) if matches!(form.handler, Handler::Remove));
        let indices = is_remove.then(|| self.defs.item_indices.clone());
        let laid = self.defs.drive(|defs| defs.lay_all(beneath(), &[layer], &mut { at }));
        self.defs.item_indices.extend(indices.into_iter().flatten());
        match laid {
            Err(_) => SoFar::Faulty,
            Ok(Beneath::Nothing) => SoFar::Nothing,
            Ok(Beneath::Value(val)) => self.so_far(val),
            Ok(Beneath::Object(_)) => SoFar::Object,
            Ok(Beneath::List(list)) => {
                *items = list;
                let items: Vec<&[Layer]> = items.iter().collect();
                SoFar::List(list_of(items.len(), |index| self.brief_item(items[index], at)))
            }
        }
    }

    fn brief_item(&mut self, layers: &[Layer], list: At) -> String {
        let at = At { place: self.defs.place(list.place, PlaceStep::Written(layers[0].site)), ..list };
        match self.defs.drive(|defs| defs.lay_all(Beneath::Nothing, layers, &mut { at })) {
            Ok(Beneath::Value(val)) => self.brief_plain(val),
            Ok(Beneath::Object(_)) => nested(false).to_owned(),
            Ok(Beneath::List(_)) => nested(true).to_owned(),
            Ok(Beneath::Nothing) | Err(_) => "…".to_owned(),
        }
    }
}
