//! tshark's names for the header fields, with tshark's meaning.

use super::Selector;
use super::catalog::{Route, Source};
use mad_codec::{Layout, MadHeader};

const ALIASES: &[(&str, &[&str])] = &[
    ("frame.len", &["frame.length"]),
    ("frame.cap_len", &["frame.captured_length"]),
    ("eth.addr", &["eth.dst", "eth.src"]),
    ("ip.addr", &["ip.src", "ip.dst"]),
    ("ipv6.addr", &["ip.src", "ip.dst"]),
    ("ipv6.src", &["ip.src"]),
    ("ipv6.dst", &["ip.dst"]),
    ("udp.port", &["udp.src_port", "udp.dst_port"]),
    ("udp.srcport", &["udp.src_port"]),
    ("udp.dstport", &["udp.dst_port"]),
    ("_ws.col.Info", &["info"]),
    ("_ws.col.info", &["info"]),
    ("infiniband", &["bth"]),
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

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    ALIASES.iter().map(|&(name, _)| name)
}

pub(super) fn resolve(name: &str) -> Option<Selector> {
    let (_, targets) = ALIASES.iter().find(|&&(alias, _)| alias == name)?;
    let mut selector =
        targets.iter().filter_map(|target| Selector::own(target)).reduce(|mut all, next| {
            all.routes.extend(next.routes);
            all
        })?;
    match name.split_once('.') {
        Some((layer @ ("ip" | "ipv6"), _)) => selector.only_ipv6 = Some(layer == "ipv6"),
        // tshark does not split the status and the class-specific word of a directed-route SMP.
        Some((_, field)) if field.starts_with("mad") => {
            selector.routes.retain_mut(|route| match route {
                Route::Table(source, table, _) if *table == MadHeader::TABLE => {
                    *source = Source::PlainBaseHeader;
                    true
                }
                _ => false,
            })
        }
        _ => {}
    }
    Some(selector)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_alias_names_fields_that_exist() {
        let missing: Vec<_> = ALIASES
            .iter()
            .flat_map(|(_, targets)| *targets)
            .filter(|target| Selector::own(target).is_none())
            .collect();
        assert!(missing.is_empty(), "{missing:?}");
    }
}
