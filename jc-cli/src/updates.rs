//! The commands under `update`, and their arguments.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use clap::{Args, Subcommand};
use jc_runtime::{Error, ErrorKind, Options, Result, SecretKey, Source, Store, UpdateLimits};

use crate::arguments::{Content, Host};
use crate::fetch::Site;
use crate::open::{Manifest, open, unreadable};
use crate::report::{self, print_line};

#[derive(Subcommand)]
pub enum Update {
    /// Write a new pair of keys: NAME.key, to keep secret, and NAME.pub, for the game
    Keygen {
        /// The files' path, without an ending
        name: PathBuf,
    },
    /// Check a folder, and add it to a site as the next version
    Publish(Publish),
    /// Bring a store up to a site's newest version
    Apply(Apply),
    /// Take a store back to the version before
    Restore(Player),
}

#[derive(Args)]
pub struct Publish {
    /// The game's files
    folder: PathBuf,
    /// The folder to upload, which has the earlier versions
    site: PathBuf,
    /// Sign with this key (any number of times)
    #[arg(long = "key", value_name = "NAME.key", required = true)]
    keys: Vec<PathBuf>,
    /// Also check files with this ending as JSON (any number of times)
    #[arg(long = "ext", value_name = "ENDING")]
    endings: Vec<String>,
    #[command(flatten)]
    host: Host,
}

#[derive(Args)]
pub struct Player {
    /// The files that came with the game, which are only read
    folder: PathBuf,
    /// Where the updates are kept
    #[arg(long, value_name = "DIR")]
    store: PathBuf,
}

#[derive(Args)]
pub struct Apply {
    #[command(flatten)]
    player: Player,
    /// The site: a folder, or an http or https address
    #[arg(value_name = "SITE-OR-URL")]
    site: PathBuf,
    /// Accept what this key has signed (any number of times)
    #[arg(long = "trust", value_name = "NAME.pub", required = true)]
    trusted: Vec<PathBuf>,
    /// Give up a transfer that is silent for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

pub fn run(command: Update) -> Result<u64> {
    match command {
        Update::Keygen { name } => keygen(&name).map(|()| 0),
        Update::Publish(arguments) => publish(arguments),
        Update::Apply(arguments) => apply(&arguments).map(|()| 0),
        Update::Restore(player) => restore(&player).map(|()| 0),
    }
}

fn keygen(name: &Path) -> Result<()> {
    let ([secret, public], key) =
        (["key", "pub"].map(|ending| name.with_added_extension(ending)), SecretKey::generate()?);
    write_new(&secret, &key.reveal(), 0o600)?;
    write_new(&public, &key.public_key().to_string(), 0o644).inspect_err(|_| _ = fs::remove_file(&secret))?;
    print_line(&format!("wrote {}, to keep secret, and {}", secret.display(), public.display()));
    Ok(())
}

/// A key that is written over is lost for good, with every game that trusts it.
fn write_new(path: &Path, line: &str, #[cfg_attr(not(unix), allow(unused))] mode: u32) -> Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    let written = options.write(true).create_new(true).open(path).and_then(|mut file| {
        writeln!(file, "{line}").and_then(|()| file.sync_all()).inspect_err(|_| _ = fs::remove_file(path))
    });
    written.map_err(|why| Error::new(ErrorKind::Io, format!("cannot write {}: {why}", path.display())))
}

/// A key may come through a pipe, from a store of secrets.
fn read_keys<K: FromStr<Err = Error>>(paths: &[PathBuf]) -> Result<Vec<K>> {
    let read = |path: &PathBuf| {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(4096).read_to_end(&mut bytes))
            .map_err(|why| unreadable(path, &why))?;
        // A key is ASCII, so this also reads one that has been saved as UTF-16.
        let text: String = bytes.into_iter().filter(|byte| (1..128).contains(byte)).map(char::from).collect();
        text.parse().map_err(|error: Error| {
            let named = Error::new(error.kind(), format!("{}: {}", path.display(), error.message()));
            error.help().into_iter().fold(named, Error::with_help)
        })
    };
    paths.iter().map(read).collect()
}

fn publish(Publish { folder, site, keys, endings, host }: Publish) -> Result<u64> {
    let keys = read_keys::<SecretKey>(&keys)?;
    fs::read_dir(&folder).map_err(|why| unreadable(&folder, &why))?;
    let (mut world, _) = open(&folder, &Content { endings, mods: Vec::new(), store: None }, Options::default())?;
    Manifest::read(&host)?.register(&mut world)?;
    if world.check() > 0 {
        return Err(Error::new(
            ErrorKind::Content,
            format!("{} has errors, so nothing is published", folder.display()),
        ));
    }
    let published = jc_runtime::publish(Source::folder(folder), &site, &keys, UpdateLimits::default())?;
    if published.has_new_keys {
        report::warn("no key here signed the version before, so games that trust only those keys will refuse this one");
    }
    print_line(&match (published.version, published.changed) {
        (version, 0) => format!("nothing has changed; signed version {version} again"),
        (version, 1) => format!("published version {version}: 1 file changed, {} bytes to download", published.bytes),
        (version, files) => {
            format!("published version {version}: {files} files changed, {} bytes to download", published.bytes)
        }
    });
    Ok(0)
}

impl Player {
    fn open(&self) -> Result<Store> {
        Store::open(Source::folder(&self.folder), &self.store)
    }
}

fn apply(Apply { player, site, trusted, timeout }: &Apply) -> Result<()> {
    let trusted = read_keys(trusted)?;
    let mut update = player.open()?.update(&trusted, UpdateLimits::default())?;
    let downloaded = Site::new(site, Duration::from_secs((*timeout).into())).supply(&mut update)?;
    let version = update.version().unwrap_or_default();
    print_line(&format!("{} version {version}", if update.commit()? { "updated to" } else { "already at" }));
    print_line(&format!("downloaded {downloaded} bytes"));
    Ok(())
}

fn restore(player: &Player) -> Result<()> {
    let store = player.open()?;
    if store.version().is_none() || !store.restore_previous()? {
        return Err(Error::new(ErrorKind::NotFound, format!("{} has no update in use", player.store.display())));
    }
    print_line(
        &store.version().map_or("back at the shipped files".to_owned(), |version| format!("back at version {version}")),
    );
    Ok(())
}
