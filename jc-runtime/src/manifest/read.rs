//! From a manifest to the stand-ins for what is in it.

use std::collections::HashSet;
use std::sync::Arc;

use jc_core::{Blueprint, Error, ErrorKind, FormKind, Piece, Result, Value, nearest};
use jc_script::{HostFn, HostWord};

use super::declared::SECTIONS;
use super::field::FIELD_KINDS;
use super::stand_in::{Outline, OutlineField, Types};
use super::{MARK, VERSION, value};
use crate::entry::Entry;
use crate::{Assets, World};

/// Registering a type takes time by the square of its fields, as does registering all of them by their number.
const MOST: usize = 4096;

pub(super) fn register(world: &mut World, top: Entry<'_>) -> Result<()> {
    check_version(top)?;
    for word in top.section("words")? {
        let count = |name| word.need(name)?.to("a whole number from 0 to 255");
        let (inputs, outputs, waits) = (count("inputs")?, count("outputs")?, word.flag("waits")?);
        let stand_in = HostWord { inputs, outputs, waits, body: refusal("word", word.name) };
        jc_script::register_word(&mut world.0, word.name, stand_in).map_err(|error| word.blame(error))?;
    }
    let mut methods = HashSet::new();
    for method in top.section("methods")? {
        let event = method.get("on")?.map(Entry::text).transpose()?;
        jc_script::register_method(&mut world.0, method.name, event.as_deref(), refusal("method", method.name))
            .map_err(|error| method.blame(error))?;
        methods.insert(method.name);
    }
    for form in top.section("forms")? {
        form.members()?;
        world.0.tree.defs.register_form(form.name, FormKind::Unknown).map_err(|error| form.blame(error))?;
    }
    let mut types = Types::new();
    for entry in few(top.section("types")?, "types")? {
        if entry.flag("asset")? {
            register_asset(world, entry.name).map_err(|error| entry.blame(error))?;
            continue;
        }
        let stand_in = outline(entry)?.register(world, entry.name).map_err(|error| entry.blame(error))?;
        types.insert(entry.name.to_owned(), stand_in);
    }
    for template in top.section("templates")? {
        let parameters = few(template.list("parameters")?, "parameters")?;
        let parameters = parameters.into_iter().map(Entry::text).collect::<Result<_>>()?;
        let (blueprint, defs) = (blueprint(template, &methods, &types)?, &mut world.0.tree.defs);
        defs.register_template(template.name, blueprint, parameters, |_, _| Ok(()))
            .map_err(|error| template.blame(error))?;
    }
    for event in top.section("events")? {
        event.members()?;
        world.connect(None, event.name, |_, _, _: Vec<Value>| Ok(()))?;
    }
    for (what, section) in SECTIONS {
        for entry in top.section(section)? {
            entry.members()?;
            world.declare(what, entry.name);
        }
    }
    Ok(())
}

/// The game cannot tell what a loader makes, so with one that makes nothing it runs as it does in the host.
fn register_asset(world: &mut World, kind: &str) -> Result<()> {
    let assets = Assets::new();
    assets.register(kind, |_, _| Ok(()))?;
    world.use_assets(&assets)
}

fn check_version(top: Entry<'_>) -> Result<()> {
    let mark = top.get(MARK).ok().flatten().ok_or_else(|| {
        top.error(format!("this is not a host's manifest: it has no `{MARK}`"))
            .with_help("a host writes one with `World::manifest` or `jc_manifest`")
    })?;
    match mark.to("the version of the format, a whole number")? {
        ..1 => Err(mark.error("the versions of the format begin at 1")),
        1..=VERSION => Ok(()),
        version => {
            let message = format!(
                "the manifest is too new: its format is version {version}, and this program reads up to {VERSION}"
            );
            Err(mark.error(message).with_help("update the program"))
        }
    }
}

fn few<'a>(entries: Vec<Entry<'a>>, what: &str) -> Result<Vec<Entry<'a>>> {
    match entries.get(MOST) {
        Some(next) => Err(next.error(format!("this passes the limit of {MOST} {what}"))),
        None => Ok(entries),
    }
}

fn refusal(what: &str, name: &str) -> HostFn {
    let error = Error::new(ErrorKind::Script, format!("the host's {what} `{name}` cannot run without the host"))
        .with_help("a manifest only describes it");
    Arc::new(move |_, _, _| Err(error.clone()))
}

fn outline(entry: Entry<'_>) -> Result<Outline> {
    Ok(Outline {
        fields: few(entry.list("fields")?, "fields")?.into_iter().map(field).collect::<Result<_>>()?,
        has_default: entry.flag("has_default")?,
        has_own_form: entry.flag("own_form")?,
        is_archived: entry.flag("archive")?,
    })
}

fn field(entry: Entry<'_>) -> Result<OutlineField> {
    let field = entry.need("name")?.text()?;
    let (written, names) = (entry.need("kind")?, FIELD_KINDS.map(|kind| kind.name));
    let name = written.text()?;
    let kind = FIELD_KINDS.into_iter().find(|kind| kind.name == name).ok_or_else(|| {
        let error = written.error(format!("`{name}` is not a kind of field"));
        nearest(error.with_help(format!("the kinds are {}", names.join(" "))), &name, names)
    })?;
    let default = match entry.get("default")? {
        Some(default) => (kind.convert)(value::read(default, &Types::new())?)
            .map_err(|error| default.error(format!("the default of `{field}`: {}", error.message())))?,
        None => (kind.zero)(),
    };
    Ok(OutlineField::new(&field, kind, default))
}

fn blueprint(entry: Entry<'_>, methods: &HashSet<&str>, types: &Types) -> Result<Blueprint> {
    let piece = |member: Entry<'_>| match (member.get("value")?, member.get("method")?) {
        (Some(value), _) => value::read(value, types).map(Piece::Value),
        (_, Some(method)) => match method.text()? {
            name if methods.contains(&*name) => Ok(Piece::Method(name)),
            name => Err(method.error(format!("`{name}` is not among the manifest's `methods`"))),
        },
        _ => blueprint(member, methods, types).map(Piece::Object),
    };
    let members = entry.list("members")?.into_iter().map(|member| Ok((member.need("name")?.text()?, piece(member)?)));
    Ok(Blueprint { form: entry.get("form")?.map(Entry::text).transpose()?, members: members.collect::<Result<_>>()? })
}
