//! From a method's strings to what the engine runs.

use std::sync::Arc;

use hashbrown::HashSet;
use jc_core::{Error, ErrorKind, Findings, Mention, MethodId, Result, World, nearest};
use rhai::{AST, ParseError, ParseErrorType, Position, Scope};

use super::engine::{NESTING, VARIABLES, is_keyword};
use super::errors::{cannot_wait, sentence};
use super::frame::STARTS;
use super::rewrite::Rewriter;
use super::text::{Text, help_for_character, is_in_name};
use crate::mentions::Notes;
use crate::scripts;

/// About the most memory that the syntax tree takes for each byte of text.
const BYTES_PER_BYTE: usize = 256;

pub(super) struct Script {
    pub ast: AST,
    pub text: Text,
    pub parameters: Vec<String>,
    /// Where a function of Rhai's library is written as `x.name(…)`, which on an object is a call.
    pub method_calls: HashSet<Position>,
    /// Where the dots and brackets on the left of an assignment are.
    pub assignments: HashSet<Position>,
    /// How many levels of calls the method counts for beyond its own, and each of Rhai's calls inside it.
    pub levels: u32,
    pub closure_levels: u32,
}

pub(super) fn compiled(world: &mut World, method: MethodId) -> Result<Arc<Script>> {
    if world.tree.defs.method(method).data == 0 {
        let script = translate(world, method, None).and_then(|script| {
            world.tree.defs.charge(script.text.whole.len().saturating_mul(BYTES_PER_BYTE)).map(|()| Arc::new(script))
        });
        let all = &mut scripts(world).rhai.scripts;
        all.push(script);
        let data = all.len() as u32;
        world.tree.defs.set_method_data(method, data);
    }
    let index = world.tree.defs.method(method).data as usize - 1;
    scripts(world).rhai.scripts[index].clone()
}

pub(crate) fn check(world: &mut World, method: MethodId, findings: &mut Findings) {
    if let Err(error) = translate(world, method, None) {
        findings.errors.push(error);
    }
}

pub(crate) fn mentions(world: &mut World, method: MethodId, all: &mut Vec<Mention>) {
    let mut notes = Notes::default();
    // A check reports the fault. What comes before it is still named.
    _ = translate(world, method, Some(&mut notes));
    notes.finish(all);
}

#[cold]
fn translate(world: &mut World, method: MethodId, notes: Option<&mut Notes>) -> Result<Script> {
    let (machine, head) = (super::machine(world), world.tree.defs.method(method).head);
    let text = Text::of(&world.tree.defs, method)?;
    world
        .tree
        .reserve(text.whole.len().saturating_mul(BYTES_PER_BYTE))
        .map_err(|error| world.tree.defs.at(head, error))?;
    let defs = &world.tree.defs;
    let parameters: Vec<String> = defs.method(method).parameters.iter().map(|name| name.to_string()).collect();
    let known = known_names(&parameters).map_err(|error| defs.at(head, error))?;
    let parsed = machine.engine.compile_with_scope(&known, &text.whole);
    let parsed = parsed.map_err(|error| defs.at(text.spot(error.position()), explain(&error, &text, &known)))?;

    let (method_calls, assignments) = Default::default();
    let mut script =
        Script { ast: AST::empty(), text, parameters, method_calls, assignments, levels: 0, closure_levels: 0 };
    Rewriter::new(world, &machine, &mut script, notes).rewrite(&parsed)?;
    Ok(script)
}

/// The names that a method has without a `let`.
fn known_names(parameters: &[String]) -> Result<Scope<'static>> {
    let mut known = Scope::new();
    for name in STARTS.iter().map(|(name, _)| *name).chain(["null"]) {
        known.push(name, ());
    }
    if parameters.len() > VARIABLES {
        return Err(Error::new(ErrorKind::Limit, format!("the method passes the limit of {VARIABLES} variables")));
    }
    for name in parameters {
        if !rhai::is_valid_identifier(name) || is_keyword(name) || known.contains(name) {
            let error = Error::new(ErrorKind::Content, format!("`{name}` cannot name a parameter"));
            return Err(error.with_help("it has to be a plain name that is no keyword, and is not used twice"));
        }
        known.push(name.as_str(), ());
    }
    Ok(known)
}

fn explain(error: &ParseError, text: &Text, known: &Scope<'_>) -> Error {
    let content = |message| Error::new(ErrorKind::Content, message);
    match (error.err_type(), text.word_at(error.position())) {
        (ParseErrorType::ExprTooDeep, _) => {
            Error::new(ErrorKind::Limit, format!("a Rhai method passes the limit of {NESTING} levels of syntax"))
        }
        (ParseErrorType::VariableUndefined(name), _) => {
            let declared = text.whole.split("let ").skip(1).filter_map(|rest| rest.split(|c| !is_in_name(c)).next());
            let error = content(format!("`{name}` is not a parameter or a variable"));
            let error = error.with_help(format!("a member is written `this.{name}`"));
            // A name of a letter or two is close to any other.
            let names = known.iter_raw().map(|(name, ..)| name).chain(declared).filter(|_| name.len() > 2);
            nearest(error, name, names)
        }
        (_, "until") => content(cannot_wait("until").message().to_owned()),
        (other, word) => {
            help_for_character(word).into_iter().fold(content(sentence(&other.to_string())), Error::with_help)
        }
    }
}
