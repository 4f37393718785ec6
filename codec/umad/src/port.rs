//! The local ports, as sysfs lists them.

use std::fmt;
use std::net::Ipv6Addr;
use std::path::{Path, PathBuf};

use mad_codec::ib::smp::{CapabilityMask, PortPhysicalState, PortState};
use mad_codec::{Gid, Lid, MgmtClass};

use crate::sys::Fd;
use crate::sysfs::Folder;
use crate::{Address, Error};

/// What a port's link carries.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LinkLayer {
    /// InfiniBand or Omni-Path.
    InfiniBand,
    /// RoCE, which has no subnet management.
    Ethernet,
}

/// A local port that has a umad file, as it was when it was listed.
///
/// An adapter with several planes is split in two devices: an SMI device with a port for each plane,
/// which takes subnet management, and a GSI device for all other classes. Both are listed, and
/// either will do: each class goes through the device that takes it.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Port {
    /// The device, such as `mlx5_0`.
    pub device: String,
    /// The port's number. A switch has only port 0.
    pub number: u8,
    /// What its link carries.
    pub link_layer: LinkLayer,
    /// Its logical state.
    pub state: PortState,
    /// Its physical state.
    pub physical_state: PortPhysicalState,
    /// Its first LID, or 0 if it has none.
    pub lid: Lid,
    /// It has 2 to this power LIDs.
    pub lmc: u8,
    /// Its first GID, which on InfiniBand ends in the port's GUID.
    pub gid: Gid,
    /// Its capabilities.
    pub capabilities: CapabilityMask,
    /// The umad file for subnet management, if there is one.
    pub smi_file: Option<PathBuf>,
    /// The umad file for all other classes.
    pub gsi_file: PathBuf,
    folder: Folder,
}

impl Port {
    /// Every port, by device and number.
    ///
    /// # Errors
    /// If there is none, or sysfs cannot be read.
    pub fn list() -> Result<Vec<Self>, Error> {
        list_in(&Folder::at("/sys/class"))
    }

    /// The port that the diagnostic tools take for `-C device -P number`. Of those that fit, it is
    /// the first InfiniBand port that is Active, or else that has a link. RoCE ports come last.
    ///
    /// # Errors
    /// As for [`list`](Self::list), or if none fits.
    pub fn find(device: Option<&str>, number: Option<u8>) -> Result<Self, Error> {
        choose(&Self::list()?, device, number).cloned()
    }

    /// The address of the subnet manager, and so of the SA, as the port knows it now.
    ///
    /// # Errors
    /// If it knows of none.
    pub fn manager(&self) -> Result<Address, Error> {
        match Lid(self.folder.number("sm_lid")?) {
            Lid(0) | Lid::PERMISSIVE => Err(Error::NoManager { port: self.to_string() }),
            lid => Ok(Address { sl: self.folder.number("sm_sl")?, ..lid.into() }),
        }
    }

    /// Sets the port's IsSM capability for as long as the claim is kept, which tells the fabric that
    /// a subnet manager runs here. On ibsim a [`Server`](crate::Server) needs one.
    ///
    /// # Errors
    /// If another program holds the claim, or the port has no subnet management.
    pub fn claim_as_manager(&self) -> Result<ManagerClaim, Error> {
        // Linux gives a port's two files the same number.
        let path = self.file_for(MgmtClass::Subn)?.to_string_lossy().replace("umad", "issm");
        let file = Fd::open_device(path.as_ref());
        Ok(ManagerClaim { _file: file.map_err(|cause| Error::file(path.as_ref(), cause))? })
    }

    pub(crate) fn file_for(&self, class: MgmtClass) -> Result<&Path, Error> {
        if !class.is_subnet_management() {
            return Ok(&self.gsi_file);
        }
        self.smi_file.as_deref().ok_or_else(|| Error::NoSubnetManagement { port: self.to_string() })
    }

    fn read(device: String, number: u8, umad: &str, folder: Folder) -> Result<Self, Error> {
        // Old kernels and ibsim have no such file, and no other link layer.
        let is_ethernet = folder.text("link_layer").is_ok_and(|name| name == "Ethernet");
        let capabilities = CapabilityMask(folder.number("cap_mask")?);
        let has_smi = !is_ethernet && !capabilities.contains(CapabilityMask::SM_DISABLED);
        // Some kernels refuse to read a GID that is not set, as on a RoCE port that is down.
        let gid = folder.parsed("gids/0", |text| text.parse::<Ipv6Addr>().ok());
        let file = Path::new("/dev/infiniband").join(umad);
        Ok(Self {
            device,
            number,
            link_layer: if is_ethernet { LinkLayer::Ethernet } else { LinkLayer::InfiniBand },
            state: folder.number::<u8>("state")?.into(),
            physical_state: folder.number::<u8>("phys_state")?.into(),
            // An Omni-Path LID of more than 16 bits is cut, as it is in a umad header.
            lid: Lid(folder.number::<u32>("lid")? as u16),
            lmc: folder.number("lid_mask_count")?,
            gid: gid.map(|gid| Gid(gid.octets())).unwrap_or_default(),
            capabilities,
            smi_file: has_smi.then(|| file.clone()),
            gsi_file: file,
            folder,
        })
    }

    /// The least is the best to use.
    fn rank(&self) -> impl Ord + use<> {
        (
            self.link_layer == LinkLayer::Ethernet,
            self.smi_file.is_none(),
            self.state != PortState::Active,
            self.physical_state != PortPhysicalState::LinkUp,
            self.physical_state == PortPhysicalState::Disabled,
        )
    }

    /// Whether the two are the SMI and the GSI side of one adapter's port.
    fn is_split_from(&self, other: &Self) -> bool {
        [self, other].iter().all(|port| port.link_layer == LinkLayer::InfiniBand)
            && self.gid.guid().0 != 0
            && self.gid.guid() == other.gid.guid()
            && self.smi_file.is_some() != other.smi_file.is_some()
    }
}

/// Such as `mlx5_0 port 1`.
impl fmt::Display for Port {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} port {}", self.device, self.number)
    }
}

/// While this is kept, the port says that a subnet manager runs on it.
#[derive(Debug)]
#[must_use]
pub struct ManagerClaim {
    _file: Fd,
}

fn list_in(classes: &Folder) -> Result<Vec<Port>, Error> {
    let (devices, umads) = (classes.join("infiniband"), classes.join("infiniband_mad"));
    if devices.names()?.is_empty() {
        return Err(Error::NoDevice);
    }
    let mut ports = Vec::new();
    for name in umads.names()?.iter().filter(|name| name.starts_with("umad")) {
        let umad = umads.join(name);
        let (device, number) = (umad.text("ibdev")?, umad.number::<u8>("port")?);
        let folder = devices.join(format!("{device}/ports/{number}"));
        ports.push(Port::read(device, number, name, folder)?);
    }
    if ports.is_empty() {
        return Err(Error::NoUmad);
    }
    ports.sort_by(|one, other| (&one.device, one.number).cmp(&(&other.device, other.number)));
    Ok(ports.iter().map(|port| with_other_side(port, &ports)).collect())
}

fn with_other_side(port: &Port, all: &[Port]) -> Port {
    let other = all.iter().filter(|other| port.is_split_from(other)).min_by_key(|it| it.rank());
    match other {
        Some(gsi) if port.smi_file.is_some() => {
            Port { gsi_file: gsi.gsi_file.clone(), ..port.clone() }
        }
        Some(smi) => Port { smi_file: smi.smi_file.clone(), ..port.clone() },
        None => port.clone(),
    }
}

fn choose<'a>(
    ports: &'a [Port],
    device: Option<&str>,
    number: Option<u8>,
) -> Result<&'a Port, Error> {
    // The tools read port 0 as any port.
    let number = number.filter(|&number| number != 0);
    let fits = |port: &&Port| {
        device.is_none_or(|name| name == port.device) && number.is_none_or(|it| it == port.number)
    };
    ports.iter().filter(fits).min_by_key(|port| port.rank()).ok_or_else(|| {
        let wanted = [
            device.map(|name| format!("device {name:?}")),
            number.map(|number| format!("port {number}")),
        ];
        Error::NoSuchPort {
            wanted: wanted.into_iter().flatten().collect::<Vec<_>>().join(" with "),
            ports: ports.iter().map(Port::to_string).collect(),
        }
    })
}

#[cfg(test)]
mod tests;
