//! Random state machines under random events and transitions.

use std::collections::HashMap;

use fastrand::Rng;
use jc_runtime::{ErrorKind, Handle, World};
use jc_tests::Printed;
use serde_json::{Map, Value as Json, json};

use crate::{for_seeds, pick, world_of};

/// A state, as `group/state`, and all that it needs.
type Needs = HashMap<String, Vec<String>>;

/// Needs are only of earlier groups, and are chosen so that they can hold.
fn random_needs(rng: &mut Rng, needs: &Needs, mut chosen: Vec<String>) -> (Vec<String>, Vec<String>) {
    let mut known: Vec<&String> = needs.keys().collect();
    known.sort();
    let mut written = Vec::new();
    for _ in 0..rng.u8(..3) {
        let Some(need) = rng.choice(&known).filter(|_| rng.bool()) else { continue };
        let more: Vec<String> = needs[*need].iter().chain([*need]).cloned().collect();
        if more.iter().all(|new| chosen.iter().all(|old| old == new || group_of(old) != group_of(new))) {
            chosen.extend(more);
            written.push((*need).clone());
        }
    }
    (written, chosen)
}

fn group_of(state: &str) -> &str {
    state.split_once('/').unwrap().0
}

/// Each line is `OWNER STATE WHAT STAY`. A method notes the stay that it began in, and reports that after each wait.
fn method(rng: &mut Rng, head: &str, state: &str, what: &str, sizes: &[usize]) -> Json {
    let say = |what: &str| format!("'{{}} {state} {what} {{}}' ( self id $stay ) format print");
    let mut words = vec![head.to_owned()];
    if what == "enter" {
        words.push(format!("@stays '{state}' @GAME/count 1 + dup !GAME/count put"));
    }
    words.extend([format!("@stays '{state}' get ->stay"), say(what)]);
    for _ in 0..rng.u8(..3) {
        let group = rng.usize(..sizes.len());
        let target = format!("'g{group}/s{}'", rng.usize(..sizes[group]));
        let act = match rng.u8(..24) {
            0..4 => format!("{target} can_goto [ {target} goto ] if"),
            4..8 => format!("{target} force_goto"),
            8 => format!("{target} goto"),
            9..12 => format!(".e{}", rng.u8(..3)),
            12 => ".GAME/shout".to_owned(),
            13 | 14 => format!("random 0.1 * wait {}", say("heard")),
            15 => format!("self 'e{}' await drop {}", rng.u8(..3), say("heard")),
            16 => format!("0.05 [ {} ] after drop", say("heard")),
            17 => format!("0.07 [ {} ] every drop", say("heard")),
            18 => format!("[ [ yield ] [ 0.2 wait ] ] {} {}", pick(rng, &["all", "race"]), say("heard")),
            19 => format!("[ {target} force_goto ] defer"),
            20 => "random 0.2 < [ self destroy ] if".to_owned(),
            21 => "@GAME/all [ ->other random 0.1 < $other alive and [ $other destroy ] if ] each".to_owned(),
            22 => "self alive [ @GAME/all 0 self take insert ] if".to_owned(),
            _ => "^e0".to_owned(),
        };
        words.push(format!("@GAME/fuel 0 > [ @GAME/fuel 1 - !GAME/fuel {act} ] if"));
    }
    json!(words)
}

fn random_owner(rng: &mut Rng) -> (Json, Needs) {
    let sizes: Vec<usize> = (0..rng.u8(1..6)).map(|_| rng.usize(1..4)).collect();
    let (mut needs, mut groups) = (Needs::new(), Vec::new());
    for (index, size) in sizes.iter().enumerate() {
        let around = (index > 0 && rng.u8(..3) == 0).then(|| rng.usize(..index)).map(|at| (at, rng.usize(..sizes[at])));
        let outer = around.map(|(group, state)| format!("g{group}/s{state}"));
        let given = outer.map(|outer| needs[&outer].iter().cloned().chain([outer]).collect()).unwrap_or_default();
        let (written, shared) = random_needs(rng, &needs, given);
        let initial = format!("states s{}", rng.usize(..size));
        let (mut group, earlier) = (json!({ "=": initial, "_NEEDS": written, "_HISTORY": rng.bool() }), needs.clone());
        for state in 0..*size {
            let (path, (written, all)) = (format!("g{index}/s{state}"), random_needs(rng, &earlier, shared.clone()));
            let mut body = json!({ "_NEEDS": written });
            for name in ["enter", "exit"] {
                body[name] = method(rng, "=fn", &path, name, &sizes);
            }
            for (name, head) in [("e0", "=fn"), ("e1", "=fn"), ("t", "=on CLOCK/tick"), ("h", "=on GAME/shout")] {
                if rng.bool() {
                    body[name] = method(rng, head, &path, "heard", &sizes);
                }
            }
            group[format!("s{state}")] = body;
            needs.insert(path, all);
        }
        groups.push((format!("g{index}"), group, around));
    }
    let mut outermost = Vec::new();
    while let Some((name, group, around)) = groups.pop() {
        match around {
            Some((outer, state)) => groups[outer].1[format!("s{state}")][name] = group,
            None => outermost.push((name, group)),
        }
    }
    rng.shuffle(&mut outermost);
    let mut owner = Json::Object(Map::from_iter(outermost));
    (owner["="], owner["stays"]) = (json!("prefab"), json!({}));
    (owner, needs)
}

/// What the printed lines say: for each owner's id and state, the stay that is under way.
#[derive(Default)]
struct Ledger {
    active: HashMap<(String, String), String>,
}

impl Ledger {
    fn states_of(&self, owner: &str) -> Vec<String> {
        let mut states: Vec<_> = self.active.keys().filter(|key| key.0 == owner).map(|key| key.1.clone()).collect();
        states.sort();
        states
    }

    fn read(&mut self, lines: Vec<String>, needs: &Needs, leaving: &mut HashMap<(String, String), String>) {
        for line in lines {
            let [owner, state, what, stay] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
            let (key, others) = ((owner.to_owned(), state.to_owned()), self.states_of(owner));
            match what {
                "enter" => {
                    assert!(others.iter().all(|other| group_of(other) != group_of(state)), "{line} in {others:?}");
                    leaving.retain(|key, _| key.0 != owner);
                    self.active.insert(key, stay.to_owned());
                }
                "exit" => {
                    assert_eq!(self.active.remove(&key).as_deref(), Some(stay), "{line}");
                    leaving.insert(key, stay.to_owned());
                }
                // A state still hears what its own `exit` sets off.
                _ => assert_eq!(self.active.get(&key).or(leaving.get(&key)).map(String::as_str), Some(stay), "{line}"),
            }
            let active = self.states_of(owner);
            let is_met = |state: &String| needs[state].iter().all(|need| active.contains(need));
            assert!(active.iter().all(is_met), "after {line}, {active:?} has an unmet need");
        }
    }
}

fn poke(rng: &mut Rng, world: &mut World, game: Handle, owners: &mut Vec<Handle>, states: &[String]) {
    let (owner, state) = (rng.choice(owners.iter().copied()), pick(rng, states));
    match (rng.u8(..16), owner) {
        (0, _) | (_, None) => {
            let (prefab, all) = (world.handle(game, "owner").unwrap(), world.handle(game, "all").unwrap());
            owners.extend(world.spawn(prefab, all, ()));
        }
        (1, Some(owner)) => world.destroy(owner).unwrap(),
        (2..5, Some(owner)) => assert_eq!(world.can_goto(owner, &state).unwrap(), world.goto(owner, &state).is_ok()),
        (5..8, Some(owner)) => world.force_goto(owner, &state).unwrap(),
        (8..12, Some(owner)) => _ = world.call(owner, format!("e{}", rng.u8(..3)), ()).unwrap(),
        (12, _) => _ = world.call(game, "shout", ()).unwrap(),
        _ => world.frame(0.04).unwrap(),
    }
}

#[test]
fn enters_and_exits_pair_up_needs_hold_and_a_state_that_was_left_is_silent() {
    for_seeds(150, |rng| {
        let (owner, needs) = random_owner(rng);
        let main = json!({ "owner": owner, "all": [], "fuel": 0, "count": 0 });
        let mut world = world_of(&[("main.json", main.to_string())]);
        let (printed, game) = (Printed::by(&mut world), world.start_game("main").unwrap());
        let mut states: Vec<String> = needs.keys().cloned().collect();
        states.sort();
        let (mut ledger, mut owners) = (Ledger::default(), Vec::new());
        for _ in 0..80 {
            world.set(game, "fuel", rng.i64(0..12)).unwrap();
            poke(rng, &mut world, game, &mut owners, &states);
            ledger.read(printed.take(), &needs, &mut HashMap::new());
            owners.retain(|owner| world.is_alive(*owner));
            for owner in &owners {
                let mut active = world.states(*owner).unwrap();
                active.sort();
                assert_eq!(active, ledger.states_of(&world.id(*owner).unwrap().to_string()));
            }
            for error in world.take_messages() {
                assert!(error.kind() == ErrorKind::Script && error.message().contains("is not active"), "{error}");
            }
        }
        world.set(game, "fuel", 0).unwrap();
        owners.into_iter().for_each(|owner| world.destroy(owner).unwrap());
        ledger.read(printed.take(), &needs, &mut HashMap::new());
        assert_eq!(ledger.active, HashMap::new());
        (0..10).for_each(|_| world.frame(0.1).unwrap());
        assert_eq!(printed.take(), [""; 0]);
    });
}
