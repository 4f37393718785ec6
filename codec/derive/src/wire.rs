//! Emits the typed side: direct reads and writes, the visitor, and what lets deku nest a layout.

use crate::declaration::Declaration;
use crate::table::place;
use proc_macro2::TokenStream;
use quote::quote;

pub fn emit(declaration: &Declaration) -> TokenStream {
    let Declaration { ident, fields, options, .. } = declaration;
    let bytes = options.bytes;
    let (mut reads, mut writes, mut visits) = (Vec::new(), Vec::new(), Vec::new());
    let mut tail_len = None;
    for (index, field) in fields.iter().enumerate() {
        let (name, place) = (&field.ident, place(index));
        if field.is_vec() {
            reads.push(quote!(#name: d::read_tail(bytes, #place, &FIELDS[#index], at.context)));
            writes.push(match field.deku.count {
                Some(_) => {
                    quote!(d::write_counted(&self.#name, bytes, #place, &FIELDS[#index], at.context))
                }
                None => quote!(d::write_tail(&self.#name, bytes, #place)),
            });
            visits.push(quote!(d::visit_all(&mut self.#name, #place.bits, visit)));
            tail_len = Some(quote! {
                fn tail_bits(&self) -> usize { d::tail_bits(&self.#name, #place) }
            });
        } else {
            reads.push(quote!(#name: d::Wire::read(bytes, #place)));
            writes.push(quote!(d::Wire::write(&self.#name, bytes, #place)));
            visits.push(quote!(d::Wire::visit(&mut self.#name, #place.bits, visit)));
        }
    }
    let nesting = declaration.context.is_none().then(|| nest_in_deku(ident));
    quote! {
        impl d::Wire for #ident {
            const KIND: d::Kind = d::Kind::Struct(&TABLE);
            const BITS: usize = 8 * #bytes;

            #[inline]
            fn read(bytes: &[u8], at: d::Place) -> Self {
                let bytes = at.start_of(bytes);
                Self { #(#reads),* }
            }

            #[inline]
            fn write(&self, bytes: &mut [u8], at: d::Place) -> bool {
                let bytes = at.start_of_mut(bytes);
                #(#writes)&*
            }

            fn visit(&mut self, _: usize, visit: &mut d::Visitor<'_>) {
                #(#visits;)*
            }

            #tail_len
        }

        impl Default for #ident {
            fn default() -> Self {
                d::Wire::read(&[], d::Place::START)
            }
        }

        #nesting
    }
}

/// deku hands a struct's byte order to each of its fields, so a layout must accept one to be embedded
/// in another. It ignores that order, since it declares its own.
fn nest_in_deku(layout: &syn::Ident) -> TokenStream {
    quote! {
        impl ::deku::DekuReader<'_, ::deku::ctx::Endian> for #layout {
            fn from_reader_with_ctx<R: ::deku::no_std_io::Read + ::deku::no_std_io::Seek>(
                reader: &mut ::deku::reader::Reader<R>,
                _: ::deku::ctx::Endian,
            ) -> ::core::result::Result<Self, ::deku::DekuError> {
                Self::from_reader_with_ctx(reader, ())
            }
        }

        impl ::deku::DekuWriter<::deku::ctx::Endian> for #layout {
            fn to_writer<W: ::deku::no_std_io::Write + ::deku::no_std_io::Seek>(
                &self,
                writer: &mut ::deku::writer::Writer<W>,
                _: ::deku::ctx::Endian,
            ) -> ::core::result::Result<(), ::deku::DekuError> {
                self.to_writer(writer, ())
            }
        }
    }
}
