//! Answers requests.

use std::time::{Duration, Instant};

use mad_codec::linux::Registration;
use mad_codec::{Mad, Method, MgmtClass, Protocol};

use crate::client::registration_for;
use crate::{Address, Agent, Device, Error, Patience, Port};

/// Takes the requests of one protocol that come to a port. The kernel splits and joins long messages.
///
/// ```no_run
/// use std::time::Duration;
/// use mad_codec::{Method, Protocol};
/// use mad_umad::{Port, Server};
///
/// let mut server = Server::open(Port::find(None, None)?, Protocol::OpenIbPing, [Method::Get])?;
/// while let Some(request) = server.receive(Duration::MAX)? {
///     server.reply(&request, &request.mad.response().with_data(*b"here")?)?;
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Server {
    device: Device,
}

/// A MAD that came unasked.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Request {
    /// The MAD, or the whole of a long message.
    pub mad: Mad,
    /// Its sender.
    pub from: Address,
    agent: Agent,
}

impl Server {
    /// A server of these methods.
    ///
    /// # Errors
    /// If the port's umad file cannot be used, or another agent already takes one of the methods.
    pub fn open(
        port: Port,
        protocol: Protocol,
        methods: impl IntoIterator<Item = Method>,
    ) -> Result<Self, Error> {
        let mut device = Device::new(port);
        let request = Mad::new(protocol, Method::Get, 0);
        request.encode()?;
        let registration = registration_for(&request).with_methods(methods);
        device.register(&registration)?;
        if registration.mgmt_class == MgmtClass::Subn {
            device
                .register(&Registration { mgmt_class: MgmtClass::SubnDirected, ..registration })?;
        }
        Ok(Self { device })
    }

    /// Its port.
    pub fn port(&self) -> &Port {
        self.device.port()
    }

    /// The next request, or `None` if none comes within `timeout`. `Duration::MAX` is for ever. A
    /// packet that ends within its headers is passed over.
    ///
    /// # Errors
    /// If the umad file fails.
    pub fn receive(&mut self, timeout: Duration) -> Result<Option<Request>, Error> {
        let start = Instant::now();
        while let Some(message) = self.device.receive(timeout.saturating_sub(start.elapsed()))? {
            // A long response comes back as a timeout if its receiver never acknowledged it.
            if let (false, Ok(mad)) = (message.has_timed_out, Mad::decode(&message.bytes)) {
                return Ok(Some(Request { mad, from: message.peer, agent: message.agent }));
            }
        }
        Ok(None)
    }

    /// Sends `response`, which [`Mad::response`] starts, to the sender of `request`.
    ///
    /// # Errors
    /// If it does not encode, or the kernel refuses it.
    pub fn reply(&self, request: &Request, response: &Mad) -> Result<(), Error> {
        // With no timeout the kernel still waits for each ACK of a long message, and uses the retries.
        let patience = Patience { timeout: Duration::ZERO, ..Patience::default() };
        self.device.send(request.agent, &request.from, &response.encode()?, patience)
    }
}
