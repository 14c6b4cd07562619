//! Recordings as ffmpeg writes them, and as they arrive after an accident.
#![cfg(test)]

mod channels;
mod faults;
mod formats;
mod subtitles;
mod videos;

use std::process::Command;

use booth_media::{Error, Recording};

/// Three seconds: half a second of silence, then a rising tone up to the very end.
const SIGNAL: &str = "aevalsrc='0.5*sin(2*PI*(200+100*t)*t)*gte(t,0.5)':s=48000:d=3";
const LEN: usize = 48_000;
const ONSET: usize = 8000;
const LEVEL: f64 = 0.3535;
const VIDEO: &str = "-f lavfi -i color=s=32x32:r=5:d=3 -map 1 -map 0 -c:v mpeg4";

/// The file called `name` that ffmpeg makes of `source`, or what it writes to a pipe for `-`.
fn ffmpeg(source: &str, options: &str, name: &str) -> Vec<u8> {
    let dir = tempfile::tempdir().unwrap();
    let mut command = Command::new("ffmpeg");
    command.current_dir(&dir).args(["-v", "error", "-nostdin", "-f", "lavfi", "-i", source]);
    let output = command.args(options.split_whitespace()).arg(name).output().expect("run scripts/test --prepare first");
    assert!(output.status.success(), "{options} {name}: {}", String::from_utf8_lossy(&output.stderr));
    if name == "-" { output.stdout } else { std::fs::read(dir.path().join(name)).unwrap() }
}

/// A 16 kHz WAV with a 44-byte header.
fn wav(channels: u16, samples: impl IntoIterator<Item = i16>) -> Vec<u8> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 16_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut bytes = std::io::Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    samples.into_iter().for_each(|sample| writer.write_sample(sample).unwrap());
    writer.finalize().unwrap();
    let mut bytes = bytes.into_inner();
    bytes[22..24].copy_from_slice(&channels.to_le_bytes());
    bytes[32..34].copy_from_slice(&(2 * channels).to_le_bytes());
    bytes
}

fn drain(recording: Recording) -> (Vec<i16>, Vec<Error>) {
    let (mut pcm, mut errors) = (Vec::new(), Vec::new());
    for item in recording {
        match item {
            Ok(chunk) => {
                assert!((1..=booth_protocol::BLOCK_LEN).contains(&chunk.len()));
                pcm.extend(chunk);
            }
            Err(error) => errors.push(error),
        }
    }
    (pcm, errors)
}

#[track_caller]
fn read(name: &str, bytes: Vec<u8>) -> (Vec<i16>, Vec<Error>) {
    drain(Recording::from_bytes(name, bytes).unwrap())
}

#[track_caller]
fn read_clean(name: &str, bytes: Vec<u8>) -> Vec<i16> {
    let (pcm, errors) = read(name, bytes);
    assert!(errors.is_empty(), "{errors:?}");
    pcm
}

fn level(pcm: &[i16]) -> f64 {
    (pcm.iter().map(|&sample| (f64::from(sample) / 32_768.0).powi(2)).sum::<f64>() / pcm.len() as f64).sqrt()
}

fn onset(pcm: &[i16]) -> usize {
    pcm.iter().position(|sample| sample.unsigned_abs() > 4000).unwrap()
}
