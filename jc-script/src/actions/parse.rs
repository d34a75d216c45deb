//! From the items of an `=actions` to what each stands for.

use std::sync::Arc;

use jc_core::{
    Defs, Error, ErrorKind, Findings, Mention, MethodId, Named, Raw, Result, Route, Site, Sites, Spot, Start, Val, Way,
    World, with_article,
};

use super::action::HOOKS;

pub(crate) enum Item {
    /// An object or a method, as [`Defs::literal`] gives it.
    Written(Val, Spot),
    /// An object, a list or a method that the game has.
    Appended(Val, Spot),
    Together(Box<[Item]>, Spot),
}

impl Item {
    pub(super) fn spot(&self) -> Spot {
        let (Self::Written(_, spot) | Self::Appended(_, spot) | Self::Together(_, spot)) = self;
        *spot
    }
}

pub(super) fn items(defs: &mut Defs, method: MethodId) -> Result<Arc<[Item]>> {
    let (head, parameters) = (defs.method(method).head, &defs.method(method).parameters);
    let mut taken: hashbrown::HashSet<&str> = HOOKS.into_iter().chain(["actor"]).collect();
    if let Some(index) = parameters.iter().position(|name| !taken.insert(name)) {
        let message =
            format!("each parameter becomes a member of each action, and `{}` is one already", parameters[index]);
        return Err(defs.at(head, Error::new(ErrorKind::Content, message)));
    }
    drop(taken);
    defs.method(method).body().map(|site| item(defs, method, site)).collect()
}

/// A list that begins with a form is that form. But `["=delay 1", …]`, whose form has its words, is meant as actions.
fn is_form(defs: &Defs, mut list: Sites) -> bool {
    list.next().and_then(|head| defs.form_at(head)).is_some_and(|head| {
        match head.trim_end().split_once(char::is_whitespace) {
            Some((name, _)) => defs.is_method_form(name),
            None => true,
        }
    })
}

fn item(defs: &mut Defs, method: MethodId, site: Site) -> Result<Item> {
    if let Raw::List(sites) = defs.raw(site)
        && !is_form(defs, sites.clone())
    {
        return Ok(Item::Together(sites.map(|site| item(defs, method, site)).collect::<Result<_>>()?, site.into()));
    }
    let literal = defs.literal(method, site)?;
    defs.charge(size_of::<Item>())?;
    match defs.literal_type(literal) {
        "object" | "list" | "method" => Ok(Item::Written(literal, site.into())),
        other => {
            let message = format!("an action is an object or a method, and this is {}", with_article(other));
            Err(defs.at(site, Error::new(ErrorKind::Content, message).with_help("for a script, write [\"=fn\", …]")))
        }
    }
}

/// The objects and methods that are written in a list, at any depth.
fn written(items: &[Item]) -> Vec<Val> {
    let of_item = |item: &Item| match item {
        Item::Together(items, _) => written(items),
        Item::Written(val, _) | Item::Appended(val, _) => vec![*val],
    };
    items.iter().flat_map(of_item).collect()
}

pub(super) fn check(world: &mut World, method: MethodId, findings: &mut Findings) {
    let items = items(&mut world.tree.defs, method).map_err(|error| findings.errors.push(error));
    for val in written(&items.unwrap_or_default()) {
        match val.to_method() {
            Some(method) => findings.methods.push(method),
            None => findings.literals.push(val),
        }
    }
}

/// An item can be a copy of any list, this one too, so each is gone through once, and not by recursion.
pub(super) fn mentions(world: &mut World, list: MethodId, all: &mut Vec<Mention>) {
    let (mut left, mut seen) = (own_mentions(world, list, all), std::collections::HashSet::from([list]));
    while let Some(val) = left.pop() {
        match val.to_method() {
            None => all.extend(tweened(world, val)),
            Some(method) if !seen.insert(method) => {}
            Some(method) if world.tree.defs.method(method).kind.language == crate::ACTIONS => {
                left.extend(own_mentions(world, method, all));
            }
            Some(method) => all.extend(world.mentions(method)),
        }
    }
}

/// Adds what a list names by itself, and gives what is written in it, last first.
fn own_mentions(world: &mut World, method: MethodId, all: &mut Vec<Mention>) -> Vec<Val> {
    let Ok(items) = super::items(world, method) else { return Vec::new() };
    let defs = &mut world.tree.defs;
    let (spot, parameters) = (defs.method(method).head.into(), defs.method(method).parameters.clone());
    for given in parameters.iter().map(|name| &**name).chain(["actor", "_CLOCK"]) {
        all.push(Mention { named: Named::Put(Way::default().and(defs.step(given).ok(), spot)), spot });
    }
    all.extend(HOOKS.map(|hook| Mention { named: Named::Text(hook.into()), spot }));
    written(&items).into_iter().rev().collect()
}

/// What `action` writes, if it is a tween.
fn tweened(world: &mut World, action: Val) -> Option<Mention> {
    let defs = &mut world.tree.defs;
    let begin = defs.literal_member(action, "begin")?.0.to_method()?;
    let (path, spot) = defs.literal_member(action, "member").filter(|_| &*defs.method(begin).name == "tween/begin")?;
    let (path, mut steps) = (world.tree.text(path)?.to_owned(), Vec::new());
    let start =
        Route::split(&path, |name| world.tree.defs.step(name).map(|step| steps.push((Some(step), spot)))).ok()?;
    // `FILE` would be the action's, which is not always the list's.
    Some(Mention {
        named: Named::Written(Way { start: Some(start).filter(|start| *start != Start::File), steps }),
        spot,
    })
}
