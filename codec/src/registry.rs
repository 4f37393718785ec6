//! Which attribute an ID stands for.

use crate::layout::{Kind, Table, is_spelled};
use crate::protocol::KNOWN;
use crate::{Definition, MadView, Protocol, header_tables, ib};
use alloc::vec::Vec;

/// Standard attributes with IDs below this are looked up by index.
const INDEXED_IDS: usize = 256;

/// The attributes that can be decoded: the standard ones, and any that a program adds. The
/// [derive](mad_codec_derive) shows how to add one. Calls that take no registry use the standard one.
///
/// ```
/// use mad_codec::{Protocol, Registry};
///
/// let attribute = Registry::STANDARD.attribute(Protocol::Subn, 0x15).unwrap();
/// assert_eq!(attribute.name, "PortInfo");
/// ```
#[derive(Debug)]
pub struct Registry {
    added: &'static [Definition],
}

impl Registry {
    /// The attributes of [`ib`] and [`opa`](crate::opa), as far as the crate's features have them.
    pub const STANDARD: &'static Self = &Self::standard_with(&[]);

    /// The standard attributes and `added`. An added one replaces any standard one, or later added
    /// one, that has its protocol and ID.
    pub const fn standard_with(added: &'static [Definition]) -> Self {
        Self { added }
    }

    /// A view of any bytes as a MAD with these attributes. It is [lenient](MadView::lenient), so
    /// [check its headers](MadView::check_headers) if the bytes may be too few.
    #[inline(always)]
    pub fn view<'a>(&'static self, bytes: &'a [u8]) -> MadView<'a> {
        MadView::with_registry(bytes, self)
    }

    /// The attribute with this ID.
    #[inline]
    pub fn attribute(&self, protocol: Protocol, id: u16) -> Option<&'static Definition> {
        let is_wanted = |added: &&Definition| {
            added.id == id && added.protocol.is_none_or(|own| own == protocol)
        };
        self.added.iter().find(is_wanted).or_else(|| {
            // In a class that the standard does not know, not even the common IDs have a meaning.
            let position = protocol.position()?;
            INDEX[position].get(usize::from(id)).copied().unwrap_or_else(|| search(protocol, id))
        })
    }

    /// The attribute with this name or layer name, whatever its case and underscores.
    pub fn attribute_named(&self, protocol: Protocol, name: &str) -> Option<&'static Definition> {
        self.attributes(protocol).find(|attribute| {
            let layer = attribute.response_layout().map(|table| table.name);
            [attribute.name].into_iter().chain(layer).any(|own| is_spelled(own, name))
        })
    }

    /// Every attribute of this protocol, with those that all classes have.
    pub fn attributes(&self, protocol: Protocol) -> impl Iterator<Item = &'static Definition> {
        lists(protocol).flatten().chain(self.added).filter(move |&attribute| {
            self.attribute(protocol, attribute.id).is_some_and(|own| core::ptr::eq(own, attribute))
        })
    }

    /// The attributes that a program added.
    pub fn added(&self) -> &'static [Definition] {
        self.added
    }

    /// Every attribute once, also a standard one that has been replaced.
    #[cfg(feature = "serde")]
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &'static Definition> + use<> {
        lists(Protocol::Subn).chain(lists(Protocol::OpaSubn)).flatten().chain(self.added)
    }

    /// The [known](Protocol::known) protocols, then the others that have added attributes.
    pub fn protocols(&self) -> Vec<Protocol> {
        let mut protocols = KNOWN.to_vec();
        for protocol in self.added.iter().filter_map(|added| added.protocol) {
            if !protocols.contains(&protocol) {
                protocols.push(protocol);
            }
        }
        protocols
    }

    /// The table of every header, attribute, modifier and form of private data, and of all
    /// that they embed or can hold.
    pub fn tables(&self) -> Vec<&'static Table> {
        let attributes = self.protocols().into_iter().flat_map(|it| self.attributes(it));
        let layouts = attributes.flat_map(|it| it.layouts().chain(it.modifier));
        self.tables_within(
            header_tables().chain(layouts).chain(crate::ib::cm::nvme::TABLES.iter().copied()),
        )
    }

    /// Each of `roots`, followed by the tables that it embeds or can hold. None comes twice.
    pub fn tables_within(
        &self,
        roots: impl IntoIterator<Item = &'static Table>,
    ) -> Vec<&'static Table> {
        let mut found = Vec::new();
        roots.into_iter().for_each(|table| self.collect_tables(table, &mut found));
        found
    }

    fn collect_tables(&self, table: &'static Table, found: &mut Vec<&'static Table>) {
        if found.contains(&table) {
            return;
        }
        found.push(table);
        for field in table.fields {
            if let Kind::Struct(embedded) = field.kind {
                self.collect_tables(embedded, found);
            }
            for (held, _) in field.choice.iter().flat_map(|choice| choice.candidates(self, table)) {
                self.collect_tables(held, found);
            }
        }
    }
}

impl Default for &'static Registry {
    #[inline]
    fn default() -> Self {
        Registry::STANDARD
    }
}

impl Protocol {
    /// The standard attribute with this ID.
    #[inline]
    pub fn attribute(self, id: u16) -> Option<&'static Definition> {
        Registry::STANDARD.attribute(self, id)
    }

    /// The standard attribute with this name or layer name, whatever its case and underscores.
    pub fn attribute_named(self, name: &str) -> Option<&'static Definition> {
        Registry::STANDARD.attribute_named(self, name)
    }

    /// Every standard attribute of this protocol, with those that all classes have.
    pub fn attributes(self) -> impl Iterator<Item = &'static Definition> {
        Registry::STANDARD.attributes(self)
    }
}

/// The definitions of a module such as [`ib`], in lists that each have one protocol.
type Family = &'static [&'static [Definition]];

const INFINIBAND: &[Family] = &[
    ib::DEFINITIONS,
    #[cfg(feature = "vendor")]
    ib::nvidia::DEFINITIONS,
];

const OMNI_PATH: &[Family] = &[
    #[cfg(feature = "omni-path")]
    crate::opa::DEFINITIONS,
];

const fn families(protocol: Protocol) -> &'static [Family] {
    if protocol.is_omni_path() { OMNI_PATH } else { INFINIBAND }
}

/// All of InfiniBand's lists, or all of Omni-Path's.
fn lists(protocol: Protocol) -> impl Iterator<Item = &'static [Definition]> {
    families(protocol).iter().copied().flatten().copied()
}

/// The attribute of each known protocol and low ID or, if it has none, the one that all classes have.
static INDEX: [[Option<&Definition>; INDEXED_IDS]; KNOWN.len()] = {
    let (mut index, mut position) = ([[None; INDEXED_IDS]; KNOWN.len()], 0);
    while position < KNOWN.len() {
        let mut rest = families(KNOWN[position]);
        while let [family, later @ ..] = rest {
            add_to_row(&mut index[position], position, family);
            rest = later;
        }
        position += 1;
    }
    index
};

const fn add_to_row(row: &mut [Option<&'static Definition>], position: usize, mut family: Family) {
    while let [list, later @ ..] = family {
        let mut rest = match list[0].protocol {
            Some(owner) if owner.position().unwrap() != position => &[],
            _ => *list,
        };
        while let [attribute, later @ ..] = rest {
            let id = attribute.id as usize;
            if id < INDEXED_IDS && (attribute.protocol.is_some() || row[id].is_none()) {
                row[id] = Some(attribute);
            }
            rest = later;
        }
        family = later;
    }
}

/// Finds an attribute whose ID is too high for the index. Those of all classes have low ones.
fn search(protocol: Protocol, id: u16) -> Option<&'static Definition> {
    let mut own = lists(protocol).filter(|list| list[0].protocol == Some(protocol));
    own.find_map(|list| list.iter().find(|attribute| attribute.id == id))
}

/// This reads the lists themselves, since a look-up gives only the first of two.
#[test]
fn no_protocol_has_an_id_twice() {
    for lists in [Protocol::Subn, Protocol::OpaSubn].map(lists) {
        let mut seen = Vec::new();
        for &Definition { protocol, id, name, .. } in lists.flatten() {
            assert!(!seen.contains(&(protocol, id)), "{name} repeats {id:#06x} in {protocol:?}");
            seen.push((protocol, id));
        }
    }
}
