//! `ROOT/INPUT`: what is held, and what receivers have been told of it. It is in the tree so that a save, a snapshot
//! and the hash have it. Each of its lists has rows that begin with a number, and a change of only that is one write.

use jc_core::{Error, ErrorKind, Intent, Key, NodeId, Result, Step, Tree, Val};

use super::bindings::InputKey;

/// The member of `ROOT`. It is not there until an input is held.
pub const INPUT: &str = "INPUT";
/// Its list of `[value, input]`.
pub const HELD: &str = "held";
/// Its list of `[value, command, id of the component, id of the receiver]`.
pub const TOLD: &str = "told";

/// Whether the game has ever had an input held.
#[inline]
pub fn has_input(tree: &Tree) -> bool {
    tree.has_own(NodeId::ROOT, const { Key::new(INPUT) })
}

/// A `change` command whose receiver was last told a value other than zero.
pub(super) struct Told {
    pub value: f64,
    pub name: Val,
    pub context: i64,
    pub receiver: Option<NodeId>,
}

#[derive(Default)]
pub(super) struct Memory {
    pub held: Vec<(InputKey, f64)>,
    pub told: Vec<Told>,
}

#[cold]
fn damaged() -> Error {
    Error::new(ErrorKind::Content, "ROOT/INPUT is not as the library left it").with_help("a game may only read it")
}

fn step(tree: &mut Tree, from: Val, step: Step) -> Result<Val> {
    tree.member(from.to_node().ok_or_else(damaged)?, step, Intent::Look)?.ok_or_else(damaged)
}

fn each_row<const N: usize>(
    tree: &mut Tree,
    name: &str,
    mut each: impl FnMut(&Tree, [Val; N]) -> Option<()>,
) -> Result<()> {
    let input = step(tree, NodeId::ROOT.into(), Step::named(INPUT))?;
    let list = step(tree, input, Step::named(name))?;
    for index in 0..tree.len(tree.list(list).map_err(|_| damaged())?) {
        let (row, mut cells) = (step(tree, list, Step::numbered(index.into()))?, [Val::NULL; N]);
        for (at, cell) in (0..).zip(&mut cells) {
            *cell = step(tree, row, Step::numbered(at))?;
        }
        each(tree, cells).ok_or_else(damaged)?;
    }
    Ok(())
}

impl Memory {
    pub fn read(&mut self, tree: &mut Tree) -> Result<()> {
        self.held.clear();
        self.told.clear();
        if !has_input(tree) {
            return Ok(());
        }
        each_row(tree, HELD, |tree, [value, name]| {
            self.held.push((InputKey::of(tree.text(name)?).ok()?, value.to_number()?));
            Some(())
        })?;
        each_row(tree, TOLD, |tree, [value, name, context, receiver]| {
            tree.text(name)?;
            let (context, receiver) = (context.to_number()? as i64, tree.by_id(receiver.to_number()? as i64));
            self.told.push(Told { value: value.to_number()?, name, context, receiver });
            Some(())
        })
    }

    pub fn value(&self, input: InputKey) -> f64 {
        self.held.iter().find(|(held, _)| *held == input).map_or(0.0, |(_, value)| *value)
    }
}
