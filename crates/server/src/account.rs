//! Keeps the computer's other accounts out.
//!
//! Any of them can connect to loopback. So the system is asked who owns the other end, and the user's own programs need
//! no key.

use std::net::SocketAddr;

use axum::Router;
use axum::http::StatusCode;
use tokio::task::spawn_blocking;

use crate::reply::refuse;

const NOT_YOURS: &str = "This booth belongs to another account. Start your own on another --port, or have its owner \
                         give --allow-other-users.\n此 booth 属于另一个账户。请用其他 --port 启动自己的 booth，或请其所有者加上 \
                         --allow-other-users。";

/// Who on this computer is served.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accounts {
    /// The one that runs booth, and root.
    Own,
    /// Anyone.
    All,
}

impl Accounts {
    /// `routes`, if the connection from `peer` to `ours` may have them. Otherwise a refusal of everything.
    pub(crate) async fn guard(self, routes: Router, peer: SocketAddr, ours: SocketAddr) -> Router {
        if self == Self::All {
            return routes;
        }
        let is_own = spawn_blocking(move || booth_system::is_own_account(peer, ours)).await;
        let message = match is_own.unwrap_or_else(|error| Err(error.into())) {
            Ok(true) => return routes,
            Ok(false) => NOT_YOURS.to_owned(),
            Err(error) => format!(
                "booth cannot tell which account is connecting: {error}. If you are alone on this computer, start it \
                 with --allow-other-users"
            ),
        };
        Router::new().fallback(async move || refuse(StatusCode::FORBIDDEN, message))
    }
}
