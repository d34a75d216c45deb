//! What is left of the server without the feature `inspector`, and in WebAssembly, which has no sockets.

use jc_core::{Error, ErrorKind, Result};

pub(super) enum Server {}

pub(super) enum Asked {}

impl Server {
    pub fn open(_: u16) -> Result<(Self, String)> {
        let is_wasm = cfg!(target_family = "wasm");
        let help = if is_wasm { "carry requests to `inspect`" } else { "turn on the Cargo feature `inspector`" };
        Err(Error::new(ErrorKind::Invalid, "this build cannot serve the inspector").with_help(help))
    }

    pub fn take_requests(&mut self) -> Vec<Asked> {
        match *self {}
    }
}

impl Asked {
    pub fn answer(self, _: impl FnOnce(&[u8]) -> String) {
        match self {}
    }
}
