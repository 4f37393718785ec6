//! A field type that is a string of bytes is, on its own, the text that it shows and parses.

use crate::{Bytes, Gid, IpAddress, PortMask, Route, ServiceKey, Text};
use alloc::string::String;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

macro_rules! as_text {
    ($($name:ident $(<$n:ident>)?),*) => {$(
        impl $(<const $n: usize>)? Serialize for $name $(<$n>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de $(, const $n: usize)?> Deserialize<'de> for $name $(<$n>)? {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(Error::custom)
            }
        }
    )*};
}
as_text!(Bytes<N>, Gid, IpAddress, PortMask<N>, Route<N>, ServiceKey, Text<N>);
