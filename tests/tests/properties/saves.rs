//! A game that is saved and loaded, or reloaded, at any frame is the game that never stopped.

use fastrand::Rng;
use jc_runtime::{LoadOptions, SaveHeader, Source, World};

use crate::for_seeds;
use crate::games::random_game;
use crate::rollback::{FRAMES, Run, Seen, undisturbed};

fn save(world: &mut World) -> Vec<u8> {
    world.save(&SaveHeader::default()).unwrap()
}

fn load(world: &mut World, save: &[u8]) {
    assert_eq!(world.load(save, LoadOptions::default()), Ok(Vec::new()));
}

fn assert_frame(run: &mut Run, frame: usize, expected: &[Seen]) {
    if frame > 0 {
        assert_eq!(run.world.hash(), Ok(expected[frame - 1].2), "before frame {frame}");
    }
    let seen = run.frame(frame);
    assert_eq!(seen.0, expected[frame].0, "frame {frame}");
    // A save does not keep where a call was posted from, which an error's chain of calls shows.
    let brief = |(_, errors, hash): &Seen| {
        (errors.iter().filter_map(|error| error.lines().next()).collect::<Vec<_>>().join("\n"), *hash)
    };
    assert_eq!(brief(&seen), brief(&expected[frame]), "frame {frame}");
}

#[test]
fn loading_in_a_new_world_at_any_frame_gives_the_same_game() {
    for_seeds(40, |rng| {
        let files = random_game(rng);
        let (expected, mut run) = (undisturbed(&files), Run::new(&files));
        for frame in 0..FRAMES {
            if rng.u8(..3) == 0 {
                let saved = save(&mut run.world);
                run = Run::new(&files);
                load(&mut run.world, &saved);
            }
            assert_frame(&mut run, frame, &expected);
        }
    });
}

#[test]
fn loading_over_a_running_game_that_is_looked_at_gives_the_same_game() {
    for_seeds(40, |rng| {
        let files = random_game(rng);
        let (expected, mut run) = (undisturbed(&files), Run::new(&files));
        let (mut frame, mut saves, mut loads) = (0, Vec::new(), 5);
        while frame < FRAMES {
            (0..rng.u8(..6)).for_each(|_| run.look(rng));
            saves.push((frame, save(&mut run.world)));
            if loads > 0 && rng.u8(..8) == 0 {
                let (then, saved) = &saves[rng.usize(..saves.len())];
                load(&mut run.world, saved);
                (frame, loads) = (*then, loads - 1);
            }
            assert_frame(&mut run, frame, &expected);
            frame += 1;
        }
    });
}

#[test]
fn reloading_the_same_files_changes_nothing() {
    for_seeds(40, |rng| {
        let files = random_game(rng);
        let (expected, mut run) = (undisturbed(&files), Run::new(&files));
        for frame in 0..FRAMES {
            (0..rng.u8(..6)).for_each(|_| run.look(rng));
            if rng.u8(..4) == 0 {
                assert_eq!(run.world.reload(&[""], LoadOptions::default()), Ok(Vec::new()));
            }
            assert_frame(&mut run, frame, &expected);
        }
    });
}

/// With a member added to its file, every waiting method has to go on with the code that the save carries.
#[test]
fn files_that_gain_a_member_which_nothing_uses_print_the_same() {
    for_seeds(30, |rng| {
        let files = random_game(rng);
        let (expected, mut run) = (undisturbed(&files), Run::new(&files));
        for (frame, (printed, ..)) in expected.iter().enumerate() {
            if rng.u8(..4) == 0 {
                let edited =
                    files.iter().map(|(path, text)| (*path, format!("{{ \"unused\": {frame}, {}", &text[1..])));
                assert_eq!(run.world.remount([Source::texts(edited)], LoadOptions::default()), Ok(Vec::new()));
            }
            assert_eq!(run.frame(frame).0, *printed, "frame {frame}");
        }
    });
}

/// Other scripts everywhere, and one random edit of the data.
fn other_version(rng: &mut Rng) -> Vec<(&'static str, String)> {
    let mut files = random_game(rng);
    for _ in 0..rng.u8(..4) {
        let text = &mut files[rng.usize(..3)].1;
        let mut json: serde_json::Value = serde_json::from_str(text).unwrap();
        edit(rng, &mut json, 0);
        *text = json.to_string();
    }
    files
}

fn edit(rng: &mut Rng, json: &mut serde_json::Value, depth: u8) {
    use serde_json::{Value, json};
    match json {
        Value::Object(members) if !members.is_empty() => {
            let key = rng.choice(members.keys().cloned().collect::<Vec<_>>()).unwrap();
            match rng.u8(..if depth == 0 { 12 } else { 5 }) {
                0 => _ = members.remove(&key),
                1 => {
                    let moved = members.remove(&key).unwrap();
                    members.extend([("renamed".to_owned(), moved), ("_WAS".to_owned(), json!({ "renamed": key }))]);
                }
                _ => edit(rng, &mut members[&key], depth + 1),
            }
        }
        Value::Array(items) if items.first().is_some_and(Value::is_object) && rng.bool() => match rng.u8(..3) {
            0 => items.reverse(),
            1 => items.insert(0, json!({ "n": 0 })),
            _ => _ = items.remove(0),
        },
        _ => {
            let others = [json!(1), json!("text"), json!(null), json!([]), json!({}), json!({ "=": "timer" })];
            *json = crate::pick(rng, &others);
        }
    }
}

/// Whatever the load drops, what is left is a sound game: it runs, and is saved and loaded like any other.
#[test]
fn a_save_under_other_files_is_refused_or_plays_on() {
    for_seeds(60, |rng| {
        let (old, new, frames) = (random_game(rng), other_version(rng), rng.usize(1..FRAMES));
        let mut before = Run::new(&old);
        (0..frames).for_each(|frame| _ = before.frame(frame));
        let (mut run, options) = (Run::new(&new), LoadOptions::default().drop_lost_objects());
        let untouched = run.world.hash();
        if run.world.load(&save(&mut before.world), options).is_err() {
            return assert_eq!(run.world.hash(), untouched);
        }
        run.frame(frames);
        let mut again = Run::new(&new);
        again.world.load(&save(&mut run.world), LoadOptions::default()).unwrap();
        assert_eq!(again.world.hash(), run.world.hash());
        for frame in frames + 1..frames + 8 {
            let (seen, expected) = (again.frame(frame), run.frame(frame));
            assert_eq!((seen.0, seen.2), (expected.0, expected.2), "frame {frame}");
        }
    });
}

/// Saves come from strangers, who can mend a checksum.
#[test]
fn a_forged_save_is_refused_or_plays_without_a_panic() {
    for_seeds(12, |rng| {
        let files = random_game(rng);
        let mut run = Run::new(&files);
        (0..rng.usize(1..FRAMES)).for_each(|frame| _ = run.frame(frame));
        let saved = save(&mut run.world);
        for _ in 0..60 {
            let mut forged = saved.clone();
            for _ in 0..rng.u8(1..4) {
                // The numbers are small, and the text of the scripts is not what is being tested.
                let at = std::iter::repeat_with(|| rng.usize(36..saved.len())).find(|at| saved[*at] < 32).unwrap();
                forged[at] = [rng.u8(..16), saved[at] + 1, saved[at].wrapping_sub(1), rng.u8(..)][rng.usize(..4)];
            }
            jc_tests::seal(&mut forged);
            let before = run.world.hash();
            if run.world.load(&forged, LoadOptions::default().drop_lost_objects()).is_err() {
                assert_eq!(run.world.hash(), before);
                continue;
            }
            for _ in 0..3 {
                _ = run.world.frame(0.07);
                run.look(rng);
            }
            _ = (run.world.hash(), run.world.save(&SaveHeader::default()), run.world.collect_cycles());
        }
    });
}
