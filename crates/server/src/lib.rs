//! booth's web server: the pages, the sockets and the API on loopback, and the listeners' port if it is asked for.
//!
//! A [`Server`] interprets for its clients, on one thread.

mod account;
mod call;
mod glossary;
mod guard;
mod history;
mod hub;
mod openai;
#[cfg(test)]
mod page_words;
mod reply;
mod routes;
mod seat;
mod share;
mod socket;
mod uploads;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use booth_core::Place;
use booth_protocol::Route;
use booth_protocol::wire::{Event, Side};
use booth_runtime::{Call, ChildFailure, Driver, Setup};
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

pub use self::account::Accounts;
pub use self::share::Share;
use self::socket::{MAX_SOCKETS, Sockets};
pub use self::uploads::Uploads;

/// Connections to each port that are not sockets, or not yet. More wait in the kernel's queue.
const MAX_REQUESTS: usize = 300;
const HEADER_PATIENCE: Duration = Duration::from_secs(10);
/// At the end, sockets get this long to deliver their last events.
const FAREWELL: Duration = Duration::from_secs(1);
/// Each may hold a whole frame, so this bounds the memory. Senders wait when it is full.
const INBOX: usize = 32;
/// Every connection above, and room for children and files. macOS allows 256 unless it is asked for more.
const OPEN_FILES: u64 = 1_024;

/// A server that listens, and does not serve yet.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    accounts: Accounts,
}

impl Server {
    /// Listens on `127.0.0.1`, for these accounts. Port 0 takes any free one.
    pub async fn bind(port: u16, accounts: Accounts) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await?;
        Ok(Self { address: listener.local_addr()?, listener, accounts })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until `stop` resolves, then finishes the session and ends the engine.
    pub async fn run(self, setup: Setup, uploads: Uploads, share: Option<Share>, stop: impl Future<Output = ()>) {
        let (hub, inbox) = mpsc::channel(INBOX);
        let sockets = Sockets::new(hub);
        let (is_live, is_held) = watch::channel(false);
        let (queue, mut worker) = uploads.open(is_held);
        let own = routes::for_speakers(sockets.clone(), share.as_ref().map(Share::invitation), &setup.config, queue);
        let ports = self.open(&sockets, setup.config.history.clone(), own, share);
        let mut driver = Driver::new(setup);
        tokio::select! {
            () = hub::run(&mut driver, inbox, &is_live, stop) => {}
            never = worker.run() => match never {},
        }
        drop(ports);
        tokio::join!(driver.close(), worker.close(), farewell(sockets));
    }

    /// Runs a call until `stop` resolves, and serves its listeners. Each side's events go to `report`.
    pub async fn run_call<E: From<ChildFailure>>(
        self,
        mut call: Call,
        share: Option<Share>,
        routes: mpsc::Receiver<Route>,
        stop: impl Future<Output = ()>,
        report: impl FnMut(Side, &Event) -> Result<(), E>,
    ) -> Result<(), E> {
        let (hub, inbox) = mpsc::channel(INBOX);
        let sockets = Sockets::new(hub);
        let ports = self.open(&sockets, call.database.clone(), routes::for_a_call(), share);
        let outcome = call::run(&mut call, inbox, routes, stop, report).await;
        drop(ports);
        tokio::join!(call.close(), farewell(sockets));
        outcome
    }

    /// Serves until the result is dropped.
    fn open(self, sockets: &Sockets, database: Option<PathBuf>, own: Router, share: Option<Share>) -> JoinSet<()> {
        let _ = rlimit::increase_nofile_limit(OPEN_FILES);
        let mut ports = JoinSet::new();
        let routes = routes::routes(self.address.port(), sockets.clone(), database, own);
        ports.spawn(accept(routes, self.listener, self.accounts));
        if let Some(share) = share {
            ports.spawn(accept(share.routes(sockets.clone()), share.listener, Accounts::All));
        }
        ports
    }
}

async fn farewell(sockets: Sockets) {
    let _ = timeout(FAREWELL, sockets.slots.acquire_many(MAX_SOCKETS)).await;
}

/// Not `axum::serve`, which limits neither the connections nor the wait for their headers.
async fn accept(routes: Router, listener: TcpListener, accounts: Accounts) {
    let requests = Arc::new(Semaphore::new(MAX_REQUESTS));
    while let Ok(slot) = requests.clone().acquire_owned().await {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                // Such as too many open files, which only time can mend.
                tracing::warn!("cannot accept a connection: {error}");
                sleep(Duration::from_millis(500)).await;
                continue;
            }
        };
        // Captions are small and urgent.
        let _ = stream.set_nodelay(true);
        // Between sessions nothing is written, so a phone that has left the network would keep its slot for good.
        let _ = SockRef::from(&stream).set_tcp_keepalive(&TcpKeepalive::new().with_time(Duration::from_secs(30)));
        let routes = routes.clone();
        tokio::spawn(async move {
            let _ = serve(stream, peer, routes, accounts).await;
            drop(slot);
        });
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, routes: Router, accounts: Accounts) -> io::Result<()> {
    let ours = stream.local_addr()?;
    let place = if peer.ip().is_loopback() || ours.ip() == peer.ip() { Place::Here } else { Place::Away };
    let routes = TowerToHyperService::new(accounts.guard(routes, peer, ours).await);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(place);
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEADER_PATIENCE);
    http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.map_err(io::Error::other)
}
