//! Adds to a struct what nearly every layout would otherwise repeat.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, ItemStruct, parse_quote};

pub fn apply(options: TokenStream, mut layout: ItemStruct) -> TokenStream {
    for field in &mut layout.fields {
        let name = field.ident.as_ref().map(ToString::to_string).unwrap_or_default();
        if name.starts_with("reserved") && !has(&field.attrs, "doc") {
            field.attrs.push(parse_quote!(#[doc = "Reserved."]));
        }
    }
    if !has(&layout.attrs, "deku") {
        layout.attrs.push(parse_quote!(#[deku(endian = "big")]));
    }
    quote! {
        #[derive(Debug, Clone, PartialEq, Eq)]
        #[derive(::deku::DekuRead, ::deku::DekuWrite, ::mad_codec::Layout)]
        #[layout(#options)]
        #layout
    }
}

fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}
