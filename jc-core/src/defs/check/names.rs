//! Events and families, which need no declaration, and so are matched by name across the whole game.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};

use super::judge::Judge;
use super::{Lint, Mention, Named, slip};
use crate::defs::Defs;
use crate::{Error, Key, nearest};

/// The names that one side of an event has, and the verdict on each that the other side has asked about.
struct Side<'a> {
    names: Vec<&'a str>,
    verdicts: HashMap<Key, Option<Error>>,
}

impl<'a> Side<'a> {
    fn new<'k>(defs: &'a Defs, keys: impl IntoIterator<Item = &'k HashSet<Key>>) -> Self {
        let names: BTreeSet<&str> = keys.into_iter().flatten().filter_map(|key| defs.name(*key)).collect();
        Self { names: names.into_iter().collect(), verdicts: HashMap::new() }
    }

    /// The `warning` about a name that this side lacks. In doubt there is one only if it is a slip for another.
    fn lacks(&mut self, name: &str, in_doubt: bool, warning: impl FnOnce() -> Error) -> Option<Error> {
        let names = self.names.iter().copied();
        let verdict = || match slip::meant(name, names.clone()) {
            Some(meant) => Some(warning().with_help(format!("did you mean `{meant}`?"))),
            None => (!in_doubt).then(|| nearest(warning(), name, names)),
        };
        self.verdicts.entry(Key::new(name)).or_insert_with(verdict).clone()
    }
}

fn has(sets: &[&HashSet<Key>], key: Key) -> bool {
    sets.iter().any(|set| set.contains(&key))
}

impl Judge<'_> {
    /// Whether a call of this name could come to anything. Any text may be subscribed to as the game runs.
    pub fn is_heard(&self, key: Key) -> bool {
        has(&[&self.census.callable, &self.uses.heard, &self.outside.hears, &self.uses.added], key)
    }

    pub fn events(&mut self, mentions: &[&Mention]) {
        let (census, outside, uses, defs) = (self.census, self.outside, &self.uses, &*self.defs);
        let raised = [&uses.called, &outside.raises, &outside.built_in_events];
        let mut hearers = Side::new(defs, [&census.callable, &uses.heard, &outside.hears]);
        let mut raisers = Side::new(defs, raised.into_iter().chain([&census.entry_points]));
        let in_states: HashSet<Key> = census.hearers.iter().map(|(key, _)| *key).collect();
        // The host can call any method, and a text can be the name in a call that is worked out.
        let may_be_raised = |key| {
            has(&raised, key) || census.entry_points.contains(&key) || uses.calls_any && uses.added.contains(&key)
        };
        let unraised = |name: &str| {
            let warning = Lint::UnraisedEvent.warning(format!("nothing raises `{name}`"));
            warning.with_help("if the host does, it can declare that")
        };
        let mut suspects = Vec::new();
        for Mention { named, spot } in mentions {
            let (Named::Called { way, .. } | Named::Heard(way)) = named else { continue };
            let Some((key, name)) = way.last().and_then(|step| Some((step.key, defs.name(step.key)?))) else {
                continue;
            };
            let warning = match named {
                Named::Called { .. } if !self.is_heard(key) => hearers.lacks(name, uses.hears_any, || {
                    let message = format!("nothing hears `{name}`: no method has that name, and none subscribes to it");
                    Lint::UnheardEvent.warning(message)
                }),
                Named::Heard(_) if !may_be_raised(key) && !in_states.contains(&key) => {
                    raisers.lacks(name, uses.calls_any || census.is_partial, || unraised(name))
                }
                _ => None,
            };
            suspects.extend(warning.map(|warning| (*spot, warning)));
        }
        // A state's method is as likely to be for the host to call as any other method is.
        let mut raisers = Side::new(defs, raised);
        for (key, spot) in census.hearers.iter().filter(|(key, _)| !may_be_raised(*key) && !uses.heard.contains(key)) {
            let name = defs.name(*key).unwrap_or_default();
            suspects.extend(raisers.lacks(name, true, || unraised(name)).map(|warning| (*spot, warning)));
        }
        for (key, spot, hook) in census.near_hooks.iter().filter(|(key, ..)| !uses.anywhere.contains(key)) {
            let warning = unraised(defs.name(*key).unwrap_or_default());
            suspects.push((*spot, warning.with_help(format!("did you mean `{hook}`?"))));
        }
        self.suspects.append(&mut suspects);
    }

    pub fn families(&mut self, mentions: &[&Mention]) {
        let sought = mentions.iter().filter_map(|Mention { named, spot }| match named {
            Named::Family(name) => Some((&**name, *spot)),
            _ => None,
        });
        let built_in = self.outside.built_in_families.iter().map(|family| family.name);
        let mut served: BTreeSet<&str> = self.outside.families.iter().map(String::as_str).chain(built_in).collect();
        let had: BTreeSet<&str> = self.census.components.iter().map(|component| &*component.family).collect();
        let side = |names: Vec<_>| Side { names, verdicts: HashMap::new() };

        let mut known = side(had.union(&served).copied().collect());
        for (name, spot) in sought.clone().filter(|(name, _)| !had.contains(name) && !served.contains(name)) {
            let warning = || Lint::UnknownFamily.warning(format!("no component is of the family `{name}`"));
            self.suspects.extend(known.lacks(name, self.census.is_partial, warning).map(|warning| (spot, warning)));
        }
        // A family that nothing serves can still have an `update`, or be one that the host searches.
        served.extend(sought.map(|(name, _)| name).filter(|name| had.contains(name)));
        let mut known = side(served.iter().copied().collect());
        for component in &self.census.components {
            let name = &*component.family;
            if !served.contains(name) && !self.uses.added.contains(&Key::new(name)) {
                let warning =
                    || Lint::UnknownFamily.warning(format!("nothing serves or looks for the family `{name}`"));
                self.suspects.extend(known.lacks(name, true, warning).map(|warning| (component.spot, warning)));
            }
        }
    }
}
