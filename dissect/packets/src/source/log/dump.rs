//! Reads the rows of OpenSM's dumps, such as `hop_count...............0x2`.

use mad_codec::ib::sa::{McMemberRecord as Member, PathRecord as Path};
use mad_codec::{
    Attribute, DirectedSmpHeader, Layout, MadHeader, Method, MgmtClass, Protocol, RmppHeader,
    SaHeader,
};

use super::draft::*;
use super::scan;

type Rows = &'static [(&'static str, Place)];

const CLASS_HEADER: usize = MadHeader::LEN;
const SA_HEADER: usize = RmppHeader::PAYLOAD_OFFSET;
const SA_DATA: usize = SA_HEADER + SaHeader::LEN;
const RMPP: Place = place!(CLASS_HEADER, RmppHeader::VERSION => RmppHeader::PAYLOAD_LENGTH);

const SMP: Rows = &[
    ("base_ver", place!(MadHeader::BASE_VERSION)),
    ("mgmt_class", CLASS),
    ("class_ver", place!(MadHeader::CLASS_VERSION)),
    ("method", METHOD),
    ("D bit", DIRECTION),
    ("hop_ptr", HOP_POINTER),
    ("hop_count", HOP_COUNT),
    ("trans_id", TID),
    ("attr_id", ATTR_ID),
    ("attr_mod", ATTR_MOD),
    ("m_key", place!(CLASS_HEADER, DirectedSmpHeader::M_KEY)),
    ("dr_slid", DR_SLID),
    ("dr_dlid", DR_DLID),
];

const SA: Rows = &[
    ("base_ver", place!(MadHeader::BASE_VERSION)),
    ("mgmt_class", CLASS),
    ("class_ver", place!(MadHeader::CLASS_VERSION)),
    ("method", METHOD),
    ("status", STATUS),
    ("resv", place!(MadHeader::CLASS_SPECIFIC)),
    ("trans_id", TID),
    ("attr_id", ATTR_ID),
    ("attr_mod", ATTR_MOD),
    ("rmpp_version", place!(CLASS_HEADER, RmppHeader::VERSION)),
    ("rmpp_type", place!(CLASS_HEADER, RmppHeader::TYPE)),
    ("rmpp_flags", place!(CLASS_HEADER, RmppHeader::RESP_TIME => RmppHeader::ACTIVE)),
    ("rmpp_status", place!(CLASS_HEADER, RmppHeader::STATUS)),
    ("seg_num", place!(CLASS_HEADER, RmppHeader::SEGMENT_NUMBER)),
    ("payload_len/new_win", place!(CLASS_HEADER, RmppHeader::PAYLOAD_LENGTH)),
    ("sm_key", place!(SA_HEADER, SaHeader::SM_KEY)),
    ("attr_offset", place!(SA_HEADER, SaHeader::ATTR_OFFSET)),
    ("comp_mask", COMPONENT_MASK),
];

pub(super) const MGID: Place = place!(SA_DATA, Member::MGID);
pub(super) const PORT_GID: Place = place!(SA_DATA, Member::PORT_GID);
pub(super) const SCOPE_STATE: Place = place!(SA_DATA, Member::SCOPE => Member::JOIN_STATE);

const MEMBER: Rows = &[
    ("MGID", MGID),
    ("PortGid", PORT_GID),
    ("qkey", place!(SA_DATA, Member::Q_KEY)),
    ("mlid", place!(SA_DATA, Member::MLID)),
    ("mtu", place!(SA_DATA, Member::MTU_SELECTOR => Member::MTU)),
    ("TClass", place!(SA_DATA, Member::TCLASS)),
    ("pkey", place!(SA_DATA, Member::P_KEY)),
    ("rate", place!(SA_DATA, Member::RATE_SELECTOR => Member::RATE)),
    ("pkt_life", place!(SA_DATA, Member::PACKET_LIFE_TIME_SELECTOR => Member::PACKET_LIFE_TIME)),
    ("SLFlowLabelHopLimit", place!(SA_DATA, Member::SL => Member::HOP_LIMIT)),
    ("ScopeState", SCOPE_STATE),
    ("ProxyJoin", place!(SA_DATA, Member::PROXY_JOIN)),
];

const PATH: Rows = &[
    ("service_id", place!(SA_DATA, Path::SERVICE_ID)),
    ("dgid", place!(SA_DATA, Path::DGID)),
    ("sgid", place!(SA_DATA, Path::SGID)),
    ("dlid", place!(SA_DATA, Path::DLID)),
    ("slid", place!(SA_DATA, Path::SLID)),
    ("hop_flow_raw", place!(SA_DATA, Path::RAW_TRAFFIC => Path::HOP_LIMIT)),
    ("tclass", place!(SA_DATA, Path::TCLASS)),
    ("num_path_revers", place!(SA_DATA, Path::REVERSIBLE => Path::NUMB_PATH)),
    ("pkey", place!(SA_DATA, Path::P_KEY)),
    ("qos_class", place!(SA_DATA, Path::QOS_CLASS)),
    ("sl", place!(SA_DATA, Path::SL)),
    ("mtu", place!(SA_DATA, Path::MTU_SELECTOR => Path::MTU)),
    ("rate", place!(SA_DATA, Path::RATE_SELECTOR => Path::RATE)),
    ("pkt_life", place!(SA_DATA, Path::PACKET_LIFE_TIME_SELECTOR => Path::PACKET_LIFE_TIME)),
    ("preference", place!(SA_DATA, Path::PREFERENCE)),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Smp,
    SaHeaders,
    /// The record in an SA request, which is dumped apart from its headers.
    Record,
}

pub(super) struct Dump {
    pub kind: Kind,
    pub mad: Partial,
    rows: Rows,
    /// The bytes of an SMP's data that are still to come.
    data: std::ops::Range<usize>,
}

impl Dump {
    /// The dump that a message starts, if it is one that is read.
    pub fn titled(message: &str) -> Option<Self> {
        let like = |protocol| Partial::like(protocol, Method::Get);
        let record = |attr_id| {
            let mut mad = like(Protocol::SubnAdm);
            mad.set(ATTR_ID, attr_id);
            mad
        };
        let title = message.strip_suffix(" dump:")?;
        let (kind, rows, mad) = match title.rsplit_once(": ").map_or(title, |(_, title)| title) {
            "SMP" => (Kind::Smp, SMP, like(Protocol::Subn)),
            "SA MAD" => (Kind::SaHeaders, SA, like(Protocol::SubnAdm)),
            "MCMember Record" => (Kind::Record, MEMBER, record(Member::ID)),
            "PathRecord" => (Kind::Record, PATH, record(Path::ID)),
            _ => return None,
        };
        Some(Self { kind, mad, rows, data: 0..0 })
    }

    /// Takes the next line, unless it is no row of a dump.
    pub fn take(&mut self, row: &str) -> bool {
        let mut take = |byte| _ = self.data.next().inspect(|&at| self.mad.set_byte(at, byte));
        if scan::hex_row(row, &mut take) {
            return true;
        }
        let dots = row.bytes().take(32).position(|byte| byte == b'.');
        if let Some((label, value)) = dots.map(|at| row.split_at(at))
            && value.starts_with("..")
        {
            self.labelled(label, value.trim_start_matches('.'));
            return true;
        }
        if let Some((label, value)) = row.split_once(':') {
            let place = match label {
                "Initial path" => INITIAL_PATH,
                "Return path" => RETURN_PATH,
                _ => return label == "Reserved",
            };
            scan::route(value.trim_start()).inspect(|ports| self.mad.set_path(place, ports));
            self.data = self.mad.view().data_range();
            return true;
        }
        row.is_empty() || row == "MAD IS LID ROUTED"
    }

    fn labelled(&mut self, label: &str, value: &str) {
        match (self.rows.iter().find(|(own, _)| *own == label), scan::number(value)) {
            (Some(&(_, place)), _) if label.ends_with("id") && value.contains(':') => {
                self.mad.set_gid(place, Some(value))
            }
            (Some(&(_, place)), _) if label == "MGID" => self.mad.set_gid(place, Some(value)),
            (Some(&(_, place)), Some(number)) => self.mad.set(place, number),
            (None, Some(status)) if (self.kind, label) == (Kind::Smp, "status") => {
                set_smp_status(&mut self.mad, status)
            }
            _ => {}
        }
    }

    /// Whether the rows that it lacks may yet come.
    pub fn is_cut(&self) -> bool {
        let has = |place| self.mad.has(place);
        match (self.kind, self.rows.last()) {
            (Kind::Smp, _) if self.mad.view().class() != MgmtClass::SubnDirected => !has(ATTR_MOD),
            (Kind::Smp, _) => !has(RETURN_PATH) || !self.data.is_empty(),
            (_, last) => last.is_some_and(|&(_, place)| !has(place)),
        }
    }

    pub fn finish(mut self) -> Partial {
        // The kernel cuts a table into segments, and writes the RMPP header of each itself.
        if self.mad.view().rmpp().is_some() {
            self.mad.forget(RMPP);
        }
        self.mad
    }
}

/// Up to 3.3.2, OpenSM printed the two bytes in the host's order. An SMP's status uses only the low one.
pub(super) fn set_smp_status(mad: &mut Partial, printed: u64) {
    let status = if printed.is_multiple_of(0x100) { printed >> 8 } else { printed };
    let is_directed = mad.view().class() == MgmtClass::SubnDirected;
    mad.set(if is_directed { DIRECTED_STATUS } else { STATUS }, status);
}
