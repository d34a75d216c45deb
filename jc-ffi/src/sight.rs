//! Published frames
//!
//! A frame is what one whole step of a scene left, and never changes. Any number of threads may read one at once. These
//! functions never wait for a step, and leave no message: `JC_ERROR_NOT_FOUND` for a family or a column that is not
//! published, `JC_ERROR_WRONG_KIND` if `kind` is not the column's, and `JC_ERROR_LIMIT` if `capacity` is too small.
//! A column of `JC_BOOL`, `JC_INT`, `JC_FLOAT`, `JC_V2` or `JC_V3` is an array of `bool`, `int64_t`, `double`,
//! `jc_vec2` or `jc_vec3`.

use std::ffi::{c_char, c_void};
use std::ptr::from_ref;

use jc_runtime::{Error, ErrorKind, Frame, FrameRows, Result, V2, V3, Viewer};

use crate::components::{jc_bounds, jc_shape};
use crate::gate::{free, guard};
use crate::pointer::{Out, check_array, null, offer, output, text};
use crate::status::jc_status;
use crate::value::{JC_BOOL, JC_FLOAT, JC_INT, JC_V2, JC_V3, jc_kind};

/// Reads a scene's frames. It belongs to one thread at a time, such as the one that an engine has to render on.
pub struct jc_viewer(pub(crate) Viewer);

/// A frame, at a moment. It and all that comes from it are valid until its viewer reads again or is freed, or until the
/// callback that was given it returns.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_sight {
    /// The library's own.
    pub frame: *const c_void,
    /// How many steps the scene had run.
    pub step: u64,
    /// The main timer's `now`.
    pub time: f64,
    /// Where to interpolate, from 0 for the previous step to 1 for this one: the part of a step that has passed since.
    /// A controller's is 1. The host may change it.
    pub alpha: f64,
}

/// A row that a view can see.
#[repr(C)]
pub struct jc_visible {
    /// Its index in the ids and the columns.
    pub row: u64,
    /// Where it is at the sight's `alpha`.
    pub bounds: jc_bounds,
    /// How far it is from the shape's middle or eye.
    pub distance: f32,
    /// The family's level of detail at that distance.
    pub detail: u32,
}

impl jc_sight {
    pub(crate) fn of(frame: &Frame, alpha: f32) -> Self {
        Self { frame: from_ref(frame).cast(), step: frame.step(), time: frame.time(), alpha: alpha.into() }
    }
}

unsafe fn with_rows(
    sight: *const jc_sight,
    family: *const c_char,
    body: impl FnOnce(&FrameRows, f32) -> Result<()>,
) -> jc_status {
    guard(|| {
        let sight = sight.as_ref().ok_or_else(|| null("sight"))?;
        let frame = sight.frame.cast::<Frame>().as_ref().ok_or_else(|| null("frame"))?;
        body(frame.rows(text(family, "family")?)?, sight.alpha as f32)
    })
}

/// Runs `$body` with `$type` as what a column of `$kind` holds.
macro_rules! for_kind {
    ($kind:expr, $type:ident => $body:expr) => {
        for_kind!($kind, $type, $body, JC_BOOL bool, JC_INT i64, JC_FLOAT f64, JC_V2 V2, JC_V3 V3)
    };
    ($kind:expr, $type:ident, $body:expr, $($known:ident $rust:ty),*) => {
        match $kind {
            $($known => {
                type $type = $rust;
                $body
            })*
            _ => Err(Error::new(ErrorKind::WrongKind, "no column has this kind")),
        }
    };
}

unsafe fn write_all<T>(out: *mut T, capacity: usize, count: usize, items: impl Iterator<Item = T>) -> Result<()> {
    check_array(out.cast_const(), capacity, "out")?;
    if count > capacity {
        return Err(Error::new(ErrorKind::Limit, "`capacity` is too small"));
    }
    items.enumerate().for_each(|(index, item)| out.add(index).write(item));
    Ok(())
}

/// Gives the latest frame. Once the scene has stopped or is gone, that is its last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_viewer_read(viewer: *mut jc_viewer, out: *mut jc_sight) -> jc_status {
    guard(|| {
        let viewer = viewer.as_mut().ok_or_else(|| null("viewer"))?;
        output(out, || {
            let (frame, alpha) = viewer.0.read();
            Ok(jc_sight::of(frame, alpha))
        })
    })
}

/// Frees a viewer, before or after its scene. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_viewer_free(viewer: *mut jc_viewer) {
    free(viewer);
}

/// A family's rows: how many, their lasting ids in rising order, and for each the three numbers of the cube that its
/// middle is in. `ids` and `cubes` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sight_rows(
    sight: *const jc_sight,
    family: *const c_char,
    ids: *mut *const i64,
    cubes: *mut *const i32,
    count: *mut usize,
) -> jc_status {
    with_rows(sight, family, |rows, _| {
        Out::new(count, "count")?.set(rows.ids().len());
        offer(ids, rows.ids().as_ptr());
        offer(cubes, rows.cubes().as_flattened().as_ptr());
        Ok(())
    })
}

/// A column, by its place among those published, a step earlier and now. Either output may be null.
/// A row that is new has its current value in both, as all have after a load or a rollback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sight_column(
    sight: *const jc_sight,
    family: *const c_char,
    column: usize,
    kind: jc_kind,
    previous: *mut *const c_void,
    current: *mut *const c_void,
) -> jc_status {
    with_rows(sight, family, |rows, _| {
        for_kind!(kind, Item => {
            offer(previous, rows.previous::<Item>(column)?.as_ptr().cast());
            rows.current::<Item>(column).map(|values| offer(current, values.as_ptr().cast()))
        })
    })
}

/// Fills `out`, which has room for `capacity` items, with a column at the sight's `alpha`. Bools and ints are the
/// current ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sight_interpolate(
    sight: *const jc_sight,
    family: *const c_char,
    column: usize,
    kind: jc_kind,
    out: *mut c_void,
    capacity: usize,
) -> jc_status {
    with_rows(sight, family, |rows, alpha| {
        for_kind!(kind, Item => {
            write_all(out.cast(), capacity, rows.ids().len(), rows.interpolate::<Item>(column, alpha)?)
        })
    })
}

/// Fills `out` with the rows that touch `shape` at the sight's `alpha`, in order, and gives how many. `capacity` has to
/// be at least the number of all the family's rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_sight_visible(
    sight: *const jc_sight,
    family: *const c_char,
    shape: *const jc_shape,
    out: *mut jc_visible,
    capacity: usize,
    count: *mut usize,
) -> jc_status {
    with_rows(sight, family, |rows, alpha| {
        let shape = shape.as_ref().ok_or_else(|| null("shape"))?.convert()?;
        let (count, mut seen) = (Out::new(count, "count")?, 0);
        let visible = rows.visible(&shape, alpha).inspect(|_| seen += 1).map(|visible| jc_visible {
            row: visible.row as u64,
            bounds: visible.bounds.into(),
            distance: visible.distance,
            detail: visible.detail,
        });
        write_all(out, capacity, rows.ids().len(), visible).map(|()| count.set(seen))
    })
}
