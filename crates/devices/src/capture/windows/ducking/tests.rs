use std::cell::Cell;
use std::fs;

use tempfile::{TempDir, tempdir};

use super::*;

struct Slider {
    /// The program's name and one digit.
    instance: &'static str,
    volume: Cell<f32>,
    is_stuck: Cell<bool>,
}

fn slider(instance: &'static str, volume: f32) -> Slider {
    Slider { instance, volume: volume.into(), is_stuck: false.into() }
}

impl Player for &Slider {
    fn program(&self) -> &str {
        &self.instance[..self.instance.len() - 1]
    }

    fn instance(&self) -> &str {
        self.instance
    }

    fn volume(&self) -> Option<f32> {
        Some(self.volume.get())
    }

    fn set_volume(&self, volume: f32) -> bool {
        if !self.is_stuck.get() {
            self.volume.set(volume);
        }
        !self.is_stuck.get()
    }
}

fn duck<'a>(state: &TempDir, players: &[&'a Slider]) -> Ducking<&'a Slider> {
    let mut ducking = Ducking::new(state.path(), 0.25).unwrap();
    assert_eq!(ducking.lower(players.to_vec()).unwrap(), 4.0);
    ducking
}

fn clear(state: &TempDir, players: &[&Slider]) {
    clear_leftovers(state.path(), || Ok(players.to_vec())).unwrap();
}

fn notes_left(state: &TempDir) -> usize {
    Notebook::take(state.path()).unwrap().unwrap().notes().len()
}

#[test]
fn each_player_is_lowered_once_and_gets_its_own_volume_back() {
    let state = tempdir().unwrap();
    let sliders = [slider("film1", 1.0), slider("film2", 0.5), slider("off1", 0.0), slider("late1", 0.75)];
    let (all, volumes) = (sliders.each_ref(), || sliders.each_ref().map(|slider| slider.volume.get()));
    let mut ducking = duck(&state, &all[..3]);
    for _ in 0..3 {
        assert_eq!(ducking.lower(all.to_vec()).unwrap(), 4.0);
    }
    assert_eq!(volumes(), [0.25, 0.125, 0.0, 0.1875]);
    ducking.restore(&all).unwrap();
    assert_eq!(volumes(), [1.0, 0.5, 0.0, 0.75]);
    drop(ducking);
    assert_eq!(notes_left(&state), 0);
}

#[test]
fn a_killed_booths_ducking_is_undone_and_a_running_ones_is_not() {
    let (state, film) = (tempdir().unwrap(), slider("film1", 1.0));
    let running = duck(&state, &[&film]);
    clear(&state, &[&film]);
    assert_eq!(film.volume.get(), 0.25);
    assert!(Ducking::<&Slider>::new(state.path(), 0.25).err().unwrap().0.text.contains("another booth"));
    drop(running);
    clear(&state, &[&film]);
    assert_eq!((film.volume.get(), notes_left(&state)), (1.0, 0));
}

#[test]
fn a_program_that_starts_again_already_ducked_is_not_ducked_twice() {
    let (state, first, second) = (tempdir().unwrap(), slider("film1", 1.0), slider("film2", 0.25));
    let mut ducking = duck(&state, &[&first]);
    assert_eq!(ducking.lower(vec![&second]).unwrap(), 4.0);
    assert_eq!(second.volume.get(), 0.25);
    ducking.restore(&[&second]).unwrap();
    assert_eq!(second.volume.get(), 1.0);
}

#[test]
fn a_program_that_has_ended_is_tried_at_once_and_again_when_it_is_next_seen() {
    let (state, first, second) = (tempdir().unwrap(), slider("film1", 1.0), slider("film2", 0.25));
    duck(&state, &[&first]).restore(&[]).unwrap();
    assert_eq!(first.volume.get(), 1.0);
    clear(&state, &[]);
    clear(&state, &[&second]);
    assert_eq!((second.volume.get(), notes_left(&state)), (1.0, 0));
}

#[test]
fn a_slider_that_the_user_moves_stays_there_and_does_not_clip_the_capture() {
    let (state, film) = (tempdir().unwrap(), slider("film1", 1.0));
    let mut ducking = duck(&state, &[&film]);
    film.volume.set(0.5);
    assert_eq!(ducking.lower(vec![&film]).unwrap(), 2.0);
    ducking.restore(&[&film]).unwrap();
    drop(ducking);
    assert_eq!((film.volume.get(), notes_left(&state)), (0.5, 0));
}

#[test]
fn a_volume_that_windows_will_not_set_is_tried_again() {
    let (state, film) = (tempdir().unwrap(), slider("film1", 1.0));
    let mut ducking = Ducking::new(state.path(), 0.25).unwrap();
    for (is_stuck, gain) in [(true, 1.0), (true, 1.0), (false, 4.0)] {
        film.is_stuck.set(is_stuck);
        assert_eq!(ducking.lower(vec![&film]).unwrap(), gain);
    }
    film.is_stuck.set(true);
    ducking.restore(&[&film]).unwrap();
    drop(ducking);
    assert_eq!(notes_left(&state), 1);
    film.is_stuck.set(false);
    clear(&state, &[&film]);
    assert_eq!(film.volume.get(), 1.0);
}

#[test]
fn nothing_is_lowered_that_could_not_be_noted() {
    let (state, film) = (tempdir().unwrap(), slider("film1", 1.0));
    fs::create_dir(state.path().join("volumes.new")).unwrap();
    let error = Ducking::new(state.path(), 0.25).unwrap().lower(vec![&film]).unwrap_err();
    assert!(error.0.text.contains("--original keep"), "{error}");
    assert_eq!(film.volume.get(), 1.0);
}

#[test]
fn notes_that_cannot_be_read_are_named_and_left() {
    let state = tempdir().unwrap();
    let file = state.path().join("volumes.json");
    for text in ["", "{", r#"{"version":2,"notes":[]}"#] {
        fs::write(&file, text).unwrap();
        let error = Ducking::<&Slider>::new(state.path(), 0.25).err().unwrap();
        assert!(error.0.text.contains("volumes.json"), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}
