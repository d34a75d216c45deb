//! A whole scene on the host's thread.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use jc_runtime::{Clock, ErrorKind, Scene, SceneOptions};

use crate::{read, scene, world};

#[test]
fn each_part_runs_at_its_own_rate_and_in_order() {
    let (mut scene, (say, said)) = (scene(world(1)), mpsc::channel());
    let sayer = |what: &'static str| {
        let say = say.clone();
        move |step: u64| {
            say.send(format!("{what}{step}")).unwrap();
            Ok(())
        }
    };
    let (view, control, step) = (sayer("v"), sayer("c"), sayer("m"));
    scene.add_view("view", None, move |frame, _| view(frame.step())).unwrap();
    scene.add_controller("ai", 25.0, move |frame, _| control(frame.step())).unwrap();
    scene.after_step(move |_, number| step(number)).unwrap();
    [0.01, 0.01, 0.06].into_iter().for_each(|seconds| scene.advance(seconds).unwrap());
    assert_eq!(said.try_iter().collect::<Vec<_>>().join(" "), "c0 v0 m1 v1 c1 m2 m3 c3 m4 v4");
}

#[test]
fn steps_add_up_exactly_and_a_stall_is_not_made_up_for() {
    let mut scene = Scene::new(world(0), SceneOptions::new(60.0).unwrap());
    (0..1440).for_each(|_| scene.advance(1.0 / 144.0).unwrap());
    assert_eq!((read(&mut scene, "GAME/steps"), read(&mut scene, "TIME/now")), (600, 10.0));
    scene.advance(1.0).unwrap();
    assert_eq!((read::<i64>(&mut scene, "GAME/steps"), scene.timings()[0].skipped), (608, 52));
}

#[derive(Clone, Default)]
struct Milliseconds(Arc<AtomicU64>);

impl Clock for Milliseconds {
    fn now(&mut self) -> Duration {
        Duration::from_millis(self.0.load(Ordering::Relaxed))
    }

    fn sleep(&mut self, time: Duration) {
        self.0.fetch_add(time.as_millis() as u64, Ordering::Relaxed);
    }
}

#[test]
fn each_part_reports_its_timings() {
    let mut clock = Milliseconds::default();
    let mut scene = Scene::with_clock(world(0), SceneOptions::new(50.0).unwrap(), clock.clone());
    let view = move |frame: &jc_runtime::Frame, _| {
        clock.sleep(Duration::from_millis(5 - frame.step()));
        Ok(())
    };
    scene.add_view("draw", 50.0, view).unwrap();
    (0..3).for_each(|_| scene.advance(0.02).unwrap());
    let timings = scene.timings();
    let row = |it: &jc_runtime::Timing| {
        (it.name.clone(), it.turns, [it.busy, it.last, it.longest].map(|time| time.as_millis()))
    };
    assert_eq!(
        timings.iter().map(row).collect::<Vec<_>>(),
        [("model".into(), 3, [0; 3]), ("draw".into(), 3, [9, 2, 4])]
    );
}

#[test]
fn bad_requests_are_refused() {
    let mut scene = scene(world(0));
    let mut results = vec![scene.add_view("model", 1.0, |_, _| Ok(()))];
    for number in [-1.0, f64::NAN, f64::INFINITY] {
        results.extend([
            SceneOptions::new(number).map(drop),
            scene.advance(number),
            scene.add_view("v", number, |_, _| Ok(())),
        ]);
    }
    scene.start().unwrap();
    results.extend([SceneOptions::new(0.0).map(drop), scene.start(), scene.run(1), scene.advance(0.1)]);
    assert!(
        results.iter().all(|result| result.as_ref().is_err_and(|error| error.kind() == ErrorKind::Invalid)),
        "{results:?}"
    );
    assert!(scene.is_running() && scene.stop().is_ok() && !scene.is_running());
}
