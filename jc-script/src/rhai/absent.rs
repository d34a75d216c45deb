//! What a build without the feature `rhai` says to a game that uses Rhai.

use jc_core::{Builder, Error, ErrorKind, Findings, Invocation, Mention, MethodId, Outcome, Span, SyntaxError, World};

const MESSAGE: &str = "this build of JC has no Rhai";
const HELP: &str = "build it with the Cargo feature `rhai`";

fn refusal(world: &World, method: MethodId) -> Error {
    let defs = &world.tree.defs;
    defs.at(defs.method(method).head, Error::new(ErrorKind::Content, MESSAGE).with_help(HELP))
}

pub(crate) fn invoke(world: &mut World, method: MethodId, _: &Invocation) -> Outcome {
    world.fail(refusal(world, method))
}

pub(crate) fn check(world: &mut World, method: MethodId, findings: &mut Findings) {
    findings.errors.push(refusal(world, method));
}

pub(crate) fn mentions(_: &mut World, _: MethodId, _: &mut Vec<Mention>) {}

/// Refuses a `.rhai` file.
pub fn parse_file(_: &str, _: &mut Builder<'_>) -> Result<(), SyntaxError> {
    Err(SyntaxError { help: Some(HELP), ..SyntaxError::new(MESSAGE, Span::default()) })
}
