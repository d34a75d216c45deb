//! Finding a save's places in the files as they are now.

use hashbrown::{HashMap, HashSet};

use super::loader::corrupt;
use super::{ChangeKind, Loader};
use crate::defs::{DefFlags, Heir, Layer, Matches, PlaceId, PlaceStep, Was};
use crate::image::{At, Family, List, MemberName};
use crate::{DefId, Error, ErrorKind, Key, Result, Step, Tag, Val};

/// An object or list in the files.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub def: DefId,
    pub place: PlaceId,
    /// It is where it was in what was around it, though perhaps under another name.
    pub is_part: bool,
}

#[derive(Default)]
pub(super) struct Resolver<'a> {
    /// For each place, what it has come to, once that has been asked.
    steps: Vec<Option<Option<(Step, bool)>>>,
    sources: Vec<Option<Result<Found>>>,
    layers: Vec<Option<Layer>>,
    lists: HashMap<u32, &'a List>,
    matches: HashMap<u32, Option<Matches>>,
    was: HashMap<DefId, Result<Was>>,
    heirs: Option<Vec<Heir>>,
    /// The methods and events whose new names have been reported.
    told: HashSet<(DefId, Key)>,
}

impl<'a> Resolver<'a> {
    /// Fails unless each place comes after the one that it is in, and none is too deep to recurse through.
    pub fn new(image: &'a crate::image::Image, deepest: u32) -> Result<Self> {
        let mut depths = Vec::<u32>::new();
        for place in &image.places {
            let depth = match place.at {
                At::Member { of, .. } | At::Item { of, .. } | At::Kept { item: of, .. } => {
                    depths.get(of as usize).map(|depth| depth + 1)
                }
                _ => Some(0),
            };
            depths.push(depth.filter(|depth| *depth <= deepest).ok_or_else(|| corrupt("a place"))?);
        }
        Ok(Self {
            steps: vec![None; depths.len()],
            sources: vec![None; depths.len()],
            layers: vec![None; image.excerpts.len()],
            lists: image.lists.iter().map(|list| (list.place, list)).collect(),
            ..Self::default()
        })
    }
}

/// Whether `written`, a name in a path, can mean the member `key`. A file also answers to its name, and its short name.
fn answers_to(key: &str, written: &str) -> bool {
    let written = written.replace('.', "__");
    key == written || key.rsplit_once("__").is_some_and(|(short, _)| short == written)
}

impl<'a> Loader<'a> {
    pub(super) fn place(&self, place: u32) -> Result<&'a crate::image::Place> {
        self.image.places.get(place as usize).ok_or_else(|| corrupt("a place"))
    }

    pub(super) fn layer(&mut self, excerpt: u32) -> Result<Layer> {
        let known = self.resolver.layers.get_mut(excerpt as usize).ok_or_else(|| corrupt("an excerpt"))?;
        known.map_or_else(
            || {
                self.world
                    .tree
                    .defs
                    .layer_of(&self.image.excerpts[excerpt as usize], self.codec)
                    .inspect(|layer| *known = Some(*layer))
            },
            Ok,
        )
    }

    /// The key that a member of `def` has now. `not` is a new name that it is known not to have.
    pub(super) fn renamed(&mut self, def: DefId, old: Key, not: Option<u64>) -> Result<Key> {
        let defs = &mut self.world.tree.defs;
        if defs.slot(&defs.store[def], Step::member(crate::key::known::WAS)).is_none() {
            return Ok(old);
        }
        let renames = match self.resolver.was.entry(def).or_insert_with(|| defs.was(def)) {
            Ok(was) => &was.renames,
            Err(_) if not.is_some() && not == defs.was_digest(def) => return Ok(old),
            Err(error) => return Err(defs.at(defs.store[def].site, error.clone())),
        };
        let known = || std::iter::successors(not.map(Key::from_bits), |name| renames.get(name).copied());
        let first = renames.get(&old).filter(|new| !known().take(renames.len() + 1).any(|name| name == **new));
        let mut names = std::iter::successors(first, |name| renames.get(*name)).take(renames.len());
        Ok(names.find(|name| defs.slot(&defs.store[def], Step::member(**name)).is_some()).copied().unwrap_or(old))
    }

    /// The key that a method or an event of `object` has now.
    pub fn member_key(&mut self, object: u32, MemberName { name, not, .. }: &MemberName) -> Result<Key> {
        self.key(name).and_then(|old| self.key_now(object, old, *not))
    }

    /// Whether the files gave `object` the member that is now `key`, and no longer do.
    pub fn has_lost(&self, object: u32, name: &MemberName, key: Key) -> Result<bool> {
        Ok(name.is_defined && self.object(object)?.is_some_and(|node| !self.world.tree.defines(node, key)))
    }

    /// The key that a member of `object` has now, from the one that it had.
    pub fn key_now(&mut self, object: u32, old: Key, not: Option<u64>) -> Result<Key> {
        let Some(def) = self.object(object)?.map(|node| self.world.tree[node].def) else { return Ok(old) };
        let new = self.renamed(def, old, not)?;
        if new != old && self.resolver.told.insert((def, old)) {
            let [old, new] = [old, new].map(|key| self.world.tree.defs.name(key).map(str::to_owned));
            self.note(
                ChangeKind::Renamed,
                Some(object),
                old,
                format!("it is now called `{}`", new.unwrap_or_default()),
            );
        }
        Ok(new)
    }

    /// Where the items of the list at `place` are in `def`, or `None` if that is as it was.
    pub(super) fn matches(&mut self, place: u32, def: DefId) -> Result<Option<&Matches>> {
        let (list, defs) =
            (self.resolver.lists.get(&place).ok_or_else(|| corrupt("a list"))?, &mut self.world.tree.defs);
        Ok(self.resolver.matches.entry(place).or_insert_with(|| defs.match_items(list, def)).as_ref())
    }

    /// The step that now leads to the member or item at `place` from `holder`, which is what was around it, and whether
    /// that is only a guess by its index. An item that is gone has none.
    fn find_step(&mut self, place: u32, holder: DefId) -> Result<Option<(Step, bool)>> {
        let is_list = self.world.tree.defs.store[holder].flags.has(DefFlags::LIST);
        Ok(match self.place(place)?.at {
            _ if self.resolver.steps[place as usize].is_some() => self.resolver.steps[place as usize].flatten(),
            At::Member { ref name, not, .. } if !is_list => {
                let key = self.renamed(holder, Key::new(name), not)?;
                if let Some(new) = self.world.tree.defs.name(key).filter(|_| key != Key::new(name)) {
                    self.note_place(ChangeKind::Renamed, place, format!("it is now called `{new}`"));
                }
                *self.resolver.steps[place as usize].insert(Some((Step::member(key), false)))
            }
            At::Item { of, index } if is_list => {
                let found =
                    self.matches(of, holder)?.map_or(Some((index, false)), |matches| matches.get(&index).copied());
                found.map(|(index, is_guess)| (Step::item(index), is_guess))
            }
            _ => None,
        })
    }

    /// The same, with a guess reported.
    pub(super) fn step(&mut self, place: u32, holder: DefId) -> Result<Option<Step>> {
        let found = self.find_step(place, holder)?;
        if let Some((step, true)) = found.filter(|_| self.resolver.steps[place as usize].is_none()) {
            self.resolver.steps[place as usize] = Some(found);
            let message = format!("it has changed and has no `_ID`, so it is taken to be the item at {}", step.index);
            self.note_place(ChangeKind::Guessed, place, message);
        }
        Ok(found.map(|(step, _)| step))
    }

    /// The object or list that takes the part of what was at `place`, or why none does.
    /// The outer error is for a faulty image, or a faulty file.
    pub(super) fn source(&mut self, place: u32) -> Result<Result<Found>> {
        let saved = self.place(place)?;
        if let Some(known) = &self.resolver.sources[place as usize] {
            return Ok(known.clone());
        }
        let defs = &mut self.world.tree.defs;
        let whole =
            |defs: &crate::Defs, def| Found { def, place: defs.place_of(def).unwrap_or(PlaceId::ROOT), is_part: false };
        let found = match saved.at {
            At::Root => Ok(whole(defs, defs.root)),
            At::NewList => Ok(whole(defs, defs.empty[0])),
            At::NewObject => Ok(whole(defs, defs.empty[1])),
            At::NewSorted => Ok(whole(defs, defs.empty[2])),
            At::Template(ref name) => defs.template(name).map(|val| whole(defs, val.as_def())),
            At::Written(ref layers) => self.carried(place, layers)?,
            At::Kept { item, ref layers, exact } => match self.inside(item, exact)? {
                Some(found) => Ok(found),
                None if layers.is_empty() => Err(self.gone(item)),
                None => self.carried(place, layers)?,
            },
            At::Member { .. } | At::Item { .. } => match self.inside(place, false)? {
                Some(found) => Ok(found),
                None => self.heir(place)?.ok_or_else(|| self.gone(place)),
            },
        };
        Ok(self.resolver.sources[place as usize].insert(found).clone())
    }

    fn gone(&self, place: u32) -> Error {
        let error = Error::new(ErrorKind::NotFound, format!("{} is no longer in the files", self.place_path(place)));
        error.with_help("name that path in the `_WAS` of the prefab that takes its place")
    }

    /// Whether `val` is an object or a list, as what was at `place` was.
    pub(super) fn is_like(&self, place: u32, val: Val) -> bool {
        let was_list = self.image.places[place as usize].family == Family::List;
        val.tag() == Tag::LAZY && self.world.tree.defs.store[val.as_def()].flags.has(DefFlags::LIST) == was_list
    }

    fn inside(&mut self, place: u32, exact: bool) -> Result<Option<Found>> {
        let (At::Member { of, .. } | At::Item { of, .. }) = self.place(place)?.at else {
            return Err(corrupt("a place"));
        };
        let Ok(around) = self.source(of)? else { return Ok(None) };
        if exact && self.find_step(place, around.def)?.is_some_and(|(_, is_guess)| is_guess) {
            return Ok(None);
        }
        let (step, defs) = (self.step(place, around.def)?, &mut self.world.tree.defs);
        let Some(slot) = step.and_then(|step| defs.slot(&defs.store[around.def], step)) else { return Ok(None) };
        let val = defs.member(around.def, slot)?;
        if !self.is_like(place, val) {
            return Ok(None);
        }
        let defs = &mut self.world.tree.defs;
        let place = defs.member_place(around.place, around.def, slot);
        Ok(Some(Found { def: defs.placed(val.as_def(), place), place, is_part: true }))
    }

    fn carried(&mut self, place: u32, excerpts: &[u32]) -> Result<Result<Found>> {
        let layers = excerpts.iter().map(|excerpt| self.layer(*excerpt)).collect::<Result<_>>()?;
        Ok(self.world.tree.defs.carried_value(layers).and_then(|val| {
            let def = self.is_like(place, val).then(|| val.as_def()).ok_or_else(|| self.gone(place))?;
            Ok(Found { def, place: self.world.tree.defs.place_of(def).unwrap_or(PlaceId::ROOT), is_part: false })
        }))
    }

    /// The object whose `_WAS` names the path of `place`: as it was, or as it has been since what is around it moved.
    fn heir(&mut self, place: u32) -> Result<Option<Found>> {
        let Some(names) = self.names_to(place) else { return Ok(None) };
        let mut paths = vec![names];
        if let At::Member { of, ref name, .. } = self.place(place)?.at
            && let Ok(around) = self.source(of)?
        {
            paths.push([self.world.tree.defs.names_to(around.place), vec![name.clone()]].concat());
        }
        let heirs = self.resolver.heirs.get_or_insert_with(|| self.world.tree.defs.heirs());
        let claims = |heir: &Heir, names: &[String]| {
            heir.names.len() == names.len()
                && names.iter().zip(&heir.names).rev().all(|(key, written)| answers_to(key, written))
        };
        let claimants_of = |names: &Vec<String>| {
            Vec::from_iter(heirs.iter().filter(|heir| claims(heir, names)).map(|heir| (heir.def, heir.place)))
        };
        let Some(mut claimants) = paths.iter().map(claimants_of).find(|all| !all.is_empty()) else { return Ok(None) };
        claimants.dedup();
        let (defs, (def, at)) = (&self.world.tree.defs, claimants[0]);
        if let Some((other, elsewhere)) = claimants.get(1) {
            let (one, two, old) = (defs.place_name(at), defs.place_name(*elsewhere), self.place_path(place));
            let error = Error::content(format!("the `_WAS` of both {one} and {two} names {old}"));
            return Err(defs.at(defs.store[*other].site, error));
        }
        Ok(self.is_like(place, Val::lazy(def)).then(|| {
            self.note_place(ChangeKind::Renamed, place, format!("it is now {}", self.world.tree.defs.place_name(at)));
            Found { def: self.world.tree.defs.placed(def, at), place: at, is_part: false }
        }))
    }

    /// The way from the place `top` down to `place`, which was so many `steps`, if that is still a way through parts.
    pub(super) fn way_down(&mut self, top: u32, place: u32, steps: u32) -> Result<Option<PlaceId>> {
        let Ok(found) = self.source(place)? else { return Ok(None) };
        let (Ok(top), defs) = (self.source(top)?, &mut self.world.tree.defs) else { return Ok(None) };
        // An object of the files stays that when what is around it moves to another depth.
        let is_named = |place| matches!(defs.places[place].step, PlaceStep::Member(_));
        let is_the_files = top.def == defs.root && defs.places.inwards(found.place).all(is_named);
        let steps = if is_the_files { defs.places[found.place].depth } else { steps };
        if !found.is_part || defs.places.up(found.place, steps) != Some(top.place) {
            return Ok(None);
        }
        let way: Vec<_> =
            defs.places.outwards(found.place).take(steps as usize).map(|place| defs.places[place].step).collect();
        Ok(Some(way.into_iter().rev().fold(PlaceId::ROOT, |path, step| defs.place(path, step))))
    }
}
