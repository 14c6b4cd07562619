//! What a client has sent and the session has not yet taken.
//!
//! A client's ping travels behind its audio, and the SDKs hang up if it is not answered in 20 s. So a recording has to be
//! read off the socket well ahead of the engine, and it waits here.

use std::collections::VecDeque;

use booth_protocol::{BLOCK_LEN, Direction, Samples};

/// Each item is at most a block, so this is an hour of audio and 115 MB.
const MOST_ITEMS: usize = 4_500;

#[derive(Debug)]
pub enum Item {
    Audio(Vec<i16>),
    Change(Direction),
}

#[derive(Debug, Default)]
pub struct Backlog(VecDeque<Item>);

impl Backlog {
    pub fn push_audio(&mut self, mut pcm: &[i16]) {
        if let Some(Item::Audio(last)) = self.0.back_mut() {
            let head;
            (head, pcm) = pcm.split_at(pcm.len().min(BLOCK_LEN - last.len()));
            last.reserve_exact(BLOCK_LEN - last.len());
            last.extend(head);
        }
        self.0.extend(pcm.chunks(BLOCK_LEN).map(|block| Item::Audio(block.to_vec())));
    }

    /// It replaces a change that no audio has followed.
    pub fn push_change(&mut self, direction: Direction) {
        self.0.pop_back_if(|last| matches!(last, Item::Change(_)));
        self.0.push_back(Item::Change(direction));
    }

    pub fn pop(&mut self) -> Option<Item> {
        self.0.pop_front()
    }

    pub fn audio(&self) -> Samples {
        self.0.iter().map(|item| if let Item::Audio(pcm) = item { Samples::of(pcm) } else { Samples::ZERO }).sum()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.len() >= MOST_ITEMS
    }
}
