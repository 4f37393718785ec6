//! Communication management: setting up and ending connections, and finding datagram services.
//!
//! Every message is a Send. Local and remote are as the message's sender sees them.

mod alternate_path;
mod connect;
mod disconnect;
mod ip_header;
pub mod nvme;
mod reject;
mod sidr;

pub use alternate_path::*;
pub use connect::*;
pub use disconnect::*;
pub use ip_header::*;
pub use reject::*;
pub use sidr::*;

use crate::declare::*;

registry! {
    CommMgt;
    0x0010 => CmReq.named("REQ");
    0x0011 => CmMra.named("MRA");
    0x0012 => CmRej.named("REJ");
    0x0013 => CmRep.named("REP");
    0x0014 => CmRtu.named("RTU");
    0x0015 => CmDreq.named("DREQ");
    0x0016 => CmDrep.named("DREP");
    0x0017 => CmSidrReq.named("SIDR_REQ");
    0x0018 => CmSidrRep.named("SIDR_REP");
    0x0019 => CmLap.named("LAP");
    0x001a => CmApr.named("APR");
    0x001b => "SAP";
    0x001c => "SPR";
}
