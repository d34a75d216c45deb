//! The functions that only Rhai has: what the stack language writes with a sign, and more mathematics.

use jc_core::{Error, ErrorKind, Flags, Intent, Invocation, Key, NodeId, Result, Val};
use rhai::{Array, Dynamic, ImmutableString};

use super::calls::Callee;
use super::errors::error;
use super::frame::Frame;
use super::value::{self, from_rhai, to_rhai};
use super::weight::{ITEM, within_limit};

type Body = fn(&mut Frame<'_>, &[Dynamic]) -> Result<Dynamic>;

pub(super) struct Function {
    name: &'static str,
    pub inputs: usize,
    pub or_more: bool,
    pub body: Body,
}

const fn function(name: &'static str, inputs: usize, body: Body) -> Function {
    Function { name, inputs, or_more: false, body }
}

const fn with_arguments(name: &'static str, inputs: usize, body: Body) -> Function {
    Function { name, inputs, or_more: true, body }
}

static FUNCTIONS: &[Function] = &[
    with_arguments("super", 0, call_super),
    with_arguments("emit", 2, emit),
    with_arguments("post", 2, post),
    with_arguments("word", 1, word),
    function("parent", 1, parent),
    function("contains", 2, contains),
    function("to_array", 1, to_array),
    function("to_string", 1, |frame, args| value::text(frame.world, &args[0])),
    function("type_of", 1, |frame, args| Ok(value::type_name(frame.world, &args[0]).into())),
    function("to_int", 1, to_int),
    function("to_float", 1, |frame, args| real(frame, args, |x| x)),
    function("parse_int", 1, |frame, args| parse::<i64>(frame, args, "an int")),
    function("parse_float", 1, |frame, args| parse::<f64>(frame, args, "a float")),
    function("PI", 0, |_, _| Ok(std::f64::consts::PI.into())),
    function("tan", 1, |frame, args| real(frame, args, libm::tan)),
    function("asin", 1, |frame, args| real(frame, args, libm::asin)),
    function("acos", 1, |frame, args| real(frame, args, libm::acos)),
    function("atan", 1, |frame, args| real(frame, args, libm::atan)),
    function("exp", 1, |frame, args| real(frame, args, libm::exp)),
    function("ln", 1, |frame, args| real(frame, args, libm::log)),
    function("log", 1, |frame, args| real(frame, args, libm::log10)),
];

pub(super) fn named(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

fn node(frame: &mut Frame<'_>, arg: &Dynamic) -> Result<NodeId> {
    from_rhai(frame.world, arg).and_then(|val| frame.world.tree.node(val))
}

fn string(frame: &mut Frame<'_>, arg: &Dynamic) -> Result<ImmutableString> {
    arg.clone().into_immutable_string().or_else(|_| {
        let val = from_rhai(frame.world, arg)?;
        Err(frame.world.tree.wrong_kind("a string", val))
    })
}

fn number(frame: &mut Frame<'_>, arg: &Dynamic) -> Result<f64> {
    let val = from_rhai(frame.world, arg)?;
    val.to_number().ok_or_else(|| frame.world.tree.wrong_kind("a number", val))
}

fn call_super(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let Some(below) = frame.world.tree.defs.method(frame.method).below else { return Ok(Dynamic::UNIT) };
    let call = Invocation { scope: frame.call.scope, ..frame.arguments(args)? };
    let outcome = frame.world.invoke(below, &call);
    frame.result(outcome)
}

fn emit(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let (object, name) = (node(frame, &args[0])?, string(frame, &args[1])?);
    frame.event(object, &name, &args[2..])
}

fn post(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let (object, name) = (node(frame, &args[0])?, string(frame, &args[1])?);
    let call = frame.arguments(&args[2..])?.to(object);
    jc_sched::post(frame.world, Key::new(&name), &call).map(|()| Dynamic::UNIT)
}

fn word(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let name = string(frame, &args[0])?;
    match Callee::named(frame.world, &name) {
        Some(callee @ (Callee::Host(_) | Callee::Word(_))) => frame.apply(&callee, &name, &args[1..]),
        _ => Err(Error::new(ErrorKind::NotFound, format!("`{name}` is not a known word"))),
    }
}

fn parent(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let parent = node(frame, &args[0]).map(|node| frame.world.tree.parent(node))?;
    to_rhai(frame.world, parent.map_or(Val::NULL, Val::object))
}

/// Rhai's `in`: whether a list has the item, or an object the member.
fn contains(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let (node, wanted) = (node(frame, &args[0])?, from_rhai(frame.world, &args[1])?);
    let tree = &mut frame.world.tree;
    if !tree.flags(node).has(Flags::LIST) {
        let name = tree.name(node.into(), wanted)?;
        return tree.has(node.into(), name.step, Intent::Use).map(Dynamic::from);
    }
    let found = tree.find(node, wanted, Intent::Use)?;
    let looked_at = found.unwrap_or(tree.len(node));
    frame.world.spend(looked_at as usize).map(|()| found.is_some().into())
}

fn to_array(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let node = node(frame, &args[0])?;
    let world = &mut *frame.world;
    let mut bytes = within_limit(ITEM.saturating_mul(world.tree.len(node) as usize))?;
    world.spend(world.tree.len(node) as usize)?;
    let values = world.tree.values(node, Intent::Use)?;
    let item = |val| {
        let item = to_rhai(world, val)?;
        bytes = within_limit(bytes + super::weight::weigh(&item)?)?;
        Ok(item)
    };
    values.into_iter().map(item).collect::<Result<Array>>().map(Dynamic::from)
}

fn to_int(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    if let Ok(int) = args[0].as_int().or_else(|_| args[0].as_char().map(|letter| u32::from(letter).into())) {
        return Ok(int.into());
    }
    let whole = number(frame, &args[0])?.trunc();
    frame.world.tree.whole(Val::float(whole)).map(Dynamic::from).map_err(|_| error("it does not fit in a 64-bit int"))
}

fn parse<T: std::str::FromStr + Into<Dynamic>>(frame: &mut Frame<'_>, args: &[Dynamic], kind: &str) -> Result<Dynamic> {
    let text = string(frame, &args[0])?;
    text.trim().parse::<T>().map(Into::into).map_err(|_| error(format!("`{text}` is not {kind}")))
}

fn real(frame: &mut Frame<'_>, args: &[Dynamic], function: fn(f64) -> f64) -> Result<Dynamic> {
    let x = number(frame, &args[0])?;
    let result = function(x);
    if result.is_nan() { Err(error(format!("this has no result for {x}"))) } else { Ok(result.into()) }
}

/// `**`. Rhai's own takes the platform's `pow`, whose last bit differs from one to the next.
pub(super) fn power(frame: &mut Frame<'_>, args: &[Dynamic]) -> Result<Dynamic> {
    let (Ok(base), Ok(exponent @ 0..)) = (args[0].as_int(), args[1].as_int()) else {
        return frame.operator("pow", args);
    };
    let power = u32::try_from(exponent).ok().and_then(|exponent| base.checked_pow(exponent));
    power.map(Dynamic::from).ok_or_else(|| error("`**`: the result does not fit in a 64-bit int"))
}

impl Frame<'_> {
    /// The built-in word `name`, whatever the host has registered.
    pub fn operator(&mut self, name: &str, args: &[Dynamic]) -> Result<Dynamic> {
        let word = crate::words::PURE_WORDS.iter().find(|word| word.info.name == name).expect("the word is built in");
        self.built_in(word, args)
    }
}
