//! Who owns the other end of a connection on loopback.

use std::io;
use std::net::{IpAddr, SocketAddr};

use windows::Win32::Foundation::{ERROR_INSUFFICIENT_BUFFER, WIN32_ERROR};
use windows::Win32::NetworkManagement::IpHelper::{GetExtendedTcpTable, TCP_TABLE_OWNER_PID_CONNECTIONS};
use windows::Win32::Networking::WinSock::AF_INET;

use super::user;

/// Whether the program that has connected from `peer` to `ours` runs as this account, or as the system.
pub fn is_own_account(peer: SocketAddr, ours: SocketAddr) -> io::Result<bool> {
    let own = user::own()?;
    // Both numbers are in the network's order, and only the port's first two bytes count.
    let end = |address: u32, port: u32| SocketAddr::from((address.to_ne_bytes(), u16::from_be(port as u16)));
    let table = connections()?;
    let mut rows = table[1..].as_chunks().0.iter().take(table[0] as usize);
    let theirs = rows.find_map(|&[_state, from, from_port, to, to_port, process]| {
        (end(from, from_port) == peer && end(to, to_port) == ours).then_some(process)
    });
    Ok(match theirs {
        None | Some(0) => is_own_outside_wine(peer, ours).unwrap_or(false),
        Some(process) => user::of_process(process).is_ok_and(|user| user == own || user == user::SYSTEM),
    })
}

/// A count, and six numbers for each connection over IPv4.
fn connections() -> io::Result<Vec<u32>> {
    let (mut bytes, family, kind) = (1 << 14, AF_INET.0.into(), TCP_TABLE_OWNER_PID_CONNECTIONS);
    loop {
        let mut table = vec![0_u32; bytes as usize / 4 + 1];
        // SAFETY: the table has room for that many bytes. If that is too few, the call writes only how many it needs.
        let outcome =
            unsafe { GetExtendedTcpTable(Some(table.as_mut_ptr().cast()), &raw mut bytes, false, family, kind, 0) };
        if WIN32_ERROR(outcome) != ERROR_INSUFFICIENT_BUFFER {
            return Ok(WIN32_ERROR(outcome).ok().map(|()| table)?);
        }
    }
}

/// Under Wine the browser is a Linux program, which only Linux's table knows. On Windows there is no such path.
fn is_own_outside_wine(peer: SocketAddr, ours: SocketAddr) -> Option<bool> {
    let table = std::fs::read_to_string(r"\\?\unix\proc\net\tcp").ok()?;
    let listed = |end: SocketAddr| match end.ip() {
        IpAddr::V4(address) => format!("{:08X}:{:04X}", address.to_bits().swap_bytes(), end.port()),
        IpAddr::V6(_) => String::new(),
    };
    let owner = |local, remote| {
        table.lines().find_map(|line| match Vec::from_iter(line.split_whitespace())[..] {
            // One that its program has closed has no inode, and is listed as root's.
            [_, from, to, _, _, _, _, user, _, inode, ..] if inode != "0" => {
                (from == listed(local) && to == listed(remote)).then_some(user)
            }
            _ => None,
        })
    };
    Some(["0", owner(ours, peer)?].contains(&owner(peer, ours)?))
}
