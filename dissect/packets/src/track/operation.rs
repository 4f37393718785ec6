//! A kind of request, and its name.

use std::fmt::{self, Write};
use std::hash::{Hash, Hasher};

use mad_codec::{Definition, MadHeader, MadView, Method, Protocol, RmppType};

/// A kind of request or message, which is shown as `SubnGet(PortInfo)` or `CM REJ`.
#[derive(Debug, Clone, Copy)]
pub struct Operation {
    /// The MAD's protocol.
    pub protocol: Protocol,
    /// Its method.
    pub method: Method,
    /// Its attribute's ID.
    pub attr_id: u16,
    definition: Option<&'static Definition>,
    /// A log may leave these two out.
    has_method: bool,
    has_attribute: bool,
}

impl Operation {
    /// Stands for the protocol of a MAD whose class a log does not give. Class 0 is reserved.
    pub(crate) const NO_PROTOCOL: Protocol = Protocol::Other(0);

    /// What a MAD does.
    #[inline]
    pub fn of(mad: &MadView) -> Self {
        let (protocol, method, definition) = (mad.protocol(), mad.method(), mad.definition());
        let has_method = mad.given().has(MadHeader::METHOD);
        let has_attribute = mad.given().has(MadHeader::ATTR_ID);
        Self { protocol, method, attr_id: mad.attr_id(), definition, has_method, has_attribute }
    }

    /// Writes the name. That of an RMPP `control` packet has its type in place of the method.
    #[inline]
    pub(crate) fn write(&self, control: Option<RmppType>, out: &mut impl Write) -> fmt::Result {
        let Self { protocol, method, definition, .. } = *self;
        if !self.has_method {
            return self.write_without_method(out);
        }
        let is_unnamed = matches!(protocol, Protocol::Vendor(..) | Protocol::Other(_));
        if is_unnamed { write!(out, "{protocol} ") } else { out.write_str(protocol.name()) }?;
        if let (Protocol::CommMgt, Method::Send, Some(message)) = (protocol, method, definition) {
            out.write_char(' ')?;
            return out.write_str(message.name);
        }
        match (control, method.name()) {
            (Some(control), _) => {
                write!(out, "{}RMPP {control}", if is_unnamed { "" } else { " " })
            }
            (None, Some(name)) => out.write_str(name),
            (None, None) => write!(out, "Method{:02x}", u8::from(method)),
        }?;
        self.write_attribute(out)
    }

    /// As in `Subn response(PortInfo)`, or a mere `request`.
    #[cold]
    fn write_without_method(&self, out: &mut impl Write) -> fmt::Result {
        if self.protocol != Self::NO_PROTOCOL {
            write!(out, "{} ", self.protocol)?;
        }
        out.write_str(if self.method.is_response() { "response" } else { "request" })?;
        self.write_attribute(out)
    }

    #[inline]
    fn write_attribute(&self, out: &mut impl Write) -> fmt::Result {
        if !self.has_attribute {
            return Ok(());
        }
        out.write_char('(')?;
        match self.definition {
            Some(attribute) => out.write_str(attribute.name),
            None => write!(out, "{:#06x}", self.attr_id),
        }?;
        out.write_char(')')
    }

    /// Whether its name ends in `request` or `response`, because a log does not give its method.
    pub fn is_vague(&self) -> bool {
        !self.has_method
    }

    /// The definition follows from these.
    #[inline]
    fn identity(&self) -> (Protocol, Method, u16) {
        (self.protocol, self.method, self.attr_id)
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(None, f)
    }
}

impl PartialEq for Operation {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Operation {}

impl Hash for Operation {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}
