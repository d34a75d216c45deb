//! The `p` form: a path with its flags.

use std::sync::Arc;

use super::builder::is_capitals;
use super::form::FormUse;
use super::{DefFlags, DefId, Defs, Layer, PlaceId, PlaceStep, Site, Spot};
use crate::value::with_article;
use crate::{Error, ErrorKind, Lint, Result, Route, Start, Step, Tag, Val, nearest};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LinkId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Simple,
    Weak,
    Strong,
    /// `-c` and `-l`. Every copy is lazy, since nothing could tell.
    Copy,
    Optimized,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Anchor {
    /// This many levels above wherever the member ends up.
    Holder(u32),
    Place(PlaceId),
    Game,
    /// The clock of this place, or of wherever the member ends up.
    Clock(Option<PlaceId>),
}

pub(crate) struct Link {
    pub mode: Mode,
    /// Whether it has the `t` flag, or behaves so.
    pub late: bool,
    pub anchor: Anchor,
    pub steps: Arc<[Step]>,
    /// The type that its target must have, as messages name it.
    pub wanted: Option<Box<str>>,
    pub site: Site,
    /// The whole form, of which `site` is the head.
    pub layer: Layer,
    /// The object or list in which it is written.
    pub home: PlaceId,
    /// Whether it is written from its holder, not from a name in capitals.
    pub relative: bool,
    /// The object that a `-w` or `-s` leads to from any holder, once that has been worked out.
    pub fixed_target: Option<PlaceId>,
}

impl Link {
    pub fn same_as(&self, other: &Self) -> bool {
        (self.mode, self.anchor, &self.steps) == (other.mode, other.anchor, &other.steps)
    }

    /// Whether it is bound for each copy, when that is placed.
    pub fn binds(&self) -> bool {
        self.late && matches!(self.mode, Mode::Weak | Mode::Strong)
    }

    /// Checks a target of the type named `found`.
    pub fn accept(&self, found: &str) -> Result<()> {
        match self.wanted.as_deref() {
            Some(wanted) if wanted != found && (wanted, found) != ("float", "int") => {
                let (wanted, found) = (with_article(wanted), with_article(found));
                Err(Error::new(ErrorKind::WrongKind, format!("the path should lead to {wanted}, but leads to {found}")))
            }
            _ => Ok(()),
        }
    }
}

const TYPES: [&str; 8] = ["int", "float", "bool", "string", "list", "JCO", "v2", "v3"];
const ROOTS: [&str; 5] = ["ROOT", "DOCS", "GAME", "FILE", "CLOCK"];

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
    (word, rest.trim_start())
}

impl Defs {
    /// The link that `form` spells. A site has one home, so all who inherit it share one link.
    pub(super) fn link(&mut self, form: &FormUse, layer: Layer) -> Result<LinkId> {
        if let Some(known) = self.by_site.get(&form.head_site) {
            return Ok(LinkId(known.id()));
        }
        let link = self.parse_link(form, layer).map_err(|error| self.at(form.head_site, error))?;
        self.other_bytes += size_of::<Link>() + size_of_val(&*link.steps);
        self.links.push(link);
        self.by_site.insert(form.head_site, Val::new(Tag::LINK, 0, self.links.len() as u64 - 1));
        Ok(LinkId(self.links.len() as u32 - 1))
    }

    fn parse_link(&mut self, form: &FormUse, layer: Layer) -> Result<Link> {
        let usage = "is written \"=p [TYPE] -FLAGS PATH\"";
        let (first, rest) = first_word(form.words());
        let (wanted, (flags, path)) =
            if first.starts_with('-') { (None, (first, rest)) } else { (Some(first), first_word(rest)) };
        let path = match form.items().map(|site| self.store[site]).collect::<Vec<_>>()[..] {
            [item] if path.is_empty() && item.tag() == Tag::TEXT => self.store.text(item).to_owned(),
            _ => self.only_words(form).map(|()| path.to_owned())?,
        };
        let letters = flags.strip_prefix('-').filter(|_| !path.is_empty()).ok_or_else(|| self.misuse(form, usage))?;
        let mut late = letters.starts_with('t');
        let mode = match &letters[usize::from(late)..] {
            "r" => Mode::Simple,
            "w" => Mode::Weak,
            "s" => Mode::Strong,
            "c" | "l" => Mode::Copy,
            "o" => Mode::Optimized,
            _ => {
                let help = "the flags are `-r`, `-w`, `-s`, `-c`, `-l` and `-o`, with or without a `t` after the dash";
                return Err(
                    self.at(form.spot_of(flags), Error::content(format!("`{flags}` is not a flag")).with_help(help))
                );
            }
        };
        let wanted = wanted.map(|name| self.wanted_type(name)).transpose()?;
        let (start, mut steps) = self.parse_path(&path, form.head_site.into())?;

        let home = self.places[layer.home].parent.unwrap_or(PlaceId::ROOT);
        let mut anchor = match start {
            Start::Up(levels) if late => Anchor::Holder(levels),
            Start::Up(levels) => Anchor::Place(self.places.up(home, levels).ok_or_else(above_root)?),
            Start::Root => Anchor::Place(PlaceId::ROOT),
            Start::Docs => Anchor::Place(PlaceId::DOCS),
            Start::File => Anchor::Place(self.file_place(layer.site).unwrap_or(PlaceId::DOCS)),
            Start::Game => Anchor::Game,
            Start::Clock => Anchor::Clock((!late && layer.loose.is_none()).then_some(home)),
        };
        if let (Anchor::Place(from), Some(loose)) = (anchor, layer.loose)
            && let Some((inside, skipped)) = self.enters(from, &steps, loose)
        {
            steps.drain(..skipped);
            anchor = Anchor::Holder(self.places[home].depth.saturating_sub(self.places[inside].depth));
            late = true;
        }
        let relative = matches!(start, Start::Up(_));
        Ok(Link {
            mode,
            late,
            anchor,
            steps: steps.into(),
            wanted,
            site: form.head_site,
            layer,
            home,
            relative,
            fixed_target: None,
        })
    }

    /// Parses a path that is written at `spot`, and records its names.
    pub fn parse_path(&mut self, path: &str, spot: Spot) -> Result<(Start, Vec<Step>)> {
        let mut steps = Vec::new();
        let start = Route::split(path, |name| self.step(name).map(|step| steps.push(step)))?;
        self.check_first_name(path.split('/').next().unwrap_or_default(), spot);
        Ok((start, steps))
    }

    /// Warns if the first name of a path is in capitals and means nothing yet.
    pub fn check_first_name(&mut self, name: &str, spot: Spot) {
        if is_capitals(name) && !ROOTS.contains(&name) {
            let warning = Lint::ReservedName.warning(format!("a first name in capitals, like `{name}`, is reserved"));
            self.warn(spot, nearest(warning.with_help(format!("write `&/{name}`")), name, ROOTS));
        }
    }

    /// If the path from `from` is in `target` or goes into it: the first such place, and the steps that it takes.
    pub(super) fn enters(&self, from: PlaceId, steps: &[Step], target: PlaceId) -> Option<(PlaceId, usize)> {
        if self.places.outwards(from).any(|place| place == target) {
            return Some((from, 0));
        }
        let levels = self.places.outwards(target).position(|place| place == from)?;
        let way = self.places.outwards(target).zip(steps.get(..levels)?.iter().rev());
        way.into_iter()
            .all(|(place, step)| self.places[place].step == PlaceStep::Member(step.key))
            .then_some((target, levels))
    }

    fn wanted_type(&mut self, name: &str) -> Result<Box<str>> {
        if self.type_named(name).is_some() || TYPES.contains(&name) {
            return Ok(if name == "JCO" { "object" } else { name }.into());
        }
        let known = self.types.iter().map(|info| info.name()).chain(TYPES);
        Err(nearest(Error::content(format!("`{name}` is not a known type")), name, known))
    }

    /// The copy with `t` that made the member of the object `def` at `slot`, if one did.
    pub(crate) fn late_copy(&mut self, def: DefId, slot: u32) -> Option<LinkId> {
        let top = self.member_layers(def, slot).pop()?;
        let link = self.by_site.get(&top.site).filter(|known| known.tag() == Tag::LINK).map(|known| known.id())?;
        (self.links[link as usize].late && self.links[link as usize].mode == Mode::Copy).then_some(LinkId(link))
    }

    /// The name of the type of a value in the definitions.
    pub(crate) fn type_name(&self, val: Val) -> &str {
        match val.tag() {
            Tag::BOOL => "bool",
            Tag::INT => "int",
            Tag::FLOAT | Tag::GAUGE => "float",
            Tag::V2 => "v2",
            Tag::V3 => "v3",
            Tag::TEXT | Tag::STRING => "string",
            Tag::METHOD => "method",
            Tag::DEF_NATIVE => self.natives.get(val).info.name(),
            Tag::LAZY if self.store[val.as_def()].flags.has(DefFlags::LIST) => "list",
            Tag::LAZY => "object",
            Tag::LINK => "reference",
            _ => "null",
        }
    }
}

pub(crate) fn above_root() -> Error {
    Error::new(ErrorKind::NotFound, "the path goes up past the outermost object")
}
