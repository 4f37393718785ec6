//! The `Layout` derive of `mad-codec`. Its output names that crate's private items, so it is of no
//! use elsewhere.

mod declaration;
mod table;
mod wire;

use declaration::Declaration;
use quote::quote;

/// Reads a deku declaration and emits its field table, its field constants and direct reads and
/// writes.
#[proc_macro_derive(Layout, attributes(layout))]
pub fn derive_layout(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    match Declaration::parse(&syn::parse_macro_input!(input)) {
        Ok(declaration) => {
            let table = table::emit(&declaration);
            let wire = wire::emit(&declaration);
            quote! {
                const _: () = {
                    use crate::layout::derived as d;
                    #table
                    #wire
                };
            }
        }
        Err(error) => error.write_errors(),
    }
    .into()
}
