//! The host that the targets share: a world with small limits and a few names of its own, and what it does to a game.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jc_runtime::{
    Budget, Error, ErrorKind, Handle, JsonOptions, Kind, LoadOptions, Options, Result, SaveHeader, World, native_type,
};

use super::files::Mount;

#[derive(Clone, Default)]
struct Tint {
    r: u8,
    g: u8,
}

/// Makes worlds, and hears their errors.
#[derive(Default)]
pub struct Host {
    is_cramped: Arc<AtomicBool>,
}

/// Renders `error`, which has its place looked up, and says whether it is about memory.
fn is_about_memory(error: &Error) -> bool {
    error.to_string().contains("memory passes")
}

impl Host {
    /// A world with the names that `tests/fixtures/recordings` needs.
    pub fn world(&self, mounts: &[Mount]) -> World {
        let mut options = Options::default();
        let limits = &mut options.limits;
        (limits.memory_bytes, limits.expansion, limits.steps) = (1 << 20, 5000, 3000);
        (limits.nesting, limits.chain, limits.call_depth) = (24, 16, 12);
        let (mut world, is_cramped) = (World::with_options(options).unwrap(), self.is_cramped.clone());
        world.on_log(move |error| _ = is_cramped.fetch_or(is_about_memory(error), Ordering::Relaxed));
        world.on_print(|_| {});
        world.set_task_budget(Budget::Steps(300));
        world.register_type(native_type!(Tint as "tint" { r, g })).unwrap();
        world.register_word("roll", |world, _, ()| Ok((world.random()? * 6.0) as i64)).unwrap();
        world.register_word("again", |world, this, ()| world.call(this, "deep", ()).map(drop)).unwrap();
        world.register_waiting_word("ask", true, |_, _, (), _| Ok(())).unwrap();
        mounts.iter().for_each(|mount| _ = self.heed(world.mount(mount.source())));
        world
    }

    /// Hears the error, if there is one.
    pub fn heed<T>(&self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| _ = self.is_cramped.fetch_or(is_about_memory(error), Ordering::Relaxed)).ok()
    }

    /// Whether a world has run out of memory. When that happens is not game state, so worlds may differ from then on.
    pub fn is_cramped(&self) -> bool {
        self.is_cramped.load(Ordering::Relaxed)
    }

    /// The result of what only a limit may stop.
    #[track_caller]
    pub fn expect<T>(&self, result: Result<T>, what: &str) -> Option<T> {
        if let Err(error) = &result {
            assert!(error.kind() == ErrorKind::Limit || self.is_cramped(), "{what}: {error}");
        }
        self.heed(result)
    }

    #[track_caller]
    pub fn assert_hash(&self, world: &mut World, hash: u64, what: &str) {
        let found = self.expect(world.hash(), what);
        assert!(found.is_none_or(|found| found == hash) || self.is_cramped(), "the hash differs {what}");
    }

    /// Runs frames that are short, empty and long, and answers what waits for the host.
    pub fn run(&self, world: &mut World) {
        for seconds in [0.02, 0.0, 0.6] {
            self.heed(world.frame(seconds));
        }
        for open in world.open_tickets() {
            self.heed(world.finish_ticket(open.ticket, 7));
        }
    }

    /// Starts the game, and calls its first few methods.
    pub fn start(&self, world: &mut World) -> Option<Handle> {
        let game = self.heed(world.start_game("main"))?;
        let mut names = self.heed(world.keys(game, ""))?;
        names.retain(|name| name != "init" && world.kind(game, name.as_str()) == Ok(Kind::Method));
        names.iter().take(4).for_each(|name| _ = self.heed(world.call(game, name.as_str(), (1,))));
        Some(game)
    }

    /// Looks at the game as tools do.
    pub fn look(&self, world: &mut World) {
        let root = world.root();
        self.heed(world.to_json(root, "", JsonOptions::default().keep_forms()));
        if let Some(game) = self.heed(world.handle(root, "GAME")) {
            self.heed(world.state_groups(game));
            for name in world.keys(game, "").unwrap_or_default().iter().take(4) {
                self.heed(world.explain(game, name.as_str()).map(|explanation| explanation.to_string()));
            }
        }
    }

    /// A new world that has loaded a save of `world`, which has to give the same game.
    pub fn twin(&self, world: &mut World, mounts: &[Mount]) -> Option<World> {
        let save = self.expect(world.save(&SaveHeader::default()), "saving")?;
        let mut twin = self.world(mounts);
        self.expect(twin.load(&save, LoadOptions::default()), "loading")?;
        self.assert_hash(&mut twin, self.expect(world.hash(), "hashing")?, "after a save and a load");
        Some(twin)
    }
}
