//! The inspector: requests in JSON that look into a running game, change it, and halt it. `docs/inspector.md` has them all.
//!
//! Changes go through the methods that a host uses, so they follow the same rules and are in a recording. Nothing here is
//! game state, and nothing that only looks may spend a step, run a script or give out a lasting id.

mod activity;
mod change;
mod history;
mod journal;
mod members;
mod pace;
mod place;
mod request;
mod search;
#[cfg_attr(any(not(feature = "inspector"), target_family = "wasm"), path = "server/absent.rs")]
mod server;
mod stopwatch;

use jc_core::{Happening, Result};

use self::history::History;
use self::journal::Journal;
use self::pace::Pace;
use self::server::Server;
use self::stopwatch::Stopwatch;
use crate::World;

/// For how many frames one request keeps on what slows the game, so that it ends by itself when a tool goes away.
const LEASE: u32 = 120;

#[derive(Default)]
pub(crate) struct Inspector {
    pace: Pace,
    history: History,
    journal: Journal,
    stopwatch: Stopwatch,
    server: Option<Server>,
}

fn onlooker(world: &mut jc_core::World, happening: Happening<'_>) {
    let world = World::wrap(world);
    match happening {
        Happening::Begins => world.inspector().stopwatch.begin(),
        Happening::ZoneEnds(kind, name) => world.inspector().stopwatch.end_zone(kind, name),
        Happening::MethodEnds(method) => world.inspector().stopwatch.end_method(method),
        Happening::Event(event, call) => journal::note_event(world, event, call),
        Happening::Message(error) => journal::note_message(world, error),
        Happening::Line(line) => journal::note_line(world, line),
    }
}

impl World {
    /// The inspector, which begins here if there is none.
    fn inspector(&mut self) -> &mut Inspector {
        self.0.onlooker = Some(onlooker);
        self.host().inspector.get_or_insert_default()
    }

    /// Answers a request of the inspector's, or a list of them: JSON in, and JSON out. This is for a host that carries them
    /// over a transport of its own. A request that fails has an `error` as its reply, as all do inside a callback.
    ///
    /// From the first request on, the world keeps a history to rewind to, recent events and the times of its frames, until
    /// [`World::stop_inspecting`]. That takes time and memory, but the game goes the same way.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// let game = world.start_json(r#"{ "gold": 5 }"#)?;
    /// world.inspect(r#"{ "op": "set", "path": "GAME/gold", "value": 99 }"#);
    /// assert_eq!(world.inspect(r#"{ "op": "get", "path": "GAME/gold" }"#), r#"{ "ok": 99 }"#);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn inspect(&mut self, request: impl AsRef<[u8]>) -> String {
        request::answer(self, request.as_ref()).to_line()
    }

    /// Serves the inspector's page on this `port` of the loopback interface, or on any free one for 0. Returns the address to
    /// open, which has a secret token in it. Whoever has that can change the game.
    ///
    /// Requests are answered at the start of each frame, so nothing else is needed. The server runs on a thread of its own,
    /// which never touches the world. It replaces an earlier one, and needs the Cargo feature `inspector`.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// match world.serve_inspector(0) {
    ///     Ok(address) => assert!(address.starts_with("http://127.0.0.1:")),
    ///     Err(error) => assert_eq!(error.help(), Some("turn on the Cargo feature `inspector`")),
    /// }
    /// ```
    pub fn serve_inspector(&mut self, port: u16) -> Result<String> {
        // The earlier one may have the port.
        self.host().inspector.iter_mut().for_each(|inspector| inspector.server = None);
        let (server, address) = Server::open(port)?;
        self.inspector().server = Some(server);
        Ok(address)
    }

    /// Closes the inspector's server, frees its history, and lets a game that it has halted go on.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// world.inspect(r#"{ "op": "pause" }"#);
    /// world.stop_inspecting();
    /// world.frame(0.5)?;
    /// assert_eq!(world.now(game)?, 0.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn stop_inspecting(&mut self) {
        self.0.time_methods(false);
        jc_events::show_all_calls(&mut self.0, false);
        (self.0.onlooker, self.host().inspector) = (None, None);
    }

    /// Whether the inspector has paused the game, so that the last frame did nothing. A host that has a simulation of its
    /// own skips that too, and goes on calling [`World::frame`] and drawing.
    ///
    /// ```
    /// # use jc_runtime::World;
    /// # let mut world = World::new();
    /// # let game = world.start_json("{}")?;
    /// world.inspect(r#"{ "op": "step" }"#);
    /// world.frame(0.5)?;
    /// assert!(!world.is_halted());
    /// world.frame(0.5)?;
    /// assert!(world.is_halted());
    /// assert_eq!(world.now(game)?, 0.5);
    /// # Ok::<(), jc_runtime::Error>(())
    /// ```
    pub fn is_halted(&self) -> bool {
        let inspector = &self.0.layers.get::<crate::world::HostData>().inspector;
        inspector.as_ref().is_some_and(|inspector| inspector.pace.is_halted)
    }

    /// Answers the requests that have come to the server, and then runs `frame`, unless the game is paused.
    #[cold]
    pub(crate) fn inspected_frame(&mut self, frame: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let asked = self.inspector().server.as_mut().map(Server::take_requests).unwrap_or_default();
        asked.into_iter().for_each(|asked| asked.answer(|request| self.inspect(request)));
        // A method that was called may have had the host end the inspection.
        let Some(inspector) = &mut self.host().inspector else { return frame(self) };
        if !inspector.pace.lets_frame_run() {
            return Ok(());
        }
        history::before_frame(self);
        journal::before_frame(self);
        stopwatch::before_frame(self);
        let result = frame(self);
        if self.host().inspector.is_some() {
            stopwatch::after_frame(self);
        }
        result
    }

    /// How many frames the game has run: those that a rollback undid do not count.
    fn frame_number(&mut self) -> u64 {
        self.host().frames.number()
    }
}
