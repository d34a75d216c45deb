//! `include/jc.h` is what the crate's source generates. `JC_WRITE_HEADER=1` rewrites it.
//!
//! cbindgen puts all constants first and all functions last, so it runs once for each topic, and the parts go into
//! `jc.h.in`. A topic's heading is the doc comment of its first module.

use std::fs;
use std::path::{Path, PathBuf};

use cbindgen::{Builder, Config, DocumentationStyle, Language};

/// The modules of each topic. A topic may use the types of those before it.
const TOPICS: &[&[&str]] = &[
    &["status"],
    &["value"],
    &["world", "gate"],
    &["path"],
    &["callback"],
    &["message"],
    &["files"],
    &["mods"],
    &["read"],
    &["edit"],
    &["objects"],
    &["calls"],
    &["batch"],
    &["events"],
    &["time"],
    &["states"],
    &["tasks"],
    &["game_loop", "clock"],
    &["extend"],
    &["template"],
    &["archive"],
    &["resource"],
    &["native"],
    &["components"],
    &["query"],
    &["subsystem"],
    &["assets"],
    &["services"],
    &["snapshot"],
    &["save"],
    &["reload"],
    &["record"],
    &["store"],
    &["update"],
    &["sender"],
    &["input"],
    &["sight"],
    &["controller"],
    &["scene"],
    &["profile"],
    &["tools"],
    &["inspect"],
];

fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn heading(source: &str) -> String {
    let mut lines = source.lines().map_while(|line| line.strip_prefix("//!"));
    let title = format!("// ----{} ", lines.next().expect("a topic's module has a doc comment"));
    // The fences only keep rustdoc from compiling an example as Rust.
    let lines = lines.skip(1).filter(|line| !line.starts_with(" ```"));
    lines.fold(format!("{title:-<120}\n"), |text, line| text + "//" + line + "\n")
}

/// cbindgen writes `struct` before the types of the topic at hand only. A value's arrays need it, as they come before
/// the types that they point at.
fn without_tags(line: &str) -> String {
    let needs_tag = ["typedef struct", "typedef union"].iter().any(|start| line.starts_with(start))
        || ["*items;", "*members;"].iter().any(|end| line.ends_with(end));
    if needs_tag { line.to_owned() } else { line.replace("struct jc_", "jc_").replace("union jc_", "jc_") }
}

fn topic(modules: &[&str]) -> String {
    let paths: Vec<PathBuf> = modules.iter().map(|module| in_crate(&format!("src/{module}.rs"))).collect();
    let source = fs::read_to_string(&paths[0]).unwrap();
    let mut config = Config {
        language: Language::C,
        documentation_style: DocumentationStyle::C99,
        no_includes: true,
        usize_is_size_t: true,
        line_length: 120,
        tab_width: 4,
        ..Config::default()
    };
    // A type that only later topics use would be left out.
    config.export.include = source
        .lines()
        .filter_map(|line| line.strip_prefix("pub struct ").or(line.strip_prefix("pub type ")))
        .filter_map(|rest| rest.split([' ', '(']).next().map(str::to_owned))
        .collect();
    // Values and members refer to each other, and only from this end does cbindgen find an order that compiles.
    config.export.include.sort_by_key(|name| name != "jc_member");
    let mut text = Vec::new();
    paths.iter().fold(Builder::new().with_config(config), Builder::with_src).generate().unwrap().write(&mut text);
    let lines: Vec<String> = String::from_utf8(text).unwrap().trim().lines().map(without_tags).collect();
    format!("{}\n{}", heading(&source), lines.join("\n"))
}

#[test]
fn the_header_is_current() {
    let template = fs::read_to_string(in_crate("jc.h.in")).unwrap();
    let (header, path) = (
        template.replace("@TOPICS@", &TOPICS.iter().map(|modules| topic(modules)).collect::<Vec<_>>().join("\n\n")),
        in_crate("../include/jc.h"),
    );
    if std::env::var_os("JC_WRITE_HEADER").is_some() {
        fs::write(&path, &header).unwrap();
    }
    let is_current = fs::read_to_string(&path).is_ok_and(|committed| committed == header);
    assert!(is_current, "include/jc.h is out of date: run `JC_WRITE_HEADER=1 cargo test -p jc-ffi`");
}

#[test]
fn every_module_with_an_export_is_in_a_topic() {
    for entry in fs::read_dir(in_crate("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        let exports = fs::read_to_string(&path).unwrap().contains("no_mangle");
        assert!(!exports || TOPICS.concat().contains(&module), "add `{module}` to TOPICS");
    }
}
