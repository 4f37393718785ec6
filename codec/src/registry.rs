//! Which attribute an ID stands for, and how its layout lies in a MAD.

use crate::layout::{Item, Layout, Scope, Table, View, is_spelled};
use crate::protocol::KNOWN;
use crate::{Protocol, ib, opa};

/// ClassPortInfo, Notice and InformInfo, which every class has, are never records.
const LAST_COMMON_ID: u16 = 0x0003;

/// Attributes with IDs below this are looked up by index.
const INDEXED_IDS: usize = 256;

/// A layout that is the body of one attribute.
pub trait Attribute: Layout {
    /// The attribute ID.
    const ID: u16;

    /// The protocol, or `None` for an attribute of every class.
    const PROTOCOL: Option<Protocol>;
}

/// An attribute that this crate knows.
///
/// ```
/// let attribute = mad_codec::Protocol::Subn.attribute(0x15).unwrap();
/// assert_eq!(attribute.name, "PortInfo");
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Definition {
    /// The attribute ID.
    pub id: u16,
    /// The specification's name for it.
    pub name: &'static str,
    /// The layout of its modifier, if that has a meaning.
    pub modifier: Option<&'static Table>,
    /// Whether it is known to have no body.
    pub is_empty: bool,
    table: Option<&'static Table>,
    request: Option<&'static Table>,
    repeat: Repeat,
}

#[derive(Debug, Clone, Copy)]
enum Repeat {
    Never,
    Records,
    /// The function takes the modifier.
    Blocks(fn(u32) -> usize),
}

impl Definition {
    /// The layout of a request's or a response's body, if it is public.
    #[inline]
    pub fn layout(&self, response: bool) -> Option<&'static Table> {
        self.request.filter(|_| !response).or(self.table)
    }

    /// Whether a MAD can hold several, as records or blocks.
    pub fn repeats(&self) -> bool {
        !matches!(self.repeat, Repeat::Never)
    }

    /// Whether it is a record of the SA or the PA.
    pub fn is_record(&self) -> bool {
        matches!(self.repeat, Repeat::Records)
    }

    /// The scope of this attribute's fields.
    #[inline]
    pub fn scope(&'static self, protocol: Protocol, modifier: u32) -> Scope {
        let block = self
            .modifier
            .and_then(|table| table.block_in(&(u64::from(modifier) << 32).to_be_bytes()));
        Scope {
            protocol: Some(protocol),
            attribute: Some(self),
            modifier,
            block: block.unwrap_or(0),
            ..Scope::default()
        }
    }

    /// The attribute as it fills the room of `first`, outside a table of records.
    #[inline]
    pub(crate) fn place<'a>(&self, first: View<'a>) -> Item<'a> {
        match self.repeat {
            Repeat::Never => Item::attribute(first),
            Repeat::Records => Item::attributes(first, 1, Some(first.room().len())),
            Repeat::Blocks(count) => Item::attributes(first, count(first.modifier()).max(1), None),
        }
    }

    pub(crate) const fn new(id: u16, name: &'static str, classes: Classes) -> Self {
        let repeat = match classes {
            Classes::One(protocol) if protocol.has_records() && id > LAST_COMMON_ID => {
                Repeat::Records
            }
            _ => Repeat::Never,
        };
        let name = match name.as_bytes() {
            [b'O', b'p', b'a', ..] => name.split_at(3).1,
            _ => name,
        };
        Self { id, name, modifier: None, is_empty: false, table: None, request: None, repeat }
    }

    pub(crate) const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(crate) const fn with_layout<L: Layout>(self) -> Self {
        Self { table: Some(L::TABLE), ..self }
    }

    pub(crate) const fn empty(self) -> Self {
        Self { is_empty: true, ..self }
    }

    pub(crate) const fn request<L: Layout>(self) -> Self {
        Self { request: Some(L::TABLE), ..self }
    }

    pub(crate) const fn modifier<L: Layout>(self) -> Self {
        assert!(L::LEN == 4, "a modifier has 4 bytes");
        Self { modifier: Some(L::TABLE), ..self }
    }

    pub(crate) const fn blocks(self, count: fn(u32) -> usize) -> Self {
        Self { repeat: Repeat::Blocks(count), ..self }
    }
}

/// The protocols that a registry serves.
#[derive(Clone, Copy)]
pub(crate) enum Classes {
    One(Protocol),
    InfiniBand,
    OmniPath,
}

impl Classes {
    pub(crate) const fn protocol(self) -> Option<Protocol> {
        if let Self::One(protocol) = self { Some(protocol) } else { None }
    }
}

pub(crate) struct Registry {
    pub classes: Classes,
    pub attributes: &'static [Definition],
}

impl Protocol {
    /// The attribute with this ID.
    #[inline]
    pub fn attribute(self, id: u16) -> Option<&'static Definition> {
        let position = self.position()?;
        INDEX[position].get(usize::from(id)).copied().unwrap_or_else(|| search(position, id))
    }

    /// The attribute with this name or layer name, whatever its case and underscores.
    pub fn attribute_named(self, name: &str) -> Option<&'static Definition> {
        self.attributes().find(|attribute| {
            let layer = attribute.table.map(|table| table.name);
            [attribute.name].into_iter().chain(layer).any(|own| is_spelled(own, name))
        })
    }

    /// Every attribute of this protocol, with those that all classes have.
    pub fn attributes(self) -> impl Iterator<Item = &'static Definition> {
        let all = self.registries().iter().flat_map(|registry| registry.attributes);
        all.filter(move |&attribute| {
            self.attribute(attribute.id).is_some_and(|own| core::ptr::eq(own, attribute))
        })
    }

    const fn registries(self) -> &'static [Registry] {
        if self.is_omni_path() { opa::REGISTRIES } else { ib::REGISTRIES }
    }
}

/// [`search`] for each known protocol and low ID. In a class of unknown origin no ID has a meaning,
/// not even the common ones.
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

/// A protocol's own attribute or, failing that, the common one.
const fn search(position: usize, id: u16) -> Option<&'static Definition> {
    let (mut registries, mut common) = (KNOWN[position].registries(), None);
    while let [registry, later @ ..] = registries {
        match registry.classes.protocol() {
            None if common.is_none() => common = registry.find(id),
            Some(owner) if owner.position().unwrap() == position => {
                if let Some(own) = registry.find(id) {
                    return Some(own);
                }
            }
            _ => {}
        }
        registries = later;
    }
    common
}

impl Registry {
    const fn find(&self, id: u16) -> Option<&'static Definition> {
        let mut attributes = self.attributes;
        while let [attribute, later @ ..] = attributes {
            if attribute.id == id {
                return Some(attribute);
            }
            attributes = later;
        }
        None
    }
}

/// Defines `REGISTRY`, and makes each layout in it an [`Attribute`]. See `docs/layouts.md`.
macro_rules! registry {
    (any $family:ident; $($lines:tt)*) => {
        registry!(@lines $crate::registry::Classes::$family; $($lines)*);
    };
    ($protocol:ident; $($lines:tt)*) => {
        registry!(@lines $crate::registry::Classes::One($crate::Protocol::$protocol); $($lines)*);
    };
    (@lines $classes:expr; $($id:literal => $body:tt $(.$option:ident $(::<$layout:ty>)? ($($argument:expr)?))*;)*) => {
        pub(crate) const REGISTRY: $crate::registry::Registry = {
            static ATTRIBUTES: &[$crate::Definition] = &[$({
                let definition = registry!(@new $classes, $id, $body);
                $(let definition = registry!(@option definition, $option $(<$layout>)? ($($argument)?));)*
                definition
            }),*];
            $crate::registry::Registry { classes: $classes, attributes: ATTRIBUTES }
        };
        $(registry!(@attribute $classes, $id, $body);)*
    };
    (@new $classes:expr, $id:literal, $name:literal) => {
        $crate::Definition::new($id, $name, $classes)
    };
    (@new $classes:expr, $id:literal, $layout:ident) => {
        $crate::Definition::new($id, stringify!($layout), $classes).with_layout::<$layout>()
    };
    (@option $definition:ident, layout<$layout:ty>()) => {
        $definition.with_layout::<$layout>()
    };
    (@option $definition:ident, $option:ident $(<$layout:ty>)? ($($argument:expr)?)) => {
        $definition.$option $(::<$layout>)? ($($argument)?)
    };
    (@attribute $classes:expr, $id:literal, $name:literal) => {};
    (@attribute $classes:expr, $id:literal, $layout:ident) => {
        impl $crate::Attribute for $layout {
            const ID: u16 = $id;
            const PROTOCOL: Option<$crate::Protocol> = $classes.protocol();
        }
    };
}
pub(crate) use registry;
