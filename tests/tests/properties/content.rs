//! Random files, with includes, copies and references, and the model of what they mean.

use fastrand::Rng;
use jc_runtime::Value;
use serde_json::{Value as Json, json};

use crate::model::{Id, Maker, Model, Shape, Slot, TOP, v2};
use crate::{Badge, pick};

const FILES: [&str; 2] = ["bases", "main"];
/// The objects in each file.
const OBJECTS: usize = 4;

/// What a member means once all its layers are worked out.
#[derive(Clone)]
enum Meaning {
    Slot(Slot),
    Node(Shape, Vec<(String, Meaning)>),
    /// A reference to the object with this number.
    Link(usize, bool),
}

fn lay(lower: &mut Meaning, upper: Meaning, is_copy: impl Fn(&str) -> bool + Copy) {
    match (lower, upper) {
        (
            Meaning::Node(Shape::Ordered | Shape::Sorted, members),
            Meaning::Node(Shape::Ordered | Shape::Sorted, over),
        ) => {
            for (name, upper) in over {
                match members.iter_mut().find(|(key, _)| *key == name) {
                    Some((_, lower)) if is_copy(&name) => *lower = upper,
                    Some((_, lower)) => lay(lower, upper, is_copy),
                    None => members.push((name, upper)),
                }
            }
        }
        (lower, upper) => *lower = upper,
    }
}

fn path_to(object: usize) -> String {
    format!("DOCS/{}/o{object}", FILES[object / OBJECTS])
}

struct Author<'a> {
    rng: &'a mut Rng,
    objects: Vec<Meaning>,
}

impl Author<'_> {
    /// A name always has the same kind of value, so that any layer fits over any other.
    fn member(&mut self, name: &str, depth: u32) -> (Json, Meaning) {
        let number = self.rng.i32(0..100);
        let plain = |json, value: Value| (json, Meaning::Slot(Slot::Plain(value)));
        match name {
            "text" => plain(json!(format!("t{number}")), format!("t{number}").into()),
            "none" => plain(Json::Null, Value::Null),
            "at" => (json!(format!("=v2 {number} 1")), Meaning::Slot(v2(number as f32, 1.0))),
            "badge" => {
                let badge = Badge { rank: number, label: "new".into() };
                (json!(format!("=badge {number} new")), Meaning::Slot(Slot::Badge(badge)))
            }
            "link" => {
                let (object, strong) = (self.rng.usize(..2 * OBJECTS), self.rng.bool());
                (
                    json!(format!("=p -{} {}", if strong { 's' } else { 'w' }, path_to(object))),
                    Meaning::Link(object, strong),
                )
            }
            "copy" if !self.objects.is_empty() => {
                let object = self.rng.usize(..self.objects.len().min(2));
                (
                    json!(format!("=p -{} {}", pick(self.rng, &['c', 'l']), path_to(object))),
                    self.objects[object].clone(),
                )
            }
            "part" | "other" | "core" => self.object(Shape::Ordered, depth + 1),
            "index" => self.object(Shape::Sorted, depth + 1),
            "items" => {
                let len =
                    if depth == 0 && self.rng.u8(..6) == 0 { self.rng.usize(60..70) } else { self.rng.usize(..4) };
                let item = |_| {
                    let kind = pick(self.rng, &["part", "part", "hp", "text", "items"]);
                    let (json, meaning) = self.member(if depth < 2 { kind } else { "hp" }, depth + 1 + len as u32 / 60);
                    (json, (String::new(), meaning))
                };
                let (items, meanings) = (0..len).map(item).unzip();
                (Json::Array(items), Meaning::Node(Shape::List, meanings))
            }
            _ => plain(json!(number), number.into()),
        }
    }

    fn object(&mut self, shape: Shape, depth: u32) -> (Json, Meaning) {
        let mut names = vec!["hp", "mp", "text", "none", "at", "badge", "link"];
        names.extend(["part", "other", "index", "items", "core"].iter().filter(|_| depth < 3));
        names.extend(["copy"].iter().filter(|_| depth == 0 && !self.objects.is_empty()));
        self.rng.shuffle(&mut names);
        names.truncate(self.rng.usize(..8 - 2 * depth.min(3) as usize));
        let (mut json, mut members) =
            (if shape == Shape::Sorted { json!({ "=": "sorted" }) } else { json!({}) }, Vec::new());
        for name in names {
            let (written, meaning) = self.member(name, depth);
            json[name] = written;
            members.push((name.to_owned(), meaning));
            if name == "core" {
                let strong = self.rng.bool();
                json["aim"] = json!(if strong { "=p -ts core" } else { "=p -tw core" });
                members.push((
                    "aim".into(),
                    Meaning::Slot(Slot::Reference { target: TOP, strong, by: Maker::Polymorphic }),
                ));
            }
        }
        (json, Meaning::Node(shape, members))
    }

    fn next_object(&mut self) -> Json {
        let (mut json, mut meaning) = self.object(Shape::Ordered, 0);
        if !self.objects.is_empty() && self.rng.u8(..4) > 0 {
            let base = self.rng.usize(..self.objects.len());
            json["_INCL__base"] = json!(format!("=p -{} {}", pick(self.rng, &['c', 'l']), path_to(base)));
            let own = std::mem::replace(&mut meaning, self.objects[base].clone());
            lay(&mut meaning, own, |name| name == "copy");
        }
        self.objects.push(meaning);
        json
    }
}

fn fill(model: &mut Model, node: Id, members: &[(String, Meaning)], objects: &[Id]) {
    for (name, meaning) in members {
        let slot = match meaning {
            Meaning::Slot(slot) => slot.clone(),
            Meaning::Link(object, strong) => {
                Slot::Reference { target: objects[*object], strong: *strong, by: Maker::File }
            }
            Meaning::Node(shape, members) => {
                let child = model.make(*shape);
                fill(model, child, members, objects);
                Slot::Child(child)
            }
        };
        model.put(node, name, slot);
    }
}

/// Each file's path and text, and the model of `DOCS`.
pub fn random_files(rng: &mut Rng) -> (Vec<(String, String)>, Model) {
    let (mut author, mut model) = (Author { rng, objects: Vec::new() }, Model::new());
    let (mut files, mut objects) = (Vec::new(), Vec::new());
    for name in FILES {
        let (file, mut json) = (model.make(Shape::Ordered), json!({}));
        model.put(TOP, &format!("{name}__json"), Slot::Child(file));
        for _ in 0..OBJECTS {
            let (name, object) = (format!("o{}", objects.len()), model.make(Shape::Ordered));
            json[&name] = author.next_object();
            model.put(file, &name, Slot::Child(object));
            objects.push(object);
        }
        files.push((format!("{name}.json"), json.to_string()));
    }
    for (object, meaning) in objects.iter().zip(&author.objects) {
        if let Meaning::Node(_, members) = meaning {
            fill(&mut model, *object, members, &objects);
        }
    }
    model.bind(TOP);
    (files, model)
}
