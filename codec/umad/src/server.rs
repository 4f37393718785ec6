//! Answers requests.

use std::time::{Duration, Instant};

use mad_codec::linux::Registration;
use mad_codec::{Mad, Method, MgmtClass, Protocol, StatusCode};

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
///
/// That is all on hardware. ibsim hands requests only to the program that claims to be a port's subnet
/// manager, so there it takes two more lines before the loop:
///
/// ```no_run
/// # use mad_codec::{Method, Protocol};
/// # use mad_umad::{Port, Server};
/// # let server = Server::open(Port::find(None, None)?, Protocol::OpenIbPing, [Method::Get])?;
/// // Where the real manager used to run, the claim's trap comes back here. With no agent, ibsim crashes.
/// let _traps = Server::open(server.port().clone(), Protocol::Subn, [Method::Trap])?;
/// let _claim = server.port().claim_as_manager()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Server {
    device: Device,
    /// Those that are registered only for the sake of RMPP's ACKs.
    unserved: Vec<Method>,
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
    /// The ACKs of a long GetResp have the method Get. So in a class with RMPP, a server of Set alone
    /// registers for Get too, and refuses any real one.
    ///
    /// # Errors
    /// If the port's umad file cannot be used, or another agent already takes one of the methods.
    pub fn open(
        port: Port,
        protocol: Protocol,
        methods: impl IntoIterator<Item = Method>,
    ) -> Result<Self, Error> {
        let mut device = Device::new(port);
        let (blank, served) = (Mad::new(protocol, Method::Get, 0), Vec::from_iter(methods));
        blank.encode()?;
        // The kernel would answer such an ACK as an unknown request, and two kernels then never stop.
        let of_acks = served.iter().filter_map(|it| Some(it.response()?.flipped()));
        let unserved = Vec::from_iter(
            of_acks.filter(|it| blank.rmpp.is_some() && !it.is_response() && !served.contains(it)),
        );
        let registration = registration_for(&blank).with_methods([&served[..], &unserved].concat());
        device.register(&registration)?;
        if registration.mgmt_class == MgmtClass::Subn {
            device
                .register(&Registration { mgmt_class: MgmtClass::SubnDirected, ..registration })?;
        }
        Ok(Self { device, unserved })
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
                let request = Request { mad, from: message.peer, agent: message.agent };
                if !self.unserved.contains(&request.mad.header.method) {
                    return Ok(Some(request));
                }
                let refusal = request.mad.response().with_status(StatusCode::UnsupportedAttribute);
                self.reply(&request, &refusal)?;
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
