//! What needs the inside of a store or a site: a disk that fails at any one step, and sites that are signed and wrong.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use jc_core::{ErrorKind, Result};

use super::disk::{Disk, Folder, Lock};
use super::site::{self, Changes, Head, LATEST, Made, Piece};
use super::tree::{self, Blob};
use super::{SecretKey, Store, UpdateLimits, pack, publish};
use crate::Source;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    /// That step fails, as on a full disk, having written half.
    Once,
    /// The process dies there.
    Killed,
    /// The power goes, and with it all that has not been synced. The top folder's names may have reached the disk first.
    PowerCut { keeps_top: bool },
}

#[derive(Clone, Default)]
struct Medium {
    /// The bytes of each file, and how many of them are safe.
    files: Vec<(Vec<u8>, usize)>,
    names: BTreeMap<String, usize>,
    safe_names: BTreeMap<String, usize>,
    steps: usize,
    fault: Option<(usize, Fault)>,
}

impl Medium {
    fn file(&mut self, path: &str) -> io::Result<&mut (Vec<u8>, usize)> {
        Ok(&mut self.files[*self.names.get(path).ok_or(io::ErrorKind::NotFound)?])
    }

    fn create(&mut self, path: &str) -> &mut (Vec<u8>, usize) {
        self.files.push(Default::default());
        let index = *self.names.entry(path.to_owned()).or_insert(self.files.len() - 1);
        &mut self.files[index]
    }

    fn sync(&mut self, folder: &str) {
        let is_inside = |path: &str| path.rsplit_once('/').map_or("", |(own, _)| own) == folder;
        self.safe_names.retain(|path, _| !is_inside(path));
        self.safe_names.extend(self.names.clone().into_iter().filter(|(path, _)| is_inside(path)));
    }

    fn restart(&mut self) {
        if let Some((_, Fault::PowerCut { keeps_top })) = self.fault.take() {
            if keeps_top {
                // So may the names of downloads, whose bytes are never synced.
                ["", "downloads"].into_iter().for_each(|folder| self.sync(folder));
            }
            self.names = self.safe_names.clone();
            self.files.iter_mut().for_each(|(bytes, safe)| bytes[*safe..].fill(0));
        }
    }
}

struct Faulty(Mutex<Medium>);

impl Faulty {
    /// Does `work`, and tells it whether it is cut off half way.
    fn step<T>(&self, work: impl FnOnce(&mut Medium, bool) -> io::Result<T>, has_halves: bool) -> io::Result<T> {
        let medium = &mut *self.0.lock().unwrap();
        medium.steps += 1;
        match medium.fault {
            Some((at, _)) if at == medium.steps && has_halves => _ = work(medium, true),
            Some((at, fault)) if at == medium.steps || at < medium.steps && fault != Fault::Once => {}
            _ => return work(medium, false),
        }
        Err(io::ErrorKind::StorageFull.into())
    }

    fn whole<T>(&self, work: impl FnOnce(&mut Medium) -> io::Result<T>) -> io::Result<T> {
        self.step(|medium, _| work(medium), false)
    }
}

impl Disk for Faulty {
    fn path(&self, path: &str) -> PathBuf {
        path.into()
    }

    fn len(&self, path: &str) -> io::Result<u64> {
        self.whole(|medium| Ok(medium.file(path)?.0.len() as u64))
    }

    fn read(&self, path: &str, _: u64) -> io::Result<Vec<u8>> {
        self.whole(|medium| Ok(medium.file(path)?.0.clone()))
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let name = |path: &String| Some(path.strip_prefix(folder)?.strip_prefix('/')?.to_owned());
        self.whole(|medium| Ok(medium.names.keys().filter_map(name).collect()))
    }

    fn append(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let append = |medium: &mut Medium, is_cut| {
            medium.create(path).0.extend(&bytes[..bytes.len() >> u8::from(is_cut)]);
            Ok(())
        };
        self.step(append, true)
    }

    fn write(&self, path: &str, bytes: &[u8]) -> io::Result<()> {
        let write = |medium: &mut Medium, is_cut| {
            *medium.create(path) =
                if is_cut { (bytes[..bytes.len() / 2].to_vec(), 0) } else { (bytes.to_vec(), bytes.len()) };
            Ok(())
        };
        self.step(write, true)
    }

    fn rename(&self, from: &str, to: &str) -> io::Result<()> {
        self.whole(|medium| {
            let file = medium.names.remove(from).ok_or(io::ErrorKind::NotFound)?;
            medium.names.insert(to.to_owned(), file);
            Ok(())
        })
    }

    fn remove(&self, path: &str) -> io::Result<()> {
        self.whole(|medium| medium.names.remove(path).map(drop).ok_or(io::ErrorKind::NotFound.into()))
    }

    fn sync(&self, folder: &str) -> io::Result<()> {
        self.whole(|medium| {
            medium.sync(folder);
            Ok(())
        })
    }

    fn lock(&self) -> io::Result<Option<Lock>> {
        self.whole(|_| Ok(Some(Box::new(()) as Lock)))
    }
}

fn key() -> SecretKey {
    format!("jc-secret-key {:064}", 7).parse().unwrap()
}

/// Each version changes, renames, adds and removes a file.
fn version(number: u32) -> BTreeMap<String, String> {
    let long = |seed: u32| (0..200).map(|line| format!("{}\n", line * line + seed)).collect::<String>();
    BTreeMap::from([
        ("same.json".to_owned(), long(0)),
        ("deep/changed.json".to_owned(), format!("{}{number}", long(1))),
        (format!("renamed-{number}.png"), long(2)),
        (format!("only-{number}.txt"), number.to_string()),
    ])
}

fn files_of(store: &Store) -> BTreeMap<String, String> {
    let paths = tree::paths_in(&mut store.current()).unwrap().into_iter();
    paths.map(|path| (path.clone(), String::from_utf8(store.read(&path).unwrap()).unwrap())).collect()
}

fn apply(store: &Store, site: &Path) -> Result<bool> {
    let mut update = store.update(&[key().public_key()], UpdateLimits::default())?;
    while let Some(request) = update.next_request()? {
        let file = std::fs::read(site.join(request.path)).unwrap();
        file[request.offset as usize..].chunks(48).try_for_each(|chunk| update.receive(chunk))?;
        update.end_request()?;
    }
    update.commit()
}

fn add_version(site: &Path, number: u32) {
    publish(Source::texts(version(number)), site, &[key()], UpdateLimits::default()).unwrap();
}

#[test]
fn a_fault_at_any_step_leaves_the_old_version_or_the_new_one_and_a_retry_succeeds() {
    let (site, mut before) = (tempfile::tempdir().unwrap(), Medium::default());
    let open = |disk: &Arc<Faulty>| Store::on(Source::texts(version(1)).with_version("game", "1"), disk.clone());
    add_version(site.path(), 1);
    // From the shipped files, over a version, and dropping the one before that.
    for (old, new) in [(1, 2), (2, 4), (4, 5)] {
        (old + 1..=new).for_each(|number| add_version(site.path(), number));
        let clean = Arc::new(Faulty(Mutex::new(before.clone())));
        assert_eq!(apply(&open(&clean).unwrap(), site.path()), Ok(true));
        let after = clean.0.lock().unwrap().clone();
        assert!(after.steps > 25, "{}", after.steps);
        let faults =
            [Fault::Once, Fault::Killed, Fault::PowerCut { keeps_top: false }, Fault::PowerCut { keeps_top: true }];
        for (step, fault) in (1..=after.steps).flat_map(|step| faults.map(|fault| (step, fault))) {
            let disk = Arc::new(Faulty(Mutex::new(Medium { fault: Some((step, fault)), ..before.clone() })));
            let outcome = open(&disk).and_then(|store| apply(&store, site.path()));
            disk.0.lock().unwrap().restart();
            let (store, context) = (open(&disk).unwrap(), format!("{old} to {new}, {fault:?} at step {step}"));
            let found = files_of(&store);
            match outcome {
                Ok(_) if matches!(fault, Fault::PowerCut { .. }) => {
                    assert!([old, new].map(version).contains(&found), "{context}")
                }
                Ok(_) => assert_eq!(found, version(new), "{context}"),
                Err(error) => assert_eq!((found, error.kind()), (version(old), ErrorKind::Io), "{context}"),
            }
            assert_eq!(apply(&store, site.path()).map(|_| files_of(&store)), Ok(version(new)), "{context}");
            assert_eq!(store.restore_previous().map(|_| files_of(&store)), Ok(version(old)), "{context}");
        }
        before = Medium { steps: 0, ..after };
    }
}

/// The error for a site whose one file is `made` by `piece`, all rightly signed.
fn refusal(made: Vec<Made>, piece: &[u8]) -> String {
    let (site, store) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let write = |bytes: &[u8]| {
        Folder(site.path().into()).replace(&site::path_of(1, Blob::of(bytes)), bytes).unwrap();
        Blob::of(bytes)
    };
    let pieces = vec![Piece { blob: write(piece), files: made }];
    let changes = write(&Changes { base: tree::hash_of(&BTreeMap::new()), pieces, ..Changes::default() }.to_file());
    std::fs::write(site.path().join(LATEST), Head { version: 1, tree: [0; 32], changes }.sign(&[key()])).unwrap();
    let open = || Store::open(Source::texts::<&str, &str>([]), store.path()).unwrap();
    let error = apply(&open(), site.path()).unwrap_err();
    assert_eq!((open().version(), Folder(store.path().into()).list("files").unwrap_or_default()), (None, Vec::new()));
    error.message().to_owned()
}

fn made(path: &str, len: u64) -> Made {
    Made { path: path.to_owned(), len, base: None }
}

#[test]
fn a_signed_site_is_still_checked() {
    let one = pack::pack(&[], b"x");
    for path in ["../x", "/etc/x", "a/../../x", "a\\..\\x", "C:x", "", "a//b", "a\0", ".git/config"] {
        assert!(refusal(vec![made(path, 1)], &one).contains("does not stay inside"), "{path}");
    }
    let (bomb, many) = (pack::pack(&[], &vec![0; 200_000]), (0..20).map(|n| made(&n.to_string(), 200 << 20)).collect());
    for (made, piece, wanted) in [
        (vec![made("a", 1)], &one, "do not make the version that was signed"),
        (vec![made("a", 1), made("a/b", 0)], &one, "both a file and a folder"),
        (vec![Made { base: Some("b".to_owned()), ..made("a", 1) }], &one, "needs \"b\""),
        (vec![made("a", 1000)], &bomb, "does not unpack to what is announced"),
        (vec![made("a", 2)], &one, "does not unpack to what is announced"),
        (vec![made("a", 9)], &b"not a stream".to_vec(), "does not unpack to what is announced"),
        (vec![made("a", u64::MAX)], &bomb, "`a` in the update passes the limit"),
        (many, &bomb, "passes the limit"),
    ] {
        let message = refusal(made, piece);
        assert!(message.contains(wanted), "{message}");
    }
}
