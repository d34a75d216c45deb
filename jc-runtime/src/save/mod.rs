//! Saving a game, loading one, and beginning a new one.

mod check;
pub(crate) mod container;
pub(crate) mod disk;
mod embedded;
mod header;
mod reload;
mod show;

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use jc_core::{
    Change, Defs, Error, Intent, Key, Loaded, Loader, Memory, NodeId, Numbering, Result, Saver, Step, ZoneKind,
};
use serde::{Deserialize, Serialize};

use self::container::{Format, decode, encode};
pub use self::header::{Content, SaveHeader};
pub use self::show::save_to_json;
use crate::World;

const FORMAT: Format = Format { magic: *b"\x89JCS\r\n\x1a\n", version: 1, noun: "save" };

/// How many objects of recent saves a world remembers the handles of, and of how many saves.
const REMEMBERED: (usize, usize) = (1 << 21, 256);

/// The body of a save.
#[derive(Serialize, Deserialize)]
pub(crate) struct Game {
    tree: jc_core::image::Image,
    events: jc_events::image::Image,
    scheduler: jc_sched::image::Image,
}

/// How to load a save. Start from the default and change what you need.
///
/// ```
/// # use jc_runtime::{ChangeKind, LoadOptions, SaveHeader, Source, World};
/// # let mut world = World::new();
/// world.start_json(r#"{ "orc": { "=": "prefab" }, "mobs": [], "init": ["=fn", "@orc @mobs spawn drop"] }"#)?;
/// let save = world.save(&SaveHeader::default())?;
/// let mut patched = World::new();
/// patched.mount(Source::texts([("main.json", r#"{ "mobs": [] }"#)]))?;
/// assert!(patched.load(&save, LoadOptions::default()).is_err());
/// assert_eq!(patched.load(&save, LoadOptions::default().drop_lost_objects())?[0].kind, ChangeKind::Dropped);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// Drop the spawned objects whose prefab is gone, and report them. Otherwise such a save is refused.
    pub drop_lost_objects: bool,
}

impl LoadOptions {
    /// These options, with `drop_lost_objects`.
    #[must_use]
    pub fn drop_lost_objects(self) -> Self {
        Self { drop_lost_objects: true }
    }
}

/// What an image holds beyond the game.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    /// Nothing: it is a save.
    Game,
    /// The objects that only the host has.
    HostsObjects,
    /// All that the host has: it is for a reload, and is never written.
    Everything,
}

/// The nodes that the objects of recent saves have had in this world, by a digest of each save, the newest last.
/// A save has no such ids itself, so that the same run always gives the same bytes.
#[derive(Default)]
pub(crate) struct Recent(VecDeque<(Key, Numbering)>);

impl Recent {
    fn digest(body: &[u8]) -> Key {
        let mut hasher = DefaultHasher::new();
        hasher.write(body);
        Key::from_bits(hasher.finish())
    }

    fn find(&self, save: Key) -> Numbering {
        self.0.iter().find(|(known, _)| *known == save).map(|(_, nodes)| nodes.clone()).unwrap_or_default()
    }

    fn add(&mut self, save: Key, nodes: Numbering) {
        self.0.retain(|(known, _)| *known != save);
        let mut objects = nodes.len() + self.0.iter().map(|(_, nodes)| nodes.len()).sum::<usize>();
        while (objects > REMEMBERED.0 || self.0.len() >= REMEMBERED.1)
            && let Some((_, oldest)) = self.0.pop_front()
        {
            objects -= oldest.len();
        }
        self.0.push_back((save, nodes));
    }
}

fn cannot(verb: &str, path: Option<&Path>, error: Error) -> Error {
    let what = path.map_or("the save".to_owned(), |path| path.display().to_string());
    error.with_prefix(&format!("cannot {verb} {what}: "))
}

/// The header and the body of a save, and a digest of that.
fn unpack(save: &[u8]) -> Result<(SaveHeader, Game, Key)> {
    let (_, head, body) = FORMAT.unwrap(save)?;
    Ok((SaveHeader::decode(head)?, decode(body)?, Recent::digest(body)))
}

/// Fills `world`, in which nothing has happened, with `game`. No script runs.
fn build(
    world: &mut jc_core::World,
    (game, former, memory): (&Game, &[NodeId], &Memory),
    (keep, options): (Keep, LoadOptions),
) -> Result<(Loaded, jc_sched::CatchUp)> {
    let allowed = (options.drop_lost_objects, keep != Keep::Game);
    let mut loader = Loader::new(world, &game.tree, (jc_json::CODEC, memory), former, allowed)?;
    let catch_up = jc_sched::load(&mut loader, (&game.events, &game.scheduler), keep == Keep::Everything)?;
    loader.check_game()?;
    Ok((loader.finish()?, catch_up))
}

impl World {
    /// The game as plain data, and the node of each of its objects. This only looks.
    pub(crate) fn capture(&mut self, keep: Keep) -> Result<(Game, Numbering, Memory)> {
        self.0.between_entries("saving")?;
        self.0.tidy();
        let mut capture = || {
            let mut saver = Saver::new(&mut self.0, jc_json::CODEC)?;
            match keep {
                Keep::Game => {}
                Keep::HostsObjects => saver.add_hosts_objects()?,
                Keep::Everything => saver.keep_in_memory()?,
            }
            let (events, scheduler) = jc_sched::save(&mut saver, keep == Keep::Everything)?;
            saver.finish().map(|(tree, nodes, memory)| (Game { tree, events, scheduler }, nodes, memory))
        };
        let captured = capture();
        self.0.tidy();
        captured
    }

    /// Puts `game` in the place of the running one, over `defs` or else the same files, or changes nothing.
    /// `former` has the nodes that its objects had in this world. `vet` sees the new files first, and may refuse them.
    pub(crate) fn install(
        &mut self,
        what: (&Game, &[NodeId], &Memory),
        how: (Keep, LoadOptions),
        defs: Option<Defs>,
        vet: impl FnOnce(&mut jc_core::World) -> Result<()>,
    ) -> Result<Loaded> {
        let (loaded, catch_up) = self.replace(what, how, defs, vet)?;
        catch_up.run(&mut self.0, &loaded.fresh);
        Ok(loaded)
    }

    /// The same, up to where scripts would run.
    fn replace(
        &mut self,
        (game, former, memory): (&Game, &[NodeId], &Memory),
        (keep, options): (Keep, LoadOptions),
        defs: Option<Defs>,
        vet: impl FnOnce(&mut jc_core::World) -> Result<()>,
    ) -> Result<(Loaded, jc_sched::CatchUp)> {
        self.0.between_entries("loading")?;
        self.0.replace_game(defs, |world| {
            vet(world)?;
            build(world, (game, former, memory), (keep, options))
        })
    }

    /// The whole game as bytes, which any later version can load, on any platform and under changed files.
    ///
    /// It holds only what differs from the files. It fails inside a callback, if a native value cannot be saved, or if
    /// it would be too long to load, which is past [`Limits::memory_bytes`](crate::Limits::memory_bytes).
    ///
    /// ```
    /// # use jc_runtime::{LoadOptions, SaveHeader, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// let save = world.save(&SaveHeader::new("Before the boss"))?;
    /// world.set(game, "hp", 0)?;
    /// world.load(&save, LoadOptions::default())?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 10);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn save(&mut self, header: &SaveHeader) -> Result<Vec<u8>> {
        self.zone(ZoneKind::Save, "save", |world| world.write_save(header))
    }

    fn write_save(&mut self, header: &SaveHeader) -> Result<Vec<u8>> {
        let (game, nodes, _) = self.capture(Keep::Game)?;
        let time = self.0.tree.read(
            NodeId::ROOT.into(),
            jc_core::Route::here(&["TIME", "now"].map(Step::named)),
            Intent::Look,
        );
        let time = time.ok().and_then(jc_core::Val::to_number).unwrap_or_default();
        let (header, body) = (SaveHeader { content: self.load_order()?, time, ..header.clone() }, encode(&game));
        let save = FORMAT.wrap(&header.encode(), &body)?;
        // It must not take the place of a save that can be loaded.
        self.check_size(&save).map_err(|error| cannot("write", None, error))?;
        self.host().recent.add(Recent::digest(&body), nodes);
        Ok(save)
    }

    /// The same, to a file. It is written beside `path`, synced and renamed, so a crash leaves the old one or the new one.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::{SaveHeader, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// let (file, header) = (folder.join("quick.sav"), SaveHeader::new("Quick save"));
    /// world.save_file(&file, &header)?;
    /// assert_eq!(fs::read(file)?, world.save(&header)?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn save_file(&mut self, path: impl AsRef<Path>, header: &SaveHeader) -> Result<()> {
        let save = self.save(header)?;
        disk::write_file(path.as_ref(), &save).map_err(|error| cannot("write", Some(path.as_ref()), error))
    }

    /// Puts the game of a save in the place of the running one, which is not stopped: no `deinit` runs.
    ///
    /// Returns all that was dropped, renamed or ended because the files have changed. If the save is refused, the running
    /// game is as it was. Handles and connections go on working wherever their object is in the save.
    ///
    /// ```
    /// # use jc_runtime::{LoadOptions, SaveHeader, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "lit": false, "init": ["=fn", "1 wait  true !lit"] }"#)?;
    /// let in_mid_wait = world.save(&SaveHeader::default())?;
    /// world.frame(1.0)?;
    /// assert!(world.load(&in_mid_wait, LoadOptions::default())?.is_empty());
    /// assert!(!world.get::<bool>(game, "lit")?);
    /// world.frame(1.0)?;
    /// assert!(world.get::<bool>(game, "lit")?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn load(&mut self, save: &[u8], options: LoadOptions) -> Result<Vec<Change>> {
        self.load_named(save, options).map_err(|error| cannot("load", None, error))
    }

    /// The same, from a file.
    ///
    /// ```
    /// # use jc_runtime::{LoadOptions, SaveHeader, World};
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// world.save_file(folder.join("quick.sav"), &SaveHeader::default())?;
    /// world.set(game, "hp", 0)?;
    /// world.load_file(folder.join("quick.sav"), LoadOptions::default())?;
    /// assert_eq!(world.get::<i64>(game, "hp")?, 10);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn load_file(&mut self, path: impl AsRef<Path>, options: LoadOptions) -> Result<Vec<Change>> {
        self.0.between_entries("loading")?;
        let save = disk::read_file(path.as_ref(), self.0.tree.defs.limits.memory_bytes);
        save.and_then(|save| self.load_named(&save, options))
            .map_err(|error| cannot("load", Some(path.as_ref()), error))
    }

    fn check_size(&self, save: &[u8]) -> Result<()> {
        let limit = self.0.tree.defs.limits.memory_bytes;
        if save.len() > limit { Err(disk::too_long(limit)) } else { Ok(()) }
    }

    fn unpack_within_limit(&self, save: &[u8]) -> Result<(SaveHeader, Game, Key)> {
        self.check_size(save).and_then(|()| unpack(save))
    }

    fn load_named(&mut self, save: &[u8], options: LoadOptions) -> Result<Vec<Change>> {
        if self.is_taped() {
            return self.taped_jump(|world| world.load_named(save, options));
        }
        self.zone(ZoneKind::Save, "load", |world| world.read_save(save, options))
    }

    fn read_save(&mut self, save: &[u8], options: LoadOptions) -> Result<Vec<Change>> {
        let (header, game, digest) = self.unpack_within_limit(save)?;
        let (content, former) = (self.load_order()?, self.host().recent.find(digest));
        let loaded = self.install((&game, &former, &Memory::default()), (Keep::Game, options), None, |_| Ok(()))?;
        self.host().recent.add(digest, loaded.nodes);
        Ok([header::compare(&header.content, &content), loaded.changes].concat())
    }

    /// Forgets the game, ready for [`World::start_game`]. What is mounted and registered stays, and no `deinit` runs.
    /// The random numbers begin again from `seed`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "lives": 3 }"#)?;
    /// world.set(game, "lives", 0)?;
    /// world.clear(7)?;
    /// let game = world.start_game("main")?;
    /// assert_eq!(world.get::<i64>(game, "lives")?, 3);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn clear(&mut self, seed: u64) -> Result<()> {
        if self.is_taped() {
            return self.taped_jump(|world| world.clear(seed));
        }
        self.0.between_entries("clearing the world")?;
        self.0.replace_game(None, |world| {
            world.tree.set_seed(seed);
            jc_sched::begin_main(world);
            Ok((Loaded::default(), ()))
        })?;
        self.0.tidy();
        Ok(())
    }
}
