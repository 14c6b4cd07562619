//! One connection to the sound server. The `pulseaudio` crate's own client can neither load modules nor time out.

use std::ffi::{CStr, CString};
use std::io::{self, BufReader, Read};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use pulseaudio::protocol::{
    self, AuthParams, AuthReply, Command, CommandReply, CommandTag, Prop, Props, ProtocolError, PulseError,
    TagStructReader,
};

/// A server that takes longer than this over one answer has hung.
pub const PATIENCE: Duration = Duration::from_secs(5);
/// The server's own limit on a packet.
const MAX_PACKET: u32 = 16 << 20;

pub type Result<T> = std::result::Result<T, ProtocolError>;

pub enum Packet {
    Message(Vec<u8>),
    Sound(Vec<u8>),
}

pub struct Connection {
    socket: BufReader<UnixStream>,
    version: u16,
    sequence: u32,
    name: &'static CStr,
    opened: Instant,
}

impl Connection {
    /// `None` when no server runs.
    pub fn open(name: &'static CStr) -> Result<Option<Self>> {
        let is_refusal = |error: &_| matches!(error, ProtocolError::ServerError(PulseError::AccessDenied));
        super::cookie::knock(|| Self::connect(name), is_refusal)
    }

    fn connect(name: &'static CStr) -> Result<Option<Self>> {
        let socket = match pulseaudio::socket_path_from_env().map(UnixStream::connect) {
            None => return Ok(None),
            Some(Err(error)) if error.kind() == io::ErrorKind::ConnectionRefused => return Ok(None),
            Some(socket) => socket?,
        };
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let (version, cookie) = (protocol::MAX_VERSION, super::cookie::read());
        let mut connection =
            Self { socket: BufReader::new(socket), version, sequence: 0, name, opened: Instant::now() };
        let auth = AuthParams { version, supports_shm: false, supports_memfd: false, cookie };
        connection.version = version.min(connection.ask::<AuthReply>(Command::Auth(auth))?.version);
        let mut props = Props::new();
        props.set(Prop::ApplicationName, name);
        props.set(Prop::ApplicationProcessId, c_string(&std::process::id().to_string()));
        connection.tell(Command::SetClientName(props))?;
        Ok(Some(connection))
    }

    /// Connects anew if this connection is older than `age`.
    ///
    /// PipeWire tells a client of each change of the default output, except one that comes while another client is
    /// connecting. That connection then names the wrong default until the next change.
    pub fn renew_after(&mut self, age: Duration) -> Result<()> {
        if self.opened.elapsed() > age {
            *self = Self::open(self.name)?.ok_or(io::Error::from(io::ErrorKind::NotConnected))?;
        }
        Ok(())
    }

    pub fn socket(&self) -> &UnixStream {
        self.socket.get_ref()
    }

    pub fn ask<R: CommandReply>(&mut self, command: Command) -> Result<R> {
        TagStructReader::new(&mut &self.exchange(&command)?[..], self.version).read()
    }

    pub fn tell(&mut self, command: Command) -> Result<()> {
        self.exchange(&command).map(drop)
    }

    /// For a command about something that may have gone meanwhile, or may refuse. Whether it was carried out.
    pub fn attempt(&mut self, command: Command) -> Result<bool> {
        match self.tell(command) {
            Err(ProtocolError::ServerError(_)) => Ok(false),
            outcome => outcome.map(|()| true),
        }
    }

    fn exchange(&mut self, command: &Command) -> Result<Vec<u8>> {
        self.sequence = self.sequence.wrapping_add(1);
        protocol::write_command_message(self.socket.get_mut(), self.sequence, command, self.version)?;
        loop {
            let Packet::Message(message) = self.read()? else { continue };
            let mut rest = &message[..];
            let mut reader = TagStructReader::new(&mut rest, self.version);
            match (reader.read_enum()?, reader.read_u32()? == self.sequence) {
                (CommandTag::Reply, true) => return Ok(rest.to_vec()),
                (CommandTag::Error, true) => return Err(ProtocolError::ServerError(reader.read_enum()?)),
                _ => {}
            }
        }
    }

    pub fn read(&mut self) -> Result<Packet> {
        let descriptor = protocol::read_descriptor(&mut self.socket)?;
        if descriptor.length > MAX_PACKET {
            return Err(ProtocolError::Invalid(format!("a packet of {} bytes", descriptor.length)));
        }
        let mut bytes = vec![0; descriptor.length as usize];
        self.socket.read_exact(&mut bytes)?;
        Ok(if descriptor.channel == u32::MAX { Packet::Message(bytes) } else { Packet::Sound(bytes) })
    }

    pub fn tag_of(&self, mut message: &[u8]) -> Option<CommandTag> {
        TagStructReader::new(&mut message, self.version).read_enum().ok()
    }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// A property of a client, a stream or a sink.
pub fn property<'a>(props: &'a Props, key: &CStr) -> Option<&'a str> {
    CStr::from_bytes_until_nul(props.get_bytes(key)?).ok()?.to_str().ok()
}

/// Whether these are the properties of a client or a stream of this process.
pub fn is_ours(props: &Props) -> bool {
    property(props, c"application.process.id") == Some(&std::process::id().to_string())
}
