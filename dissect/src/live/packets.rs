//! Turns a message at libibumad into the packets that the kernel sent or received for it,
//! or into the mark of a timeout.

use foldhash::HashMap;
use mad_codec::ib::common::PortModifier;
use mad_codec::ib::smp::PortInfo;
use mad_codec::linux::{UmadHeader, UmadHeaderSize};
use mad_codec::{Gid, Layout, Lid, MAD_LEN, MadHeader, MadView, MgmtClass, rmpp};

use super::lids::{PERMISSIVE, in_wire_order, is_long};
use super::ring::{Entry, device, state};
use super::tap::Message;
use mad_dissect::link::Address;
use mad_dissect::link::build::{self, Envelope, Framing, GlobalRoute};
use mad_dissect::mark::{Mark, Timeout};
use mad_dissect::{Evidence, Frame, Timestamp};

/// Linux passes an Omni-Path LID of more than 16 bits as a GID whose GUID starts with this OUI.
const OPA_OUI: u64 = 0x00_066a;

/// The bits of the header's number that a packet has room for.
const QPN_MASK: u32 = 0xff_ffff;

/// A port's base LID and LMC.
type LidRange = (u32, u8);

#[derive(Default)]
pub struct Packetizer {
    /// By port GID: the LIDs in sysfs, and those that the port itself has since reported.
    /// sysfs is read only once a second, and on a simulator never changes.
    reported_lids: HashMap<[u8; 16], (LidRange, LidRange)>,
    /// Of sends and of receipts.
    latest_headers: [LatestHeader; 2],
    padded: Vec<u8>,
    frame: Vec<u8>,
    /// Messages that no packet can hold.
    pub unframed: u64,
}

impl Packetizer {
    pub fn frames(&mut self, message: &Message, mut each: impl FnMut(&Frame)) {
        let Message { entry, header, mad } = *message;
        let latest = &mut self.latest_headers[usize::from(entry.state == state::RECEIVED)];
        let Some(header) = latest.decode(header) else {
            self.unframed += 1;
            return;
        };
        let view = MadView::lenient(mad);
        // The kernel hands a send back when it times out.
        if entry.state == state::RECEIVED && header.status != 0 {
            match self.timeout(&entry, &header, &view) {
                Some(it) => each(&Mark::Timeout(it).frame(Timestamp(entry.time), &mut self.frame)),
                None => self.unframed += 1,
            }
            return;
        }
        self.note_lid(&entry, &view);
        let envelope = self.envelope(&entry, &header, &view);
        let mut send = |mad: &[u8]| {
            build::frame(&envelope, Timestamp(entry.time), mad, &mut self.frame)
                .map(|frame| each(&Frame { evidence: Evidence::RECORDED, ..frame }))
        };
        let is_whole_message = entry.kernel_rmpp != 0 && view.rmpp().is_some();
        let built = match is_whole_message.then(|| rmpp::segments(mad)) {
            Some(Ok(mut segments)) => segments.try_for_each(|segment| send(&segment)),
            _ if mad.len() < MAD_LEN && view.base_version() != MadHeader::OPA_VERSION => {
                mad.clone_into(&mut self.padded);
                self.padded.resize(MAD_LEN, 0);
                send(&self.padded)
            }
            _ => send(mad),
        };
        self.unframed += u64::from(built.is_err());
    }

    fn timeout(&self, entry: &Entry, header: &UmadHeader, mad: &MadView) -> Option<Timeout> {
        let sent = self.envelope(&Entry { state: state::SENT, ..*entry }, header, mad);
        let Address::Lid(source) = sent.source else { return None };
        Timeout::new(source, mad.bytes())
    }

    fn note_lid(&mut self, entry: &Entry, mad: &MadView) {
        if entry.state == state::RECEIVED
            && mad.hop_count() == Some(0)
            && mad.is_response()
            && let Ok(PortInfo { lid: Lid(lid @ 1..), lmc, .. }) = mad.attribute()
            && let Ok(PortModifier { port, .. }) =
                PortModifier::decode(&mad.attr_mod().to_be_bytes())
            && (port == 0 || port == entry.port_number)
        {
            self.reported_lids.insert(entry.gid, ((entry.lid, entry.lmc), (lid.into(), lmc)));
        }
    }

    fn envelope(&self, entry: &Entry, header: &UmadHeader, mad: &MadView) -> Envelope {
        let natural = Envelope::for_mad(mad.bytes());
        let received = entry.state == state::RECEIVED;
        let is_omni_path = match entry.device {
            device::OMNI_PATH => true,
            device::INFINIBAND => false,
            _ => natural.framing == Framing::Opa9b,
        };
        let is_smp = mad.class().is_subnet_management();

        let (base_lid, lmc) = match self.reported_lids.get(&entry.gid) {
            Some(&(stale, reported)) if stale == (entry.lid, entry.lmc) => reported,
            _ => (entry.lid, entry.lmc),
        };
        let path_bits = u32::from(header.path_bits) & ((1 << lmc.min(7)) - 1);
        let has_grh = header.grh_present != 0;
        let guid = header.gid.guid().0;
        let long_lid = (is_omni_path && has_grh && guid >> 40 == OPA_OUI).then_some(guid as u32);
        let lids = match long_lid.unwrap_or(header.lid.0.into()) {
            PERMISSIVE | u32::MAX if mad.class() == MgmtClass::SubnDirected => [PERMISSIVE; 2],
            peer => [base_lid | path_bits, peer],
        };
        let is_long = long_lid.is_some() || lids.iter().copied().any(is_long);

        let [source, destination] = in_wire_order(received, lids).map(Address::Lid);
        let peer_qp = header.qpn.0 & QPN_MASK;
        let [source_qp, dest_qp] = in_wire_order(received, [natural.source_qp, peer_qp]);
        let [sgid, dgid] = in_wire_order(received, [Gid(entry.gid), header.gid]);
        // A packet cannot have arrived through an empty slot, so the table has changed since it was read.
        let is_p_key_stale = received && entry.p_key == 0;
        Envelope {
            framing: match (is_omni_path, is_long) {
                (false, _) => Framing::InfiniBand,
                (true, false) => Framing::Opa9b,
                (true, true) => Framing::Opa16b,
            },
            source,
            destination,
            route: (has_grh && long_lid.is_none()).then_some(GlobalRoute {
                sgid,
                dgid,
                traffic_class: header.traffic_class,
                flow_label: header.flow_label & 0xf_ffff,
                hop_limit: header.hop_limit,
            }),
            sl: header.sl & 0xf,
            p_key: if is_p_key_stale || is_smp && !is_omni_path {
                natural.p_key
            } else {
                entry.p_key
            },
            source_qp,
            dest_qp,
            // Linux ignores the header's Q_Key and sends that of QP0 or QP1.
            q_key: natural.q_key,
            received,
            port: entry.port_number,
            ..natural
        }
    }
}

/// All the directed-route SMPs of a sweep have one header, and deku takes 100 ns to read it.
#[derive(Default)]
struct LatestHeader {
    bytes: Vec<u8>,
    decoded: Option<UmadHeader>,
}

impl LatestHeader {
    fn decode(&mut self, bytes: &[u8]) -> Option<UmadHeader> {
        if self.bytes != bytes {
            let has_index = bytes.len() == UmadHeaderSize::WithPKeyIndex.bytes();
            let size =
                if has_index { UmadHeaderSize::WithPKeyIndex } else { UmadHeaderSize::Original };
            self.decoded = UmadHeader::decode(size, bytes).ok().map(|(header, _)| header);
            bytes.clone_into(&mut self.bytes);
        }
        self.decoded.clone()
    }
}
