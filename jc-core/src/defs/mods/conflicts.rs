//! What `check` says of mods: where one undoes another's work, and what looks like a mistake in one.

use hashbrown::HashSet;

use super::claims::{Clash, Spot};
use super::era::{Era, clashes};
use super::{Act, GAME, Part, join};
use crate::defs::{DefId, FileTree, PlaceId, PlaceStep, Role};
use crate::{Defs, Error, Key, Lint, Location, Step};

impl Defs {
    /// The warnings about the mods' files at and under a member of `def`.
    pub(in crate::defs) fn check_mods(&mut self, def: DefId, member: Step) -> Vec<Error> {
        let (Some(holder), Ok(())) = (self.place_of(def), self.arrange()) else { return Vec::new() };
        let alias =
            self.alias(def, member.key).ok().flatten().filter(|_| self.slot(&self.store[def], member).is_none());
        let scope = self.place(holder, PlaceStep::Member(alias.unwrap_or(member.key)));
        let mut warnings = if scope == PlaceId::DOCS { self.check_manifests() } else { Vec::new() };
        let mut folders = Vec::from_iter((self.mounts.mounts.len() > 1).then(|| (String::new(), PlaceId::DOCS)));
        while let Some((folder, place)) = folders.pop() {
            let Ok(plan) = self.plan(&folder) else { continue };
            if self.is_within(place, scope) {
                let strays =
                    plan.strays.iter().filter(|part| part.mount != GAME && !self.allows(part.mount, Lint::ModSlip));
                warnings.extend(
                    strays
                        .collect::<Vec<_>>()
                        .into_iter()
                        .map(|part| self.nothing_to_patch(part).into_lint(Lint::ModSlip)),
                );
            }
            for (name, history) in &plan.members {
                let key = if history.parts[0].is_folder() { name.clone() } else { name.replace('.', "__") };
                let inner = self.place(place, PlaceStep::Member(Key::new(&key)));
                let mods: HashSet<usize> =
                    history.parts.iter().map(|part| part.mount).filter(|mount| *mount != GAME).collect();
                if mods.len() > 1 && self.is_within(inner, scope) {
                    let path = join(&folder, name);
                    self.check_wholes(&history.parts, &path, &mut warnings);
                    self.check_values(&history.parts, &join("DOCS", &join(&folder, &key)), &mut warnings);
                }
                let is_modded = history.live().iter().any(|part| part.is_folder() && part.mount != GAME);
                let is_wanted = self.is_within(inner, scope) || self.is_within(scope, inner);
                if is_modded && is_wanted && self.places[inner].depth <= self.limits.nesting {
                    folders.push((join(&folder, name), inner));
                }
            }
        }
        warnings
    }

    /// Whether the `_MOD.json` of a mount allows such warnings about it.
    pub(super) fn allows(&self, mount: usize, lint: Lint) -> bool {
        self.mounts.mounts[mount].manifest.allowed.contains(&lint)
    }

    fn is_within(&self, place: PlaceId, outer: PlaceId) -> bool {
        self.places.outwards(place).any(|place| place == outer)
    }

    fn check_manifests(&mut self) -> Vec<Error> {
        let mut warnings = Vec::new();
        for mounted in &mut self.mounts.mounts {
            let first = warnings.len();
            warnings.extend_from_slice(&mounted.manifest.warnings);
            for (path, place) in mounted.manifest.replaces.clone() {
                if !matches!(mounted.find(&path), Some(Role::Folder | Role::File(_))) {
                    let warning =
                        Lint::ModSlip.warning(format!("{} has no `{path}`, so that replaces nothing", mounted.title()));
                    let help = "to remove a file or folder, put a file of its name in the mod that holds \"=unset\"";
                    warnings.push(warning.with_help(help).located(Some(place)));
                }
            }
            let is_allowed =
                |warning: &Error| warning.lint().is_some_and(|lint| mounted.manifest.allowed.contains(&lint));
            let own = warnings.split_off(first);
            warnings.extend(own.into_iter().filter(|warning| !is_allowed(warning)));
        }
        warnings
    }

    /// Whether `winner` may undo the work of `loser`: that is itself, the game, or a mod that it says it loads after.
    fn may_override(&self, winner: usize, loser: usize) -> bool {
        let (mut seen, mut pending) = (HashSet::new(), vec![winner]);
        while let Some(mount) = pending.pop() {
            if mount == loser || loser == GAME || self.allows(winner, Lint::ModConflict) {
                return true;
            }
            pending.extend(self.mounts.mounts[mount].after.iter().filter(|other| seen.insert(**other)));
        }
        false
    }

    fn conflict(
        &self,
        winner: (usize, Option<Location>),
        loser: usize,
        message: impl Fn(&str, &str) -> String,
    ) -> Error {
        let [later, earlier] = [winner.0, loser].map(|mount| self.mounts.mounts[mount].title());
        let help = match winner.0 > loser {
            true => format!("if that is meant, list {earlier} under \"after\" in the _MOD.json of {later}"),
            false => "a patch is applied beneath every layer, even one of an earlier mod".to_owned(),
        };
        Lint::ModConflict.warning(message(&later, &earlier)).with_help(help).located(winner.1)
    }

    /// Where a part as a whole is written, and what to call that.
    fn place_of_part(&mut self, part: &Part) -> (Option<Location>, String) {
        let declared = self.mounts.mounts[part.mount].manifest.replaces.get(&part.path).cloned();
        let place = self.start_of(part).or(declared);
        let name = place.as_ref().map_or_else(|| self.mounts.mounts[part.mount].label(&part.path), Location::to_string);
        (place, name)
    }

    /// The conflicts in which a member is removed, or a folder is replaced.
    fn check_wholes(&mut self, parts: &[Part], path: &str, warnings: &mut Vec<Error>) {
        let is_removal = |part: &Part| matches!(part.act, Act::Remove);
        let hides = |part: &Part| is_removal(part) || part.replaces;
        for (index, later) in parts.iter().enumerate() {
            let from = parts[..index].iter().rposition(hides).unwrap_or(0);
            for earlier in &parts[from..index] {
                let (does, did) = match (is_removal(later), is_removal(earlier)) {
                    (true, false) => ("removes", "changes"),
                    (false, true) if later.is_patch() => ("patches", "removes"),
                    (false, true) => ("brings back", "removes"),
                    (false, false) if later.replaces && later.is_folder() => ("replaces", "changes"),
                    _ => continue,
                };
                if !self.may_override(later.mount, earlier.mount) {
                    let ((place, name), (_, other)) = (self.place_of_part(later), self.place_of_part(earlier));
                    let here = if place.is_some() { String::new() } else { format!(" at {name}") };
                    warnings.push(self.conflict((later.mount, place), earlier.mount, |later, earlier| {
                        format!("{later} {does} `{path}`{here}, which {earlier} {did} at {other}")
                    }));
                }
            }
        }
    }

    /// The conflicts over the values in a file.
    fn check_values(&mut self, parts: &[Part], file: &str, warnings: &mut Vec<Error>) {
        let is_removal = |part: &Part| matches!(part.act, Act::Remove);
        let mut parts = parts.to_vec();
        parts.iter_mut().for_each(|part| part.replaces |= part.mount != GAME && self.stands_alone(part));
        for parts in parts.split(is_removal) {
            let eras: Vec<Era> = parts.chunk_by(|_, next| !next.replaces).map(|parts| self.era(parts)).collect();
            let documents: Vec<&FileTree> = eras.iter().flat_map(|era| &era.documents).map(|(_, read)| read).collect();
            let locate = |(document, span): Spot| documents[document].location(span);
            let (overwritten, shifted) = clashes(&eras, !self.mounts.without_forms);
            for (clashes, does, did) in
                [(overwritten, "overwrites", "changes"), (shifted, "counts the items of", "shifts")]
            {
                for Clash { path, loser, winner } in clashes {
                    if !self.may_override(winner.0, loser.0) {
                        warnings.push(self.conflict((winner.0, Some(locate(winner.1))), loser.0, |later, earlier| {
                            format!("{later} {does} {file}{path}, which {earlier} {did} at {}", locate(loser.1))
                        }));
                    }
                }
            }
        }
    }
}
