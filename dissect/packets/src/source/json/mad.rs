//! Builds the bytes of a MAD: its length, then its headers, with a default for what is left out.

use mad_codec::layout::{Format, Layout, Table};
use mad_codec::{
    Lid, MAD_LEN, MadHeader, MadView, MgmtClass, OpaLid, RmppHeader, RmppType, header_tables, rmpp,
};

use super::body::Body;
use super::fields::{self, Place, Writer};
use super::identity::{self, Identity};
use super::layers::{Layers, Role};
use super::node::Node;
use super::{Problem, value};
use crate::MAX_FRAME_LEN;

/// Transaction IDs for MADs that give none: each request has a new one, which a response repeats.
#[derive(Default)]
pub(super) struct Tids {
    last_request: u64,
}

pub(super) struct Built {
    bytes: Vec<u8>,
    /// No length was given, so it is a message that may take several packets.
    is_message: bool,
    pub warnings: Vec<Problem>,
}

impl Built {
    /// The MAD of each packet.
    pub fn packets(&self) -> Result<Vec<Vec<u8>>, Problem> {
        let max = MadHeader::max_mad_len(MadView::lenient(&self.bytes).base_version());
        if self.is_message && self.bytes.len() > max {
            return Ok(rmpp::segments(&self.bytes).map_err(Problem::new)?.collect());
        }
        Ok(vec![self.bytes.clone()])
    }
}

pub(super) fn build(layers: &Layers, tids: &mut Tids) -> Result<Built, Problem> {
    let identity = Identity::of(layers)?;
    let is_new = !identity.method.is_response() && !layers.get("rmpp").has("type");
    let headers = Headers { layers, identity, tid: tids.last_request.wrapping_add(is_new.into()) };
    let body = Body::of(layers)?;
    let given_len = layers.read("mad", "length", length)?;
    let len = match given_len {
        Some(len) => len,
        None => {
            let mut probe = [0; MAD_LEN];
            headers.write(&mut Writer::new(layers.registry, &mut probe))?;
            body.mad_len(layers.registry.view(&probe))?
        }
    };

    let mut bytes = vec![0; len];
    layers.read("mad", "trailing", |hex| value::put_at_end(&mut bytes, hex))?;
    let mut writer = Writer::new(layers.registry, &mut bytes);
    headers.write(&mut writer)?;
    body.write(&mut writer)?;
    let warnings = writer.warnings;

    let mad = layers.registry.view(&bytes);
    if !mad.is_response() {
        tids.last_request = mad.tid();
    }
    Ok(Built { bytes, is_message: given_len.is_none(), warnings })
}

fn length(node: &Node) -> Result<usize, Problem> {
    let len = value::plain(node, 64)?;
    let over = || {
        Problem::new(format!("{len} is over the limit of {} KiB for a frame", MAX_FRAME_LEN >> 10))
    };
    usize::try_from(len).ok().filter(|&len| len <= MAX_FRAME_LEN).ok_or_else(over)
}

struct Headers<'a> {
    layers: &'a Layers<'a>,
    identity: Identity,
    tid: u64,
}

impl Headers<'_> {
    fn write(&self, writer: &mut Writer) -> Result<(), Problem> {
        self.base(writer)?;
        self.rmpp(writer)?;
        if let Some(place) = writer.mad().class_header().map(Place::of) {
            self.class(writer, place)?;
        }
        let mad = writer.mad();
        if let Some(stray) =
            self.layers.names(Role::Header).find(|name| writer.header(name).is_none())
        {
            let why = format!(
                "a MAD of {} with {} bytes has no such header",
                mad.protocol(),
                mad.bytes().len()
            );
            return Err(Problem::new(why).under(stray));
        }
        self.modifier(writer)
    }

    /// Writes a header's fields, and explains one that only another form of it has.
    fn layer(&self, writer: &mut Writer, place: Place, others: &[&str]) -> Result<(), Problem> {
        let name = place.table.name;
        let object = self.layers.get(name);
        let is_elsewhere = |key: &str| {
            let has_key = |table: &'static Table| {
                table.name == name && fields::has_key(self.layers.registry, table, key)
            };
            !has_key(place.table) && header_tables().any(has_key)
        };
        let result = writer.layout(place, object, others).map_err(|problem| {
            let Some((key, _)) = object.iter().find(|(key, _)| is_elsewhere(key)) else {
                return problem;
            };
            Problem::new(
                "only another form of this header has that field: see the class, or the RMPP type",
            )
            .under(key)
        });
        result.map_err(|problem| problem.under(name))
    }

    fn base(&self, writer: &mut Writer) -> Result<(), Problem> {
        let Identity { protocol, base_version, class, method, attr_id } = self.identity;
        let scope = self.layers.scope(Some(protocol));
        let plain = Place { table: MadHeader::TABLE, start: 0, end: writer.bytes.len(), scope };
        writer.put(plain, "base_version", base_version);
        writer.put(plain, "mgmt_class", u8::from(class));
        writer.put(plain, "method", u8::from(method));
        writer.put(plain, "attr_id", attr_id);

        let place = Place { scope, ..writer.header("mad").unwrap_or(plain) };
        let given = self.layers.get("mad");
        writer.default(place, given, "class_version", protocol.class_version());
        writer.default(place, given, "tid", self.tid);
        writer.default(place, given, "direction", method.is_response());
        self.layer(writer, place, &["mgmt_class", "length", "data", "trailing"])?;
        if class == MgmtClass::SubnDirected {
            self.hop_count(writer, place)?;
        }
        Ok(())
    }

    fn hop_count(&self, writer: &mut Writer, base: Place) -> Result<(), Problem> {
        let layer = if self.identity.protocol.is_omni_path() { "opa_smp" } else { "smp" };
        let at_path = |why: &str| Problem::new(why).under("initial_path").under(layer);
        let Some(route) =
            self.layers.read(layer, "initial_path", |path| value::bytes(path, Format::Route))?
        else {
            return Ok(());
        };
        let given = self.layers.get("mad");
        if !given.has("hop_count") && route.first() != Some(&0) {
            return Err(at_path("a route starts with 0, as in 0,1,5"));
        }
        writer.default(base, given, "hop_count", route.len() as u64 - 1);
        if writer.mad().route().is_some_and(|used| used.len() != route.len()) {
            writer
                .warnings
                .push(at_path("mad.hop_count gives another length: delete it to have it counted"));
        }
        Ok(())
    }

    fn rmpp(&self, writer: &mut Writer) -> Result<(), Problem> {
        let Some(place) = writer.header("rmpp") else { return Ok(()) };
        let given = self.layers.get("rmpp");
        let number = |name| identity::number(self.layers, RmppHeader::TABLE, name, None);
        let mad = writer.mad();
        let is_needed = (mad.is_table() && mad.status().is_success())
            || mad.bytes().len() > MadHeader::max_mad_len(mad.base_version());
        if number("active")?.map_or(is_needed || self.layers.has("rmpp"), |active| active != 0) {
            let kind = number("type")?.map_or(RmppType::Data, |kind| (kind as u8).into());
            let is_data = kind == RmppType::Data;
            let is_part = given.has("segment_number") || given.has("first");
            writer.put(place, "active", true);
            writer.put(place, "type", u8::from(kind));
            writer.default(place, given, "version", RmppHeader::CURRENT_VERSION);
            writer.default(place, given, "resp_time", RmppHeader::NO_RESP_TIME.0);
            writer.default(place, given, "segment_number", is_data);
            writer.default(
                place,
                given,
                "first",
                is_data && number("segment_number")?.is_none_or(|own| own == 1),
            );
            writer.default(place, given, "last", is_data && !is_part);
        }
        self.layer(writer, writer.header("rmpp").unwrap_or(place), &["data"])
    }

    fn class(&self, writer: &mut Writer, place: Place) -> Result<(), Problem> {
        let (given, protocol) = (self.layers.get(place.table.name), self.identity.protocol);
        let permissive =
            if protocol.is_omni_path() { OpaLid::PERMISSIVE.0 } else { Lid::PERMISSIVE.0.into() };
        writer.default(place, given, "dr_slid", permissive);
        writer.default(place, given, "dr_dlid", permissive);
        writer.default(place, given, "oui", protocol.oui().unwrap_or_default().0);
        self.layer(writer, place, &[])
    }

    fn modifier(&self, writer: &mut Writer) -> Result<(), Problem> {
        if !self.layers.has("modifier") {
            return Ok(());
        }
        let mad = writer.mad();
        let place = mad.modifier().map(Place::of);
        let write = |bytes: &mut [u8]| {
            let place = place.ok_or(Problem::new(
                "this attribute's modifier has no fields: give mad.attr_mod",
            ))?;
            Writer::new(self.layers.registry, bytes).layout(place, self.layers.get("modifier"), &[])
        };
        if !self.layers.get("mad").has("attr_mod") {
            return write(writer.bytes).map_err(|problem| problem.under("modifier"));
        }
        let mut edited = writer.bytes[..writer.bytes.len().min(MadHeader::LEN)].to_vec();
        if write(&mut edited).is_err() || !writer.bytes.starts_with(&edited) {
            let why =
                "ignored, since it differs from mad.attr_mod: delete the one that is not meant";
            writer.warnings.push(Problem::new(why).under("modifier"));
        }
        Ok(())
    }
}
