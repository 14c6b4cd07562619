//! What hosts and links do to a download.

use std::io::{self, Write};
use std::net::TcpStream;

use super::server::{Server, send, serve, serve_at_most};
use super::*;

const PINNED: &str = "/maker/voice/resolve/pinned/en/weights.bin";
const MAIN: &str = "/maker/voice/resolve/main/en/weights.bin";

/// A store that holds the first 1000 bytes from an earlier run.
fn interrupted(server: &Server) -> Fixture {
    let fixture = Fixture::new(&[server.hub()]);
    fixture.put("weights.bin.part", &weights()[..1000]);
    fixture
}

#[test]
fn progress_rises_over_the_whole_model() {
    let mut fixture = Fixture::new(&[Server::honest().hub()]);
    fixture.model.files.push(model_file("second.bin"));
    let seen = fixture.succeeds();
    let total = 2 * SIZE as u64;
    assert!(seen.len() > 4 && seen.is_sorted_by_key(|progress| progress.done));
    assert_eq!((seen[0], seen[seen.len() - 1]), (Progress { done: 0, total }, Progress { done: total, total }));
}

#[test]
fn an_earlier_run_is_resumed_through_redirects() {
    let cdn = Server::honest();
    let signed = format!("302 Found\r\nContent-Length: 0\r\nLocation: {}/signed", cdn.url);
    let hub = Server::new(move |request, socket| match request.number {
        0 => send(socket, "307 Temporary Redirect\r\nContent-Length: 0\r\nLocation: /cache", b""),
        _ => send(socket, &signed, b""),
    });
    assert_eq!(interrupted(&hub).succeeds()[0].done, 1000);
    assert_eq!(hub.paths(), [PINNED, "/cache"]);
    assert_eq!(cdn.ranges(), [Some(1000)]);
}

#[test]
fn a_host_that_ignores_the_range_starts_the_file_again() {
    let server = Server::new(|_, socket| send(socket, "200 OK", &weights()));
    interrupted(&server).succeeds();
    assert_eq!(server.ranges(), [Some(1000)]);
}

#[test]
fn a_range_that_is_refused_or_misplaced_starts_the_file_again() {
    for head in ["416 Range Not Satisfiable", "206 Partial Content\r\nContent-Range: bytes 7-9/300000"] {
        let server = Server::new(move |request, socket| match request.from {
            Some(_) => send(socket, head, b"abc"),
            None => serve(request, socket),
        });
        interrupted(&server).succeeds();
        assert_eq!(server.ranges(), [Some(1000), None]);
    }
}

#[test]
fn a_spoilt_part_is_downloaded_again_and_a_whole_one_is_not() {
    let cases = [(vec![9; 1000], vec![Some(1000), None]), (vec![9; SIZE + 1], vec![None]), (weights(), vec![])];
    for (part, ranges) in cases {
        let server = Server::honest();
        let fixture = Fixture::new(&[server.hub()]);
        fixture.put("weights.bin.part", &part);
        fixture.succeeds();
        assert_eq!(server.ranges(), ranges);
    }
}

#[test]
fn a_cut_transfer_resumes_even_after_the_link_was_down() {
    let server = Server::new(|request, socket| {
        if request.number != 1 {
            serve_at_most(100_000, request, socket);
        }
    });
    Fixture::new(&[server.hub()]).succeeds();
    assert_eq!(server.ranges(), [None, Some(100_000), Some(100_000), Some(200_000)]);
}

#[test]
fn a_stalled_transfer_resumes() {
    let server = Server::new(|request, socket| {
        serve_at_most(200_000, request, socket);
        let _ = io::copy(socket, &mut io::sink());
    });
    let mut fixture = Fixture::new(&[server.hub()]);
    fixture.store.network.stall = Duration::from_secs(3);
    fixture.succeeds();
    assert_eq!(server.ranges(), [None, Some(200_000)]);
}

#[test]
fn resuming_is_bounded_and_keeps_what_came() {
    for (each, requests) in [(0, 4), (1, 100)] {
        let server = Server::new(move |request, socket| serve_at_most(each, request, socket));
        let fixture = interrupted(&server);
        fixture.fails_with("kept breaking");
        assert_eq!(server.paths().len(), requests);
        assert_eq!(fs::read(fixture.path("weights.bin.part")).unwrap(), weights()[..1000 + each * requests]);
    }
}

#[test]
fn an_unknown_revision_is_tried_at_main() {
    let server = Server::new(|request, socket| match request.path.as_str() {
        MAIN => serve(request, socket),
        _ => send(socket, "404 Not Found", b""),
    });
    Fixture::new(&[server.hub()]).succeeds();
    assert_eq!(server.paths(), [PINNED, MAIN]);
}

#[test]
fn a_ban_is_final_and_says_what_to_put_where() {
    for status in ["401 Unauthorized", "403 Forbidden"] {
        let (hub, mirror) = (Server::new(move |_, socket| send(socket, status, b"")), Server::honest());
        let fixture = Fixture::new(&[hub.hub(), mirror.hub()]);
        let message = fixture.fails_with(status);
        assert!(message.contains("模型 测试") && message.ends_with(PINNED), "{message}");
        assert_eq!((hub.paths().len(), mirror.paths().len()), (1, 0));
    }
}

#[test]
fn a_host_that_lacks_the_file_is_overloaded_or_sends_another_is_passed_over() {
    for status in ["404 Not Found", "429 Too Many Requests", "500 Oops", "503 Service Unavailable", "200 OK"] {
        let (hub, mirror) = (Server::new(move |_, socket| send(socket, status, &[1; SIZE])), Server::honest());
        Fixture::new(&[hub.hub(), mirror.hub()]).succeeds();
        assert_eq!(mirror.paths(), [PINNED], "{status}");
    }
}

#[test]
fn a_cancelled_download_asks_no_other_host_and_goes_on_later_from_where_it_was() {
    let (hub, mirror) = (Server::honest(), Server::honest());
    let fixture = Fixture::new(&[hub.hub(), mirror.hub()]);
    let mut cancel = |Progress { done, .. }| if done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert!(matches!(fixture.store.fetch(&fixture.model, &mut cancel), Err(Error::Cancelled)));
    let kept = fixture.succeeds()[0].done;
    assert!(kept > 0 && mirror.paths().is_empty());
    assert_eq!(hub.ranges(), [None, Some(kept as usize)]);
}

#[test]
fn an_unreachable_or_untrusted_host_is_passed_over_once() {
    let (dead, twin) = (Server::dead(), Server::honest());
    let mut fixture = Fixture::new(&[dead.hub(), Server::untrusted(), Host::ModelScope(twin.url.clone())]);
    fixture.model.files.push(model_file("second.bin"));
    fixture.succeeds();
    assert_eq!(dead.paths().len(), 1);
    assert_eq!(twin.paths()[0], "/models/twin/voice/resolve/master/en/weights.bin");
}

#[test]
fn with_no_host_left_the_error_gives_each_cause() {
    let (dead, twin) = (Server::dead(), Server::honest());
    let mut fixture = Fixture::new(&[dead.hub(), Server::untrusted(), Host::ModelScope(twin.url.clone())]);
    fixture.model.modelscope = None;
    assert!(fixture.fails_with("certificate").contains(&dead.url));
    assert!(twin.paths().is_empty());
}

#[test]
fn a_wrong_or_oversized_download_is_not_kept() {
    for (bytes, words) in [(SIZE, "SHA-256"), (SIZE + 1, "more than 300000 bytes")] {
        let fixture = Fixture::new(&[Server::new(move |_, socket| send(socket, "200 OK", &vec![1; bytes])).hub()]);
        fixture.fails_with(words);
        assert_eq!(fs::read_dir(fixture.path("")).unwrap().count(), 0);
    }
}

#[test]
fn a_sign_in_page_does_not_cost_the_download_so_far() {
    let fixture = interrupted(&Server::new(|_, socket| send(socket, "200 OK\r\nContent-Length: 6", b"<html>")));
    fixture.fails_with("6 bytes");
    assert_eq!(fs::read(fixture.path("weights.bin.part")).unwrap(), weights()[..1000]);
}

#[test]
fn requests_go_through_the_proxy() {
    let proxy = Server::new(|request, client| {
        let mut host = TcpStream::connect(&request.path).unwrap();
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let (mut from, mut to) = (client.try_clone().unwrap(), host.try_clone().unwrap());
        std::thread::spawn(move || io::copy(&mut from, &mut to));
        let _ = io::copy(&mut host, client);
    });
    let mut fixture = Fixture::new(&[Server::honest().hub()]);
    fixture.store.network.proxy = Some(ureq::Proxy::new(&proxy.url).unwrap());
    fixture.succeeds();
    assert_eq!(proxy.paths().len(), 1);
}
