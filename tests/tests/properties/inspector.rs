//! The inspector changes nothing by looking, and a game that it has rewound goes the same way again.

use fastrand::Rng;
use jc_runtime::World;
use serde_json::{Value, json};

use crate::games::random_game;
use crate::rollback::{FRAMES, Run};
use crate::{for_seeds, pick};

fn ask(world: &mut World, request: Value) -> Value {
    serde_json::from_str::<Value>(&world.inspect(request.to_string())).unwrap()["ok"].take()
}

fn look(world: &mut World, rng: &mut Rng) {
    let mut path = vec![json!(pick(rng, &["GAME", "GAME", "DOCS"]))];
    for _ in 0..rng.u8(..5) {
        let listed = ask(world, json!({ "op": "list", "path": path }));
        let members = listed["members"].as_array().cloned().unwrap_or_default();
        path.extend(rng.choice(members).map(|member| member["name"].clone()));
    }
    let request = match rng.u8(..8) {
        0 => json!({ "op": "events", "every_call": rng.bool() }),
        1 => json!({ "op": "profile", "methods": true }),
        2 => json!({ "op": "search", "text": pick(rng, &["gold", "1", "nothing"]) }),
        3 => json!({ "op": pick(rng, &["status", "timers", "waits", "log", "hash"]) }),
        _ => json!({ "op": pick(rng, &["member", "get", "explain", "locate", "states", "waits"]), "path": path }),
    };
    ask(world, request);
}

#[test]
fn an_inspected_game_goes_as_one_that_is_left_alone() {
    for_seeds(60, |rng| {
        let files = random_game(rng);
        let (mut alone, mut inspected) = (Run::new(&files), Run::new(&files));
        let wanted: Vec<_> = (0..FRAMES).map(|frame| alone.frame(frame)).collect();
        let (mut frame, mut rewinds) = (0, 0..3);
        while frame < FRAMES {
            (0..rng.u8(1..5)).for_each(|_| look(&mut inspected.world, rng));
            assert_eq!(inspected.frame(frame), wanted[frame], "frame {frame}");
            if frame > 1 && rng.u8(..8) == 0 && rewinds.next().is_some() {
                frame = rng.usize(..frame);
                assert_eq!(ask(&mut inspected.world, json!({ "op": "rewind", "frame": frame }))["frame"], frame);
                ask(&mut inspected.world, json!({ "op": "resume" }));
            }
            frame += 1;
        }
    });
}
