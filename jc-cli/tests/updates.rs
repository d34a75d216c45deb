//! `jctool update` against servers that misbehave, and on the sites and stores of earlier versions.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/updates")
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() { copy(&from, &to) } else { fs::copy(from, to).map(drop).unwrap() }
    }
}

/// What it prints, or else its messages.
fn jctool(folder: &Path, arguments: &str) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_jctool"));
    let output = command.args(arguments.split(' ')).current_dir(folder).env("NO_PROXY", "127.0.0.1").output().unwrap();
    let [printed, messages] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    if output.status.success() { Ok(printed) } else { Err(messages) }
}

#[test]
fn a_site_and_a_store_of_each_version_of_the_format_still_work() {
    let folders: Vec<_> = fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let scratch = tempfile::tempdir().unwrap();
        let run = |arguments: &str| jctool(scratch.path(), arguments).unwrap();
        copy(&folder, scratch.path());
        assert_eq!(run("get shipped main/speed --store store"), "2\n");
        for store in ["store", "empty"] {
            assert!(
                run(&format!("update apply shipped site --store {store} --trust studio.pub"))
                    .starts_with("updated to version 3\n")
            );
            assert_eq!(run(&format!("get shipped main/speed --store {store}")), "3\n");
        }
        assert_eq!(run("update restore shipped --store store"), "back at version 2\n");
        run("update keygen next");
        assert!(run("update publish shipped site --key next.key").starts_with("published version 4:"));
    }
}

/// Applies the fixture's site through a server whose `answer` is given the number of the request, the file and the offset.
fn apply_through(answer: impl Fn(usize, &[u8], usize, &mut TcpStream) + Send + 'static) -> Result<u64, String> {
    let (listener, scratch) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for (nth, mut client) in listener.incoming().map(Result::unwrap).enumerate() {
            let lines = BufReader::new(&client).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).map(|line| line.to_lowercase()).collect();
            let path = head[0].split(' ').nth(1).unwrap().strip_suffix("?token=1").unwrap();
            let offset =
                head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok());
            answer(nth, &fs::read(fixtures().join(format!("1{path}"))).unwrap(), offset.unwrap_or(0), &mut client);
        }
    });
    copy(&fixtures().join("1"), scratch.path());
    let apply =
        format!("update apply shipped http://{address}/site/?token=1 --store empty --trust studio.pub --timeout 1");
    let applied = jctool(scratch.path(), &apply);
    let speed = jctool(scratch.path(), "get shipped main/speed --store empty").unwrap();
    assert_eq!(speed, if applied.is_ok() { "3\n" } else { "1\n" });
    applied.map(|printed| printed.lines().last().unwrap().split(' ').nth(1).unwrap().parse().unwrap())
}

/// Announces `file`, and sends `sent` bytes of it.
fn send(client: &mut TcpStream, status: u32, file: &[u8], sent: usize) {
    let head = format!("HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", file.len());
    _ = client.write_all(&[head.as_bytes(), &file[..sent]].concat());
}

#[test]
fn a_transfer_that_breaks_off_goes_on_with_or_without_ranges() {
    let whole = apply_through(|_, file, _, client| send(client, 200, file, file.len())).unwrap();
    let ranged = apply_through(|nth, file, offset, client| {
        send(
            client,
            if offset > 0 { 206 } else { 200 },
            &file[offset..],
            if nth == 1 { 30 } else { file.len() - offset },
        );
    });
    let plain = apply_through(|nth, file, _, client| send(client, 200, file, if nth == 1 { 30 } else { file.len() }));
    assert_eq!((ranged, plain), (Ok(whole), Ok(whole + 30)));
}

#[test]
fn a_busy_or_silent_server_is_tried_again() {
    let applied = apply_through(|nth, file, _, client| match nth {
        0 => send(client, 503, b"", 0),
        // It says nothing until the client gives up.
        1 => _ = std::io::copy(client, &mut std::io::sink()),
        _ => send(client, 200, file, file.len()),
    });
    assert!(applied.is_ok(), "{applied:?}");
}

#[test]
fn a_server_that_never_delivers_is_given_up() {
    let missing =
        apply_through(|nth, file, _, client| send(client, if nth == 2 { 404 } else { 200 }, file, file.len()));
    assert!(missing.as_ref().is_err_and(|why| why.contains("/site/2/") && why.contains("404")), "{missing:?}");
    let broken = apply_through(|_, file, _, client| send(client, 200, file, 1));
    assert!(broken.as_ref().is_err_and(|why| why.contains("run this again")), "{broken:?}");
    let endless = apply_through(|nth, file, _, client| {
        _ = client.write_all(&[b"HTTP/1.1 200 X\r\nConnection: close\r\n\r\n", file].concat());
        while nth == 1 && client.write_all(&[0; 4096]).is_ok() {}
    });
    assert!(endless.as_ref().is_err_and(|why| why.contains("larger than")), "{endless:?}");
}
