//! The current header and library, against what has been released.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use jc_tests::repository;
use tempfile::TempDir;

use crate::{Program, compiler, declared_functions, shared_library, succeed};

/// Beside those that begin with `size`, these may grow: JC makes them, and gives them one at a time by a pointer.
const GIVEN_SINGLY: [&str; 11] = [
    "jc_content",
    "jc_form",
    "jc_invocation",
    "jc_message",
    "jc_open_ticket",
    "jc_save_header",
    "jc_step",
    "jc_timing",
    "jc_update_request",
    "jc_word_info",
    "jc_zone",
];

fn read(path: &str) -> String {
    fs::read_to_string(repository().join(path)).unwrap()
}

/// What the C program `source` prints, with `header` before it.
fn run(header: &str, source: &str) -> String {
    let folder = TempDir::new().unwrap();
    let (file, header) = (folder.path().join("main.c"), repository().join(header));
    fs::write(&file, format!("#include <stdio.h>\n#include \"{}\"\n{source}", header.display())).unwrap();
    succeed(&mut Command::new(Program::build(&[file], shared_library()).path()))
}

/// The first header's declarations, each on one line and with no comment.
fn declarations() -> Vec<String> {
    let (header, mut all, mut is_open) = (read("tests/released/jc.h"), Vec::<String>::new(), false);
    for line in header.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("//")) {
        match all.last_mut().filter(|_| is_open) {
            Some(last) => last.extend([" ", line]),
            None => all.push(line.to_owned()),
        }
        is_open = line.ends_with([',', '(']);
    }
    all
}

/// A C expression for each constant, and for the size of each struct and the offset and the size of each of its members.
fn measures() -> Vec<String> {
    let (mut measures, mut inside) = (Vec::new(), None);
    for line in declarations() {
        let words: Vec<&str> =
            line.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty()).collect();
        match (&inside, &words[..]) {
            (None, ["define", name, _]) if *name != "JC_ABI_VERSION" => measures.push(name.to_string()),
            (None, ["typedef", "struct" | "union", name]) if line.ends_with('{') => inside = Some(name.to_string()),
            (Some(_), _) if line.starts_with('}') => {
                measures.extend(inside.take().map(|name| format!("sizeof({name})")))
            }
            (Some(name), _) => {
                let declarator = line.split_once("(*").map_or(&*line, |(_, rest)| rest);
                let member = declarator.split([')', '[', ';']).next().unwrap().rsplit([' ', '*']).next().unwrap();
                measures.extend([format!("offsetof({name}, {member})"), format!("sizeof((({name} *)0)->{member})")]);
            }
            _ => {}
        }
    }
    measures
}

fn measure(header: &str) -> BTreeMap<String, u64> {
    let lines = measures().into_iter().map(|it| format!("printf(\"%lu\\n\", (unsigned long){it});\n"));
    let printed = run(header, &format!("int main(void) {{\n{}}}\n", String::from_iter(lines)));
    measures().into_iter().zip(printed.lines().map(|line| line.parse().unwrap())).collect()
}

#[test]
fn constants_sizes_and_offsets_are_as_they_were() {
    let (then, now) = (measure("tests/released/jc.h"), measure("include/jc.h"));
    for (what, was) in &then {
        let name = what.strip_prefix("sizeof(").and_then(|rest| rest.strip_suffix(')')).unwrap_or_default();
        let may_grow = GIVEN_SINGLY.contains(&name) || then.get(&format!("offsetof({name}, size)")) == Some(&0);
        assert!(now[what] == *was || may_grow && now[what] > *was, "{what} was {was}, and is {}", now[what]);
    }
    if cfg!(target_pointer_width = "64") {
        let known =
            ["sizeof(jc_value)", "offsetof(jc_value, as)", "sizeof(jc_path)", "offsetof(jc_type, detach)", "JC_STRONG"];
        assert_eq!(known.map(|what| now[what]), [24, 8, 16, 120, 12]);
    }
}

/// C refuses a function or a type that is declared again as something else.
#[test]
fn functions_and_callbacks_have_the_types_that_they_had() {
    let declarations = declarations();
    let is_type =
        |line: &str| line.starts_with("typedef") && !line.starts_with("typedef struct") && line.ends_with(';');
    let names = declared_functions(&read("tests/released/jc.h"));
    let first = |name: &String| declarations.iter().find(|line| line.contains(&format!("{name}(")));
    let functions = names.iter().map(|name| first(name).unwrap());
    let again: Vec<&str> =
        declarations.iter().filter(|line| is_type(line)).chain(functions).map(|line| &**line).collect();
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("again.c");
    fs::write(&file, format!("#include \"jc.h\"\n{}\n", again.join("\n"))).unwrap();
    succeed(compiler("CC", "cc").args(["-std=c11", "-fsyntax-only"]).arg(file));
}

#[test]
fn the_list_of_symbols_has_every_function_and_each_is_exported() {
    let symbols = read("tests/released/symbols.txt");
    let listed: BTreeSet<String> = symbols.lines().map(str::to_owned).collect();
    assert_eq!(listed, BTreeSet::from_iter(declared_functions(&read("include/jc.h"))), "add new functions to the list");
    let table = String::from_iter(listed.iter().map(|name| format!("(void (*)(void)){name},\n")));
    let source = format!("void (*all[])(void) = {{\n{table}}};\nint main(void) {{ return puts(\"linked\") < 0; }}\n");
    assert_eq!(run("include/jc.h", &source), "linked\n");
}

#[test]
fn a_program_from_then_runs() {
    let (client, folder) =
        (Program::build(&["tests/released/client.c".into()], shared_library()), TempDir::new().unwrap());
    assert_eq!(succeed(Command::new(client.path()).arg(folder.path())), "all passed\n");
}
