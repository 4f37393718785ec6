//! Adds to a struct what nearly every layout would otherwise repeat.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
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
    let ends_in_vec = layout.fields.iter().any(|field| text(&field.ty).starts_with("Vec <"));
    let copy = (!ends_in_vec).then(|| quote!(Copy,));
    // A layout that needs its parent's context is shown through that parent.
    let is_deku = |attribute: &&Attribute| attribute.path().is_ident("deku");
    let needs_context = layout.attrs.iter().filter(is_deku).any(|it| text(it).contains("ctx"));
    let name = &layout.ident;
    let traits = (!needs_context).then(|| {
        quote! {
            impl ::core::fmt::Display for #name {
                #[inline]
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Display::fmt(&::mad_codec::Layout::display(self), f)
                }
            }
            ::mad_codec::impl_serde!(#name);
            ::mad_codec::impl_arbitrary!(#name);
        }
    });
    quote! {
        #[derive(Debug, Clone, #copy PartialEq, Eq, Hash)]
        #[derive(::deku::DekuRead, ::deku::DekuWrite, ::mad_codec::Layout)]
        #[layout(#options)]
        #layout
        #traits
    }
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string()
}

fn has(attributes: &[Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| attribute.path().is_ident(name))
}
