//! From a value in the definitions back to its line and column.

use std::cell::OnceCell;
use std::sync::Arc;

use super::builder::{Anchors, Built, Spans};
use super::spelling::Spelled;
use super::text::Texts;
use super::{Builder, Defs, FileTree, Parser, PlaceId, Span, Store, SyntaxError};
use crate::image::ExcerptOrigin;
use crate::{Digest, Error, Limits, Location};

/// A value as it is written in a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site(pub(crate) u32);

/// What a message points at: a value, its key, or some bytes of a string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Spot {
    pub(crate) site: Site,
    offset: u32,
    len: u32,
}

impl Spot {
    /// `len` bytes of the string at `site`, counted after its escapes are read.
    pub fn within(site: Site, offset: usize, len: usize) -> Self {
        Self { site, offset: offset as u32, len: len as u32 }
    }

    pub(crate) fn key(site: Site) -> Self {
        Self { site, offset: u32::MAX, len: 0 }
    }
}

impl From<Site> for Spot {
    fn from(site: Site) -> Self {
        Self { site, offset: 0, len: 0 }
    }
}

/// The sites from `first` up to the next region's, which all came from one origin.
pub(super) struct Region {
    first: u32,
    id: u64,
    origin: Origin,
}

pub(super) enum Origin {
    BuiltIn,
    File(Box<Source>),
    /// Values that the form at this site made.
    Form(Site),
}

enum Kept {
    Whole(Texts),
    Spelled { label: String, spelled: Arc<Spelled>, texts: OnceCell<Texts> },
}

/// The text of a file that has been read.
pub(super) struct Source {
    kept: Kept,
    parser: Parser,
    pub place: PlaceId,
    /// Its one value, once it has been parsed.
    pub root: Site,
    /// What it was part of, if a save has carried it.
    pub carried: Option<ExcerptOrigin>,
    digest: OnceCell<u64>,
    spans: OnceCell<(Vec<Spans>, Anchors)>,
}

impl Source {
    pub fn new(label: String, text: Arc<String>, parser: Parser, place: PlaceId) -> Self {
        Self::of(Texts::new(label, text), parser, place)
    }

    fn of(texts: Texts, parser: Parser, place: PlaceId) -> Self {
        let (root, digest, spans) = (Site::default(), OnceCell::new(), OnceCell::new());
        Self { kept: Kept::Whole(texts), parser, place, root, carried: None, digest, spans }
    }

    /// Puts a patched file in the store. No one text has its positions, so they are kept.
    pub fn patched(
        document: FileTree,
        place: PlaceId,
        store: &mut Store,
        limits: &Limits,
        forms: bool,
    ) -> Result<Self, Error> {
        let mut builder = Builder::new(store, limits, forms, true);
        let sent = document.root.build(&mut builder);
        let built = builder.finish(sent).map_err(|error| document.texts.error(error))?;
        let source = Self::of(document.texts, |_, _| Ok(()), place);
        Ok(Self { root: built.root, spans: (built.spans, built.anchors).into(), ..source })
    }

    /// Parses it into `store`, and returns the warnings. The text is let go if the parser can write it again.
    pub fn load(&mut self, store: &mut Store, limits: &Limits, forms: bool) -> Result<Vec<Error>, Error> {
        let texts = self.texts(store);
        let built = self.parse(texts, Builder::new(store, limits, forms, false)).map_err(|error| texts.error(error))?;
        let warnings = built.warnings.into_iter().map(|(lint, warning)| texts.error(warning).into_lint(lint)).collect();
        if let Some(spelling) = built.spelling {
            let (label, spelled) = (texts.first_label().to_owned(), Spelled::new(spelling, built.root).into());
            self.kept = Kept::Spelled { label, spelled, texts: OnceCell::new() };
        }
        self.root = built.root;
        Ok(warnings)
    }

    fn parse(&self, texts: &Texts, mut builder: Builder<'_>) -> Result<Built, SyntaxError> {
        let parsed = (self.parser)(texts.first(), &mut builder);
        builder.finish(parsed)
    }

    pub fn spelled(&self) -> Option<&Arc<Spelled>> {
        if let Kept::Spelled { spelled, .. } = &self.kept { Some(spelled) } else { None }
    }

    fn texts(&self, store: &Store) -> &Texts {
        match &self.kept {
            Kept::Whole(texts) => texts,
            Kept::Spelled { label, spelled, texts } => {
                texts.get_or_init(|| Texts::new(label.clone(), spelled.text(store)))
            }
        }
    }

    pub fn is_patched(&self) -> bool {
        matches!(&self.kept, Kept::Whole(texts) if texts.are_several())
    }

    fn bytes(&self) -> usize {
        let text = match &self.kept {
            Kept::Whole(texts) => texts.len(),
            Kept::Spelled { spelled, .. } => spelled.bytes(),
        };
        text + self.spans.get().map_or(0, |(spans, _)| size_of_val(&spans[..]))
    }

    fn spans(&self, store: &Store, limits: &Limits) -> &(Vec<Spans>, Anchors) {
        self.spans.get_or_init(|| {
            let built = self.parse(self.texts(store), Builder::new(&mut Store::default(), limits, false, true));
            built.map(|built| (built.spans, built.anchors)).unwrap_or_default()
        })
    }

    fn location(&self, index: u32, spot: Spot, store: &Store, limits: &Limits) -> Location {
        let (texts, (spans, anchors)) = (self.texts(store), self.spans(store, limits));
        let Spans { key, value } = spans.get(index as usize).copied().unwrap_or_default();
        let inside = |offset| match anchors.range((value.start, 0)..=(value.start, offset)).next_back() {
            Some(((_, anchored), written)) => (written + (offset - anchored)).min(value.end),
            None => texts.inside(value, offset),
        };
        texts.location(match spot {
            Spot { offset: u32::MAX, .. } => key,
            Spot { len: 0, .. } => value,
            Spot { offset, len, .. } => Span { start: inside(offset), end: inside(offset + len) },
        })
    }
}

impl Defs {
    /// Says that the values added from now on come from `origin`. `id` tells it from every other.
    pub(super) fn begin_region(&mut self, id: u64, origin: Origin) {
        self.add_region(self.store.vals.len(), id, origin);
    }

    pub(super) fn add_region(&mut self, first: usize, id: u64, origin: Origin) {
        let text = if let Origin::File(source) = &origin { source.bytes() } else { 0 };
        self.other_bytes += size_of::<Region>() + text;
        if matches!(&origin, Origin::File(source) if source.carried.is_none()) {
            self.file_regions.insert(id, self.regions.len());
        }
        self.regions.push(Region { first: first as u32, id, origin });
    }

    fn region(&self, site: Site) -> &Region {
        &self.regions[self.regions.partition_point(|region| region.first <= site.0) - 1]
    }

    /// A number for `site` that depends on the files alone, not on the order in which they were read.
    pub(crate) fn site_id(&self, site: Site) -> u64 {
        let (region, offset) = self.site_number(site);
        Digest::of(region).and(offset.into()).finish()
    }

    fn source_of(&self, site: Site) -> Option<&Source> {
        if let Origin::File(source) = &self.region(site).origin { Some(source) } else { None }
    }

    /// The file that has `site`, or the form that made it, and the site there.
    pub(super) fn written_in(&self, site: Site) -> Option<(&Source, Site)> {
        match &self.region(site).origin {
            Origin::BuiltIn => None,
            Origin::File(source) => Some((source, site)),
            Origin::Form(form) => self.written_in(*form),
        }
    }

    /// The id of the region of `site`, and its number there.
    pub(super) fn site_number(&self, site: Site) -> (u64, u32) {
        let carried = self.source_of(site).filter(|source| source.root == site).and_then(|source| source.carried);
        (self.region(site).id, carried.map_or_else(|| self.inner_number(site, site), |carried| carried.offset))
    }

    /// The number of `inner`, which is in the region of `site` and is not the top of it.
    pub(super) fn inner_number(&self, site: Site, inner: Site) -> u32 {
        let carried = self.source_of(site).and_then(|source| source.carried);
        (inner.0 - self.region(site).first).wrapping_add(carried.map_or(0, |carried| carried.inner))
    }

    /// A digest of the whole file in which `site` is written.
    pub(super) fn file_digest(&self, site: Site) -> u64 {
        self.source_of(site).map_or(0, |source| match source.carried {
            Some(carried) => carried.file_digest,
            None => *source.digest.get_or_init(|| self.raw_digest(self.store[source.root])),
        })
    }

    /// The site with this number in the file that `origin` is from, if that has been read and is as it was.
    pub(super) fn unchanged_site(&self, origin: ExcerptOrigin, offset: u32) -> Option<Site> {
        let region = &self.regions[*self.file_regions.get(&origin.file_id)?];
        let Origin::File(source) = &region.origin else { return None };
        let site = Site(region.first.checked_add(offset)?);
        (site <= source.root && self.file_digest(source.root) == origin.file_digest).then_some(site)
    }

    /// The place of the file in which `site` is written.
    pub(crate) fn file_place(&self, site: Site) -> Option<PlaceId> {
        self.written_in(site).map(|(source, _)| source.place)
    }

    /// The line and column of `spot`, unless it is in no file.
    pub fn locate(&self, spot: Spot) -> Option<Location> {
        let region = self.region(spot.site);
        match &region.origin {
            Origin::BuiltIn => None,
            Origin::File(source) => Some(source.location(spot.site.0 - region.first, spot, &self.store, &self.limits)),
            Origin::Form(form) => self.locate((*form).into()),
        }
    }

    /// Where the key of the value at `site` begins and ends, and then the value. Nothing if it is in no file.
    pub(super) fn extents(&self, site: Site) -> Vec<[Location; 2]> {
        let Some(source) = self.source_of(site).filter(|source| source.carried.is_none()) else { return Vec::new() };
        let spans = source.spans(&self.store, &self.limits).0.get((site.0 - self.region(site).first) as usize);
        let point = |at| source.texts(&self.store).location(Span { start: at, end: at });
        spans.iter().flat_map(|spans| [spans.key, spans.value]).map(|span| [span.start, span.end].map(point)).collect()
    }

    /// `error`, placed at `spot` unless it has a place already.
    #[cold]
    pub fn at(&self, spot: impl Into<Spot>, error: Error) -> Error {
        if error.location().is_some() { error } else { error.located(self.locate(spot.into())) }
    }
}
