//! Builds the bytes of a MAD: its length, then its headers, with a default for what is left out.

use crate::ib::cm::nvme;
use crate::layout::{Format, Layout};
use crate::{Lid, MAD_LEN, MadHeader, MgmtClass, OpaLid, RmppHeader, RmppType, header_tables};
use alloc::{format, vec, vec::Vec};

use super::body::Body;
use super::fields::{self, Place, Writer};
use super::identity::{self, Identity};
use super::layers::{Layers, Role};
use super::node::Node;
use super::{Problem, value};

/// Returns the MAD, which may be a message of several packets, and any warnings. `max_len` limits
/// `mad.length`.
pub fn build(
    layers: &Layers,
    last_request_tid: &mut u64,
    max_len: usize,
) -> Result<(Vec<u8>, Vec<Problem>), Problem> {
    let identity = Identity::of(layers)?;
    let is_new = !identity.method.is_response() && !layers.get("rmpp").has("type");
    let headers = Headers { layers, identity, tid: last_request_tid.wrapping_add(is_new.into()) };
    let body = Body::of(layers)?;
    let len = match layers.read("mad", "length", |node| length(node, max_len))? {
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
    nvme(layers, &mut writer).map_err(|problem| problem.under("nvme"))?;
    let warnings = writer.warnings;

    let mad = layers.registry.view(&bytes);
    if !mad.is_response() {
        *last_request_tid = mad.tid();
    }
    Ok((bytes, warnings))
}

/// Writes the `nvme` layer into the private data, unless that is given too.
fn nvme(layers: &Layers, writer: &mut Writer) -> Result<(), Problem> {
    if !layers.has("nvme") {
        return Ok(());
    }
    let place = nvme::placed(&writer.mad()).map(Place::of);
    let place = place.ok_or(Problem::new("only a REP, a REJ or a REQ with an ip_header has it"))?;
    let mut edited = writer.bytes.to_vec();
    Writer::new(layers.registry, &mut edited).layout(place, layers.get("nvme"), &[])?;
    let attribute = layers.attribute.and_then(|(_, node)| node.object().ok());
    if !attribute.is_some_and(|fields| fields.has("private_data")) {
        writer.bytes.copy_from_slice(&edited);
    } else if edited != writer.bytes {
        let why = "ignored, since it differs from private_data: delete the one that is not meant";
        writer.warnings.push(Problem::new(why).under("nvme"));
    }
    Ok(())
}

fn length(node: &Node, max_len: usize) -> Result<usize, Problem> {
    let len = value::plain(node, 64)?;
    let over =
        || Problem::new(format!("{len} is over the limit of {} KiB for a frame", max_len >> 10));
    usize::try_from(len).ok().filter(|&len| len <= max_len).ok_or_else(over)
}

/// Each header gets its defaults first, and then the fields that are given.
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
        let mut given = self.layers.names(Role::Header);
        if let Some(stray) = given.find(|name| writer.header(name).is_none()) {
            let (protocol, len) = (writer.mad().protocol(), writer.bytes.len());
            let why = format!("a MAD of {protocol} with {len} bytes has no such header");
            return Err(Problem::new(why).under(stray));
        }
        self.modifier(writer)
    }

    /// Writes a header's fields, and explains one that only another form of it has.
    fn layer(
        &self,
        writer: &mut Writer,
        place: Place,
        others: &[&'static str],
    ) -> Result<(), Problem> {
        let name = place.table.name;
        let given = self.layers.get(name);
        let Err(problem) = writer.layout(place, given, others) else { return Ok(()) };
        let is_elsewhere = |key: &str| {
            let has_key = |table| fields::has_key(self.layers.registry, table, key);
            !has_key(place.table) && header_tables().filter(|it| it.name == name).any(has_key)
        };
        let why =
            "only another form of this header has that field: see the class, or the RMPP type";
        match given.iter().find(|(key, _)| is_elsewhere(key)) {
            Some((key, _)) => Err(Problem::with(name, key, why)),
            None => Err(problem.under(name)),
        }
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
        writer.put(place, "class_version", protocol.class_version());
        writer.put(place, "tid", self.tid);
        writer.put(place, "direction", method.is_response());
        self.layer(writer, place, &["mgmt_class", "length", "data", "trailing"])?;
        if class == MgmtClass::SubnDirected {
            self.hop_count(writer, place)?;
        }
        Ok(())
    }

    fn hop_count(&self, writer: &mut Writer, base: Place) -> Result<(), Problem> {
        let layer = if self.identity.protocol.is_omni_path() { "opa_smp" } else { "smp" };
        let at_path = |why: &str| Problem::with(layer, "initial_path", why);
        let Some(route) =
            self.layers.read(layer, "initial_path", |path| value::bytes(path, Format::Route))?
        else {
            return Ok(());
        };
        if !self.layers.get("mad").has("hop_count") {
            if route.first() != Some(&0) {
                return Err(at_path("a route starts with 0, as in 0,1,5"));
            }
            writer.put(base, "hop_count", route.len() as u64 - 1);
        }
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
            let is_first = is_data && number("segment_number")?.is_none_or(|own| own == 1);
            writer.put(place, "active", true);
            writer.put(place, "type", u8::from(kind));
            writer.put(place, "version", RmppHeader::CURRENT_VERSION);
            writer.put(place, "resp_time", RmppHeader::NO_RESP_TIME.0);
            writer.put(place, "segment_number", is_data);
            writer.put(place, "first", is_first);
            writer.put(place, "last", is_data && !is_part);
        }
        self.layer(writer, writer.header("rmpp").unwrap_or(place), &["data"])
    }

    fn class(&self, writer: &mut Writer, place: Place) -> Result<(), Problem> {
        let protocol = self.identity.protocol;
        let permissive =
            if protocol.is_omni_path() { OpaLid::PERMISSIVE.0 } else { Lid::PERMISSIVE.0.into() };
        writer.put(place, "dr_slid", permissive);
        writer.put(place, "dr_dlid", permissive);
        writer.put(place, "oui", protocol.oui().unwrap_or_default().0);
        self.layer(writer, place, &[])
    }

    fn modifier(&self, writer: &mut Writer) -> Result<(), Problem> {
        if !self.layers.has("modifier") {
            return Ok(());
        }
        let place = writer.mad().modifier().map(Place::of);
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
