//! Field types that are strings of bytes. deku reads a `[u8; N]` byte by byte, and these at once.

use crate::ParseError;
use crate::layout::derived::{Place, Visitor, visit_all};
use crate::layout::{Format, Kind, Value, Wire, ip_bytes, until_nul};
use alloc::string::String;
use core::net::{IpAddr, Ipv6Addr};
use core::{fmt, str::FromStr};
use deku::no_std_io::{Read, Seek, Write};
use deku::{DekuError, DekuReader, DekuWriter, ctx::Order, reader::Reader, writer::Writer};

macro_rules! byte_string {
    ($(#[$meta:meta])* $name:ident $(<$n:ident>)? [$len:expr]: $format:ident, shows $shown:expr) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name $(<const $n: usize>)? (pub [u8; $len]);

        impl $(<const $n: usize>)? Wire for $name $(<$n>)? {
            const KIND: Kind = Kind::Bytes(Format::$format);
            const BITS: usize = 8 * $len;

            #[inline]
            fn read(bytes: &[u8], at: Place) -> Self {
                let bytes = at.start_of(bytes);
                Self(bytes.first_chunk().copied().unwrap_or_else(|| padded(bytes, 0)))
            }

            #[inline]
            fn write(&self, bytes: &mut [u8], at: Place) -> bool {
                at.start_of_mut(bytes).first_chunk_mut().map(|field| *field = self.0).is_some()
            }

            fn visit(&mut self, _: usize, visit: &mut Visitor<'_>) {
                visit_all(&mut self.0, 8, visit);
            }
        }

        impl<C $(, const $n: usize)?> DekuReader<'_, C> for $name $(<$n>)? {
            fn from_reader_with_ctx<R: Read + Seek>(reader: &mut Reader<R>, _: C) -> Result<Self, DekuError> {
                let mut bytes = [0; $len];
                reader.read_bytes_const_into(&mut bytes, Order::Msb0)?;
                Ok(Self(bytes))
            }
        }

        impl<C $(, const $n: usize)?> DekuWriter<C> for $name $(<$n>)? {
            fn to_writer<W: Write + Seek>(&self, writer: &mut Writer<W>, _: C) -> Result<(), DekuError> {
                writer.write_bytes(&self.0)
            }
        }

        impl $(<const $n: usize>)? Default for $name $(<$n>)? {
            fn default() -> Self {
                Self([0; $len])
            }
        }

        impl $(<const $n: usize>)? AsRef<[u8]> for $name $(<$n>)? {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        impl $(<const $n: usize>)? fmt::Display for $name $(<$n>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let mut text = String::new();
                Format::$format.write($shown(&self.0[..]), &mut text)?;
                f.pad(&text)
            }
        }

        impl $(<const $n: usize>)? fmt::Debug for $name $(<$n>)? {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let value = Value::Bytes(Format::$format, $shown(&self.0[..]));
                match Format::$format {
                    Format::Hex => write!(f, "{}(\"{self}\")", stringify!($name)),
                    _ => f.debug_tuple(stringify!($name)).field(&value).finish(),
                }
            }
        }

        impl $(<const $n: usize>)? FromStr for $name $(<$n>)? {
            type Err = ParseError;

            fn from_str(text: &str) -> Result<Self, ParseError> {
                parse(Format::$format, text).map(Self)
            }
        }
    };
}

byte_string! {
    /// Opaque bytes.
    Bytes<N>[N]: Hex, shows core::convert::identity
}

byte_string! {
    /// The key that guards a service's name. `Debug` hides it, and `Display` does not.
    ServiceKey[16]: Key, shows core::convert::identity
}

byte_string! {
    /// UTF-8 text that is padded with NULs, or fills the field. It may hold control characters.
    Text<N>[N]: Text, shows until_nul
}

byte_string! {
    /// The ports along a directed route. Entry 0 is not used.
    ///
    /// ```
    /// let route: mad_codec::Route<64> = "0,1,5".parse()?;
    /// assert_eq!(route.ports(), [1, 5]);
    /// # Ok::<(), mad_codec::ParseError>(())
    /// ```
    Route<N>[N]: Route, shows until_last_hop
}

byte_string! {
    /// One big-endian number with a bit for each port, so port 0 is in the last byte.
    PortMask<N>[N]: PortMask, shows core::convert::identity
}

byte_string! {
    /// A global identifier: a subnet prefix and a port's GUID or, on RoCEv2, an IP address.
    Gid[16]: Gid, shows core::convert::identity
}

byte_string! {
    /// An IPv6 address, or an IPv4 address in the last four bytes.
    IpAddress[16]: Ip, shows core::convert::identity
}

fn padded<const N: usize>(bytes: &[u8], start: usize) -> [u8; N] {
    let mut field = [0; N];
    field.iter_mut().skip(start).zip(bytes).for_each(|(to, from)| *to = *from);
    field
}

fn parse<const N: usize>(format: Format, text: &str) -> Result<[u8; N], ParseError> {
    let bytes = format.parse(text)?;
    let spare =
        N.checked_sub(bytes.len()).ok_or(ParseError::TooLong { len: bytes.len(), max: N })?;
    match format {
        Format::PortMask => Ok(padded(&bytes, spare)),
        // Entry 0 is not a hop, so `1,5` would silently go elsewhere.
        Format::Route if bytes.first() != Some(&0) => {
            Err(ParseError::Expected("a route that starts with 0, such as 0,1,5"))
        }
        // The zeros after the last hop are not hops either.
        Format::Route if bytes.len() > 1 && bytes.last() == Some(&0) => {
            Err(ParseError::Expected("a route whose last port is not 0"))
        }
        _ => Ok(padded(&bytes, 0)),
    }
}

fn until_last_hop(route: &[u8]) -> &[u8] {
    let last = route.iter().rposition(|&port| port != 0).unwrap_or(0);
    route.get(..=last).unwrap_or_default()
}

impl<const N: usize> Route<N> {
    /// The port by which each hop leaves, up to the last that is not 0.
    pub fn ports(&self) -> &[u8] {
        until_last_hop(&self.0).get(1..).unwrap_or_default()
    }

    /// The route that leaves by these ports, or `None` if they are too many or the last is 0.
    pub fn through(ports: &[u8]) -> Option<Self> {
        (ports.len() < N && ports.last() != Some(&0)).then(|| Self(padded(ports, 1)))
    }

    /// The route that goes one hop further, by `port`, or `None` if it is full or the port is 0.
    ///
    /// ```
    /// let route: mad_codec::Route<3> = "0,1".parse()?;
    /// assert_eq!(route.then(5), "0,1,5".parse().ok());
    /// assert_eq!(route.then(0), None);
    /// assert_eq!(route.then(5).and_then(|full| full.then(2)), None);
    /// # Ok::<(), mad_codec::ParseError>(())
    /// ```
    #[must_use]
    pub fn then(mut self, port: u8) -> Option<Self> {
        let next = self.ports().len() + 1;
        *self.0.get_mut(next).filter(|_| port != 0)? = port;
        Some(self)
    }
}

impl<const N: usize> PortMask<N> {
    /// The mask of these ports, or `None` if one has no bit in it.
    ///
    /// ```
    /// let mask = mad_codec::PortMask::<32>::from_ports([1, 9]).unwrap();
    /// assert_eq!(mask.to_string(), "0x0202");
    /// ```
    pub fn from_ports(ports: impl IntoIterator<Item = usize>) -> Option<Self> {
        ports.into_iter().try_fold(Self::default(), |mut mask, port| {
            *mask.0.iter_mut().nth_back(port / 8)? |= 1 << (port % 8);
            Some(mask)
        })
    }

    /// Whether the bit of `port` is set.
    pub fn contains(&self, port: usize) -> bool {
        self.0.iter().nth_back(port / 8).is_some_and(|byte| byte >> (port % 8) & 1 != 0)
    }

    /// The ports whose bit is set, in rising order.
    pub fn ports(&self) -> impl Iterator<Item = usize> {
        ports_of_mask(&self.0)
    }

    /// How many bits are set.
    pub fn count_ones(&self) -> u32 {
        self.0.iter().map(|byte| byte.count_ones()).sum()
    }
}

/// [`PortMask::ports`] for a mask of any length, such as a view gives.
pub fn ports_of_mask(mask: &[u8]) -> impl Iterator<Item = usize> {
    let used = mask.iter().rev().enumerate().filter(|&(_, &byte)| byte != 0);
    used.flat_map(|(index, byte)| {
        (0..8).filter(move |bit| byte >> bit & 1 != 0).map(move |bit| 8 * index + bit)
    })
}

impl Gid {
    /// The GID of a port in a subnet.
    pub const fn new(prefix: u64, guid: crate::Guid) -> Self {
        Self(((prefix as u128) << 64 | guid.0 as u128).to_be_bytes())
    }

    /// The subnet prefix, which is the upper half.
    pub const fn prefix(self) -> u64 {
        (u128::from_be_bytes(self.0) >> 64) as u64
    }

    /// The port's GUID, which is the lower half.
    pub const fn guid(self) -> crate::Guid {
        crate::Guid(u128::from_be_bytes(self.0) as u64)
    }
}

impl From<Ipv6Addr> for Gid {
    fn from(address: Ipv6Addr) -> Self {
        Self(address.octets())
    }
}

impl From<Gid> for Ipv6Addr {
    fn from(gid: Gid) -> Self {
        gid.0.into()
    }
}

impl From<IpAddr> for IpAddress {
    fn from(address: IpAddr) -> Self {
        Self(ip_bytes(address))
    }
}
