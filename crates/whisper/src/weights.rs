//! The published weights, read one tensor at a time so that the file is never in memory whole.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::f16;
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};

use crate::Error;

const MAX_HEADER_BYTES: u64 = 1 << 24;
const CHUNK_BYTES: usize = 1 << 16;

pub(crate) struct Array {
    pub shape: Vec<usize>,
    pub values: Vec<f32>,
}

pub(crate) struct Weights {
    path: PathBuf,
    file: File,
    index: Metadata,
    data_start: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            let mut file = File::open(path)?;
            let mut length = [0; 8];
            file.read_exact(&mut length)?;
            let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
            let index: Metadata = serde_json::from_reader(io::BufReader::new((&file).take(length)))?;
            let data_start = 8 + length;
            if file.metadata()?.len() != data_start.saturating_add(index.data_len() as u64) {
                return Err(io::Error::other("it is not as long as its header says"));
            }
            Ok(Self { path: path.to_owned(), file, index, data_start })
        };
        open().map_err(|cause: io::Error| Error::file(path, cause))
    }

    /// Tells one set of weights from another by its last values, without reading gigabytes at each start.
    pub fn fingerprint(&self) -> Result<Vec<u8>, Error> {
        let mut tail = vec![0; self.index.data_len().min(CHUNK_BYTES)];
        let mut file = &self.file;
        let read = file.seek(SeekFrom::End(-(tail.len() as i64))).and_then(|_| file.read_exact(&mut tail));
        read.map_err(|cause| Error::file(&self.path, cause))?;
        Ok(tail)
    }

    pub fn has(&self, name: &str) -> bool {
        self.index.info(&format!("model.{name}")).is_some()
    }

    pub fn read(&self, name: &str) -> Result<Array, Error> {
        self.read_array(name).map_err(|cause| Error::file(&self.path, format!("{name}: {cause}")))
    }

    /// A matrix's values, and the length of its rows.
    pub fn read_matrix(&self, name: &str) -> Result<(Vec<f32>, usize), Error> {
        let Array { shape, values } = self.read(name)?;
        match shape[..] {
            [_, width] if width > 0 => Ok((values, width)),
            _ => Err(Error::file(&self.path, format!("{name} is not a matrix"))),
        }
    }

    /// Some rows of a matrix of this `width`, one after another.
    pub fn read_rows(&self, name: &str, width: usize, rows: impl Iterator<Item = usize>) -> Result<Vec<f32>, Error> {
        let read = || {
            let (info, mut values) = (self.info(name)?, Vec::new());
            let row_bytes = width * info.dtype.bitsize() / 8;
            for start in rows.map(|row| info.data_offsets.0 + row * row_bytes) {
                if start + row_bytes > info.data_offsets.1 {
                    return Err(io::Error::other("it has too few rows"));
                }
                self.read_values(info.dtype, start..start + row_bytes, &mut values)?;
            }
            Ok(values)
        };
        read().map_err(|cause| Error::file(&self.path, format!("{name}: {cause}")))
    }

    fn info(&self, name: &str) -> io::Result<&TensorInfo> {
        self.index.info(&format!("model.{name}")).ok_or_else(|| io::Error::other("no such tensor"))
    }

    fn read_array(&self, name: &str) -> io::Result<Array> {
        let info = self.info(name)?;
        let mut values = Vec::with_capacity(info.shape.iter().product());
        self.read_values(info.dtype, info.data_offsets.0..info.data_offsets.1, &mut values)?;
        Ok(Array { shape: info.shape.clone(), values })
    }

    fn read_values(&self, dtype: Dtype, Range { start, end }: Range<usize>, values: &mut Vec<f32>) -> io::Result<()> {
        let mut file = &self.file;
        file.seek(SeekFrom::Start(self.data_start + start as u64))?;
        let mut buffer = vec![0; CHUNK_BYTES.min(end - start)];
        for at in (start..end).step_by(CHUNK_BYTES) {
            let bytes = &mut buffer[..CHUNK_BYTES.min(end - at)];
            file.read_exact(bytes)?;
            match dtype {
                Dtype::F32 => values.extend(bytes.as_chunks().0.iter().map(|&raw| f32::from_le_bytes(raw))),
                Dtype::F16 => values.extend(bytes.as_chunks().0.iter().map(|&raw| f16::from_le_bytes(raw).to_f32())),
                other => return Err(io::Error::other(format!("it is {other:?}, not F32 or F16"))),
            }
        }
        Ok(())
    }
}
