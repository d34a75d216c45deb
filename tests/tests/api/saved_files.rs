//! Files as editors, archives and file systems leave them. What can be written as plain text is in `files.cases`.

use std::fs;
use std::path::Path;

use jc_runtime::{JsonOptions, LoadOptions, Result, Source, World};
use tempfile::{TempDir, tempdir};

const COMPOSED: &str = "caf\u{e9}";
const DECOMPOSED: &str = "cafe\u{301}";

fn folder(files: &[(&str, &[u8])]) -> TempDir {
    let top = tempdir().unwrap();
    for (path, bytes) in files {
        let path = top.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, bytes)).unwrap();
    }
    top
}

fn mounted(folders: &[&Path]) -> World {
    let mut world = World::new();
    folders.iter().for_each(|folder| world.mount(Source::folder(folder)).unwrap());
    world
}

fn read(world: &mut World, path: &str) -> Result<String> {
    let root = world.root();
    world.to_json(root, path, JsonOptions::default())
}

/// Each kind of file: its name in a mod, its text, and what it makes of the game.
const KINDS: &[(&str, &str, &str)] = &[
    ("a.json", "{\n\t// é\n\t\"größe\": \"ü\"\n}\n", r#"{"n":1,"größe":"ü"}"#),
    ("a.json.patch", "[\n\t// é\n\t{ \"op\": \"add\", \"path\": \"/é\", \"value\": 2 }\n]\n", r#"{"n":1,"é":2}"#),
    ("_MOD.json", "{\n\t// é\n\t\"name\": \"ü\"\n}\n", "ü"),
    ("b.xml", "<a n=\"1\">\n\t<!-- é -->\n\t<größe>ü\nx</größe>\n</a>\n", r#"{"n":1,"größe":"ü\nx"}"#),
    #[cfg(feature = "rhai")]
    ("c.rhai", "// é\nfn f() {\n\t// ü\n\tlet s = \"é\";\n\ts + `a\nb` + #\"c\nd\"#\n}\n", "éa\nbc\nd"),
    ("host", "{\n\t// é\n\t\"jc_manifest\": 1\n}\n", "registered"),
];

/// What a file of one of the [`KINDS`] comes to.
fn outcome(name: &str, bytes: &[u8]) -> Result<String> {
    let top = folder(&[("my game/a.json", b"{ n: 1 }"), (&format!("my mod/{name}"), bytes)]);
    let mut world = mounted(&[&top.path().join("my game"), &top.path().join("my mod")]);
    let outcome = match name {
        "_MOD.json" => world.load_order()?.remove(1).name,
        "b.xml" => read(&mut world, "DOCS/b")?,
        "c.rhai" => {
            let game = world.start_game("c")?;
            world.call_as::<String>(game, "f", ())?
        }
        "host" => world.register_manifest(name, bytes).map(|()| "registered".to_owned())?,
        _ => read(&mut world, "DOCS/a")?,
    };
    assert_eq!(world.take_messages(), []);
    Ok(outcome)
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn marks_utf16_and_line_ends_make_no_difference() {
    for (name, clean, wanted) in KINDS {
        for text in ["\n", "\r\n", "\r"].map(|end| clean.replace('\n', end)) {
            let marked = format!("\u{feff}{text}");
            for bytes in
                [utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes), marked.into(), text.into()]
            {
                assert_eq!(outcome(name, &bytes).as_deref(), Ok(*wanted), "{name}: {}", bytes.escape_ascii());
            }
        }
    }
}

#[test]
fn what_would_be_a_guess_is_an_error_that_names_the_cause() {
    for (name, clean, _) in KINDS {
        let marked = format!("\u{feff}{clean}");
        for (bytes, cause) in [
            (clean.chars().map(|letter| letter as u8).collect(), "not UTF-8"),
            (utf16(clean, u16::to_le_bytes), "UTF-16 with no byte-order mark"),
            ([utf16(&marked, u16::to_le_bytes), vec![b' ']].concat(), "not valid UTF-16"),
            (marked.chars().flat_map(|letter| u32::from(letter).to_le_bytes()).collect(), "UTF-32"),
            (format!("\u{feff}{marked}").into(), "byte-order mark"),
            (clean.replacen('"', "“", 1).replacen('"', "”", 1).into(), "straight"),
        ] {
            let error = outcome(name, &bytes).expect_err(cause);
            assert!(error.to_string().contains(cause), "{name}: {error}");
            assert!(error.location().is_some_and(|place| place.file.ends_with(name)), "{error}");
        }
    }
}

#[test]
fn an_empty_file_is_an_error_unless_it_is_one_of_no_functions() {
    for (name, ..) in KINDS.iter().filter(|(name, ..)| *name != "c.rhai") {
        for bytes in [&b""[..], b"\r\n", b"\xef\xbb\xbf", b"\xff\xfe"] {
            let error = outcome(name, bytes).unwrap_err();
            assert!(matches!(error.message(), "the file is empty" | "the file has no element"), "{error}");
        }
    }
}

#[test]
fn a_name_is_the_same_however_its_accents_are_stored() {
    for [ours, theirs] in [[COMPOSED, DECOMPOSED], [DECOMPOSED, COMPOSED]] {
        let [path, layer] = [ours, theirs].map(|name| format!("{name}/{name}.json"));
        let (game, a_mod) = (folder(&[(&path, b"{ n: 1 }")]), folder(&[(&layer, br#"{ n: "=add 1" }"#)]));
        let mut world = mounted(&[game.path(), a_mod.path()]);
        assert_eq!(read(&mut world, "DOCS").unwrap(), r#"{"X":{"X__json":{"n":2}}}"#.replace('X', COMPOSED));
        fs::write(game.path().join(&path), "{ n: 5 }").unwrap();
        world.reload(&[&path], LoadOptions::default()).unwrap();
        for spelling in [&path, &layer] {
            assert_eq!(read(&mut world, &format!("DOCS/{spelling}/n")).unwrap(), "6");
        }
        assert_eq!((world.check(), world.take_messages()), (0, vec![]));
    }
}

#[test]
fn names_that_one_folder_cannot_hold_everywhere_draw_a_warning() {
    for (names, cause) in [
        (["Orc.json", "orc.json"], "letter case"),
        (["a.JSON", "a.json"], "letter case"),
        (["\u{e9}.json", "e\u{301}.json"], "accents"),
    ] {
        let mut world = World::new();
        world.mount(Source::texts([0, 1].map(|n| (names[n], n.to_string())))).unwrap();
        assert_eq!(names.map(|name| read(&mut world, &format!("DOCS/{name}")).unwrap()), ["0", "1"]);
        let [warning] = &world.take_messages()[..] else { panic!("{names:?} draw one warning") };
        assert!(warning.code() == Some("letter-case") && warning.message().contains(cause), "{warning}");
    }
}

#[test]
fn a_key_with_its_accents_stored_another_way_is_told_apart() {
    let (mut world, game) = crate::game(&format!(r#"{{ "{DECOMPOSED}": 1 }}"#));
    assert!(world.get::<i64>(game, COMPOSED).unwrap_err().help().unwrap().contains("accents"));
}

#[cfg(target_os = "linux")]
mod special {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;
    use std::process::Command;

    use super::{folder, fs, mounted, read};

    #[test]
    fn links_are_followed_unless_they_loop() {
        let top = folder(&[("a.json", b"1"), ("p/b.json", b"2"), ("q/notes.txt", b"")]);
        let loops = [("self", "."), ("p/up", ".."), ("x.json", "y.json"), ("y.json", "x.json"), ("z.json", "./z.json")];
        let others = [("p/q", "../q"), ("q/p", "../p"), ("same.json", "a.json"), (".#a.json", "user@host.1")];
        loops.into_iter().chain(others).for_each(|(link, to)| symlink(to, top.path().join(link)).unwrap());
        let wanted = r#"{"a__json":1,"p":{"b__json":2,"q":{}},"q":{"p":{"b__json":2}},"same__json":1}"#;
        assert_eq!(read(&mut mounted(&[top.path()]), "DOCS").unwrap(), wanted);
    }

    #[test]
    fn links_that_double_at_each_level_meet_a_limit() {
        let top = folder(&[("12/a.json", b"1")]);
        for level in 0..12 {
            let here = top.path().join(level.to_string());
            fs::create_dir(&here).unwrap();
            ["a", "b"].iter().for_each(|name| symlink(format!("../{}", level + 1), here.join(name)).unwrap());
        }
        let mut world = mounted(&[&top.path().join("0")]);
        assert!((1..12 * 64).contains(&world.check()));
        assert!(world.take_messages()[0].message().contains("limit of 32 ways"));
    }

    #[test]
    fn what_cannot_be_read_says_why_and_spoils_nothing_else() {
        let top = folder(&[("good.json", b"1")]);
        let at = |name: &[u8]| top.path().join(OsStr::from_bytes(name));
        fs::write(at(b"f\xe9.json"), "1").and_then(|()| fs::create_dir(at(b"d\xe9"))).unwrap();
        symlink("gone", at(b"dangling.json")).and_then(|()| symlink("/dev/null", at(b"device.json"))).unwrap();
        assert!(Command::new("mkfifo").arg(at(b"pipe.json")).status().unwrap().success());
        let mut world = mounted(&[top.path()]);
        for (name, cause) in [
            ("f\u{fffd}", "its name is not UTF-8"),
            ("d\u{fffd}", "its name is not UTF-8"),
            ("dangling", "it is a link to gone, which is not there"),
            ("device", "it is not a regular file"),
            ("pipe", "it is not a regular file"),
        ] {
            let error = read(&mut world, &format!("DOCS/{name}")).unwrap_err();
            assert!(error.message().contains(name) && error.message().ends_with(cause), "{error}");
        }
        assert_eq!((read(&mut world, "DOCS/good").unwrap(), world.check()), ("1".to_owned(), 5));
    }
}
