//! The direction of the dependencies, as `docs/architecture.md` gives it.

use std::collections::BTreeMap;
use std::fs;

use jc_tests::repository;

/// Each crate, and the crates that the page's table lets it use.
fn allowed() -> BTreeMap<String, Vec<String>> {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let crates =
        |cell: &str| cell.split('`').filter(|name| name.starts_with("jc-")).map(str::to_owned).collect::<Vec<_>>();
    let rows = page.lines().filter(|line| line.starts_with("| `jc-")).map(|row| row.split('|').collect::<Vec<_>>());
    rows.filter(|cells| cells.len() == 6).map(|cells| (crates(cells[1]).remove(0), crates(cells[3]))).collect()
}

#[test]
fn each_crate_uses_exactly_the_crates_that_the_architecture_page_says() {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(repository()).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if name.starts_with("jc-") {
            let manifest = fs::read_to_string(entry.path().join("Cargo.toml")).unwrap();
            let dependencies = manifest.split("\n[").find(|table| table.starts_with("dependencies]")).unwrap();
            let own = dependencies.lines().filter(|line| line.starts_with("jc-"));
            found.insert(name, own.map(|line| line.split(['.', ' ']).next().unwrap().to_owned()).collect::<Vec<_>>());
        }
    }
    assert_eq!(found, allowed());
}

/// A script can only do what the crates that run it can. The host's clock is `jc-sched`'s, for the game loop alone.
#[test]
fn the_crates_that_run_scripts_know_no_file_socket_or_clock() {
    let crates = ["jc-core", "jc-events", "jc-scene", "jc-sched", "jc-script"];
    let (mut unread, mut found) = (crates.map(|name| repository().join(name).join("src")).to_vec(), Vec::new());
    while let Some(path) = unread.pop() {
        if path.is_dir() {
            unread.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            continue;
        }
        let text = fs::read_to_string(&path).unwrap();
        let names = ["fs::", "net::", "process::", "env::", "Instant", "SystemTime", "stdin("];
        let mut code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        if code.any(|line| names.iter().any(|name| line.replace("defs::", "").replace("Defs::", "").contains(name))) {
            found.push(path);
        }
    }
    assert_eq!(found, [repository().join("jc-sched/src/clock.rs")]);
}
