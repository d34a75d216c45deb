//! Changes to an input that mostly leave it well formed. libFuzzer's own rarely get past a parser.

use std::sync::LazyLock;

use fastrand::Rng;
use libfuzzer_sys::fuzzer_mutate;
use serde_json::{Value, json};

use crate::bodies::{files, saves};
use crate::sentences::Writer;
use crate::starts;

/// All that the starting inputs are made of.
#[derive(Default)]
struct Stock {
    files: Vec<(String, Vec<u8>)>,
    members: Vec<(String, Value)>,
}

static STOCK: LazyLock<Stock> = LazyLock::new(|| {
    let files: Vec<_> = starts::documents().iter().flat_map(|input| files::split(input)).collect();
    let mut members = Vec::new();
    files.iter().flat_map(|(_, bytes)| serde_json::from_slice(bytes)).for_each(|json| gather(&json, &mut members));
    Stock { files, members }
});

fn gather(json: &Value, members: &mut Vec<(String, Value)>) {
    for (name, value) in json.as_object().into_iter().flatten() {
        members.push((name.clone(), value.clone()));
        gather(value, members);
    }
    json.as_array().into_iter().flatten().for_each(|item| gather(item, members));
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

/// Has `change` make a new input of the first `len` bytes of `buffer`, as libFuzzer asks of a mutator.
pub fn apply(buffer: &mut [u8], len: usize, most: usize, seed: u32, change: fn(&mut Rng, &[u8]) -> Vec<u8>) -> usize {
    let input = change(&mut Rng::with_seed(seed.into()), &buffer[..len]);
    let len = input.len().min(most);
    buffer[..len].copy_from_slice(&input[..len]);
    len
}

/// One of libFuzzer's own changes.
fn any_bytes(bytes: &[u8]) -> Vec<u8> {
    let mut buffer = [bytes, &[0; 32]].concat();
    let len = fuzzer_mutate(&mut buffer, bytes.len(), bytes.len() + 32);
    buffer.truncate(len);
    buffer
}

pub fn documents(rng: &mut Rng, input: &[u8]) -> Vec<u8> {
    change_files(rng, input, 10)
}

pub fn scripts(rng: &mut Rng, input: &[u8]) -> Vec<u8> {
    change_files(rng, input, 65)
}

/// `scripted` is the percentage of the changes to JSON that write script.
fn change_files(rng: &mut Rng, input: &[u8], scripted: u8) -> Vec<u8> {
    let mut files = files::split(input);
    if files.is_empty() {
        files.push(pick(rng, &STOCK.files).clone());
    }
    let at = rng.usize(..files.len());
    let (path, bytes) = files[at].clone();
    match (rng.u8(..40), serde_json::from_slice::<Value>(&bytes)) {
        (0, _) => return any_bytes(input),
        (1, _) => files.push(pick(rng, &STOCK.files).clone()),
        (2, _) => files.push((format!("mod{}/{}", rng.u8(..2), path.rsplit('/').next().unwrap_or_default()), bytes)),
        (3, _) if files.len() > 1 => _ = files.remove(at),
        (10.., Ok(mut json)) => {
            let mut own = Vec::new();
            files.iter().flat_map(|(_, bytes)| serde_json::from_slice(bytes)).for_each(|json| gather(&json, &mut own));
            let names: Vec<String> = own.iter().map(|(name, _)| name.clone()).filter(|name| name != "=").collect();
            let writer = &mut Writer { rng, names: &names };
            if writer.rng.u8(..100) < scripted {
                write_script(writer, &mut json);
            } else {
                change_json(writer, &mut json, &own);
            }
            files[at].1 = json.to_string().into_bytes();
        }
        (choice, _) if choice % 2 == 0 => files[at].1 = any_bytes(&bytes),
        _ => files[at].1 = swap_words(rng, &bytes),
    }
    starts::join(&files)
}

/// Puts a few words of this file, or of another, in place of a few of its own.
fn swap_words(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    fn words(bytes: &[u8]) -> Vec<&[u8]> {
        bytes.chunk_by(|a, b| a.is_ascii_alphanumeric() && b.is_ascii_alphanumeric()).collect()
    }
    let (mut own, other) = (words(bytes), words(if rng.bool() { bytes } else { &pick(rng, &STOCK.files).1 }));
    let [to, from] = [own.len(), other.len()].map(|len| {
        let (start, count) = (rng.usize(..=len), *pick(rng, &[0, 1, 1, 1, 1, 3, 12]));
        start..len.min(start + count)
    });
    own.splice(to, other[from].iter().copied());
    own.concat()
}

fn is_method(json: &Value) -> bool {
    json[0].as_str().is_some_and(|head| head.starts_with("=fn") || head.starts_with("=on"))
}

/// An object or list at or under `json`.
fn descend<'a>(rng: &mut Rng, json: &'a mut Value) -> &'a mut Value {
    let is_holder = |child: &Value| child.is_object() || child.is_array();
    let holders: Vec<String> = match &*json {
        Value::Object(members) => {
            members.iter().filter(|(_, child)| is_holder(child)).map(|(name, _)| name.clone()).collect()
        }
        Value::Array(items) => (0..items.len()).filter(|at| is_holder(&items[*at])).map(|at| at.to_string()).collect(),
        _ => Vec::new(),
    };
    match (rng.choice(holders).filter(|_| rng.u8(..4) > 0), json) {
        (Some(name), Value::Object(members)) => descend(rng, &mut members[&name]),
        (Some(at), Value::Array(items)) => descend(rng, &mut items[at.parse().unwrap_or(0)]),
        (_, json) => json,
    }
}

fn write_script(writer: &mut Writer, json: &mut Value) {
    let (line, holder) = (writer.line(), descend(writer.rng, json));
    let has_lines = is_method(holder);
    match holder {
        Value::Array(lines) if has_lines => lines.insert(writer.rng.usize(1..=lines.len()), line.into()),
        Value::Array(items) => items.push(json!(["=fn a b", line])),
        Value::Object(members) => {
            let name = *pick(writer.rng, &["init", "deinit", "enter", "exit", "run", "update", "begin", "end", "deep"]);
            let head = match writer.rng.u8(..5) {
                0 => "=on CLOCK/tick a b".to_owned(),
                1 => format!("=on {} a b", writer.path()),
                _ => "=fn a b".to_owned(),
            };
            members.insert(name.to_owned(), json!([head, line]));
        }
        _ => {}
    }
}

fn change_json(writer: &mut Writer, json: &mut Value, own: &[(String, Value)]) {
    let path = writer.path();
    let rng = &mut *writer.rng;
    let [(mut name, _), (own_name, mut value)] = [(); 2].map(|()| {
        let members = if own.is_empty() || rng.bool() { &STOCK.members } else { own };
        pick(rng, members).clone()
    });
    let flag = *pick(rng, &["r", "w", "s", "c", "l", "l", "o", "tr", "tw", "ts", "tc", "tl"]);
    let link = json!(format!("=p -{flag} {}{path}", pick(rng, &["", "FILE/", "FILE/", "&/&/"])));
    match rng.u8(..12) {
        0 | 1 => value = link,
        2 | 3 => (name, value) = (format!("_INCL__{}", rng.u8(..2)), link),
        4 => value = json!([pick(rng, &["=then", "=append", "=remove", "=raw", "=actions"]), value, link]),
        5 => {
            value =
                pick(rng, &[json!(i64::MAX), json!(i64::MIN), json!(1e308), json!(-0.0), json!(""), json!([])]).clone()
        }
        6..9 => name = own_name,
        _ => {}
    }
    let (removes, holder) = (rng.u8(..5) == 0, descend(rng, json));
    match holder {
        Value::Object(members) if removes => {
            _ = rng.choice(members.keys().cloned().collect::<Vec<_>>()).map(|name| members.shift_remove(&name));
        }
        Value::Object(members) => _ = members.insert(name, value),
        Value::Array(items) if removes && !items.is_empty() => _ = items.remove(rng.usize(..items.len())),
        Value::Array(items) => items.insert(rng.usize(items.len().min(1)..=items.len()), value),
        other => *other = value,
    }
}

/// Most of a save is small numbers that point at each other.
pub fn saves(rng: &mut Rng, input: &[u8]) -> Vec<u8> {
    let Some((game, file)) = saves::split(input).filter(|(_, file)| file.len() > saves::PREFIX) else {
        return any_bytes(input);
    };
    let (mut game, (prefix, rest)) = (game.to_vec(), file.split_at(saves::PREFIX));
    let mut rest = rest.to_vec();
    let at = (0..8).map(|_| rng.usize(..rest.len())).find(|at| rest[*at] < 32).unwrap_or(0);
    match rng.u8(..16) {
        0 | 1 => game = documents(rng, &game),
        2..5 => rest = any_bytes(&rest),
        5 | 6 => {
            let huge =
                *pick(rng, &[u64::MAX, u64::MAX - 1, u64::MAX >> 1, 1 << 62, u32::MAX.into(), 1 << 31, 65535, 255]);
            rest.splice(at..=at, postcard::to_allocvec(&huge).unwrap());
        }
        7 if at + 8 <= rest.len() => {
            let odd = *pick(rng, &[f64::NAN, f64::INFINITY, -1.0, 1e9, 1e-9]);
            rest[at..at + 8].copy_from_slice(&odd.to_le_bytes());
        }
        8..11 => rest[at] = rest[at].wrapping_add_signed(*pick(rng, &[-1, 1])),
        _ => rest[at] = rng.u8(..12),
    }
    game.retain(|byte| *byte != 0);
    [&game, &[0][..], prefix, &rest].concat()
}
