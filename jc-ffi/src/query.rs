//! Queries
//!
//! A query is a family, and paths from each of its components: the columns. Running it selects the rows. After a load, a
//! reload or a rollback, reading or writing is `JC_ERROR_STALE` until it is run again.

use std::ffi::{c_char, c_void};

use jc_runtime::{Bounds, FromValue, IntoValue, Query, Result, RowChanges, V2, V3, World};

use crate::components::jc_bounds;
use crate::gate::{enter, free, jc_world};
use crate::pointer::{array, check_array, null, output, text};
use crate::status::{invalid, jc_status};
use crate::value::jc_handle;

/// Chosen members of all the started components of a family.
pub struct jc_query {
    query: Query,
    changes: RowChanges,
}

/// A flag of `jc_query_new`: leave out the components that are asleep or disabled.
pub const JC_ONLY_AWAKE: u32 = 1;

/// The C type of each item in an array of the host's.
pub type jc_format = u32;

/// `bool`.
pub const JC_AS_BOOL: jc_format = 1;
/// `int32_t`.
pub const JC_AS_I32: jc_format = 2;
/// `int64_t`.
pub const JC_AS_I64: jc_format = 3;
/// `float`.
pub const JC_AS_F32: jc_format = 4;
/// `double`.
pub const JC_AS_F64: jc_format = 5;
/// `jc_vec2`.
pub const JC_AS_V2: jc_format = 6;
/// `jc_vec3`.
pub const JC_AS_V3: jc_format = 7;

/// A query's rows, in rising order of id. It is valid until that query is next run.
#[repr(C)]
pub struct jc_rows {
    /// The lasting id of each row's component.
    pub ids: *const i64,
    pub components: *const jc_handle,
    pub count: usize,
}

/// How a query's rows differ from those of the time before. It is valid until the next `jc_query_changes` of that query.
#[repr(C)]
pub struct jc_row_changes {
    pub rows: jc_rows,
    /// The numbers of the rows that were not there, and of those with another value in any column.
    pub added: *const usize,
    pub added_count: usize,
    pub changed: *const usize,
    pub changed_count: usize,
    /// The lasting ids that have no row any more.
    pub removed: *const i64,
    pub removed_count: usize,
}

impl jc_query {
    fn rows(&self) -> jc_rows {
        // Both kinds of handle are one `u64`.
        let (ids, components) = (self.query.ids(), self.query.components().as_ptr().cast());
        jc_rows { ids: ids.as_ptr(), components, count: ids.len() }
    }
}

/// An array of the host's, whose items may be fields of larger ones.
struct Strided {
    data: *mut u8,
    stride: usize,
    count: usize,
}

impl Strided {
    /// The address of each item, for an array of `T` that has one for each row.
    fn items<T>(self, query: &Query) -> Result<impl Fn(usize) -> *mut T> {
        let (rows, stride) = (query.ids().len(), if self.stride == 0 { size_of::<T>() } else { self.stride });
        if self.count < rows || stride < size_of::<T>() {
            return Err(invalid(format!("the query has {rows} rows, and the array {} of {stride} bytes", self.count)));
        }
        check_array(self.data, rows.saturating_mul(stride), "data")?;
        Ok(move |row: usize| self.data.wrapping_add(row * stride).cast())
    }

    unsafe fn read<T: FromValue, C>(
        self,
        world: &mut World,
        query: &Query,
        column: usize,
        to_c: impl Fn(T) -> C,
    ) -> Result<()> {
        let item = self.items::<C>(query)?;
        world.for_each_in_column(query, column, move |row, value| item(row).write_unaligned(to_c(value)))
    }

    unsafe fn write<T: IntoValue, C>(
        self,
        world: &mut World,
        query: &Query,
        column: usize,
        from_c: impl Fn(C) -> T,
    ) -> Result<()> {
        let item = self.items::<C>(query)?;
        world.write_column(query, column, (0..query.ids().len()).map(|row| from_c(item(row).read_unaligned())))
    }
}

unsafe fn query_at<'a>(query: *const jc_query) -> Result<&'a Query> {
    query.as_ref().map(|query| &query.query).ok_or_else(|| null("query"))
}

fn no_format(format: jc_format) -> Result<()> {
    Err(invalid(format!("{format} is no format")))
}

/// Makes a query for this world, which the host frees with `jc_query_free`. `&/&/hp` is the `hp` of a component's owner.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_query_new(
    world: *mut jc_world,
    family: *const c_char,
    columns: *const *const c_char,
    count: usize,
    flags: u32,
    out: *mut *mut jc_query,
) -> jc_status {
    enter(world, |world, _| {
        output(out, || {
            let columns = array(columns, count, "columns")?.map(|column| text(column, "column"));
            let query = world.query(text(family, "family")?, &columns.collect::<Result<Vec<_>>>()?)?;
            let query = match flags {
                0 => query,
                JC_ONLY_AWAKE => query.only_awake(),
                _ => return Err(invalid("`flags` has one that this version of the library does not know")),
            };
            Ok(Box::into_raw(Box::new(jc_query { query, changes: RowChanges::default() })))
        })
    })
}

/// Frees a query that no call is using, before or after its world. Null is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_query_free(query: *mut jc_query) {
    free(query);
}

/// Selects the rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_query_run(world: *mut jc_world, query: *mut jc_query, out: *mut jc_rows) -> jc_status {
    enter(world, |world, _| {
        let query = query.as_mut().ok_or_else(|| null("query"))?;
        output(out, || world.run_query(&mut query.query).map(|_| query.rows()))
    })
}

/// Runs the query, and says what has changed since this was last called for it. It compares values, so it sees through a
/// rollback or a load, and a write of the same value is no change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_query_changes(
    world: *mut jc_world,
    query: *mut jc_query,
    out: *mut jc_row_changes,
) -> jc_status {
    enter(world, |world, _| {
        let query = query.as_mut().ok_or_else(|| null("query"))?;
        output(out, || {
            query.changes = world.query_changes(&mut query.query)?;
            let (rows, RowChanges { added, changed, removed, .. }) = (query.rows(), &query.changes);
            Ok(jc_row_changes {
                rows,
                added: added.as_ptr(),
                added_count: added.len(),
                changed: changed.as_ptr(),
                changed_count: changed.len(),
                removed: removed.as_ptr(),
                removed_count: removed.len(),
            })
        })
    })
}

/// Fills an array of `count` items, each `stride` bytes after the last, with a column. A `stride` of 0 is the item's size.
/// It only looks, and no lazy copy is made real. If it fails, the rows before the faulty one have been filled.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_query_read(
    world: *mut jc_world,
    query: *const jc_query,
    column: usize,
    format: jc_format,
    data: *mut c_void,
    stride: usize,
    count: usize,
) -> jc_status {
    enter(world, |world, _| {
        let (query, array) = (query_at(query)?, Strided { data: data.cast(), stride, count });
        match format {
            JC_AS_BOOL => array.read(world, query, column, |value: bool| value),
            JC_AS_I32 => array.read(world, query, column, |value: i32| value),
            JC_AS_I64 => array.read(world, query, column, |value: i64| value),
            JC_AS_F32 => array.read(world, query, column, |value: f32| value),
            JC_AS_F64 => array.read(world, query, column, |value: f64| value),
            JC_AS_V2 => array.read(world, query, column, |V2 { x, y }| [x, y]),
            JC_AS_V3 => array.read(world, query, column, |V3 { x, y, z }| [x, y, z]),
            _ => no_format(format),
        }
    })
}

/// Writes such an array to a column, as `jc_set` would. A component that has been removed is passed over. If it fails, the
/// rows before the faulty one have been written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_query_write(
    world: *mut jc_world,
    query: *const jc_query,
    column: usize,
    format: jc_format,
    data: *const c_void,
    stride: usize,
    count: usize,
) -> jc_status {
    enter(world, |world, _| {
        let (query, array) = (query_at(query)?, Strided { data: data.cast_mut().cast(), stride, count });
        match format {
            JC_AS_BOOL => array.write(world, query, column, |byte: u8| byte != 0),
            JC_AS_I32 => array.write(world, query, column, |value: i32| value),
            JC_AS_I64 => array.write(world, query, column, |value: i64| value),
            JC_AS_F32 => array.write(world, query, column, |value: f32| value),
            JC_AS_F64 => array.write(world, query, column, |value: f64| value),
            JC_AS_V2 => array.write(world, query, column, |[x, y]: [f32; 2]| V2 { x, y }),
            JC_AS_V3 => array.write(world, query, column, |[x, y, z]: [f32; 3]| V3 { x, y, z }),
            _ => no_format(format),
        }
    })
}

/// Fills an array of `count` with where each row's component is, as its family's cubes say. Nowhere is NaN.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_query_bounds(
    world: *mut jc_world,
    query: *const jc_query,
    out: *mut jc_bounds,
    count: usize,
) -> jc_status {
    enter(world, |world, _| {
        let query = query_at(query)?;
        let (item, mut all) =
            (Strided { data: out.cast(), stride: 0, count }.items(query)?, vec![Bounds::default(); query.ids().len()]);
        world.read_bounds(query, &mut all)?;
        all.into_iter().enumerate().for_each(|(row, bounds)| std::ptr::write(item(row), jc_bounds::from(bounds)));
        Ok(())
    })
}
