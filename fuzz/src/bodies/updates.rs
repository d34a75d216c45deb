//! A store that follows a site, over a line that fails and on a disk that is tampered with. The input makes the choices.

use std::fs;
use std::path::{Path, PathBuf};

use jc_runtime::{Error, ErrorKind, Result, Source, Store, UpdateLimits};

use super::dice::Dice;
use super::host::Host;
use super::site::{self, Folder, PATHS, Site};

const SHIPPED: [(&str, &str); 2] = [("main.json", r#"{ "hp": 10, "name": "a shipped file" }"#), ("sub/a.json", "[1]")];

pub fn run(input: &[u8]) {
    let (dice, temporary) = (&mut Dice(input), tempfile::tempdir().unwrap());
    let folder = temporary.path().join("store");
    let open = || Store::open(Source::texts(SHIPPED).with_version("game", "1"), &folder);
    let mut site = Site::new(SHIPPED.map(|(path, text)| (path.to_owned(), text.into())).into());
    let (mut store, mut is_tampered) = (open().unwrap(), false);
    site.publish(dice);
    for _ in 0..12 {
        match dice.below(8) {
            0..3 => update(dice, &store, &site, is_tampered),
            3 | 4 => site.publish(dice),
            5 => assert!(store.restore_previous().is_ok() || is_tampered),
            step => {
                is_tampered |= step == 7 && tamper(dice, &folder).is_some();
                let before = contents(&store);
                store = open().unwrap_or(store);
                assert!(is_tampered || site.has_lied || contents(&store) == before, "opening changes the files");
            }
        }
        if dice.0.is_empty() {
            break;
        }
    }
    let mut world = Host::default().world(&[]);
    _ = world.mount(store.source()).map(|()| world.check());
    assert!(PATHS.iter().filter_map(|path| store.locate(path)).all(|path| path.starts_with(&folder)));
    assert!(files_in(temporary.path()).iter().all(|path| path.starts_with(&folder)), "a file has left the store");
}

fn contents(store: &Store) -> Folder {
    PATHS.iter().filter_map(|path| Some(((*path).to_owned(), store.read(path).ok()?))).collect()
}

/// An update makes the version that was signed, or leaves the one that was there.
fn update(dice: &mut Dice, store: &Store, site: &Site, is_tampered: bool) {
    let (before, is_line_sound) = (contents(store), !dice.one_in(4));
    match download(dice, store, site, is_line_sound) {
        _ if is_tampered => {}
        Ok(_) => {
            let mut signed = site.folder.clone();
            signed.retain(|path, _| PATHS.contains(&path.as_str()));
            assert_eq!(contents(store), signed);
        }
        Err(error) => {
            assert!(site.has_lied || !is_line_sound, "a sound update is refused: {error}");
            assert_eq!(contents(store), before);
        }
    }
}

fn download(dice: &mut Dice, store: &Store, site: &Site, is_line_sound: bool) -> Result<bool> {
    let mut limits = UpdateLimits::default();
    (limits.file_bytes, limits.total_bytes) = (1 << 16, 1 << 23);
    let (mut update, mut requests) = (store.update(&[site.public_key()], limits)?, 0);
    while let Some(request) = update.next_request()? {
        requests += 1;
        assert!(requests < 500, "the update does not end");
        let file = site.served.get(&request.path).ok_or_else(|| Error::new(ErrorKind::Io, "not found"))?;
        let mut bytes = file.get(request.offset as usize..).unwrap_or_default().to_vec();
        let is_spoilt = !is_line_sound && requests < 20 && dice.one_in(3);
        if is_spoilt {
            dice.spoil(&mut bytes);
        }
        let received = bytes.chunks(100).try_for_each(|part| update.receive(part)).and_then(|()| update.end_request());
        assert!(update.progress().is_none_or(|progress| progress.received <= progress.total));
        if !is_spoilt || dice.one_in(2) {
            received?;
        }
    }
    update.commit()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect();
    files.sort();
    files
}

/// Spoils one of the store's files. One that has a checksum is given the right one.
fn tamper(dice: &mut Dice, folder: &Path) -> Option<()> {
    let files = files_in(folder);
    let path = files.iter().rev().nth(dice.below(files.len()))?;
    let mut bytes = fs::read(path).ok()?;
    if bytes.starts_with(b"\x89JCT") && bytes.len() >= 37 {
        let mut body = bytes.split_off(37);
        dice.spoil(&mut body);
        bytes = [&bytes[..5], &site::hash(&body), &body].concat();
    } else {
        dice.spoil(&mut bytes);
    }
    fs::write(path, bytes).ok()
}
