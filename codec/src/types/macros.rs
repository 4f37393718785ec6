//! Declares integer field types. Each is read and written through its raw integer, so a wire value
//! has exactly one representation.

use crate::layout::{Meaning, Number, Scope};
use core::cmp::Ordering;
use core::fmt::{self, Write};

/// A code that has no variant in its enum. Only `From` and decoding make one, so it never equals a
/// code that has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unassigned<T>(pub(crate) T);

impl<T> Unassigned<T> {
    #[doc(hidden)]
    pub const fn unchecked(code: T) -> Self {
        Self(code)
    }

    /// The code.
    pub fn get(self) -> T {
        self.0
    }
}

impl<T: fmt::Display> fmt::Display for Unassigned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Writes the meaning of a value or, if it has none, its digits.
pub fn write_named(number: &Number, value: u64, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut text = alloc::string::String::new();
    match (number.name(value), number.meaning) {
        (Some(name), _) => return f.pad(name),
        (None, Meaning::Flags(_)) if value != 0 => {
            number.explain(value, &Scope::default(), &mut text)?
        }
        _ => number.digits(value, &mut text)?,
    }
    // The code 40 has no name, and must not pass for 40 Gb/s.
    if matches!(number.meaning, Meaning::Names(_)) && number.parse_printed(&text) != Ok(value) {
        text.clear();
        write!(text, "{value:#x}")?;
    }
    f.pad(&text)
}

/// Orders codes by their amounts if their names are amounts, and otherwise by their numbers.
pub fn compare_codes(number: &Number, one: u64, other: u64) -> Ordering {
    (number.amount(one), one).cmp(&(number.amount(other), other))
}

/// Each bit that is set, the lowest first.
pub fn bits_of(value: u64) -> impl Iterator<Item = u64> {
    (0..u64::BITS - value.leading_zeros()).map(|bit| 1 << bit).filter(move |bit| value & bit != 0)
}

/// What all integer types share, given `From` in both directions.
#[doc(hidden)]
#[macro_export]
macro_rules! __numeric {
    ($name:ident: $raw:ty = $number:expr) => {
        const _: () = {
            use $crate::layout::derived::deku::no_std_io::{Read, Seek, Write};
            use $crate::layout::derived::{Numeric, deku};

            impl Numeric for $name {
                const NUMBER: $crate::layout::Number = $number;

                #[inline]
                fn from_raw(raw: u64) -> Self {
                    <$raw>::from_raw(raw).into()
                }

                #[inline]
                fn to_raw(self) -> u64 {
                    <$raw>::from(self).to_raw()
                }
            }

            impl<'a, C> deku::DekuReader<'a, C> for $name
            where
                $raw: deku::DekuReader<'a, C>,
            {
                fn from_reader_with_ctx<R: Read + Seek>(
                    reader: &mut deku::reader::Reader<R>,
                    ctx: C,
                ) -> core::result::Result<Self, deku::DekuError> {
                    <$raw>::from_reader_with_ctx(reader, ctx).map(Self::from)
                }
            }

            impl<C> deku::DekuWriter<C> for $name
            where
                $raw: deku::DekuWriter<C>,
            {
                fn to_writer<W: Write + Seek>(
                    &self,
                    writer: &mut deku::writer::Writer<W>,
                    ctx: C,
                ) -> core::result::Result<(), deku::DekuError> {
                    <$raw>::from(*self).to_writer(writer, ctx)
                }
            }

            impl Default for $name {
                fn default() -> Self {
                    Self::from_raw(0)
                }
            }

            impl core::fmt::Display for $name {
                fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                    $crate::layout::derived::write_named(&Self::NUMBER, self.to_raw(), f)
                }
            }

            impl core::str::FromStr for $name {
                type Err = $crate::ParseError;

                fn from_str(text: &str) -> core::result::Result<Self, $crate::ParseError> {
                    Self::NUMBER.parse_printed(text).map(Self::from_raw)
                }
            }

    $crate::impl_serde!(@number $name);
            $crate::impl_arbitrary!($name);
        };
    };
}

/// Declares a field type that is a number, shown in `Decimal` or `Hex`. After that may come
/// `means(words)`, with a function that explains a value, and `sensitive(Key)`, with a
/// [`Sensitivity`](crate::layout::Sensitivity).
///
/// ```
/// mad_codec::number! {
///     /// Time in units of 256 ns.
///     pub struct Ticks(u16): Decimal, means(|ticks, out| write!(out, "{} ns", 256 * ticks));
/// }
/// assert_eq!("12".parse(), Ok(Ticks(12)));
/// ```
#[macro_export]
macro_rules! number {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident($raw:ty): $radix:ident
        $(, means($words:expr))? $(, meaning($meaning:expr))? $(, sensitive($why:ident))?
        $(, is_key($is_key:literal))?;
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis struct $name(pub $raw);

        /// The number is in its usual base, as in `PKey(0xffff)`. A key is hidden.
        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let number = &<Self as $crate::layout::derived::Numeric>::NUMBER;
                let value = $crate::layout::Value::Number(number, self.0.into());
                write!(f, "{}({value:?})", stringify!($name))
            }
        }

        $crate::__radixes!($name: LowerHex, UpperHex, Binary);

        impl From<$raw> for $name {
            #[inline]
            fn from(raw: $raw) -> Self {
                Self(raw)
            }
        }

        impl From<$name> for $raw {
            #[inline]
            fn from(value: $name) -> Self {
                value.0
            }
        }

        $crate::__numeric!($name: $raw = {
            let mut number = $crate::layout::Number::decimal(<$raw>::BITS as usize);
            number.radix = $crate::layout::Radix::$radix;
            $(number.meaning = $crate::layout::Meaning::Words($words);)?
            $(number.meaning = $meaning;)?
            $(number.is_key = $is_key;)?
            number$(.sensitive($crate::layout::Sensitivity::$why))?
        });
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __radixes {
    ($name:ident: $($radix:ident),*) => {$(
        impl core::fmt::$radix for $name {
            #[inline]
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::$radix::fmt(&self.0, f)
            }
        }
    )*};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __name {
    ($ident:ident, $value:expr) => {
        $crate::__name!($ident, $value, stringify!($ident))
    };
    ($ident:ident, $value:expr, $text:expr) => {
        $crate::layout::Name::new($value, stringify!($ident), $text)
    };
}

/// Declares a field type that is an enum of named values, with `Other` for the rest. Text after `=>`
/// replaces a name in output, and input takes either. `, Hex` after the type shows the rest in hex.
///
/// ```
/// mad_codec::codes! {
///     /// What a fan is doing.
///     pub enum FanState: u8 {
///         Stopped = 0,
///         SpinningUp = 1 => "spinning up",
///     }
/// }
/// assert_eq!(FanState::from(1).to_string(), "spinning up");
/// assert_eq!(u8::from(FanState::from(9)), 9);
/// ```
#[macro_export]
macro_rules! codes {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident: $raw:ty $(, $radix:ident)? {
            $($(#[$variant_meta:meta])* $variant:ident = $value:literal $(=> $text:literal)?),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        $vis enum $name {
            $($(#[$variant_meta])* $variant,)*
            /// A code with no name here.
            Other($crate::Unassigned<$raw>),
        }

        impl $name {
            /// How the code is shown, unless it is `Other`.
            #[inline]
            pub fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$variant => Some($crate::__name!($variant, $value $(, $text)?).text),)*
                    Self::Other(_) => None,
                }
            }
        }

        /// By size if the names are sizes or rates, with unnamed codes first. Otherwise by code.
        impl Ord for $name {
            #[inline]
            fn cmp(&self, other: &Self) -> core::cmp::Ordering {
                use $crate::layout::derived::Numeric;
                $crate::layout::derived::compare_codes(&Self::NUMBER, self.to_raw(), other.to_raw())
            }
        }

        impl PartialOrd for $name {
            #[inline]
            fn partial_cmp(&self, other: &Self) -> Option<core::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl From<$raw> for $name {
            #[inline]
            fn from(raw: $raw) -> Self {
                const fn find(raw: $raw) -> $name {
                    match raw {
                        $($value => $name::$variant,)*
                        _ => $name::Other($crate::Unassigned::unchecked(raw)),
                    }
                }
                // A jump for each code would be mispredicted, so bytes are looked up.
                static BY_BYTE: [$name; 256] = {
                    let (mut codes, mut byte) = ([find(0); 256], u8::MAX);
                    while byte > 0 {
                        codes[byte as usize] = find(byte as $raw);
                        byte -= 1;
                    }
                    codes
                };
                BY_BYTE.get(raw as usize).copied().unwrap_or_else(|| find(raw))
            }
        }

        impl From<$name> for $raw {
            #[inline]
            fn from(code: $name) -> Self {
                match code {
                    $($name::$variant => $value,)*
                    $name::Other(code) => code.get(),
                }
            }
        }

        $crate::__numeric!($name: $raw = {
            let mut number = $crate::layout::Number::decimal(<$raw>::BITS as usize);
            $(number.radix = $crate::layout::Radix::$radix;)?
            number.meaning = $crate::layout::Meaning::Names(const {
                &[$($crate::__name!($variant, $value $(, $text)?)),*]
            });
            number
        });
    };
}

/// Declares a field type that is a set of named bits, and keeps the others too. Each number is that
/// of a bit, from the least significant.
///
/// ```
/// mad_codec::flags! {
///     /// What is wrong with a fan.
///     pub struct Alarms: u8 {
///         HOT = 0 => "Hot",
///         WORN = 3 => "Worn",
///     }
/// }
/// assert_eq!(Alarms(0x19).to_string(), "Hot|Worn|0x10");
/// ```
#[macro_export]
macro_rules! flags {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident: $raw:ty {
            $($(#[$flag_meta:meta])* $flag:ident = $bit:literal $(=> $text:literal)?),* $(,)?
        }
    ) => {
        $crate::number! {
            $(#[$meta])*
            $vis struct $name($raw): Hex, meaning($crate::layout::Meaning::Flags(const {
                &[$($crate::__name!($flag, 1 << $bit $(, $text)?)),*]
            }));
        }

        impl $name {
            $($(#[$flag_meta])* pub const $flag: Self = Self(1 << $bit);)*

            /// Whether all of `flags` are set.
            pub const fn contains(self, flags: Self) -> bool {
                self.0 & flags.0 == flags.0
            }

            /// Each flag that is set, named or not, from the lowest bit up.
            #[inline]
            pub fn iter(self) -> impl Iterator<Item = Self> {
                $crate::layout::derived::bits_of(self.0.into()).map($crate::layout::derived::Numeric::from_raw)
            }
        }

        impl core::ops::BitOr for $name {
            type Output = Self;

            fn bitor(self, other: Self) -> Self {
                Self(self.0 | other.0)
            }
        }

        impl core::ops::BitAnd for $name {
            type Output = Self;

            fn bitand(self, other: Self) -> Self {
                Self(self.0 & other.0)
            }
        }

        impl core::ops::BitOrAssign for $name {
            #[inline]
            fn bitor_assign(&mut self, other: Self) {
                self.0 |= other.0;
            }
        }

        impl core::ops::BitAndAssign for $name {
            #[inline]
            fn bitand_assign(&mut self, other: Self) {
                self.0 &= other.0;
            }
        }

        impl core::ops::Not for $name {
            type Output = Self;

            fn not(self) -> Self {
                Self(!self.0)
            }
        }
    };
}
