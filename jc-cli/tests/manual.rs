//! The manual's examples, its table of words, and the games in `examples/`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

/// What `jctool` prints in `folder`, standard output first, and whether it succeeds.
fn jctool(folder: &Path, arguments: &str) -> (String, bool) {
    let run =
        Command::new(env!("CARGO_BIN_EXE_jctool")).args(arguments.split(' ')).current_dir(folder).output().unwrap();
    (String::from_utf8([run.stdout, run.stderr].concat()).unwrap(), run.status.success())
}

/// A `jsonc`, `rhai` or `xml` block is the file that its first line names. A `console` block is a command that is run on
/// the files since the last one, and then what that prints. Returns how many commands there were.
fn run_examples(page: &str) -> usize {
    let text = fs::read_to_string(repository().join(page)).unwrap().replace("\r\n", "\n");
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join(page);
    fs::remove_dir_all(&scratch).ok();
    let mut commands = 0;
    for block in text.split("\n```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        let (first_line, rest) = body.split_once('\n').unwrap_or((body, ""));
        let folder = scratch.join(commands.to_string());
        if matches!(language, "jsonc" | "rhai" | "xml") {
            let name =
                first_line.strip_prefix("// ").or_else(|| first_line.strip_prefix("<!-- ")?.strip_suffix(" -->"));
            let file = folder.join(name.expect("an example begins with its file's name"));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, body).unwrap();
        } else if language == "console" {
            let calls = first_line.strip_prefix("$ jctool ").unwrap().split(" && jctool ");
            let (printed, successes): (String, Vec<bool>) = calls.map(|call| jctool(&folder, call)).unzip();
            let succeeded = !successes.contains(&false);
            assert_eq!(printed.trim_end(), rest, "{page}: {first_line}");
            assert_eq!(succeeded, !rest.contains("error: "), "{page}: {first_line}");
            commands += 1;
        }
    }
    commands
}

#[test]
fn the_examples_print_what_the_manual_shows() {
    for page in [
        "README.md",
        "docs/jctool.md",
        "docs/check.md",
        "docs/tools.md",
        "docs/language.md",
        "docs/behaviour.md",
        "docs/saves.md",
        "docs/rollback.md",
        "docs/mods.md",
        "docs/components.md",
    ] {
        assert!(run_examples(page) > 0, "{page} has no examples");
    }
}

#[test]
#[cfg(feature = "rhai")]
fn the_examples_of_rhai_print_what_the_manual_shows() {
    assert!(run_examples("docs/rhai.md") > 0);
}

#[test]
fn the_examples_of_xml_print_what_the_manual_shows() {
    assert!(run_examples("docs/xml.md") > 0);
}

#[test]
fn the_manual_lists_each_word_as_it_is_declared() {
    let cell = |text: &str| text.replace('|', "\\|");
    let row = |word: jc_runtime::WordInfo| format!("| `{}` | `{}` | {} |\n", cell(word.name), word.effect, word.doc);
    let table: String = jc_runtime::built_in_words().map(row).collect();
    let page = fs::read_to_string(repository().join("docs/language.md")).unwrap().replace("\r\n", "\n");
    assert!(
        page.contains(&format!("| --- |\n{table}\n")),
        "the table of words in docs/language.md should be:\n{table}"
    );
}

/// The arena's manifest takes SDL2 to write, so `examples/arena/test` checks that game.
#[test]
fn no_example_draws_a_warning() {
    let mut checked = 0;
    for example in fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path()) {
        let is_left_out = example.ends_with("arena") || example.ends_with("rhai") && !cfg!(feature = "rhai");
        let host = if example.join("host.json").exists() { " --host host.json" } else { "" };
        for game in
            [".", "data"].into_iter().filter(|game| example.join(game).join("main.json").exists() && !is_left_out)
        {
            let outcome = jctool(&example, &format!("check {game} --deny-warnings{host}"));
            assert_eq!(outcome, (String::new(), true), "{}", example.display());
            checked += 1;
        }
    }
    assert!(checked >= 6, "{checked}");
}

#[test]
fn each_example_prints_its_output() {
    let folders = fs::read_dir(repository().join("examples")).unwrap().map(|entry| entry.unwrap().path());
    let is_game = |folder: &PathBuf| folder.join("main.json").exists() && folder.join("output.txt").exists();
    let games: Vec<PathBuf> = folders.filter(is_game).collect();
    assert!(games.iter().any(|game| game.ends_with("states")), "{games:?}");
    for game in games.into_iter().filter(|game| cfg!(feature = "rhai") || !game.ends_with("rhai")) {
        let expected = fs::read_to_string(game.join("output.txt")).unwrap().replace("\r\n", "\n");
        assert_eq!(jctool(&game, "run . --frames 60"), (expected, true), "{}", game.display());
    }
}

#[test]
fn the_villages_story_goes_on() {
    let village = repository().join("examples/village");
    let story = |seed: u32| jctool(&village, &format!("run . --frames 30000 --dt 0.25 --seed {seed}"));
    let (told, succeeded) = story(1);
    assert!(succeeded, "{told}");
    let last_days = told.split_once("Day 250\n").unwrap().1;
    let daily_life = ["settles in", "brings in", "bakes", "The bell rings", "back to the woods", "takes the road"];
    let moods = ["bars the door", "too shaken to dance", "takes heart again"];
    let festival = ["to the festival", "joins the dance", "bonfire is 5 feet high", "bonfire burns down"];
    for event in [&daily_life[..], &moods, &festival].concat() {
        assert!(last_days.contains(event), "nothing `{event}` after day 250");
    }
    let fourth_day = told.split("\nDay ").nth(4).unwrap();
    assert!(festival.map(|event| fourth_day.find(event).expect(event)).is_sorted(), "{fourth_day}");
    assert_eq!(story(1).0, told);
    assert_ne!(story(2).0, told);
}
