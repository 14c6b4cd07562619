//! Opens the file, if it is a history that this booth understands.
//!
//! It keeps a rollback journal rather than a write-ahead log. A sentence every few seconds needs no more, and between
//! writes there is one file: easy to copy, and with no log in which deleted text could linger.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, TransactionBehavior};

use crate::Error;
use crate::error::MOVE_IT;

/// What each version adds to the one before.
const SCHEMAS: [&str; 2] = [include_str!("schema-1.sql"), include_str!("schema-2.sql")];
const VERSION: i32 = SCHEMAS.len() as i32;
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"BOOT");
/// Another booth holds the file for milliseconds at a time.
const LOCK_PATIENCE: Duration = Duration::from_secs(3);

/// Opens the history, and makes it if there is none.
pub fn create(path: &Path) -> Result<Connection, Error> {
    create_private_file(path).map_err(|error| Error::io(path, &error))?;
    let (mut db, version) = connect(path)?;
    if version < SCHEMAS.len() {
        upgrade(&mut db, path)?;
    }
    Ok(db)
}

/// Opens the history. Where there is none it gives an empty one, and makes no file.
pub fn open(path: &Path) -> Result<Connection, Error> {
    let failed = |error| Error::sqlite(path, &error);
    if path.try_exists().map_err(|error| Error::io(path, &error))?
        && let (mut db, version @ 1..) = connect(path)?
    {
        // An old file on a read-only or full disk is still read whole.
        if version < SCHEMAS.len() && upgrade(&mut db, path).is_err() {
            let missing = SCHEMAS[version..].concat().replace("CREATE TABLE", "CREATE TEMP TABLE");
            db.execute_batch(&format!("PRAGMA temp_store = MEMORY; {missing}")).map_err(failed)?;
        }
        return Ok(db);
    }
    Connection::open_in_memory().and_then(|db| db.execute_batch(&SCHEMAS.concat()).map(|()| db)).map_err(failed)
}

/// Brings an empty or older file to the present version, wholly or not at all.
fn upgrade(db: &mut Connection, path: &Path) -> Result<(), Error> {
    let failed = |error| Error::sqlite(path, &error);
    // Large pages suit the search, which reads a whole table.
    db.execute_batch("PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL").map_err(failed)?;
    let change = db.transaction_with_behavior(TransactionBehavior::Immediate).map_err(failed)?;
    // Another booth may have got there first.
    let missing = SCHEMAS[Header::read(&change).map_err(failed)?.version(path)?..].concat();
    let marks = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION}");
    change.execute_batch(&format!("{missing}{marks}")).map_err(failed)?;
    change.commit().map_err(failed)
}

/// The connection, and the file's version, which is 0 until it has its tables.
fn connect(path: &Path) -> Result<(Connection, usize), Error> {
    // Even to read, SQLite would replay a newer booth's journal and make files beside it. So look first without that.
    let escaped = path.to_string_lossy().replace('%', "%25").replace('?', "%3f").replace('#', "%23");
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let glance = Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags);
    // It takes no lock, so it may fail in the middle of another's write. The second look then decides.
    if let Ok(version) = glance.and_then(|db| db.pragma_query_value(None, "user_version", |row| row.get(0)))
        && version > VERSION
    {
        return Err(Error::Newer { path: path.to_owned(), version });
    }
    let connected = Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE).and_then(|db| {
        db.busy_timeout(LOCK_PATIENCE)?;
        // On Windows a new journal gets its folder's rights, and not the database's. So a private one is kept.
        if cfg!(windows) && create_private_file(&path.with_extension("sqlite-journal")).is_ok() {
            db.execute_batch("PRAGMA journal_mode = TRUNCATE")?;
        }
        db.execute_batch("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA cell_size_check = ON")?;
        Ok((Header::read(&db)?, db))
    });
    let (header, db) = connected.map_err(|error| Error::sqlite(path, &error))?;
    Ok((db, header.version(path)?))
}

struct Header {
    application: i32,
    version: i32,
    has_tables: bool,
}

impl Header {
    fn read(db: &Connection) -> rusqlite::Result<Self> {
        let query = "SELECT *, EXISTS (SELECT 1 FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
        db.query_row(query, [], |row| {
            Ok(Self { application: row.get(0)?, version: row.get(1)?, has_tables: row.get(2)? })
        })
    }

    fn version(&self, path: &Path) -> Result<usize, Error> {
        match *self {
            Self { version, .. } if version > VERSION => Err(Error::Newer { path: path.to_owned(), version }),
            Self { application: APPLICATION_ID, version: version @ 1.., .. } => Ok(version as usize),
            Self { application: 0, version: 0, has_tables: false } => Ok(0),
            _ => Err(Error::Unusable {
                path: path.to_owned(),
                cause: "it is not booth's history".into(),
                remedy: MOVE_IT,
            }),
        }
    }
}

/// An empty file that the user alone can read, unless there is one already.
pub fn create_private_file(path: &Path) -> io::Result<()> {
    // Never open one that exists: closing it would release the locks that SQLite holds on it in this process.
    match booth_system::new_private_file(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists || !path.exists() => Err(error),
        _ => Ok(()),
    }
}
