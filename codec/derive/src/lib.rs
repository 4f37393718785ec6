// mad-codec's tests run the example. Running it here would build the whole codec once more.
#![cfg_attr(not(doctest), doc = include_str!("../README.md"))]

mod declaration;
mod table;
mod wire;

use declaration::Declaration;
use quote::quote;

/// Implements `Layout` for a deku struct. The first page of `mad-codec-derive` has an example.
#[proc_macro_derive(Layout, attributes(layout))]
pub fn derive_layout(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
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
