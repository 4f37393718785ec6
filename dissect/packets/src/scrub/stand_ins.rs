//! The stand-in for each kind of value. An address inside another gets the same one as on its own.

use super::permutation::{Domain, Secret};

const LINK_LOCAL_PREFIX: u64 = 0xfe80 << 48;
/// The first byte of a multicast GID or IPv6 address.
const MULTICAST: u8 = 0xff;
/// What comes before the IPv4 address in the lower half of `::ffff:10.0.0.1`.
const IPV4_MAPPED: u64 = 0xffff;
/// The middle of a GUID that is made from a MAC address, in which this bit is flipped.
const EUI_64_FILLER: u64 = 0xfffe;
const MAC_LOCAL_BIT: u64 = 0x02 << 40;
const MAC_GROUP_BIT: u64 = 0x01 << 40;
/// These say that a multicast GID has a P_Key next: IPoIB's for IPv4 and IPv6, and the SA's.
const SIGNATURES: [u128; 3] = [0x401b, 0x601b, 0xa01b];
const IPOIB_BROADCAST_GROUP: u128 = 0xffff_ffff;
/// The groups up to this one are the same everywhere, such as "all hosts".
const LAST_COMMON_GROUP: u128 = 0xff;

const TEXT_ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const TEXT_PREFIX: &[u8] = b"name-";
const TEXT_LETTERS: usize = 12;

pub(super) struct StandIns(Secret);

impl StandIns {
    pub fn new(secret: [u8; 16]) -> Self {
        Self(Secret::new(secret))
    }

    /// Tells segments apart without keeping them.
    pub fn digest(&self, segment: &[u8]) -> u64 {
        self.0.digest(Domain::Segment, &[segment])
    }

    /// Zero means that there is no key.
    pub fn key(&self, bits: usize, key: u128) -> u128 {
        self.0.permute(Domain::Key, bits, key, |key| (key != 0).then_some(()))
    }

    /// Also for the lower half of a GID or an IPv6 address.
    pub fn guid(&self, guid: u64) -> u64 {
        let is_ipv4 = |guid: u64| guid >> 32 == IPV4_MAPPED;
        let is_mac = |guid: u64| guid >> 24 & 0xffff == EUI_64_FILLER;
        if is_ipv4(guid) {
            return IPV4_MAPPED << 32 | u64::from(self.ipv4(guid as u32));
        }
        if is_mac(guid) {
            let mac = (guid >> 40 << 24 | guid & 0xff_ffff) ^ MAC_LOCAL_BIT;
            let mac = self.mac(mac) ^ MAC_LOCAL_BIT;
            return mac >> 24 << 40 | EUI_64_FILLER << 24 | mac & 0xff_ffff;
        }
        self.0.permute(Domain::Guid, 64, guid.into(), |guid| {
            let guid = guid as u64;
            (!matches!(guid, 0 | u64::MAX) && !is_ipv4(guid) && !is_mac(guid)).then_some(())
        }) as u64
    }

    /// A short ID is a port number or the like. A long one may be a GUID.
    pub fn service_id(&self, id: u64) -> u64 {
        if id >> 32 == 0 { id } else { self.guid(id) }
    }

    pub fn prefix(&self, prefix: u64) -> u64 {
        self.0.permute(Domain::Prefix, 64, prefix.into(), |prefix| {
            let is_multicast = (prefix >> 56) as u8 == MULTICAST;
            (!matches!(prefix as u64, 0 | LINK_LOCAL_PREFIX)).then_some(is_multicast)
        }) as u64
    }

    /// Also for an IPv6 address, which is a GID on RoCE.
    pub fn gid(&self, gid: u128) -> u128 {
        const LOOPBACK: u128 = 1;
        if gid == LOOPBACK {
            gid
        } else if (gid >> 120) as u8 == MULTICAST {
            self.multicast(gid)
        } else {
            u128::from(self.prefix((gid >> 64) as u64)) << 64 | u128::from(self.guid(gid as u64))
        }
    }

    /// Keeps the scope, and a known signature with its P_Key. The rest may hold an IP address.
    fn multicast(&self, mgid: u128) -> u128 {
        let is_signed = |mgid: u128| SIGNATURES.contains(&(mgid >> 96 & 0xffff));
        let bits = if is_signed(mgid) { 80 } else { 112 };
        let kept = mgid >> bits << bits;
        kept | self.0.permute(Domain::Group, bits, mgid ^ kept, |group| {
            let is_broadcast = is_signed(mgid) && group == IPOIB_BROADCAST_GROUP;
            (group > LAST_COMMON_GROUP && !is_broadcast).then_some(is_signed(kept | group))
        })
    }

    /// An IPv6 address, or an IPv4 address after 12 zero bytes.
    pub fn ip(&self, address: u128) -> u128 {
        match u32::try_from(address) {
            Ok(address) if address >> 24 != 0 => self.ipv4(address).into(),
            _ => self.gid(address),
        }
    }

    /// Unicast stays unicast, and likewise for loopback, multicast and the reserved ranges.
    pub fn ipv4(&self, address: u32) -> u32 {
        self.0.permute(Domain::Ipv4, 32, address.into(), |address| {
            match (address as u32).to_be_bytes() {
                [0, 0, 0, 0] | [127, 0, 0, 1] | [255, 255, 255, 255] => None,
                [0, ..] => Some("this network"),
                [127, ..] => Some("loopback"),
                [224..=239, ..] => Some("multicast"),
                [240..=255, ..] => Some("reserved"),
                _ => Some("unicast"),
            }
        }) as u32
    }

    /// Unicast stays unicast.
    pub fn mac(&self, mac: u64) -> u64 {
        self.0.permute(Domain::Mac, 48, mac.into(), |mac| {
            (!matches!(mac, 0 | 0xffff_ffff_ffff)).then_some(mac as u64 & MAC_GROUP_BIT)
        }) as u64
    }

    /// Writes the stand-in for the text before the first NUL into `field`, which is all zeros.
    pub fn text(&self, text: &[u8], field: &mut [u8]) {
        let Some(text @ [_, ..]) = text.split(|&byte| byte == 0).next() else { return };
        let digest = self.0.digest(Domain::Name, &[text]);
        let letters =
            (0..TEXT_LETTERS).map(|at| &TEXT_ALPHABET[(digest >> (5 * at)) as usize % 32]);
        let prefix = if field.len() > TEXT_PREFIX.len() + TEXT_LETTERS { TEXT_PREFIX } else { &[] };
        field.iter_mut().zip(prefix.iter().chain(letters)).for_each(|(to, from)| *to = *from);
    }
}

/// Writes what `replace` makes of a big-endian number of up to 16 bytes.
pub(super) fn replace(from: &[u8], to: &mut [u8], replace: impl FnOnce(u128) -> u128) {
    let number = from.iter().fold(0, |number, &byte| number << 8 | u128::from(byte));
    to.iter_mut().rev().zip(replace(number).to_le_bytes()).for_each(|(to, from)| *to = from);
}
