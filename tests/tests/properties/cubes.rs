//! Whatever has happened to a scene, its cubes give what looking at every component gives.

use fastrand::Rng;
use jc_runtime::{Bounds, Cubes, Handle, LoadOptions, Plane, SaveHeader, Shape, V3, World};

use crate::{for_seeds, pick, world_of};

const GAME: &str = r#"{
    "eye": { "transform": "=transform", "anchor": "=anchor" },
    "thing": { "=": "prefab", "transform": "=transform", "parts": [], "spot": "=v3 0 0 0",
        "placed": { "=": "component placed", "size": "=v3 0 0 0" },
        "own": { "=": "component own", "at": "=v3 0 0 0", "size": "=v3 0 0 0", "go": ["=fn v", "$v !at"] },
        "tied": { "=": "component own", "at": "=p -tr &/&/spot", "size": 1 } },
    "things": []
}"#;

fn number(rng: &mut Rng) -> f32 {
    let sign = pick(rng, &[1.0, -1.0]);
    sign * match rng.u8(..20) {
        0 => pick(rng, &[1e9, 3e10, 1e30, f32::MAX, f32::INFINITY, f32::NAN]),
        1..6 => f32::from(rng.u8(..4)) * 8.0,
        _ => rng.f32() * 40.0,
    }
}

fn vector(rng: &mut Rng) -> V3 {
    V3 { x: number(rng), y: number(rng), z: number(rng) / 8.0 }
}

fn lanes(v: V3) -> [f64; 3] {
    [v.x, v.y, v.z].map(f64::from)
}

fn things(world: &mut World, list: Handle, all: &mut Vec<Handle>) {
    for thing in world.values::<Handle>(list, "").unwrap() {
        all.push(thing);
        let parts = world.handle(thing, "parts").unwrap();
        things(world, parts, all);
    }
}

/// Each component of a family, and its lowest and highest corner.
fn boxes(world: &mut World, all: &[Handle], family: &str) -> Vec<(Handle, [[f64; 3]; 2])> {
    let mut boxes = Vec::new();
    for component in all.iter().flat_map(|thing| world.components(*thing, family).unwrap()).collect::<Vec<_>>() {
        let [x, y, z] = world.world_matrix(component).unwrap().map(|row| row[3]);
        let center = lanes(if family == "own" { world.get(component, "at").unwrap() } else { V3 { x, y, z } });
        let size = lanes(world.get(component, "size").unwrap_or(V3 { x: 1.0, y: 1.0, z: 1.0 }));
        if center.iter().chain(&size).all(|lane| lane.is_finite()) {
            boxes.push((
                component,
                [-1.0, 1.0].map(|side| [0, 1, 2].map(|axis| center[axis] + side * size[axis].abs())),
            ));
        }
    }
    boxes
}

fn distance([low, high]: [[f64; 3]; 2], point: V3) -> f64 {
    let point = lanes(point);
    (0..3).map(|axis| (point[axis] - point[axis].clamp(low[axis], high[axis])).powi(2)).sum::<f64>().sqrt()
}

fn touches(shape: &Shape, corners @ [low, high]: [[f64; 3]; 2]) -> bool {
    let corner = |index: usize| [0, 1, 2].map(|axis| corners[index >> axis & 1][axis]);
    let is_inside = |plane: &Plane| {
        let side = |point: [f64; 3]| {
            (0..3).map(|axis| lanes(plane.normal)[axis] * point[axis]).sum::<f64>() + f64::from(plane.offset)
        };
        (0..8).any(|index| side(corner(index)) >= 0.0)
    };
    match *shape {
        Shape::Box(Bounds { center, extent }) => (0..3).all(|axis| {
            let (center, extent) = (lanes(center)[axis], lanes(extent)[axis].abs());
            center - extent <= high[axis] && low[axis] <= center + extent
        }),
        Shape::Sphere { center, radius } => distance(corners, center) <= radius.into(),
        Shape::Frustum { eye, planes, range } => distance(corners, eye) <= range.into() && planes.iter().all(is_inside),
        _ => unreachable!(),
    }
}

fn shape(rng: &mut Rng) -> Shape {
    let finite = |rng: &mut Rng| {
        std::iter::repeat_with(|| vector(rng)).find(|v| lanes(*v).iter().all(|lane| lane.is_finite())).unwrap()
    };
    let (center, size) = (finite(rng), finite(rng));
    let mut plane =
        |_| Plane { normal: V3 { x: rng.f32() - 0.5, y: rng.f32() - 0.5, z: 0.0 }, offset: rng.f32() * 20.0 };
    let planes = [(); 6].map(&mut plane);
    pick(
        rng,
        &[
            Shape::Box(Bounds { center, extent: size }),
            Shape::Sphere { center, radius: size.x.abs() },
            Shape::Frustum { eye: center, planes, range: size.x.abs() },
        ],
    )
}

fn meddle(world: &mut World, rng: &mut Rng, game: Handle, all: &[Handle]) -> jc_runtime::Result<()> {
    let [prefab, top] = ["thing", "things"].map(|name| world.handle(game, name).unwrap());
    let Some(&thing) = rng.choice(all) else { return world.spawn(prefab, top, ()).map(drop) };
    let list = world.handle(pick(rng, all), "parts").ok().filter(|_| rng.bool()).unwrap_or(top);
    match rng.u8(..16) {
        0..3 => world.spawn(prefab, list, ()).map(drop),
        3 => world.destroy(thing),
        4 => world.take(thing).and_then(|()| world.push(list, "", thing).or_else(|_| world.push(top, "", thing))),
        5 => world.delete(thing, "transform"),
        6 => world
            .handle(pick(rng, all), "transform")
            .and_then(|source| world.add_component(thing, "transform", source))
            .map(drop),
        7 => world.set(thing, "transform/rotation/z", rng.f32() * 6.0),
        8 => world.call(thing, "own/go", (vector(rng),)).map(drop),
        9 => world.set(game, "eye/transform/pos/x", rng.f32() * 80.0 - 40.0),
        _ => world.set(
            thing,
            pick(rng, &["transform/pos", "transform/pos", "own/at", "own/size", "placed/size", "spot"]),
            vector(rng),
        ),
    }
}

#[test]
fn searches_and_sleep_match_brute_force() {
    for_seeds(40, |rng| {
        let (mut world, mut cubes) = (world_of(&[("main.json", GAME)]), Cubes::default());
        (cubes.side, cubes.inactive_distance, cubes.extent) =
            (pick(rng, &[1.0, 8.0, 100.0]), Some(20.0), Some("size".into()));
        cubes.detail_distances = vec![8.0, 24.0];
        world.set_cubes("placed", cubes.clone()).unwrap();
        cubes.position = Some("at".into());
        world.set_cubes("own", cubes.clone()).unwrap();
        let (game, mut hits) = (world.start_game("main").unwrap(), 0);
        let (mut snapshot, mut all) = (world.snapshot().unwrap(), Vec::new());
        for _ in 0..120 {
            _ = meddle(&mut world, rng, game, &all);
            match rng.u8(..40) {
                0 => world.restore(&snapshot).unwrap_or_default(),
                1 => {
                    _ = world
                        .save(&SaveHeader::default())
                        .and_then(|save| world.load(&save, LoadOptions::default()))
                        .unwrap()
                }
                2 => _ = world.reload(&[""], LoadOptions::default()).unwrap(),
                3..9 => world.snapshot_into(&mut snapshot).and_then(|()| world.frame(0.1)).unwrap(),
                _ => {}
            }
            let top = world.handle(game, "things").unwrap();
            all.clear();
            things(&mut world, top, &mut all);
            let (family, shape) = (pick(rng, &["placed", "own"]), shape(rng));
            let (boxes, found) = (boxes(&mut world, &all, family), world.search(family, &shape));
            let mut ids = |wanted: &dyn Fn([[f64; 3]; 2]) -> bool| {
                let mut ids: Vec<i64> =
                    boxes.iter().filter(|(_, own)| wanted(*own)).map(|(own, _)| world.id(*own).unwrap()).collect();
                ids.sort_unstable();
                ids
            };
            let mut found_ids: Vec<i64> = found.iter().map(|found| found.id).collect();
            found_ids.sort_unstable();
            assert_eq!(found_ids, ids(&|corners| touches(&shape, corners)), "{shape:?}");
            assert!(found.is_sorted_by_key(|found| found.distance));
            assert!(
                found
                    .iter()
                    .all(|found| found.detail == u32::from(found.distance >= 8.0) + u32::from(found.distance >= 24.0))
            );
            hits += found.len();

            let size = f64::from(cubes.side);
            let by_eye: Vec<_> = boxes
                .iter()
                .map(|(own, [low, high])| {
                    (
                        *own,
                        [
                            low.map(|low| (low / size).floor() * size),
                            high.map(|high| ((high / size).floor() + 1.0) * size),
                        ],
                    )
                })
                .collect();
            let eye: V3 = world.get(game, "eye/transform/pos").unwrap();
            let mut awake: Vec<i64> = by_eye
                .iter()
                .filter(|(_, own)| distance(*own, eye) <= 20.0)
                .map(|(own, _)| world.id(*own).unwrap())
                .collect();
            awake.sort_unstable();
            let mut query = world.query(family, &[]).unwrap().only_awake();
            assert_eq!(world.run_query(&mut query).map(|_| query.ids()), Ok(&awake[..]));
        }
        assert!(hits > 0);
        assert_eq!(world.take_messages(), []);
    });
}
