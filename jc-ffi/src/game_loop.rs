//! The game loop, and real time
//!
//! The loop's callbacks run between frames, so they may do all that the host can, through `world` or a pointer that it
//! stored, except free the world. Any status but `JC_OK` ends the loop.

use std::ffi::c_void;
use std::ptr::from_ref;

use jc_runtime::{Game, LoopOptions, Result, World};

use crate::callback::{User, ask, jc_destructor};
use crate::clock::duration;
use crate::gate::{Home, enter, jc_world};
use crate::pointer::{null, sized};
use crate::status::{invalid, jc_status};

/// A flag of `jc_loop`: have no frame rate and never sleep, for a `render` that waits for the display.
pub const JC_LOOP_UNPACED: u64 = 1;

/// Takes in the window's messages and the player's input. Setting `*quit` ends the loop, with no further frame.
pub type jc_loop_pump =
    Option<unsafe extern "C" fn(world: *mut jc_world, quit: *mut bool, user: *mut c_void) -> jc_status>;

/// Runs after the world's own frame, which was `seconds` long.
pub type jc_loop_update =
    Option<unsafe extern "C" fn(world: *mut jc_world, seconds: f64, user: *mut c_void) -> jc_status>;

/// Draws the world.
pub type jc_loop_render = Option<unsafe extern "C" fn(world: *mut jc_world, user: *mut c_void) -> jc_status>;

/// What the game loop calls, and how it keeps time. Zero in any field but `size` and `pump` is the default.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct jc_loop {
    /// `sizeof(jc_loop)`.
    pub size: usize,
    pub pump: jc_loop_pump,
    pub update: jc_loop_update,
    pub render: jc_loop_render,
    /// `JC_LOOP_UNPACED`, or 0.
    pub flags: u64,
    /// Frames a second: 60. An unpaced loop has none.
    pub frame_rate: f64,
    /// The least seconds that a frame gives the world, so that a coarse clock never stops it: 0.0001.
    pub min_frame: f64,
    /// The most, so that the game does not jump after a stall or a breakpoint: 0.1.
    pub max_frame: f64,
    /// The seconds that tasks get in each frame of an unpaced loop, which has no time to spare: 0.002.
    pub task_time: f64,
}

impl jc_loop {
    fn options(&self) -> Result<LoopOptions> {
        let mut options = LoopOptions::default();
        match (self.flags, self.frame_rate) {
            (0, 0.0) => {}
            (0, rate) => options.frame_rate = Some(rate),
            (JC_LOOP_UNPACED, 0.0) => options.frame_rate = None,
            (JC_LOOP_UNPACED, _) => return Err(invalid("a loop with JC_LOOP_UNPACED can have no `frame_rate`")),
            (flags, _) => return Err(invalid(format!("`flags` is {flags}, which has an unknown flag"))),
        }
        for (setting, seconds, what) in [
            (&mut options.min_frame, self.min_frame, "min_frame"),
            (&mut options.max_frame, self.max_frame, "max_frame"),
            (&mut options.task_time, self.task_time, "task_time"),
        ] {
            if seconds != 0.0 {
                *setting = duration(seconds, what)?;
            }
        }
        Ok(options)
    }
}

struct HostGame<'a> {
    pump: unsafe extern "C" fn(*mut jc_world, *mut bool, *mut c_void) -> jc_status,
    update: jc_loop_update,
    render: jc_loop_render,
    user: User,
    gate: &'a jc_world,
}

impl HostGame<'_> {
    unsafe fn call(
        &self,
        world: &mut World,
        callback: impl FnOnce(*mut jc_world, *mut c_void) -> jc_status,
    ) -> Result<()> {
        let gate = self.gate;
        ask(Home::of(gate), |_| gate.lend(world, || callback(from_ref(gate).cast_mut(), self.user.get()))).map(drop)
    }
}

impl Game for HostGame<'_> {
    fn pump(&mut self, world: &mut World) -> Result<bool> {
        // Another language's true may be any byte but zero.
        let mut quit = 0_u8;
        // SAFETY: the host vouches for its callback.
        unsafe { self.call(world, |gate, user| (self.pump)(gate, (&raw mut quit).cast(), user)) }.map(|()| quit == 0)
    }

    fn update(&mut self, world: &mut World, seconds: f64) -> Result<()> {
        // SAFETY: as above.
        self.update.map_or(Ok(()), |update| unsafe { self.call(world, |gate, user| update(gate, seconds, user)) })
    }

    fn render(&mut self, world: &mut World) -> Result<()> {
        // SAFETY: as above.
        self.render.map_or(Ok(()), |render| unsafe { self.call(world, |gate, user| render(gate, user)) })
    }
}

/// Runs frames until `pump` says to quit, for a host with no loop of its own. Each is `pump`, the world's frame,
/// `update` and `render`. Tasks then get the time until the next is due, whatever `jc_set_task_budget` says, and the
/// thread sleeps for the rest. A frame that is late is not made up for. `destructor` runs before this returns.
///
/// If a callback fails, so does this, with the message of the call that failed with that status inside it.
/// `JC_ERROR_INVALID` for an option out of range, and `JC_ERROR_BUSY` where `jc_frame` is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn jc_run_loop(
    world: *mut jc_world,
    game: *const jc_loop,
    user: *mut c_void,
    destructor: jc_destructor,
) -> jc_status {
    let user = User::new(user, destructor);
    enter(world, move |world, gate| {
        let game = sized(game, "game")?;
        let (pump, update, render) = (game.pump.ok_or_else(|| null("pump"))?, game.update, game.render);
        world.run_loop(&game.options()?, &mut HostGame { pump, update, render, user, gate })
    })
}
