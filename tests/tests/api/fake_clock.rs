//! A clock that moves only when it is told to, and a task whose slices take time on it.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use jc_runtime::{Clock, Handle, Template, World};

use crate::game_with;

pub const MS: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Readings {
    pub now: Duration,
    pub reads: usize,
    pub sleeps: Vec<Duration>,
    /// How much longer than was asked each sleep takes.
    pub oversleep: Duration,
}

#[derive(Clone, Default)]
pub struct FakeClock(Arc<Mutex<Readings>>);

impl FakeClock {
    pub fn with<T>(&self, then: impl FnOnce(&mut Readings) -> T) -> T {
        then(&mut self.0.lock().unwrap())
    }

    pub fn pass(&self, time: Duration) {
        self.with(|clock| clock.now += time);
    }

    /// How long `work` takes.
    pub fn time(&self, work: impl FnOnce()) -> Duration {
        let start = self.with(|clock| clock.now);
        work();
        self.with(|clock| clock.now - start)
    }

    /// A game on this clock. `"=busy SLICES MICROS"` is a task that takes so long, and so is the word `work`.
    pub fn game(&self, main: &str) -> (World, Handle) {
        let (for_task, for_word) = (self.clone(), self.clone());
        let slice = move |world: &mut World, task, ()| {
            let [left, micros] = ["left", "micros"].map(|name| world.get::<i64>(task, name).unwrap());
            for_task.pass(Duration::from_micros(micros as u64));
            world.set(task, "left", left - 1).map(|()| left == 1)
        };
        game_with(main, |world| {
            world.set_clock(self.clone());
            world.register_word("work", move |_, _, (micros,): (i64,)| {
                for_word.pass(Duration::from_micros(micros as u64));
                Ok(())
            })?;
            world.register_template(
                "busy",
                Template::task().parameter("left").parameter("micros").method("slice", slice),
            )
        })
    }
}

impl Clock for FakeClock {
    fn now(&mut self) -> Duration {
        self.with(|clock| {
            clock.reads += 1;
            clock.now
        })
    }

    fn sleep(&mut self, time: Duration) {
        self.with(|clock| {
            clock.sleeps.push(time);
            clock.now += time + clock.oversleep;
        });
    }
}
