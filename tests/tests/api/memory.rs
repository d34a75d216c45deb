//! A game that goes on for ever needs no more memory for that.
#![allow(unsafe_code, reason = "an allocator is unsafe")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use jc_runtime::{ErrorKind, Handle, Options, Schedule, Value, World};

use crate::{at, game, object};

thread_local! {
    /// The bytes that this thread has allocated and not freed. Unlike `World::memory`, it misses nothing.
    static ALLOCATED: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATED.set(ALLOCATED.get() + layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, address: *mut u8, layout: Layout) {
        ALLOCATED.set(ALLOCATED.get() - layout.size().cast_signed());
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(address, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const MAIN: &str = r#"{
    "mobs": [], "bag": {}, "index": { "=": "sorted" }, "count": 0,
    "orc": { "=": "prefab", "name": "", "arm": { "n": 1 }, "aim": "=p -ts arm", "friend": null, "pulse": { "=": "timer" },
        "init": ["=fn", "@GAME/count 1 + !GAME/count 'orc ' @GAME/count concat !name self id drop self 'hit' register",
            "self @name 1 put @GAME/index @name self put @GAME @name self 'hear' subscribe ( @name ) ^hear",
            "0.01 [ @name '!' concat drop ] every drop 1000 [ ] after drop",
            "[ @GAME/index @name delete ] defer [ [ @GAME 'never' await drop ] [ 1000 wait ] ] race"],
        "hear": ["=on CLOCK/tick", "@GAME/index keys [ drop ] each"] },
    "churn": ["=fn", "@orc @mobs spawn drop @orc @bag spawn drop",
        "@mobs len 3 > [ @mobs 0 delete @bag @bag keys 0 get delete ] if"]
}"#;

/// Fails if many more rounds take more memory than the first ones did. A leak of 8 bytes in each would show.
#[track_caller]
fn assert_level(world: &mut World, mut round: impl FnMut(&mut World, u32)) {
    let mut peak = |rounds: std::ops::Range<u32>| {
        rounds.fold((0, 0), |(counted, real), index| {
            round(world, index);
            (counted.max(world.memory()), real.max(ALLOCATED.get()))
        })
    };
    let (early, late) = (peak(0..1500), peak(1500..7500));
    assert!(late.0 < early.0 + 1000 && late.1 < early.1 + 48_000, "from {early:?} to {late:?} bytes");
    assert_eq!(world.take_messages(), []);
}

#[test]
fn scripts_that_spawn_and_destroy_leave_nothing_behind() {
    let (mut world, game) = game(MAIN);
    assert_level(&mut world, |world, _| world.call(game, "churn", ()).and_then(|_| world.frame(0.02)).unwrap());
}

fn host_round(world: &mut World, game: Handle) {
    let [orc, mobs] = ["orc", "mobs"].map(|path| at(world, game, path));
    let (mob, made) = (world.spawn(orc, mobs, ()).unwrap(), world.create("text").unwrap());
    let arm = at(world, mob, "arm");
    at(world, arm, "n");
    world.connect(arm, "e", |_, _, ()| Ok(())).and_then(|_| world.collect(mob, "e")).unwrap();
    world.schedule(mob, "e", (object(1),), Schedule::After(0.0), None).unwrap();
    world.retain(arm).and_then(|()| world.put(mob, "made", made)).and_then(|()| world.frame(0.02)).unwrap();
    world.destroy(mob).and_then(|()| world.release(arm)).unwrap();
    assert_eq!(world.drain_events().len(), 1);
}

#[test]
fn handles_and_connections_to_what_is_gone_are_forgotten() {
    let (mut world, game) = game(MAIN);
    assert_level(&mut world, |world, _| host_round(world, game));
}

#[test]
fn an_old_snapshot_keeps_nothing_that_came_after_it() {
    let (mut world, game) = game(MAIN);
    let _checkpoint = world.snapshot().unwrap();
    assert_level(&mut world, |world, _| host_round(world, game));
}

#[test]
fn constant_rollbacks_leave_nothing_behind() {
    let (mut world, game) = game(MAIN);
    let mut snapshot = world.snapshot().unwrap();
    assert_level(&mut world, |world, round| {
        host_round(world, game);
        if round % 2 == 0 { world.restore(&snapshot) } else { world.snapshot_into(&mut snapshot) }.unwrap();
    });
}

#[test]
fn handles_to_deleted_members_are_forgotten() {
    let (mut world, game) = game(MAIN);
    assert_level(&mut world, |world, round| {
        let made = world.create(1).unwrap();
        world.put(game, format!("bag/key {round}"), made).and_then(|()| world.delete(made, "")).unwrap();
    });
}

#[test]
fn reading_leaves_nothing_behind() {
    #[derive(Clone, Default)]
    struct Label {
        text: String,
    }
    let label = jc_runtime::native_type!(Label as "label" { text });
    let (mut world, game) = crate::game_with(r#"{ "it": "=label some" }"#, |world| world.register_type(label));
    let text = at(&mut world, game, "it/text");
    assert_level(&mut world, |world, _| assert_eq!(world.get_str(text, ""), Ok("some")));
    assert_level(&mut world, |world, _| assert!(world.borrow::<Label>(text, "").is_err()));
    assert_level(&mut world, |world, _| assert!(world.id(text).is_err()));
}

#[test]
fn cycles_of_strong_references_are_freed_when_the_host_asks() {
    let (mut world, game) = game(MAIN);
    let cycle = |world: &mut World| {
        let pair = [1, 2].map(|n| world.create(object(n)).unwrap());
        pair.into_iter().for_each(|one| world.push(game, "mobs", one).unwrap());
        (0..2).for_each(|one| world.put(pair[one], "other", Value::Strong(pair[1 - one])).unwrap());
        pair
    };
    let [free, held, retained] = [(); 3].map(|()| cycle(&mut world));
    world.put(game, "kept", Value::Strong(held[0])).and_then(|()| world.retain(retained[0])).unwrap();
    [free, held, retained].concat().into_iter().for_each(|one| world.destroy(one).unwrap());
    let hash = world.hash();
    assert_eq!((world.collect_cycles(), world.collect_cycles(), world.hash()), (Ok(2), Ok(0), hash));
    assert_eq!((world.get(game, "kept/other/n"), world.get(retained[0], "other/n")), (Ok(2), Ok(2)));
    world.delete(game, "kept").and_then(|()| world.release(retained[0])).unwrap();
    assert_eq!(world.collect_cycles(), Ok(4));
    assert_level(&mut world, |world, _| {
        cycle(world).into_iter().for_each(|one| world.destroy(one).unwrap());
        world.collect_cycles().unwrap();
    });
}

#[test]
fn the_memory_limit_refuses_more_until_there_is_room_again() {
    let mut options = Options::default();
    options.limits.memory_bytes = 1 << 20;
    let mut world = World::with_options(options).unwrap();
    let (list, text) = (world.create(Value::List(vec![])).unwrap(), "x".repeat(1000));
    let refused = (0..2000).find_map(|_| world.push(list, "", vec![&text]).err()).unwrap();
    assert_eq!(refused.kind(), ErrorKind::Limit);
    assert!(world.memory() <= 1 << 20);
    (0..10).for_each(|_| world.delete(list, 0).unwrap());
    assert_eq!(world.push(list, "", vec![&text]), Ok(()));
}

#[test]
fn owners_lists_and_tasks_that_come_and_go() {
    let (mut world, game) = game(
        r#"{ "mobs": [], "step": { "=": "prefab", "begin": ["=fn", "0.02 wait"], "hear": ["=on CLOCK/tick"] },
        "orc": { "=": "prefab", "x": 0, "job": null,
            "scene": ["=actions whom", ["=tween x 1 0.03", "=delay 0.01"], { "update": ["=fn", "false"] }],
            "mood": { "=": "states calm", "calm": { "poke": ["=fn", "'rage/hot' force_goto"] },
                "mad": { "enter": ["=actions", "=delay 0.02", ["=fn", "'mood/calm' goto"]], "t": ["=on CLOCK/tick", "9 wait"],
                    "rage": { "=": "states warm", "_HISTORY": true, "warm": {}, "hot": {} } } },
            "spin": ["=fn", "9000 [ drop ] times"], "die": ["=fn", "self destroy .spin"],
            "quick": { "=": "task", "run": ["=fn", "@GAME/orc copy ->o ?$o/die drop ( 'a' 1 concat ) list"] },
            "slow": { "=": "task", "after": "quick", "priority": -1, "run": ["=fn", "[ true ] [ .&/&/spin ] while"] },
            "bar": { "=": "task", "after": ["quick", "slow"] },
            "init": ["=fn", "self 'scene' ( self ) play !job  @job ( @GAME/step ) list enqueue  .poke"] },
        "churn": ["=fn", "@orc @mobs spawn drop  @orc copy ->o  .$o/poke  @mobs [ ->o .$o/poke ] each",
            "@mobs len 3 > [ @mobs/1/job pause  @mobs/1 disable  @mobs 0 delete ] if"] }"#,
    );
    world.set_task_budget(jc_runtime::Budget::Steps(12_000));
    assert_level(&mut world, |world, _| {
        world.call(game, "churn", ()).and_then(|_| world.frame(0.02)).unwrap();
    });
}

#[test]
fn one_list_that_is_added_to_for_ever() {
    let (mut world, game) = game(r#"{ "step": { "update": ["=fn", "true"] }, "list": ["=actions", "=delay 3"] }"#);
    let (job, step) = (world.play(game, "list", ()).unwrap().unwrap(), at(&mut world, game, "step"));
    assert_level(&mut world, |world, _| world.enqueue(job, step).and_then(|()| world.frame(1.0)).unwrap());
}
