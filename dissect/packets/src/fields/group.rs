//! Layers such as `frame` and `txn`, whose fields are computed rather than read through a layout.

use super::{Datum, Packet, Type};
use crate::Buffer;
use mad_codec::layout::{Format, Number};
use std::cell::Cell;
use std::ops::Range;

/// A layer of computed fields. The tree, JSON, filters and the field reference all follow from it.
pub struct Group {
    pub name: &'static str,
    pub doc: &'static str,
    /// Whether it is a list, whose entries each start with [`Fields::next_entry`].
    pub repeats: bool,
    pub fields: &'static [&'static Spec],
    /// Gives the fields that the packet has, each at most once an entry.
    pub emit: fn(&Packet, &mut Fields),
}

/// Declares a [`Group`] by its name, its `emit` function and its description, and then a [`Spec`]
/// for each of its fields. `as list` after the name makes it a list. A field is written as a
/// call of one of the constructors of `Spec`.
macro_rules! group {
    (
        $group:ident = $name:literal $(as $list:ident)?, $emit:expr, $doc:literal;
        $($spec:ident = $constructor:ident $arguments:tt;)*
    ) => {
        pub(crate) static $group: $crate::fields::Group = $crate::fields::Group {
            name: $name,
            doc: $doc,
            repeats: !stringify!($($list)?).is_empty(),
            fields: &[$(&$spec),*],
            emit: $emit,
        };
        $(static $spec: $crate::fields::Spec = $crate::fields::Spec::$constructor $arguments;)*
    };
}
pub(super) use group;

/// One field of a [`Group`]. It must be a `static`, since its address identifies it.
pub struct Spec {
    /// Empty for the one field of a layer that is a plain value.
    pub name: &'static str,
    pub doc: &'static str,
    pub ty: Type,
}

impl Spec {
    pub const fn new(name: &'static str, ty: Type, doc: &'static str) -> Self {
        Self { name, doc, ty }
    }

    /// A decimal number that JSON holds exactly.
    pub const fn count(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, Type::Number(&const { Number::decimal(53) }), doc)
    }

    /// 0 or 1.
    pub const fn flag(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, Type::Number(&const { Number::decimal(1) }), doc)
    }

    pub const fn text(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, Type::Text, doc)
    }

    pub const fn bytes(name: &'static str, doc: &'static str) -> Self {
        Self::new(name, Type::Bytes(Format::Hex), doc)
    }
}

/// Takes what a group emits.
pub trait Sink {
    fn next_entry(&mut self) {}

    /// Lets a group skip a field that is costly and not wanted.
    fn wants(&self, _spec: &'static Spec) -> bool {
        true
    }

    /// `bytes` is where the value lies in the frame, if it does.
    fn field(&mut self, spec: &'static Spec, value: Datum<'_>, bytes: Option<Range<usize>>);

    /// A field of the text that `write` appends. A sink that has a buffer can lend that.
    fn written(&mut self, spec: &'static Spec, write: &dyn Fn(&mut Buffer)) {
        thread_local!(static SCRATCH: Cell<Buffer<'static>> = Cell::default());
        let mut text = SCRATCH.take();
        text.clear();
        write(&mut text);
        self.field(spec, Datum::Text(text.as_str()), None);
        SCRATCH.set(text);
    }
}

/// What a group emits its fields to.
pub struct Fields<'a> {
    sink: &'a mut dyn Sink,
    /// If the sink takes just one field, no other is handed to it.
    only: Option<&'static Spec>,
    bytes: Option<Range<usize>>,
}

impl Group {
    #[inline]
    pub fn emit_to(&self, packet: &Packet, sink: &mut dyn Sink) {
        self.emit_only(None, packet, sink);
    }

    #[inline]
    pub fn emit_only(&self, only: Option<&'static Spec>, packet: &Packet, sink: &mut dyn Sink) {
        (self.emit)(packet, &mut Fields { sink, only, bytes: None });
    }
}

impl Fields<'_> {
    pub fn next_entry(&mut self) {
        self.sink.next_entry();
    }

    #[inline]
    pub fn wants(&self, spec: &'static Spec) -> bool {
        self.admits(spec) && self.sink.wants(spec)
    }

    #[inline(always)]
    fn admits(&self, spec: &'static Spec) -> bool {
        self.only.is_none_or(|only| std::ptr::eq(only, spec))
    }

    /// Says which bytes of the frame the next field lies in.
    pub fn at(&mut self, bytes: Range<usize>) -> &mut Self {
        self.bytes = Some(bytes);
        self
    }

    #[inline(always)]
    pub fn put(&mut self, spec: &'static Spec, value: Datum<'_>) {
        let bytes = self.bytes.take();
        if self.admits(spec) {
            self.sink.field(spec, value, bytes);
        }
    }

    #[inline(always)]
    pub fn number(&mut self, spec: &'static Spec, value: impl Into<u64>) {
        if let Type::Number(number) = spec.ty {
            self.put(spec, Datum::Number(number, value.into()));
        }
    }

    pub fn bytes(&mut self, spec: &'static Spec, value: &[u8]) {
        self.put(spec, Datum::Bytes(Format::Hex, value));
    }

    pub fn text(&mut self, spec: &'static Spec, value: &str) {
        self.put(spec, Datum::Text(value));
    }

    /// Text that `write` appends to a buffer, only if it is wanted.
    #[inline]
    pub fn written(&mut self, spec: &'static Spec, write: impl Fn(&mut Buffer)) {
        if self.wants(spec) {
            self.sink.written(spec, &write);
        }
    }
}
