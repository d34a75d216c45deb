//! The inspector's HTTP server. Its thread hands requests to the world's, and never has the world.

mod admit;
mod routes;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use hyper::body::Bytes;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use jc_core::{Error, ErrorKind, Result};
use tokio::sync::{Semaphore, mpsc, oneshot};

use self::routes::Site;

/// How many requests can be waiting for a frame, and how many connections can be open.
const WAITING: usize = 32;
const CONNECTIONS: usize = 64;
/// How long a client may be silent.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) struct Server {
    requests: mpsc::Receiver<Asked>,
    /// Dropping the sender ends the thread.
    running: Option<(oneshot::Sender<()>, JoinHandle<()>)>,
}

/// A request that waits for the world.
pub(super) struct Asked {
    request: Bytes,
    reply: oneshot::Sender<String>,
}

impl Asked {
    /// One whose client has given up is dropped, so that an edit never lands after it was reported as failed.
    pub fn answer(self, answer: impl FnOnce(&[u8]) -> String) {
        if !self.reply.is_closed() {
            self.reply.send(answer(&self.request)).ok();
        }
    }
}

impl Server {
    /// Returns it and the address of its page.
    pub fn open(port: u16) -> Result<(Self, String)> {
        Self::listen(port).map_err(|why| {
            let error = Error::new(ErrorKind::Io, format!("cannot serve the inspector on port {port}: {why}"));
            if why.kind() == std::io::ErrorKind::AddrInUse { error.with_help("port 0 is any free one") } else { error }
        })
    }

    fn listen(port: u16) -> std::io::Result<(Self, String)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let (token, (to_world, requests), (stop, stopped)) =
            (admit::token()?, mpsc::channel(WAITING), oneshot::channel());
        let address = format!("http://{}/{token}/", listener.local_addr()?);
        // The runtime lives and dies on its own thread, since the host's may be in another.
        let (ready, is_ready) = std::sync::mpsc::channel();
        let thread = std::thread::Builder::new().name("jc-inspector".to_owned()).spawn(move || {
            let started = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
                let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
                runtime.spawn(accept(listener, Arc::new(Site { token, to_world })));
                ready.send(Ok(())).ok();
                runtime.block_on(stopped).ok();
                Ok(())
            });
            ready.send(started).ok();
        })?;
        is_ready.recv().map_err(std::io::Error::other)??;
        Ok((Self { requests, running: Some((stop, thread)) }, address))
    }

    pub fn take_requests(&mut self) -> Vec<Asked> {
        std::iter::from_fn(|| self.requests.try_recv().ok()).take(WAITING).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            thread.join().ok();
        }
    }
}

async fn accept(listener: tokio::net::TcpListener, site: Arc<Site>) {
    let room = Arc::new(Semaphore::new(CONNECTIONS));
    while let Ok(place) = room.clone().acquire_owned().await {
        let Ok((stream, _)) = listener.accept().await else {
            // The process may be out of descriptors, which trying again at once would not mend.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        stream.set_nodelay(true).ok();
        let site = site.clone();
        tokio::spawn(async move {
            let service =
                service_fn(|request| async { Ok::<_, std::convert::Infallible>(site.respond(request).await) });
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(PATIENCE);
            http.serve_connection(TokioIo::new(stream), service).await.ok();
            drop(place);
        });
    }
}
