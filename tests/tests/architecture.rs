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
