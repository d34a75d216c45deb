//! A save as JSON, for people and their tools. It trusts nothing in the save: a number that names nothing is shown as such.

mod activity;
mod objects;
mod paths;
mod values;

use jc_core::Result;

use self::paths::Paths;
use super::{FORMAT, Game, SaveHeader, cannot, unpack};
use crate::json::Json;

struct Show<'a> {
    game: &'a Game,
    paths: Paths<'a>,
    /// Which of the packs have been written out. One that many name is written once.
    shown_packs: Vec<bool>,
}

/// What is in a save, as JSON, with each object named by its path. It needs none of the game's files.
///
/// It is for reading: it leaves out the loader's bookkeeping, and its layout may change from one version to the next.
///
/// ```
/// # use jc_runtime::{SaveHeader, World, save_to_json};
/// # let mut world = World::new();
/// let game = world.start_json(r#"{ "name": "", "motto": "Onward" }"#)?;
/// world.set(game, "name", "Ann")?;
/// let json = save_to_json(&world.save(&SaveHeader::default())?)?;
/// assert!(json.contains(r#""name": "Ann""#) && !json.contains("Onward"));
/// # Ok::<(), jc_runtime::Error>(())
/// ```
pub fn save_to_json(save: &[u8]) -> Result<String> {
    let (header, game, _) = unpack(save).map_err(|error| cannot("read", None, error))?;
    Ok(show(FORMAT.prefix(save)?.version, &header, &game, save.len()))
}

fn show(version: u32, header: &SaveHeader, game: &Game, bytes: usize) -> String {
    let tree = &game.tree;
    let mut show = Show { game, paths: Paths::new(tree, bytes), shown_packs: vec![false; tree.packs.len()] };
    let content = header
        .content
        .iter()
        .map(|it| Json::object([("name", Json::of(&it.name)), ("version", Json::of(&it.version))]));
    let header = Json::object([
        ("format", Json::of(version)),
        ("title", Json::of(&header.title)),
        ("time", values::float(header.time)),
        ("content", Json::list(content)),
        ("data_bytes", Json::of(header.data.len())),
    ]);
    let (jobs, waits) = show.routines();
    let sections = [
        ("header", header),
        ("random", Json::of(format!("{:016x}", tree.random))),
        ("objects", show.objects()),
        ("states", show.states()),
        ("timers", show.timers()),
        ("waits", waits),
        ("jobs", jobs),
        ("tasks", show.tasks()),
        ("posted", show.posted()),
        ("events", show.events()),
        ("code", show.code()),
    ];
    Json::object(sections).to_text(2)
}

#[cfg(test)]
mod tests {
    use jc_core::image::{At, Family, Kept, Member, Object, Pack, Place, Role, Slot, Value};

    use super::*;
    use crate::save::container::encode;
    use crate::{Source, World};

    fn is_json(text: &str) -> bool {
        serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
    }

    #[test]
    fn any_body_with_a_right_checksum_is_shown_or_refused() {
        let main = r#"{ "orc": { "=": "prefab", "hp": 3 }, "mobs": [], "best": null, "slow": { "=": "timer" },
            "mood": { "=": "states calm", "calm": { "t": ["=on CLOCK/tick"] } }, "work": { "=": "task", "run": ["=fn", "9 wait"] },
            "init": ["=fn", "@orc @mobs spawn !best 1 [ ] every drop ^later [ [ 5 wait ] [ self 'go' await drop ] ] all"] }"#;
        let mut world = World::new();
        world.mount(Source::texts([("main.json", main)])).unwrap();
        world.start_game("main").unwrap();
        assert_eq!(world.take_messages(), []);
        let save = world.save(&SaveHeader::default()).unwrap();
        let (_, head, body) = FORMAT.unwrap(&save).unwrap();
        let mut shown = 0;
        for (at, byte) in (0..body.len()).flat_map(|at| [0, 1, 2, 5, 0x7f, 0xff].map(|byte| (at, byte))) {
            let mut body = body.to_vec();
            body[at] = byte;
            match save_to_json(&FORMAT.wrap(head, &body).unwrap()) {
                Ok(text) => shown += usize::from(is_json(&text).then_some(true).expect(&text)),
                Err(error) => assert!(error.message().contains("corrupt"), "{error}"),
            }
        }
        assert!(shown > body.len(), "{shown}");
    }

    #[test]
    fn long_names_cycles_and_sharing_do_not_blow_up() {
        let mut game = Game { tree: Default::default(), events: Default::default(), scheduler: Default::default() };
        let (tree, count) = (&mut game.tree, 50_000);
        let member = |value| Member { slot: Slot::Place(0), value, written: true, open: false };
        let at = At::Member { of: 0, name: "n".repeat(1 << 20), not: None };
        tree.places.push(Place { at, family: Family::Object });
        for number in 0..count {
            let members = vec![member(Value::Weak(number)), member(Value::Pack(number))];
            tree.objects.push(Object { role: Role::Part((number + 1) % count), members, ..Object::default() });
            let values = [0, 0].map(|_| Kept { value: Value::Pack((number + 1) % count), pins: false });
            tree.packs.push(Pack { owner: None, is_cursor: false, values: values.into() });
        }
        let bytes = encode(&game).len();
        let text = show(1, &SaveHeader::default(), &game, bytes);
        assert!(is_json(&text) && text.len() < 100 * bytes, "{} from {bytes}", text.len());
    }
}
