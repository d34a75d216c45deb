//! From what a world has registered to its manifest. Each section is in byte order of its names.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jc_core::{Blueprint, Field, Piece, Registration, TypeInfo, Value};

use super::declared::SECTIONS;
use super::field::FieldKind;
use super::{MARK, VERSION, value};
use crate::World;
use crate::json::Json;

pub(super) fn manifest(world: &mut World) -> Json {
    let declared = SECTIONS.map(|(what, section)| (section, world.declared(what)));
    let declared = declared.iter().filter(|(_, names)| !names.is_empty());
    let declared =
        declared.map(|(section, names)| (*section, Json::object(names.iter().map(|name| (&**name, Json::record([]))))));
    let (built_in, world) = (world.host().built_in, &world.0);
    let [mut methods, mut forms, mut templates] = [const { BTreeMap::<&str, Json>::new() }; 3];
    let mut types = BTreeMap::new();
    // A form and a template share their names, and the later one counts.
    for registration in &world.tree.defs.registrations()[built_in..] {
        match registration {
            Registration::Type(info) => _ = types.insert(info.name(), info),
            Registration::Method { name, event, .. } => {
                methods.insert(name, Json::record([("on", event.as_ref().map(Json::of))]));
            }
            Registration::Form(name, _) => {
                templates.remove(&**name);
                forms.insert(name, Json::record([]));
            }
            Registration::Template { name, blueprint, parameters, .. } => {
                forms.remove(&**name);
                templates.insert(name, template(None, blueprint, parameters));
            }
        }
    }
    let types = types.into_iter().map(|(name, info)| (name, native_type(info, forms.remove(name).is_some())));
    let types = Json::object(types);
    let words = jc_script::host_words(world).map(|(name, word)| {
        let (inputs, outputs) = (Json::of(word.inputs), Json::of(word.outputs));
        (name, Json::record([("inputs", Some(inputs)), ("outputs", Some(outputs)), ("waits", Json::flag(word.waits))]))
    });
    let events: BTreeSet<&str> = jc_events::names_heard_by_host(world).collect();
    let registered = [
        (MARK, Json::of(VERSION)),
        ("words", Json::object(words.collect::<BTreeMap<_, _>>())),
        ("methods", Json::object(methods)),
        ("forms", Json::object(forms)),
        ("types", types),
        ("templates", Json::object(templates)),
        ("events", Json::object(events.into_iter().map(|event| (event, Json::record([]))))),
    ];
    Json::object(registered.into_iter().chain(declared))
}

fn native_type(info: &Arc<TypeInfo>, has_own_form: bool) -> Json {
    let default = info.default_value();
    let mut defaults = default.iter().flat_map(jc_core::fields_of).map(|(_, value)| value);
    let fields = info.fields().iter().map(|own| field(own, defaults.next()));
    Json::record([
        ("has_default", Json::flag(default.is_some())),
        ("own_form", Json::flag(has_own_form)),
        ("asset", Json::flag(info.is_shared())),
        ("archive", Json::flag(info.has_archive())),
        ("fields", Some(Json::list(fields))),
    ])
}

fn field(field: &Field, default: Option<Value>) -> Json {
    let default = default.map(|default| match default {
        Value::Float(float) if field.is_f32 => value::write_f32(float as f32),
        default => value::write(&default),
    });
    Json::record([
        ("name", Some(Json::of(&field.name))),
        ("kind", Some(Json::of(FieldKind::of(field).name))),
        ("default", default),
    ])
}

fn template(name: Option<Json>, blueprint: &Blueprint, parameters: &[String]) -> Json {
    let member = |(name, piece): &(String, Piece)| match piece {
        Piece::Value(value) => Json::object([("name", Json::of(name)), ("value", value::write(value))]),
        Piece::Method(method) => Json::object([("name", Json::of(name)), ("method", Json::of(method))]),
        Piece::Object(inner) => template(Some(Json::of(name)), inner, &[]),
    };
    Json::record([
        ("name", name),
        ("form", blueprint.form.as_ref().map(Json::of)),
        ("parameters", Some(Json::list(parameters.iter().map(Json::of)))),
        ("members", Some(Json::list(blueprint.members.iter().map(member)))),
    ])
}
