//! Loading and compiling everything, to report all that is wrong with it.

mod allow;
mod census;
mod judge;
mod lint;
mod mention;
mod names;
mod outside;
mod overrides;
mod settings;
mod slip;
mod timer_amount;
mod ways;

use hashbrown::{HashMap, HashSet};

pub(super) use self::allow::Allowed;
use self::census::Census;
pub use self::lint::Lint;
pub use self::mention::{Mention, Named, Way};
pub use self::outside::{Family, Outside};
pub use self::timer_amount::timer_amount;
use super::{Anchor, DefFlags, DefId, LinkId, Mode, PlaceId, Site};
use crate::key::known;
use crate::{Defs, Error, ErrorKind, Key, Location, MethodId, NodeId, Step, Tag, Val, World};

/// Each reference in a chain that is too long takes the whole limit to find out, and the first few say all there is.
const MOST_LONG_CHAINS: usize = 100;

/// What a check has found so far.
#[derive(Default)]
pub struct Findings {
    /// Errors and warnings.
    pub errors: Vec<Error>,
    /// The objects written in methods.
    pub literals: Vec<Val>,
    /// The methods that are still to be compiled.
    pub methods: Vec<MethodId>,
    /// The recipes, each with its depth, that are sound in any place, and the definition of each that was checked.
    /// Copies of copies double at each level.
    sound: HashMap<(Box<[Site]>, u32), DefId>,
    /// How many things have been met that may be sound in one place and faulty in another.
    doubts: usize,
    /// Only a full check takes one. A reload looks for faults alone.
    census: Option<Census>,
    /// The members that the host adds, to which a reference may lead.
    expected: HashSet<Key>,
    /// How many references have passed a limit.
    long_chains: usize,
}

impl Findings {
    fn follows_links(&self) -> bool {
        self.long_chains < MOST_LONG_CHAINS
    }

    fn add_link_error(&mut self, error: Error) {
        self.long_chains += usize::from(error.kind() == ErrorKind::Limit);
        self.errors.push(match self.follows_links() {
            true => error,
            false => error.with_help(format!("{MOST_LONG_CHAINS} references have, so no more are checked")),
        });
    }
}

/// What is around a definition that is being checked.
#[derive(Clone, Copy, Default)]
struct Around {
    prefab: Option<DefId>,
    /// It is in a mixin or a literal, where a path with `t` cannot be followed yet.
    loose: bool,
    in_mixin: bool,
    /// It is in a component whose settings can be written as several kinds of value.
    takes_any_kind: bool,
}

impl Defs {
    /// Puts errors in the order of their places, each once, and without those that are allowed or that the host would
    /// not have.
    fn tidy(&mut self, errors: &mut Vec<Error>) {
        errors.retain(|error| !error.wants_host());
        self.drop_allowed(errors);
        let place =
            |error: &Error| error.location().map(|Location { file, line, column, .. }| (file.clone(), *line, *column));
        // A misspelt `GAME` is both, and the warning of a reserved name has the better hint.
        let reserved: HashSet<_> =
            errors.iter().filter(|error| error.lint() == Some(Lint::ReservedName)).map(place).collect();
        errors.retain(|error| error.lint() != Some(Lint::DeadPath) || !reserved.contains(&place(error)));
        errors.sort_by_cached_key(|error| (place(error), error.message().to_owned()));
        errors.dedup_by(|a, b| a.location() == b.location() && a.message() == b.message());
    }
}

impl World {
    /// Reports every error and warning in the files at and under a member of `holder`, and runs nothing.
    /// Returns how many errors there are.
    pub fn check(&mut self, holder: NodeId, member: Step, outside: &Outside) -> usize {
        let def = self.tree.def_of(holder);
        let (mut all, census) = self.take_census(def, member, outside);
        all.extend(self.tree.defs.check_mods(def, member));
        // What is wrong with the files that are read from here on is not asked for.
        all.append(&mut self.tree.defs.warnings);
        all.extend(self.check_components(&census));
        let mut suspects = self.judge(&census, outside);
        if holder != NodeId::ROOT && !suspects.is_empty() {
            // Any other file may explain one: it may hear the call, or include the base.
            let asked: HashSet<_> = suspects.iter().map(|(spot, _)| *spot).collect();
            let (_, everywhere) = self.take_census(self.tree.defs.root, Step::member(known::DOCS), outside);
            suspects = self.judge(&everywhere, outside);
            suspects.retain(|(spot, _)| asked.contains(spot));
        }
        let defs = &mut self.tree.defs;
        defs.warnings.clear();
        // What native code defines has no place, and is not the designer's to mend.
        all.extend(suspects.into_iter().filter_map(|(spot, warning)| Some(warning.located(Some(defs.locate(spot)?)))));
        defs.tidy(&mut all);
        let before = self.error_count();
        all.into_iter().for_each(|error| drop(self.report(error)));
        (self.error_count() - before) as usize
    }

    fn take_census(&mut self, def: DefId, member: Step, outside: &Outside) -> (Vec<Error>, Census) {
        let mut findings = Findings { expected: outside.puts.clone(), ..Findings::default() };
        findings.census.insert(Census::default()).built_in_families = outside.built_in_families;
        self.examine(def, member, &mut findings);
        (findings.errors, findings.census.unwrap_or_default())
    }

    /// The method with this id. If none that is known has it, all the files are read, with no message.
    pub(crate) fn find_method(&mut self, id: u64) -> Option<MethodId> {
        self.tree.defs.method_with_id(id).or_else(|| {
            let warnings = self.tree.defs.warnings.len();
            self.examine(self.tree.defs.root, Step::member(known::DOCS), &mut Findings::default());
            self.tree.defs.warnings.truncate(warnings);
            self.tree.defs.method_with_id(id)
        })
    }

    /// The errors and warnings in these files, by their paths in the mounts, and in what they include. None is reported.
    /// The warnings are only those that a file tells by itself. `expected` are the members that the host adds.
    pub fn faults_in(&mut self, files: &[String], expected: &HashSet<Key>) -> Vec<Error> {
        let (mut findings, warnings) =
            (Findings { expected: expected.clone(), ..Findings::default() }, self.tree.defs.warnings.len());
        for file in files {
            let (folders, name) = file.rsplit_once('/').unwrap_or(("", file));
            let defs = &mut self.tree.defs;
            let folder = ["DOCS"].into_iter().chain(folders.split_terminator('/')).try_fold(defs.root, |def, name| {
                let slot = defs.slot(&defs.store[def], Step::member(Key::new(name)))?;
                let folder = defs.member(def, slot).map_err(|error| findings.errors.push(error)).ok()?;
                (folder.tag() == Tag::LAZY).then(|| folder.as_def())
            });
            folder
                .into_iter()
                .for_each(|def| self.examine(def, Step::member(Key::new(&name.replace('.', "__"))), &mut findings));
        }
        let mut all = findings.errors;
        all.extend(self.tree.defs.warnings.drain(warnings..));
        self.tree.defs.tidy(&mut all);
        all
    }

    /// Works out and compiles all that is at and under a member of `def`.
    fn examine(&mut self, def: DefId, member: Step, findings: &mut Findings) {
        let defs = &mut self.tree.defs;
        let key = defs.alias(def, member.key).ok().flatten().filter(|_| defs.slot(&defs.store[def], member).is_none());
        if let Some(slot) = defs.slot(&defs.store[def], key.map_or(member, Step::member)) {
            defs.check_member(def, slot, Around::default(), findings);
        }
        let mut compiled = HashSet::new();
        while let Some(method) = findings.methods.pop() {
            if compiled.insert(method) {
                findings.methods.extend(self.tree.defs.method(method).below);
                let errors = findings.errors.len();
                (self.tree.defs.method(method).kind.check)(self, method, findings);
                if let Some(census) = findings.census.as_mut().filter(|_| findings.errors.len() > errors) {
                    census.faulty.insert(self.tree.defs.method(method).head);
                }
                for literal in std::mem::take(&mut findings.literals).into_iter().filter(|val| val.tag() == Tag::LAZY) {
                    self.tree.defs.check_def(literal.as_def(), Around { loose: true, ..Around::default() }, findings);
                }
            }
        }
    }
}

impl Defs {
    fn check_member(&mut self, def: DefId, slot: u32, around: Around, findings: &mut Findings) {
        let val = match self.member(def, slot).inspect_err(|_| findings.doubts += 1) {
            Ok(val) => val,
            Err(error) if around.loose && error.is_excused_in_mixin() => return,
            Err(error) => {
                findings.census.iter_mut().for_each(|census| census.fault(self, def, slot));
                return findings.errors.push(error);
            }
        };
        findings.census.iter_mut().for_each(|census| census.member(self, def, slot, val));
        match val.tag() {
            Tag::LAZY => self.check_def(val.as_def(), around, findings),
            Tag::LINK => drop(self.check_link(LinkId(val.id()), def, around, findings)),
            _ => findings.methods.extend(val.to_method()),
        }
    }

    fn check_def(&mut self, def: DefId, around: Around, findings: &mut Findings) {
        let Some(resolved) = self.resolved(def) else { return };
        let (recipe, doubts) = ((self.recipe(def, resolved), resolved.depth), findings.doubts);
        match (findings.sound.get(&recipe), &mut findings.census) {
            (Some(checked), Some(census)) => census.also_in.entry(*checked).or_default().extend(resolved.parent),
            (Some(_), None) => {}
            (None, _) => {
                self.check_inside(def, resolved.place, around, findings);
                if findings.doubts == doubts {
                    findings.sound.insert(recipe, def);
                }
            }
        }
    }

    fn check_inside(&mut self, mut def: DefId, place: PlaceId, mut around: Around, findings: &mut Findings) {
        let flags = self.store[def].flags;
        let ready = match flags.has(DefFlags::MIXIN) {
            true => {
                self.unmixed(def).map(|unmixed| (def, around.loose, around.in_mixin) = (unmixed.as_def(), true, true))
            }
            false => Ok(()),
        };
        // Each file has the limit to itself, and one that passes it must not hide the others' faults.
        let ready = ready.and_then(|()| if flags.has(DefFlags::FOLDER) { Ok(()) } else { self.survey(def).map(drop) });
        if let Err(error) = ready {
            return findings.errors.push(error);
        }
        if flags.has(DefFlags::PREFAB) {
            around.prefab = Some(def);
        }
        let follows_links = findings.follows_links();
        if let Some(census) = &mut findings.census {
            census.object(self, def, &mut around);
            match follows_links {
                true => census.lend_methods(self, def),
                false => census.is_partial = true,
            }
            self.check_time(def, &mut findings.errors);
        }
        let bases = self.resolved(def).map(|resolved| resolved.bases.to_vec()).unwrap_or_default();
        // Asking for a name that nothing has visits every base, which finds cycles and bases that are not objects.
        if bases.into_iter().filter(|base| !self.check_link(*base, def, around, findings)).count() == 0
            && let Err(error) = self.gives(def, place, Step::item(Step::NO_INDEX))
        {
            findings.add_link_error(error);
        }
        for slot in 0..self.store.len(def) {
            self.check_member(def, slot, around, findings);
        }
        // What includes a mixin may bring the groups and states that it lacks.
        if !around.in_mixin {
            self.check_groups(def, &mut findings.errors);
            findings.errors.extend(self.check_was(def).err());
        }
        findings.doubts += usize::from(self.store[def].flags.has(DefFlags::PLACED.or(DefFlags::FAULTY)));
    }

    /// Returns whether the link leads somewhere.
    fn check_link(&mut self, id: LinkId, holder: DefId, around: Around, findings: &mut Findings) -> bool {
        findings.doubts += 1;
        self.check_for_t(id, around);
        if !findings.follows_links() {
            return false;
        }
        let link = &self.links[id.0 as usize];
        // Where a copy of a prefab will be placed is not known.
        let unplaced = match (link.anchor, around.prefab.and_then(|prefab| self.resolved(prefab))) {
            (Anchor::Holder(_), _) if around.loose => true,
            (Anchor::Holder(levels), Some(prefab)) => {
                let depth = self.resolved(holder).map_or(0, |holder| self.places[holder.place].depth);
                levels > depth - self.places[prefab.place].depth
            }
            _ => false,
        };
        let (site, is_simple) = (link.site, link.mode == Mode::Simple);
        let may_dangle = is_simple || !unplaced && matches!(self.target(id, holder, false), Ok(None));
        match if unplaced { Ok(None) } else { self.target(id, holder, may_dangle) } {
            Ok(target) => {
                // A method works on the object through which it is called.
                let method = target.as_ref().and_then(|target| target.val.to_method());
                findings.census.iter_mut().zip(method).for_each(|(census, method)| census.hold(self, method, holder));
                if let Some(census) = findings.census.as_mut().filter(|_| !around.loose) {
                    census.dead_links.insert(site, None);
                }
                return target.is_some();
            }
            Err(error) if may_dangle && error.kind() == ErrorKind::NotFound => {
                let warning = self.at(site, error).into_lint(Lint::DeadReference);
                match &mut findings.census {
                    _ if self.links[id.0 as usize].steps.iter().any(|step| findings.expected.contains(&step.key)) => {}
                    // One that fails in another reference is that one's to be judged.
                    Some(_) if warning.location() != self.locate(site.into()).as_ref() => {}
                    Some(census) => _ = census.dead_links.entry(site).or_insert(Some((id, warning))),
                    None => findings.errors.push(warning),
                }
            }
            Err(error) => findings.add_link_error(error),
        }
        false
    }

    fn check_for_t(&mut self, id: LinkId, around: Around) {
        let link = &self.links[id.0 as usize];
        let Some(prefab) = around.prefab.and_then(|prefab| self.resolved(prefab)).map(|prefab| prefab.place) else {
            return;
        };
        let inside = |place| self.places.outwards(place).any(|outer| self.is_same_place(outer, prefab));
        let Anchor::Place(from) = link.anchor else { return };
        // A path from the top that only names the prefab is the way to spawn more of it.
        let by_name = self
            .enters(from, &link.steps, prefab)
            .is_some_and(|(_, skipped)| link.relative || skipped < link.steps.len());
        if inside(link.home) && (by_name || link.relative && inside(from)) {
            let warning = Lint::MissingT
                .warning("every copy of this prefab will point into the prefab itself")
                .with_help("to point into the copy, begin the flags with `t`, as in `-tr`");
            self.warn_once(link.site.into(), warning);
        }
    }
}
