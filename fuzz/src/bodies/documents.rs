//! Files with forms, includes, mods and patches: read, checked, explained, and written back.

use jc_runtime::{Handle, JsonFile, JsonOptions, Source, World};

use super::files;
use super::host::Host;

pub fn run(input: &[u8]) {
    let host = Host::default();
    read(&host, input);
    if let [(_, old), .., (_, new)] = &files::split(input)[..] {
        compare(&host, old, new);
    }
}

fn read(host: &Host, input: &[u8]) -> Option<()> {
    let mounts = files::mounts(input);
    let (mut world, mut unchecked) = (host.world(&mounts), host.world(&mounts));
    let (root, hash) = (world.root(), host.heed(world.hash())?);
    let errors = world.check();
    let docs = host.heed(world.handle(root, "DOCS"))?;
    explain(host, &mut world, docs);
    let plain = dump(host, &mut world, "DOCS", JsonOptions::default());
    let with_forms = dump(host, &mut world, "DOCS", JsonOptions::default().keep_forms().pretty());
    host.assert_hash(&mut world, hash, "after looking");

    let other = dump(host, &mut unchecked, "DOCS", JsonOptions::default());
    assert!(plain == other || host.is_cramped(), "the order of loading shows: {plain:?} and {other:?}");

    let (text, mut again) = (with_forms?, host.world(&[]));
    again.mount(Source::texts([("written.json", &*text)])).unwrap();
    let root = again.root();
    let read_back = again.to_json(root, "DOCS/written", JsonOptions::default());
    // From another place, a path leads elsewhere if it is in a mixin, or has `t` and goes up out of what is written.
    let has_both = |one, other| text.contains(one) && text.contains(other);
    let may_differ = has_both("mixin", "_INCL__") || has_both(" -t", "&/&");
    if let Some(plain) = plain.filter(|_| errors == 0 && world.error_count() == 0 && !may_differ) {
        let read_back = host.expect(read_back, &format!("reading back {text}"))?;
        assert_eq!(read_back.replace("/written__json", ""), plain, "written as {text}");
    }
    Some(())
}

fn dump(host: &Host, world: &mut World, path: &str, options: JsonOptions) -> Option<String> {
    let root = world.root();
    host.heed(world.to_json(root, path, options))
}

/// Asks about the first members that a walk finds, last first, so that they load in another order than in a dump.
fn explain(host: &Host, world: &mut World, docs: Handle) {
    host.heed(world.inheritance(docs, ""));
    let mut paths = vec![String::new()];
    for _ in 0..24 {
        let Some(path) = paths.pop() else { return };
        let path = path.trim_start_matches('/');
        host.heed(world.explain(docs, path).map(|explanation| explanation.to_string()));
        host.heed(world.provenance(docs, path));
        host.heed(world.reference(docs, path));
        host.heed(world.handle(docs, path).and_then(|owner| world.state_groups(owner)));
        let items = (0..world.len(docs, path).unwrap_or(0).min(3)).map(|index| index.to_string()).collect();
        let names = world.keys(docs, path).unwrap_or(items);
        paths.extend(names.iter().map(|name| format!("{path}/{}", name.replace('~', "~0").replace('/', "~1"))));
    }
}

/// The difference between two files makes the second of the first.
fn compare(host: &Host, old: &[u8], new: &[u8]) -> Option<()> {
    let mut world = host.world(&[]);
    let (old, new) = (JsonFile::text("old.json", old), JsonFile::text("new.json", new));
    host.heed(world.patch(&old, &new));
    let patch = host.heed(world.diff(&old, &new))?;
    let patched = host.expect(world.patch(&old, &JsonFile::text("patch.json", &*patch)), &patch)?;
    let rest = host.expect(world.diff(&JsonFile::text("patched.json", patched), &new), &patch)?;
    assert_eq!(rest.trim(), "[]", "left after {patch}");
    Some(())
}
