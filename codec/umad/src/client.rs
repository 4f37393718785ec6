//! Typed requests.

use std::time::{SystemTime, UNIX_EPOCH};

use mad_codec::linux::Registration;
use mad_codec::{Attribute, Key, Lid, Mad, Method, Protocol, Query};

use crate::{Address, Agent, Batch, Device, Error, Patience, Port, Target};

/// How a [`Client`] asks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The timeout and the retries of each request. If the kernel says nothing even then, the request
    /// is given up a second later. ibsim reports most losses at once, and never sends again.
    pub patience: Patience,
    /// The most requests that a [`Batch`] has in flight. The default is OpenSM's, 4, because switches
    /// drop subnet management packets that they have no room for.
    pub max_in_flight: usize,
    /// The key for every SMP, in place of any that it has.
    pub m_key: Option<Key>,
}

impl Default for Options {
    fn default() -> Self {
        Self { patience: Patience::default(), max_in_flight: 4, m_key: None }
    }
}

/// Sends requests of any class from one port, and waits for their responses.
///
/// It registers its agents, gives each request a TID, and checks each response's status. So a busy or
/// a redirecting response is an [`Error::Status`] too. The [crate's page](crate) has an example.
#[derive(Debug)]
pub struct Client {
    /// These can be changed at any time.
    pub options: Options,
    pub(crate) device: Device,
    agents: Vec<(Registration, Agent)>,
    last_tid: u32,
}

/// A request that is ready to be sent.
pub(crate) struct Prepared {
    pub agent: Agent,
    pub peer: Address,
    pub tid: u32,
    pub bytes: Vec<u8>,
}

impl Client {
    /// A client on `port`, with the default [`Options`].
    ///
    /// # Errors
    /// If the port's umad file cannot be used.
    pub fn open(port: Port) -> Result<Self, Error> {
        // Two runs should not use the same TIDs, or a capture of both would show retries.
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let last_tid = now.as_micros() as u32;
        let device = Device::new(port);
        let mut client = Self { options: Options::default(), device, agents: Vec::new(), last_tid };
        // So that a lack of permission shows here, and not as the failure of a request.
        client.agent(Registration::new(Protocol::Perf))?;
        Ok(client)
    }

    /// Its port.
    pub fn port(&self) -> &Port {
        self.device.port()
    }

    /// Gets an attribute. `modifier` is mostly a port's number, a block's or 0.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask).
    pub fn get<A: Attribute>(
        &mut self,
        target: impl Into<Target>,
        modifier: u32,
    ) -> Result<A, Error> {
        Ok(self.ask(target, Mad::get::<A>().with_modifier(modifier))?.attribute()?)
    }

    /// Sends any request, and returns its response. A long one comes whole.
    ///
    /// # Errors
    /// If the request cannot be sent, gets no response, or the response's status is not 0.
    pub fn ask(&mut self, target: impl Into<Target>, request: Mad) -> Result<Mad, Error> {
        let mut batch = self.batch();
        batch.push(target, request, ());
        batch.next_answer().expect("each request of a batch has an answer").1
    }

    /// All the SA's records that match `query`.
    ///
    /// # Errors
    /// As for [`ask`](Self::ask), or if the port knows of no manager.
    pub fn table<R: Attribute>(&mut self, query: Query<R>) -> Result<Vec<R>, Error> {
        Ok(self.ask(self.port().manager()?, query.request(Method::GetTable)?)?.records()?)
    }

    /// Starts a batch, which has several requests in flight. Each has a tag of type `T`.
    pub fn batch<T>(&mut self) -> Batch<'_, T> {
        Batch::new(self)
    }

    pub(crate) fn prepare(&mut self, target: Target, mut request: Mad) -> Result<Prepared, Error> {
        if request.header.method.is_response() || self.options.patience.timeout.is_zero() {
            return Err(Error::Misuse(
                "a client sends only requests, and needs a timeout for them",
            ));
        }
        let is_smp = request.header.mgmt_class.is_subnet_management();
        if let Some(key) = self.options.m_key.filter(|_| is_smp) {
            request = request.with_key(key);
        }
        let peer = match target {
            Target::Address(address) => address,
            Target::Route(route) if is_smp => {
                request = request.along(route);
                Lid::PERMISSIVE.into()
            }
            Target::Route(_) => {
                return Err(Error::Misuse("only subnet management has directed routes"));
            }
        };
        let tid = self.last_tid.wrapping_add(1);
        self.last_tid = tid;
        let agent = self.agent(registration_for(&request))?;
        Ok(Prepared { agent, peer, tid, bytes: request.with_tid(tid.into()).encode()? })
    }

    fn agent(&mut self, registration: Registration) -> Result<Agent, Error> {
        if let Some(&(_, agent)) = self.agents.iter().find(|(own, _)| *own == registration) {
            return Ok(agent);
        }
        let agent = self.device.register(&registration)?;
        self.agents.push((registration, agent));
        Ok(agent)
    }
}

/// An agent for the class of `mad`, with the kernel's RMPP if the class has RMPP.
pub(crate) fn registration_for(mad: &Mad) -> Registration {
    // Directed routes are a class of their own, in the same protocol.
    let (mgmt_class, class_version) = (mad.header.mgmt_class, mad.header.class_version);
    let plain = Registration { mgmt_class, class_version, ..Registration::new(mad.protocol()) };
    if mad.rmpp.is_some() { plain.with_kernel_rmpp() } else { plain }
}
