//! Keeps built graphs on disk. A file is the graph, then a CRC-32 of the graph and of what it was built from.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::TempPath;

use crate::Error;

/// The graph in `path` if it is whole and was built from `source`, or else a new one, saved there if possible.
pub(crate) fn read_or_build(
    path: &Path,
    source: &[u8],
    build: impl FnOnce() -> Result<Vec<u8>, Error>,
) -> Result<Vec<u8>, Error> {
    if let Some(graph) = read(path, source) {
        return Ok(graph);
    }
    let lock = lock(path);
    // Whoever held the lock may have built it.
    if let Some(graph) = read(path, source) {
        return Ok(graph);
    }
    let graph = build()?;
    if let Err(cause) = lock.and_then(|_held| write(path, source, &graph)) {
        tracing::warn!("cannot save {}: {cause}. Every start will build it again, which is slower", path.display());
    }
    Ok(graph)
}

fn checksum(source: &[u8], graph: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(source);
    hasher.update(graph);
    hasher.finalize().to_le_bytes()
}

fn read(path: &Path, source: &[u8]) -> Option<Vec<u8>> {
    let mut graph = fs::read(path).ok()?;
    let stored = graph.split_off(graph.len().checked_sub(4)?);
    (stored == checksum(source, &graph)).then_some(graph)
}

fn lock(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::create(path.with_extension("lock"))?;
    file.lock()?;
    Ok(file)
}

fn write(path: &Path, source: &[u8], graph: &[u8]) -> io::Result<()> {
    // The lock allows a fixed name, so what a kill leaves is written over and does not pile up.
    let part = TempPath::try_from_path(path.with_extension("part"))?;
    let mut file = File::create(&part)?;
    file.write_all(graph)?;
    file.write_all(&checksum(source, graph))?;
    Ok(part.persist(path)?)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn get(path: &Path, source: &str, built: &str) -> String {
        String::from_utf8(read_or_build(path, source.as_bytes(), || Ok(built.into())).unwrap()).unwrap()
    }

    #[test]
    fn a_graph_is_built_again_only_when_it_is_damaged_or_its_source_changed() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("graphs/encoder.graph");
        assert_eq!(get(&path, "small", "first"), "first");
        assert_eq!(get(&path, "small", "second"), "first");
        assert_eq!(get(&path, "base", "third"), "third");
        let whole = fs::read(&path).unwrap();
        for damaged in [&whole[..0], &whole[..whole.len() - 1], &[b"X", &whole[1..]].concat()] {
            fs::write(&path, damaged).unwrap();
            fs::write(path.with_extension("part"), "left by a kill").unwrap();
            assert_eq!(get(&path, "base", "mended"), "mended");
            assert!(!path.with_extension("part").exists());
        }
    }

    #[test]
    fn a_folder_that_cannot_be_written_still_gives_the_graph() {
        let not_a_folder = tempfile::NamedTempFile::new().unwrap();
        assert_eq!(get(&not_a_folder.path().join("graphs/encoder.graph"), "small", "built"), "built");
    }

    #[test]
    fn starts_at_the_same_moment_build_once() {
        let dir = tempfile::tempdir().unwrap();
        let builds = AtomicUsize::new(0);
        let build = || Ok(vec![builds.fetch_add(1, Ordering::SeqCst) as u8; 1 << 20]);
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert_eq!(read_or_build(&dir.path().join("graph"), b"", build).unwrap()[0], 0));
            }
        });
        assert_eq!(builds.into_inner(), 1);
    }
}
