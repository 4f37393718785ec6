//! Where the running kernel keeps the members of its structures, from its BTF, and how a probe
//! fetches them.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use btfparse::{Offset, Readable, TypeInformation, TypeVariant};

const FOLDER: &str = "/sys/kernel/btf";

/// The longest array that a probe's argument can be: 64 words.
const MAX_ARRAY_LEN: usize = 64 * size_of::<u64>();

/// Joins an argument's name and the offset of a further part of it.
pub const CONTINUED: &str = "__";

pub struct Types(TypeInformation);

impl Types {
    /// Those of the kernel and of `ib_core`, which may be a module or built in.
    pub fn load() -> anyhow::Result<Self> {
        let read = |name, option| {
            let path = Path::new(FOLDER).join(name);
            fs::read(&path).with_context(|| {
                format!("the kernel has no BTF for {name} ({option}): {}", path.display())
            })
        };
        let mut btf = read("vmlinux", "CONFIG_DEBUG_INFO_BTF")?;
        if Path::new("/sys/module/ib_core/initstate").exists() {
            let module = read("ib_core", "CONFIG_DEBUG_INFO_BTF_MODULES")?;
            btf = join(&btf, &module).context("the kernel's BTF has a damaged header")?;
        }
        let types = TypeInformation::new(&Bytes(&btf));
        Ok(Self(types.map_err(|it| anyhow!("cannot read the kernel's BTF: {}", it.message()))?))
    }

    /// The structure that a value such as `$arg1` points to.
    pub fn target(&self, pointer: &str, structure: &str) -> anyhow::Result<Place<'_>> {
        Ok(Place { types: self, pointer: pointer.into(), offset: 0, ty: self.named(structure)? })
    }

    /// Functions and forward declarations have names too, so `id_of` will not do.
    fn named(&self, structure: &str) -> anyhow::Result<u32> {
        let found = self.0.get().iter().rev().find(|(_, ty)| {
            matches!(ty, TypeVariant::Struct(it) if it.name().as_deref() == Some(structure))
        });
        Ok(*found.with_context(|| format!("the kernel's BTF has no struct {structure}"))?.0)
    }

    fn pointee(&self, pointer: u32) -> anyhow::Result<u32> {
        let Ok(ty) = self.0.pointee_tid(pointer) else { bail!("it is no pointer") };
        match self.0.get().get(&ty) {
            Some(TypeVariant::Fwd(it)) => self.named(it.name().as_deref().unwrap_or_default()),
            _ => Ok(ty),
        }
    }
}

/// A place in the kernel's memory, as a probe reaches it.
#[derive(Clone)]
pub struct Place<'a> {
    types: &'a Types,
    pointer: String,
    offset: i64,
    ty: u32,
}

impl Place<'_> {
    /// A member, by a path as in C. One that ends in `->` gives what its last member points to.
    pub fn at(&self, path: &str) -> anyhow::Result<Self> {
        self.follow(path).with_context(|| {
            let name = self.types.0.name_of(self.ty).unwrap_or_default();
            format!("this kernel differs from those that maddump knows, at {path} of struct {name}")
        })
    }

    fn follow(&self, path: &str) -> anyhow::Result<Self> {
        let mut place = self.clone();
        for (index, members) in path.split("->").enumerate() {
            if index > 0 {
                let ty = self.types.pointee(place.ty)?;
                place = Self { pointer: place.fetch(0), offset: 0, ty, ..place };
            }
            match self.types.0.offset_of(place.ty, members) {
                Ok((ty, Offset::ByteOffset(offset))) => {
                    (place.ty, place.offset) = (ty, place.offset + i64::from(offset));
                }
                Ok(_) => bail!("it is a bit field"),
                Err(error) => bail!("{}", error.message()),
            }
        }
        Ok(place)
    }

    /// The structure of which this is the `member`.
    pub fn container(&self, structure: &str, member: &str) -> anyhow::Result<Self> {
        let whole = self.types.target(&self.pointer, structure)?;
        Ok(Self { offset: self.offset - whole.at(member)?.offset, ..whole })
    }

    /// A probe's argument for an integer or a pointer.
    pub fn number(&self, name: &str) -> anyhow::Result<String> {
        let size = self.types.0.size_of(self.ty).map_err(|it| anyhow!("{}", it.message()))?;
        Ok(format!("{name}={}:u{}", self.fetch(0), size * 8))
    }

    /// A probe's argument for the text that starts here.
    pub fn string(&self, name: &str) -> String {
        format!("{name}={}:string", self.fetch(0))
    }

    /// A probe's arguments for so many bytes from here on.
    pub fn bytes(&self, name: &str, len: usize) -> String {
        let part = |start: usize| {
            let name = if start == 0 { name.into() } else { format!("{name}{CONTINUED}{start}") };
            let words = (len - start).min(MAX_ARRAY_LEN).div_ceil(size_of::<u64>());
            format!("{name}={}:x64[{words}]", self.fetch(start))
        };
        Vec::from_iter((0..len).step_by(MAX_ARRAY_LEN).map(part)).join(" ")
    }

    fn fetch(&self, skipped: usize) -> String {
        format!("{:+}({})", self.offset + skipped as i64, self.pointer)
    }
}

/// A module's BTF carries on the kernel's numbering of types and of strings. So one's sections after
/// the other's are a BTF that stands alone, which is all that btfparse reads.
fn join(kernel: &[u8], module: &[u8]) -> Option<Vec<u8>> {
    let ([types, strings], [more_types, more_strings]) = (sections(kernel)?, sections(module)?);
    let (types_len, strings_len) =
        (types.len() + more_types.len(), strings.len() + more_strings.len());
    let header = [6 * size_of::<u32>(), 0, types_len, types_len, strings_len];
    let header = header.map(|word| (word as u32).to_ne_bytes());
    Some([&kernel[..4], header.as_flattened(), types, more_types, strings, more_strings].concat())
}

/// The types and the strings.
fn sections(btf: &[u8]) -> Option<[&[u8]; 2]> {
    let header: &[[u8; 4]; 6] = btf.as_chunks().0.first_chunk()?;
    let [_magic, header_len, types, types_len, strings, strings_len] =
        header.map(|word| u32::from_ne_bytes(word) as usize);
    let section = |start, len| btf.get(header_len..)?.get(start..)?.get(..len);
    Some([section(types, types_len)?, section(strings, strings_len)?])
}

struct Bytes<'a>(&'a [u8]);

impl Readable for Bytes<'_> {
    fn read(&self, offset: u64, buffer: &mut [u8]) -> btfparse::Result<()> {
        let (start, end) = (offset as usize, offset as usize + buffer.len());
        match buffer {
            _ if end > self.0.len() => return Err(io::Error::from(ErrorKind::UnexpectedEof).into()),
            // Names are read a byte at a time, and there are millions.
            [byte] => *byte = self.0[start],
            _ => buffer.copy_from_slice(&self.0[start..end]),
        }
        Ok(())
    }
}
