//! An error or a panic stops one scene, and no other.

use std::sync::{Arc, Mutex, mpsc};

use jc_runtime::{Application, Error, ErrorKind, Scene, World};

use crate::{assert_whole, read, scene, wait_until, world};

#[test]
fn a_panic_in_a_view_stops_its_own_scene_only() {
    let mut application = Application::new();
    let mut other = application.add("menu", scene(world(1))).unwrap().viewer();
    let level = application.add("level", scene(world(1))).unwrap();
    level
        .add_view("draw", 60.0, |frame, _| if frame.step() < 5 { Ok(()) } else { panic!("out of {}", "ink") })
        .unwrap();
    level.add_controller("ai", 60.0, |_, _| Ok(())).unwrap();
    application.start().unwrap();
    wait_until(|| !application.scene("level").unwrap().is_running());

    let failures: Vec<_> = application.failures().map(|(name, error)| format!("{name}: {error}")).collect();
    assert_eq!(failures, ["level: `draw` panicked: out of ink"]);
    let step = other.read().0.step();
    wait_until(|| other.read().0.step() > step + 10);
    assert_eq!(application.advance(0.02), Ok(()));
    assert_eq!(application.stop().unwrap_err().message(), "in the scene `level`: `draw` panicked: out of ink");

    let mut world = application.remove("level").unwrap().into_world().unwrap();
    assert!(world.frame(0.02).is_ok() && application.names().eq(["menu"]));
}

#[test]
fn a_panic_in_the_model_leaves_views_the_last_whole_frame() {
    for on_threads in [true, false] {
        let mut world = world(3);
        let root = world.root();
        let timer = world.handle(root, "TIME").unwrap();
        let count_down = move |world: &mut World, _, ()| {
            assert!(world.get::<f64>(timer, "now")? < 0.09, "the fuse has burnt down");
            Ok(())
        };
        world.connect(timer, "tick", count_down).unwrap();
        let mut scene = scene(world);
        let mut viewer = scene.viewer();
        let error = if on_threads { scene.run(100) } else { scene.advance(0.16) }.unwrap_err();
        assert_eq!(error.message(), "`model` panicked: the fuse has burnt down");
        assert_whole(viewer.read().0);
        assert_eq!(viewer.read().0.step(), 4);
        assert!(scene.start().is_err() && scene.advance(0.02).is_err() && scene.with_world(World::hash).is_err());
        assert!(scene.into_world().unwrap_err().message().contains("half changed"));
    }
}

#[test]
fn a_scene_that_an_error_has_stopped_can_go_on() {
    let mut scene = scene(world(1));
    scene.after_step(|_, step| if step == 3 { Err(Error::new(ErrorKind::Io, "disk full")) } else { Ok(()) }).unwrap();
    let error = scene.run(10).unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Io, "`model` failed: disk full"));
    scene.run(2).unwrap();
    assert_eq!(read::<i64>(&mut scene, "GAME/steps"), 5);
}

#[test]
fn a_thread_cannot_wait_for_itself() {
    let (shared, (report, reports)) = (Arc::new(Mutex::new(None::<Scene>)), mpsc::channel());
    let (mut scene, mut own) = (scene(world(0)), Some(shared.clone()));
    let meddle = move |_: &mut World, _| {
        if let Some(shared) = own.take() {
            let mut scene = shared.lock().unwrap();
            let scene = scene.as_mut().unwrap();
            report.send([scene.stop(), scene.with_world(|_| Ok(()))].map(|result| result.unwrap_err().kind())).unwrap();
        }
        Ok(())
    };
    scene.after_step(meddle).unwrap();
    shared.lock().unwrap().insert(scene).start().unwrap();
    assert_eq!(reports.recv(), Ok([ErrorKind::Busy; 2]));
    assert!(shared.lock().unwrap().take().unwrap().into_world().is_ok());
}

#[test]
fn an_application_advances_every_scene_whichever_fails() {
    let mut application = Application::new();
    application.add("bad", scene(world(0))).unwrap().add_controller("ai", None, |_, _| panic!("lost")).unwrap();
    application.add("good", scene(world(0))).unwrap();
    assert_eq!(application.advance(0.02).unwrap_err().message(), "in the scene `bad`: `ai` panicked: lost");
    assert_eq!(read::<i64>(application.scene("good").unwrap(), "GAME/steps"), 1);
    assert_eq!(application.add("good", scene(world(0))).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(application.scene("god").unwrap_err().help(), Some("did you mean `good`?"));
}

#[test]
fn an_applications_scenes_share_its_assets_and_services() {
    let (mut application, loads) = (Application::new(), Arc::new(Mutex::new(0)));
    let count = loads.clone();
    let load = move |_: &_, _: &str| {
        *count.lock().unwrap() += 1;
        Ok(())
    };
    application.assets().register("texture", load).unwrap();
    application.services().provide("volume", Arc::new(7_u8));
    for name in ["menu", "level"] {
        let mut world = application.new_world(jc_runtime::Options::default()).unwrap();
        world.mount(jc_runtime::Source::texts([("main.json", r#"{ "skin": "=texture orc.png" }"#)])).unwrap();
        world.start_game("main").unwrap();
        assert_eq!(world.services().get::<u8>("volume"), Ok(Arc::new(7)));
        application.add(name, scene(world)).unwrap();
    }
    application.start().unwrap();
    for (name, users) in [("menu", 2), ("level", 1)] {
        assert_eq!(application.assets().users("texture", "orc.png"), users);
        application.remove(name).unwrap();
    }
    assert_eq!((application.assets().users("texture", "orc.png"), *loads.lock().unwrap()), (0, 1));
}
