//! The same commands give the same game, on any threads.

use std::sync::mpsc;

use jc_runtime::{ErrorKind, LoadOptions, SaveHeader, Scene, SceneOptions, World};

use crate::{read, scene, wait_until, world};

/// Two controllers race the model. Which step gets which command differs from run to run.
fn add_players(scene: &mut Scene) {
    let ((send, receive), mut turn) = (mpsc::sync_channel(0), 0);
    let pad = move |_: &_, commands: &jc_runtime::Controller| {
        // The model waits for this now and then, so the run has commands however the threads are scheduled.
        if send.try_send(()).is_ok() {
            turn += 1;
            commands.input("pad/x", f64::from(turn % 9 - 4) / 4.0)?;
        }
        Ok(())
    };
    scene.add_controller("pad", 250.0, pad).unwrap();
    let mut seen = 0;
    let ai = move |frame: &jc_runtime::Frame, commands: &jc_runtime::Controller| {
        if std::mem::replace(&mut seen, frame.step()) == frame.step() {
            return Ok(());
        }
        commands.call_id(frame.rows("sprite")?.ids()[0], "poke", vec![])?;
        commands.call(None, "GAME/mix", vec![(frame.step() as i64).into()])
    };
    scene.add_controller("ai", 20.0, ai).unwrap();
    let meet = move |_: &mut World, step| {
        if step % 50 == 1 {
            receive.recv().unwrap();
        }
        Ok(())
    };
    scene.after_step(meet).unwrap();
}

/// The hash after a replay on this thread, and how many frames it had.
fn replayed(recording: &[u8]) -> (u64, usize) {
    let mut world = world(0);
    world.start_replay(recording).unwrap();
    let frames = std::iter::from_fn(|| world.replay_frame().unwrap().then_some(())).count();
    (world.hash().unwrap(), frames)
}

#[test]
fn a_threaded_run_replays_on_one_thread() {
    let mut scene = scene(world(4));
    add_players(&mut scene);
    scene.add_view("view", 144.0, |frame, _| frame.rows("sprite").map(drop)).unwrap();
    scene.with_world(|world| world.start_recording(100)).unwrap();
    scene.run(1000).unwrap();
    assert_eq!(read::<i64>(&mut scene, "GAME/steps"), 1000);

    let mut world = scene.into_world().unwrap();
    let (recording, hash) = (world.stop_recording().unwrap(), world.hash().unwrap());
    assert_eq!(replayed(&recording), (hash, 1000));

    let mut untouched = crate::scene(crate::world(4));
    untouched.run(1000).unwrap();
    assert_ne!(untouched.with_world(World::hash), Ok(hash), "the commands made no difference");

    // A scene plays a recording too, for views to watch, and ignores its own controllers meanwhile.
    untouched.with_world(|world| world.start_replay(&recording)).unwrap();
    untouched.controller().call(None, "GAME/mix", vec![1.into()]).unwrap();
    (0..1000).for_each(|_| untouched.advance(0.02).unwrap());
    assert_eq!(untouched.with_world(World::hash), Ok(hash));
}

#[test]
fn a_threaded_run_replays_across_a_save_and_load() {
    let mut scene = scene(world(4));
    add_players(&mut scene);
    let save_and_load = |world: &mut World, step| match step {
        500 => world.save(&SaveHeader::default()).and_then(|save| world.load(&save, LoadOptions::default())).map(drop),
        _ => Ok(()),
    };
    scene.after_step(save_and_load).unwrap();
    scene.with_world(|world| world.start_recording(100)).unwrap();
    scene.run(1000).unwrap();
    let mut world = scene.into_world().unwrap();
    assert_eq!(replayed(&world.stop_recording().unwrap()), (world.hash().unwrap(), 1000));
}

/// Sends the commands of the game's steps `from + 1` to `to`, as the scene's steps from 1, from three threads at once.
fn send_script(scene: &Scene, from: u64, to: u64) {
    let sources = [(); 3].map(|()| scene.controller());
    std::thread::scope(|threads| {
        for (number, source) in (0_i64..).zip(&sources) {
            threads.spawn(move || {
                for step in (from + 1..=to).rev() {
                    let source = source.at_step(step - from);
                    match number {
                        0 => source.input("pad/x", (step / 7 % 5) as f64 / 4.0).unwrap(),
                        _ => source.call(None, "GAME/mix", vec![(number * step as i64).into()]).unwrap(),
                    }
                }
            });
        }
    });
}

#[test]
fn the_same_commands_give_the_same_hash_on_threads_and_on_one_across_a_save() {
    let mut threaded = scene(world(4));
    send_script(&threaded, 0, 1000);
    threaded.run(1000).unwrap();

    let (mut first, mut second) = (scene(world(4)), scene(world(0)));
    send_script(&first, 0, 500);
    (0..500).for_each(|_| first.advance(0.02).unwrap());
    let save = first.with_world(|world| world.save(&SaveHeader::default())).unwrap();
    second.with_world(|world| world.load(&save, LoadOptions::default())).unwrap();
    send_script(&second, 500, 1000);
    (0..500).for_each(|_| second.advance(0.02).unwrap());
    assert_eq!(read::<i64>(&mut second, "GAME/steps"), 1000);
    assert_eq!(second.with_world(World::hash), threaded.with_world(World::hash));
}

#[test]
fn commands_are_ordered_by_step_source_and_sequence() {
    let mut scene = scene(world(1));
    let (a, b) = (scene.controller(), scene.controller());
    for (source, text) in
        [(a.at_step(2), "5"), (b.clone(), "3"), (a.clone(), "1"), (b.at_step(1), "4"), (a.clone(), "2")]
    {
        source.call(None, "GAME/note", vec![text.into()]).unwrap();
    }
    scene.run(1).unwrap();
    assert_eq!(read::<String>(&mut scene, "GAME/log"), "1234");
    assert_eq!(a.at_step(1).input("pad/x", 1.0).unwrap_err().kind(), ErrorKind::Stale);
    a.input("pad/x", 1.0).unwrap();
    a.call_id(-1, "poke", vec![]).unwrap();
    scene.run(1).unwrap();
    assert_eq!((read::<String>(&mut scene, "GAME/log"), read(&mut scene, "GAME/speed")), ("12345".into(), 1.0));
    b.release_inputs().unwrap();
    scene.run(1).unwrap();
    assert_eq!(read::<f64>(&mut scene, "GAME/speed"), 0.0);
}

#[test]
fn a_command_that_cannot_be_sent_says_why_and_one_that_fails_is_logged() {
    let mut options = SceneOptions::new(50.0).unwrap();
    options.queue = 1;
    let mut scene = Scene::new(world(0), options);
    let source = scene.controller();
    let kind = |result: jc_runtime::Result<()>| result.unwrap_err().kind();
    assert_eq!([kind(source.input("x", 1.0)), kind(source.call(None, "", vec![]))], [ErrorKind::Invalid; 2]);
    source.call(None, "GAME/absent/go", vec![]).unwrap();
    assert_eq!(kind(source.input("pad/x", 1.0)), ErrorKind::Limit);
    scene.advance(0.02).unwrap();
    assert!(scene.into_world().unwrap().take_messages()[0].message().contains("`absent`"));
    assert_eq!(kind(source.input("pad/x", 1.0)), ErrorKind::Stale);
}

#[test]
fn the_host_gets_the_world_between_the_steps_of_a_model_that_never_rests() {
    let mut scene = scene(world(8));
    let mut viewer = scene.viewer();
    scene.start().unwrap();
    for _ in 0..10 {
        let visit = |world: &mut World| {
            let (root, save) = (world.root(), world.save(&SaveHeader::default())?);
            world.load(&save, LoadOptions::default())?;
            assert_eq!(world.get::<u64>(root, "GAME/things/7/body/stamp"), Ok(viewer.read().0.step()));
            world.get::<u64>(root, "GAME/steps")
        };
        let steps = scene.with_world(visit).unwrap();
        wait_until(|| viewer.read().0.step() > steps);
    }
    scene.stop().unwrap();
}
