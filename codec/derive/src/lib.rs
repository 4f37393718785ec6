// mad-codec's tests run the example. Running it here would build the whole codec once more.
#![cfg_attr(not(doctest), doc = include_str!("../README.md"))]

mod declaration;
mod defaults;
mod table;
mod wire;

use declaration::Declaration;
use proc_macro::TokenStream;
use quote::quote;

/// Implements `Layout` for a deku struct. The first page of `mad-codec-derive` has an example.
#[proc_macro_derive(Layout, attributes(layout))]
pub fn derive_layout(input: TokenStream) -> TokenStream {
    match Declaration::parse(&syn::parse_macro_input!(input)) {
        Ok(declaration) => {
            let table = table::emit(&declaration);
            let wire = wire::emit(&declaration);
            quote! {
                const _: () = {
                    use ::mad_codec::layout::derived as d;
                    #table
                    #wire
                };
            }
        }
        Err(error) => error.write_errors(),
    }
    .into()
}

/// Declares a deku struct that is a layout, as `mad-codec` does its own. It stands for:
///
/// - `#[derive(Debug, Clone, PartialEq, Eq, Hash, DekuRead, DekuWrite, Layout)]`;
/// - `Copy`, unless it ends in a `Vec`, and a `Display` that calls `Layout::display`;
/// - `impl_serde!` and `impl_arbitrary!`;
/// - `#[deku(endian = "big")]`, unless the struct has a `#[deku(...)]` of its own;
/// - `#[layout(...)]` with the same options;
/// - the doc comment "Reserved." on each reserved field that has none.
#[proc_macro_attribute]
pub fn deku_layout(options: TokenStream, input: TokenStream) -> TokenStream {
    defaults::apply(options.into(), syn::parse_macro_input!(input)).into()
}
