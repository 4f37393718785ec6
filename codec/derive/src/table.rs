//! Emits the position of each field, the field table and the field constants.

use crate::declaration::{Declaration, Field};
use darling::util::Override;
use heck::{ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Expr, Ident};

/// The constant that holds the position of field `index`.
pub fn place(index: usize) -> Ident {
    format_ident!("PLACE_{index}")
}

pub fn emit(declaration: &Declaration) -> TokenStream {
    let Declaration { ident, doc, options, fields, .. } = declaration;
    let title = ident.to_string();
    let name = options.name.clone().unwrap_or_else(|| title.to_snake_case());
    let (bytes, min_bytes) = (options.bytes, options.min_bytes.unwrap_or(options.bytes));
    let places = places(declaration);
    let rows = (0..fields.len()).map(|index| row(declaration, index));
    let count = fields.len();
    let summarised = (0..count).filter(|&index| fields[index].is_summarised());
    let constants = fields.iter().enumerate().filter_map(|(index, field)| constant(index, field));
    let retired = options.retired.iter().filter_map(|retired| {
        let ((offset, bits), name) = (retired.place()?, &retired.name);
        let is_bytes = retired.bytes.is_some();
        Some(quote!(d::Retired::new(#name, #offset, #bits, #is_bytes)))
    });
    let retiring = (!options.retired.is_empty()).then(|| quote!(.retiring(&[#(#retired),*])));
    // A layout that needs its parent's context is read and cross-checked through that parent.
    let (declared_by, layout) = match declaration.context {
        Some(_) => (None, None),
        None => (
            Some(quote!(.declared_by::<#ident>())),
            Some(quote! {
                impl d::Layout for #ident {
                    const TABLE: &'static d::Table = &TABLE;
                    const LEN: usize = #bytes;
                    const OWN_DEFINITION: ::core::option::Option<&'static d::Definition> = {
                        use d::NoAttribute as _;
                        d::Probe::<#ident>::DEFINITION
                    };
                }
            }),
        ),
    };
    quote! {
        #places
        static FIELDS: [d::Field; #count] = [#(#rows),*];
        static TABLE: d::Table = d::Table::new(
            #name, #title, #doc, #bytes, #min_bytes, &FIELDS, &[#(&FIELDS[#summarised]),*]
        ) #retiring #declared_by;
        impl #ident { #(#constants)* }
        #layout
    }
}

fn places(declaration: &Declaration) -> TokenStream {
    let lsb_first = declaration.lsb_first;
    let mut end = quote!(0);
    let mut places = TokenStream::new();
    for (index, field) in declaration.fields.iter().enumerate() {
        let (place, ty) = (place(index), &field.ty);
        let gap = field.deku.pad_bytes_before.map(|bytes| quote!(+ 8 * #bytes));
        let bits = field.deku.bits.map_or(quote!(<#ty as d::Wire>::BITS), |bits| quote!(#bits));
        places.extend(quote! {
            const #place: d::Place = d::Place::new::<#ty>(#end #gap, #bits, #lsb_first);
        });
        if !field.is_vec() {
            end = quote!(#place.end::<#ty>());
        }
    }
    let bytes = declaration.options.bytes;
    let message = format!("the fields of {} do not add up to {bytes} bytes", declaration.ident);
    quote! {
        #places
        const _: () = assert!(#end == 8 * #bytes, #message);
    }
}

fn constant(index: usize, field: &Field) -> Option<TokenStream> {
    if field.is_vec() || field.name.starts_with("reserved") {
        return None;
    }
    let Field { doc, ty, .. } = field;
    let (name, place) = (format_ident!("{}", field.name.to_shouty_snake_case()), place(index));
    Some(quote! {
        #[doc = #doc]
        pub const #name: d::Accessor<Self, #ty> = d::Accessor::new(#place);
    })
}

fn row(declaration: &Declaration, index: usize) -> TokenStream {
    let field = &declaration.fields[index];
    let Field { name, doc, ty, options, .. } = field;
    let (place, bytes_name) = (place(index), format!("{name}_bytes"));
    let mut row = quote!(d::Field::new::<#ty>(#name, #bytes_name, #doc, #place));
    let mut call = |call: Option<TokenStream>| row.extend(call.map(|call| quote!(.#call)));

    call(name.starts_with("reserved").then(|| quote!(as_reserved())));
    call(options.hex.is_present().then(|| quote!(in_hex())));
    call(options.means.as_ref().map(|words| quote!(meaning(d::Meaning::Words(#words)))));
    call(options.meaning.as_ref().map(|meaning| quote!(meaning(d::Meaning::#meaning))));
    call(options.error_counter.is_present().then(|| quote!(as_error_counter())));
    call(options.summary.as_ref().map(|label| {
        let label = match label {
            Override::Explicit(label) => label,
            Override::Inherit => name,
        };
        let (nonzero, numbered) = (options.nonzero.is_present(), options.numbered.is_present());
        quote!(summarised(#label, #nonzero, #numbered))
    }));
    let first = options.first.unwrap_or(0);
    call(options.index.as_ref().map(|label| quote!(indexed(#label, #first))));
    call(options.block.is_present().then(|| quote!(as_block())));
    call(options.unused.map(|value| quote!(unused_when(#value))));
    call(options.component.map(|bit| quote!(first_component(#bit))));
    call(options.components.map(|count| quote!(component_count(#count))));
    call(options.holds.as_ref().map(|choice| quote!(holding(#choice))));
    call(field.is_vec().then(|| {
        let count = match &field.deku.count {
            Some(count) => evaluator(declaration, count),
            None => {
                quote!(|bytes, _| (8 * bytes.len()).saturating_sub(#place.offset) / #place.bits)
            }
        };
        if field.is_byte_vec() {
            return quote!(sized_by(#count));
        }
        let context =
            field.deku.ctx.as_ref().map_or(quote!(|_, _| 0), |ctx| evaluator(declaration, ctx));
        quote!(counted_by(#count, #context))
    }));
    call(options.sensitive.as_ref().map(|why| quote!(sensitive(Some(d::Sensitivity::#why)))));
    call(options.harmless.is_present().then(|| quote!(sensitive(None))));
    row
}

/// A function that evaluates a deku expression on a layout's bytes and context.
fn evaluator(declaration: &Declaration, expression: &Expr) -> TokenStream {
    let tokens = expression.to_token_stream();
    let fields = declaration.fields.iter().enumerate();
    let reads = fields
        .filter(|(_, field)| !field.is_vec() && mentions(tokens.clone(), &field.ident))
        .map(|(index, field)| {
            let (Field { ident, ty, .. }, place) = (field, place(index));
            quote!(let #ident = &<#ty as d::Wire>::read(_bytes, #place);)
        });
    let context = declaration.context.as_ref().filter(|name| mentions(tokens.clone(), name));
    let context = context.map_or(quote!(_), ToTokens::to_token_stream);
    quote!(|_bytes, #context| { #(#reads)* d::Size::size(#expression) })
}

fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => ident == *name,
        TokenTree::Group(group) => mentions(group.stream(), name),
        _ => false,
    })
}
