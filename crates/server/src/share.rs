//! The second port, for listeners on the local network. It has routes of its own, so nothing else is within its reach.

use std::io;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::routing::get;
use axum::{Extension, Router};
use booth_core::Place;
use qrcode::QrCode;
use qrcode::render::{svg, unicode};
use serde::Serialize;
use subtle::ConstantTimeEq;
use tokio::net::TcpListener;

use crate::hub::Input;
use crate::reply::{LISTEN_PAGE, Reply, only_get, page, refuse};
use crate::seat::Role;
use crate::socket::Sockets;
use axum::response::IntoResponse;

/// Strangers cannot take the last sockets, which the speaker needs to come back after a cut.
const SOCKETS_KEPT_BACK: usize = 4;

/// A port for listeners that listens, and does not serve yet.
pub struct Share {
    pub(crate) listener: TcpListener,
    token: String,
    url: String,
    code: QrCode,
}

/// How to join, for the speaker's page.
#[derive(Clone, Serialize)]
pub struct Invitation {
    url: String,
    qr: String,
}

impl Share {
    /// Listens on `host`, or else on this computer's address in the local network. Port 0 takes any free one.
    pub async fn bind(host: Option<IpAddr>, port: u16) -> io::Result<Self> {
        let shown = match host.filter(|host| !host.is_unspecified()) {
            Some(host) => host,
            None => local_address()?.into(),
        };
        let listener = TcpListener::bind((host.unwrap_or(shown), port)).await?;
        let mut key = [0; 16];
        getrandom::fill(&mut key).map_err(io::Error::other)?;
        let token = format!("{:032x}", u128::from_le_bytes(key));
        let url = format!("http://{}/{token}/listen", SocketAddr::new(shown, listener.local_addr()?.port()));
        Ok(Self { code: QrCode::new(&url).map_err(io::Error::other)?, listener, token, url })
    }

    /// The link. Whoever has it can listen.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The link as a QR code, for a terminal with a dark background.
    pub fn qr_text(&self) -> String {
        self.code.render().dark_color(unicode::Dense1x2::Light).light_color(unicode::Dense1x2::Dark).build()
    }

    pub(crate) fn invitation(&self) -> Invitation {
        Invitation { url: self.url.clone(), qr: self.code.render::<svg::Color>().build() }
    }

    pub(crate) fn routes(&self, sockets: Sockets) -> Router {
        // The key is no part of a route, as the router's matching would tell by its time how much of a guess is right.
        Router::new()
            .route("/{key}/listen", get(async || page(LISTEN_PAGE)))
            .route("/{key}/overlay", get(async || page(LISTEN_PAGE)))
            .route("/{key}/ws/listen", get(admit).with_state(sockets.clone()))
            .fallback(async || wrong_link())
            .layer(from_fn_with_state((self.token.clone(), sockets), only_invited))
    }
}

async fn only_invited(State((token, sockets)): State<(String, Sockets)>, request: Request, next: Next) -> Reply {
    if !matches!(*request.method(), Method::GET | Method::HEAD) {
        return only_get();
    }
    let key = request.uri().path().split('/').nth(1).unwrap_or_default();
    if key.as_bytes().ct_eq(token.as_bytes()).into() {
        return next.run(request).await;
    }
    if request.uri().query().is_some_and(|query| query.split('&').any(|pair| pair == "overlay=1")) {
        // It may be anyone, so it never waits for the hub.
        let _ = sockets.hub.try_send(Input::StaleOverlay);
    }
    wrong_link()
}

async fn admit(sockets: State<Sockets>, Extension(place): Extension<Place>, request: Request) -> Reply {
    if sockets.slots.available_permits() <= SOCKETS_KEPT_BACK {
        let message = "too_many_sockets: booth has all the listeners that it can take";
        return refuse(StatusCode::SERVICE_UNAVAILABLE, message);
    }
    sockets.admit(request, Role::Listener(place))
}

/// The page finds its socket refused too. It then says so in its reader's language, or as an overlay stays blank.
fn wrong_link() -> Reply {
    (StatusCode::NOT_FOUND, page(LISTEN_PAGE)).into_response()
}

fn local_address() -> io::Result<Ipv4Addr> {
    let interfaces = if_addrs::get_if_addrs()?.into_iter().filter(if_addrs::Interface::is_oper_up);
    likeliest(interfaces.map(|interface| (interface.is_p2p(), interface.ip())))
        .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "this computer is on no local network"))
}

/// Of addresses, each with whether it is a tunnel's. A public one is never taken unasked. Homes use 192.168, offices 10,
/// and containers 172.
fn likeliest(addresses: impl Iterator<Item = (bool, IpAddr)>) -> Option<Ipv4Addr> {
    let private = addresses.filter_map(|(tunnel, address)| match address {
        IpAddr::V4(address) if address.is_private() => Some((tunnel, address)),
        _ => None,
    });
    let rank = |address: Ipv4Addr| [192, 10, 172].iter().position(|&first| first == address.octets()[0]);
    private.min_by_key(|&(tunnel, address)| (tunnel, rank(address))).map(|(_, address)| address)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_names_the_local_network_and_never_a_public_address() {
        let pick = |addresses: &[(bool, &str)]| {
            let parsed = addresses.iter().map(|&(tunnel, address)| (tunnel, address.parse().unwrap()));
            likeliest(parsed).map(|address| address.to_string())
        };
        assert_eq!(pick(&[(false, "172.17.0.1"), (true, "192.168.9.9"), (false, "10.1.2.3")]).unwrap(), "10.1.2.3");
        assert_eq!(pick(&[(false, "127.0.0.1"), (false, "203.0.113.5"), (false, "::1")]), None);
    }
}
