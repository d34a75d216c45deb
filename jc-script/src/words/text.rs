//! Words that make and print text.

use jc_core::{Error, ErrorKind, Result, Val, World};

use super::Body::World as Acts;
use super::{Inputs, Word, word};

/// Copying this many bytes counts as one step.
const BYTES_PER_STEP: usize = 256;

pub(super) const WORDS: &[Word] = &[
    word("concat", "a b -- text", "Any two values as one text. A whole float shows no fraction.", Acts(concat)),
    word("format", "text ( … ) -- text", "The text with each `{}` replaced by the next argument.", Acts(format)),
    word("print", "x --", "Gives the host one line, as `concat` shows the value.", Acts(print)),
];

/// A buffer for all the inputs as text, if the limits allow that much.
fn room_for(world: &mut World, inputs: Inputs) -> Result<String> {
    let lengths = (0..inputs.0.count).map(|index| world.tree.text(inputs.val(world, index)).map_or(24, str::len));
    let bytes = lengths.fold(0, usize::saturating_add);
    // The text is there twice for a moment: here, and in the world.
    world.tree.reserve(bytes.saturating_mul(2))?;
    world.spend(bytes / BYTES_PER_STEP)?;
    Ok(String::with_capacity(bytes))
}

fn joined(world: &mut World, inputs: Inputs) -> Result<String> {
    let mut text = room_for(world, inputs)?;
    (0..inputs.0.count).for_each(|index| world.tree.show(inputs.val(world, index), &mut text));
    Ok(text)
}

fn concat(world: &mut World, inputs: Inputs) -> Result<Val> {
    let text = joined(world, inputs)?;
    world.tree.string(&text)
}

fn format(world: &mut World, inputs: Inputs) -> Result<Val> {
    let mut text = room_for(world, inputs)?;
    let (pattern, given) = (inputs.text(world, 0)?, inputs.0.count - 1);
    let places = pattern.matches("{}").count();
    if places != given {
        return Err(Error::new(
            ErrorKind::Script,
            format!("the text has `{{}}` {places} times, but the arguments are {given}"),
        ));
    }
    for (index, part) in pattern.split("{}").enumerate() {
        if index > 0 {
            world.tree.show(inputs.val(world, index), &mut text);
        }
        text.push_str(part);
    }
    world.tree.string(&text)
}

fn print(world: &mut World, inputs: Inputs) -> Result<Val> {
    let line = joined(world, inputs)?;
    world.print_line(&line);
    Ok(Val::NULL)
}
