//! Loading and compiling everything, to report all that is wrong with it.

mod mention;

use hashbrown::HashSet;

pub use self::mention::{Mention, Named, Way};
use super::{Anchor, DefFlags, DefId, LinkId, Mode, PlaceId, Site, Spot};
use crate::key::known;
use crate::{Defs, Error, ErrorKind, Key, Location, MethodId, NodeId, Step, Tag, Val, World};

/// What a check has found so far.
#[derive(Default)]
pub struct Findings {
    /// Errors and warnings.
    pub errors: Vec<Error>,
    /// The names that some method has, or that something subscribes to.
    pub heard: HashSet<Key>,
    /// The calls that need no method, and where they are written.
    pub calls: Vec<(Key, Spot)>,
    /// The objects written in methods.
    pub literals: Vec<Val>,
    /// The methods that are still to be compiled.
    pub methods: Vec<MethodId>,
    /// The recipes, each with its depth, that are sound in any place. Copies of copies double at each level.
    sound: HashSet<(Box<[Site]>, u32)>,
    /// How many things have been met that may be sound in one place and faulty in another.
    doubts: usize,
}

/// What is around a definition that is being checked.
#[derive(Clone, Copy, Default)]
struct Around {
    prefab: Option<DefId>,
    /// It is in a mixin or a literal, where a path with `t` cannot be followed yet.
    loose: bool,
    in_mixin: bool,
}

/// Puts errors in the order of their places, each once, and without those that the host would not have.
fn sort(errors: &mut Vec<Error>) {
    errors.retain(|error| !error.wants_host());
    let place =
        |error: &Error| error.location().map(|Location { file, line, column, .. }| (file.clone(), *line, *column));
    errors.sort_by_cached_key(|error| (place(error), error.message().to_owned()));
    errors.dedup_by(|a, b| a.location() == b.location() && a.message() == b.message());
}

impl World {
    /// Reports every error and warning in the files at and under a member of `holder`, and runs nothing.
    /// `heard` are the events that the host subscribes to. Returns how many errors there are.
    pub fn check(&mut self, holder: NodeId, member: Step, heard: impl IntoIterator<Item = Key>) -> usize {
        let mut findings = Findings { heard: heard.into_iter().collect(), ..Findings::default() };
        self.examine(self.tree.def_of(holder), member, &mut findings);
        if holder != NodeId::ROOT && findings.calls.iter().any(|(key, _)| !findings.heard.contains(key)) {
            // Any other file may hear the call. What is wrong with those is not asked for.
            let (mut everywhere, warnings) = (Findings::default(), self.tree.defs.warnings.len());
            self.examine(self.tree.defs.root, Step::member(known::DOCS), &mut everywhere);
            self.tree.defs.warnings.truncate(warnings);
            findings.heard.extend(everywhere.heard);
        }
        let (def, defs) = (self.tree.def_of(holder), &mut self.tree.defs);
        findings.errors.extend(defs.check_mods(def, member));
        for (key, spot) in findings.calls.iter().filter(|(key, _)| !findings.heard.contains(key)) {
            let name = defs.name(*key).unwrap_or_default();
            let warning =
                Error::content(format!("nothing hears `{name}`: no method has that name, and none subscribes to it"));
            let mut names: Vec<&str> = findings.heard.iter().filter_map(|key| defs.name(*key)).collect();
            names.sort_unstable();
            defs.warn(*spot, crate::nearest(warning, name, names));
        }

        let mut all = findings.errors;
        all.append(&mut defs.warnings);
        sort(&mut all);
        let before = self.error_count();
        all.into_iter().for_each(|error| drop(self.report(error)));
        (self.error_count() - before) as usize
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
    pub fn faults_in(&mut self, files: &[String]) -> Vec<Error> {
        let (mut findings, warnings) = (Findings::default(), self.tree.defs.warnings.len());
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
        sort(&mut all);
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
                findings.heard.extend(self.tree.defs.method(method).listens.as_ref().map(|listens| listens.event));
                (self.tree.defs.method(method).kind.check)(self, method, findings);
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
            Err(error) => return findings.errors.push(error),
        };
        if matches!(val.tag(), Tag::METHOD | Tag::LINK) && !self.store[def].flags.has(DefFlags::LIST) {
            findings.heard.insert(self.store.shapes.keys(self.store[def].shape)[slot as usize]);
        }
        match val.tag() {
            Tag::LAZY => self.check_def(val.as_def(), around, findings),
            Tag::LINK => drop(self.check_link(LinkId(val.id()), def, around, findings)),
            _ => findings.methods.extend(val.to_method()),
        }
    }

    fn check_def(&mut self, def: DefId, around: Around, findings: &mut Findings) {
        let Some(resolved) = self.resolved(def) else { return };
        let (recipe, doubts) = ((self.recipe(def, resolved), resolved.depth), findings.doubts);
        if !findings.sound.contains(&recipe) {
            self.check_inside(def, resolved.place, around, findings);
            if findings.doubts == doubts {
                findings.sound.insert(recipe);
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
        let bases = self.resolved(def).map(|resolved| resolved.bases.to_vec()).unwrap_or_default();
        // Asking for a name that nothing has visits every base, which finds cycles and bases that are not objects.
        if bases.into_iter().filter(|base| !self.check_link(*base, def, around, findings)).count() == 0 {
            findings.errors.extend(self.gives(def, place, Step::item(Step::NO_INDEX)).err());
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
        match if unplaced { Ok(None) } else { self.target(id, holder, true) } {
            Ok(target) => return target.is_some(),
            Err(error) if may_dangle && error.kind() == ErrorKind::NotFound => {
                findings.errors.push(self.at(site, error).into_warning());
            }
            Err(error) => findings.errors.push(error),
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
            let warning = Error::content("every copy of this prefab will point into the prefab itself")
                .with_help("to point into the copy, begin the flags with `t`, as in `-tr`");
            self.warn_once(link.site.into(), warning);
        }
    }
}
