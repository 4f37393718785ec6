//! One attribute: its ID and name, and how its layout lies in a MAD.

use crate::layout::{Item, Layout, Scope, Table, View};
use crate::{Protocol, Registry};
use core::marker::PhantomData;

/// ClassPortInfo, Notice and InformInfo, which every class has, are never records.
const LAST_COMMON_ID: u16 = 0x0003;

/// A layout that is the body of one attribute.
pub trait Attribute: Layout {
    /// The attribute ID.
    const ID: u16;

    /// The protocol, or `None` for an attribute of every class.
    const PROTOCOL: Option<Protocol>;
}

/// Tells the derive whether a layout is an [`Attribute`]. If it is, the inherent constant hides
/// that of [`NoAttribute`].
#[doc(hidden)]
pub struct Probe<L>(PhantomData<L>);

#[doc(hidden)]
impl<A: Attribute> Probe<A> {
    pub const DEFINITION: Option<&'static Definition> = Some(&Definition::of::<A>());
}

#[doc(hidden)]
pub trait NoAttribute {
    const DEFINITION: Option<&'static Definition> = None;
}

impl<L> NoAttribute for Probe<L> {}

/// What a [`Registry`] knows about one attribute.
#[derive(Debug)]
#[non_exhaustive]
pub struct Definition {
    /// The attribute ID.
    pub id: u16,
    /// Its protocol, or `None` if every class has it.
    pub protocol: Option<Protocol>,
    /// The specification's name for it.
    pub name: &'static str,
    /// The layout of its modifier, if that has a meaning.
    pub modifier: Option<&'static Table>,
    /// Whether it is known to have no body.
    pub is_empty: bool,
    /// Whether the data of a Get says what is wanted, and so is not stale.
    pub has_query: bool,
    table: Option<&'static Table>,
    request: Option<&'static Table>,
    variant: Option<Variant>,
    repeat: Repeat,
}

/// Another layout, and a test for the modifiers that call for it.
#[derive(Debug, Clone, Copy)]
struct Variant(&'static Table, fn(u32) -> bool);

#[derive(Debug, Clone, Copy)]
enum Repeat {
    Never,
    Records,
    /// The function gives the number of blocks for a modifier.
    Blocks(fn(u32) -> usize),
}

impl Definition {
    /// The attribute whose layout is `A`, under the name of that type.
    ///
    /// # Panics
    /// If no MAD can have its protocol, such as a `Vendor` whose class has no OUI.
    pub const fn of<A: Attribute>() -> Self {
        Self::new(A::ID, "", A::PROTOCOL).named(A::TABLE.title).with_layout::<A>()
    }

    /// The layout of a response's body, if it is known.
    #[inline]
    pub fn response_layout(&self) -> Option<&'static Table> {
        self.table
    }

    /// The layout of a request's body, if it is known. It is mostly that of the response.
    #[inline]
    pub fn request_layout(&self) -> Option<&'static Table> {
        self.request.or(self.table)
    }

    /// The layout that this modifier calls for, if it is not the usual one.
    #[inline]
    pub fn variant_layout(&self, modifier: u32) -> Option<&'static Table> {
        self.variant.filter(|Variant(_, applies)| applies(modifier)).map(|it| it.0)
    }

    /// The layout of a response, then any other that a request or a modifier calls for.
    pub fn layouts(&self) -> impl Iterator<Item = &'static Table> + use<> {
        self.table.into_iter().chain(self.request).chain(self.variant.map(|it| it.0))
    }

    /// Whether a MAD can hold several, as records or blocks.
    pub fn repeats(&self) -> bool {
        !matches!(self.repeat, Repeat::Never)
    }

    /// Whether it is a record of the SA or the PA.
    pub fn is_record(&self) -> bool {
        matches!(self.repeat, Repeat::Records)
    }

    /// How many blocks a MAD with this modifier has, if the attribute comes in blocks.
    pub(crate) fn block_count(&self, modifier: u32) -> Option<usize> {
        let Repeat::Blocks(count) = self.repeat else { return None };
        Some(count(modifier).max(1))
    }

    /// The scope of this attribute's fields.
    #[inline]
    pub fn scope(
        &'static self,
        registry: &'static Registry,
        protocol: Protocol,
        modifier: u32,
    ) -> Scope {
        // Numbers are read fastest from eight whole bytes.
        let block = self
            .modifier
            .and_then(|table| table.block_in(&(u64::from(modifier) << 32).to_be_bytes()));
        Scope {
            registry,
            protocol: Some(protocol),
            attribute: Some(self),
            modifier,
            block: block.unwrap_or(0),
            ..Scope::default()
        }
    }

    /// The attribute, or its blocks, in the bytes of `first`. An SA's table is placed by the caller.
    #[inline(always)]
    pub(crate) fn place<'a>(&self, first: View<'a>) -> Item<'a> {
        match self.repeat {
            Repeat::Never => Item::attribute(first),
            Repeat::Records => Item::attributes(first, 1, Some(first.room().len())),
            Repeat::Blocks(count) => Item::attributes(first, count(first.modifier()).max(1), None),
        }
    }

    pub(crate) const fn new(id: u16, name: &'static str, protocol: Option<Protocol>) -> Self {
        if let Some(protocol) = protocol {
            protocol.assert_is_real();
        }
        let repeat = match protocol {
            Some(protocol) if protocol.has_records() && id > LAST_COMMON_ID => Repeat::Records,
            _ => Repeat::Never,
        };
        let name = match name.as_bytes() {
            [b'O', b'p', b'a', ..] => name.split_at(3).1,
            _ => name,
        };
        Self {
            id,
            protocol,
            name,
            modifier: None,
            is_empty: false,
            has_query: false,
            table: None,
            request: None,
            variant: None,
            repeat,
        }
    }

    /// Gives it another name.
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Moves it to this protocol and ID. A private class thus gets an attribute of the standard's,
    /// such as ClassPortInfo, and one layout serves several IDs.
    ///
    /// # Panics
    /// As for [`of`](Self::of).
    pub const fn at(self, protocol: Protocol, id: u16) -> Self {
        let moved = Self::new(id, "", Some(protocol));
        let repeat = if let Repeat::Blocks(_) = self.repeat { self.repeat } else { moved.repeat };
        Self { id, protocol: moved.protocol, repeat, ..self }
    }

    pub(crate) const fn with_layout<L: Layout>(self) -> Self {
        Self { table: Some(L::TABLE), ..self }
    }

    pub(crate) const fn empty(self) -> Self {
        Self { is_empty: true, ..self }
    }

    /// Says that the data of a Get tells what is wanted, so that it is shown and not taken for stale.
    pub const fn query(self) -> Self {
        Self { has_query: true, ..self }
    }

    /// Gives it the layout `L` for each modifier to which that `applies`.
    pub const fn variant<L: Layout>(self, applies: fn(u32) -> bool) -> Self {
        Self { variant: Some(Variant(L::TABLE, applies)), ..self }
    }

    /// Gives its requests a layout of their own.
    pub const fn request<L: Layout>(self) -> Self {
        Self { request: Some(L::TABLE), ..self }
    }

    /// Gives its modifier a layout.
    ///
    /// # Panics
    /// Unless `L` has `#[layout(bytes = 4, name = "modifier")]`.
    pub const fn modifier<L: Layout>(self) -> Self {
        assert!(L::LEN == 4, "a modifier has 4 bytes");
        assert!(
            matches!(L::TABLE.name.as_bytes(), b"modifier"),
            "a modifier needs `name = \"modifier\"` in its `#[layout(...)]`"
        );
        Self { modifier: Some(L::TABLE), ..self }
    }

    /// Makes its layout repeat, each time padded to 8 bytes. `count` reads how often from the modifier.
    pub const fn blocks(self, count: fn(u32) -> usize) -> Self {
        Self { repeat: Repeat::Blocks(count), ..self }
    }
}

/// Defines `DEFINITIONS`, and makes each layout in it an [`Attribute`]. See `docs/layouts.md`.
macro_rules! registry {
    (any; $($lines:tt)*) => {
        registry!(@lines None; $($lines)*);
    };
    ($protocol:ident; $($lines:tt)*) => {
        registry!(@lines Some($crate::Protocol::$protocol); $($lines)*);
    };
    (@lines $protocol:expr; $($id:literal => $body:tt $(.$option:ident $(::<$layout:ty>)? ($($argument:expr)?))*;)*) => {
        pub(crate) static DEFINITIONS: &[$crate::Definition] = &[$({
            let definition = registry!(@new $protocol, $id, $body);
            $(let definition = registry!(@option definition, $option $(<$layout>)? ($($argument)?));)*
            definition
        }),*];
        $(registry!(@attribute $protocol, $id, $body);)*
    };
    (@new $protocol:expr, $id:literal, $name:literal) => {
        $crate::Definition::new($id, $name, $protocol)
    };
    (@new $protocol:expr, $id:literal, $layout:ident) => {
        $crate::Definition::new($id, stringify!($layout), $protocol).with_layout::<$layout>()
    };
    (@option $definition:ident, layout<$layout:ty>()) => {
        $definition.with_layout::<$layout>()
    };
    (@option $definition:ident, $option:ident $(<$layout:ty>)? ($($argument:expr)?)) => {
        $definition.$option $(::<$layout>)? ($($argument)?)
    };
    (@attribute $protocol:expr, $id:literal, $name:literal) => {};
    (@attribute $protocol:expr, $id:literal, $layout:ident) => {
        impl $crate::Attribute for $layout {
            const ID: u16 = $id;
            const PROTOCOL: Option<$crate::Protocol> = $protocol;
        }
    };
}
pub(crate) use registry;
