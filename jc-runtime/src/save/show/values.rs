//! The values in a save. What JSON lacks is an object whose first key says what it is.

use jc_core::image::{Binding, Kept, Native, Plain, Value};

use super::Show;
use crate::json::Json;

/// How many bytes of an archive's are shown.
const MOST_BYTES: usize = 64;

fn tagged(tag: &str, inner: Json) -> Json {
    Json::object([(tag, inner)])
}

pub(super) fn float(float: f64) -> Json {
    if float.is_finite() { Json::of(float) } else { tagged("float", Json::of(float.to_string())) }
}

fn vector(lanes: &[f32]) -> Json {
    let lane = |lane: &f32| if lane.is_finite() { Json::of(lane) } else { float((*lane).into()) };
    tagged(&format!("v{}", lanes.len()), Json::list(lanes.iter().map(lane)))
}

impl Show<'_> {
    pub(super) fn path(&mut self, object: u32) -> Json {
        Json::of(self.paths.object(object))
    }

    pub(super) fn kept(&mut self, values: &[Kept]) -> Json {
        Json::list(values.iter().map(|kept| self.value(&kept.value)))
    }

    pub(super) fn value(&mut self, value: &Value) -> Json {
        let Value::Pack(number) = *value else { return self.single(value) };
        let is_new = self.shown_packs.get_mut(number as usize).is_some_and(|shown| !std::mem::replace(shown, true));
        let pack = self.game.tree.packs.get(number as usize).filter(|_| is_new);
        let values = pack.map(|pack| Json::list(pack.values.iter().map(|kept| self.single(&kept.value))));
        Json::record([("shared", Some(Json::of(number))), ("values", values)])
    }

    /// A value, without looking into a pack.
    fn single(&mut self, value: &Value) -> Json {
        match value {
            Value::Null => Json::null(),
            Value::Bool(value) => Json::of(value),
            Value::Int(int) => Json::of(int),
            Value::Float(value) | Value::Gauge(value) => float(*value),
            Value::V2(lanes) => vector(lanes),
            Value::V3(lanes) => vector(lanes),
            Value::Text(text) | Value::String(text) => {
                self.paths.text(*text).map_or_else(|| tagged("text", Json::of(text)), Json::of)
            }
            Value::Native(native) => self.native(native),
            Value::Method(method) => tagged("method", Json::of(self.paths.method(*method))),
            Value::Child(object) => tagged("object", self.path(*object)),
            Value::Weak(object) => tagged("reference", self.path(*object)),
            Value::Strong(object) => tagged("strong_reference", self.path(*object)),
            Value::Pack(number) => tagged("shared", Json::of(number)),
            Value::Link(excerpt) => tagged("reference_as_at", Json::of(self.paths.excerpt(*excerpt))),
            Value::Bound(binding) => self.binding(binding),
            Value::Faulty => tagged("faulty", Json::null()),
            Value::InMemory(_) => tagged("type", Json::null()),
        }
    }

    pub(super) fn binding(&mut self, Binding { object, steps, .. }: &Binding) -> Json {
        let path = |object| {
            steps
                .iter()
                .fold(self.paths.object(object), |path, (step, _)| path + "/" + self.paths.name(&step.name).as_str())
        };
        tagged("reference", Json::of(object.map(path)))
    }

    fn native(&mut self, Native { type_name, fields, archive }: &Native) -> Json {
        let fields = Json::object(fields.iter().map(|(name, field)| (name, self.plain(field))));
        let archive = archive.as_ref().map(|items| Json::list(items.iter().map(|item| self.plain(item))));
        Json::record([("type", Some(Json::of(type_name))), ("fields", Some(fields)), ("archive", archive)])
    }

    fn plain(&mut self, plain: &Plain) -> Json {
        match plain {
            Plain::Null => Json::null(),
            Plain::Bool(value) => Json::of(value),
            Plain::Int(int) => Json::of(int),
            Plain::Float(value) => float(*value),
            Plain::V2(lanes) => vector(lanes),
            Plain::V3(lanes) => vector(lanes),
            Plain::String(text) => Json::of(text),
            Plain::Bytes(bytes) => {
                let hex: String = bytes.iter().take(MOST_BYTES).map(|byte| format!("{byte:02x}")).collect();
                let more = if bytes.len() > MOST_BYTES { "…" } else { "" };
                Json::object([("bytes", Json::of(bytes.len())), ("hex", Json::of(hex + more))])
            }
            Plain::Object(object) => tagged("reference", self.path(*object)),
        }
    }
}
