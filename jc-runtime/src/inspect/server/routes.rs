//! What the server answers: the page, which is part of the program, and the requests at `api`.

use std::time::Duration;

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, Response, StatusCode};
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::admit::admit;
use super::{Asked, PATIENCE};
use crate::inspect::request::LONGEST;

/// How long a request waits for the game to begin a frame, and to answer.
const FRAME_PATIENCE: Duration = Duration::from_secs(5);

/// Nothing is loaded from elsewhere, nothing inline is run, and no string can be made into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; \
                      base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

macro_rules! files {
    ($($name:literal),*) => { [$((concat!("/", $name), include_str!(concat!("../page/", $name)))),*] };
}

const PAGE: &[(&str, &str)] = &files![
    "index.html",
    "style.css",
    "icon.svg",
    "main.js",
    "api.js",
    "dom.js",
    "pulse.js",
    "transport.js",
    "rows.js",
    "tree.js",
    "edit.js",
    "search.js",
    "details.js",
    "diagram.js",
    "activity.js",
    "journal.js",
    "plot.js"
];

type Reply = Response<Full<Bytes>>;

pub(super) struct Site {
    pub token: String,
    pub to_world: mpsc::Sender<Asked>,
}

impl Site {
    pub async fn respond(&self, request: Request<Incoming>) -> Reply {
        let (head, body) = request.into_parts();
        let path = match admit(&head.headers, head.uri.path(), &self.token) {
            Ok(path) => {
                if path == "/" {
                    "/index.html"
                } else {
                    path
                }
            }
            Err(why) => return refusal(StatusCode::FORBIDDEN, why),
        };
        let file = PAGE.iter().find(|(name, _)| *name == path);
        match (head.method, path, file) {
            (Method::POST, "/api", _) => self.ask(body).await,
            (Method::GET | Method::HEAD, _, Some((name, text))) => reply(StatusCode::OK, media_type(name), *text),
            // The page's other files are named from there.
            (_, "", _) => {
                let mut moved = refusal(StatusCode::TEMPORARY_REDIRECT, "the address ends in `/`");
                moved.headers_mut().extend(format!("/{}/", self.token).parse().ok().map(|to| (header::LOCATION, to)));
                moved
            }
            (_, "/api", _) | (.., Some(_)) => {
                refusal(StatusCode::METHOD_NOT_ALLOWED, "POST to `api`, and GET the rest")
            }
            _ => refusal(StatusCode::NOT_FOUND, "there is no such page"),
        }
    }

    async fn ask(&self, body: Incoming) -> Reply {
        let request = match timeout(PATIENCE, Limited::new(body, LONGEST).collect()).await {
            Ok(Ok(body)) => body.to_bytes(),
            Ok(Err(why)) if why.is::<LengthLimitError>() => {
                return refusal(StatusCode::PAYLOAD_TOO_LARGE, "a request passes the limit of 1 MiB");
            }
            _ => return refusal(StatusCode::BAD_REQUEST, "the request did not arrive whole"),
        };
        let (to_client, answer) = oneshot::channel();
        let asking = async {
            self.to_world.send(Asked { request, reply: to_client }).await.ok()?;
            answer.await.ok()
        };
        match timeout(FRAME_PATIENCE, asking).await {
            Ok(Some(answer)) => reply(StatusCode::OK, "application/json", answer),
            _ => refusal(StatusCode::SERVICE_UNAVAILABLE, "the game is not running frames"),
        }
    }
}

fn media_type(name: &str) -> &'static str {
    match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    }
}

fn refusal(status: StatusCode, why: &'static str) -> Reply {
    reply(status, "text/plain; charset=utf-8", why)
}

fn reply(status: StatusCode, media_type: &'static str, body: impl Into<Bytes>) -> Reply {
    let mut reply = Response::new(Full::new(body.into()));
    *reply.status_mut() = status;
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
        // With `no-referrer`, some browsers give the page's own requests the origin `null`.
        (header::REFERRER_POLICY, "same-origin"),
    ];
    reply.headers_mut().extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    reply
}
