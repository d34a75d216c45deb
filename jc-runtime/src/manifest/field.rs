//! The kinds of field that a manifest tells apart.

use jc_core::{Field, Kind, Result, V2, V3, Value};

use crate::{FieldType, IntoValue};

#[derive(Clone, Copy)]
pub(super) struct FieldKind {
    /// What a manifest calls it.
    pub name: &'static str,
    pub kind: Kind,
    /// What the field holds once it is set to a value, or the error that the host's own field would give.
    pub convert: fn(Value) -> Result<Value>,
    pub zero: fn() -> Value,
}

const fn kind<F: FieldType + Default>(name: &'static str) -> FieldKind {
    let convert = |value| F::from_value(value).map(IntoValue::into_value);
    FieldKind { name, kind: F::KIND, convert, zero: || F::default().into_value() }
}

/// The widest of each [`Kind`] comes first.
pub(super) const FIELD_KINDS: [FieldKind; 13] = [
    kind::<String>("string"),
    kind::<bool>("bool"),
    kind::<i64>("i64"),
    kind::<i32>("i32"),
    kind::<i16>("i16"),
    kind::<i8>("i8"),
    kind::<u32>("u32"),
    kind::<u16>("u16"),
    kind::<u8>("u8"),
    kind::<f64>("f64"),
    kind::<f32>("f32"),
    kind::<V2>("v2"),
    kind::<V3>("v3"),
];

impl FieldKind {
    /// The kind that takes what `field` takes, or else the widest that reads the same, which refuses nothing wrongly.
    pub fn of(field: &Field) -> Self {
        let edges = [7, 8, 15, 16, 31, 32].into_iter().flat_map(|bits| [1 << bits, -(1 << bits)]);
        let edges = edges.flat_map(|edge: i64| [edge - 1, edge]).chain([-1, 0]).map(Value::Int);
        let agrees = |own: &Self| match field.kind {
            Kind::Int => edges.clone().all(|edge| (own.convert)(edge.clone()).is_ok() == field.access.takes(edge)),
            _ => own.is_f32() == field.is_f32,
        };
        let mut alike = FIELD_KINDS.into_iter().filter(|own| own.kind == field.kind);
        alike.clone().find(agrees).or(alike.next()).unwrap_or(FIELD_KINDS[0])
    }

    pub fn is_f32(self) -> bool {
        self.name == "f32"
    }
}
