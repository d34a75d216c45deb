//! Members that were meant to override: those that miss the name, and those that change the kind.
//!
//! A layer can lie over different things in different objects. What it writes is a slip only if it is so in all.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::judge::Judge;
use super::{Around, Lint, slip, timer_amount};
use crate::defs::form::{Handler, Written};
use crate::defs::{DefFlags, DefId, Defs, FormKind, Layer, Site, Spot};
use crate::value::with_article;
use crate::{Key, Step, Tag};

/// An object with more members than this is a table, in which a new name is a new entry.
const MOST_MEMBERS: usize = 256;

/// The kinds among which a write cannot change a member.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A reference, a copy or a host's form. So is what began as null, which takes anything.
    Any,
    Bool,
    Number,
    Text,
    /// An object or a list.
    Node,
    Method,
    Vector(Tag),
    Native(Key),
    /// A member of a folder, which is not opened to see.
    File,
}

/// What a layer does to a member.
enum Deed {
    Sets(Kind),
    /// It is an object with no form, which merges with an object, or sets the fields of a value.
    Merges(DefId),
    /// It says outright that it has no use for what is beneath.
    Replaces,
    /// It is a modifier, or null, which leave the kind as it is.
    Keeps,
    Unsets,
}

enum Slip {
    Name { written: Key, meant: Key, spot: Spot },
    Kind { name: Key, kinds: [String; 2], beneath: Site },
}

/// By where a member is written: its slip, or `None` once it has been found to be none in some object.
#[derive(Default)]
pub(super) struct Overrides(BTreeMap<Site, Option<Slip>>);

/// The kind of each member in the layers so far, and where that was set.
type Beneath = HashMap<Key, (Kind, Site)>;

impl Overrides {
    pub fn weigh(&mut self, defs: &mut Defs, def: DefId, around: Around) {
        let layers = defs.resolved(def).map(|resolved| resolved.layers.to_vec()).unwrap_or_default();
        let mut beneath = defs.referred_members(def);
        for layer in layers {
            let raw = defs.store[layer.site].as_def();
            // A template or a plain base stands by itself. So, as yet, does the lowest layer of a mixin.
            let is_judged = defs.places[layer.home].in_docs && !(around.in_mixin && beneath.is_empty());
            let mut laid = Vec::new();
            for (key, site) in defs.raw_members(raw) {
                let (member, lower) = (Layer { site, ..layer }, beneath.get(&key).copied());
                let (upper, clash) = defs.lay_kind(member, lower);
                laid.push((key, upper));
                if !is_judged || matches!(self.0.get(&site), Some(None)) {
                    continue;
                }
                let slip = match (lower, upper) {
                    (None, Some((kind, _))) => defs.missed_name(def, raw, (key, kind), member, &beneath),
                    (Some(lower), Some(upper)) if clash && !around.takes_any_kind => {
                        defs.changed_kind(def, key, upper, lower)
                    }
                    _ => None,
                };
                if slip.is_some() {
                    self.0.entry(site).or_insert(slip);
                } else if !around.in_mixin {
                    self.0.insert(site, None);
                }
            }
            for (key, upper) in laid {
                match upper {
                    Some(upper) => beneath.insert(key, upper),
                    None => beneath.remove(&key),
                };
            }
        }
    }
}

impl Defs {
    /// What `def` would have from the bases that it includes by reference. Nothing merges with those, so only the kinds of
    /// plain values tell anything.
    fn referred_members(&mut self, def: DefId) -> Beneath {
        let mut members = Beneath::new();
        for link in self.resolved(def).map(|resolved| resolved.bases.to_vec()).unwrap_or_default() {
            let base = self.led_to(link, def).and_then(|base| self.as_object(base));
            let Some(base) = base.filter(|base| self.store.len(*base) as usize <= MOST_MEMBERS) else { continue };
            for (slot, key) in (0..).zip(self.store.shapes.keys(self.store[base].shape).to_vec()) {
                let site = if self.resolved(base).is_some() {
                    self.member_site(base, slot)
                } else {
                    Some(self.site_of(base, slot))
                };
                let Some(site) = site.filter(|site| self.store[*site].tag() != Tag::ENTRY) else { continue };
                let written = self.classify(site);
                let kind = match self.deed(&written) {
                    Deed::Sets(kind @ (Kind::Bool | Kind::Number | Kind::Text | Kind::Method)) => kind,
                    _ => Kind::Any,
                };
                members.insert(key, (kind, site));
            }
        }
        members
    }

    fn deed(&self, written: &Written) -> Deed {
        Deed::Sets(match written {
            Written::Plain(val) => match val.tag() {
                Tag::BOOL => Kind::Bool,
                Tag::INT | Tag::FLOAT => Kind::Number,
                Tag::TEXT => Kind::Text,
                Tag::V2 | Tag::V3 => Kind::Vector(val.tag()),
                Tag::DEF_NATIVE => Kind::Native(Key::new(self.type_name(*val))),
                _ => return Deed::Keeps,
            },
            Written::Object(raw) => return Deed::Merges(*raw),
            Written::List(_) => Kind::Node,
            Written::Broken(_) => Kind::Any,
            Written::Form(form) => match &form.handler {
                Handler::Vector(tag) => Kind::Vector(*tag),
                Handler::Type(info) => Kind::Native(Key::new(info.name())),
                Handler::Marker(_) | Handler::Registered(FormKind::Template(_)) => Kind::Node,
                Handler::NativeMethod | Handler::Registered(FormKind::Method(_) | FormKind::Listener(_)) => {
                    Kind::Method
                }
                Handler::Add | Handler::Mul | Handler::Append | Handler::Remove | Handler::Items => return Deed::Keeps,
                Handler::Replace => return Deed::Replaces,
                Handler::Unset => return Deed::Unsets,
                Handler::Path | Handler::Raw | Handler::Then | Handler::Registered(_) => Kind::Any,
            },
        })
    }

    /// The kind of a member once `layer` is over `lower`, and whether that has changed it unannounced.
    fn lay_kind(&mut self, layer: Layer, mut lower: Option<(Kind, Site)>) -> (Option<(Kind, Site)>, bool) {
        if self.store[layer.site].tag() == Tag::ENTRY {
            return (Some((Kind::File, layer.site)), false);
        }
        let (mut flat, mut clashes) = (Vec::new(), false);
        self.flatten(layer, &mut flat);
        for (Layer { site, .. }, written) in flat {
            let (deed, before) = (self.deed(&written), lower.map(|(kind, _)| kind));
            let kind = match (&deed, before) {
                (Deed::Unsets, _) => None,
                (Deed::Keeps | Deed::Sets(_) | Deed::Merges(_), Some(Kind::Any))
                | (Deed::Keeps, Some(_))
                | (Deed::Merges(_), Some(Kind::Vector(_) | Kind::Native(_))) => continue,
                (Deed::Keeps, None) => Some(Kind::Any),
                (Deed::Sets(kind), _) => Some(*kind),
                (Deed::Merges(_) | Deed::Replaces, _) => Some(Kind::Node),
            };
            clashes = !matches!(deed, Deed::Replaces)
                && kind.zip(before).is_some_and(|(kind, before)| kind != before && kind != Kind::Any);
            lower = kind.map(|kind| (kind, site));
        }
        (lower, clashes)
    }

    fn changed_kind(&mut self, def: DefId, name: Key, upper: (Kind, Site), lower: (Kind, Site)) -> Option<Slip> {
        let text = self.name(name)?;
        // The library's own settings take several kinds, or have a warning of their own.
        let is_amount = self.store[def].flags.has(DefFlags::TIMER) && timer_amount::NAMES.contains(&text);
        if is_amount || matches!(text, "_NEEDS" | "_WAS" | "_ID") {
            return None;
        }
        let kinds = [upper, lower].map(|(kind, site)| {
            with_article(match (kind, self.classify(site)) {
                (Kind::Number, _) => "number",
                (Kind::Method, _) => "method",
                (Kind::Node, Written::List(_)) => "list",
                (Kind::Node, _) => "object",
                (_, Written::Form(form)) => return with_article(form.name()),
                _ => self.type_name(self.store[site]),
            })
        });
        Some(Slip::Kind { name, kinds, beneath: lower.1 })
    }

    /// The slip in a member that `raw` adds to `def`, if its name is all but one that is `beneath`.
    fn missed_name(
        &mut self,
        def: DefId,
        raw: DefId,
        (written, kind): (Key, Kind),
        layer: Layer,
        beneath: &Beneath,
    ) -> Option<Slip> {
        if beneath.len() > MOST_MEMBERS {
            return None;
        }
        // A layer that writes both names means both.
        let is_left_alone = |key: Key| self.slot(&self.store[raw], Step::member(key)).is_none();
        let fits = |lower: Kind| {
            let has_fields = matches!(lower, Kind::Vector(_) | Kind::Native(_));
            kind == lower || kind == Kind::Any || lower == Kind::Any || kind == Kind::Node && has_fields
        };
        let inherited = beneath.iter().filter(|(key, (lower, _))| fits(*lower) && is_left_alone(**key));
        let meant = Key::new(slip::meant(self.name(written)?, inherited.filter_map(|(key, _)| self.name(*key)))?);
        let mut flat = Vec::new();
        self.flatten(layer, &mut flat);
        let (first, form) = flat.first()?;
        let is_override = match self.deed(form) {
            Deed::Merges(object) => self.only_overrides(object, def, meant),
            Deed::Sets(Kind::Node) => matches!(form, Written::List(_)),
            // A modifier with nothing beneath it is an error already.
            Deed::Keeps => matches!(form, Written::Plain(_)),
            _ => true,
        };
        let spot = if kind == Kind::File { first.site.into() } else { Spot::key(layer.site) };
        is_override.then_some(Slip::Name { written, meant, spot })
    }

    /// Whether the raw `object` could be meant for the member `meant` of `def`: it names some of that one's members.
    /// One that includes something is whole in itself.
    fn only_overrides(&mut self, object: DefId, def: DefId, meant: Key) -> bool {
        let members = self.raw_members(object);
        let inherited = self.slot(&self.store[def], Step::member(meant)).and_then(|slot| self.member(def, slot).ok());
        let has = |key: Key| {
            let inherited = inherited.and_then(|inherited| self.as_object(inherited));
            inherited.is_none_or(|inherited| self.slot(&self.store[inherited], Step::member(key)).is_some())
        };
        !self.has_includes(object) && members.iter().any(|(key, _)| has(*key))
    }
}

impl Judge<'_> {
    pub fn overrides(&mut self) {
        for (site, slip) in &self.census.overrides.0 {
            let name = |key: &Key| self.defs.name(*key).unwrap_or_default();
            self.suspects.push(match slip {
                Some(Slip::Name { written, meant, spot }) => {
                    let [written, meant] = [written, meant].map(name);
                    // A name that something asks for is meant. A file is mostly asked for without its ending.
                    let short = written.rsplit_once("__").map_or(written, |(short, _)| short);
                    if [written, short].iter().any(|name| self.uses.anywhere.contains(&Key::new(name))) {
                        continue;
                    }
                    let warning =
                        Lint::MisspeltOverride.warning(format!("`{written}` is a new member, and overrides nothing"));
                    (*spot, warning.with_help(format!("did you mean `{meant}`?")))
                }
                Some(Slip::Kind { name: key, kinds: [upper, lower], beneath }) => {
                    let place = self.defs.locate((*beneath).into()).map(|place| format!(", at {place}"));
                    let message =
                        format!("`{}` is {upper} here, but overrides {lower}{}", name(key), place.unwrap_or_default());
                    let help = "if that is meant, write [\"=then\", \"=unset\", VALUE]";
                    ((*site).into(), Lint::ChangedKind.warning(message).with_help(help))
                }
                None => continue,
            });
        }
    }
}
