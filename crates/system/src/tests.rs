//! What must hold on every system.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};

use super::*;

#[test]
fn our_own_connection_is_known_and_one_that_was_never_made_is_not() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let ours = listener.local_addr().unwrap();
    let _client = TcpStream::connect(ours).unwrap();
    let (_accepted, peer) = listener.accept().unwrap();
    assert!(is_own_account(peer, ours).unwrap());
    assert!(!is_own_account((Ipv4Addr::LOCALHOST, 9).into(), ours).unwrap());
}

#[test]
fn a_private_file_replaces_none_and_can_be_renamed_and_deleted_while_it_is_open() {
    let home = tempfile::tempdir().unwrap();
    let [path, renamed] = ["a", "b"].map(|name| home.path().join("会议 记录/录音").join(name));
    let mut file = new_private_file(&path).unwrap();
    assert_eq!(new_private_file(&path).unwrap_err().kind(), ErrorKind::AlreadyExists);
    fs::write(&renamed, "older").unwrap();
    fs::rename(&path, &renamed).unwrap();
    file.write_all(b"newer").unwrap();
    assert_eq!(fs::read_to_string(&renamed).unwrap(), "newer");
    fs::remove_file(&renamed).unwrap();
    drop(file);
    assert!(!renamed.exists());
}

#[test]
fn a_file_is_the_same_through_a_link_or_a_stream_and_a_folder_or_a_pipe_is_none() {
    let home = tempfile::tempdir().unwrap();
    let [file, link, other] = ["file", "link", "other"].map(|name| home.path().join(name));
    let opened = File::create(&file).unwrap();
    fs::hard_link(&file, &link).unwrap();
    fs::write(&other, "").unwrap();
    assert_eq!(Identity::of_path(&link).unwrap(), Identity::of_stream(&opened).unwrap());
    assert_ne!(Identity::of_path(&other).unwrap(), Identity::of_path(&file).unwrap());
    assert_eq!([Identity::of_path(home.path()), Identity::of_stream(std::io::pipe().unwrap().0)], [None, None]);
}

#[test]
fn a_command_comes_back_from_its_text() {
    let words = ["booth", r"C:\Program Files\模型", r"D:\a&b", "--flag"];
    assert_eq!(split_command(&join_command(&words).unwrap()).unwrap(), words);
    assert_eq!(split_command("say \"hello"), None);
}
