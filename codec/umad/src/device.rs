//! Agents and whole messages on a port's umad files.

use std::io::{self, Read};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use mad_codec::linux::{Registration, UmadHeader, UmadHeaderSize};
use mad_codec::{MadHeader, MadView, Oui};

use crate::sys::{self, Control, Fd};
use crate::{Address, Error, Port};

/// A port's umad files. This is the layer of libibumad: it leaves TIDs and statuses to the caller.
///
/// An agent with user RMPP sees each segment, and can run the protocol with [`mad_codec::rmpp`]:
///
/// ```no_run
/// use std::time::{Duration, Instant};
/// use mad_codec::linux::Registration;
/// use mad_codec::{Method, Protocol, rmpp};
/// use mad_umad::{Device, Patience, Port};
///
/// let mut device = Device::new(Port::find(None, None)?);
/// let registration = Registration::new(Protocol::OpenIbSysstat).with_methods([Method::Send]);
/// let agent = device.register(&registration.with_user_rmpp())?;
///
/// let (mut receiver, start) = (rmpp::Receiver::new(), Instant::now());
/// while receiver.outcome().is_none() {
///     let Some(segment) = device.receive(Duration::from_secs(60))? else { break };
///     receiver.handle(&segment.bytes);
///     while let Some(ack) = receiver.transmit(start.elapsed()) {
///         device.send(agent, &segment.peer, &ack, Patience::NONE)?;
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Device {
    port: Port,
    /// Each is opened with its first agent. Only a split adapter has two.
    files: Vec<UmadFile>,
}

/// What sends and receives the MADs of one class. It lasts until it is unregistered, or its
/// [`Device`] is dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Agent {
    file: usize,
    id: u32,
}

/// How long the kernel waits for a response, and how often it sends again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Patience {
    /// The wait after each send.
    pub timeout: Duration,
    /// The sends after the first.
    pub retries: u32,
}

impl Patience {
    /// For a MAD that nothing answers. The kernel drops a response that it is not waiting for.
    pub const NONE: Self = Self { timeout: Duration::ZERO, retries: 0 };
}

/// That of the diagnostic tools: a second, and three retries.
impl Default for Patience {
    fn default() -> Self {
        Self { timeout: Duration::from_secs(1), retries: 3 }
    }
}

/// A MAD that arrived, or a send that the kernel has given up.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Message {
    /// The agent that it is for.
    pub agent: Agent,
    /// Where it came from, or where the send went.
    pub peer: Address,
    /// The MAD. Under the kernel's RMPP it is the whole message.
    pub bytes: Vec<u8>,
    /// Whether this is a send that got no response, of which `bytes` may be only the base header.
    pub has_timed_out: bool,
}

impl Device {
    /// The device of a port, with no agent yet.
    pub fn new(port: Port) -> Self {
        Self { port, files: Vec::new() }
    }

    /// Its port.
    pub fn port(&self) -> &Port {
        &self.port
    }

    /// Registers an agent, as `umad_register2` does. Where the kernel lacks that ioctl the older one
    /// is used, which knows neither user RMPP nor P_Key indexes.
    ///
    /// RMPP's ACKs have their segment's method with the response bit inverted. So an agent that sends
    /// a long GetResp must take Get, even if it answers only Set.
    ///
    /// # Errors
    /// If the OUI does not suit the class, the file cannot be opened, or the kernel refuses the agent.
    pub fn register(&mut self, registration: &Registration) -> Result<Agent, Error> {
        let class = registration.mgmt_class;
        if class.is_vendor_with_oui() == (registration.oui == Oui(0)) {
            return Err(Error::Misuse(
                "the classes from 0x30 to 0x4f need an OUI, and no other has one",
            ));
        }
        let path = self.port.file_for(class)?;
        let file = match self.files.iter().position(|file| file.path == path) {
            Some(position) => position,
            None => {
                self.files.push(UmadFile::open(path.into())?);
                self.files.len() - 1
            }
        };
        let id = self.files[file].register(registration);
        Ok(Agent { file, id: id.map_err(|cause| Error::Register { class, cause })? })
    }

    /// Removes an agent, and with it the sends that it waits on.
    ///
    /// # Errors
    /// If the device has no such agent.
    pub fn unregister(&mut self, agent: Agent) -> Result<(), Error> {
        let file = self.file_of(agent)?;
        let outcome = file.fd.control(Control::Unregister(&mut agent.id.to_ne_bytes()));
        outcome.map_err(|cause| file.error(cause))
    }

    /// Sends a MAD or, under the kernel's RMPP, a whole message. The kernel replaces the upper half of
    /// a request's TID.
    ///
    /// # Errors
    /// If the kernel refuses it.
    pub fn send(
        &self,
        agent: Agent,
        to: &Address,
        mad: &[u8],
        patience: Patience,
    ) -> Result<(), Error> {
        let file = self.file_of(agent)?;
        if to.pkey_index != 0 && file.header_size() == UmadHeaderSize::Original {
            return Err(Error::Misuse("this kernel takes no P_Key index but 0"));
        }
        let header = UmadHeader {
            timeout_ms: patience.timeout.as_micros().div_ceil(1000).min(i32::MAX as u128) as u32,
            retries: patience.retries.min(i32::MAX as u32),
            ..to.header(agent.id, MadView::new(mad)?.class())
        };
        let written = file.fd.write(&header.encode(file.header_size(), mad));
        written.map(drop).map_err(|cause| file.error(cause))
    }

    /// The next message for any agent, or `None` if none comes within `timeout`. `Duration::MAX` is
    /// for ever.
    ///
    /// # Errors
    /// If a file fails, as when the adapter is removed.
    pub fn receive(&mut self, timeout: Duration) -> Result<Option<Message>, Error> {
        let start = Instant::now();
        loop {
            let left = timeout.saturating_sub(start.elapsed());
            let ready = sys::first_ready(self.files.iter().map(|file| &file.fd), left);
            if let Some(file) = ready.map_err(|cause| Error::file(&self.port.gsi_file, cause))? {
                let (header, bytes) = self.files[file].read()?;
                let (agent, peer) = (Agent { file, id: header.id }, Address::of(&header));
                return Ok(Some(Message { agent, peer, bytes, has_timed_out: header.status != 0 }));
            }
            if left.is_zero() {
                return Ok(None);
            }
        }
    }

    fn file_of(&self, agent: Agent) -> Result<&UmadFile, Error> {
        self.files.get(agent.file).ok_or(Error::Misuse("the agent is another device's"))
    }
}

#[derive(Debug)]
struct UmadFile {
    path: PathBuf,
    fd: Fd,
    /// The first registration settles it, by which ioctl it used.
    header_size: Option<UmadHeaderSize>,
    buffer: Vec<u8>,
}

impl UmadFile {
    fn open(path: PathBuf) -> Result<Self, Error> {
        let fd = Fd::open_device(&path).map_err(|cause| Error::file(&path, cause))?;
        // A read with no room for one whole packet fails, and does not say how much it needs.
        let len =
            UmadHeaderSize::WithPKeyIndex.bytes() + MadHeader::max_mad_len(MadHeader::OPA_VERSION);
        Ok(Self { path, fd, header_size: None, buffer: vec![0; len] })
    }

    fn register(&mut self, registration: &Registration) -> io::Result<u32> {
        let mut request = registration.encode_request();
        let (id, size) = match self.fd.control(Control::Register(&mut request)) {
            Ok(()) => {
                let id = Registration::decode_request(&request).map(|(id, _)| id);
                (id, UmadHeaderSize::WithPKeyIndex)
            }
            // ibsim accepts ENABLE_PKEY and still expects the short header, so that is not tried.
            Err(error) if matches!(error.raw_os_error(), Some(libc::ENOTTY | libc::EINVAL)) => {
                let mut request = registration.encode_old_request().ok_or(error)?;
                self.fd.control(Control::RegisterOld(&mut request))?;
                (Registration::agent_of_old_request(&request), UmadHeaderSize::Original)
            }
            Err(error) => return Err(error),
        };
        self.header_size.get_or_insert(size);
        id.map_err(io::Error::other)
    }

    fn read(&mut self) -> Result<(UmadHeader, Vec<u8>), Error> {
        let size = self.header_size();
        let mut read = (&self.fd).read(&mut self.buffer);
        if read.as_ref().is_err_and(|error| error.raw_os_error() == Some(libc::ENOSPC)) {
            // The kernel has kept the message, and put its length in the header.
            let (header, _) = UmadHeader::decode(size, &self.buffer)?;
            self.buffer.resize(self.buffer.len().max(header.length as usize), 0);
            read = (&self.fd).read(&mut self.buffer);
        }
        let len = read.map_err(|cause| self.error(cause))?;
        let (header, mad) = UmadHeader::decode(size, &self.buffer[..len])?;
        Ok((header, mad.into()))
    }

    fn header_size(&self) -> UmadHeaderSize {
        self.header_size.unwrap_or(UmadHeaderSize::Original)
    }

    fn error(&self, cause: io::Error) -> Error {
        Error::file(&self.path, cause)
    }
}
