//! Recording a run's inputs, and replaying them.

mod format;
mod perform;
mod reader;
mod recorder;
mod replay;
mod requests;
mod spell;
mod tickets;
mod values;

use std::path::Path;

use jc_core::{Error, ErrorKind, Result, Snapshot, Tap, Value};
use jc_sched::{Live, Message, Outside};

use self::format::FORMAT;
pub(crate) use self::format::Verb;
use self::reader::Reader;
use self::recorder::{Recorder, recorder};
use self::replay::{Replay, replay};
use crate::save::disk;
use crate::world::HostData;
use crate::{Arguments, Outputs, World};

/// What is on. The world's [`Tap`] is off exactly when there is none, or while a load runs.
pub(crate) enum Tape {
    Recording(Box<Recorder>),
    Replay(Box<Replay>),
}

fn tape(world: &mut jc_core::World) -> &mut Option<Tape> {
    &mut world.layers.get_mut::<HostData>().tape
}

/// A frame's inputs, which a recording notes and a replay supplies.
struct Taped(Live);

impl Outside for Taped {
    fn next_post(&mut self, world: &mut jc_core::World) -> Option<Message> {
        match replay(world) {
            Some(_) => replay::next_post(world),
            None => self.0.next_post(world).inspect(|message| recorder::write_post(world, message)),
        }
    }

    fn grants_slice(&mut self, world: &mut jc_core::World, fits: bool) -> bool {
        recorder(world).into_iter().for_each(|recorder| recorder.note_slice(fits));
        replay(world).map_or(fits, Replay::grants_slice)
    }
}

/// Runs one of the host's words or methods, and leaves its outputs on the stack. A replay runs the recording instead.
#[inline]
pub(crate) fn answer<O: Outputs>(
    world: &mut jc_core::World,
    callback: impl FnOnce(&mut jc_core::World) -> Result<O>,
) -> Result<()> {
    if world.tap == Tap::Off {
        return callback(world)?.leave(world);
    }
    taped_answer(world, callback)?.push_all(world)
}

#[cold]
#[inline(never)]
fn taped_answer<O: Outputs>(
    world: &mut jc_core::World,
    callback: impl FnOnce(&mut jc_core::World) -> Result<O>,
) -> Result<Vec<Value>> {
    if replay(world).is_some() {
        return replay::callback(world);
    }
    recorder::callback(world, |world| crate::convert::gathered([], |each| callback(world)?.each(each)))
}

/// The same for a connection. A replay has stand-ins for those of the recorded host, and does not call the world's own.
#[inline]
pub(crate) fn hear(world: &mut jc_core::World, callback: impl FnOnce(&mut jc_core::World) -> Result<()>) -> Result<()> {
    if world.tap != Tap::Off && replay(world).is_some() { Ok(()) } else { answer(world, callback) }
}

impl World {
    fn put_on(&mut self, what: &str, tape: Tape) -> Result<()> {
        self.0.between_entries(what)?;
        self.refuse_if_taped(what)?;
        (self.host().tape, self.0.tap) = (Some(tape), Tap::Host);
        Ok(())
    }

    fn take_off(&mut self) {
        replay::give_back(&mut self.0);
        self.0.tree.end_roster();
        (self.host().tape, self.0.tap) = (None, Tap::Off);
    }

    /// Fails if a recording or a replay is on, during which `what` cannot be done.
    pub(crate) fn refuse_if_taped(&mut self, what: &str) -> Result<()> {
        let on = match self.host().tape {
            None => return Ok(()),
            Some(Tape::Recording(_)) => "recording",
            Some(Tape::Replay(_)) => "replay",
        };
        Err(Error::new(ErrorKind::Invalid, format!("{what} cannot be done during a {on}"))
            .with_help(format!("stop the {on} first")))
    }

    /// Begins to record the game as it is now, and all that the host does to it from here on.
    ///
    /// The recording has the game's hash after each `hash_every` frames, or with 0 only at its ends. A hash takes time
    /// in line with the size of the world, and tells a replay sooner that it has diverged: 60 suits most games.
    ///
    /// ```
    /// # use jc_runtime::{Source, World};
    /// let files = || Source::texts([("main.json", r#"{ "hp": 9, "hurt": ["=fn n", "@hp $n - !hp"] }"#)]);
    /// let mut world = World::new();
    /// world.mount(files())?;
    /// world.start_recording(60)?;
    /// let game = world.start_game("main")?;
    /// world.call(game, "hurt", (4,))?;
    /// let recording = world.stop_recording()?;
    ///
    /// let mut other = World::new();
    /// other.mount(files())?;
    /// other.start_replay(&recording)?;
    /// while other.replay_frame()? {}
    /// assert_eq!(other.hash()?, world.hash()?);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn start_recording(&mut self, hash_every: u32) -> Result<()> {
        self.put_on("starting a recording", Tape::Recording(Box::new(Recorder::new(hash_every))))?;
        recorder::write_state(self);
        recorder(&mut self.0).map_or(Ok(()), |recorder| recorder.check()).inspect_err(|_| self.take_off())
    }

    /// Whether a recording is on.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// assert!(!world.is_recording());
    /// world.start_recording(60)?;
    /// assert!(world.is_recording());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_recording(&self) -> bool {
        matches!(self.0.layers.get::<HostData>().tape, Some(Tape::Recording(_)))
    }

    /// The recording up to now, which goes on. Fails if the host has used a value that cannot be recorded.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_recording(60)?;
    /// world.frame(0.1)?;
    /// let so_far = world.recording()?;
    /// world.frame(0.1)?;
    /// assert!(world.recording()?.len() > so_far.len());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn recording(&mut self) -> Result<Vec<u8>> {
        self.0.between_entries("ending a recording")?;
        recorder::settle(&mut self.0);
        let hash = self.0.hash()?;
        let recorder = recorder(&mut self.0).ok_or_else(|| Error::new(ErrorKind::Invalid, "no recording is on"))?;
        recorder.ended(hash).and_then(|entries| FORMAT.wrap(&[], &entries))
    }

    /// Writes [`World::recording`] to a file, which is replaced whole or not at all.
    ///
    /// ```
    /// # use std::fs;
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// let file = folder.join("bug.jcr");
    /// world.start_recording(60)?;
    /// world.frame(0.1)?;
    /// world.write_recording(&file)?;
    /// assert_eq!(fs::read(file)?, world.recording()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn write_recording(&mut self, file: impl AsRef<Path>) -> Result<()> {
        let (file, recording) = (file.as_ref(), self.recording()?);
        disk::write_file(file, &recording)
            .map_err(|error| error.with_prefix(&format!("cannot write {}: ", file.display())))
    }

    /// Returns [`World::recording`], and ends it. It ends even if it cannot be returned.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_recording(60)?;
    /// world.frame(0.1)?;
    /// let recording = world.stop_recording()?;
    /// assert!(!recording.is_empty() && !world.is_recording());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn stop_recording(&mut self) -> Result<Vec<u8>> {
        self.0.between_entries("ending a recording")?;
        let recording = self.recording();
        if self.is_recording() {
            self.take_off();
        }
        recording
    }

    /// Replaces the game with the one that `recording` begins with, to be played by [`World::replay_frame`].
    ///
    /// The world needs the files, limits and registered names that the recorded one had. The host's words, methods and
    /// connections are not called during a replay, and its requests to change the game are refused.
    /// A recording that is damaged or too new, or whose start does not fit, is refused, and leaves the game as it was.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "hp": 10 }"#)?;
    /// world.start_recording(60)?;
    /// world.set(game, "hp", 3)?;
    /// let recording = world.stop_recording()?;
    /// world.start_replay(&recording)?;
    /// let root = world.root();
    /// assert_eq!(world.get::<i64>(root, "GAME/hp")?, 10);
    /// assert!(world.set(root, "GAME/hp", 99).is_err());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn start_replay(&mut self, recording: &[u8]) -> Result<()> {
        self.begin_replay(recording).map_err(|error| error.with_prefix("cannot replay the recording: "))
    }

    /// The same for a recording in a file.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let folder = tempfile::tempdir()?;
    /// # let folder = folder.path();
    /// world.start_recording(60)?;
    /// world.frame(0.1)?;
    /// world.write_recording(folder.join("bug.jcr"))?;
    /// let mut other = World::new();
    /// other.start_replay_file(folder.join("bug.jcr"))?;
    /// while other.replay_frame()? {}
    /// assert_eq!(other.hash()?, world.hash()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn start_replay_file(&mut self, file: impl AsRef<Path>) -> Result<()> {
        let recording = disk::read_file(file.as_ref(), self.0.tree.defs.limits.memory_bytes);
        let begun = recording.and_then(|recording| self.begin_replay(&recording));
        begun.map_err(|error| error.with_prefix(&format!("cannot replay {}: ", file.as_ref().display())))
    }

    fn begin_replay(&mut self, recording: &[u8]) -> Result<()> {
        let (_, _, entries) = FORMAT.unwrap(recording)?;
        self.put_on("starting a replay", Tape::Replay(Box::new(Replay::new(Reader::new(entries.to_vec())?))))?;
        // Whether the first state is what the recording says it is can only be seen once it is in place.
        let mut before = Snapshot::default();
        self.0.snapshot(&mut before).inspect_err(|_| self.take_off())?;
        self.untaped(replay::begin).or_else(|error| {
            self.take_off();
            self.0.restore(&before).and(Err(error))
        })
    }

    /// Whether a replay is on.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # world.start_recording(60)?;
    /// # let recording = world.stop_recording()?;
    /// world.start_replay(&recording)?;
    /// assert!(world.is_replaying());
    /// while world.replay_frame()? {}
    /// assert!(!world.is_replaying());
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_replaying(&self) -> bool {
        matches!(self.0.layers.get::<HostData>().tape, Some(Tape::Replay(_)))
    }

    /// Plays all that the host did before the next recorded frame, and that frame.
    ///
    /// With no frame left, it plays the rest, checks the last hash and returns false. It fails with
    /// [`ErrorKind::Diverged`], naming the frame, if the game does not do what it did. Either way the replay is then over.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_recording(60)?;
    /// world.frame(0.1)?;
    /// world.frame(0.1)?;
    /// let recording = world.stop_recording()?;
    /// world.start_replay(&recording)?;
    /// assert_eq!([world.replay_frame()?, world.replay_frame()?, world.replay_frame()?], [true, true, false]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn replay_frame(&mut self) -> Result<bool> {
        self.0.between_entries("a frame")?;
        let result = self.untaped(replay::step);
        if self.is_replaying() && result != Ok(true) {
            self.take_off();
        }
        result
    }

    /// Ends the replay, if one is on, and leaves the game as it is for the host to go on with.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # world.start_recording(60)?;
    /// # (0..10).try_for_each(|_| world.frame(1.0))?;
    /// # let (ten_seconds, root) = (world.stop_recording()?, world.root());
    /// world.start_replay(&ten_seconds)?;
    /// world.replay_frame()?;
    /// world.stop_replay()?;
    /// world.frame(0.5)?;
    /// assert_eq!(world.now(root)?, 1.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn stop_replay(&mut self) -> Result<()> {
        self.0.between_entries("ending a replay")?;
        if self.is_replaying() {
            self.take_off();
        }
        Ok(())
    }
}
