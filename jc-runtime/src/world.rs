//! Making a world, and what concerns it as a whole.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;

use jc_core::{Error, ErrorKind, Handle, Hasher, Intent, Invocation, Layer, Limits, NodeId, Result, Route, Step};
use jc_json::{Selection, Source};
use ref_cast::{RefCastCustom, ref_cast_custom};

use crate::record::{Tape, Verb};
use crate::rollback::Frames;
use crate::{Content, ToPath};

/// How to make a world. Start from the default and change what you need.
///
/// ```
/// # use jc_runtime::{Options, World};
/// let mut options = Options::default();
/// (options.seed, options.inbox, options.plain) = (7, 256, true);
/// options.limits.memory_bytes = 64 << 20;
/// let mut world = World::with_options(options)?;
/// let game = world.start_json(r#"{ "formula": "=sum A1 A9" }"#)?;
/// assert_eq!(world.get_str(game, "formula")?, "=sum A1 A9");
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// What a game may ask of the world.
    pub limits: Limits,
    /// Where the game's random numbers begin. 0 by default, so that a run can be repeated unless the host says otherwise.
    pub seed: u64,
    /// How many calls from other threads can be waiting. 4096 by default: far more than a frame's worth. At most 2²⁰.
    pub inbox: usize,
    /// Read files as plain JSON, with no forms or includes.
    pub plain: bool,
}

/// The inbox takes all its memory at once, and a failed allocation cannot be caught.
const LARGEST_INBOX: usize = 1 << 20;
/// A definition counts its levels in 16 bits.
const DEEPEST: usize = 60_000;

impl Default for Options {
    fn default() -> Self {
        Self { limits: Limits::default(), seed: 0, inbox: 4096, plain: false }
    }
}

/// One game: its files, its live objects, and all that is under way in it.
///
/// A world belongs to one thread at a time, and shares only the assets and services that it is given. A callback is given
/// the world, and may do anything with it but run a frame or tasks, take or restore a snapshot, save, load, reload, hash it
/// or collect its cycles.
///
/// ```
/// # use jc_runtime::World;
/// let mut world = World::new();
/// let game = world.start_json(r#"{ "fuel": 10, "burn": ["=on CLOCK/tick dt", "@fuel $dt - !fuel"] }"#)?;
/// world.frame(0.5)?;
/// assert_eq!(world.get::<f64>(game, "fuel")?, 9.5);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(RefCastCustom)]
#[repr(transparent)]
pub struct World(pub(crate) jc_core::World);

/// What the host has set that is not game state.
#[derive(Default)]
pub(crate) struct HostData {
    pub task_budget: Option<jc_sched::Budget>,
    pub has_set_clock: bool,
    pub mounted: Vec<Mounted>,
    pub recent: crate::save::Recent,
    /// How many of the definitions' registrations are the library's own. The host's follow them.
    pub built_in: usize,
    pub declared: crate::manifest::Declarations,
    pub subsystems: crate::components::Subsystems,
    pub watcher: Option<crate::watch::Watcher>,
    pub inspector: Option<Box<crate::inspect::Inspector>>,
    /// Its own data, by type.
    values: HashMap<TypeId, Box<dyn Any + Send>>,
    pub commands: Option<Box<crate::input::Commands>>,
    pub tape: Option<Tape>,
    pub frames: Frames,
    /// The kinds of asset that are types here, and the cache of each.
    pub asset_kinds: Vec<(String, crate::Assets)>,
    pub services: Option<crate::Services>,
}

impl Layer for HostData {
    const SLOT: usize = 7;
    type State = Option<u64>;

    fn state(&mut self) -> &mut Option<u64> {
        &mut self.frames.present
    }

    fn hash(&self, _: &mut Hasher<'_>) {}
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("memory", &self.memory())
            .field("errors", &self.error_count())
            .finish_non_exhaustive()
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl World {
    #[ref_cast_custom]
    pub(crate) fn wrap(world: &mut jc_core::World) -> &mut Self;

    pub(crate) fn host(&mut self) -> &mut HostData {
        self.0.layers.get_mut()
    }

    /// An empty world with the default options.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// let mut world = World::new();
    /// let root = world.root();
    /// assert_eq!(world.get::<f64>(root, "TIME/now")?, 0.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn new() -> Self {
        Self::from_sound(Options::default())
    }

    /// An empty world. It fails if an option is out of range.
    ///
    /// ```
    /// # use jc_runtime::{Options, World};
    /// let mut options = Options::default();
    /// options.seed = 42;
    /// let (mut ours, mut theirs) = (World::with_options(options.clone())?, World::with_options(options)?);
    /// assert_eq!(ours.random()?, theirs.random()?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn with_options(options: Options) -> Result<Self> {
        let ranges = [("inbox", options.inbox, LARGEST_INBOX), ("nesting", options.limits.nesting as usize, DEEPEST)];
        match ranges.into_iter().find(|(_, given, most)| given > most) {
            Some((name, _, most)) => Err(Error::new(ErrorKind::Invalid, format!("`{name}` can be at most {most}"))),
            None => Ok(Self::from_sound(options)),
        }
    }

    fn from_sound(options: Options) -> Self {
        let mut world = jc_core::World::new(options.limits, options.seed);
        if options.plain {
            world.tree.defs.disable_forms();
        }
        jc_script::install(&mut world, options.inbox);
        crate::components::install(&mut world).expect("a new world has used no name");
        jc_scene::register_asset_task(&mut world).expect("no file has been read");
        let built_in = world.tree.defs.registrations().len();
        world.layers.install(HostData {
            task_budget: Some(crate::tasks::DEFAULT_BUDGET),
            built_in,
            ..HostData::default()
        });
        Self(world)
    }

    /// Mounts files at `DOCS`. None is read until it is needed.
    ///
    /// A later mount adds its files, and a file with the path of an earlier one is one more layer over that. Mounting
    /// fails once anything in `DOCS` has been read: then use [`World::remount`].
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("main.json", r#"{ "hp": 10, "speed": 3 }"#)]))?;
    /// world.mount(Source::texts([("main.json", r#"{ "hp": "=mul 2" }"#)]))?;
    /// let game = world.start_game("main")?;
    /// assert_eq!(world.values::<i64>(game, "")?, [20, 3]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn mount(&mut self, source: Source) -> Result<()> {
        mount(&mut self.0.tree.defs, source).map(|mounted| self.host().mounted.push(mounted))?;
        self.watch_mounts();
        Ok(())
    }

    /// The name and the version of each mount, in the order in which they load: the order of mounting, except that each
    /// comes after those that its `_MOD.json` names. More can be mounted afterwards.
    ///
    /// It fails if a `_MOD.json` is faulty, a mod that is required is missing, two have one name, or there is a cycle. Any
    /// read of `DOCS` would fail with the same error.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("main.json", "{}")]).with_version("base", "1.0"))?;
    /// world.mount(Source::texts([("_MOD.json", r#"{ "name": "hats" }"#)]))?;
    /// let names: Vec<String> = world.load_order()?.into_iter().map(|content| content.name).collect();
    /// assert_eq!(names, ["base", "hats"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn load_order(&mut self) -> Result<Vec<Content>> {
        Ok(self.0.tree.defs.content()?.into_iter().map(|(name, version)| Content { name, version }).collect())
    }

    /// `ROOT`, where a path such as `DOCS/monsters/orc` or `GAME/hero` can start.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("monsters.json", r#"{ "orc": { "hp": 10 } }"#)]))?;
    /// let root = world.root();
    /// assert_eq!(world.get::<i64>(root, "DOCS/monsters/orc/hp")?, 10);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn root(&mut self) -> Handle {
        self.0.handle(NodeId::ROOT)
    }

    /// Makes the object at `path` in `DOCS`, such as `"main"`, the `GAME`, and starts it where it is.
    ///
    /// An error in one of its scripts goes to the log, and does not fail this call.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// # let mut world = World::new();
    /// world.mount(Source::texts([("levels/cave.json", r#"{ "lit": false, "init": ["=fn", "true !lit"] }"#)]))?;
    /// let game = world.start_game("levels/cave")?;
    /// assert!(world.get::<bool>(game, "lit")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn start_game(&mut self, path: impl ToPath) -> Result<Handle> {
        if self.is_taped() {
            return self.taped_start_game(path);
        }
        self.0.entry(|world| {
            let docs = docs(world)?;
            let game = path.with_route(|route| world.tree.read(docs.into(), route, Intent::Use))?;
            let this = world
                .tree
                .node(game)
                .map_err(|error| Error::new(error.kind(), format!("the game: {}", error.message())))?;
            // What could keep it from starting comes before it is made the game.
            world.tree.wake_parts(this)?;
            let handle = world.handle(this);
            world.write(NodeId::ROOT.into(), Route::here(&[Step::named("GAME")]), game)?;
            jc_events::start(world, &Invocation::new(this, world.top, 0)).map(|()| handle)
        })
    }

    /// Mounts `json` as `main.json`, and starts it as the game: all the set-up that a test or an experiment needs.
    ///
    /// It is [`World::mount`] and then [`World::start_game`], so the text stays mounted even if it cannot be started.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// let mut world = World::new();
    /// let game = world.start_json(r#"{ "double": ["=fn n", "$n 2 *"] }"#)?;
    /// assert_eq!(world.call(game, "double", (21,))?, Value::Int(42));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn start_json(&mut self, json: &str) -> Result<Handle> {
        self.mount(Source::texts([("main.json", json)]))?;
        self.start_game("main")
    }

    /// Frees removed objects that only keep each other in memory through strong references. The game cannot notice.
    /// Returns how many objects and lists were freed. It takes time in line with the size of the world.
    ///
    /// ```
    /// # use jc_runtime::{Value, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "elf": { "=": "prefab", "friend": null } }"#)?;
    /// # let elf = world.handle(game, "elf")?;
    /// let (a, b) = (world.spawn(elf, game, ())?, world.spawn(elf, game, ())?);
    /// world.set(a, "friend", Value::Strong(b))?;
    /// world.set(b, "friend", Value::Strong(a))?;
    /// world.destroy(a)?;
    /// world.destroy(b)?;
    /// assert_eq!(world.collect_cycles()?, 2);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn collect_cycles(&mut self) -> Result<usize> {
        if self.is_taped() {
            return self.taped(Verb::CollectCycles, &[], ());
        }
        self.0.collect_cycles()
    }

    /// About how many bytes the definitions and the game's state take: the figure that the memory limit applies to.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "tiles": [] }"#)?;
    /// let before = world.memory();
    /// world.set(game, "tiles", vec![0; 10_000])?;
    /// assert!(world.memory() > before + 10_000);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn memory(&self) -> usize {
        self.0.tree.bytes()
    }

    /// Keeps a value of the host's in the world, one of each type, so that callbacks can reach and change it.
    /// It is not game state.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// struct Sounds(Vec<String>);
    /// world.set_data(Sounds(Vec::new()));
    /// world.register_word("sound", |world, _, (name,)| world.data::<Sounds>().map(|sounds| sounds.0.push(name)))?;
    /// world.start_json(r#"{ "init": ["=fn", "'gong' sound"] }"#)?;
    /// assert_eq!(world.data::<Sounds>()?.0, ["gong"]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn set_data<T: Any + Send>(&mut self, data: T) {
        self.host().values.insert(TypeId::of::<T>(), Box::new(data));
    }

    /// The value that [`World::set_data`] was given.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// struct Volume(u8);
    /// assert!(world.data::<Volume>().is_err());
    /// world.set_data(Volume(10));
    /// world.data::<Volume>()?.0 += 1;
    /// assert_eq!(world.data::<Volume>()?.0, 11);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn data<T: Any>(&mut self) -> Result<&mut T> {
        let data = self.host().values.get_mut(&TypeId::of::<T>());
        data.and_then(|data| data.downcast_mut()).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("the host has set no data of type {}", std::any::type_name::<T>()))
        })
    }
}

pub(crate) fn docs(world: &mut jc_core::World) -> Result<NodeId> {
    world.tree.start(NodeId::ROOT, jc_core::Start::Docs, None, Intent::Look)
}

/// Something that has been mounted.
pub(crate) struct Mounted {
    /// Where it is on disk, if it is, and which of the files there are members.
    #[cfg_attr(any(not(feature = "watch"), target_family = "wasm"), expect(dead_code))]
    pub folder: Option<(PathBuf, Selection)>,
}

pub(crate) fn mount(defs: &mut jc_core::Defs, source: Source) -> Result<Mounted> {
    let path = source.path().map(PathBuf::from);
    let selection =
        jc_json::mount(defs, source, &[(".rhai", jc_script::parse_rhai_file), (".xml", jc_json::parse_xml)])?;
    Ok(Mounted { folder: path.map(|path| (path, selection)) })
}
