//! The HTTP server, by requests to the one that each test opens.

use std::io::{Read, Write};
use std::net::TcpStream;

use jc_runtime::{ErrorKind, World};

use crate::game;

const SET: &str = r#"{ "op": "set", "path": "GAME/hp", "value": 2 }"#;

struct Served {
    world: World,
    host: String,
    token: String,
}

impl Served {
    fn new() -> Self {
        let (mut world, _) = game(r#"{ "hp": 1 }"#);
        let address = world.serve_inspector(0).unwrap();
        let ["http:", "", host, token, ""] = address.split('/').collect::<Vec<_>>()[..] else { panic!("{address}") };
        Self { world, host: host.to_owned(), token: token.to_owned() }
    }

    /// Sends a request, where `TOKEN` and `HOST` stand for the right ones, and runs frames until the reply is there.
    fn send(&mut self, line: &str, headers: &str, body: &str) -> String {
        let head =
            format!("{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
        let request = head.replace("TOKEN", &self.token).replace("HOST", &self.host) + body;
        let mut stream = TcpStream::connect(&self.host).unwrap();
        let client = std::thread::spawn(move || {
            let mut reply = Vec::new();
            // A refusal may close the connection before all is sent.
            _ = (stream.write_all(request.as_bytes()), stream.read_to_end(&mut reply));
            String::from_utf8(reply).unwrap()
        });
        while !client.is_finished() {
            self.world.frame(0.0).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        client.join().unwrap()
    }

    fn hp(&mut self) -> i64 {
        let root = self.world.root();
        self.world.get(root, "GAME/hp").unwrap()
    }
}

#[test]
fn a_request_is_answered_in_a_frame() {
    let mut served = Served::new();
    assert!(served.host.starts_with("127.0.0.1:") && served.token.len() == 32 && served.token != Served::new().token);
    let reply = served.send("POST /TOKEN/api", "Host: localhost:99\r\nOrigin: http://localhost:99", SET);
    assert!(reply.starts_with("HTTP/1.1 200") && reply.ends_with(r#""origin": "written" } }"#), "{reply}");
    assert_eq!(served.hp(), 2);
}

#[test]
fn a_stranger_is_refused() {
    let mut served = Served::new();
    let wrong = format!("POST /{}/api", "0".repeat(32));
    for (line, headers, status) in [
        ("POST /api", "Host: HOST", 403),
        (&wrong, "Host: HOST", 403),
        ("GET /", "Host: HOST", 403),
        ("GET /main.js", "Host: HOST", 403),
        ("POST /TOKEN/api", "Host: game.example", 403),
        ("POST /TOKEN/api", "Host: localhost.game.example", 403),
        ("POST /TOKEN/api", "Host: game.example@HOST", 403),
        ("POST /TOKEN/api", "Host: HOST\r\nHost: game.example", 403),
        ("POST /TOKEN/api", "Accept: */*", 403),
        ("POST /TOKEN/api", "Host: HOST\r\nOrigin: http://game.example", 403),
        ("POST /TOKEN/api", "Host: HOST\r\nOrigin: http://127.0.0.1:1", 403),
        ("POST /TOKEN/api", "Host: HOST\r\nOrigin: null", 403),
        ("GET /TOKEN/api", "Host: HOST", 405),
        ("OPTIONS /TOKEN/api", "Host: HOST", 405),
        ("POST /TOKENx/api", "Host: HOST", 404),
        ("GET /TOKEN/../Cargo.toml", "Host: HOST", 404),
    ] {
        let reply = served.send(line, headers, SET);
        assert!(reply.starts_with(&format!("HTTP/1.1 {status}")), "{line} {headers}: {reply}");
        assert!(!reply.contains(&served.token) && !reply.contains("access-control"));
    }
    let long = served.send("POST /TOKEN/api", "Host: HOST", &format!("{SET}{}", " ".repeat(1 << 20)));
    assert!(long.is_empty() || long.starts_with("HTTP/1.1 413"), "{long}");
    assert_eq!(served.hp(), 1);
}

#[test]
fn every_file_of_the_page_is_served_and_none_names_another_site() {
    let mut served = Served::new();
    for file in std::fs::read_dir(jc_tests::repository().join("jc-runtime/src/inspect/page")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let reply = served.send(&format!("GET /TOKEN/{name}"), "Host: HOST", "");
        assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("default-src 'none'"), "{name}");
        assert!(!reply.replace("http://www.w3.org/2000/svg", "").contains("://"), "{name}");
    }
    assert!(served.send("GET /TOKEN/", "Host: HOST", "").contains("<title>"));
    assert!(served.send("GET /TOKEN", "Host: HOST", "").contains(&format!("location: /{}/", served.token)));
}

#[test]
fn the_port_is_held_until_the_inspection_ends() {
    let mut served = Served::new();
    let port = served.host.rsplit(':').next().unwrap().parse().unwrap();
    assert_eq!(World::new().serve_inspector(port).unwrap_err().kind(), ErrorKind::Io);
    let mut idle = TcpStream::connect(&served.host).unwrap();
    served.world.stop_inspecting();
    assert_eq!(idle.read(&mut [0]).unwrap_or(0), 0);
}
