//! `_MOD.json`: what a mod is called, what it loads after, and what it replaces.

use std::collections::BTreeMap;

use super::Mounted;
use super::version::Range;
use crate::defs::{Data, Entry, FileTree, Node, Role, Store};
use crate::{Error, Limits, Lint, Location, Result};

const KEYS: [&str; 5] = ["name", "version", "requires", "after", "replace"];

/// What other games call some of the keys.
const SYNONYMS: [(&str, &str); 4] =
    [("dependencies", "requires"), ("depends", "requires"), ("load_after", "after"), ("loadafter", "after")];

/// Another mod that one loads after.
pub(super) struct Dependency {
    pub name: String,
    pub is_required: bool,
    pub versions: Range,
    pub place: Location,
}

#[derive(Default)]
pub(super) struct Manifest {
    pub name: String,
    /// Where the name is written, unless it is the host's or the folder's.
    pub named_at: Option<Location>,
    pub version: String,
    pub dependencies: Vec<Dependency>,
    /// The files and folders that hide what is beneath them.
    pub replaces: BTreeMap<String, Location>,
    pub warnings: Vec<Error>,
    /// The kinds of warning about the mod as a whole that its `_ALLOW` silences.
    pub allowed: Vec<Lint>,
}

impl Manifest {
    /// A mount with no such file has the name and the version that its host gave it.
    pub fn of(mounted: &mut Mounted, store: &Store, limits: &Limits) -> Result<Self> {
        let (name, version) = mounted.mount().about();
        let (mut manifest, mut found) = (Self { name, version, ..Self::default() }, None);
        for Entry { name, role } in mounted.list("")?.iter() {
            let label = |name| mounted.label(name);
            match (role, found) {
                (Role::Manifest(parser), None) => found = Some((name.clone(), *parser)),
                (Role::Manifest(_), Some((first, _))) => {
                    let error = Error::content(format!("both {} and {} describe the mod", label(&first), label(name)));
                    return Err(error.with_help("keep one of them"));
                }
                (_, same) => {
                    if name.eq_ignore_ascii_case("_MOD.json") {
                        let warning = Lint::ModSlip.warning(format!("{} does not describe the mod", label(name)));
                        manifest.warnings.push(warning.with_help("name it `_MOD.json`, with capitals"));
                    }
                    found = same;
                }
            }
        }
        if let Some((name, parser)) = found {
            let mut document =
                FileTree::read(mounted.label(&name), mounted.read(&name, store, limits)?, parser, limits)?;
            manifest.warnings.append(&mut document.warnings);
            manifest.fill(&document)?;
        }
        Ok(manifest)
    }

    fn fill(&mut self, document: &FileTree) -> Result<()> {
        let Data::Object(members) = &document.root.data else {
            return Err(fault(document, &document.root, "a mod is described by an object", r#"write { "name": "…" }"#));
        };
        for (key, node) in members {
            match (key.as_str(), &node.data) {
                ("name", _) => {
                    (self.name, self.named_at) = named(document, node, "a name").map(|(a, b)| (a, Some(b)))?
                }
                ("version", _) => self.version = named(document, node, "a version")?.0,
                ("requires", Data::Object(mods)) => {
                    for (name, range) in mods {
                        let help = r#"write bounds such as ">=1.2" or ">=1.2 <2", or "*" for any version"#;
                        let versions = range.text().and_then(Range::parse);
                        let versions =
                            versions.ok_or_else(|| fault(document, range, "this is not a range of versions", help))?;
                        let (name, place) = (name.clone(), document.location(range.key));
                        self.dependencies.push(Dependency { name, is_required: true, versions, place });
                    }
                }
                ("requires" | "after", _) => {
                    for item in one_or_more(node) {
                        let ((name, place), is_required) = (named(document, item, "a mod's name")?, key == "requires");
                        self.dependencies.push(Dependency { name, is_required, versions: Range::default(), place });
                    }
                }
                ("_ALLOW", _) => {
                    for item in one_or_more(node) {
                        let (name, place) = named(document, item, "a warning's name")?;
                        match Lint::named(&name) {
                            Ok(lint) => self.allowed.push(lint),
                            Err(warning) => self.warnings.push(warning.located(Some(place))),
                        }
                    }
                }
                ("replace", _) => {
                    for item in one_or_more(node) {
                        let (path, place) = named(document, item, "a path")?;
                        let names: Vec<&str> =
                            path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")).collect();
                        if names.is_empty() || names.contains(&"..") {
                            let help = r#"write a path from the mod's top folder, such as "mobs/orc.json""#;
                            return Err(fault(document, item, "this is not a file or folder in the mod", help));
                        }
                        self.replaces.insert(crate::composed(&names.join("/")).into_owned(), place);
                    }
                }
                _ => self.warnings.extend(misspelt(key).map(|warning| document.at(node.key, warning))),
            }
        }
        Ok(())
    }
}

fn fault(document: &FileTree, node: &Node, message: &str, help: &str) -> Error {
    document.at(node.span, Error::content(message).with_help(help))
}

fn named(document: &FileTree, node: &Node, what: &str) -> Result<(String, Location)> {
    match node.text() {
        Some(text) if !text.trim().is_empty() => Ok((text.to_owned(), document.location(node.span))),
        Some(_) => Err(fault(document, node, &format!("{what} cannot be empty"), "fill it in, or leave it out")),
        None => Err(fault(document, node, &format!("{what} has to be a string"), "write it in quotes")),
    }
}

fn one_or_more(node: &Node) -> &[Node] {
    if let Data::List(items) = &node.data { items } else { std::slice::from_ref(node) }
}

/// Unknown keys are the host's, or a later version's. Only one that is all but a known key draws a warning.
fn misspelt(key: &str) -> Option<Error> {
    let lower = key.to_lowercase();
    let is_near = |known: &&str| known.get(..1) == lower.get(..1) && strsim::osa_distance(known, &lower) <= 1;
    let synonym = SYNONYMS.iter().find(|(other, _)| *other == lower).map(|(_, known)| *known);
    let meant = KEYS.into_iter().find(is_near).or(synonym)?;
    let warning = Lint::ModSlip.warning(format!("`{key}` means nothing here"));
    Some(warning.with_help(format!("did you mean `{meant}`?")))
}
