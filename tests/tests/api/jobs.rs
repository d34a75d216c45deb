//! Playing a method or an action list as a job.

use jc_runtime::{ErrorKind, Job, Schedule, Ticket, Value};
use jc_tests::Printed;

use crate::{at, failure, game, game_with, object, run};

const MAIN: &str = r#"{
    "quick": ["=fn"], "bad": ["=fn", "@nope"], "nap": ["=fn", "9 wait"], "say": ["=fn x", "$x print"],
    "line": { "=": "prefab", "text": "", "begin": ["=fn", "1 wait '{} {} {}' ( @text @who now ) format print"] },
    "scene": ["=actions who", "=delay 2", ["=fn", "now print"]]
}"#;

#[test]
fn play_says_how_the_method_began() {
    let (mut world, game) = game(MAIN);
    assert_eq!(world.play(game, "quick", ()), Ok(None));
    assert_eq!(failure(world.play(game, "scnee", ())), ErrorKind::NotFound);
    assert_eq!(failure(world.play(game, "line", ())), ErrorKind::WrongKind);
    assert_eq!((failure(world.play(game, "bad", ())), world.take_messages().len()), (ErrorKind::NotFound, 1));
}

#[test]
fn a_list_is_paused_added_to_and_rolled_back() {
    let (mut world, game) = game(MAIN);
    let (job, line) = (world.play(game, "scene", ("Ann",)).unwrap().unwrap(), at(&mut world, game, "line"));
    run(&mut world, 1);
    assert!(world.set_paused(job, true).unwrap());
    for text in ["one", "two"] {
        world.set(line, "text", text).and_then(|()| world.enqueue(job, line)).unwrap();
    }
    assert!(run(&mut world, 5).is_empty() && world.is_running(job));
    let snapshot = world.snapshot().unwrap();
    for _ in 0..2 {
        assert!(world.set_paused(job, false).unwrap());
        assert_eq!(run(&mut world, 3), ["7", "one Ann 8", "two Ann 9"]);
        assert!(!world.is_running(job) && !world.set_paused(job, true).unwrap());
        assert_eq!(failure(world.enqueue(job, line)), ErrorKind::Stale);
        world.restore(&snapshot).unwrap();
    }
}

#[test]
fn enqueue_refuses_what_is_no_action_and_a_job_that_is_no_list() {
    let (mut world, game) = game(MAIN);
    let [list, nap] = ["scene", "nap"].map(|name| world.play(game, name, ()).unwrap().unwrap());
    let hash = world.hash();
    assert_eq!(failure(world.enqueue(nap, object(1))), ErrorKind::WrongKind);
    assert_eq!(failure(world.enqueue(Job::default(), object(1))), ErrorKind::Stale);
    for wrong in [Value::Null, "text".into(), Value::List(vec![object(1), 3.into()])] {
        assert_eq!(failure(world.enqueue(list, wrong)), ErrorKind::WrongKind);
    }
    assert_eq!(world.hash(), hash);
    assert_eq!(run(&mut world, 3), ["2"]);
}

#[test]
fn the_hosts_own_jobs_can_be_paused() {
    let (mut world, game) = game(MAIN);
    let job = world.schedule(game, "say", ("due",), Schedule::Every(2.0), None).unwrap();
    run(&mut world, 1);
    world.set_paused(job, true).unwrap();
    assert!(run(&mut world, 4).is_empty());
    world.set_paused(job, false).unwrap();
    assert_eq!(run(&mut world, 1), ["due"]);
}

#[test]
fn an_answer_is_kept_for_a_paused_job_and_for_a_task() {
    let main = r#"{ "f": ["=fn", "ask print"], "t": { "=": "task", "run": ["=fn", "ask print"] } }"#;
    let (mut world, game) = game_with(main, |world| {
        world.set_data(Vec::<Ticket>::new());
        world.register_waiting_word("ask", true, |world, _, (), ticket| {
            world.data::<Vec<Ticket>>().map(|open| open.push(ticket))
        })
    });
    let job = world.play(game, "f", ()).unwrap().unwrap();
    world.set_paused(job, true).unwrap();
    run(&mut world, 1);
    let printed = Printed::by(&mut world);
    for (ticket, answer) in world.data::<Vec<Ticket>>().unwrap().clone().into_iter().zip(["job", "task"]) {
        world.finish_ticket(ticket, answer).unwrap();
    }
    assert!(printed.take().is_empty());
    world.set_paused(job, false).unwrap();
    assert_eq!(printed.take(), ["job"]);
    assert_eq!(run(&mut world, 1), ["task"]);
}
