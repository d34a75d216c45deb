//! Random games, whose scripts do all that a script can. Their run-time errors are part of how they play.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use crate::pick;

const METHODS: usize = 4;

/// Lines that never wait. `$o` is some mob, which may have been removed.
const ACTS: &[&str] = &[
    "@hp 1 + !hp",
    "random print",
    "'{} {} {}' ( @hp now @GAME/mobs len ) format print",
    "$o id print",
    "random 9 * floor by_id alive print",
    "@name random 9 * floor concat !name @name print",
    "@at 1 2 v2 + !at @at print",
    "@badge/rank 1 + !badge/rank @$o/badge print",
    "@GAME/mobs len 10 < [ @DOCS/kinds/KIND @GAME/mobs ( @hp ) spawn ->o ] if",
    "@GAME/mobs len 10 < [ @DOCS/kinds/KIND @GAME/mobs spawn !friend ] if",
    "@GAME/mobs len 10 < [ $o @GAME/mobs spawn ->o ] if",
    "@GAME/bag len 5 < [ @DOCS/kinds/KIND @GAME/bag spawn ->o ] if",
    "@GAME/mobs len 3 > [ $o destroy ] if",
    "random 0.2 < [ self destroy ] if",
    "random 0.2 < [ @$o/part destroy ] if",
    "@GAME/mobs 0 $o take insert",
    "$o take !GAME/hand",
    "$o take ->o",
    "$o copy ->o $o start",
    "@$o/part copy !spare",
    "@$o/items take !spare",
    "$o !friend",
    "$o strong !friend",
    "self strong !$o/friend",
    "$o strong !GAME/kept",
    "@friend [ @friend/hp print @friend alive print ] if",
    "@GAME/kept [ @GAME/kept/name print ] if",
    "@$o/weak alive print @$o/firm/n print",
    "@$o/count 1 + !$o/count @$o/count print",
    "@GAME/far alive print @DOCS/late/firm/n print",
    "@DOCS/late/first alive print",
    "@DOCS/late/things len 0 > [ @DOCS/late/things 0 delete ] if",
    "@DOCS/late/thing take !spare",
    "@$o/gold 1 + !$o/gold @gold print",
    "@items @part copy push",
    "@items len 0 > [ @items 0 delete ] if",
    "@items [ drop random ] sort @items [ 'n' get print ] each",
    "@GAME/index @name $o put @GAME/index keys [ print ] each",
    "@GAME/bag keys ->k $k len 0 > [ @GAME/bag @$k/0 delete ] if",
    "$o 'ping' self 'METHOD' subscribe",
    "$o 'ping' self 'METHOD' unsubscribe",
    "@$o/part 'deinit' self 'METHOD' subscribe",
    "$o 'ping' register $o 'ping' count print $o 'ping' last print",
    "( @hp ) .$o/ping",
    "( self ) ^$o/ping",
    "( $o ) ^METHOD",
    ".$o/METHOD",
    "@$o/job cancel",
    "random 2 * !GAME/slow/scale",
    "@GAME/slow/paused not !GAME/slow/paused",
    "self '_CLOCK' @GAME/slow put",
    "@$o/pulse/now print",
    "'mood/mad' goto",
    "'mood/calm' goto 'rage' state print",
    "'rage/hot' force_goto",
    "'gait/run' can_goto [ 'gait/run' goto ] if 'gait/run' in print",
    "@$o/job cancel  $o 'scene' ( $o ) play !$o/run",
    "$o 'METHOD' play !run",
    "@$o/run pause",
    "@$o/job pause",
    "@$o/run resume @$o/job resume",
    "@$o/run running print @$o/run cancel",
    "@GAME/show running [ @GAME/show @DOCS/kinds/step enqueue ] [ @GAME 'revue' play !GAME/show ] ifelse",
    "@GAME/show random 0.4 < [ pause ] [ resume ] ifelse",
    "@GAME/chores len 4 < [ @DOCS/kinds/chore @GAME/chores spawn drop ] if",
    "@$o/work alive [ @$o/work/progress print random 0.3 < [ @$o/work cancel ] if ] if",
    "60 [ drop @$o/part alive drop @$o/at/x @hp + drop .$o/pong ] times",
    "$o disable",
    "$o enable @GAME/mobs enable $o enabled print",
    "random 0.2 < [ @GAME/mobs disable ] if",
];

const WAITS: &[&str] = &[
    "yield",
    "0.03 wait",
    "random 0.2 * wait",
    "$o 'ping' await ->k",
    "[ random 0.4 < ] until",
    "?$o/METHOD drop",
    "@GAME/mobs [ ->o $o alive print yield ] each",
];

fn line(rng: &mut Rng, lines: &[&str]) -> String {
    let line = pick(rng, lines).replace("KIND", &format!("k{}", rng.u8(..3)));
    line.replace("METHOD", &format!("m{}", rng.usize(..METHODS)))
}

fn block(rng: &mut Rng, depth: u32, may_wait: bool) -> Vec<Json> {
    let mut words = Vec::new();
    for _ in 0..rng.u32(1..6 - 2 * depth) {
        match rng.u8(..if depth < 2 { 16 } else { 11 }) {
            8..=10 if may_wait => words.push(json!(line(rng, WAITS))),
            11 => words.extend([json!("random 0.1 *"), json!(block(rng, depth + 1, true)), json!("after !job")]),
            12 => words.extend([json!("@job cancel 0.05"), json!(block(rng, 2, false)), json!("every !job")]),
            13 if may_wait => {
                let blocks = [block(rng, depth + 1, true), block(rng, depth + 1, true)];
                words.extend([json!(blocks), json!(pick(rng, &["all", "race"]))]);
            }
            14 if depth == 0 => words.extend([json!(block(rng, 2, false)), json!("defer")]),
            15 => words.extend([json!("@items"), json!({ "n": rng.u8(..) }), json!("push")]),
            _ => words.push(json!(line(rng, ACTS))),
        }
    }
    words
}

/// Each call burns fuel, of which a frame has little, so that no game explodes.
fn method(rng: &mut Rng, head: &str) -> Json {
    let opening = [json!(head), json!("@GAME/fuel 0 <= [ return ] if @GAME/fuel 1 - !GAME/fuel ?GAME/pick ->o")];
    opening.into_iter().chain(block(rng, 0, true)).collect()
}

fn scene(rng: &mut Rng) -> Json {
    let call = |rng: &mut Rng, kind| format!("@actor alive [ {kind}actor/m{} ] if", rng.usize(..METHODS));
    let action = json!({
        "begin": ["=fn", call(rng, "."), "random 0.05 * wait"], "update": ["=fn", "random 0.4 <"],
        "end": ["=fn", "@whom alive print", call(rng, "^")],
    });
    let mut items = [action, json!(["=tween at/x 3 0.1 out_back", "=delay 0.05"]), method(rng, "=fn")];
    rng.shuffle(&mut items);
    [json!("=actions whom")].into_iter().chain(items).collect()
}

/// It takes many slices, and writes its progress often, so that the hash shows where each has ended.
fn task(rng: &mut Rng) -> Json {
    let (one, other) = (rng.usize(..METHODS), rng.usize(..METHODS));
    let turn = format!(
        "?GAME/pick ->o  .$o/m{one}  9 [ !progress @$o/part alive drop @$o/badge/rank drop .$o/pong ] times  .$o/ping
         random 0.05 < [ ?$o/m{other} drop ] if  @DOCS/late/purse/gold drop"
    );
    json!({ "=": "task", "priority": rng.u8(..2), "run": ["=fn", "40 [ drop", turn, "] times 'worked' print"] })
}

/// Each file's path and text.
pub fn random_game(rng: &mut Rng) -> Vec<(&'static str, String)> {
    let mut kinds = json!({ "k0": {
        "=": "prefab", "_INCL__purse": "=p -w DOCS/late/purse",
        "hp": 1, "name": "mob", "at": "=v2 0 0", "badge": "=badge 1 new", "friend": null, "spare": null, "job": 0,
        "run": null, "pong": ["=fn"], "echo": ["=on pong"],
        "mood": { "=": "states calm",
            "calm": { "ping": method(rng, "=fn"), "exit": method(rng, "=fn") },
            "mad": { "enter": method(rng, "=fn"), "fume": method(rng, "=on pulse/tick"),
                "rage": { "=": "states warm", "_HISTORY": true, "warm": {}, "hot": { "enter": scene(rng) } } } },
        "gait": { "=": "states walk", "walk": {}, "run": { "_NEEDS": "mood/mad", "m1": method(rng, "=fn") } },
        "scene": scene(rng), "work": task(rng),
        "part": { "n": 1, "deep": { "er": {} } }, "weak": "=p -tw part", "firm": "=p -ts part", "count": "=p -ts part/n",
        "items": [{ "n": 1 }, { "n": 2 }], "pulse": { "=": "timer", "step": 0.04 },
        "init": method(rng, "=fn"), "deinit": method(rng, "=fn"),
    }});
    for index in 0..METHODS {
        kinds["k0"][format!("m{index}")] = method(rng, "=fn");
    }
    for (kind, event) in [("k1", "=on pulse/tick"), ("k2", "=on GAME/beat")] {
        let mut over = method(rng, "=fn");
        over.as_array_mut().unwrap().push(json!("?super drop"));
        kinds[kind] = json!({
            "=": "prefab", "_INCL__base": "=p -l FILE/k0", "hp": "=add 5", "m0": over, "hear": method(rng, event),
        });
    }
    kinds["step"] = json!({ "=": "prefab", "begin": ["=fn", "0.03 wait now print"], "end": ["=fn", ".actor/beat"] });
    kinds["chore"] = json!(["=then", { "=": "prefab" }, task(rng), { "quit": ["=on ended", "self destroy"] }]);
    let main = json!({
        "show": null, "revue": ["=actions", "=delay 0.1"], "chores": [], "load": "=preload DOCS/late",
        "bar": { "=": "task", "after": ["load", "hero/work"] },
        "fuel": 20, "mobs": [], "bag": {}, "index": { "=": "sorted" }, "hand": null, "kept": null,
        "far": "=p -w DOCS/late/things/1", "slow": { "=": "timer", "step": 0.03 },
        "hero": { "_INCL__base": "=p -l DOCS/kinds/k2" },
        "pick": ["=fn", "@mobs len 0 == [ @DOCS/kinds/k1 @mobs spawn ] [ @mobs random @mobs len * floor get ] ifelse"],
        "turn": ["=on CLOCK/tick", "20 !fuel @mobs len 3 < [ @DOCS/kinds/k2 @mobs spawn drop ] if",
            "?pick ->o .$o/m0 .$o/ping .$o/m1 .beat"],
    });
    let late = json!({
        "purse": { "gold": 0 }, "thing": { "n": 4 }, "things": [{ "n": 5 }, { "n": 6 }, { "n": 7 }],
        "firm": "=p -s things/0", "first": "=p -w GAME/mobs/0",
    });
    vec![("kinds.json", kinds.to_string()), ("late.json", late.to_string()), ("main.json", main.to_string())]
}
