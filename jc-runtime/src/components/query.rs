//! Reading and writing chosen members of all the started components of a family.

use jc_core::{Error, ErrorKind, Handle, Intent, NodeId, Path, Result, Route, Start, Step, Tree, V3, Value};
use jc_scene::{Bounds, Row};

use crate::{FromValue, IntoValue, World};

/// A family, and paths from each of its components: the columns. [`World::run_query`] selects its rows.
///
/// ```
/// # use jc_runtime::{Source, V2, World};
/// # let mut world = World::new();
/// let main = r#"{ "hero": { "hp": 9, "look": { "=": "component sprite", "pos": "=v2 1 2" } } }"#;
/// world.mount(Source::texts([("main.json", main)]))?;
/// world.start_game("main")?;
///
/// let mut query = world.query("sprite", &["pos", "&/&/hp"])?;
/// let mut positions = vec![V2::default(); world.run_query(&mut query)?];
/// world.read_column(&query, 0, &mut positions)?;
/// assert_eq!(positions, [V2 { x: 1.0, y: 2.0 }]);
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Query {
    world: u64,
    family: String,
    columns: Vec<Path>,
    only_awake: bool,
    /// What the rows were selected at.
    stamp: Option<(u64, u64)>,
    rows: Vec<Row>,
    /// The parts of the rows, each by itself.
    ids: Vec<i64>,
    nodes: Vec<NodeId>,
    components: Vec<Handle>,
    /// The ids and the values, row by row, that [`World::query_changes`] last saw.
    seen: (Vec<i64>, Vec<Value>),
}

/// How a query's rows differ from those of the time before.
///
/// ```
/// # use jc_runtime::{RowChanges, World};
/// # let mut world = World::new();
/// let main = r#"{ "a": { "=": "component lamp", "lit": false }, "b": { "=": "component lamp", "lit": false } }"#;
/// let game = world.start_json(main)?;
/// let mut query = world.query("lamp", &["lit"])?;
/// assert_eq!(world.query_changes(&mut query)?.added, [0, 1]);
/// let id_of_a = query.ids()[0];
/// world.delete(game, "a")?;
/// world.set(game, "b/lit", true)?;
/// let RowChanges { changed, removed, .. } = world.query_changes(&mut query)?;
/// assert_eq!((changed, removed), (vec![0], vec![id_of_a]));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RowChanges {
    /// The rows that were not there.
    pub added: Vec<usize>,
    /// The rows with another value in any column.
    pub changed: Vec<usize>,
    /// The lasting ids that have no row any more.
    pub removed: Vec<i64>,
}

impl std::fmt::Debug for Query {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Query").field("family", &self.family).field("rows", &self.ids.len()).finish_non_exhaustive()
    }
}

impl Query {
    /// The same query, without the components that are asleep or disabled when it is run.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "a": { "=": "component lamp" }, "b": { "=": "component lamp" } }"#)?;
    /// let a = world.handle(game, "a")?;
    /// world.set_enabled(a, false)?;
    /// let mut query = world.query("lamp", &[])?.only_awake();
    /// assert_eq!(world.run_query(&mut query)?, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[must_use]
    pub fn only_awake(self) -> Self {
        Self { only_awake: true, ..self }
    }

    /// The lasting id of each row's component, in rising order.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "lamp": { "=": "component lamp" } }"#)?;
    /// let mut query = world.query("lamp", &[])?;
    /// world.run_query(&mut query)?;
    /// assert_eq!(world.by_id(query.ids()[0]), Some(world.handle(game, "lamp")?));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn ids(&self) -> &[i64] {
        &self.ids
    }

    /// Each row's component.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "lamp": { "=": "component lamp" } }"#)?;
    /// let mut query = world.query("lamp", &[])?;
    /// world.run_query(&mut query)?;
    /// assert_eq!(query.components(), [world.handle(game, "lamp")?]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn components(&self) -> &[Handle] {
        &self.components
    }

    fn check(&self, world: &jc_core::World, len: usize) -> Result<()> {
        if self.world != world.tag() || self.stamp.is_none_or(|(era, _)| era != jc_scene::era(world)) {
            return Err(Error::new(ErrorKind::Stale, "the query has not been run on this game")
                .with_help("run it again after a load, a reload or a rollback"));
        }
        let too_few =
            || Error::new(ErrorKind::Invalid, format!("the query has {} rows, and the array {len}", self.rows.len()));
        if len < self.rows.len() { Err(too_few()) } else { Ok(()) }
    }

    fn column(&self, column: usize) -> Result<&Path> {
        self.columns
            .get(column)
            .ok_or_else(|| Error::new(ErrorKind::NotFound, format!("the query has no column {column}")))
    }
}

fn refill<T>(parts: &mut Vec<T>, rows: &[Row], part: impl Fn(&Row) -> T) {
    parts.clear();
    parts.extend(rows.iter().map(part));
}

#[cold]
fn in_row(world: &jc_core::World, row: Row, path: &Path, error: Error) -> Error {
    match world.tree.is_alive(row.node) {
        true => error.with_prefix(&format!("`{path}` of {}: ", world.tree.describe(row.node))),
        false => Error::new(ErrorKind::Stale, "a component has been removed since the query was run"),
    }
}

/// Reads from `first` on, for as long as values are plain and where they were expected. Returns where it stopped.
#[inline(always)]
fn read_plain<T: FromValue>(
    tree: &Tree,
    nodes: &[NodeId],
    first: usize,
    steps: &[Step],
    each: &mut impl FnMut(usize, T),
) -> usize {
    let mut take = |index, val| T::from_plain(val).map(|value| each(index, value)).is_some();
    match steps {
        [only] => tree.gather(nodes, first, only.key, take),
        _ => {
            let peek = |node: &NodeId| tree.is_alive(*node).then(|| tree.peek(*node, steps)).flatten();
            first
                + (first..)
                    .zip(nodes[first..].iter().map_while(peek))
                    .take_while(|(index, val)| take(*index, *val))
                    .count()
        }
    }
}

impl World {
    /// A query of the started components of `family`. A column is a path from the component: `&/&/hp` is its owner's `hp`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "hero": { "hp": 9, "bar": { "=": "component bar", "width": 40 } } }"#)?;
    /// let (mut query, mut hp) = (world.query("bar", &["width", "&/&/hp"])?, [0]);
    /// world.run_query(&mut query)?;
    /// world.read_column(&query, 1, &mut hp)?;
    /// assert_eq!(hp, [9]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn query(&mut self, family: &str, columns: &[&str]) -> Result<Query> {
        let (columns, (rows, ids, nodes, components, seen)) =
            (columns.iter().map(|path| Path::new(path)).collect::<Result<_>>()?, Default::default());
        Ok(Query {
            world: self.0.tag(),
            family: family.to_owned(),
            columns,
            only_awake: false,
            stamp: None,
            rows,
            ids,
            nodes,
            components,
            seen,
        })
    }

    /// Selects the rows, and returns how many there are. While a family gains and loses nothing, this takes no time.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "a": { "=": "component lamp" }, "b": { "=": "component lamp" } }"#)?;
    /// let mut query = world.query("lamp", &[])?;
    /// assert_eq!(world.run_query(&mut query)?, 2);
    /// world.delete(game, "a")?;
    /// assert_eq!(world.run_query(&mut query)?, 1);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn run_query(&mut self, query: &mut Query) -> Result<usize> {
        if query.world != self.0.tag() {
            return Err(Error::new(ErrorKind::Stale, "the query is of another world"));
        }
        let (rows, stamp) = jc_scene::rows(&mut self.0, &query.family);
        if query.stamp.replace(stamp) != Some(stamp) || query.only_awake {
            match query.only_awake {
                true => jc_scene::awake(&mut self.0, &query.family, &mut query.rows),
                false => rows.clone_into(&mut query.rows),
            }
            refill(&mut query.ids, &query.rows, |row| row.id);
            refill(&mut query.nodes, &query.rows, |row| row.node);
            refill(&mut query.components, &query.rows, |row| row.handle);
        }
        Ok(query.rows.len())
    }

    /// Gives `each` the number and the value of each row in a column. It only looks, and no lazy copy is made real.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "a": { "=": "component load", "kg": 3 }, "b": { "=": "component load", "kg": 4 } }"#)?;
    /// let (mut query, mut total) = (world.query("load", &["kg"])?, 0.0);
    /// world.run_query(&mut query)?;
    /// world.for_each_in_column(&query, 0, |_row, kg: f64| total += kg)?;
    /// assert_eq!(total, 7.0);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[inline]
    pub fn for_each_in_column<T: FromValue>(
        &mut self,
        query: &Query,
        column: usize,
        mut each: impl FnMut(usize, T),
    ) -> Result<()> {
        query.check(&self.0, usize::MAX)?;
        let (world, path, mut next) = (&mut self.0, query.column(column)?, 0);
        let route = Route::from(path);
        loop {
            if route.start == Start::Up(0) {
                next = read_plain(&world.tree, &query.nodes, next, route.steps, &mut each);
            }
            let Some(&row) = query.rows.get(next) else { break };
            let gone = || Error::new(ErrorKind::Stale, "");
            let val = world.tree.is_alive(row.node).then(|| world.tree.read(row.node.into(), route, Intent::Look));
            let value = val.unwrap_or_else(|| Err(gone())).and_then(|val| T::from_tree(world, val));
            each(next, value.map_err(|error| in_row(world, row, path, error))?);
            next += 1;
        }
        world.tidy();
        Ok(())
    }

    /// Fills the beginning of `values` with a column. If it fails, the rows before the faulty one have been filled.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// world.start_json(r#"{ "a": { "=": "component load", "kg": 3 }, "b": { "=": "component load", "kg": 4 } }"#)?;
    /// let mut query = world.query("load", &["kg"])?;
    /// let mut weights = vec![0.0_f32; world.run_query(&mut query)?];
    /// world.read_column(&query, 0, &mut weights)?;
    /// assert_eq!(weights, [3.0, 4.0]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    #[inline]
    pub fn read_column<T: FromValue>(&mut self, query: &Query, column: usize, values: &mut [T]) -> Result<()> {
        query.check(&self.0, values.len())?;
        self.for_each_in_column(query, column, |row, value| values[row] = value)
    }

    /// Fills the beginning of `bounds` with where each row's component is, as its family's cubes say. Nowhere is NaN.
    ///
    /// ```
    /// # use jc_runtime::{Bounds, V3, World};
    /// # let mut world = World::new();
    /// let main = r#"{ "transform": { "=": "transform", "pos": "=v3 1 2 3" }, "look": { "=": "component mesh" } }"#;
    /// world.start_json(main)?;
    /// let mut query = world.query("mesh", &[])?;
    /// let mut bounds = vec![Bounds::default(); world.run_query(&mut query)?];
    /// world.read_bounds(&query, &mut bounds)?;
    /// assert_eq!(bounds[0].center, V3::new(1.0, 2.0, 3.0));
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn read_bounds(&mut self, query: &Query, bounds: &mut [Bounds]) -> Result<()> {
        query.check(&self.0, bounds.len())?;
        let nowhere = Bounds { center: V3 { x: f32::NAN, y: f32::NAN, z: f32::NAN }, extent: V3::default() };
        jc_scene::places(&mut self.0, &query.family, &query.rows, |row, place| bounds[row] = place.unwrap_or(nowhere));
        Ok(())
    }

    /// Writes one of `values` to each row of a column, as [`World::set`] would. A component that has been removed is
    /// passed over. If it fails, the rows before the faulty one have been written.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let main = r#"{ "a": { "=": "component body", "y": 0 }, "b": { "=": "component body", "y": 0 } }"#;
    /// let game = world.start_json(main)?;
    /// let mut query = world.query("body", &["y"])?;
    /// world.run_query(&mut query)?;
    /// world.write_column(&query, 0, [1.5, 2.5])?;
    /// assert_eq!(world.get::<f64>(game, "b/y")?, 2.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn write_column<T: IntoValue>(
        &mut self,
        query: &Query,
        column: usize,
        values: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    ) -> Result<()> {
        let (values, path) = (values.into_iter(), query.column(column)?);
        query.check(&self.0, values.len())?;
        for (row, value) in query.rows.iter().zip(values.map(T::into_value)) {
            let (route, is_plain) = (Route::from(path), !self.is_taped() && self.0.tree.is_alive(row.node));
            let plain = value.to_inert().filter(|_| is_plain && route.start == Start::Up(0));
            if !plain.is_some_and(|val| self.0.tree.hot().poke(row.node, route.steps, val))
                && self.0.tree.is_alive(row.node)
            {
                self.set(row.handle, path, value).map_err(|error| in_row(&self.0, *row, path, error))?;
            }
        }
        Ok(())
    }

    /// Runs the query, and says what has changed since this was last called for it: called once a frame, since the last
    /// frame. It compares values, so it sees through a rollback or a load, and a write of the same value is no change.
    ///
    /// ```
    /// # use jc_runtime::{RowChanges, World};
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "lamp": { "=": "component lamp", "lit": false } }"#)?;
    /// let mut query = world.query("lamp", &["lit"])?;
    /// assert_eq!(world.query_changes(&mut query)?.added, [0]);
    /// assert_eq!(world.query_changes(&mut query)?, RowChanges::default());
    /// world.set(game, "lamp/lit", true)?;
    /// assert_eq!(world.query_changes(&mut query)?.changed, [0]);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn query_changes(&mut self, query: &mut Query) -> Result<RowChanges> {
        let (rows, width, mut changes) = (self.run_query(query)?, query.columns.len(), RowChanges::default());
        let mut values = vec![Value::Null; rows * width];
        for column in 0..width {
            self.for_each_in_column(query, column, |row, value| values[row * width + column] = value)?;
        }
        // A NaN is not equal to itself, and has not changed for that.
        #[allow(clippy::eq_op)]
        let is_same =
            |(old, new): (&Value, &Value)| old == new || old != old && format!("{old:?}") == format!("{new:?}");
        let (ids, before) = &query.seen;
        let mut old = ids.iter().enumerate().peekable();
        for (row, id) in query.ids.iter().enumerate() {
            changes.removed.extend(std::iter::from_fn(|| old.next_if(|(_, old)| *old < id)).map(|(_, old)| old));
            match old.next_if(|(_, old)| *old == id) {
                Some((was, _)) if before[was * width..][..width].iter().zip(&values[row * width..]).all(is_same) => {}
                Some(_) => changes.changed.push(row),
                None => changes.added.push(row),
            }
        }
        changes.removed.extend(old.map(|(_, old)| old));
        query.seen = (query.ids.clone(), values);
        Ok(changes)
    }
}
