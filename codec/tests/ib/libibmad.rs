//! Every attribute field that libibmad knows, on seeded random bytes.

use crate::fields::{Fields, response};
use crate::{c, peer_names};
use mad_codec::Protocol::{self, Congestion, Perf, Subn, SubnAdm};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use std::process::Command;

/// A field of one bit is misplaced unseen once in 2 to this power runs.
const ROUNDS: usize = 24;

/// Consecutive entries of `enum MAD_FIELDS`. Names are given without `IB_` and `_F`.
#[derive(Clone, Copy)]
struct Run {
    protocol: Protocol,
    attribute: &'static str,
    /// `FIRST..LAST`, one field, or a prefix with `_*` for its `_FIRST` to its `_LAST`.
    fields: &'static str,
    /// The table entry that the fields describe, and the byte at which infiniband-diags reads it.
    entry: (&'static str, usize),
    /// Bytes that are not random, because they choose a layout.
    fixed: &'static [(usize, u8)],
}

const fn run(protocol: Protocol, attribute: &'static str, fields: &'static str) -> Run {
    Run { protocol, attribute, fields, entry: ("", 0), fixed: &[] }
}

impl Run {
    const fn entry(self, path: &'static str, byte: usize) -> Self {
        Self { entry: (path, byte), ..self }
    }

    const fn with(self, fixed: &'static [(usize, u8)]) -> Self {
        Self { fixed, ..self }
    }

    /// The attribute ID, and the first and last field, in C.
    fn constants(&self) -> [String; 3] {
        let (first, last) = self.fields.split_once("..").unwrap_or((self.fields, self.fields));
        let field = |name: &str, end| format!("IB_{}_F", name.replace('*', end));
        [self.attribute.into(), field(first, "FIRST"), field(last, "LAST")]
    }
}

const SWITCH_LOG: &[(usize, u8)] = &[(0, 1)];
const CA_LOG: &[(usize, u8)] = &[(0, 2)];

/// Left out, because libibmad reads them from the wrong half of their word: QP1Dropped of
/// PortCounters, and the four FEC modes for HDR and NDR. `opensm` and `literal` cover those.
#[rustfmt::skip]
const RUNS: &[Run] = &[
    run(Perf, "CLASS_PORT_INFO", "CPI_BASEVER..CPI_TRAP_QKEY"),
    run(Subn, "NOTICE", "NOTICE_IS_GENERIC..NOTICE_DATA_DETAILS"),
    run(Subn, "NOTICE", "NOTICE_DATA_LID").with(&[(0, 0x81), (4, 0), (5, 128)]),
    run(Subn, "NOTICE", "NOTICE_DATA_144_LID..NOTICE_DATA_144_CAPMASK").with(&[(0, 0x84), (4, 0), (5, 144)]),

    run(Subn, "IB_ATTR_NODE_DESC", "NODE_DESC"),
    run(Subn, "IB_ATTR_NODE_INFO", "NODE_*"),
    run(Subn, "IB_ATTR_SWITCH_INFO", "SW_*"),
    run(Subn, "IB_ATTR_GUID_INFO", "GI_GUID0..GI_GUID7"),
    run(Subn, "IB_ATTR_PORT_INFO", "PORT_*"),
    run(Subn, "IB_ATTR_PORT_INFO", "PORT_CAPMASK2..PORT_LINK_SPEED_EXT_LAST"),
    run(Subn, "IB_ATTR_SLVL_TABLE", "SLTOVL_MAPPING_TABLE"),
    run(Subn, "IB_ATTR_VL_ARBITRATION", "VL_ARBITRATION_TABLE"),
    run(Subn, "IB_ATTR_LINEARFORWTBL", "LINEAR_FORW_TBL"),
    run(Subn, "IB_ATTR_MULTICASTFORWTBL", "MULTICAST_FORW_TBL"),
    run(Subn, "IB_ATTR_SMINFO", "SMINFO_GUID..SMINFO_STATE"),
    run(Subn, "IB_ATTR_PORT_INFO_EXT", "PORT_EXT_*"),
    run(Subn, "IB_ATTR_MLNX_EXT_PORT_INFO", "MLNX_EXT_PORT_STATE_CHG_ENABLE..MLNX_EXT_PORT_LAST"),

    run(SubnAdm, "IB_SA_ATTR_NODERECORD", "SA_NR_*"),
    run(SubnAdm, "IB_SA_ATTR_GUIDINFORECORD", "SA_GIR_LID..SA_GIR_GUID7"),
    run(SubnAdm, "IB_SA_ATTR_SERVICERECORD", "SA_SR_ID..SA_SR_DATA"),
    run(SubnAdm, "IB_SA_ATTR_PATHRECORD", "SA_PR_DGID..SA_PR_SL"),
    run(SubnAdm, "IB_SA_ATTR_MCRECORD", "SA_MCM_MGID..SA_MCM_PROXY_JOIN"),
    run(SubnAdm, "IB_SA_ATTR_MULTIPATH", "SA_MP_NPATH..SA_MP_GID0").with(&[(15, 2), (16, 3)]),

    run(Perf, "IB_GSI_PORT_SAMPLES_CONTROL", "PSC_OPCODE..PSC_LAST"),
    run(Perf, "IB_GSI_PORT_SAMPLES_RESULT", "PSR_TAG..PSR_LAST"),
    run(Perf, "IB_GSI_PORT_COUNTERS", "PC_*"),
    run(Perf, "IB_GSI_PORT_RCV_ERROR_DETAILS", "PC_RCV_LOCAL_PHY_ERR..PC_RCV_ERR_LAST"),
    run(Perf, "IB_GSI_PORT_XMIT_DISCARD_DETAILS", "PC_XMT_INACT_DISC..PC_XMT_DISC_LAST"),
    run(Perf, "IB_GSI_PORT_PORT_OP_RCV_COUNTERS", "PC_PORT_OP_RCV_COUNTERS_*"),
    run(Perf, "IB_GSI_PORT_PORT_FLOW_CTL_COUNTERS", "PC_PORT_FLOW_CTL_COUNTERS_*"),
    run(Perf, "IB_GSI_PORT_PORT_VL_OP_PACKETS", "PC_PORT_VL_OP_PACKETS_*"),
    run(Perf, "IB_GSI_PORT_PORT_VL_OP_DATA", "PC_PORT_VL_OP_DATA_*"),
    run(Perf, "IB_GSI_PORT_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS", "PC_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS_*"),
    run(Perf, "IB_GSI_PORT_PORT_VL_XMIT_WAIT_COUNTERS", "PC_PORT_VL_XMIT_WAIT_COUNTERS_*"),
    run(Perf, "IB_GSI_PORT_COUNTERS_EXT", "PC_EXT_*"),
    run(Perf, "IB_GSI_PORT_COUNTERS_EXT", "PC_EXT_COUNTER_SELECT2..PC_EXT_ERR_LAST"),
    run(Perf, "IB_GSI_PORT_EXT_SPEEDS_COUNTERS", "PESC_PORT_SELECT..PESC_LAST"),
    run(Perf, "IB_GSI_PORT_EXT_SPEEDS_COUNTERS", "PESC_RSFEC_*"),
    run(Perf, "IB_GSI_SW_PORT_VL_CONGESTION", "PC_SW_PORT_VL_CONGESTION_*"),
    run(Perf, "IB_GSI_PORT_RCV_CON_CTRL", "PC_RCV_CON_CTRL_*"),
    run(Perf, "IB_GSI_PORT_SL_RCV_FECN", "PC_SL_RCV_FECN_*"),
    run(Perf, "IB_GSI_PORT_SL_RCV_BECN", "PC_SL_RCV_BECN_*"),
    run(Perf, "IB_GSI_PORT_XMIT_CON_CTRL", "PC_XMIT_CON_CTRL_*"),
    run(Perf, "IB_GSI_PORT_VL_XMIT_TIME_CONG", "PC_VL_XMIT_TIME_CONG_*"),
    run(Perf, "IB_GSI_PORT_XMIT_DATA_SL", "PC_XMT_DATA_SL_*"),
    run(Perf, "IB_GSI_PORT_RCV_DATA_SL", "PC_RCV_DATA_SL_*"),

    run(Congestion, "IB_CC_ATTR_CONGESTION_INFO", "CC_CONGESTION_INFO_*"),
    run(Congestion, "IB_CC_ATTR_CONGESTION_KEY_INFO", "CC_CONGESTION_KEY_INFO_*"),
    run(Congestion, "IB_CC_ATTR_CONGESTION_LOG", "CC_CONGESTION_LOG_*"),
    run(Congestion, "IB_CC_ATTR_CONGESTION_LOG", "CC_CONGESTION_LOG_SWITCH_*").with(SWITCH_LOG),
    run(Congestion, "IB_CC_ATTR_CONGESTION_LOG", "CC_CONGESTION_LOG_ENTRY_SWITCH_*").with(SWITCH_LOG).entry("switch_log.events.14.", 40 + 14 * 12),
    run(Congestion, "IB_CC_ATTR_CONGESTION_LOG", "CC_CONGESTION_LOG_CA_*").with(CA_LOG),
    run(Congestion, "IB_CC_ATTR_CONGESTION_LOG", "CC_CONGESTION_LOG_ENTRY_CA_*").with(CA_LOG).entry("ca_log.events.12.", 12 + 12 * 16),
    run(Congestion, "IB_CC_ATTR_SWITCH_CONGESTION_SETTING", "CC_SWITCH_CONGESTION_SETTING_*"),
    run(Congestion, "IB_CC_ATTR_SWITCH_PORT_CONGESTION_SETTING", "CC_SWITCH_PORT_CONGESTION_SETTING_ELEMENT_*").entry("ports.31.", 31 * 4),
    run(Congestion, "IB_CC_ATTR_CA_CONGESTION_SETTING", "CC_CA_CONGESTION_SETTING_*"),
    run(Congestion, "IB_CC_ATTR_CA_CONGESTION_SETTING", "CC_CA_CONGESTION_ENTRY_*").entry("entries.15.", 4 + 15 * 8),
    run(Congestion, "IB_CC_ATTR_CONGESTION_CONTROL_TABLE", "CC_CONGESTION_CONTROL_TABLE_*"),
    run(Congestion, "IB_CC_ATTR_CONGESTION_CONTROL_TABLE", "CC_CONGESTION_CONTROL_TABLE_ENTRY_*").entry("entries.63.", 4 + 63 * 2),
    run(Congestion, "IB_CC_ATTR_TIMESTAMP", "CC_TIMESTAMP_*"),
];

#[test]
#[ignore = "needs cc and libibmad"]
fn fields_agree_on_random_bytes() {
    let constants: Vec<_> = RUNS.iter().flat_map(Run::constants).collect();
    let constants = c::evaluate("libibmad-constants", &["infiniband/mad.h"], &constants);
    let program = c::compile("libibmad", include_str!("libibmad.c"), &["-libmad"]);
    let mut random = TestRng::deterministic_rng(RngAlgorithm::ChaCha);
    let (mut compared, mut faults) = (0, Vec::new());

    for (run, constants) in RUNS.iter().zip(constants.chunks(3)) {
        let &[id, first, last] = constants else { unreachable!() };
        let mut samples = [[0; 232]; ROUNDS];
        for data in &mut samples {
            random.fill_bytes(data);
            run.fixed.iter().for_each(|&(at, byte)| data[at] = byte);
        }
        let printed = c::output(
            Command::new(program.get_program())
                .args([first.to_string(), last.to_string()])
                .args(samples.iter().map(|data| hex::encode(&data[run.entry.1..]))),
        );
        let printed: Vec<_> = printed.split_terminator("\n\n").collect();
        assert_eq!(printed.len(), ROUNDS, "{}", run.fields);

        let mut paths = Vec::new();
        for (data, printed) in samples.iter().zip(printed) {
            let mad = response(run.protocol, id as u16, data);
            let ours = Fields::of(&mad);
            for (index, line) in printed.lines().enumerate() {
                let (name, theirs) = line.split_once(' ').unwrap();
                if index == paths.len() {
                    paths.push(peer_names::find(&ours, run.entry.0, name));
                }
                let value = paths[index].as_ref().map(|path| ours.digits(path));
                if value.as_deref() != Some(theirs.trim_start_matches('0')) {
                    faults.push(format!("{}: {name} is {theirs}, not {value:?}", run.attribute));
                }
            }
        }
        compared += paths.len();
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(compared >= 570, "only {compared} fields were compared");
}
