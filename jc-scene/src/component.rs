//! What makes an object a component, and the built-in families.

use jc_core::{
    Blueprint, Error, ErrorKind, Family, Flags, Intent, Invocation, Key, Name, NativeValue, NodeId, Piece, Result,
    Route, Step, Tree, V3, Val, Value, World,
};

/// The member that marks a component, and that value's type.
pub const MARK: (&str, &str) = ("_FAMILY", "component_family");

pub(crate) const FAMILY: Key = Key::new(MARK.0);

pub(crate) const ANCHOR: &str = "anchor";
pub(crate) const TRANSFORM: &str = "transform";
pub(crate) const TRIGGER: &str = "trigger";

/// The built-in families, as a check has to know them.
pub static FAMILIES: [Family; 4] = [
    Family::named(ANCHOR),
    Family { takes_any_kind: true, ..Family::named(TRANSFORM) },
    Family { seeks: Some("senses"), takes_any_kind: true, ..Family::named(TRIGGER) },
    Family {
        calls: Some("commands"),
        takes_any_kind: true,
        faults: Some(crate::input::faults),
        ..Family::named("input")
    },
];

/// Registers the forms. `mark` is a value of the type that marks a component, whose one field is `name`.
pub(crate) fn register_forms(world: &mut World, mark: NativeValue) -> Result<()> {
    let mut register = |name: &str, form: Option<String>, members: Vec<(&str, Value)>| {
        let members = members.into_iter().map(|(name, value)| (name.to_owned(), Piece::Value(value))).collect();
        let parameters = Vec::from_iter(form.is_none().then(|| format!("{}/name", MARK.0)));
        let accept = |_: &str, family: &Value| match family {
            Value::String(_) => Ok(()),
            _ => Err(Error::new(ErrorKind::Content, "`component` takes the name of a family")),
        };
        world.tree.defs.register_template(name, Blueprint { form, members }, parameters, accept)
    };
    register("component", None, vec![(MARK.0, Value::Native(mark))])?;
    let all = |lane: f32| Value::V3(V3 { x: lane, y: lane, z: lane });
    let families = [
        (ANCHOR, vec![]),
        (TRANSFORM, vec![("pos", all(0.0)), ("rotation", all(0.0)), ("scale", all(1.0))]),
        (TRIGGER, vec![("extent", all(1.0)), ("senses", TRANSFORM.into()), ("inside", Value::List(Vec::new()))]),
    ];
    families.into_iter().try_for_each(|(name, members)| register(name, Some(format!("component {name}")), members))
}

/// The name of the family of `node`, if it is a component.
pub(crate) fn family_of(tree: &mut Tree, node: NodeId) -> Option<Val> {
    if tree.flags(node).has(Flags::LIST) || !tree.has_own(node, FAMILY) {
        return None;
    }
    tree.member(node, Step::member(FAMILY), Intent::Look).ok()?;
    // A reference to another's mark is not one: nothing would tell when that changes.
    tree.own_native(node, FAMILY).filter(|mark| tree.type_name(*mark) == MARK.1)?;
    tree.read(node.into(), Route::here(&[Step::member(FAMILY), Step::named("name")]), Intent::Look).ok()
}

pub(crate) fn is_of(tree: &mut Tree, node: NodeId, family: &str) -> bool {
    family_of(tree, node).and_then(|name| tree.text(name)) == Some(family)
}

/// Fails unless `node` is a component.
pub fn expect_component(tree: &mut Tree, node: NodeId) -> Result<()> {
    let plain = |tree: &Tree| Error::new(ErrorKind::WrongKind, format!("{} is not a component", tree.describe(node)));
    family_of(tree, node).map(drop).ok_or_else(|| plain(tree))
}

/// The object that holds `component`, as a member or in a list that is one.
pub fn owner(tree: &Tree, component: NodeId) -> Option<NodeId> {
    let parent = tree.parent(component)?;
    if tree.flags(parent).has(Flags::LIST) { tree.parent(parent) } else { Some(parent) }
}

/// The components of a family that `object` holds, in order, and how many values were looked at. Prefabs are none.
pub fn components(tree: &mut Tree, object: NodeId, family: &str) -> (Vec<NodeId>, usize) {
    let (mut found, mut seen) = (Vec::new(), 0);
    for member in tree.parts(object, &mut seen) {
        let is_list = tree.flags(member).has(Flags::LIST);
        found.extend(if is_list { tree.parts(member, &mut seen) } else { vec![member] });
    }
    found.retain(|node| !tree.flags(*node).has(Flags::PREFAB) && is_of(tree, *node, family));
    (found, seen)
}

/// Gives `object` a copy of `source` as its member `id`, in place of any other, and starts that if the object is started.
pub fn add_component(world: &mut World, object: NodeId, id: Val, source: NodeId) -> Result<NodeId> {
    expect_component(&mut world.tree, source)?;
    let id: Name = world.tree.name(object.into(), id)?;
    let copy = world.loose_copy(source)?;
    world.put(object, id, copy.into())?;
    if world.tree.flags(object).has(Flags::STARTED) {
        jc_events::start(world, &Invocation::new(copy, world.top, 0))?;
    }
    Ok(copy)
}
