//! Service IDs, and the IP ports that the RDMA connection manager keeps in them.

use core::fmt;

use crate::declare::*;

number! {
    /// Names a service on a port, as a TCP port does on a host.
    pub struct ServiceId(u64): Hex, means(port_in_words), sensitive(ServiceId);
}

impl ServiceId {
    /// The ID under which the RDMA connection manager listens on `port`.
    pub fn from_port(space: PortSpace, port: u16) -> Self {
        Self(u64::from(u16::from(space)) << 16 | u64::from(port))
    }

    /// The port space and port, if this ID is one of the RDMA connection manager's.
    pub fn port(self) -> Option<(PortSpace, u16)> {
        match u16::try_from(self.0 >> 16).ok()?.into() {
            PortSpace::Other(_) => None,
            space => Some((space, self.0 as u16)),
        }
    }
}

fn port_in_words(id: u64, out: &mut dyn fmt::Write) -> fmt::Result {
    match ServiceId(id).port() {
        Some((space, port)) => write!(out, "{space} port {port}"),
        None => Ok(()),
    }
}

codes! {
    /// A range of service IDs in which the RDMA connection manager numbers its ports.
    pub enum PortSpace: u16 {
        /// Datagrams that interoperate with IP over InfiniBand.
        Ipoib = 0x0002 => "IPoIB",
        /// Reliable connections.
        Tcp = 0x0106 => "TCP",
        /// Unreliable datagrams.
        Udp = 0x0111 => "UDP",
        /// Any InfiniBand transport.
        Ib = 0x013f => "IB",
    }
}
