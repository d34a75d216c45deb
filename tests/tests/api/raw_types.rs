//! Types that are described by their layout.
#![allow(unsafe_code, reason = "registering a raw type is unsafe")]

use std::alloc::Layout;
use std::mem::offset_of;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use jc_runtime::binding::{RawField, RawHooks, RawType};
use jc_runtime::{ErrorKind, Result, World};

use crate::{at, failure, game_with, json};

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
struct Body {
    asleep: u8,
    mass: f32,
    hidden: u64,
}

/// Counts the values that there are.
struct Living(Arc<AtomicI64>);

impl RawHooks for Living {
    unsafe fn init(&self, value: *mut u8) {
        // SAFETY: it is a zeroed `Body`.
        unsafe { (*value.cast::<Body>()).mass = 1.0 };
        self.0.fetch_add(1, Relaxed);
    }

    unsafe fn copy(&self, _: *mut u8, _: *const u8) {
        self.0.fetch_add(1, Relaxed);
    }

    unsafe fn end(&self, _: *mut u8) {
        self.0.fetch_sub(1, Relaxed);
    }

    unsafe fn hash(&self, value: *const u8) -> u64 {
        // SAFETY: it is a `Body`.
        unsafe { (*value.cast::<Body>()).hidden }
    }
}

fn body(hooks: impl RawHooks) -> RawType {
    let body = RawType::new("body", Layout::new::<Body>(), hooks);
    body.field("asleep", offset_of!(Body, asleep), RawField::Bool).field("mass", offset_of!(Body, mass), RawField::F32)
}

fn register(world: &mut World, described: RawType) -> Result<()> {
    // SAFETY: all the types here are plain data, for which any bytes are valid.
    unsafe { world.register_raw_type(described) }
}

#[test]
fn a_raw_type_has_fields_a_form_and_hooks() {
    let living = Arc::new(AtomicI64::new(0));
    let main = r#"{ "a": { "it": { "=": "body", "asleep": true } }, "n": 1 }"#;
    let (mut world, game) = game_with(main, |world| register(world, body(Living(living.clone()))));
    assert_eq!(json(&mut world, game, "a/it"), r#""=body true 1""#);

    let mine = Body { asleep: 7, mass: 0.5, hidden: 1 };
    // SAFETY: it is a `Body`.
    let value = unsafe { world.native_raw("body", std::ptr::from_ref(&mine).cast()) }.unwrap();
    world.set(game, "a/it", value).unwrap();
    assert_eq!((world.get(game, "a/it/asleep"), world.get(game, "a/it/mass")), (Ok(true), Ok(0.5)));

    let a = at(&mut world, game, "a");
    let (copy, snapshot, hash) = (world.copy(a).unwrap(), world.snapshot().unwrap(), world.hash());
    // SAFETY: it is a `Body`, and the world is not used meanwhile.
    unsafe { world.borrow_raw_mut(a, "it", "body").unwrap().cast::<Body>().as_mut().hidden = 2 };
    assert_ne!(world.hash(), hash);
    // SAFETY: the same.
    assert_eq!(unsafe { world.borrow_raw(copy, "it", "body").unwrap().cast::<Body>().read() }, mine);
    world.restore(&snapshot).unwrap();
    assert_eq!(world.hash(), hash);

    assert_eq!(failure(world.borrow_raw(game, "n", "body")), ErrorKind::WrongKind);
    assert_eq!(failure(world.borrow_raw_mut(a, "it", "other")), ErrorKind::NotFound);
    assert_eq!(failure(world.borrow::<Body>(a, "it")), ErrorKind::Invalid);
    drop((world, snapshot));
    assert_eq!(living.load(Relaxed), 0);
}

#[test]
fn a_raw_type_can_have_a_form_of_its_own() {
    let described = body(()).with_form(|form, value| {
        // SAFETY: it is a `Body`.
        unsafe { (*value.cast::<Body>()).mass = form.words.len() as f32 };
        Ok(())
    });
    let (mut world, game) = game_with(r#"{ "it": "=body heavy" }"#, |world| register(world, described));
    assert_eq!(world.get(game, "it/mass"), Ok(5));
}

#[test]
fn a_layout_that_cannot_work_is_refused() {
    let mut world = World::new();
    for offset in [size_of::<Body>() - 1, usize::MAX] {
        assert_eq!(failure(register(&mut world, body(()).field("far", offset, RawField::U16))), ErrorKind::Invalid);
    }
    let huge = RawType::new("huge", Layout::from_size_align(i32::MAX as usize, 1).unwrap(), ());
    assert_eq!(failure(register(&mut world, huge)), ErrorKind::Limit);
}
