//! The definitions that a save carries: methods, what is written in them, and items of lists that are the game's.
//!
//! A carried value keeps the numbers that it had in its file, so the world's hash is the same wherever it is made from.

use hashbrown::HashMap;

use super::form::{Handler, Written};
use super::locate::{Origin, Source};
use super::{DefFlags, Defs, FormKind, Layer, LinkId, MethodId, Mode, Parser, PlaceId, PlaceStep, Site};
use crate::image::{Excerpt, ExcerptOrigin, HomeStep};
use crate::{Digest, Error, Key, Result, Tag, Val, Visitor};

/// Sends a value to a visitor.
pub type Sending<'a> = &'a dyn Fn(&mut dyn Visitor);

/// How values are turned into text and back, which is `jc-json`'s business.
#[derive(Clone, Copy)]
pub struct Codec {
    /// Reads a value.
    pub parse: Parser,
    /// Writes one.
    pub write: fn(Sending<'_>) -> String,
}

#[derive(Default)]
pub(super) struct Carried {
    /// The excerpts that have been parsed, so that loading a save again takes no more memory.
    sites: HashMap<(ExcerptOrigin, Key, PlaceId), Site>,
    /// The values that are members of nothing, each with its layers.
    written: HashMap<PlaceId, (Box<[Layer]>, Val)>,
}

impl Defs {
    /// Works out a value that is a member of nothing, at a place whose last step is where it is written.
    pub(crate) fn work_out_written(&mut self, layers: &[Layer], place: PlaceId) -> Result<Val> {
        if let Some((_, known)) = self.carried.written.get(&place) {
            return Ok(*known);
        }
        let mut val = self.work_out_loose(layers, place)?;
        if val.tag() == Tag::LAZY {
            val = Val::lazy(self.placed(val.as_def(), place));
        }
        self.carried.written.insert(place, (layers.into(), val));
        Ok(val)
    }

    /// The layers and the value that [`Defs::work_out_written`] had for `place`.
    pub(crate) fn written_at(&self, place: PlaceId) -> Option<(Vec<Layer>, Val)> {
        self.carried.written.get(&place).map(|(layers, val)| (layers.to_vec(), *val))
    }

    /// A digest of a value as it is written. Comments and spaces make no difference.
    pub(crate) fn raw_digest(&self, raw: Val) -> u64 {
        let mut digest = Digest::default();
        match raw.tag() {
            Tag::TEXT | Tag::FORM => digest.add_text(self.store.text(raw)),
            Tag::DEF_NATIVE => self.natives.get(raw).hash(&mut digest, |_| None),
            Tag::LAZY => {
                let def = self.store[raw.as_def()];
                if !def.flags.has(DefFlags::LIST) {
                    self.store.shapes.keys(def.shape).iter().for_each(|key| digest.add(key.to_bits()));
                }
                digest.add(def.flags.has(DefFlags::LIST).into());
                self.store.row(raw.as_def()).iter().for_each(|val| digest.add(self.raw_digest(*val)));
            }
            _ => digest.add(crate::tree::hash_inert(raw)),
        }
        digest.finish()
    }

    /// The first site inside `raw`, if it has any. Fails for what a form made and JSON cannot hold.
    fn first_inside(&self, raw: Val) -> Result<Option<Site>, ()> {
        match raw.tag() {
            Tag::LAZY => {
                self.store.row(raw.as_def()).iter().try_fold(Some(Site(self.store[raw.as_def()].row)), |first, val| {
                    Ok(first.into_iter().chain(self.first_inside(*val)?).min())
                })
            }
            Tag::V2 | Tag::V3 | Tag::DEF_NATIVE => Err(()),
            _ => Ok(None),
        }
    }

    /// What a save carries of `layer`, unless that is not JSON.
    pub(crate) fn excerpt(&self, layer: Layer, codec: Codec) -> Option<Excerpt> {
        let raw = self.store[layer.site];
        let (inner, (file_id, offset)) = (self.first_inside(raw).ok()?, self.site_number(layer.site));
        let inner = inner.map_or(0, |inner| self.inner_number(layer.site, inner));
        let name = |key| self.name(key).unwrap_or_default().to_owned();
        let steps = |place| self.places.inwards(place).map(|place| self.places[place].step);
        let home = steps(layer.home).map(|step| match step {
            PlaceStep::Member(key) => HomeStep::Member(name(key)),
            PlaceStep::Index(index) => HomeStep::Index(index),
            PlaceStep::Written(site) => HomeStep::Written(self.site_number(site).1, self.item_index(site)),
        });
        let file = steps(self.file_place(layer.site).unwrap_or(PlaceId::DOCS));
        Some(Excerpt {
            json: (codec.write)(&|out| self.store.send(raw, out)),
            has_forms: self.is_active(layer.site),
            file: file
                .filter_map(|step| if let PlaceStep::Member(key) = step { Some(name(key)) } else { None })
                .collect(),
            home: home.collect(),
            loose: layer.loose.map(|loose| self.places[loose].depth),
            origin: ExcerptOrigin { file_id, file_digest: self.file_digest(layer.site), offset, inner },
        })
    }

    /// The layer that `excerpt` was made of: the file's own if that is unchanged, and else the text that it carries.
    pub(crate) fn layer_of(&mut self, excerpt: &Excerpt, codec: Codec) -> Result<Layer> {
        if excerpt.file.len().max(excerpt.home.len()) > self.limits.nesting.saturating_mul(4) as usize {
            return Err(self.limits.nesting_error());
        }
        let mut file = PlaceId::ROOT;
        for name in &excerpt.file {
            file = self.step(name).map(|step| self.place(file, PlaceStep::Member(step.key)))?;
        }
        // This has the file read, if it is still there.
        let _ = self.by_indices(file);
        let is_same = |site: &Site| (codec.write)(&|out| self.store.send(self.store[*site], out)) == excerpt.json;
        let own = self.unchanged_site(excerpt.origin, excerpt.origin.offset).filter(is_same);
        let site = own.map_or_else(|| self.parse_excerpt(excerpt, file, codec), Ok)?;

        let (mut home, mut loose) = (PlaceId::ROOT, None);
        for (depth, step) in (1..).zip(&excerpt.home) {
            let step = match *step {
                HomeStep::Member(ref name) => PlaceStep::Member(self.step(name)?.key),
                HomeStep::Index(index) => PlaceStep::Index(index),
                HomeStep::Written(offset, index) => match own.and_then(|_| self.unchanged_site(excerpt.origin, offset))
                {
                    None => index.map_or(PlaceStep::Written(site), PlaceStep::Index),
                    Some(around) => PlaceStep::Written(around),
                },
            };
            home = self.place(home, step);
            loose = loose.or((excerpt.loose == Some(depth)).then_some(home));
        }
        Ok(Layer { site, home, loose })
    }

    fn parse_excerpt(&mut self, excerpt: &Excerpt, file: PlaceId, codec: Codec) -> Result<Site> {
        let key = (excerpt.origin, Key::new(&excerpt.json), file);
        if let Some(known) = self.carried.sites.get(&key) {
            return Ok(*known);
        }
        let label =
            format!("{} (older version)", excerpt.file.get(1..).unwrap_or_default().join("/").replace("__", "."));
        let mut source = Source::new(label, excerpt.json.clone().into(), codec.parse, file);
        let first = self.store.vals.len();
        source.load(&mut self.store, &self.limits, excerpt.has_forms)?;
        source.carried = Some(excerpt.origin);
        let site = source.root;
        self.add_region(first, excerpt.origin.file_id, Origin::File(Box::new(source)));
        self.carried.sites.insert(key, site);
        self.charge(0).map(|()| site)
    }

    /// The object or list that carried `layers` make.
    pub(crate) fn carried_value(&mut self, mut layers: Vec<Layer>) -> Result<Val> {
        let top = *layers.last().ok_or_else(|| Error::content("there is nothing to make it from"))?;
        let place = self.place(self.places[top.home].parent.unwrap_or(PlaceId::ROOT), PlaceStep::Written(top.site));
        // It is no longer in the files, so a path that stays inside it has to start from where it ends up.
        layers.iter_mut().for_each(|layer| layer.loose = layer.loose.or(Some(layer.home)));
        self.work_out_written(&layers, place)
    }

    /// The method that is written at `layer`.
    pub(crate) fn carried_method(&mut self, layer: Layer, below: Option<MethodId>) -> Result<MethodId> {
        match self.classify(layer.site) {
            Written::Form(form) => match form.handler {
                Handler::Registered(FormKind::Method(kind) | FormKind::Listener(kind)) => {
                    self.add_method(kind, &form, layer, below)
                }
                _ => Err(self.misuse(&form, "no longer makes a method")),
            },
            Written::Broken(error) => Err(error),
            _ => Err(Error::content("it is not a method")),
        }
    }

    /// The reference that is written at `layer`.
    pub(crate) fn carried_link(&mut self, layer: Layer) -> Result<LinkId> {
        let link = match self.classify(layer.site) {
            Written::Form(form) if matches!(form.handler, Handler::Path) => Some(self.link(&form, layer)?),
            _ => None,
        };
        let is_reference =
            |link: &LinkId| matches!(self.links[link.0 as usize].mode, Mode::Simple | Mode::Weak | Mode::Strong);
        link.filter(is_reference).ok_or_else(|| Error::content("it is not a reference"))
    }
}
