//! Reads a multipart form, whose file goes to disk as it arrives.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::extract::Request;
use axum::http::{StatusCode, header};
use booth_protocol::Why;
use futures_util::StreamExt;
use multer::{Constraints, Field, Multipart, SizeLimit};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::LARGEST_BYTES;
use super::spool::Spool;
use crate::reply::Failure;

const LARGEST_FIELD_BYTES: u64 = 64 << 10;
const MOST_FIELDS: usize = 32;
const LONGEST_NAME: usize = 200;
/// The parser holds what it cannot place yet, which in a sound form is never this much.
const MOST_HELD_BYTES: usize = 4 << 20;
const PATIENCE: Duration = Duration::from_secs(30);
/// The history must still have room for its text.
const SPARE_BYTES: u64 = 200_000_000;

#[derive(Default)]
pub struct Form {
    pub file_name: String,
    fields: Vec<(String, String)>,
}

impl Form {
    /// The values of a field that are not empty. Clients add `[]` to the name of a list.
    pub fn all(&self, name: &str) -> impl Iterator<Item = &str> {
        let fields = self.fields.iter().filter(move |field| field.0.trim_end_matches("[]") == name);
        fields.map(|field| field.1.trim()).filter(|value| !value.is_empty())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last()
    }
}

pub async fn receive(request: Request, folder: &Path) -> Result<(Form, Spool), Failure> {
    let (head, body) = request.into_parts();
    let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
    let stated: u64 = header(header::CONTENT_LENGTH).and_then(|length| length.parse().ok()).unwrap_or(0);
    if stated > LARGEST_BYTES {
        return Err(too_large());
    }
    let boundary = multer::parse_boundary(header(header::CONTENT_TYPE).unwrap_or_default());
    let boundary = boundary.map_err(|_| bad_form("it must be multipart/form-data"))?;
    let (spool, file) = Spool::create(folder).map_err(|error| unwritable(folder, &error))?;
    check_room(folder, stated)?;

    let held = AtomicUsize::new(0);
    let body = body.into_data_stream().map(|chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        let is_lost = held.fetch_add(chunk.len(), Ordering::Relaxed) > MOST_HELD_BYTES;
        if is_lost { Err(io::Error::other("it has no boundary where one must be")) } else { Ok(chunk) }
    });
    let limits =
        SizeLimit::new().whole_stream(LARGEST_BYTES).per_field(LARGEST_FIELD_BYTES).for_field("file", LARGEST_BYTES);
    let mut parts = Multipart::with_constraints(body, boundary, Constraints::new().size_limit(limits));
    let (mut form, mut file) = (Form::default(), Some(tokio::fs::File::from_std(file)));
    while let Some(field) = patiently(parts.next_field()).await? {
        let name = field.name().unwrap_or_default().to_owned();
        if name == "file" {
            let given =
                field.file_name().and_then(|path| path.rsplit(['/', '\\']).next()).filter(|name| !name.is_empty());
            form.file_name =
                given.unwrap_or("recording").replace(char::is_control, " ").chars().take(LONGEST_NAME).collect();
            save(field, file.take().ok_or_else(|| bad_form("it has two files"))?, folder, &held).await?;
        } else if form.fields.len() < MOST_FIELDS {
            form.fields.push((name, patiently(field.text()).await?));
        } else {
            return Err(bad_form("it has too many fields"));
        }
    }
    if file.is_some() { Err(bad_form("it has no field called file")) } else { Ok((form, spool)) }
}

async fn save(
    mut field: Field<'_>,
    mut file: tokio::fs::File,
    folder: &Path,
    held: &AtomicUsize,
) -> Result<(), Failure> {
    while let Some(chunk) = patiently(field.chunk()).await? {
        held.store(0, Ordering::Relaxed);
        // Others may be arriving too, and not every client states a length.
        check_room(folder, chunk.len() as u64)?;
        file.write_all(&chunk).await.map_err(|error| unwritable(folder, &error))?;
    }
    file.flush().await.map_err(|error| unwritable(folder, &error))
}

async fn patiently<T>(step: impl Future<Output = multer::Result<T>>) -> Result<T, Failure> {
    timeout(PATIENCE, step).await.map_err(|_| bad_form("it stopped arriving"))?.map_err(|error| match error {
        multer::Error::StreamSizeExceeded { .. } => too_large(),
        other => bad_form(&other.to_string()),
    })
}

fn check_room(folder: &Path, bytes: u64) -> Result<(), Failure> {
    let (needed, present) = (bytes + SPARE_BYTES, fs4::available_space(folder).unwrap_or(u64::MAX));
    if present >= needed {
        return Ok(());
    }
    let message =
        format!("there is no room for it in {}: free {} MB", folder.display(), (needed - present).div_ceil(1_000_000));
    let why = Why::DiskFull { path: folder.display().to_string() };
    Err(Failure::caused(StatusCode::INSUFFICIENT_STORAGE, "not_saved", why.worded(message)))
}

fn unwritable(folder: &Path, error: &io::Error) -> Failure {
    let message = format!("it cannot be kept in {}: {error}. Check that folder and the free space", folder.display());
    Failure::caused(StatusCode::INSUFFICIENT_STORAGE, "not_saved", Why::of_file(folder, error).worded(message))
}

fn too_large() -> Failure {
    let message =
        format!("an upload may have {} GB. Run `booth interpret` on this file", LARGEST_BYTES / 1_000_000_000);
    Failure::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message)
}

fn bad_form(cause: &str) -> Failure {
    Failure::new(StatusCode::BAD_REQUEST, "bad_request", format!("send a form with one file: {cause}"))
}
