//! The node name map of infiniband-diags: a line `0x0002c90300a1b2c3 "name"` for each node.

use std::str::FromStr;
use std::sync::Arc;

use foldhash::HashMap;
use mad_codec::Guid;

use super::{TextError, quoted};

/// Twenty times the nodes that a subnet has LIDs for.
const MAX_NAMES: usize = 1 << 20;

/// infiniband-diags reads no longer line.
const MAX_NAME_LEN: usize = 255;

/// Names for nodes, by their node GUIDs.
#[derive(Debug, Clone, Default)]
pub struct NameMap(HashMap<Guid, Arc<str>>);

impl NameMap {
    /// The name of the node with this GUID. It is not escaped.
    pub fn get(&self, guid: Guid) -> Option<&Arc<str>> {
        self.0.get(&guid)
    }
}

/// As in infiniband-diags, the first line for a GUID counts, and one with no name is passed over.
impl FromStr for NameMap {
    type Err = TextError;

    fn from_str(text: &str) -> Result<Self, TextError> {
        let mut names = HashMap::default();
        for (line, text) in (1..).zip(text.lines()) {
            let error = |reason| TextError { line, reason };
            if let Some((guid, name)) = entry(text).map_err(error)? {
                names.entry(guid).or_insert_with(|| name.into());
            }
            if names.len() > MAX_NAMES {
                return Err(error(format!("the names are over the limit of {MAX_NAMES}")));
            }
        }
        Ok(Self(names))
    }
}

fn entry(line: &str) -> Result<Option<(Guid, &str)>, String> {
    // A `#` starts a comment even within quotes, so other tools show the same names.
    let line = line.split('#').next().unwrap_or_default().trim();
    if line.is_empty() {
        return Ok(None);
    }
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    let guid = guid(word).ok_or_else(|| {
        format!("{} is no GUID; a line is like 0x0002c90300a1b2c3 \"name\"", quoted(word))
    })?;
    let name = rest.trim().split('"').find(|part| !part.is_empty()).unwrap_or_default().trim();
    if name.len() > MAX_NAME_LEN {
        return Err(format!("the name is over the limit of {MAX_NAME_LEN} bytes"));
    }
    // No node has GUID 0, which the model uses for one that is unknown.
    Ok((!name.is_empty() && guid.0 != 0).then_some((guid, name)))
}

fn guid(word: &str) -> Option<Guid> {
    let number = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => u64::from_str_radix(digits, 16),
        // C would read this as octal, but it is hex that has lost its prefix.
        None if word.starts_with('0') => return None,
        None => word.parse(),
    };
    number.ok().map(Guid)
}
