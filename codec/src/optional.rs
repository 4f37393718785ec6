//! Macros that implement the traits of the features `serde` and `arbitrary`. A `cfg` in a macro's
//! output would ask for the features of the crate that uses it, so each has a twin that does nothing.

/// Implements `Serialize` and `Deserialize` for a layout of your own, in the shape of maddump's JSON.
/// Without the feature `serde` it does nothing.
#[cfg(feature = "serde")]
#[macro_export]
macro_rules! impl_serde {
    (@ $type:ty, $serialize:path, $deserialize:path) => {
        impl $crate::json::Serialize for $type {
            fn serialize<S: $crate::json::Serializer>(
                &self,
                serializer: S,
            ) -> ::core::result::Result<S::Ok, S::Error> {
                $serialize(self, serializer)
            }
        }

        impl<'de> $crate::json::Deserialize<'de> for $type {
            fn deserialize<D: $crate::json::Deserializer<'de>>(
                deserializer: D,
            ) -> ::core::result::Result<Self, D::Error> {
                $deserialize(deserializer)
            }
        }
    };
    (@number $type:ty) => {
        $crate::impl_serde!(@ $type, $crate::json::serialize_number, $crate::json::deserialize_number);
    };
    ($type:ty) => {
        $crate::impl_serde!(@ $type, $crate::json::serialize_layout, $crate::json::deserialize_layout);
    };
}

/// Does nothing, since the feature `serde` is off.
#[cfg(not(feature = "serde"))]
#[macro_export]
macro_rules! impl_serde {
    ($($any:tt)*) => {};
}

/// Implements `Arbitrary` for a layout of your own, with values that encode. Without the feature
/// `arbitrary` it does nothing.
#[cfg(feature = "arbitrary")]
#[macro_export]
macro_rules! impl_arbitrary {
    ($type:ty) => {
        impl $crate::valid_values::Arbitrary<'_> for $type {
            fn arbitrary(
                input: &mut $crate::valid_values::Unstructured<'_>,
            ) -> $crate::valid_values::Result<Self> {
                $crate::valid_values::value(input)
            }
        }
    };
}

/// Does nothing, since the feature `arbitrary` is off.
#[cfg(not(feature = "arbitrary"))]
#[macro_export]
macro_rules! impl_arbitrary {
    ($($any:tt)*) => {};
}
