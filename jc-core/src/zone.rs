//! Zones: the stretches of work that a host's profiler is told of.
//!
//! A profiler is given each zone's work to run, so zones nest and balance by construction, however the work ends. A
//! method that waits has returned, and is another zone when it goes on.

use std::sync::{Arc, Mutex, PoisonError};

use hashbrown::HashMap;

use crate::{Defs, Digest, Happening, Location, MethodId, NodeId, Site, World};

/// What sort of work a [`Zone`] is.
///
/// ```
/// use jc_runtime::ZoneKind;
///
/// let colour = |kind| match kind {
///     ZoneKind::Method | ZoneKind::Task => 0x40a0ff,
///     ZoneKind::File | ZoneKind::Save => 0xff8040,
///     ZoneKind::Phase | ZoneKind::Subsystem => 0x40c060,
///     _ => 0x808080,
/// };
/// assert_eq!(colour(ZoneKind::Frame), 0x808080);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ZoneKind {
    /// One frame, named `frame`.
    Frame,
    /// A part of a frame: `input`, `inbox`, `timers`, `waits`, `tick`, `components`, `triggers`, `posted` or `tasks`.
    Phase,
    /// A method, from where it begins or goes on to where it ends or waits.
    Method,
    /// One slice of a background task, named after the member at which the task is written.
    Task,
    /// One hook of a subsystem, named after its family.
    Subsystem,
    /// Reading and parsing a file, named by its path in its mount.
    File,
    /// Work on the whole game: `save`, `load`, `reload`, `snapshot`, `restore` or `hash`.
    Save,
}

/// A place whose work a profiler can time.
///
/// ```
/// # let mut world = jc_runtime::World::new();
/// let game = world.start_json(r#"{ "jump": ["=fn", "1"] }"#)?;
/// let (sender, zones) = std::sync::mpsc::channel();
/// world.on_zone(move |zone, _| sender.send(zone.clone()).unwrap());
/// world.call(game, "jump", ())?;
/// let zone = zones.recv().unwrap();
/// assert_eq!((zone.kind, zone.index), (jc_runtime::ZoneKind::Method, 0));
/// assert_eq!((&*zone.name, &*zone.file, zone.line), ("jump", "main.json", 1));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Zone {
    /// What sort of work it is.
    pub kind: ZoneKind,
    /// Its name.
    pub name: String,
    /// The file in which it is written, as messages call it, or empty.
    pub file: String,
    /// The line there, from 1, or 0.
    pub line: u32,
    /// Counts from 0 the different zones that this profiler has met, for it to index its own tables with.
    pub index: usize,
}

/// The work of a [`Zone`], for a profiler to run while it measures. If it does not, the work is done once it returns.
///
/// ```
/// # let mut world = jc_runtime::World::new();
/// let (sender, times) = std::sync::mpsc::channel();
/// world.on_zone(move |zone, work| {
///     let start = std::time::Instant::now();
///     work.run();
///     sender.send((zone.name.clone(), start.elapsed())).unwrap();
/// });
/// world.frame(1.0 / 60.0)?;
/// assert_eq!(times.try_iter().last().unwrap().0, "frame");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub struct ZoneWork<'a>(&'a mut dyn FnMut());

impl ZoneWork<'_> {
    /// Does the work, with all the zones inside it.
    pub fn run(self) {
        (self.0)();
    }
}

/// A host's profiler.
pub type Profiler = Arc<dyn Fn(&Zone, ZoneWork<'_>) + Send + Sync>;

/// A zone and its profiler. A running zone has one, so it ends with the profiler that it began with.
pub(crate) struct Probe {
    zone: Zone,
    profiler: Profiler,
}

impl Probe {
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let (mut work, mut result) = (Some(work), None);
        let mut once = || work.take().into_iter().for_each(|work| result = Some(work()));
        (self.profiler)(&self.zone, ZoneWork(&mut once));
        once();
        result.expect("a profiler does not stop a panic in the work")
    }
}

/// All the zones that one profiler has met, by a digest of each. It outlasts a reload, as their indices have to.
struct Known {
    profiler: Profiler,
    probes: Mutex<HashMap<u64, Arc<Probe>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Method(MethodId),
    Task(Site),
}

/// It is part of the definitions, since those read files with no world at hand.
#[derive(Default)]
pub(crate) struct Zones {
    known: Option<Arc<Known>>,
    /// Finding a line is slow, so it is done once.
    located: HashMap<Subject, Arc<Probe>>,
    /// Whether there is a profiler, or the onlooker is timing methods.
    has_methods: bool,
}

impl Zones {
    /// The same profiler, for other definitions.
    pub fn renewed(&self) -> Self {
        Self { known: self.known.clone(), located: HashMap::new(), has_methods: self.known.is_some() }
    }

    /// `None` if there is no profiler.
    pub fn probe(&self, kind: ZoneKind, name: &str, file: &str, line: u32) -> Option<Arc<Probe>> {
        let Known { profiler, probes } = &**self.known.as_ref()?;
        let mut digest = Digest::of(kind as u64).and(line.into());
        [name, file].into_iter().for_each(|text| digest.add_text(text));
        let mut probes = probes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = probes.len();
        let probe = probes.entry(digest.finish()).or_insert_with(|| {
            let zone = Zone { kind, name: name.to_owned(), file: file.to_owned(), line, index };
            Arc::new(Probe { zone, profiler: profiler.clone() })
        });
        Some(probe.clone())
    }
}

impl Defs {
    fn probe_of(
        &mut self,
        (kind, subject): (ZoneKind, Subject),
        about: impl FnOnce(&Self) -> (&str, Option<Location>),
    ) -> Option<Arc<Probe>> {
        if let Some(probe) = self.zones.located.get(&subject) {
            return Some(probe.clone());
        }
        self.zones.known.as_ref()?;
        let (name, location) = about(self);
        let (file, line) = location.map(|location| (location.file, location.line)).unwrap_or_default();
        self.zones.probe(kind, name, &file, line).inspect(|probe| _ = self.zones.located.insert(subject, probe.clone()))
    }
}

impl World {
    /// Sets the profiler, or takes it away.
    pub fn set_profiler(&mut self, profiler: Option<Profiler>) {
        let known = profiler.map(|profiler| Arc::new(Known { profiler, probes: Mutex::default() }));
        self.tree.defs.zones = Zones { has_methods: known.is_some(), known, located: HashMap::new() };
    }

    /// Whether the onlooker is to be shown each method. That takes calls off the VM's fast way, as a profiler does.
    pub fn time_methods(&mut self, on: bool) {
        let zones = &mut self.tree.defs.zones;
        zones.has_methods = on || zones.known.is_some();
    }

    /// Whether methods are zones. Where they are not, this test is all that it costs them.
    #[inline(always)]
    pub fn is_profiled(&self) -> bool {
        self.tree.defs.zones.has_methods
    }

    /// Runs `work` as a zone that is in no file.
    #[inline(always)]
    pub fn zone<T>(&mut self, kind: ZoneKind, name: &str, work: impl FnOnce(&mut Self) -> T) -> T {
        if !self.is_profiled() && self.onlooker.is_none() {
            return work(self);
        }
        self.probed(|world| world.tree.defs.zones.probe(kind, name, "", 0), Happening::ZoneEnds(kind, name), work)
    }

    /// Runs `work` as the zone of `method`.
    #[inline(always)]
    pub fn method_zone<T>(&mut self, method: MethodId, work: impl FnOnce(&mut Self) -> T) -> T {
        if !self.is_profiled() {
            return work(self);
        }
        let probe = |world: &mut Self| {
            world.tree.defs.probe_of((ZoneKind::Method, Subject::Method(method)), |defs| {
                (&defs.method(method).name, defs.locate(defs.method(method).head.into()))
            })
        };
        self.probed(probe, Happening::MethodEnds(method), work)
    }

    /// Runs `work` as the zone of `task`, which all that are written at one place share.
    #[inline(always)]
    pub fn task_zone<T>(&mut self, task: NodeId, work: impl FnOnce(&mut Self) -> T) -> T {
        if !self.is_profiled() {
            return work(self);
        }
        let probe = |world: &mut Self| {
            let (def, site) = (world.tree.def_of(task), world.tree.site(task));
            world.tree.defs.probe_of((ZoneKind::Task, Subject::Task(site)), |defs| {
                (defs.member_name(def).unwrap_or("task"), defs.locate(site.into()))
            })
        };
        self.probed(probe, Happening::ZoneEnds(ZoneKind::Task, ""), work)
    }

    #[cold]
    #[inline(never)]
    fn probed<T>(
        &mut self,
        probe: impl FnOnce(&mut Self) -> Option<Arc<Probe>>,
        end: Happening<'_>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.show_onlooker(Happening::Begins);
        let result = match probe(self) {
            Some(probe) => probe.run(|| work(self)),
            None => work(self),
        };
        self.show_onlooker(end);
        result
    }
}
