//! `run --realtime`: the game loop, until the frames are done or the user interrupts it.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use clap::CommandFactory;
use jc_runtime::{Error, ErrorKind, Game, LoopOptions, Result, World};

use crate::arguments::{Arguments, Run};

/// The longest `--dt`, in seconds. An interrupt is noticed only between frames.
const LONGEST_FRAME: f64 = 10.0;

/// What a shell reports for a program that Ctrl-C has killed.
const KILLED: i32 = 130;

/// Whether the user has asked for the run to end.
pub struct Interrupt(Arc<AtomicBool>);

/// What has to come before the game starts, so that neither an edit nor an interrupt is missed.
pub fn prepare(world: &mut World, run: &Run) -> Result<Interrupt> {
    if !(1e-6..=LONGEST_FRAME).contains(&run.dt) {
        let message = format!("with --realtime, --dt has to be from a microsecond to {LONGEST_FRAME} seconds");
        Arguments::command().error(clap::error::ErrorKind::ValueValidation, message).exit();
    }
    if run.watch {
        world.watch(true)?;
        let root = world.root();
        world.connect(root, "reloaded", |_, _, (file,): (String,)| {
            // There is nowhere left to say that this failed.
            let _ = writeln!(io::stderr(), "reloaded {file}");
            Ok(())
        })?;
    }
    if let Some(port) = run.inspect {
        let _ = writeln!(io::stderr(), "inspector at {}", world.serve_inspector(port)?);
    }
    let interrupt = Arc::new(AtomicBool::new(false));
    let seen = interrupt.clone();
    // A second one is for a game that does not get to the end of its frame.
    ctrlc::set_handler(move || {
        if seen.swap(true, Ordering::Relaxed) {
            std::process::exit(KILLED);
        }
    })
    .map_err(|why| Error::new(ErrorKind::Io, format!("cannot listen for an interrupt: {why}")))?;
    Ok(Interrupt(interrupt))
}

struct Countdown {
    frames: Option<u64>,
    interrupt: Interrupt,
}

impl Game for Countdown {
    fn pump(&mut self, _: &mut World) -> Result<bool> {
        Ok(self.frames != Some(0) && !self.interrupt.0.load(Ordering::Relaxed))
    }

    fn update(&mut self, _: &mut World, _: f64) -> Result<()> {
        self.frames = self.frames.map(|frames| frames.saturating_sub(1));
        Ok(())
    }
}

pub fn run(world: &mut World, run: &Run, interrupt: Interrupt) -> Result<()> {
    let (mut options, period) = (LoopOptions::default(), std::time::Duration::from_secs_f64(run.dt));
    options.frame_rate = Some(1.0 / run.dt);
    // The bounds on a frame's time must not keep a frame that is on time from having its own.
    (options.min_frame, options.max_frame) = (options.min_frame.min(period), options.max_frame.max(2 * period));
    world.run_loop(&options, &mut Countdown { frames: run.frames, interrupt })
}
