//! What the library builds, against what infiniband-diags and OpenSM sent.

pub mod private_class;
mod serialized;

use crate::support::mads_in;
use mad_codec::ib::sa::{NodeRecord, PathRecord};
use mad_codec::ib::smp::{NodeInfo, PortInfo};
use mad_codec::{EncodeError, Guid, Lid, Mad, MadView, Method, Query, SaStatus};

fn frame(number: usize) -> Vec<u8> {
    mads_in("opensm/diags.pcap").swap_remove(number - 1)
}

fn tid(mad: &[u8]) -> u64 {
    MadView::new(mad).unwrap().tid()
}

#[test]
fn a_directed_get_is_what_smpquery_sends() {
    let sent = frame(47);
    let built = Mad::get::<NodeInfo>().along("0,1,5".parse().unwrap()).with_tid(tid(&sent));
    assert_eq!(built.encode().unwrap(), sent);
}

#[test]
fn a_path_query_is_what_saquery_sends() {
    let sent = Mad::decode(&frame(278)).unwrap();
    let query = Query::new()
        .with(PathRecord::DLID, Lid(3))
        .with(PathRecord::SLID, Lid(1))
        .with(PathRecord::NUMB_PATH, 127);
    let built = query.request(Method::GetTable).unwrap().with_tid(sent.header.tid);
    assert_eq!(
        (built.header, built.class_header, built.data),
        (sent.header, sent.class_header, sent.data)
    );
}

#[test]
fn a_query_reaches_into_an_embedded_layout() {
    let query = Query::new().with(NodeRecord::NODE_INFO.then(NodeInfo::PORT_GUID), Guid(7));
    // OpenSM's IB_NR_COMPMASK_PORTGUID.
    assert_eq!(query.component_mask(), 1 << 8);
    assert_eq!(
        query
            .clone()
            .request(Method::Get)
            .unwrap()
            .attribute::<NodeRecord>()
            .unwrap()
            .node_info
            .port_guid,
        Guid(7)
    );

    let request = query.request(Method::GetTable).unwrap().encode().unwrap();
    let query = Query::<NodeRecord>::from_request(&MadView::new(&request).unwrap()).unwrap();
    let record = |guid| NodeRecord {
        lid: Lid(9),
        node_info: NodeInfo { port_guid: Guid(guid), ..NodeInfo::default() },
        ..NodeRecord::default()
    };
    assert_eq!(
        (query.matches(&record(7)), query.matches(&record(6)), query.get(NodeRecord::LID)),
        (true, false, None)
    );
    assert!(query.without(NodeRecord::NODE_INFO).matches(&record(6)));

    let error = Query::new().with(PathRecord::SL, 16).request(Method::Get).unwrap_err();
    assert_eq!(
        error,
        EncodeError::TooWide { layer: "path_record", field: "sl", value: 16, bits: 4 }
    );
}

#[test]
fn a_response_is_what_the_agent_sent() {
    let (request, sent) = (Mad::decode(&frame(11)).unwrap(), Mad::decode(&frame(12)).unwrap());
    let port: PortInfo = sent.attribute().unwrap();
    let built = request.response().with_body(&port).unwrap().with_tid(sent.header.tid);
    // The simulator leaves stale bytes after the data.
    assert_eq!(
        (built.header, built.class_header, built.data),
        (sent.header, sent.class_header, sent.data)
    );

    let (request, sent) = (Mad::decode(&frame(47)).unwrap(), Mad::decode(&frame(48)).unwrap());
    assert_eq!(request.response().with_tid(sent.header.tid).header, sent.header);
}

#[test]
fn a_table_has_the_stride_and_length_that_opensm_gives() {
    let (request, sent) = (Mad::decode(&frame(274)).unwrap(), Mad::decode(&frame(275)).unwrap());
    let records: Vec<NodeRecord> = sent.records().unwrap();
    assert_eq!(records[0].node_description.description.to_string(), "leaf01");
    let built = request.response().with_records(&records).unwrap();
    assert_eq!(built.rmpp.as_ref().unwrap().payload_length, sent.rmpp.unwrap().payload_length);
    assert_eq!((built.header.method, &built.data[..]), (Method::GetTableResp, &sent.data[..112]));
    assert_eq!(built.records::<NodeRecord>().unwrap(), records);
    assert_eq!(built.with_status(SaStatus::NoResources).records::<NodeRecord>().unwrap(), []);
}
