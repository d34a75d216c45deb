//! One step of a scene: commands, the world's frame, and publishing. It is the same code on any thread.

use std::sync::Arc;

use jc_core::{Error, ErrorKind, Key, Kind, Result};
use jc_scene::threads::{Exchange, Order, Phase, Publisher, Queue, Table, Values};

use crate::{Bounds, Cubes, Query, World};

pub(super) type Hook = Box<dyn FnMut(&mut World, u64) -> Result<()> + Send>;

struct Family {
    name: String,
    query: Query,
}

pub(super) struct Model {
    pub world: World,
    pub hooks: Vec<Hook>,
    families: Vec<Family>,
    publisher: Publisher,
    orders: Vec<Order>,
    steps: u64,
    /// The main timer's time, as the last frame of the world left it. Only a load or a rollback gives it another.
    time: f64,
}

impl Model {
    pub fn new(world: World, exchange: Arc<Exchange>) -> Self {
        let publisher = Publisher::new(exchange);
        Self { world, hooks: Vec::new(), families: Vec::new(), publisher, orders: Vec::new(), steps: 0, time: 0.0 }
    }

    pub fn add_family(&mut self, name: &str, columns: &[(&str, Kind)]) -> Result<()> {
        if self.families.iter().any(|family| family.name == name) {
            return Err(Error::new(ErrorKind::Invalid, format!("the family `{name}` is published already")));
        }
        let column = |(path, kind): &(&str, Kind)| {
            Values::new(*kind).map_err(|error| error.with_prefix(&format!("cannot publish `{path}` of `{name}`: ")))
        };
        let values = columns.iter().map(column).collect::<Result<_>>()?;
        let query = self.world.query(name, &columns.iter().map(|(path, _)| *path).collect::<Vec<_>>())?;
        self.families.push(Family { name: name.to_owned(), query });
        self.publisher.add_family(name, values);
        self.publish(Phase::At(1.0), false).inspect_err(|_| {
            self.families.pop();
            self.publisher.remove_family();
        })
    }

    pub fn step(&mut self, queue: &Queue, seconds: f64, phase: Phase) -> Result<()> {
        let follows = self.now()? == self.time;
        self.steps += 1;
        queue.take(self.steps, &mut self.orders);
        if self.world.is_replaying() {
            // The recording has the commands of its own run.
            self.orders.clear();
            self.world.replay_frame()?;
        } else {
            self.orders.drain(..).for_each(|order| obey(&mut self.world, order));
            self.world.frame(seconds)?;
        }
        self.time = self.now()?;
        self.hooks.iter_mut().try_for_each(|hook| hook(&mut self.world, self.steps))?;
        self.publish(phase, follows)
    }

    /// Publishes a game that the host has loaded or rolled back, so that views need not wait for a step to see it.
    pub fn show_jump(&mut self) -> Result<()> {
        if self.now()? == self.time { Ok(()) } else { self.publish(Phase::At(1.0), false) }
    }

    fn now(&mut self) -> Result<f64> {
        let root = self.world.root();
        self.world.get(root, const { [Key::new("TIME"), Key::new("now")] })
    }

    fn publish(&mut self, phase: Phase, follows: bool) -> Result<()> {
        let time = self.now()?;
        self.publisher.publish(
            (self.steps, time),
            phase,
            follows && time == self.time,
            |index, ids, table, grid| {
                let family = &mut self.families[index];
                fill(&mut self.world, family, ids, table, grid)
                    .map_err(|error| error.with_prefix(&format!("cannot publish `{}`: ", family.name)))
            },
        )?;
        self.time = time;
        Ok(())
    }
}

fn obey(world: &mut World, order: Order) {
    let result = match order {
        Order::Input(name, value) => world.input(&name, value).map(drop),
        Order::ReleaseInputs => world.release_inputs(),
        Order::Call(call) => {
            let from = call.from.unwrap_or_else(|| world.root());
            world.call(from, &call.path, call.arguments).map(drop)
        }
        Order::CallId(id, path, arguments) => {
            world.by_id(id).map_or(Ok(()), |from| world.call(from, &path, arguments).map(drop))
        }
    };
    if let Err(error) = result {
        world.0.report(error);
    }
}

fn fill(world: &mut World, family: &mut Family, ids: &mut Vec<i64>, table: &mut Table, grid: &mut Cubes) -> Result<()> {
    let query = &mut family.query;
    let rows = world.run_query(query)?;
    ids.clear();
    ids.extend_from_slice(query.ids());
    table.bounds.resize(rows, Bounds::default());
    world.read_bounds(query, &mut table.bounds)?;
    for (column, values) in table.columns.iter_mut().enumerate() {
        macro_rules! read {
            ($($kind:ident),*) => {
                match values {
                    $(Values::$kind(values) => {
                        values.resize(rows, Default::default());
                        world.read_column(query, column, values)?;
                    })*
                }
            };
        }
        read!(Bool, Int, Float, V2, V3);
    }
    jc_scene::copy_cubes(&mut world.0, &family.name, grid);
    Ok(())
}
