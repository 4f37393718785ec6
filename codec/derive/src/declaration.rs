//! Parses the `deku` and `layout` attributes. A deku attribute that is not listed here is refused,
//! since the table could not follow it.

use darling::util::{Flag, Override};
use darling::{Error, FromAttributes, FromMeta, Result};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Expr, GenericArgument, Ident, Lit, PathArguments, Type};

/// Names that a `Layout` or its view already uses.
const TAKEN_NAMES: [&str; 4] = ["padding", "len", "table", "id"];

pub struct Declaration {
    pub ident: Ident,
    pub doc: String,
    pub options: StructOptions,
    pub lsb_first: bool,
    /// The `usize` that an enclosing layout hands to this one.
    pub context: Option<Ident>,
    pub fields: Vec<Field>,
}

pub struct Field {
    pub ident: Ident,
    pub name: String,
    pub doc: String,
    /// The field's type or, for a `Vec`, its element's.
    pub ty: Type,
    pub deku: DekuField,
    pub options: FieldOptions,
}

#[derive(FromAttributes)]
#[darling(attributes(deku))]
struct DekuStruct {
    endian: String,
    bit_order: Option<String>,
    ctx: Option<String>,
}

#[derive(FromAttributes)]
#[darling(attributes(layout))]
pub struct StructOptions {
    pub bytes: usize,
    pub min_bytes: Option<usize>,
    pub name: Option<String>,
    #[darling(multiple)]
    pub retired: Vec<Retired>,
}

/// A reserved field of an earlier release: `bytes`, or a number of `bits`.
#[derive(FromMeta)]
pub struct Retired {
    pub name: String,
    pub bytes: Option<usize>,
    pub bits: Option<usize>,
    /// Bits before it in the byte that it is named after.
    #[darling(default)]
    pub skip: usize,
}

impl Retired {
    /// Its first bit and its width, if it is well formed.
    pub fn place(&self) -> Option<(usize, usize)> {
        let byte: usize = self.name.strip_prefix("reserved_")?.parse().ok()?;
        match (self.bytes, self.bits, self.skip) {
            (Some(bytes), None, 0) => Some((8 * byte, 8 * bytes)),
            (None, Some(bits @ 1..=64), 0..8) => Some((8 * byte + self.skip, bits)),
            _ => None,
        }
    }
}

#[derive(FromAttributes)]
#[darling(attributes(deku))]
pub struct DekuField {
    pub bits: Option<usize>,
    pub count: Option<Expr>,
    pub read_all: Flag,
    pub ctx: Option<Expr>,
    /// Bytes that belong to another layer.
    pub pad_bytes_before: Option<usize>,
}

#[derive(FromAttributes)]
#[darling(attributes(layout))]
pub struct FieldOptions {
    pub summary: Option<Override<String>>,
    pub nonzero: Flag,
    pub numbered: Flag,
    pub error_counter: Flag,
    pub hex: Flag,
    pub means: Option<Expr>,
    pub meaning: Option<Ident>,
    pub index: Option<String>,
    pub first: Option<u32>,
    pub block: Flag,
    pub unused: Option<u64>,
    pub components: Option<u32>,
    pub component: Option<u32>,
    pub holds: Option<Expr>,
    pub sensitive: Option<Ident>,
    pub harmless: Flag,
}

impl Declaration {
    pub fn parse(input: &DeriveInput) -> Result<Self> {
        let refuse = |reason| Err(Error::custom(reason).with_span(&input.ident));
        let Data::Struct(data) = &input.data else {
            return refuse("a layout is a struct");
        };
        for (name, how) in [
            ("deku", "a layout needs its byte order, as in `#[deku(endian = \"big\")]`"),
            ("layout", "a layout needs its size, as in `#[layout(bytes = 8)]`"),
        ] {
            if !input.attrs.iter().any(|attribute| attribute.path().is_ident(name)) {
                return refuse(how);
            }
        }
        if !input.generics.params.is_empty() {
            return refuse("a layout has no generic parameters");
        }
        let deku = DekuStruct::from_attributes(&input.attrs)?;
        let lsb_first = match (deku.endian.as_str(), deku.bit_order.as_deref()) {
            ("big", None) => false,
            ("little", Some("lsb") | None) => true,
            _ => return refuse("a layout is big-endian, or little-endian with its low bit first"),
        };
        let fields = data.fields.iter().map(Field::parse);
        let fields = fields.collect::<Result<Vec<_>>>()?;
        if lsb_first && deku.bit_order.is_none() && fields.iter().any(|f| f.deku.bits.is_some()) {
            return refuse("little-endian bit fields need `bit_order = \"lsb\"`");
        }
        if fields.iter().rev().skip(1).any(Field::is_vec) {
            return refuse("only the last field can be a `Vec`");
        }
        let options = StructOptions::from_attributes(&input.attrs)?;
        for retired in &options.retired {
            if retired.place().is_none_or(|(offset, bits)| offset + bits > 8 * options.bytes) {
                return refuse("a retired field is a `reserved_N` with its `bytes` or its `bits`");
            }
            // Nothing in a stored number says how wide its field was.
            if retired.bits.is_some() && fields.iter().any(|field| field.name == retired.name) {
                return refuse("a retired number's name cannot be used again: add `_rest` to it");
            }
        }
        Ok(Self {
            ident: input.ident.clone(),
            doc: first_paragraph(&input.attrs),
            options,
            lsb_first,
            context: deku.ctx.as_deref().map(context_name).transpose()?,
            fields,
        })
    }
}

impl DekuField {
    fn is_vec(&self) -> bool {
        self.count.is_some() || self.read_all.is_present()
    }
}

impl Field {
    fn parse(field: &syn::Field) -> Result<Self> {
        let refuse = |reason| Error::custom(reason).with_span(field);
        let ident = field.ident.clone();
        let ident = ident.ok_or_else(|| refuse("a field needs a name"))?;
        let name = ident.unraw().to_string();
        if TAKEN_NAMES.contains(&name.as_str()) {
            return Err(refuse("this name is taken"));
        }
        let deku = DekuField::from_attributes(&field.attrs).map_err(|errors| {
            let why = "of deku's options, a layout's field has `bits`, `count`, `read_all` and `ctx`: \
                declare reserved bits as a field, and give the byte order on the struct";
            Error::multiple(vec![errors, refuse(why)])
        })?;
        let ty = if deku.is_vec() {
            vec_element(&field.ty).ok_or_else(|| refuse("`count` and `read_all` need a `Vec`"))?
        } else {
            &field.ty
        };
        Ok(Self {
            ident,
            name,
            doc: first_paragraph(&field.attrs),
            ty: ty.clone(),
            deku,
            options: FieldOptions::from_attributes(&field.attrs)?,
        })
    }

    pub fn is_vec(&self) -> bool {
        self.deku.is_vec()
    }

    pub fn is_summarised(&self) -> bool {
        let FieldOptions { summary, error_counter, holds, .. } = &self.options;
        summary.is_some() || error_counter.is_present() || holds.is_some()
    }

    pub fn is_byte_vec(&self) -> bool {
        self.is_vec() && matches!(&self.ty, Type::Path(ty) if ty.path.is_ident("u8"))
    }
}

fn vec_element(ty: &Type) -> Option<&Type> {
    let Type::Path(ty) = ty else { return None };
    let PathArguments::AngleBracketed(arguments) = &ty.path.segments.last()?.arguments else {
        return None;
    };
    match arguments.args.first()? {
        GenericArgument::Type(element) => Some(element),
        _ => None,
    }
}

fn context_name(ctx: &str) -> Result<Ident> {
    let name = ctx
        .split_once(',')
        .and_then(|(_endian, rest)| rest.trim().strip_suffix(": usize"))
        .ok_or_else(|| Error::custom("`ctx` has the form \"_: Endian, name: usize\""))?;
    Ok(syn::parse_str(name)?)
}

fn first_paragraph(attributes: &[Attribute]) -> String {
    let lines = attributes.iter().filter(|attribute| attribute.path().is_ident("doc")).filter_map(
        |attribute| match &attribute.meta.require_name_value().ok()?.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => {
                Some(line.value().trim().to_owned())
            }
            _ => None,
        },
    );
    let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    lines.join(" ")
}
