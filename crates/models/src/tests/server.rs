//! A scripted HTTP host.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use super::{SIZE, weights};
use crate::hosts::Host;

#[derive(Debug, Clone)]
pub struct Request {
    /// How many came before it.
    pub number: usize,
    pub path: String,
    /// The start of its `Range`.
    pub from: Option<usize>,
}

pub struct Server {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Server {
    pub fn new(answer: impl Fn(&Request, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, answer) = (server.requests.clone(), Arc::new(answer));
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let lines = BufReader::new(&socket).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let from = |line: &String| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok();
                let mut requests = requests.lock().unwrap();
                let path = head[0].split(' ').nth(1).unwrap().to_owned();
                let request = Request { number: requests.len(), path, from: head.iter().find_map(from) };
                requests.push(request.clone());
                let answer = answer.clone();
                thread::spawn(move || answer(&request, &mut socket));
            }
        });
        server
    }

    pub fn honest() -> Self {
        Self::new(serve)
    }

    /// A TLS host whose certificate nobody has signed.
    pub fn untrusted() -> Host {
        let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let config = rustls::ServerConfig::builder_with_provider(crate::transfer::crypto());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let host = Host::Hub(format!("https://{}", listener.local_addr().unwrap()));
        thread::spawn(move || {
            for mut socket in listener.incoming().flatten() {
                let _ = rustls::ServerConnection::new(config.clone()).unwrap().complete_io(&mut socket);
            }
        });
        host
    }

    /// A host that hangs up on everyone.
    pub fn dead() -> Self {
        Self::new(|_, _| {})
    }

    pub fn hub(&self) -> Host {
        Host::Hub(self.url.clone())
    }

    pub fn paths(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|request| request.path.clone()).collect()
    }

    pub fn ranges(&self) -> Vec<Option<usize>> {
        self.requests.lock().unwrap().iter().map(|request| request.from).collect()
    }
}

/// `head` is the status, then any header lines.
pub fn send(socket: &mut TcpStream, head: &str, body: &[u8]) {
    let _ = write!(socket, "HTTP/1.1 {head}\r\nConnection: close\r\n\r\n").and_then(|()| socket.write_all(body));
}

pub fn serve(request: &Request, socket: &mut TcpStream) {
    serve_at_most(SIZE, request, socket);
}

/// Promises all that was asked for, and sends `limit` bytes of it.
pub fn serve_at_most(limit: usize, request: &Request, socket: &mut TcpStream) {
    let from = request.from.unwrap_or(0);
    let status = match request.from {
        Some(_) => format!("206 Partial Content\r\nContent-Range: bytes {from}-{}/{SIZE}", SIZE - 1),
        None => "200 OK".to_owned(),
    };
    send(socket, &format!("{status}\r\nContent-Length: {}", SIZE - from), &weights()[from..SIZE.min(from + limit)]);
}
