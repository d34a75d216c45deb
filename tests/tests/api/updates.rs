//! Publishing and applying updates. What needs a faulty disk or a forged site is in `jc-json/src/update/faults.rs`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use jc_runtime::{
    ErrorKind, LoadOptions, PublicKey, Published, Request, Result, SecretKey, Source, Store, UpdateLimits, World,
    publish,
};
use tempfile::TempDir;

use crate::failure;

type Tree = BTreeMap<String, Vec<u8>>;

fn tree(files: &[(&str, &[u8])]) -> Tree {
    files.iter().map(|(path, bytes)| ((*path).to_owned(), bytes.to_vec())).collect()
}

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

fn speed(speed: i32) -> Tree {
    tree(&[
        ("main.json", format!("// How fast.\n{{ \"speed\": {speed}, \"hp\": 10 }}").as_bytes()),
        ("art/a.png", &noise(0, 900)),
    ])
}

fn write(folder: &Path, files: &Tree) {
    _ = fs::remove_dir_all(folder);
    fs::create_dir_all(folder).unwrap();
    for (path, bytes) in files {
        fs::create_dir_all(folder.join(path).parent().unwrap())
            .and_then(|()| fs::write(folder.join(path), bytes))
            .unwrap();
    }
}

/// A studio's site, and one player.
struct Game {
    scratch: TempDir,
    key: SecretKey,
}

impl Game {
    /// The player has `shipped`, which is version 1.
    fn new(shipped: &Tree) -> Self {
        let game = Self { scratch: tempfile::tempdir().unwrap(), key: SecretKey::generate().unwrap() };
        write(&game.path("shipped"), shipped);
        game.publish(shipped);
        game
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn publish_with(&self, files: &Tree, keys: &[SecretKey]) -> Result<Published> {
        write(&self.path("work"), files);
        publish(Source::folder(self.path("work")), &self.path("site"), keys, UpdateLimits::default())
    }

    fn publish(&self, files: &Tree) -> Published {
        self.publish_with(files, std::slice::from_ref(&self.key)).unwrap()
    }

    fn store(&self) -> Store {
        Store::open(Source::folder(self.path("shipped")), self.path("store")).unwrap()
    }

    fn fetch(&self, request: &Request) -> Vec<u8> {
        fs::read(self.path("site").join(&request.path)).unwrap().split_off(request.offset as usize)
    }

    /// Returns how many bytes were fetched. `meddle` stands between the site and the player.
    fn apply_with(&self, store: &Store, trusted: &[PublicKey], meddle: impl Fn(usize, &mut Vec<u8>)) -> Result<usize> {
        let (mut update, mut sizes) = (store.update(trusted, UpdateLimits::default())?, Vec::new());
        while let Some(request) = update.next_request()? {
            let mut bytes = self.fetch(&request);
            meddle(sizes.len(), &mut bytes);
            sizes.push(bytes.len());
            update.receive_all(&bytes[..])?;
        }
        update.commit().map(|_| sizes.into_iter().sum())
    }

    fn apply(&self) -> Result<usize> {
        self.apply_with(&self.store(), &[self.key.public_key()], |_, _| {})
    }

    #[track_caller]
    fn assert_has(&self, files: &Tree) {
        let store = self.store();
        for (path, bytes) in files {
            assert!(store.read(path).as_ref() == Ok(bytes), "{path}");
            assert!(fs::read(store.locate(path).unwrap()).unwrap() == *bytes, "{path}");
        }
    }

    fn stored_files(&self) -> usize {
        fs::read_dir(self.path("store/files")).map_or(0, Iterator::count)
    }
}

#[test]
fn a_running_world_switches_when_the_host_says_so_and_can_go_back() {
    let game = Game::new(&speed(1));
    let (store, mut world) = (game.store(), World::new());
    world.mount(store.source()).unwrap();
    let main = world.start_game("main").unwrap();
    world.set(main, "hp", 4).unwrap();
    assert_eq!(game.publish(&speed(2)).version, 2);
    game.apply_with(&store, &[game.key.public_key()], |_, _| {}).unwrap();
    assert_eq!((store.version(), world.get(main, "speed")), (Some(2), Ok(1)));

    world.remount([store.source()], LoadOptions::default()).unwrap();
    assert_eq!((world.get(main, "speed"), world.get(main, "hp")), (Ok(2), Ok(4)));
    assert_eq!(store.restore_previous(), Ok(true));
    world.remount([store.source()], LoadOptions::default()).unwrap();
    assert_eq!((game.store().version(), world.get(main, "speed"), store.restore_previous()), (None, Ok(1), Ok(false)));
    assert_eq!(fs::read(game.path("shipped/main.json")).unwrap(), speed(1)["main.json"]);
}

#[test]
fn a_mounted_version_keeps_its_files_through_later_updates() {
    let (game, mut world) = (Game::new(&speed(1)), World::new());
    let store = game.store();
    for number in 2..6 {
        game.publish(&speed(number));
        game.apply_with(&store, &[game.key.public_key()], |_, _| {}).unwrap();
        if number == 2 {
            world.mount(store.source()).unwrap();
        }
    }
    let root = world.root();
    assert_eq!((world.get(root, "DOCS/main/speed"), game.stored_files()), (Ok(2), 3));
    drop(world);
    game.apply_with(&store, &[game.key.public_key()], |_, _| {}).unwrap();
    assert_eq!(game.stored_files(), 2);
}

#[test]
fn an_error_in_an_updated_file_has_its_new_line() {
    let (game, mut world) = (Game::new(&speed(1)), World::new());
    game.publish(&tree(&[("main.json", b"\n\n{ oops }")]));
    game.apply().and_then(|_| world.mount(game.store().source())).unwrap();
    assert!(world.start_game("main").unwrap_err().to_string().contains("(update 2)/main.json:3:"));
}

#[test]
fn renames_and_small_edits_cost_next_to_nothing() {
    let (big, mut edited) = (noise(1, 300_000), noise(2, 40_000));
    let game = Game::new(&tree(&[
        ("a.bin", &big),
        ("old/b.bin", &edited),
        ("gone.json", b"{}"),
        ("c.bin", &noise(3, 40_000)),
    ]));
    edited.splice(500..510, *b"edit");
    let new = tree(&[("moved/a.dat", &big), ("new/b.bin", &edited), ("empty", b""), ("c.bin", b"short now")]);
    let published = game.publish(&new);
    assert_eq!((game.apply(), published.changed), (Ok(published.bytes as usize), 7));
    assert!(published.bytes < 600, "{published:?}");
    game.assert_has(&new);
    assert_eq!((failure(game.store().read("gone.json")), game.stored_files()), (ErrorKind::NotFound, 3));
}

#[test]
fn a_player_far_behind_skips_what_was_replaced_meanwhile() {
    let game = Game::new(&speed(1));
    let version =
        |number| speed(number).into_iter().chain([("film".to_owned(), noise(number as u64, 270_000))]).collect();
    (2..6).for_each(|number| _ = game.publish(&version(number)));
    assert!((270_000..273_000).contains(&game.apply().unwrap()));
    game.assert_has(&version(5));
    assert!(game.apply().unwrap() < 200);
}

#[test]
fn any_history_ends_with_the_same_bytes() {
    for seed in 0..12 {
        let (rng, mut files) = (&mut Rng::with_seed(seed), speed(1));
        let game = Game::new(&files);
        for _ in 0..8 {
            for _ in 0..rng.u8(..4) {
                let (old, new) =
                    (rng.choice(files.keys().cloned()).unwrap_or_default(), format!("{}/{}", rng.u8(..2), rng.u8(..3)));
                let mut bytes =
                    if rng.bool() { files.remove(&old) } else { files.get(&old).cloned() }.unwrap_or_default();
                match rng.u8(..4) {
                    0 => continue,
                    1 => bytes = noise(rng.u64(..3), rng.usize(..3000)),
                    2 => bytes.insert(rng.usize(..=bytes.len()), rng.u8(..)),
                    _ => {}
                }
                files.insert(if rng.bool() || old.is_empty() { new } else { old }, bytes);
            }
            game.publish(&files);
            if rng.u8(..3) == 0 {
                game.apply().unwrap();
                game.assert_has(&files);
            }
        }
        game.apply().unwrap();
        game.assert_has(&files);
    }
}

#[test]
fn an_interrupted_download_resumes_with_its_progress() {
    let (game, new) = (Game::new(&speed(1)), tree(&[("film", &noise(1, 10_000))]));
    game.publish(&new);
    let (mut fetched, mut seen) = (0, Vec::new());
    let update = loop {
        let mut update = game.store().update(&[game.key.public_key()], UpdateLimits::default()).unwrap();
        assert_eq!((update.version(), update.progress()), (None, None));
        let head = update.next_request().unwrap().unwrap();
        update.receive_all(&game.fetch(&head)[..]).unwrap();
        let Some(request) = update.next_request().unwrap() else { break update };
        let bytes = game.fetch(&request);
        update.receive(&bytes[..bytes.len().min(4000)]).unwrap();
        fetched += bytes.len().min(4000);
        seen.extend(update.progress().map(|progress| progress.received));
        assert_eq!((failure(update.commit()), game.store().version()), (ErrorKind::Invalid, None));
    };
    let total = update.progress().unwrap().total;
    assert_eq!((seen, update.version(), update.commit()), (vec![4000, 8000, total], Some(2), Ok(true)));
    assert!(fetched < 10_200);
    game.assert_has(&new);
    assert_eq!(fs::read_dir(game.path("store/downloads")).unwrap().count(), 0);
}

#[test]
fn every_changed_cut_or_longer_file_is_refused_and_a_retry_succeeds() {
    let game = Game::new(&speed(1));
    game.publish(&speed(2));
    let (store, trusted) = (game.store(), [game.key.public_key()]);
    let refusal = |file: usize, meddle: &dyn Fn(&mut Vec<u8>)| {
        _ = fs::remove_dir_all(game.path("store/downloads"));
        let error = game
            .apply_with(&store, &trusted, |nth, bytes| {
                if nth == file {
                    meddle(bytes)
                }
            })
            .unwrap_err();
        assert_eq!((game.store().version(), game.stored_files()), (None, 0));
        error.message().to_owned()
    };
    for at in 0..150 {
        refusal(0, &|bytes| {
            let len = bytes.len();
            bytes[at % len] ^= 1 << (at % 8)
        });
        refusal(0, &|bytes| bytes.truncate(at % bytes.len()));
    }
    assert!(refusal(0, &|bytes| bytes.push(0)).contains("no signature by a trusted key"));
    assert!(refusal(0, &|bytes| bytes.resize(1 << 20, 0)).contains("passes the limit"));
    assert!(refusal(0, &|bytes| *bytes = b"<html>Log in".repeat(999)).contains("not from a site of updates"));
    for file in [1, 2] {
        assert!(refusal(file, &|bytes| bytes[9] ^= 1).contains("not the file that was signed"));
        assert!(refusal(file, &|bytes| bytes.push(0)).contains("larger than"));
        assert!(refusal(file, &|bytes| _ = bytes.pop()).contains("cut short"));
    }
    game.apply().unwrap();
    game.assert_has(&speed(2));
}

#[test]
fn pieces_of_two_versions_do_not_mix() {
    let game = Game::new(&speed(1));
    [2, 3].into_iter().for_each(|number| _ = game.publish(&speed(number)));
    let (store, trusted) = (game.store(), [game.key.public_key()]);
    let files =
        |version: &str| fs::read_dir(game.path(version)).unwrap().map(|entry| fs::read(entry.unwrap().path()).unwrap());
    // The changes of 3 and then of 2 come, and then the pieces of 2 and then of 3.
    for (file, other) in [(1, "site/2"), (2, "site/3"), (3, "site/3"), (4, "site/2")] {
        for wrong in files(other) {
            _ = fs::remove_dir_all(game.path("store/downloads"));
            let mixed = game.apply_with(&store, &trusted, |nth, bytes| {
                if nth == file {
                    bytes.clone_from(&wrong)
                }
            });
            assert!(mixed.is_err() && game.store().version().is_none(), "file {file} from {other}");
        }
    }
}

#[test]
fn an_older_version_is_refused_even_after_going_back() {
    let game = Game::new(&speed(1));
    game.publish(&speed(2));
    let older = fs::read(game.path("site/latest.jcu")).unwrap();
    game.publish(&speed(3));
    game.apply().unwrap();
    fs::write(game.path("site/latest.jcu"), older).unwrap();
    assert!(game.apply().unwrap_err().message().contains("version 2 is older than 3"));
    game.store().restore_previous().unwrap();
    assert!(game.apply().unwrap_err().message().contains("version 2 is older than 3"));
}

#[test]
fn an_update_for_other_files_is_refused() {
    let game = Game::new(&speed(1));
    game.publish(&speed(2));
    for stray in [".DS_Store", "art/Thumbs.db", "art/cheat.json"] {
        assert_eq!(game.store().version(), None);
        fs::write(game.path("shipped").join(stray), "{}").unwrap();
        match game.apply() {
            Ok(_) => assert_eq!((stray.contains("cheat"), game.store().restore_previous()), (false, Ok(true))),
            Err(error) => assert!(stray.contains("cheat") && error.message().contains("for other files"), "{error}"),
        }
    }
}

#[test]
fn keys_can_be_changed() {
    let (game, next) = (Game::new(&speed(1)), SecretKey::generate().unwrap());
    let (old, new) = (game.key.public_key(), next.public_key().to_string().parse::<PublicKey>().unwrap());
    let apply = |trusted: &[PublicKey]| {
        game.apply_with(&game.store(), trusted, |_, _| {}).map(drop).map_err(|error| error.kind())
    };
    game.publish(&speed(2));
    assert_eq!((apply(&[new]), apply(&[])), (Err(ErrorKind::Content), Err(ErrorKind::Invalid)));

    let both = game.publish_with(&speed(2), &[game.key.clone(), next.reveal().parse().unwrap()]).unwrap();
    assert_eq!((both.version, both.changed, both.has_new_keys), (2, 0, false));
    assert_eq!((apply(&[new]), apply(&[old])), (Ok(()), Ok(())));
    game.publish_with(&speed(3), &[next]).unwrap();
    assert_eq!((apply(&[old]), apply(&[old, new])), (Err(ErrorKind::Content), Ok(())));
    assert!(game.publish(&speed(4)).has_new_keys);
}

#[test]
fn the_newer_of_the_shipped_files_and_the_store_wins() {
    let game = Game::new(&speed(1));
    [2, 3].into_iter().for_each(|number| _ = game.publish(&speed(number)));
    game.apply().unwrap();
    for (installed, version, in_use) in [(2, Some(3), 3), (3, None, 3), (4, None, 4)] {
        write(&game.path("shipped"), &speed(installed));
        assert_eq!(game.store().version(), version);
        game.assert_has(&speed(in_use));
    }
    [4, 5].into_iter().for_each(|number| _ = game.publish(&speed(number)));
    game.apply().unwrap();
    game.assert_has(&speed(5));
}

#[test]
fn a_damaged_store_is_passed_over_and_mended_by_the_next_update() {
    let game = Game::new(&speed(1));
    game.publish(&speed(2));
    for is_record in [false, true] {
        game.apply().unwrap();
        let path = if is_record { game.path("store/record") } else { game.store().locate("main.json").unwrap() };
        let mut bytes = fs::read(&path).unwrap();
        bytes[20] ^= 1;
        fs::write(path, bytes).unwrap();
        assert!(is_record || game.store().read("main.json").unwrap_err().message().contains("damaged"));
        game.assert_has(&speed(1));
    }
    game.apply().unwrap();
    game.assert_has(&speed(2));
}

#[test]
fn limits_hold_before_any_content_is_fetched() {
    let game = Game::new(&speed(1));
    game.publish(&tree(&[("a", &[0; 600]), ("b", &[1; 600])]));
    for (file_bytes, total_bytes) in [(599, 5000), (600, 1199)] {
        let mut limits = UpdateLimits::default();
        (limits.file_bytes, limits.total_bytes) = (file_bytes, total_bytes);
        let mut update = game.store().update(&[game.key.public_key()], limits).unwrap();
        let mut step =
            || update.next_request().and_then(|request| update.receive_all(&game.fetch(&request.unwrap())[..]));
        assert_eq!(failure(step().and_then(|()| step())), ErrorKind::Limit);
    }
}

#[test]
fn one_update_at_a_time() {
    let game = Game::new(&speed(1));
    let mut first = game.store().update(&[game.key.public_key()], UpdateLimits::default()).unwrap();
    assert_eq!((failure(game.apply()), failure(game.store().restore_previous())), (ErrorKind::Busy, ErrorKind::Busy));
    assert_eq!((failure(first.receive(b"x")), failure(first.end_request())), (ErrorKind::Invalid, ErrorKind::Invalid));
    drop(first);
    assert!(game.apply().is_ok());
}

#[test]
fn what_must_not_be_published_is_not() {
    let game = Game::new(&speed(1));
    let keys = std::slice::from_ref(&game.key);
    let refusal = |files: &Tree| game.publish_with(files, keys).unwrap_err().message().to_owned();
    assert!(refusal(&tree(&[("studio.key", game.key.reveal().as_bytes())])).contains("is a secret key"));
    let inside = publish(Source::folder(game.path("work")), &game.path("work/a/site"), keys, UpdateLimits::default());
    assert!(inside.unwrap_err().message().contains("inside the game's folder"));
    assert_eq!(
        failure(Store::open(Source::folder(game.path("shipped")), game.path("shipped/store"))),
        ErrorKind::Invalid
    );
    assert_eq!(failure(game.store().read("../site/latest.jcu")), ErrorKind::NotFound);

    assert_eq!(game.publish(&speed(2)).version, 2);
    fs::remove_dir_all(game.path("site/1")).unwrap();
    assert!(refusal(&speed(3)).contains("cannot add to the site"));
    fs::remove_file(game.path("site/latest.jcu")).unwrap();
    assert!(refusal(&speed(3)).contains("latest.jcu is missing"));
}
