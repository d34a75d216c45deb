//! A file that is no part of a game, such as a manifest, read so that messages can point into it.

use super::locate::Source;
use super::{Defs, Parser, PlaceId, Raw, Site, Spot};
use crate::{Error, Limits, Result, Value};

/// Plain values, each of which knows its line and column.
pub struct Document {
    defs: Defs,
    root: Site,
}

impl Document {
    /// Parses `text`, which messages call `label`.
    pub fn parse(label: &str, text: String, parser: Parser, limits: Limits) -> Result<Self> {
        let mut defs = Defs::new(limits);
        defs.disable_forms();
        let root = defs.parse(Source::new(label.to_owned(), text.into(), parser, PlaceId::ROOT), None, 0)?;
        Ok(Self { defs, root })
    }

    /// The file's one value.
    pub fn root(&self) -> Site {
        self.root
    }

    /// What looked like a mistake.
    pub fn warnings(&self) -> &[Error] {
        &self.defs.warnings
    }

    /// The value at `site`, unless it is a list or an object.
    pub fn scalar(&self, site: Site) -> Option<Value> {
        match self.defs.raw(site) {
            Raw::Scalar(val) => Value::from_inert(val),
            Raw::Text(text) => Some(text.into()),
            Raw::List(_) | Raw::Object => None,
        }
    }

    /// The items of the list at `site`, if that is one.
    pub fn items(&self, site: Site) -> Option<Vec<Site>> {
        if let Raw::List(items) = self.defs.raw(site) { Some(items.collect()) } else { None }
    }

    /// The members of the object at `site`, if that is one.
    pub fn members(&self, site: Site) -> Option<Vec<(&str, Site)>> {
        let Raw::Object = self.defs.raw(site) else { return None };
        let members = self.defs.raw_members(self.defs.store[site].as_def()).into_iter();
        Some(members.map(|(key, site)| (self.defs.name(key).unwrap_or_default(), site)).collect())
    }

    /// `error`, placed at the value at `site` unless it has a place already.
    pub fn at(&self, site: Site, error: Error) -> Error {
        self.defs.at(site, error)
    }

    /// The same, at that value's key.
    pub fn at_key(&self, site: Site, error: Error) -> Error {
        self.defs.at(Spot::key(site), error)
    }
}
