//! Who owns the other end of a connection on loopback.

use std::io;
use std::net::SocketAddr;

const ROOT: u32 = 0;

/// Whether the program that has connected from `peer` to `ours` runs as this account, or as root.
pub fn is_own_account(peer: SocketAddr, ours: SocketAddr) -> io::Result<bool> {
    Ok(owner(peer, ours)?.is_some_and(|user| user == ROOT || user == rustix::process::geteuid().as_raw()))
}

#[cfg(not(target_os = "linux"))]
use owner_by_lsof as owner;
#[cfg(target_os = "linux")]
use owner_by_proc as owner;

#[cfg(target_os = "linux")]
fn owner_by_proc(peer: SocketAddr, ours: SocketAddr) -> io::Result<Option<u32>> {
    let is = |listed: SocketAddr, wanted| SocketAddr::new(listed.ip().to_canonical(), listed.port()) == wanted;
    let find = |sockets: Vec<procfs::net::TcpNetEntry>| {
        // One that its program has closed has no inode, and is listed as root's.
        let mut open = sockets.into_iter().filter(|socket| socket.inode != 0);
        open.find(|socket| is(socket.local_address, peer) && is(socket.remote_address, ours)).map(|socket| socket.uid)
    };
    // An IPv6 socket can reach an IPv4 port. That table is missing where IPv6 is off.
    let look = || procfs::net::tcp().map(|sockets| find(sockets).or_else(|| find(procfs::net::tcp6().ok()?)));
    // The tables are read a page at a time, and may skip a line if another socket closes meanwhile.
    look().and_then(|user| if user.is_some() { Ok(user) } else { look() }).map_err(io::Error::other)
}

/// lsof comes with macOS. It sees only the programs of the account that runs it.
#[cfg(any(test, not(target_os = "linux")))]
fn owner_by_lsof(peer: SocketAddr, ours: SocketAddr) -> io::Result<Option<u32>> {
    // A login item's path lacks /usr/sbin.
    let program = if cfg!(target_os = "macos") { "/usr/sbin/lsof" } else { "lsof" };
    let listing =
        std::process::Command::new(program).args(["-nPw", "-Fun", &format!("-iTCP:{}", peer.port())]).output()?;
    let (wanted, mut user) = (format!("n{peer}->{ours}"), None);
    // A process's user comes before its sockets.
    for line in String::from_utf8_lossy(&listing.stdout).lines() {
        if let Some(id) = line.strip_prefix('u') {
            user = id.parse().ok();
        } else if line == wanted {
            return Ok(user);
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::net::{Ipv4Addr, TcpListener, TcpStream};

    use super::*;

    #[test]
    fn an_open_connection_has_its_programs_account_and_a_closed_one_has_none() {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let (ours, me) = (listener.local_addr().unwrap(), rustix::process::geteuid().as_raw());
        for owner in [owner, owner_by_lsof] {
            let client = TcpStream::connect(ours).unwrap();
            let (_accepted, peer) = listener.accept().unwrap();
            assert_eq!(owner(peer, ours).unwrap(), Some(me));
            drop(client);
            assert_eq!(owner(peer, ours).unwrap(), None);
        }
        if let Ok(_client) = TcpStream::connect((Ipv4Addr::LOCALHOST.to_ipv6_mapped(), ours.port())) {
            assert_eq!(owner(listener.accept().unwrap().1, ours).unwrap(), Some(me));
        }
    }
}
