//! What in the files is the same thing as in an earlier version of them: `_WAS`, and the items of lists.

use hashbrown::{HashMap, HashSet};

use super::{DefFlags, DefId, Defs, PlaceId, PlaceStep};
use crate::image::{List, Mark};
use crate::key::known;
use crate::{Digest, Error, Key, Result, Route, Start, Step, Tag, Val, nearest};

/// What an object's `_WAS` says.
#[derive(Default)]
pub(crate) struct Was {
    /// For a member's old name, its new one.
    pub renames: HashMap<Key, Key>,
    /// The paths at which the object itself used to be.
    pub paths: Vec<String>,
}

/// An object that has taken the place of another.
pub(crate) struct Heir {
    /// The names from `ROOT` to the other, as they are written.
    pub names: Vec<String>,
    pub place: PlaceId,
    pub def: DefId,
}

/// Where the items of a saved list are now: for an old index the new one, and whether only the index says so.
pub(crate) type Matches = HashMap<u32, (u32, bool)>;

impl Defs {
    /// The items of a list, or else the one value.
    pub(super) fn one_or_many(&mut self, val: Val) -> Result<Vec<Val>> {
        match val.tag() == Tag::LAZY && self.store[val.as_def()].flags.has(DefFlags::LIST) {
            true => (0..self.store.len(val.as_def())).map(|index| self.member(val.as_def(), index)).collect(),
            false => Ok(vec![val]),
        }
    }

    pub(crate) fn was(&mut self, def: DefId) -> Result<Was> {
        let Some(slot) = self.slot(&self.store[def], Step::member(known::WAS)) else { return Ok(Was::default()) };
        let mut was = self.member(def, slot).and_then(|val| self.read_was(val))?;
        // A path or a list takes the place of what is beneath, but the members of a base are still renamed.
        for layer in self.member_layers(def, slot).into_iter().rev().skip(1) {
            if !self.is_active(layer.site) {
                for (old, new) in self.read_was(self.store[layer.site]).unwrap_or_default().renames {
                    was.renames.entry(old).or_insert(new);
                }
            }
        }
        Ok(was)
    }

    fn read_was(&mut self, val: Val) -> Result<Was> {
        let mut was = Was::default();
        let usage =
            || Error::content("`_WAS` is an old path, an object of new names and their old ones, or a list of those");
        for entry in self.one_or_many(val)? {
            match entry.tag() {
                Tag::TEXT => was.paths.push(self.store.text(entry).to_owned()),
                Tag::LAZY if !self.store[entry.as_def()].flags.has(DefFlags::LIST) => {
                    for slot in 0..self.store.len(entry.as_def()) {
                        let new = self.store.shapes.keys(self.store[entry.as_def()].shape)[slot as usize];
                        for old in self.member(entry.as_def(), slot).and_then(|old| self.one_or_many(old))? {
                            let old = (old.tag() == Tag::TEXT).then(|| self.store.text(old)).ok_or_else(usage)?;
                            if was.renames.insert(Key::new(old), new).is_some_and(|other| other != new) {
                                return Err(Error::content(format!("`_WAS` gives `{old}` two new names")));
                            }
                        }
                    }
                }
                _ => return Err(usage()),
            }
        }
        Ok(was)
    }

    /// A digest of the `_WAS` of `def` as it is written, by which a malformed one is known again.
    pub(crate) fn was_digest(&mut self, def: DefId) -> Option<u64> {
        self.written(def, known::WAS).map(|site| self.raw_digest(self.store[site]))
    }

    /// Fails if the `_WAS` of `def` is malformed. Warns if it renames to a name that leads nowhere, or from a path that
    /// is still in use.
    pub(super) fn check_was(&mut self, def: DefId) -> Result<()> {
        let Some(site) = self.written(def, known::WAS) else { return Ok(()) };
        let was = self.was(def).map_err(|error| self.at(site, error))?;
        was.paths.iter().try_for_each(|path| Route::parsed(path, |_| Ok(()))).map_err(|error| self.at(site, error))?;
        let is_lost =
            |new: &&Key| self.slot(&self.store[def], Step::member(**new)).is_none() && !was.renames.contains_key(*new);
        if let Some(name) = was.renames.values().filter(is_lost).filter_map(|new| self.name(*new)).min() {
            let warning =
                crate::Lint::DeadRename.warning(format!("`_WAS` has the new name `{name}`, which is not a member"));
            let warning =
                nearest(warning.with_help("write {\"new\": \"old\"}"), name, self.store.names(self.store[def].shape));
            self.warn_once(site.into(), warning);
        }
        let mut claims = Vec::new();
        self.place_of(def).into_iter().for_each(|place| self.note_heir(def, place, &mut claims));
        if let Some(claim) = claims.iter().find(|claim| self.object_at(&claim.names).is_some_and(|other| other != def))
        {
            let message = format!("`_WAS` has the old path {}, where there is still an object", claim.names.join("/"));
            let warning = crate::Lint::DeadRename.warning(message);
            self.warn_once(site.into(), warning.with_help("a save would be laid over that one: give it another name"));
        }
        Ok(())
    }

    /// The object or list that the files have at these names from `ROOT`.
    fn object_at(&mut self, names: &[String]) -> Option<DefId> {
        names.iter().try_fold(self.root, |def, name| {
            let step = self.alias(def, Key::new(name)).ok()?.map_or(Step::named(name), Step::member);
            let val = self.member(def, self.slot(&self.store[def], step)?).ok()?;
            (val.tag() == Tag::LAZY).then(|| val.as_def())
        })
    }

    /// The names from `ROOT` to `place`.
    pub(crate) fn names_to(&self, place: PlaceId) -> Vec<String> {
        let name = |place: PlaceId| match self.places[place].step {
            PlaceStep::Member(key) => self.name(key).unwrap_or_default().to_owned(),
            _ => self.step_to(place).index.to_string(),
        };
        self.places.inwards(place).map(name).collect()
    }

    /// Every object in the files that names an old path in a `_WAS` of its own. This reads all the files.
    pub(crate) fn heirs(&mut self) -> Vec<Heir> {
        let (mut heirs, mut unvisited) = (Vec::new(), vec![(self.root, PlaceId::ROOT)]);
        while let Some((def, place)) = unvisited.pop() {
            // Only what is written here can say that it is an heir, so a copy is not looked into. Raw data has no `_WAS`.
            let is_written_here = self.resolved(def).is_some_and(|resolved| {
                self.store[def].flags.has(DefFlags::LIST)
                    || resolved.layers.iter().any(|layer| self.is_same_place(layer.home, place))
            });
            if !is_written_here || self.bytes() >= self.limits.memory_bytes {
                continue;
            }
            self.note_heir(def, place, &mut heirs);
            for slot in (0..self.store.len(def)).rev() {
                let child = self.member(def, slot).ok().filter(|val| val.tag() == Tag::LAZY).map(Val::as_def);
                if let Some(child) = child.filter(|child| self.resolved(*child).is_some()) {
                    unvisited.push((child, self.member_place(place, def, slot)));
                }
            }
        }
        heirs
    }

    /// Whether the member of `def` at `slot` is written at `place`, and is not only inherited or copied there.
    fn is_written_in(&mut self, def: DefId, slot: u32, place: PlaceId) -> bool {
        let top = self.member_layers(def, slot).pop();
        top.filter(|top| self.store[top.site].tag() != Tag::FORM)
            .and_then(|top| self.places[top.home].parent)
            .is_some_and(|home| self.is_same_place(home, place))
    }

    fn note_heir(&mut self, def: DefId, place: PlaceId, heirs: &mut Vec<Heir>) {
        let Some(slot) = self.slot(&self.store[def], Step::member(known::WAS)) else { return };
        if !self.is_written_in(def, slot, place) {
            return;
        }
        for path in self.was(def).map(|was| was.paths).unwrap_or_default() {
            let mut names = Vec::new();
            let start = Route::split(&path, |name| {
                names.push(name.to_owned());
                Ok(())
            });
            // A bare path may name a neighbour, or start at `DOCS`.
            let starts = match start {
                Ok(Start::Up(0)) => vec![self.places.up(place, 1), Some(PlaceId::DOCS)],
                Ok(Start::Up(levels)) => vec![self.places.up(place, levels)],
                Ok(Start::Root) => vec![Some(PlaceId::ROOT)],
                Ok(Start::Docs) => vec![Some(PlaceId::DOCS)],
                Ok(Start::File) => vec![self.file_place(self.store[def].site)],
                _ => Vec::new(),
            };
            for start in starts.into_iter().flatten() {
                heirs.push(Heir { names: [self.names_to(start), names.clone()].concat(), place, def });
            }
        }
    }

    fn item_contents(&self, def: DefId) -> Vec<u64> {
        let content = |index| {
            let layers = self.layers_of_item(def, index).into_iter();
            layers.fold(Digest::default(), |digest, layer| digest.and(self.raw_digest(self.store[layer.site]))).finish()
        };
        (0..self.store.len(def)).map(content).collect()
    }

    fn item_id(&mut self, def: DefId, index: u32) -> Option<u64> {
        let item = self.member(def, index).ok().filter(|item| item.tag() == Tag::LAZY)?.as_def();
        let id = self.member(item, self.slot(&self.store[item], Step::member(known::ID))?).ok()?;
        matches!(id.tag(), Tag::TEXT | Tag::INT).then(|| self.raw_digest(id))
    }

    /// The digest of the list `def`, and the marks of those items that are `wanted`.
    pub(crate) fn marks(&mut self, def: DefId, wanted: impl Fn(u32) -> bool) -> (u64, Vec<Mark>) {
        let (contents, mut counts, mut marks) = (self.item_contents(def), HashMap::<u64, u32>::new(), Vec::new());
        for (index, content) in (0..).zip(contents.iter().copied()) {
            let count = counts.entry(content).or_default();
            if wanted(index) {
                marks.push(Mark { index, id: self.item_id(def, index), content, alike: 0, nth: *count });
            }
            *count += 1;
        }
        marks.iter_mut().for_each(|mark| mark.alike = counts[&mark.content]);
        (contents.into_iter().fold(Digest::default(), Digest::and).finish(), marks)
    }

    /// Finds the items of `old` in the list `def`. Returns `None` if that is unchanged.
    pub(crate) fn match_items(&mut self, old: &List, def: DefId) -> Option<Matches> {
        if self.marks(def, |_| false).0 == old.digest {
            return None;
        }
        let (_, new) = self.marks(def, |_| true);
        let (mut by_id, by_content): (HashMap<u64, Vec<u32>>, HashMap<_, _>) =
            (HashMap::new(), new.iter().map(|mark| ((mark.content, mark.nth), mark)).collect());
        new.iter()
            .rev()
            .filter_map(|mark| Some((mark.id?, mark.index)))
            .for_each(|(id, index)| by_id.entry(id).or_default().push(index));
        let (mut matches, mut taken) = (Matches::new(), HashSet::new());
        for pass in 0..6 {
            for mark in old.items.iter().filter(|mark| !matches.contains_key(&mark.index)).copied().collect::<Vec<_>>()
            {
                let (same_index, same_nth) =
                    (new.get(mark.index as usize), by_content.get(&(mark.content, mark.nth)).copied());
                let found = match pass {
                    0 => mark.id.and_then(|id| by_id.get_mut(&id)?.pop()).map(|index| &new[index as usize]),
                    // Among items that are alike, the order says which is which only while none has come or gone.
                    1 => same_nth.filter(|other| other.alike == mark.alike),
                    2 => same_index.filter(|other| other.content == mark.content),
                    3 => same_nth,
                    4 => same_index,
                    // Another has taken its index, so it is the one after the item that it came after.
                    _ => mark.index.checked_sub(1).and_then(|before| new.get(matches.get(&before)?.0 as usize + 1)),
                };
                let may_be = |other: &&Mark| pass < 4 || mark.id.is_none() || other.id.is_none();
                if let Some(other) = found.filter(may_be).filter(|other| taken.insert(other.index)) {
                    matches.insert(mark.index, (other.index, pass >= 4));
                }
            }
        }
        Some(matches)
    }
}
