//! Whatever a host does to a game, and wherever it does it, a recording replays to the same game in a world whose
//! callbacks have no bodies.

use std::time::Duration;

use fastrand::Rng;
use jc_runtime::{
    Budget, Clock, Connection, Error, ErrorKind, Handle, Job, JsonOptions, Key, LoadOptions, Result, SaveHeader,
    Schedule, Severity, Snapshot, Template, Ticket, V2, Value, World,
};
use jc_tests::Printed;

use crate::games::random_game;
use crate::{Badge, for_seeds, pick, world_of};

const FRAMES: usize = 24;
const MEMBERS: &[&str] = &["hp", "name", "friend", "spare", "badge", "at/x", "gold", "n", "kept", "hand", "first", ""];
const METHODS: &[&str] = &["m0", "m1", "m2", "ping", "nudge", "scene", "pick", "extra", "absent"];
const EVENTS: &[&str] = &["ping", "init", "deinit", "tick", "m0", "beat", "enter", "ended"];

/// All that a host remembers. None of it is game state, so only the recording can tell a replay what it did.
#[derive(Default)]
struct Host {
    rng: Rng,
    /// How many more things it may do in this frame.
    fuel: u32,
    handles: Vec<Handle>,
    retained: Vec<Handle>,
    connections: Vec<Connection>,
    tickets: Vec<Ticket>,
    jobs: Vec<Job>,
}

fn host(world: &mut World) -> &mut Host {
    world.data().unwrap()
}

/// A clock that moves by fits and starts.
struct Jumpy(Rng, Duration);

impl Clock for Jumpy {
    fn now(&mut self) -> Duration {
        self.1 += Duration::from_micros(self.0.u64(..300));
        self.1
    }

    fn sleep(&mut self, time: Duration) {
        self.1 += time;
    }
}

/// A handle to anything at all, which may be stale.
fn wander(world: &mut World, rng: &mut Rng) -> Handle {
    let root = world.root();
    let start = pick(rng, &["DOCS/late", "DOCS/kinds", "GAME", "GAME/hero", "GAME/mobs", "GAME/mobs", "", "", ""]);
    let known = &host(world).handles;
    let recent = rng.choice(&known[known.len().saturating_sub(12)..]).copied();
    let from = recent.filter(|_| start.is_empty()).unwrap_or(root);
    let mut handle = world.handle(from, start).unwrap_or(from);
    for _ in 0..pick(rng, &[0, 1, 1, 1, 2, 3]) {
        let Some(name) = rng.choice(world.keys(handle, "").unwrap_or_default()) else { break };
        handle = world.handle(handle, name).unwrap_or(handle);
    }
    host(world).handles.push(handle);
    handle
}

fn value(world: &mut World, rng: &mut Rng) -> Value {
    match rng.u8(..12) {
        0 => Value::Null,
        1 => format!("text {}", rng.u8(..)).into(),
        2 => V2 { x: rng.f32(), y: 1.0 }.into(),
        3 => world.native(Badge { rank: rng.i32(..), label: "host".into() }).unwrap().into(),
        4 | 5 => wander(world, rng).into(),
        6 => Value::Strong(wander(world, rng)),
        7 => Value::List(vec![value(world, rng), rng.bool().into()]),
        8 => Value::Object(vec![("n".into(), value(world, rng))]),
        9 => rng.f64().into(),
        _ => rng.i64(..9).into(),
    }
}

/// Does one thing, which may well fail.
fn act(world: &mut World, rng: &mut Rng) -> Result<()> {
    let (one, other, value) = (wander(world, rng), wander(world, rng), value(world, rng));
    let (member, method, event) = (pick(rng, MEMBERS), pick(rng, METHODS), pick(rng, EVENTS));
    let (job, ticket) = (rng.choice(&host(world).jobs).copied(), rng.choice(&host(world).tickets).copied());
    let (job, ticket, root) = (job.unwrap_or_default(), ticket.unwrap_or_default(), world.root());
    let keep = |world: &mut World, handle| host(world).handles.push(handle);
    match rng.u8(..42) {
        0 | 1 => world.set(one, member, value),
        2 => world.put(one, pick(rng, &["extra", "spare", "007", ""]), value),
        3 => world.put(one, Key::new(pick(rng, &["firm", "things", "unheard of"])), value),
        4 => world.delete(one, pick(rng, &["extra", "items/0", "part/n", ""])),
        5 => world.push(one, "items", value),
        6 => world.insert(one, "", rng.usize(..2), value),
        7 => world.sort(one, "items", [rng.f64(), rng.f64()]),
        8 => world.set(one, rng.usize(..2), value),
        9 => world.create(value).map(|made| keep(world, made)),
        10 => world.create_sorted().map(|made| keep(world, made)),
        11 => world.create_from("guard").map(|made| keep(world, made)),
        12 if world.len(one, "").is_ok_and(|len| len < 8) => world.copy(one).map(|made| keep(world, made)),
        13 | 14 if world.path_of(one)?.is_none_or(|path| path.contains("mobs/") || path.contains("late__json/")) => {
            if rng.bool() {
                world.take(one)
            } else {
                world.destroy(one)
            }
        }
        15 if world.len(root, "GAME/mobs")? < 10 => {
            let (kind, mobs) = (world.handle(root, "DOCS/kinds/k1")?, world.handle(root, "GAME/mobs")?);
            world.spawn(kind, mobs, (value,)).map(|made| keep(world, made))
        }
        16 if world.path_of(one)?.is_none() => world.start(one, (value,)),
        17 => world.id(one).map(drop),
        18 => world.random().map(drop),
        19 | 20 => world.call(one, method, (value,)).map(|result| {
            if let Value::Handle(result) = result {
                keep(world, result);
            }
        }),
        21 => world.post(one, method, (value,)),
        22 => world.sender().post(rng.bool().then_some(one), pick(rng, &["ping", "GAME/hero/m1"]), vec![value]),
        23 if rng.bool() => world.subscribe(one, event, other, method),
        23 => world.unsubscribe(one, event, other, method),
        24 => world.register_event(one, event),
        25 if rng.bool() => world.goto(one, pick(rng, &["mood/mad", "mood/calm", "guard/on"])),
        25 => world.force_goto(one, "rage/hot"),
        26 => world.set_enabled(one, rng.u8(..4) > 0),
        27 => world.handle(one, "work").and_then(|task| world.cancel_task(task)).map(drop),
        28 => {
            let when = pick(rng, &[Schedule::After(0.03), Schedule::At(0.3), Schedule::Every(0.1)]);
            let timer = world.handle(other, "pulse").ok();
            world.schedule(one, method, (value,), when, timer).map(|job| host(world).jobs.push(job))
        }
        29 => world.play(one, "scene", (value,)).map(|job| host(world).jobs.extend(job)),
        30 if rng.bool() => world.set_paused(job, rng.bool()).map(drop),
        30 => world.cancel(job).map(drop),
        31 => world.handle(root, "DOCS/kinds/step").and_then(|step| world.enqueue(job, step)),
        32 => world.finish_ticket(ticket, value),
        33 => world.fail_ticket(ticket, Error::new(ErrorKind::Io, "no answer")),
        34 => world.borrow_mut::<Badge>(one, pick(rng, &["badge", "first"])).map(|badge| badge.rank = rng.i32(..)),
        35 => world.retain(one).map(|()| host(world).retained.push(one)),
        36 => {
            let retained = host(world).retained.pop().filter(|_| rng.bool());
            world.release(retained.unwrap_or(one))
        }
        37 | 38 => {
            let connection = world.connect((rng.u8(..4) > 0).then_some(one), event, |world, source, ()| {
                host(world).handles.push(source);
                meddle(world).map(drop)
            })?;
            host(world).connections.push(connection);
            Ok(())
        }
        39 => rng.choice(host(world).connections.clone()).map_or(Ok(()), |connection| world.disconnect(connection)),
        40 => world.handle(one, "m2").and_then(|method| world.put(other, "extra", method)),
        _ => world.to_json(one, "", JsonOptions::default()).map(drop),
    }
}

/// The body of every callback.
fn meddle(world: &mut World) -> Result<Value> {
    let rng = &mut host(world).rng.fork();
    while host(world).fuel > 0 && rng.u8(..3) == 0 {
        host(world).fuel -= 1;
        act(world, rng).or_else(|error| if rng.u8(..8) == 0 { Err(error) } else { Ok(()) })?;
    }
    Ok(value(world, rng))
}

fn never_called(_: &mut World) -> Result<Value> {
    panic!("a replay has called the host");
}

/// A random game in which the host has a part.
fn hosted(files: &[(&'static str, String)], body: fn(&mut World) -> Result<Value>) -> World {
    let with_host = |text: &String| {
        text.replace("!GAME/fuel ?GAME/pick ->o", "!GAME/fuel ?GAME/pick ->o $o meddle ->k")
            .replace("\"0.03 wait\"", "\"ask print\"")
            .replace("\"name\":\"mob\"", r#""name":"mob","nudge":"=native nudge","guard":"=guard""#)
    };
    let mut world = world_of(&files.iter().map(|(path, text)| (path, with_host(text))).collect::<Vec<_>>());
    world.register_word("meddle", move |world, _, (_,): (Value,)| body(world)).unwrap();
    world.register_method("nudge", move |world, _, ()| body(world)).unwrap();
    let ask = move |world: &mut World, _, (), ticket| {
        host(world).tickets.push(ticket);
        body(world).map(drop)
    };
    world.register_waiting_word("ask", true, ask).unwrap();
    let on = Template::object().listener("watch", "CLOCK/tick", move |world, _, ()| body(world).map(drop));
    world.register_template("guard", Template::states("off").child("off", Template::object()).child("on", on)).unwrap();
    world
}

/// What was printed up to the end of a frame, how many errors were logged, and the hash.
type Seen = (Vec<String>, usize, u64);

fn seen(world: &mut World, printed: &Printed) -> Seen {
    // A timer complains of a setting once in each game that is loaded, and a replay begins with a load.
    let is_timers = |text: &str| {
        text.contains("a timer's")
            || text.contains("is not a member of")
                && text
                    .split(' ')
                    .any(|word| word.ends_with("/pulse") || word.ends_with("/slow") || word.ends_with("/TIME"))
    };
    let counts = |message: &&Error| message.severity() == Severity::Error && !is_timers(message.message());
    let errors = world.take_messages().iter().filter(counts).count();
    (printed.take(), errors, world.hash().unwrap())
}

/// What only a host that is between frames can do.
fn steer(world: &mut World, rng: &mut Rng, snapshots: &mut Vec<Snapshot>, saves: &mut Vec<Vec<u8>>) {
    let budget = pick(rng, &[Budget::Steps(3000), Budget::Time(Duration::from_millis(1))]);
    match rng.u8(..12) {
        0..=2 => snapshots.push(world.snapshot().unwrap()),
        3 => rng.choice(&*snapshots).into_iter().for_each(|snapshot| world.restore(snapshot).unwrap()),
        4 => drop(snapshots.pop()),
        5 => world.set_task_budget((rng.u8(..4) > 0).then_some(budget)),
        6 => world.run_tasks(budget).unwrap(),
        7 => _ = world.collect_cycles().unwrap(),
        8 if rng.bool() => saves.push(world.save(&SaveHeader::default()).unwrap()),
        8 => saves.last().into_iter().for_each(|save| _ = world.load(save, LoadOptions::default()).unwrap()),
        _ => {}
    }
}

/// Plays a game, of which the frames from `first` are recorded. What is seen last is what follows the last frame.
fn record(files: &[(&'static str, String)], rng: &mut Rng, first: usize) -> (Vec<u8>, Vec<Seen>) {
    let (mut world, mut snapshots, mut saves, mut all) = (hosted(files, meddle), Vec::new(), Vec::new(), Vec::new());
    let printed = Printed::by(&mut world);
    world.set_data(Host { rng: rng.fork(), ..Host::default() });
    world.set_clock(Jumpy(rng.fork(), Duration::ZERO));
    for frame in 0..=FRAMES {
        if frame == first {
            world.start_recording(rng.u32(..4)).unwrap();
            seen(&mut world, &printed);
        }
        host(&mut world).fuel = 30;
        if frame == 0 {
            world.start_game("main").unwrap();
        }
        for _ in 0..rng.u8(..10) {
            _ = act(&mut world, rng);
        }
        steer(&mut world, rng, &mut snapshots, &mut saves);
        match rng.u8(..10) {
            _ if frame == FRAMES => {}
            0 => _ = world.sync_test(0.02),
            _ => world.frame(rng.f64() * 0.07).unwrap(),
        }
        all.extend((frame >= first).then(|| seen(&mut world, &printed)));
    }
    (world.stop_recording().unwrap(), all)
}

fn replays_the_same(rng: &mut Rng, first: usize) {
    let files = random_game(rng);
    let (recording, expected) = record(&files, rng, first);
    let mut world = hosted(&files, never_called);
    let printed = Printed::by(&mut world);
    world.set_data(Host::default());
    world.start_replay(&recording).unwrap();
    for (frame, expected) in (first..).zip(expected) {
        // The replay's own host looks at other things.
        let handle = wander(&mut world, rng);
        match rng.u8(..8) {
            0 => _ = world.to_json(handle, "", JsonOptions::default()),
            1 => _ = world.retain(handle),
            2 => _ = world.connect(handle, pick(rng, EVENTS), |world, _, ()| never_called(world).map(drop)),
            _ => {}
        }
        assert_eq!(world.replay_frame(), Ok(frame < FRAMES), "frame {frame}");
        assert_eq!(seen(&mut world, &printed), expected, "frame {frame}");
    }
}

#[test]
fn a_whole_run_replays() {
    for_seeds(60, |rng| replays_the_same(rng, 0));
}

#[test]
fn a_recording_that_begins_in_mid_game_replays() {
    for_seeds(60, |rng| {
        let first = rng.usize(1..FRAMES);
        replays_the_same(rng, first);
    });
}

#[test]
fn a_game_with_no_hidden_state_passes_the_sync_test_and_plays_the_same() {
    for_seeds(20, |rng| {
        let files = random_game(rng);
        let [plain, tested] = [World::frame, World::sync_test].map(|frame| {
            let mut world = world_of(&files);
            let printed = Printed::by(&mut world);
            world.start_game("main").unwrap();
            (0..FRAMES).for_each(|_| frame(&mut world, 0.03).unwrap());
            (seen(&mut world, &printed), world.error_count())
        });
        assert_eq!(plain, tested);
    });
}

/// A host that broke its game at once would pass the other tests.
#[test]
fn hosted_games_go_on_doing_things() {
    let late_lines = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let (_, all) = record(&random_game(rng), rng, 0);
        all[FRAMES / 2..].iter().map(|(lines, ..)| lines.len()).sum::<usize>()
    };
    let lively = (0..10).filter(|seed| late_lines(*seed) > FRAMES).count();
    assert!(lively >= 5, "only {lively} of 10");
}
