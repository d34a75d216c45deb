//! What views read.

use std::collections::HashSet;
use std::sync::{Arc, Barrier, Mutex, mpsc};
use std::time::Duration;

use jc_runtime::{Clock, ErrorKind, Frame, Kind, LoadOptions, SaveHeader, Scene, SceneOptions, Shape, V3, World};

use crate::{assert_whole, scene, wait_until, world};

#[test]
fn a_slow_view_sees_no_torn_frame_and_never_holds_the_model_up() {
    let mut scene = scene(world(32));
    let (mut latest, (report, reports)) = (scene.viewer(), mpsc::channel());
    let mut turns = 0;
    // Each of its first turns lasts 100 steps of the model, so if that waited for it, neither would ever go on.
    let slow = move |frame: &Frame, _| {
        turns += 1;
        wait_until(|| {
            assert_whole(frame);
            turns > 5 || latest.read().0.step() >= frame.step() + 100
        });
        if turns <= 5 {
            report.send(frame.step()).unwrap();
        }
        Ok(())
    };
    scene.add_view("slow", 30.0, slow).unwrap();
    let quick = |frame: &Frame, _| {
        assert_whole(frame);
        Ok(())
    };
    scene.add_view("quick", 1000.0, quick).unwrap();
    let mut own = scene.viewer();
    scene.start().unwrap();

    let mut seen = Vec::new();
    wait_until(|| {
        assert_whole(own.read().0);
        seen.extend(reports.try_iter());
        seen.len() == 5 || !scene.is_running()
    });
    scene.stop().unwrap();
    assert!(seen.len() == 5 && seen.windows(2).all(|pair| pair[1] >= pair[0] + 100), "{seen:?}");
    assert!(scene.timings()[0].turns >= 500);
}

#[test]
fn several_views_read_at_once() {
    let (mut scene, (report, reports)) = (scene(world(2)), mpsc::channel());
    let together = Arc::new(Barrier::new(3));
    scene.start().unwrap();
    for name in ["a", "b", "c"] {
        let mut once = Some((together.clone(), report.clone()));
        let view = move |frame: &Frame, _| {
            if let Some((together, report)) = once.take() {
                together.wait();
                assert_whole(frame);
                report.send(std::thread::current().name().unwrap().to_owned()).unwrap();
            }
            Ok(())
        };
        scene.add_view(name, 60.0, view).unwrap();
    }
    assert_eq!(reports.iter().take(3).collect::<HashSet<_>>(), ["jc a", "jc b", "jc c"].map(String::from).into());
    scene.stop().unwrap();
}

#[test]
fn buffers_are_reused_around_one_that_is_held() {
    let mut scene = scene(world(2));
    let (mut stuck, mut viewer, mut buffers) = (scene.viewer(), scene.viewer(), HashSet::new());
    let held = stuck.read().0;
    for _ in 0..50 {
        scene.advance(0.02).unwrap();
        buffers.insert(std::ptr::from_ref(viewer.read().0));
    }
    drop(scene);
    assert_whole(held);
    assert_eq!((held.step(), viewer.read().0.step(), buffers.len()), (0, 50, 2));
}

#[test]
fn a_view_interpolates_culls_and_chooses_detail() {
    let mut scene = scene(world(4));
    scene.advance(0.065).unwrap();
    let mut viewer = scene.viewer();
    let (frame, alpha) = viewer.read();
    let rows = frame.rows("sprite").unwrap();
    assert_eq!((frame.step(), frame.time(), alpha), (3, 0.06, 0.25));
    assert_eq!(rows.interpolate(0, alpha).unwrap().nth(1), Some(V3::new(2.25, 10.0, 0.0)));
    assert_eq!(rows.interpolate(1, alpha).unwrap().next(), Some(3_i64));
    assert_eq!(rows.cubes(), [[0, 0, 0], [0, 0, 0], [0, 1, 0], [0, 1, 0]]);

    let shape = Shape::Sphere { center: V3::new(2.25, 30.0, 0.0), radius: 25.0 };
    let visible: Vec<_> = rows.visible(&shape, alpha).map(|it| (it.row, it.distance, it.detail)).collect();
    assert_eq!(visible, [(1, 20.0, 1), (2, 10.0, 0), (3, 0.0, 0)]);

    assert_eq!(frame.rows("sprit").unwrap_err().help(), Some("did you mean `sprite`?"));
    assert_eq!(rows.current::<f64>(0).unwrap_err().kind(), ErrorKind::WrongKind);
    assert_eq!(rows.previous::<f64>(2).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn previous_values_follow_their_ids_and_do_not_cross_a_load() {
    let mut scene = scene(world(3));
    let mut viewer = scene.viewer();
    let mut moves = || {
        let rows = viewer.read().0.rows("sprite").unwrap();
        let pairs = rows.previous::<V3>(0).unwrap().iter().zip(rows.current::<V3>(0).unwrap());
        pairs.map(|(from, to)| [from.y, from.x, to.x]).collect::<Vec<_>>()
    };
    let save = scene.with_world(|world| world.save(&SaveHeader::default())).unwrap();
    scene.advance(0.04).unwrap();
    let change = |world: &mut World| {
        let root = world.root();
        world.delete(root, "GAME/things/0").and_then(|()| world.call(root, "GAME/add", (99,)))
    };
    scene.with_world(change).unwrap();
    scene.advance(0.02).unwrap();
    assert_eq!(moves(), [[10.0, 2.0, 3.0], [20.0, 2.0, 3.0], [99.0, 1.0, 1.0]]);
    scene.with_world(|world| world.load(&save, LoadOptions::default())).unwrap();
    assert_eq!(moves(), [[0.0, 0.0, 0.0], [10.0, 0.0, 0.0], [20.0, 0.0, 0.0]]);
}

#[test]
fn a_column_that_cannot_be_published_is_refused() {
    let mut scene = Scene::new(world(1), SceneOptions::new(50.0).unwrap());
    for (column, kind) in [
        (("pos", Kind::String), ErrorKind::WrongKind),
        (("pos", Kind::Bool), ErrorKind::WrongKind),
        (("absent", Kind::Int), ErrorKind::NotFound),
    ] {
        assert_eq!(scene.publish("sprite", &[column]).unwrap_err().kind(), kind);
    }
    scene.publish("sprite", &[("stamp", Kind::Float)]).unwrap();
    assert_eq!(scene.publish("sprite", &[]).unwrap_err().kind(), ErrorKind::Invalid);
    scene.advance(0.02).unwrap();
    assert_eq!(scene.viewer().read().0.rows("sprite").unwrap().current(0), Ok(&[1.0][..]));
}

/// One time for all threads, which only the test moves.
#[derive(Clone, Default)]
struct Manual(Arc<Mutex<(Duration, bool)>>);

impl Clock for Manual {
    fn now(&mut self) -> Duration {
        self.0.lock().unwrap().0
    }

    fn sleep(&mut self, _: Duration) {
        self.0.lock().unwrap().1 = true;
        std::thread::yield_now();
    }
}

#[test]
fn a_threaded_model_keeps_to_its_clock() {
    let clock = Manual::default();
    let mut scene = Scene::with_clock(world(0), SceneOptions::new(50.0).unwrap(), clock.clone());
    let mut viewer = scene.viewer();
    scene.start().unwrap();
    wait_until(|| clock.0.lock().unwrap().1);
    for (milliseconds, steps, alpha) in [(45, 2, 0.25), (1010, 10, 0.5)] {
        clock.0.lock().unwrap().0 = Duration::from_millis(milliseconds);
        wait_until(|| scene.timings()[0].turns >= steps);
        let (frame, seen) = viewer.read();
        assert_eq!((frame.step(), seen), (steps, alpha));
    }
    scene.stop().unwrap();
    assert_eq!((scene.timings()[0].skipped, viewer.read().1), (40, 1.0));
}
