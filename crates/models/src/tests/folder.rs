//! What people, other processes and the disk do to the folder.

use std::fs::File;
use std::io::Write;
use std::sync::{Arc, Barrier};
use std::thread;

use super::server::{Server, serve_at_most};
use super::*;

#[test]
fn a_model_that_is_there_makes_no_request_and_shows_no_progress() {
    let server = Server::honest();
    let fixture = Fixture::new(&[server.hub()]);
    fixture.put("weights.bin", &weights());
    assert_eq!(fixture.succeeds(), []);
    assert!(server.paths().is_empty());
}

#[test]
fn a_file_is_hashed_again_only_when_it_has_changed() {
    let fixture = Fixture::new(&[Server::honest().hub()]);
    fixture.succeeds();
    let mut file = File::options().write(true).open(fixture.path("weights.bin")).unwrap();
    let modified = file.metadata().unwrap().modified().unwrap();
    file.write_all(b"spoilt").unwrap();
    file.set_modified(modified).unwrap();
    assert!(fixture.fetch().is_ok());
    file.set_modified(modified + Duration::from_secs(2)).unwrap();
    fixture.fails_with("SHA-256");
}

#[test]
fn a_wrong_file_is_named_and_left_alone() {
    for (bytes, words) in [(vec![1; SIZE], "SHA-256"), (vec![1; 10], "10 bytes, not 300000")] {
        let fixture = Fixture::new(&[Server::honest().hub()]);
        fixture.put("weights.bin", &bytes);
        assert!(fixture.fails_with(words).contains("weights.bin is not the file"));
        assert!(fs::read(fixture.path("weights.bin")).unwrap() == bytes);
    }
}

#[test]
fn a_folder_that_takes_no_writes_still_serves() {
    let fixture = Fixture::new(&[]);
    fixture.put("weights.bin", &weights());
    // Permissions do not stop root, but a folder in the place of a file does.
    fs::create_dir(fixture.path(".weights.bin.checked")).unwrap();
    fs::create_dir(fixture.store.dir.join(".voice.lock")).unwrap();
    fixture.succeeds();
}

#[test]
fn a_second_fetch_waits_for_the_first_and_shows_its_progress() {
    let watched = Arc::new(Barrier::new(2));
    let held = watched.clone();
    let server = Server::new(move |request, socket| {
        serve_at_most(1000, request, socket);
        held.wait();
        socket.write_all(&weights()[1000..]).unwrap();
    });
    let fixture = Fixture::new(&[server.hub()]);
    thread::scope(|scope| {
        scope.spawn(|| fixture.succeeds());
        while server.paths().is_empty() {
            thread::sleep(Duration::from_millis(5));
        }
        assert!(matches!(fixture.store.remove(&fixture.model), Err(Error::Busy { .. })));
        let mut watched = Some(watched);
        let mut watch = |progress: Progress| {
            if let Some(watched) = watched.take_if(|_| progress.done == 1000) {
                watched.wait();
            }
            ControlFlow::Continue(())
        };
        fixture.store.fetch(&fixture.model, &mut watch).unwrap();
    });
    assert_eq!(server.paths().len(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_says_so() {
    let fixture = Fixture::new(&[Server::honest().hub()]);
    fs::create_dir_all(fixture.path("")).unwrap();
    std::os::unix::fs::symlink("/dev/full", fixture.path("weights.bin.part")).unwrap();
    fixture.fails_with("the disk is full");
}

#[test]
fn removing_takes_the_cached_graphs_too() {
    let fixture = Fixture::new(&[]);
    fixture.put("weights.bin", &weights());
    fixture.put("graphs/encoder.onnx", &[0; 500]);
    assert_eq!(fixture.store.remove(&fixture.model).unwrap(), SIZE as u64 + 500);
    assert!(!fixture.path("").exists());
    assert_eq!(fixture.store.remove(&fixture.model).unwrap(), 0);
}
