//! The engine: what it parses, the library that it has, and its ways into the world.
//!
//! It begins empty, so it has no clock, files, modules or printing of its own.

use std::any::TypeId;
use std::sync::Arc;

use hashbrown::HashSet;
use jc_core::Result;
use rhai::packages::{BasicArrayPackage, BasicIteratorPackage, BasicMapPackage, MoreStringPackage, Package};
use rhai::{
    Array, Dynamic, Engine, FuncRegistration, ImmutableString, LexError, Module, NativeCallContext as Context,
    OptimizationLevel, RhaiFunc, Token,
};

use super::errors::{self, Thrown};
use super::frame::{Frame, STARTS, STEPS_PER_OPERATION};
use super::gate::Gate;
use super::hooks::{CAUGHT, ENTER, FUNCTION, Hooks, METHOD, POWER, WEIGH};
use super::value::{self, Held, from_rhai};
use super::weight::{COPIED_PER_STEP, USED_PER_STEP, steps};
use super::{collections, functions, members};

pub(super) const VARIABLES: usize = 256;
/// How deep the parser may go. A bracket or a block takes it two or three levels down.
pub(super) const NESTING: usize = 64;
/// The most arguments that a function of the library has, with the value that it is called on.
pub(super) const MOST_ARGUMENTS: usize = 4;

/// `for_each` needs a `this` of its own. The others show, or order by, what differs between builds.
const LEFT_OUT: [&str; 8] =
    ["for_each", "to_json", "to_blob", "sort_by", "sort_desc", "order", "order_by", "order_desc"];

pub(super) struct Machine {
    pub engine: Engine,
    pub gate: Gate,
    pub hooks: Hooks,
    /// The names of the functions that are Rhai's own.
    pub library: HashSet<String>,
}

pub(super) fn is_keyword(name: &str) -> bool {
    matches!(name, "call" | "this") || Token::lookup_symbol_from_syntax(name).is_some()
}

impl Machine {
    pub fn new() -> Self {
        let (mut engine, gate) = (Engine::new_raw(), Gate::default());
        engine.set_optimization_level(OptimizationLevel::None).set_strict_variables(true);
        engine.set_max_variables(VARIABLES).set_max_expr_depths(NESTING, NESTING);
        // Closures count against the world's depth of calls instead.
        engine.set_max_call_levels(usize::MAX);
        engine.set_fail_on_invalid_map_property(true);
        engine.register_type_with_name::<Held>("a value of the world");
        engine.register_type_with_name::<i64>("int").register_type_with_name::<f64>("float");
        engine.register_type_with_name::<()>("null");
        BasicIteratorPackage::new().register_into_engine(&mut engine);
        BasicArrayPackage::new().register_into_engine(&mut engine);
        BasicMapPackage::new().register_into_engine(&mut engine);
        MoreStringPackage::new().register_into_engine(&mut engine);
        let names = engine.collect_fn_metadata(None, |function| Some(function.metadata.name.to_string()), true);
        let is_offered = |name: &String| rhai::is_valid_identifier(name) && !LEFT_OUT.contains(&name.as_str());
        let library: HashSet<String> = names.into_iter().filter(is_offered).collect();

        collections::register(&mut engine, &gate);
        watch(&mut engine, &gate);
        let mut bridge = Bridge { module: Module::new(), gate: &gate };
        bridge.members();
        bridge.operators();
        bridge.calls(&library);
        bridge.checks();
        engine.register_global_module(bridge.module.into());
        Self { hooks: Hooks::new(&engine), engine, gate, library }
    }
}

#[allow(deprecated, reason = "Rhai marks as deprecated what it may change, and its version is pinned")]
fn watch(engine: &mut Engine, gate: &Gate) {
    engine.on_parse_token(|token, _, _| respell(token));
    let own = gate.clone();
    engine.on_progress(move |_| {
        own.with(|frame| frame.attempt(|frame| frame.world.spend(STEPS_PER_OPERATION))).err().map(|_| Dynamic::UNIT)
    });
    let own = gate.clone();
    engine.on_var(move |name, _, context| {
        let resolve = |frame: &mut Frame<'_>| match context.scope().get(name) {
            Some(value) => frame.world.spend(steps(value, USED_PER_STEP)?).map(|()| None),
            None if name == "null" => Ok(Some(Dynamic::UNIT)),
            None => STARTS.iter().find(|(known, _)| *known == name).map(|(_, start)| frame.start(*start)).transpose(),
        };
        own.with(|frame| frame.attempt(resolve))
    });
}

/// Frees the names that Rhai reserves, so that they can be words and members, and refuses what a method cannot have.
/// As a plain name, `this` is the object inside closures too.
fn respell(token: Token) -> Token {
    let refuse = |message: &str| Token::LexError(LexError::ImproperSymbol(String::new(), message.to_owned()).into());
    match token {
        Token::Fn | Token::Private => refuse("a method cannot hold a `fn`: make it a method too, or a closure"),
        Token::Import | Token::Export | Token::DoubleColon => {
            refuse("there are no modules: include the file's methods")
        }
        Token::PowerOfAssign => refuse("there is no `**=`: write `x = x ** y`"),
        Token::Reserved(name) if matches!(name.as_str(), "eval" | "Fn") => {
            refuse(&format!("there is no `{name}`: to call a method by its name, use `emit`"))
        }
        Token::Reserved(name) if name.as_str() != "call" && rhai::is_valid_identifier(&name) => Token::Identifier(name),
        other => other,
    }
}

type Arguments<'a, 'b> = &'a mut [&'b mut Dynamic];

struct Bridge<'a> {
    module: Module,
    gate: &'a Gate,
}

const ANY: TypeId = TypeId::of::<Dynamic>();
const HELD: TypeId = TypeId::of::<Held>();

fn copied(args: Arguments<'_, '_>) -> Array {
    args.iter().map(|arg| Dynamic::clone(arg)).collect()
}

/// The name and the arguments of a call that `rewrite` has packed.
fn unpacked(args: Arguments<'_, '_>) -> (ImmutableString, Array) {
    (args[0].take().cast(), args[1].take().cast())
}

impl Bridge<'_> {
    /// If `in_place`, `body` gets its first argument itself, even a constant, and else a copy.
    fn add(
        &mut self,
        name: &str,
        types: &[TypeId],
        in_place: bool,
        body: impl Fn(&mut Frame<'_>, &Context<'_>, Arguments<'_, '_>) -> Thrown + Send + Sync + 'static,
    ) {
        let gate = self.gate.clone();
        let func = Arc::new(move |context: Option<Context<'_>>, args: Arguments<'_, '_>| {
            let context = context.expect("the function is registered with a context");
            gate.with(|frame| body(frame, &context, args))
        });
        let (has_context, is_pure, is_volatile) = (true, true, true);
        let func = match in_place {
            true => RhaiFunc::Method { func, has_context, is_pure, is_volatile },
            false => RhaiFunc::Pure { func, has_context, is_pure, is_volatile },
        };
        FuncRegistration::new(name).set_into_module_raw(&mut self.module, types, func);
    }

    /// The same for what acts on the world. It is in place because a host's callback may panic, and Rhai aborts the
    /// process if that unwinds through a function whose first argument it has copied.
    fn act(
        &mut self,
        name: &str,
        types: &[TypeId],
        body: impl Fn(&mut Frame<'_>, &Context<'_>, Arguments<'_, '_>) -> Result<Dynamic> + Send + Sync + 'static,
    ) {
        self.add(name, types, true, move |frame, context, args| {
            frame.act(context.call_position(), |frame| {
                frame.descend(context.call_level().saturating_sub(1)).and_then(|()| body(frame, context, args))
            })
        });
    }

    /// Rhai takes `a.b` as `a["b"]` where there is no getter or setter of that name.
    fn members(&mut self) {
        self.act("index$get$", &[HELD, ANY], |frame, _, args| frame.read(args[0], args[1]));
        self.act("index$set$", &[HELD, ANY, ANY], |frame, context, args| {
            let [holder, key, value] = args else { unreachable!("it is registered with three parameters") };
            frame.write(context.call_position(), holder, key, value).map(Dynamic::from)
        });
        let gate = self.gate.clone();
        self.module.set_iter_result(HELD, move |of| members::each(&gate, &of));
    }

    fn operators(&mut self) {
        let (int, float) = (TypeId::of::<i64>(), TypeId::of::<f64>());
        for name in ["+", "-", "*", "/"] {
            for types in [[HELD, HELD], [HELD, int], [HELD, float], [int, HELD], [float, HELD]] {
                self.act(name, &types, move |frame, _, args| frame.operator(name, &copied(args)));
            }
        }
        self.act("-", &[HELD], |frame, _, args| frame.operator("neg", &copied(args)));
        self.act(POWER.0, &[ANY, ANY], |frame, _, args| functions::power(frame, &copied(args)));
        for (name, if_equal) in [("==", true), ("!=", false)] {
            self.act(name, &[HELD, HELD], move |frame, _, args| {
                let (a, b) = (from_rhai(frame.world, args[0])?, from_rhai(frame.world, args[1])?);
                Ok((frame.world.tree.equal(a, b) == if_equal).into())
            });
            for types in [[HELD, ANY], [ANY, HELD]] {
                self.add(name, &types, false, move |_, _, _| Ok((!if_equal).into()));
            }
        }
        self.act("to_string", &[ANY], |frame, _, args| value::text(frame.world, args[0]));
    }

    fn calls(&mut self, library: &HashSet<String>) {
        let (name, packed) = (TypeId::of::<ImmutableString>(), TypeId::of::<Array>());
        self.act(FUNCTION.0, &[name, packed], |frame, _, args| {
            let (name, args) = unpacked(args);
            frame.function(&name, &args)
        });
        self.act(METHOD.0, &[ANY, name, packed], |frame, _, args| {
            let (name, rest) = unpacked(&mut args[1..]);
            frame.method(args[0], &name, &rest)
        });
        // Rhai tries a function that takes anything last, so these get what its library has nothing for.
        for (name, count) in library.iter().flat_map(|name| (1..=MOST_ARGUMENTS).map(move |count| (name, count))) {
            self.act(name, &[ANY; MOST_ARGUMENTS][..count], |frame, context, args| {
                let (name, args) = (context.fn_name(), copied(args));
                match frame.script.method_calls.contains(&context.call_position()) {
                    true => frame.method(&args[0], name, &args[1..]),
                    false => frame.function(name, &args),
                }
            });
        }
    }

    fn checks(&mut self) {
        self.add(WEIGH.0, &[ANY], false, |frame, _, args| {
            frame.attempt(|frame| frame.world.spend(steps(args[0], COPIED_PER_STEP)?))?;
            // A copy is a value like any other, whatever was assigned through the original.
            args[0].write_lock::<Held>().into_iter().for_each(|mut held| held.change = None);
            Ok(args[0].take())
        });
        self.act(ENTER.0, &[], |_, _, _| Ok(Dynamic::UNIT));
        self.add(CAUGHT.0, &[ANY], false, |_, _, args| Ok(errors::caught(args[0].take())));
    }
}
