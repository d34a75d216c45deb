//! The actions `delay` and `tween`. Like any other, they keep all that they know in their members.

use jc_core::{
    Blueprint, Error, ErrorKind, Intent, Invocation, MethodId, MethodKind, NodeId, Outcome, Piece, Result, Route, Step,
    Val, Value, World,
};

use super::easing::ease;
use crate::words;

type Hook = fn(&mut World, &Invocation) -> Result<Outcome>;

const METHODS: [(&str, Hook); 3] =
    [("delay/begin", delay), ("tween/begin", begin_tween), ("tween/update", update_tween)];

pub(crate) fn register(world: &mut World) -> Result<()> {
    let defs = &mut world.tree.defs;
    let tween = vec![("ease", "linear".into()), ("from", Value::Null), ("elapsed", Value::Int(0))];
    for (name, parameters, values) in
        [("delay", &["seconds"][..], vec![]), ("tween", &["member", "to", "seconds", "ease"], tween)]
    {
        let mut members: Vec<_> =
            values.into_iter().map(|(name, value)| (name.to_owned(), Piece::Value(value))).collect();
        for (index, (method, _)) in (0..).zip(METHODS) {
            if let Some((_, hook)) = method.split_once('/').filter(|(action, _)| *action == name) {
                defs.register_method(method, MethodKind::native(invoke), index, None)?;
                members.push((hook.to_owned(), Piece::Method(method.to_owned())));
            }
        }
        let parameters = parameters.iter().map(|name| (*name).to_owned()).collect();
        defs.register_template(name, Blueprint { form: None, members }, parameters, accept)?;
    }
    Ok(())
}

fn accept(name: &str, value: &Value) -> Result<()> {
    let takes = match (name, value) {
        ("ease", Value::String(name)) => return ease(name, 0.0).map(drop),
        ("member", Value::String(path)) => return Route::parsed(path, |_| Ok(())),
        ("seconds", Value::Int(0..) | Value::Float(0.0..)) => return Ok(()),
        ("to", Value::Int(_) | Value::Float(_) | Value::V2(_) | Value::V3(_)) => return Ok(()),
        ("ease", ..) => "the name of an easing",
        ("member", ..) => "a path from the actor",
        ("seconds", ..) => "a number, zero or more",
        _ => "a number or a vector",
    };
    Err(Error::new(ErrorKind::Content, format!("`{name}` is {takes}")))
}

fn invoke(world: &mut World, method: MethodId, call: &Invocation) -> Outcome {
    METHODS[world.tree.defs.method(method).data as usize].1(world, call).unwrap_or_else(|error| world.fail(error))
}

fn number(world: &mut World, action: NodeId, name: &str) -> Result<f64> {
    let val = world.tree.need(action, name)?;
    val.to_number().ok_or_else(|| world.tree.wrong_kind(&format!("a number as `{name}`"), val))
}

fn set(world: &mut World, action: NodeId, name: &str, val: Val) -> Result<()> {
    world.write(action.into(), Route::here(&[Step::named(name)]), val)
}

fn delay(world: &mut World, call: &Invocation) -> Result<Outcome> {
    number(world, call.this, "seconds").and_then(|seconds| jc_sched::idle(world, call, seconds))
}

/// Gives `then` the actor, and the way from there to what the tween changes.
fn with_target<T>(
    world: &mut World,
    tween: NodeId,
    then: impl FnOnce(&mut World, Val, Route<'_>) -> Result<T>,
) -> Result<T> {
    let (actor, path) = (world.tree.need(tween, "actor")?, world.tree.need(tween, "member")?);
    let text = world.tree.text(path).ok_or_else(|| world.tree.wrong_kind("a path as `member`", path))?;
    // The text is on the stack unless it is long, since a steady frame should allocate nothing.
    let text = smallvec::SmallVec::<[u8; 64]>::from_slice(text.as_bytes());
    Route::parsed(str::from_utf8(&text).unwrap_or_default(), |route| then(world, actor, route))
}

fn begin_tween(world: &mut World, call: &Invocation) -> Result<Outcome> {
    if world.tree.need(call.this, "from")?.tag() == jc_core::Tag::NULL {
        let from = with_target(world, call.this, |world, actor, route| world.tree.read(actor, route, Intent::Use))?;
        between(world, call.this, from, 0.0)?;
        set(world, call.this, "from", from)?;
    }
    Ok(Outcome::Done(Val::NULL))
}

fn between(world: &mut World, tween: NodeId, from: Val, t: f64) -> Result<Val> {
    let to = world.tree.need(tween, "to")?;
    words::lerp(from, to, Val::float(t)).map_err(|_| {
        let [from, to] = [from, to].map(|val| jc_core::with_article(world.tree.type_name(val)));
        Error::new(
            ErrorKind::WrongKind,
            format!("a tween goes between two numbers or two vectors, not from {from} to {to}"),
        )
    })
}

fn update_tween(world: &mut World, call: &Invocation) -> Result<Outcome> {
    let (tween, dt) = (call.this, world.stack[call.args..][..call.count].first().and_then(|dt| dt.to_number()));
    let elapsed = jc_sched::add_times(number(world, tween, "elapsed")?, dt.unwrap_or_default())?;
    let (seconds, from) =
        (jc_sched::add_times(number(world, tween, "seconds")?, 0.0)?, world.tree.need(tween, "from")?);
    let easing = world.tree.need(tween, "ease")?;
    let easing = world.tree.text(easing).ok_or_else(|| world.tree.wrong_kind("the name of an easing", easing))?;
    let val = match elapsed < seconds {
        true => between(world, tween, from, ease(easing, elapsed / seconds)?)?,
        false => world.tree.need(tween, "to")?,
    };
    set(world, tween, "elapsed", Val::float(elapsed))?;
    with_target(world, tween, |world, actor, route| world.write(actor, route, val))?;
    Ok(Outcome::Done(Val::bool(elapsed >= seconds)))
}
