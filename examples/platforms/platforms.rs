//! Two small subsystems over the prototypes in `main.json`: one moves things along waypoints, and one plays sounds.

use jc_runtime::{Components, Handle, Result, Source, Subsystem, Template, V3, Value, View, Why, World};

/// It keeps nothing of its own: how far each has got is in members, and so is saved and rolled back.
struct Waypoints;

impl Subsystem for Waypoints {
    type Data = ();

    fn attach(&mut self, world: &mut View, mover: Handle, _: Why) -> Result<()> {
        world.get::<V3>(mover, "stops/0").map(drop)
    }

    fn update(&mut self, world: &mut World, movers: &mut Components<'_, ()>, seconds: f64) -> Result<()> {
        movers.awake().try_for_each(|(mover, ())| advance(world, mover, seconds))
    }
}

fn advance(world: &mut World, mover: Handle, seconds: f64) -> Result<()> {
    let (resting, next): (f64, usize) = (world.get(mover, "resting")?, world.get(mover, "next")?);
    if resting > 0.0 || !world.get(mover, "moving")? {
        return world.set(mover, "resting", (resting - seconds).max(0.0));
    }
    let (from, to): (V3, V3) = (world.get(mover, "&/&/transform/pos")?, world.get(mover, format!("stops/{next}"))?);
    let (x, y, z) = (to.x - from.x, to.y - from.y, to.z - from.z);
    let part = (world.get::<f64>(mover, "speed")? * seconds) as f32 / (x * x + y * y + z * z).sqrt();
    if part < 1.0 {
        return world.set(
            mover,
            "&/&/transform/pos",
            V3 { x: from.x + x * part, y: from.y + y * part, z: from.z + z * part },
        );
    }
    let (next, pause) = ((next + 1) % world.len(mover, "stops")?, world.get::<f64>(mover, "pause")?);
    let (goes_on, owner) = (next > 0 || world.get(mover, "loops")?, world.owner(mover)?);
    world.set(mover, "&/&/transform/pos", to)?;
    world.set(mover, "next", next as u32)?;
    world.set(mover, "resting", pause)?;
    world.set(mover, "moving", goes_on)?;
    world.tell_subsystems("arrived", (owner,))
}

/// It knows nothing of waypoints, only of the event. Its data stands for a sound that has been loaded.
struct Speakers;

impl Subsystem for Speakers {
    type Data = String;

    fn attach(&mut self, world: &mut View, speaker: Handle, _: Why) -> Result<String> {
        world.get(speaker, "sound")
    }

    fn hears(&self, event: &str) -> bool {
        event == "arrived"
    }

    fn hear(
        &mut self,
        world: &mut World,
        speakers: &mut Components<'_, String>,
        _: &str,
        arguments: &[Value],
    ) -> Result<()> {
        let [Value::Handle(object)] = *arguments else { return Ok(()) };
        for speaker in world.components(object, "speaker")? {
            let (now, id) = (world.now(speaker)?, world.id(speaker)?);
            speakers.by_id(id).into_iter().for_each(|sound| println!("{now}: {sound}"));
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let mut world = World::new();
    world.on_print(|line| println!("{line}"));
    world.on_log(|error| eprintln!("{error}"));
    let numbers = [("speed", 1), ("pause", 0), ("resting", 0), ("next", 1)];
    let waypoints =
        numbers.into_iter().fold(Template::component("waypoints"), |all, (name, value)| all.value(name, value));
    world.register_template("waypoints", waypoints.value("moving", true).value("loops", true))?;
    world.register_template("speaker", Template::component("speaker"))?;
    world.register_subsystem("waypoints", Waypoints)?;
    world.register_subsystem("speaker", Speakers)?;
    if std::env::args().any(|argument| argument == "--manifest") {
        print!("{}", world.manifest());
        return Ok(());
    }

    world.mount(Source::texts([("main.json", include_str!("main.json"))]))?;
    world.start_game("main")?;
    (0..20).try_for_each(|_| world.frame(0.25))
}
