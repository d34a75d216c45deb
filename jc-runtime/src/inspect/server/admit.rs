//! Who may use the server.
//!
//! Any page that the user has open can send requests to loopback, and so can any other user of the machine. The token keeps
//! out both. `Origin` refuses other pages even if that has leaked, and `Host` refuses a name that has been pointed at loopback.

use hyper::HeaderMap;
use hyper::header::{HOST, ORIGIN};
use hyper::http::uri::Authority;
use subtle::ConstantTimeEq;

pub(super) fn token() -> std::io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|why| std::io::Error::other(format!("there are no random numbers: {why}")))?;
    Ok(format!("{:032x}", u128::from_le_bytes(bytes)))
}

/// What comes after the token in `path`, or else why the request is refused.
pub(super) fn admit<'a>(headers: &HeaderMap, path: &'a str, token: &str) -> Result<&'a str, &'static str> {
    // The port can be any, since a tunnel from a device may have its own.
    let is_loopback = |host: &&str| {
        let is_it = |authority: Authority| ["127.0.0.1", "localhost", "[::1]"].contains(&authority.host());
        !host.contains('@') && host.parse().is_ok_and(is_it)
    };
    let host = match Vec::from_iter(headers.get_all(HOST))[..] {
        [host] => host.to_str().ok().filter(is_loopback),
        _ => None,
    };
    let host = host.ok_or("the `Host` has to be 127.0.0.1 or localhost")?;
    if headers.get_all(ORIGIN).iter().any(|origin| origin.as_bytes().strip_prefix(b"http://") != Some(host.as_bytes()))
    {
        return Err("requests from other pages are refused");
    }
    let given = path.strip_prefix('/').and_then(|path| path.split_at_checked(token.len()));
    let rest = given.filter(|(given, _)| given.as_bytes().ct_eq(token.as_bytes()).into()).map(|(_, rest)| rest);
    rest.ok_or("open the whole address that the game has printed: it is new each time")
}
