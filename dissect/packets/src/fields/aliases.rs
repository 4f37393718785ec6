//! The names that tshark has too. Filters and columns give them tshark's meaning, even where JSON
//! and the tree have the same name with another.

use super::schema::{Route, Source};
use super::{Schema, Scope, Selector, tshark};
use mad_codec::{Layout, MadHeader};

/// Each name, and the fields of ours that it stands for within its [`Scope`].
const ALIASES: &[(&str, &[&str])] = &[
    ("frame", &["frame"]),
    ("frame.number", &["frame.number"]),
    ("frame.time_epoch", &["frame.time_epoch"]),
    ("frame.time_relative", &["frame.time_relative"]),
    ("frame.time_delta", &["frame.time_delta"]),
    ("erf", &["erf"]),
    ("eth", &["eth"]),
    ("eth.src", &["eth.src"]),
    ("eth.dst", &["eth.dst"]),
    ("eth.addr", &["eth.dst", "eth.src"]),
    ("ip", &["ip"]),
    ("ip.src", &["ip.src"]),
    ("ip.dst", &["ip.dst"]),
    ("ip.addr", &["ip.src", "ip.dst"]),
    ("ipv6", &["ip"]),
    ("ipv6.src", &["ip.src"]),
    ("ipv6.dst", &["ip.dst"]),
    ("ipv6.addr", &["ip.src", "ip.dst"]),
    ("udp", &["udp"]),
    ("udp.port", &["udp.src_port", "udp.dst_port"]),
    ("udp.srcport", &["udp.src_port"]),
    ("udp.dstport", &["udp.dst_port"]),
    ("_ws.col.Info", &["info"]),
    ("_ws.col.info", &["info"]),
    ("infiniband.lrh", &["lrh"]),
    ("infiniband.lrh.vl", &["lrh.vl"]),
    ("infiniband.lrh.lver", &["lrh.link_version"]),
    ("infiniband.lrh.sl", &["lrh.sl"]),
    ("infiniband.lrh.lnh", &["lrh.lnh"]),
    ("infiniband.lrh.dlid", &["lrh.dlid"]),
    ("infiniband.lrh.pktlen", &["lrh.packet_length"]),
    ("infiniband.lrh.slid", &["lrh.slid"]),
    ("infiniband.grh", &["grh"]),
    ("infiniband.grh.ipver", &["grh.ip_version"]),
    ("infiniband.grh.tclass", &["grh.traffic_class"]),
    ("infiniband.grh.flowlabel", &["grh.flow_label"]),
    ("infiniband.grh.paylen", &["grh.payload_length"]),
    ("infiniband.grh.nxthdr", &["grh.next_header"]),
    ("infiniband.grh.hoplmt", &["grh.hop_limit"]),
    ("infiniband.grh.sgid", &["grh.sgid"]),
    ("infiniband.grh.dgid", &["grh.dgid"]),
    ("infiniband.bth", &["bth"]),
    ("infiniband.bth.opcode", &["bth.opcode"]),
    ("infiniband.bth.se", &["bth.solicited_event"]),
    ("infiniband.bth.m", &["bth.mig_req"]),
    ("infiniband.bth.padcnt", &["bth.pad_count"]),
    ("infiniband.bth.tver", &["bth.transport_version"]),
    ("infiniband.bth.p_key", &["bth.p_key"]),
    ("infiniband.bth.destqp", &["bth.dest_qp"]),
    ("infiniband.bth.a", &["bth.ack_req"]),
    ("infiniband.bth.psn", &["bth.psn"]),
    ("infiniband.deth", &["deth"]),
    ("infiniband.deth.q_key", &["deth.q_key"]),
    ("infiniband.deth.srcqp", &["deth.src_qp"]),
    ("infiniband.mad", &["mad"]),
    ("infiniband.mad.baseversion", &["mad.base_version"]),
    ("infiniband.mad.mgmtclass", &["mad.mgmt_class"]),
    ("infiniband.mad.classversion", &["mad.class_version"]),
    ("infiniband.mad.method", &["mad.method"]),
    ("infiniband.mad.status", &["mad.status"]),
    ("infiniband.mad.classspecific", &["mad.class_specific"]),
    ("infiniband.mad.transactionid", &["mad.tid"]),
    ("infiniband.mad.attributeid", &["mad.attr_id"]),
    ("infiniband.mad.attributemodifier", &["mad.attr_mod"]),
];

/// The names of tshark's that maddump takes.
pub fn names() -> impl Iterator<Item = &'static str> {
    let computed = tshark::FIELDS.fields.iter().map(|spec| spec.name);
    ALIASES.iter().map(|&(name, _)| name).chain(computed)
}

pub(super) fn resolve(schema: &Schema, name: &str) -> Option<Selector> {
    if let Some(spec) = tshark::FIELDS.fields.iter().find(|spec| spec.name == name) {
        return Some(Selector::computed(spec, Scope::of(name)));
    }
    let (_, targets) = ALIASES.iter().find(|&&(alias, _)| alias == name)?;
    let mut selector = targets.iter().filter_map(|target| Selector::own(schema, target)).reduce(
        |mut all, next| {
            all.routes.extend(next.routes);
            all
        },
    )?;
    selector.tshark = Some(Scope::of(name));
    if selector.tshark == Some(Scope::InfiniBand) {
        selector.routes.retain_mut(|route| {
            let Route::Table(source, table, _) = route else { return false };
            *source = match source {
                Source::Link => Source::InfiniBandLink,
                // tshark does not split the status and the class-specific word of a directed-route SMP.
                _ if *table == MadHeader::TABLE => Source::PlainBaseHeader,
                _ => return false,
            };
            true
        })
    }
    Some(selector)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_alias_names_fields_that_exist() {
        let schema = Schema::default();
        let missing: Vec<_> = ALIASES
            .iter()
            .flat_map(|(_, targets)| *targets)
            .filter(|target| Selector::own(&schema, target).is_none())
            .collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
