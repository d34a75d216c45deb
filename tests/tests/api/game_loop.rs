//! The game loop, on a fake clock.

use std::time::Duration;

use jc_runtime::{Error, ErrorKind, Game, LoopOptions, Result, World};

use crate::failure;
use crate::fake_clock::{FakeClock, MS};

/// A host whose `render` takes each of `costs` in turn, in milliseconds, and which then quits.
#[derive(Default)]
struct Host {
    clock: FakeClock,
    costs: Vec<u32>,
    calls: Vec<&'static str>,
    lengths: Vec<f64>,
    fails_in: &'static str,
}

impl Host {
    fn note(&mut self, call: &'static str) -> Result<()> {
        self.calls.push(call);
        if call == self.fails_in { Err(Error::new(ErrorKind::Invalid, call)) } else { Ok(()) }
    }
}

impl Game for Host {
    fn pump(&mut self, _: &mut World) -> Result<bool> {
        self.note("pump").map(|()| !self.costs.is_empty())
    }

    fn update(&mut self, world: &mut World, seconds: f64) -> Result<()> {
        self.lengths.push(seconds);
        let root = world.root();
        assert!((world.now(root)? - self.lengths.iter().sum::<f64>()).abs() < 1e-6, "the world's frame comes first");
        self.note("update")
    }

    fn render(&mut self, _: &mut World) -> Result<()> {
        self.clock.pass(self.costs.remove(0) * MS);
        self.note("render")
    }
}

fn at_rate(frame_rate: Option<f64>) -> LoopOptions {
    let mut options = LoopOptions::default();
    options.frame_rate = frame_rate;
    options
}

fn play(main: &str, options: &LoopOptions, costs: &[u32]) -> (World, Host) {
    let mut host = Host { costs: costs.into(), ..Host::default() };
    let (mut world, _) = host.clock.game(main);
    world.run_loop(options, &mut host).unwrap();
    (world, host)
}

fn sleeps(host: &Host) -> Vec<Duration> {
    host.clock.with(|clock| clock.sleeps.clone())
}

#[test]
fn it_holds_the_rate_with_one_sleep_in_each_frame() {
    let (_, host) = play("{}", &at_rate(Some(50.0)), &[5, 12, 0]);
    assert_eq!(host.calls, [["pump", "update", "render"].repeat(3), vec!["pump"]].concat());
    assert_eq!((sleeps(&host), host.lengths), (vec![15 * MS, 8 * MS, 20 * MS], vec![0.02; 3]));
    assert!(host.clock.with(|clock| clock.reads) <= 5 * 3, "it spins on the clock");
}

#[test]
fn sleeps_that_are_too_long_do_not_lower_the_rate() {
    let mut host = Host { costs: vec![5; 100], ..Host::default() };
    let ((mut world, _), clock) = (host.clock.game("{}"), host.clock.clone());
    clock.with(|clock| clock.oversleep = 3 * MS);
    assert_eq!(clock.time(|| world.run_loop(&at_rate(Some(50.0)), &mut host).unwrap()), 2003 * MS);
}

#[test]
fn a_stall_is_clamped_and_not_made_up_for() {
    let (_, host) = play("{}", &at_rate(Some(50.0)), &[5000, 5, 30, 5]);
    assert_eq!((sleeps(&host), host.lengths), (vec![15 * MS; 2], vec![0.02, 0.1, 0.02, 0.03]));
}

#[test]
fn with_no_rate_it_never_sleeps_and_a_frame_has_a_least_length() {
    let (_, host) = play("{}", &at_rate(None), &[0, 7, 0]);
    assert_eq!((sleeps(&host), host.lengths), (vec![], vec![0.0001, 0.0001, 0.007]));
}

#[test]
fn tasks_get_what_is_left_of_a_frame() {
    const MAIN: &str = r#"{ "t": "=busy 100 2000" }"#;
    let left = |mut world: World| {
        let root = world.root();
        world.get::<i64>(root, "GAME/t/left").unwrap()
    };
    let (world, host) = play(MAIN, &at_rate(Some(50.0)), &[5, 10, 25]);
    assert_eq!((left(world), sleeps(&host), host.lengths), (100 - 7 - 5, vec![MS], vec![0.02; 3]));
    assert_eq!(left(play(MAIN, &at_rate(Some(50.0)), &[25; 10]).0), 100 - 2);
    assert_eq!(left(play(MAIN, &at_rate(None), &[25; 10]).0), 100 - 10);
}

#[test]
fn an_error_of_the_host_ends_it_and_one_of_a_script_does_not() {
    for fails_in in ["pump", "update", "render"] {
        let mut host = Host { costs: vec![1; 3], fails_in, ..Host::default() };
        let error = host.clock.game("{}").0.run_loop(&LoopOptions::default(), &mut host).unwrap_err();
        assert_eq!((error.message(), host.calls.last()), (fails_in, Some(&fails_in)));
        assert!(host.calls.len() <= 3);
    }
    let (world, _) = play(r#"{ "t": ["=on CLOCK/tick", "@nope"] }"#, &LoopOptions::default(), &[1; 3]);
    assert_eq!(world.error_count(), 3);
}

#[test]
fn options_that_make_no_sense_are_refused() {
    let mut crossed = LoopOptions::default();
    crossed.min_frame = 2 * crossed.max_frame;
    for options in [0.0, -1.0, f64::NAN, f64::INFINITY].map(|rate| at_rate(Some(rate))).into_iter().chain([crossed]) {
        let mut host = Host::default();
        assert_eq!(failure(World::new().run_loop(&options, &mut host)), ErrorKind::Invalid);
        assert!(host.calls.is_empty());
    }
}
