//! Makes filters whose values come from a capture, so that most select some of its frames.

use fastrand::Rng;

const COMPARISONS: &[&str] = &[
    "==", "==", "eq", "any_eq", "!=", "ne", "all_ne", "===", "all_eq", "!==", "any_ne", "<", "lt",
    "<=", "le", ">", "gt", ">=", "ge",
];

/// A name that both programs have.
pub struct Field {
    pub name: String,
    /// As `tshark -G fields` gives it.
    pub ty: String,
    /// Whether it is a layer to maddump. tshark gives an InfiniBand header as bytes.
    pub is_layer: bool,
    /// What `tshark -e` prints for each frame.
    pub cells: Vec<String>,
    pub our_cells: Vec<String>,
}

impl Field {
    pub fn is_shown(&self) -> bool {
        self.cells.iter().any(|cell| !cell.is_empty())
    }
}

pub struct Generator<'a> {
    rng: Rng,
    fields: &'a [Field],
    frames: &'a [Vec<u8>],
}

impl<'a> Generator<'a> {
    pub fn new(seed: u64, fields: &'a [Field], frames: &'a [Vec<u8>]) -> Self {
        Self { rng: Rng::with_seed(seed), fields, frames }
    }

    pub fn filter(&mut self) -> String {
        match self.rng.u8(..12) {
            0 => format!("{}{}", self.pick(&["!", "not "]), self.filter()),
            1 => format!("({})", self.filter()),
            2..5 => {
                let operator = self.pick(&["&&", "and", "||", "or"]);
                format!("{} {operator} {}", self.filter(), self.filter())
            }
            5..7 => self.frame_test(),
            _ => self.field_test(),
        }
    }

    fn pick<'b, T>(&mut self, items: &'b [T]) -> &'b T {
        self.rng.choice(items).unwrap()
    }

    fn field_test(&mut self) -> String {
        // InfiniBand has most of the names, and the others have most of the pitfalls.
        let (fields, is_infiniband) = (self.fields, self.rng.bool());
        let fields = fields.iter().filter(|it| it.name.starts_with("infiniband") == is_infiniband);
        let field = *self.pick(&fields.collect::<Vec<_>>());
        let (name, comparison) = (&field.name, self.pick(COMPARISONS));
        match self.rng.u8(..10) {
            0 => format!("count({name}) {comparison} {}", self.rng.u8(..3)),
            _ if field.is_layer => name.clone(),
            1 => {
                let alike: Vec<_> = self.fields.iter().filter(|it| it.ty == field.ty).collect();
                format!("{name} {comparison} {}", self.pick(&alike).name)
            }
            2 | 3 => {
                let [one, low, high] = [(); 3].map(|()| self.value(field));
                format!("{name} {} {{{one}, {low} .. {high}}}", self.pick(&["in", "not in"]))
            }
            4 if field.ty.starts_with("FT_UINT") => format!("{name} & {}", self.value(field)),
            5 if field.ty.starts_with("FT_UINT") => {
                let [mask, value] = [(); 2].map(|()| self.value(field));
                format!("{name} & {mask} {comparison} {value}")
            }
            4..8 if matches!(&*field.ty, "FT_ETHER" | "FT_BYTES") => {
                let address = mac(self.shown(field));
                self.bytes_test(name, &address)
            }
            _ => format!("{name} {comparison} {}", self.value(field)),
        }
    }

    fn frame_test(&mut self) -> String {
        let frame = self.pick(self.frames);
        self.bytes_test("frame", frame)
    }

    fn bytes_test(&mut self, name: &str, bytes: &[u8]) -> String {
        // Headers and ends differ most.
        let start = match self.rng.u8(..4) {
            0 => bytes.len() - self.rng.usize(1..5),
            _ => self.rng.usize(..bytes.len().min(64)),
        };
        let part = &bytes[start..bytes.len().min(start + self.rng.usize(1..5))];
        let [first, len, last] =
            [start, part.len(), start + part.len() - 1].map(|index| self.number(index as u64));
        let (comparison, value) = (self.pick(COMPARISONS), self.bytes(part));
        match self.rng.u8(..9) {
            0 | 1 => format!("{name}[{first}:{len}] {comparison} {value}"),
            2 => format!("{name}[{first}-{last}] {comparison} {value}"),
            3 => format!("{name}[{first}] {comparison} {value}"),
            4 => format!("{name}[{first}:] contains {value}"),
            5 => format!("{name}[{}:]", self.number(bytes.len() as u64)),
            6 => format!("{name} contains {value}"),
            _ => {
                let part = part.strip_suffix(b"\n").unwrap_or(part);
                let escaped: String = part.iter().map(|byte| format!("\\x{byte:02x}")).collect();
                let (raw, start) = (self.pick(&["r", "r", ""]), self.pick(&["", "", "^", "^.*"]));
                format!("{name} matches {raw}\"{start}{escaped}{}\"", self.pick(&["", "", "$"]))
            }
        }
    }

    /// A value that some frame has, as tshark prints it.
    fn shown(&mut self, field: &'a Field) -> &'a str {
        let mut values: Vec<_> =
            field.cells.iter().flat_map(|it| it.split_terminator(',')).collect();
        values.sort_unstable();
        values.dedup();
        self.rng.choice(values).unwrap()
    }

    fn value(&mut self, field: &'a Field) -> String {
        let shown = self.shown(field);
        match &*field.ty {
            "FT_ETHER" | "FT_BYTES" => self.bytes(&mac(shown)),
            "FT_IPv4" if self.rng.bool() => format!("{shown}/{}", self.rng.u8(24..=32)),
            "FT_IPv6" if self.rng.bool() => format!("{shown}/{}", self.rng.u8(..=128)),
            "FT_BOOLEAN" => self.pick(&["0", "1", "true", "false", "True", "FALSE"]).to_string(),
            ty if ty.starts_with("FT_UINT") => self.number(match shown.strip_prefix("0x") {
                Some(digits) => u64::from_str_radix(digits, 16).unwrap(),
                None => shown.parse().unwrap(),
            }),
            _ => shown.into(),
        }
    }

    fn number(&mut self, value: u64) -> String {
        match self.rng.u8(..5) {
            0 => format!("{value:#x}"),
            1 => format!("0{value:o}"),
            2 => format!("{value:#b}"),
            _ => value.to_string(),
        }
    }

    fn bytes(&mut self, bytes: &[u8]) -> String {
        let spell = |one: fn(&u8) -> String, separator| {
            bytes.iter().map(one).collect::<Vec<_>>().join(separator)
        };
        let pair = |byte: &u8| format!("{byte:02x}");
        match self.rng.u8(..10) {
            0 => format!("\"{}\"", spell(|byte| format!("\\{byte:o}"), "")),
            1 => format!("\"{}\"", spell(|byte| format!("\\x{byte:x}"), "")),
            2 => spell(|byte| format!("{byte:X}"), "-"),
            3 => format!("{}{}", self.pick(&[":", "0x"]), spell(pair, "")),
            4 => bytes.chunks(2).map(hex::encode).collect::<Vec<_>>().join("."),
            _ => spell(pair, *self.pick(&[":", ":", "-", ".", ""])),
        }
    }
}

fn mac(text: &str) -> Vec<u8> {
    hex::decode(text.replace(':', "")).unwrap()
}
