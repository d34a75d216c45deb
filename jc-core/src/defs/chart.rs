//! The state groups of one owner, with each need resolved. What entering a state does is `jc-events`' business.

use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::{DefFlags, DefId, Defs, Site};
use crate::key::known;
use crate::{Error, ErrorKind, Key, Result, Route, Step, Tag, Val, nearest};

/// The groups that are members of an owner, by name and in order.
pub type Groups = SmallVec<[(Key, DefId); 2]>;

/// A group in a [`Chart`].
pub struct Group {
    /// Its name.
    pub name: Key,
    /// The state in which it is written.
    pub inside: Option<usize>,
    /// Its states.
    pub states: Range<usize>,
    /// The state that it begins in.
    pub initial: usize,
    /// Whether it goes back to the state that it last had.
    pub has_history: bool,
    /// How many of the needs of each of its states are the group's.
    pub shared_needs: usize,
    def: DefId,
}

/// A state in a [`Chart`].
pub struct State {
    /// Its name.
    pub name: Key,
    /// Its group.
    pub group: usize,
    /// The states that it needs: the one around its group, its group's needs, and its own.
    pub needs: SmallVec<[usize; 2]>,
    def: DefId,
}

/// All the groups of an owner in the order written, those inside states too.
#[derive(Default)]
pub struct Chart {
    /// The groups.
    pub groups: Vec<Group>,
    /// The states, one group after another.
    pub states: Vec<State>,
    by_name: HashMap<Key, usize>,
    by_names: HashMap<(Key, Key), usize>,
}

impl Chart {
    /// The group with this key.
    pub fn group(&self, name: Key) -> Option<usize> {
        self.by_name.get(&name).copied()
    }

    /// The state with these keys.
    pub fn state(&self, group: Key, state: Key) -> Option<usize> {
        self.by_names.get(&(group, state)).copied()
    }

    /// The group called `name`.
    pub fn group_named(&self, defs: &Defs, name: &str) -> Result<usize> {
        self.group(Key::new(name)).ok_or_else(|| {
            let error = Error::new(ErrorKind::NotFound, format!("the object has no state group `{name}`"));
            nearest(error, name, self.groups.iter().filter_map(|group| defs.name(group.name)))
        })
    }

    /// The state that `path`, such as `move/air`, names.
    pub fn state_named(&self, defs: &Defs, path: &str) -> Result<usize> {
        let Some((group, state)) = path.split_once('/') else {
            let error = Error::new(ErrorKind::NotFound, format!("`{path}` is not written as `group/state`"));
            let meant = self.states.iter().position(|state| state.name == Key::new(path));
            let suggest = |error: Error, meant| error.with_help(format!("did you mean `{}`?", self.path(defs, meant)));
            return Err(meant.into_iter().fold(error, suggest));
        };
        self.state_in(defs, self.group_named(defs, &Route::unescape(group)?)?, &Route::unescape(state)?)
    }

    fn state_in(&self, defs: &Defs, group: usize, name: &str) -> Result<usize> {
        let group = &self.groups[group];
        self.state(group.name, Key::new(name)).ok_or_else(|| {
            let message = format!("`{name}` is not a state of `{}`", defs.name(group.name).unwrap_or_default());
            let names = self.states[group.states.clone()].iter().filter_map(|state| defs.name(state.name));
            nearest(Error::new(ErrorKind::NotFound, message), name, names)
        })
    }

    /// What scripts call a state.
    pub fn path(&self, defs: &Defs, state: usize) -> String {
        let names = [self.groups[self.states[state].group].name, self.states[state].name];
        names.map(|name| Route::escape(defs.name(name).unwrap_or_default())).join("/")
    }
}

impl Defs {
    /// Whether `val`, as a definition holds it, is a state group that is started with its holder.
    pub(crate) fn is_group(&self, val: Val) -> bool {
        let wanted = DefFlags::STATES.or(DefFlags::PREFAB).or(DefFlags::MIXIN);
        val.tag() == Tag::LAZY && self.store[val.as_def()].flags.only(wanted) == DefFlags::STATES
    }

    /// Whether the member `key` of a group is a state, if `def` is what it holds.
    pub(crate) fn is_state(&self, key: Key, def: DefId) -> bool {
        !self.store[def].flags.has(DefFlags::LIST) && key != known::WAS
    }

    pub(crate) fn group_in_list(&self, group: DefId) -> Error {
        self.at(self.store[group].site, Error::content("a state group has to be a member of an object"))
    }

    /// Adds what is wrong with the groups in `def` to `errors`.
    pub(super) fn check_groups(&mut self, def: DefId, errors: &mut Vec<Error>) {
        let holder = self.resolved(def).and_then(|resolved| resolved.parent);
        if self.store[def].flags.has(DefFlags::LIST) {
            let groups = self.store.row(def).iter().filter(|item| self.is_group(**item));
            errors.extend(groups.map(|group| self.group_in_list(group.as_def())));
        } else if !self.store[def].flags.has(DefFlags::FOLDER.or(DefFlags::STATES))
            && holder.is_none_or(|holder| !self.store[holder].flags.has(DefFlags::STATES))
        {
            let groups = self.groups_in(def);
            errors.extend(self.chart(groups).err());
        }
    }

    /// The groups among the members of `def`. A list has none.
    pub(super) fn groups_in(&mut self, def: DefId) -> Groups {
        let mut groups = Groups::new();
        let is_object = self.resolved(def).is_some() && !self.store[def].flags.has(DefFlags::LIST);
        for slot in 0..if is_object { self.store.len(def) } else { 0 } {
            if let Some(group) = self.member(def, slot).ok().filter(|member| self.is_group(*member)) {
                groups.push((self.store.shapes.keys(self.store[def].shape)[slot as usize], group.as_def()));
            }
        }
        groups
    }

    /// The name of the state that the group `def` begins in, and where that is written.
    pub(crate) fn initial_state(&self, def: DefId) -> Option<(&str, Site)> {
        self.resolved(def)?.layers.iter().rev().find_map(|layer| {
            let raw = self.store[layer.site].as_def();
            let head = Site(self.store[raw].row + self.form_slot(raw)?);
            let (form, name) = self.store.text(self.store[head]).split_once(char::is_whitespace)?;
            (form == "states" && !name.trim().is_empty()).then(|| (name.trim(), head))
        })
    }

    /// The chart of an owner that has these groups.
    pub fn chart(&mut self, groups: Groups) -> Result<Arc<Chart>> {
        if let Some(known) = self.charts.get(&groups) {
            return known.clone();
        }
        let chart = self.draw(&groups).map(Arc::new);
        self.charts.insert(groups, chart.clone());
        chart
    }

    fn draw(&mut self, groups: &Groups) -> Result<Chart> {
        let mut chart = Chart::default();
        for (name, def) in groups {
            self.add_group(&mut chart, *name, *def, None).map_err(|error| self.at(self.store[*def].site, error))?;
        }
        for group in 0..chart.groups.len() {
            self.resolve_needs(&mut chart, group).map_err(|error| self.in_group(&chart, group, error))?;
        }
        for state in 0..chart.states.len() {
            if let Err(error) = self.check_needs(&chart, state) {
                let State { def, group, .. } = chart.states[state];
                let written =
                    [def, chart.groups[group].def].into_iter().find_map(|def| self.written(def, known::NEEDS));
                return Err(self.in_group(&chart, group, self.at(written.unwrap_or(self.store[def].site), error)));
            }
        }
        Ok(chart)
    }

    fn resolve_needs(&mut self, chart: &mut Chart, group: usize) -> Result<()> {
        let mut shared = SmallVec::from_iter(chart.groups[group].inside);
        self.add_needs(chart, chart.groups[group].def, &mut shared)?;
        chart.groups[group].shared_needs = shared.len();
        for state in chart.groups[group].states.clone() {
            let mut needs = shared.clone();
            self.add_needs(chart, chart.states[state].def, &mut needs)?;
            self.charge(size_of_val(&needs[..]))?;
            chart.states[state].needs = needs;
        }
        Ok(())
    }

    /// What native code defines has no place, so its error gets that of the nearest group around it that a file has.
    fn in_group(&self, chart: &Chart, group: usize, error: Error) -> Error {
        std::iter::successors(Some(group), |group| Some(chart.states[chart.groups[*group].inside?].group))
            .fold(error, |error, group| self.at(self.store[chart.groups[group].def].site, error))
    }

    /// Where the uppermost layer of the object `def` writes the member `key`.
    pub(super) fn written(&mut self, def: DefId, key: Key) -> Option<Site> {
        let slot = self.slot(&self.store[def], Step::member(key))?;
        Some(self.member_layers(def, slot).pop().map_or(Site(self.store[def].row + slot), |layer| layer.site))
    }

    fn error_in(&mut self, def: DefId, key: Key, error: Error) -> Error {
        let site = self.written(def, key).unwrap_or(self.store[def].site);
        self.at(site, error)
    }

    fn add_group(&mut self, chart: &mut Chart, name: Key, def: DefId, inside: Option<usize>) -> Result<()> {
        let (group, first, site) = (chart.groups.len(), chart.states.len(), self.store[def].site);
        let text = self.name(name).unwrap_or_default().to_owned();
        if chart.by_name.insert(name, group).is_some() {
            return Err(self.at(site, Error::content(format!("the object has two state groups named `{text}`"))));
        }
        let mut has_history = false;
        for slot in 0..self.store.len(def) {
            let key = self.store.shapes.keys(self.store[def].shape)[slot as usize];
            let member = self.member(def, slot)?;
            let fault = match member.tag() {
                Tag::BOOL if key == known::HISTORY => {
                    has_history = member.is_true();
                    continue;
                }
                _ if key == known::HISTORY => Error::content("`_HISTORY` is true or false"),
                _ if matches!(key, known::NEEDS | known::CLOCK) => continue,
                Tag::LAZY if self.store[member.as_def()].flags.has(DefFlags::STATES) => {
                    Error::content("a state cannot be a group").with_help("write the group inside a state")
                }
                Tag::LAZY if self.is_state(key, member.as_def()) => {
                    chart.by_names.insert((name, key), chart.states.len());
                    chart.states.push(State { name: key, group, needs: SmallVec::new(), def: member.as_def() });
                    continue;
                }
                Tag::METHOD => Error::content("a state group cannot have a method")
                    .with_help("write it in a state, or in the group's owner"),
                Tag::LINK => Error::content("a state cannot be a reference").with_help("copy it, with `-l`"),
                _ => continue,
            };
            return Err(self.error_in(def, key, fault));
        }
        let states = first..chart.states.len();
        self.charge(size_of::<Group>() + states.len() * 2 * size_of::<State>())?;
        chart.groups.push(Group {
            name,
            inside,
            states: states.clone(),
            initial: first,
            has_history,
            shared_needs: 0,
            def,
        });
        let (initial, head) = self.initial_state(def).ok_or_else(|| {
            let error = Error::content(format!("the state group `{text}` does not say which state it begins in"));
            self.at(site, error.with_help("write {\"=\": \"states INITIAL\", …}"))
        })?;
        chart.groups[group].initial = chart.state_in(self, group, initial).map_err(|error| self.at(head, error))?;
        for state in states {
            for (name, def) in self.groups_in(chart.states[state].def) {
                self.add_group(chart, name, def, Some(state))?;
            }
        }
        Ok(())
    }

    /// Adds the states that the `_NEEDS` of a group or a state names.
    fn add_needs(&mut self, chart: &Chart, def: DefId, needs: &mut SmallVec<[usize; 2]>) -> Result<()> {
        let Some(slot) = self.slot(&self.store[def], Step::member(known::NEEDS)) else { return Ok(()) };
        let names = match self.member(def, slot)? {
            none if none.tag() == Tag::NULL => Vec::new(),
            names => self.one_or_many(names)?,
        };
        for name in names {
            let need = match name.tag() {
                _ if needs.len() >= self.limits.chain as usize => Err(self.too_many_needs()),
                Tag::TEXT => chart.state_named(self, self.store.text(name)),
                _ => Err(Error::content("`_NEEDS` is a state, such as \"life/alive\", or a list of them")),
            };
            let need = need.map_err(|error| self.error_in(def, known::NEEDS, error))?;
            needs.extend((!needs.contains(&need)).then_some(need));
        }
        Ok(())
    }

    fn too_many_needs(&self) -> Error {
        let message = format!("a state's needs, with theirs, pass the limit of {} for a chain", self.limits.chain);
        Error::new(ErrorKind::Limit, message)
    }

    /// Fails if what `state` needs, directly or not, is in its own group, or is two states of another.
    fn check_needs(&self, chart: &Chart, state: usize) -> Result<()> {
        let (mut chosen, mut unvisited) = (HashMap::new(), chart.states[state].needs.clone());
        while let Some(need) = unvisited.pop() {
            let (group, path) = (chart.states[need].group, |state| chart.path(self, state));
            let reason = match chosen.insert(group, need) {
                _ if need == state => "it needs itself".to_owned(),
                _ if group == chart.states[state].group => format!("it needs `{}`, of its own group", path(need)),
                Some(other) if other != need => format!("it needs both `{}` and `{}`", path(other), path(need)),
                Some(_) => continue,
                None if chosen.len() > self.limits.chain as usize => return Err(self.too_many_needs()),
                None => {
                    unvisited.extend_from_slice(&chart.states[need].needs);
                    continue;
                }
            };
            return Err(Error::content(format!("`{}` can never be entered: {reason}", path(state))));
        }
        Ok(())
    }
}
