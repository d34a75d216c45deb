//! The same inputs give the same game, however it is rolled back or looked at.

use fastrand::Rng;
use jc_runtime::{Budget, Connection, Handle, JsonOptions, Value, World};
use jc_tests::Printed;

use crate::games::random_game;
use crate::{for_seeds, pick, world_of};

pub const FRAMES: usize = 30;

/// All that can be seen of a frame: what was printed, the errors, and the hash.
pub type Seen = (Vec<String>, Vec<String>, u64);

pub struct Run {
    pub world: World,
    printed: Printed,
    handles: Vec<Handle>,
    retained: Vec<Handle>,
    connections: Vec<Connection>,
}

impl Run {
    pub fn new(files: &[(&str, String)]) -> Self {
        let mut world = world_of(files);
        let (printed, handles) = (Printed::by(&mut world), vec![world.root()]);
        Self { world, printed, handles, retained: Vec::new(), connections: Vec::new() }
    }

    /// Frame 0 starts the game.
    pub fn frame(&mut self, frame: usize) -> Seen {
        self.world.take_messages();
        self.world.set_task_budget(Budget::Steps([700, 90, 0, 2500][frame % 4]));
        match frame {
            0 => _ = self.world.start_game("main").unwrap(),
            _ => self.world.frame([0.02, 0.011, 0.07][frame % 3]).unwrap(),
        }
        let errors = self.world.take_messages().iter().map(ToString::to_string).collect();
        (self.printed.take(), errors, self.world.hash().unwrap())
    }

    /// A handle to anything at all, which may be stale.
    fn wander(&mut self, rng: &mut Rng) -> Handle {
        let start = pick(rng, &["DOCS", "GAME", "GAME/mobs", "GAME/mobs", ""]);
        let from = if start.is_empty() { pick(rng, &self.handles) } else { self.handles[0] };
        let mut handle = self.world.handle(from, start).unwrap_or(from);
        for _ in 0..rng.u8(..5) {
            let Some(name) = rng.choice(self.world.keys(handle, "").unwrap_or_default()) else { break };
            handle = self.world.handle(handle, name).unwrap_or(handle);
        }
        self.handles.push(handle);
        handle
    }

    /// Looks at the world. Whether that finds anything is beside the point.
    pub fn look(&mut self, rng: &mut Rng) {
        let (handle, world) = (self.wander(rng), &mut self.world);
        let event =
            pick(rng, &["ping", "init", "deinit", "tick", "m0", "pong", "echo", "enter", "exit", "update", "run"]);
        match rng.u8(..17) {
            0 => _ = world.to_json(handle, "", JsonOptions::default()),
            1 => _ = world.to_json(handle, "", JsonOptions::default().keep_forms()),
            2 => _ = world.values::<Value>(handle, ""),
            3 => _ = (world.get::<Value>(handle, "gold"), world.has(handle, "gold"), world.find(handle, "", handle)),
            4 => _ = (world.now(handle), world.event_count(handle, "ping"), world.by_id(rng.i64(..9))),
            5 => _ = (world.parent(handle), world.path_of(handle), world.get_str(handle, "badge/label")),
            6 if rng.u8(..4) == 0 => assert_eq!(world.check(), 0, "{:?}", world.take_messages()),
            7 | 8 => self.retained.extend(world.retain(handle).map(|()| handle)),
            9 => self.retained.pop().into_iter().for_each(|handle| world.release(handle).unwrap()),
            10 => self.connections.extend(world.collect(rng.bool().then_some(handle), event)),
            11 | 12 => {
                self.connections.extend(world.connect(rng.bool().then_some(handle), event, |world, source, ()| {
                    _ = world.to_json(source, "", JsonOptions::default());
                    Ok(())
                }))
            }
            13 => self.connections.pop().into_iter().for_each(|connection| _ = world.disconnect(connection)),
            14 => _ = world.collect_cycles().unwrap(),
            15 => {
                _ = (world.states(handle), world.can_goto(handle, "rage/hot"), world.is_enabled(handle), world.tasks())
            }
            _ => _ = (world.snapshot().unwrap(), world.drain_events().count()),
        }
    }
}

pub fn undisturbed(files: &[(&str, String)]) -> Vec<Seen> {
    let mut run = Run::new(files);
    (0..FRAMES).map(|frame| run.frame(frame)).collect()
}

/// Plays a random game with up to `looks` looks between frames, and `rollbacks` jumps to frames that it has been in.
fn plays_the_same(rng: &mut Rng, looks: u8, mut rollbacks: u8) {
    let files = random_game(rng);
    let (expected, mut run) = (undisturbed(&files), Run::new(&files));
    let (mut frame, mut snapshots) = (0, Vec::new());
    while frame < FRAMES {
        (0..rng.u8(..=looks)).for_each(|_| run.look(rng));
        if rollbacks > 0 {
            snapshots.push((frame, run.world.snapshot().unwrap()));
            if rng.u8(..8) == 0 {
                let (then, snapshot) = &snapshots[rng.usize(..snapshots.len())];
                run.world.restore(snapshot).unwrap();
                (frame, rollbacks) = (*then, rollbacks - 1);
            }
        }
        if frame > 0 {
            assert_eq!(run.world.hash(), Ok(expected[frame - 1].2), "before frame {frame}");
        }
        let seen = run.frame(frame);
        assert_eq!(seen.0, expected[frame].0, "frame {frame}");
        assert_eq!(seen, expected[frame], "frame {frame}");
        frame += 1;
    }
}

#[test]
fn restoring_any_snapshot_and_running_on_gives_the_same_game() {
    for_seeds(60, |rng| plays_the_same(rng, 0, 5));
}

#[test]
fn looking_changes_nothing() {
    for_seeds(60, |rng| plays_the_same(rng, 8, 0));
}

#[test]
fn looking_between_rollbacks_changes_nothing() {
    for_seeds(60, |rng| plays_the_same(rng, 8, 5));
}

/// Games that did nothing would pass the other tests.
#[test]
fn random_games_compile_and_mostly_work() {
    let (mut lines, mut errors) = (0, 0);
    for seed in 0..20 {
        let files = random_game(&mut Rng::with_seed(seed));
        let mut world = world_of(&files);
        assert_eq!(world.check(), 0, "seed {seed}: {:?}", world.take_messages());
        for (printed, failures, _) in undisturbed(&files) {
            (lines, errors) = (lines + printed.len(), errors + failures.len());
        }
    }
    assert!(lines > 20 * FRAMES && lines > 2 * errors, "{lines} lines and {errors} errors");
}
