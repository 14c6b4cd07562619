use booth_protocol::SoundEvent::{Began, Ended, Unplayed};

use super::*;

/// Each phrase's samples are its id.
fn playlist(lengths: &[usize]) -> SharedPlaylist {
    let playlist = SharedPlaylist::default();
    (1..).zip(lengths).for_each(|(id, &length)| playlist.lock().add(id, Some(vec![id as f32; length])));
    playlist
}

/// Plays this many chunks, and gives each run of equal samples with its length.
fn play(playlist: &SharedPlaylist, chunks: usize) -> Vec<(f32, usize)> {
    let samples: Vec<f32> = playlist.source().take(chunks * CHUNK).collect();
    samples.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
}

#[test]
fn phrases_play_back_to_back_and_report_their_ends() {
    let playlist = playlist(&[300, 0, 100]);
    assert_eq!(play(&playlist, 1), [(1.0, 240)]);
    assert_eq!(playlist.lock().take_reports(), [Began(1)]);
    assert_eq!(play(&playlist, 1), [(1.0, 60), (3.0, 100), (0.0, 80)]);
    assert_eq!(playlist.lock().take_reports(), [Ended(1), Began(2), Ended(2), Began(3), Ended(3)]);
}

#[test]
fn a_skip_spares_a_phrase_that_has_begun_and_an_interrupt_does_not() {
    let playlist = playlist(&[300, 300, 300, 300]);
    play(&playlist, 1);
    [1, 2].into_iter().for_each(|id| playlist.lock().skip(id));
    assert_eq!(play(&playlist, 1), [(1.0, 60), (3.0, 180)]);
    playlist.lock().interrupt();
    assert_eq!(play(&playlist, 2), [(0.0, 480)]);
    assert_eq!(playlist.lock().take_reports(), [Began(1), Ended(1), Began(3)]);
}

#[test]
fn with_no_output_every_phrase_is_reported_unplayed_until_there_is_one() {
    let playlist = playlist(&[300]);
    playlist.lock().set_has_output(false);
    playlist.lock().add(2, Some(vec![2.0]));
    playlist.lock().set_has_output(true);
    playlist.lock().add(3, Some(vec![3.0]));
    assert_eq!(play(&playlist, 1), [(3.0, 1), (0.0, 239)]);
    assert_eq!(playlist.lock().take_reports(), [Unplayed(1), Unplayed(2), Began(3), Ended(3)]);
}

#[test]
fn the_original_is_replayed_under_the_voice_only_when_asked_and_never_lags_far() {
    let playlist = playlist(&[]);
    playlist.lock().add_original(&[1.0; REPLAY_LEAD]);
    assert_eq!(play(&playlist, 1), [(0.0, CHUNK)]);
    playlist.lock().replay = Some(0.25);
    assert_eq!(playlist.lock().add_original(&vec![1.0; RATE as usize]), RATE as usize - REPLAY_LEAD);
    playlist.lock().add(1, Some(vec![0.5; 100]));
    assert_eq!(play(&playlist, 13), [(0.75, 100), (0.25, REPLAY_LEAD - 100), (0.0, CHUNK)]);
}
