//! The service locator.

use std::sync::Arc;

use jc_runtime::{ErrorKind, Services, World};

use crate::{failure, game_with};

trait Audio: Send + Sync {
    fn name(&self) -> &str;
}

impl Audio for &'static str {
    fn name(&self) -> &str {
        self
    }
}

fn audio(services: &Services, name: Option<&str>) -> String {
    services.get::<dyn Audio>(name).unwrap().name().to_owned()
}

#[test]
fn a_world_finds_its_own_then_the_applications_then_a_null_one() {
    for name in [None, Some("music")] {
        let (application, mut world) = (Services::new(), World::new());
        let own = world.services().clone();
        own.fall_back_on(&application);
        assert_eq!(failure(own.get::<dyn Audio>(name).map(drop)), ErrorKind::NotFound);
        own.provide_null::<dyn Audio>(name, Arc::new("silence"));
        assert_eq!(audio(world.services(), name), "silence");
        application.provide::<dyn Audio>(name, Arc::new("speakers"));
        assert_eq!(audio(world.services(), name), "speakers");
        own.provide::<dyn Audio>(name, Arc::new("headphones"));
        assert_eq!([audio(world.services(), name), audio(&application, name)], ["headphones", "speakers"]);
        assert!(own.withdraw::<dyn Audio>(name) && !own.withdraw::<dyn Audio>(name));
        assert_eq!(audio(world.services(), name), "speakers");
    }
}

#[test]
fn names_are_checked_and_a_types_null_service_stands_in_for_each() {
    let services = Services::new();
    services.provide("volume", Arc::new(3_u8));
    assert_eq!(failure(services.get::<u16>("volume")), ErrorKind::WrongKind);
    assert_eq!(failure(services.get::<u8>(None)), ErrorKind::NotFound);
    assert!(services.get::<u8>("volmue").unwrap_err().to_string().contains("`volume`"));
    services.provide_null(None, Arc::new(0_u8));
    assert_eq!([services.get::<u8>("volume"), services.get("other")], [Ok(Arc::new(3)), Ok(Arc::new(0))]);
}

#[test]
fn locators_that_fall_back_on_each_other_neither_hang_nor_leak() {
    let (a, b, service) = (Services::new(), Services::new(), Arc::new(1_u8));
    a.fall_back_on(&b);
    b.fall_back_on(&a);
    a.fall_back_on(&a);
    a.provide(None, service.clone());
    assert_eq!((b.get::<u8>(None), failure(b.get::<u16>(None))), (Ok(service.clone()), ErrorKind::NotFound));
    drop((a, b));
    assert_eq!(Arc::strong_count(&service), 1);
}

#[test]
fn a_word_reaches_a_service_and_the_hash_does_not() {
    let (mut world, game) = game_with(r#"{ "f": ["=fn", "volume"] }"#, |world| {
        world.register_word("volume", |world, _, ()| world.services().get::<i64>("volume").map(|volume| *volume))
    });
    let hash = world.hash().unwrap();
    world.services().provide("volume", Arc::new(7_i64));
    assert_eq!(world.hash().unwrap(), hash);
    assert_eq!(world.call(game, "f", ()).unwrap(), 7.into());
}
