//! Valid values for fuzzers: each encodes, and decodes to itself. They are read from bytes that the
//! field tables make whole.

use crate::header::DirectedControl;
use crate::layout::derived::Place;
use crate::layout::{Kind, Layout, Table, View, Wire};
use crate::protocol::KNOWN;
use crate::{
    Bytes, Gid, IpAddress, MAD_LEN, Mad, MadHeader, Method, MgmtClass, Oui, PortMask, Protocol,
    Registry, RmppHeader, Route, ServiceKey, Text, VendorHeader,
};
use alloc::{vec, vec::Vec};
pub use arbitrary::{Arbitrary, Result, Unstructured};

/// The most bytes that the `Vec` at the end of a layout gets.
const MAX_TAIL_LEN: usize = 2048;

impl Table {
    /// The bytes of a whole layout of this kind, with any values.
    ///
    /// # Errors
    /// Never: input that has run out gives zeros.
    pub fn arbitrary_bytes(&'static self, input: &mut Unstructured<'_>) -> Result<Vec<u8>> {
        let room = if self.tail.is_some() { input.int_in_range(0..=MAX_TAIL_LEN)? } else { 0 };
        let mut bytes = vec![0; self.len + room];
        input.fill_buffer(&mut bytes)?;
        self.fit_counts(&mut bytes);
        bytes.resize(self.needed_for(&bytes), 0);
        Ok(bytes)
    }

    fn needed_for(&'static self, bytes: &[u8]) -> usize {
        View::at(self, bytes, 0).needed()
    }

    /// Halves the bytes of the counts in turn until the entries fit. A byte is part of a count if
    /// the layout has another size without it.
    fn fit_counts(&'static self, bytes: &mut [u8]) {
        let len = bytes.len();
        for at in (0..u8::BITS).flat_map(|_| 0..len) {
            let needed = self.needed_for(bytes);
            if needed <= len {
                return;
            }
            let own = core::mem::take(&mut bytes[at]);
            bytes[at] = if self.needed_for(bytes) == needed { own } else { own / 2 };
        }
        if self.needed_for(bytes) > len {
            bytes.fill(0);
        }
    }
}

/// A layout, or a value of a field's type.
pub fn value<T: Wire>(input: &mut Unstructured<'_>) -> Result<T> {
    let bytes = match T::KIND {
        Kind::Struct(table) => table.arbitrary_bytes(input)?,
        _ => (0..T::BITS / 8).map(|_| input.arbitrary()).collect::<Result<_>>()?,
    };
    Ok(T::read(&bytes, Place::new::<T>(0, T::BITS, false)))
}

macro_rules! byte_strings {
    ($($name:ident $(<$n:ident>)?),*) => {$(
        impl $(<const $n: usize>)? Arbitrary<'_> for $name $(<$n>)? {
            fn arbitrary(input: &mut Unstructured<'_>) -> Result<Self> {
                value(input)
            }
        }
    )*};
}
byte_strings!(Bytes<N>, Gid, IpAddress, PortMask<N>, Route<N>, ServiceKey, Text<N>);

/// Mostly a known one, and always one that a MAD can have.
impl Arbitrary<'_> for Protocol {
    fn arbitrary(input: &mut Unstructured<'_>) -> Result<Self> {
        Ok(match input.arbitrary()? {
            u8::MAX => {
                let (class, oui) = (input.arbitrary()?, Oui(input.int_in_range(0..=0xff_ffff)?));
                Self::of(MadHeader::IB_VERSION, class, oui)
            }
            index => KNOWN[usize::from(index) % KNOWN.len()],
        })
    }
}

/// As [`Registry::arbitrary_mad`] gives one.
impl Arbitrary<'_> for Mad {
    fn arbitrary(input: &mut Unstructured<'_>) -> Result<Self> {
        let protocol = input.arbitrary()?;
        Registry::STANDARD.arbitrary_mad(protocol, input)
    }
}

impl Registry {
    /// One packet of `protocol`. It mostly has one of this registry's attributes and a usual method.
    /// Its other fields have any values, so it encodes, but need not keep the protocol's rules.
    ///
    /// # Errors
    /// Never: input that has run out gives zeros.
    pub fn arbitrary_mad(
        &'static self,
        protocol: Protocol,
        input: &mut Unstructured<'_>,
    ) -> Result<Mad> {
        let ids = self.attributes(protocol).map(|attribute| attribute.id).collect::<Vec<_>>();
        let id = mostly(&ids, input)?;
        let method = mostly(&[Method::Get, Method::Set, Method::GetResp, Method::Send], input)?;
        let class = match protocol.class() {
            MgmtClass::Subn if input.arbitrary()? => MgmtClass::SubnDirected,
            class => class,
        };
        let max_len = MadHeader::max_mad_len(protocol.base_version());
        let mut bytes = vec![0; 8 * input.int_in_range(MAD_LEN / 8..=max_len / 8)?];
        input.fill_buffer(&mut bytes)?;
        _ = MadHeader::BASE_VERSION.write(&mut bytes, &protocol.base_version());
        _ = MadHeader::MGMT_CLASS.write(&mut bytes, &class);
        _ = MadHeader::CLASS_VERSION.write(&mut bytes, &protocol.class_version());
        _ = MadHeader::METHOD.write(&mut bytes, &method);
        _ = MadHeader::ATTR_ID.write(&mut bytes, &id);
        if let Some(oui) = protocol.oui() {
            _ = VendorHeader::OUI.write(&mut bytes[RmppHeader::PAYLOAD_OFFSET..], &oui);
        }
        if let Some(hops) = self.view(&bytes).hop_count() {
            _ = DirectedControl::HOP_COUNT
                .write(&mut bytes[DirectedControl::START..], &(hops % 64));
        }
        // Any RMPP header would make half of the MADs segments, which have no attribute.
        if self.view(&bytes).rmpp().is_some() {
            bytes[MadHeader::LEN..RmppHeader::PAYLOAD_OFFSET].fill(0);
        }
        let mad = self.view(&bytes);
        if let (Some(table), data) = (mad.layout(), mad.data_range()) {
            table.fit_counts(&mut bytes[data]);
        }
        Mad::decode(&bytes).map_err(|_| arbitrary::Error::IncorrectFormat)
    }
}

/// One of `usual` or, about once in 16 times, any value.
fn mostly<'a, T: Arbitrary<'a> + Copy>(usual: &[T], input: &mut Unstructured<'a>) -> Result<T> {
    if usual.is_empty() || input.arbitrary::<u8>()? >= 0xf0 {
        return input.arbitrary();
    }
    input.choose(usual).copied()
}
