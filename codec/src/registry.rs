//! Which attribute an ID stands for.

use crate::layout::{Kind, Table, is_spelled};
use crate::protocol::KNOWN;
use crate::{Definition, MadView, Protocol, header_tables, ib, opa};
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
    /// The attributes of [`ib`] and [`opa`].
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
            INDEX[position].get(usize::from(id)).copied().unwrap_or_else(|| search(position, id))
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
        let all = standard_lists(protocol).iter().copied().flatten().chain(self.added);
        all.filter(move |&attribute| {
            self.attribute(protocol, attribute.id).is_some_and(|own| core::ptr::eq(own, attribute))
        })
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

/// All of InfiniBand's definitions or all of Omni-Path's, in a list for each protocol.
const fn standard_lists(protocol: Protocol) -> &'static [&'static [Definition]] {
    if protocol.is_omni_path() { opa::DEFINITIONS } else { ib::DEFINITIONS }
}

/// The result of [`search`] for each known protocol and low ID.
static INDEX: [[Option<&Definition>; INDEXED_IDS]; KNOWN.len()] = {
    let mut index = [[None; INDEXED_IDS]; KNOWN.len()];
    let mut slot = 0;
    while slot < KNOWN.len() * INDEXED_IDS {
        let (position, id) = (slot / INDEXED_IDS, slot % INDEXED_IDS);
        index[position][id] = search(position, id as u16);
        slot += 1;
    }
    index
};

/// The attribute of protocol `KNOWN[position]` or, if it has none, the one that all classes have.
const fn search(position: usize, id: u16) -> Option<&'static Definition> {
    let (mut lists, mut common) = (standard_lists(KNOWN[position]), None);
    while let [list, later @ ..] = lists {
        match list[0].protocol {
            None => common = find(list, id),
            Some(owner) if owner.position().unwrap() == position => {
                if let Some(own) = find(list, id) {
                    return Some(own);
                }
            }
            Some(_) => {}
        }
        lists = later;
    }
    common
}

const fn find(mut list: &'static [Definition], id: u16) -> Option<&'static Definition> {
    while let [attribute, later @ ..] = list {
        if attribute.id == id {
            return Some(attribute);
        }
        list = later;
    }
    None
}

/// This reads the lists themselves, since a look-up gives only the first of two.
#[test]
fn no_protocol_has_an_id_twice() {
    for lists in [ib::DEFINITIONS, opa::DEFINITIONS] {
        let mut seen = Vec::new();
        for &Definition { protocol, id, name, .. } in lists.iter().copied().flatten() {
            assert!(!seen.contains(&(protocol, id)), "{name} repeats {id:#06x} in {protocol:?}");
            seen.push((protocol, id));
        }
    }
}
