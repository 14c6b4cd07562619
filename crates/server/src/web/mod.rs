//! The page, the socket and the status, on loopback.

mod guard;
mod hub;
mod routes;
mod socket;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{sleep, timeout};

use self::routes::Routes;
use crate::driver::{Driver, Setup};

const MAX_SOCKETS: u32 = 256;
/// Connections that are not sockets, or not yet. More wait in the kernel's queue.
const MAX_REQUESTS: usize = 512;
const HEADER_PATIENCE: Duration = Duration::from_secs(10);
/// At the end, sockets get this long to deliver their last events.
const FAREWELL: Duration = Duration::from_secs(1);
/// Each may hold a whole frame, so this bounds the memory. Senders wait when it is full.
const INBOX: usize = 32;

/// A server that listens, and does not serve yet.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
}

impl Server {
    /// Listens on `127.0.0.1`. Port 0 takes any free one.
    pub async fn bind(port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { address: listener.local_addr()?, listener })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` resolves, then finishes the session and ends the engine.
    pub async fn run(self, setup: Setup, stop: impl Future<Output = ()>) {
        let (hub, inbox) = mpsc::channel(INBOX);
        let sockets = Arc::new(Semaphore::new(MAX_SOCKETS as usize));
        let accepting =
            tokio::spawn(accept(self.listener, Routes { port: self.address.port(), hub, sockets: sockets.clone() }));
        let mut driver = Driver::new(setup);
        hub::run(&mut driver, inbox, stop).await;
        accepting.abort();
        let _ = tokio::join!(driver.close(), timeout(FAREWELL, sockets.acquire_many(MAX_SOCKETS)));
    }
}

async fn accept(listener: TcpListener, routes: Routes) {
    let requests = Arc::new(Semaphore::new(MAX_REQUESTS));
    while let Ok(slot) = requests.clone().acquire_owned().await {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                // Such as too many open files, which only time can mend.
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(500)).await;
                continue;
            }
        };
        // Captions are small and urgent.
        let _ = stream.set_nodelay(true);
        let routes = routes.clone();
        tokio::spawn(async move {
            let service = service_fn(|request| routes.answer(request));
            let mut http = http1::Builder::new();
            http.timer(TokioTimer::new()).header_read_timeout(HEADER_PATIENCE);
            let _ = http.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
            drop(slot);
        });
    }
}
