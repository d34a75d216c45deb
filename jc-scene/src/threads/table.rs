//! The values of one family at one step, column by column.

use jc_core::{Error, ErrorKind, Kind, Result, V2, V3};

use crate::Bounds;

/// What a published column holds: `bool`, `i64`, `f64`, [`V2`] or [`V3`]. The trait is sealed.
///
/// ```
/// # use jc_runtime::*;
#[doc = example_rows!()]
/// fn has_changed<T: FrameValue + PartialEq>(rows: &FrameRows, column: usize) -> Result<bool> {
///     Ok(rows.previous::<T>(column)? != rows.current::<T>(column)?)
/// }
/// assert!(has_changed::<f64>(rows, 0)?);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub trait FrameValue: Copy + Sealed + 'static {}

pub trait Sealed: Sized {
    const KIND: Kind;

    fn slice(values: &Values) -> Option<&[Self]>;

    fn between(from: Self, to: Self, alpha: f32) -> Self;
}

/// This form gives each end exactly, and a value that has not changed is left alone, so nothing at rest shimmers.
fn mix(from: f64, to: f64, alpha: f32) -> f64 {
    if from == to { to } else { from * (1.0 - f64::from(alpha)) + to * f64::from(alpha) }
}

fn mix_lane(from: f32, to: f32, alpha: f32) -> f32 {
    mix(from.into(), to.into(), alpha) as f32
}

macro_rules! columns {
    ($($kind:ident($type:ty): $between:expr;)*) => {
        /// One column.
        #[derive(Clone, Debug)]
        pub enum Values {
            $(#[doc = concat!("Of `", stringify!($type), "`.")] $kind(Vec<$type>),)*
        }

        impl Values {
            /// An empty column. Fails for a kind that would have to be allocated in each step.
            pub fn new(kind: Kind) -> Result<Self> {
                match kind {
                    $(Kind::$kind => Ok(Self::$kind(Vec::new())),)*
                    _ => Err(Error::new(ErrorKind::WrongKind, format!("a frame cannot hold a column of the kind {kind}"))
                        .with_help("publish a bool, an int, a float, a v2 or a v3")),
                }
            }

            pub(super) fn kind(&self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind,)*
                }
            }

            fn align(&mut self, current: &Self, last: Option<&Self>, rows: &[Option<usize>]) {
                match self {
                    $(Self::$kind(own) => {
                        let slice = |values| <$type>::slice(values).unwrap_or_default();
                        align(own, slice(current), last.map_or(&[], slice), rows);
                    })*
                }
            }
        }

        $(impl FrameValue for $type {}

        impl Sealed for $type {
            const KIND: Kind = Kind::$kind;

            fn slice(values: &Values) -> Option<&[Self]> {
                if let Values::$kind(values) = values { Some(values) } else { None }
            }

            #[inline]
            fn between(from: Self, to: Self, alpha: f32) -> Self {
                $between(from, to, alpha)
            }
        })*
    };
}

columns! {
    Bool(bool): |_, to, _| to;
    Int(i64): |_, to, _| to;
    Float(f64): mix;
    V2(V2): |a: V2, b: V2, alpha| V2::new(mix_lane(a.x, b.x, alpha), mix_lane(a.y, b.y, alpha));
    V3(V3): |a: V3, b: V3, alpha| V3::new(mix_lane(a.x, b.x, alpha), mix_lane(a.y, b.y, alpha), mix_lane(a.z, b.z, alpha));
}

fn align<T: Copy>(previous: &mut Vec<T>, current: &[T], last: &[T], rows: &[Option<usize>]) {
    previous.clear();
    previous.extend(current.iter().zip(rows).map(|(now, row)| *row.and_then(|row| last.get(row)).unwrap_or(now)));
}

/// Invariant: once it is published, `bounds` and each column have one item for each row.
#[derive(Clone, Debug, Default)]
pub struct Table {
    /// Where each row is.
    pub bounds: Vec<Bounds>,
    /// The chosen members.
    pub columns: Vec<Values>,
}

impl Table {
    /// Makes this what the rows of `current` were in `last`, where `rows` has their places. A new one was as it is.
    pub(super) fn align(&mut self, current: &Self, last: Option<&Self>, rows: &[Option<usize>]) {
        align(&mut self.bounds, &current.bounds, last.map_or(&[], |last| &last.bounds), rows);
        for (index, (own, current)) in self.columns.iter_mut().zip(&current.columns).enumerate() {
            own.align(current, last.and_then(|last| last.columns.get(index)), rows);
        }
    }
}
