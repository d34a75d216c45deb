//! `?` between JC's errors and the host's.

use std::error::Error as StdError;
use std::io;

use jc_runtime::{Error, ErrorKind, Result, World};

use crate::game_with;

#[test]
fn a_callback_can_pass_on_any_error() {
    fn boxed() -> Result<i32, Box<dyn StdError + Send + Sync>> {
        Err("no gamepad".into())
    }
    let main = r#"{ "f": ["=fn n", "$n risky"] }"#;
    let (mut world, game) = game_with(main, |world| {
        world.register_word("risky", |_, _, (which,): (i32,)| match which {
            0 => Ok("x".parse::<i32>()?),
            1 => Err(io::Error::other("the disk is full"))?,
            2 => Ok(boxed()?),
            _ => Ok(None.ok_or("no hero")?),
        })
    });
    let errors = [0, 1, 2, 3].map(|which| world.call(game, "f", (which,)).unwrap_err());
    assert_eq!(
        errors.each_ref().map(Error::message),
        ["invalid digit found in string", "the disk is full", "no gamepad", "no hero"]
    );
    assert_eq!((errors[0].kind(), errors[1].kind()), (ErrorKind::Script, ErrorKind::Io));
    assert!(errors.iter().all(|error| error.location().is_some_and(|place| place.line == 1)));
}

#[test]
fn an_error_comes_back_whole_from_other_types() {
    let mut world = World::new();
    let root = world.root();
    let error = world.get::<i64>(root, "TIEM").unwrap_err();
    assert_eq!(io::Error::from(error.clone()).kind(), io::ErrorKind::NotFound);
    assert_eq!(Error::from(io::Error::from(error.clone())), error);
    assert_eq!(Error::from(Box::<dyn StdError + Send + Sync + 'static>::from(error.clone())), error);
    assert_eq!(Error::from(Box::<dyn StdError>::from(error.clone())), error);
}

#[test]
fn the_sources_of_an_error_are_in_its_message() {
    let error = std::ffi::CString::new([0xff]).unwrap().into_string().unwrap_err();
    assert_eq!(Error::other(error.clone()).message(), format!("{error}: {}", error.utf8_error()));
}
