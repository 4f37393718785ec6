//! The host's devices and the addresses of their ports, from sysfs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use mad_dissect::probed::Port;

const FOLDER: &str = "/sys/class/infiniband";

/// A subnet manager may change a port's addresses at any time, and to read them asks the firmware.
const MAX_AGE: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq)]
pub enum Fabric {
    InfiniBand,
    OmniPath,
    Ethernet,
}

/// Every port, in order.
pub fn all() -> Vec<Port> {
    let names = |folder: PathBuf| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok())
    };
    let mut ports = Vec::new();
    for device in names(FOLDER.into()) {
        let numbers = names(Path::new(FOLDER).join(&device).join("ports"));
        let numbers = numbers.filter_map(|number| number.parse().ok());
        ports.extend(numbers.map(|number| Port { device: device.clone(), number }));
    }
    ports.sort_by(|a, b| (&a.device, a.number).cmp(&(&b.device, b.number)));
    ports
}

/// Such as `state` or `pkeys/0`.
pub fn attribute(port: &Port, name: &str) -> Option<String> {
    let path = format!("{FOLDER}/{}/ports/{}/{name}", port.device, port.number);
    Some(fs::read_to_string(path).ok()?.trim_end().into())
}

fn number(port: &Port, name: &str) -> Option<u32> {
    let text = attribute(port, name)?;
    text.strip_prefix("0x").map_or(text.parse(), |hex| u32::from_str_radix(hex, 16)).ok()
}

/// An Omni-Path port calls its link layer InfiniBand, so this goes by the driver.
pub fn fabric(port: &Port) -> Option<Fabric> {
    let driver = fs::read_link(format!("{FOLDER}/{}/device/driver", port.device));
    let is_omni_path = driver.is_ok_and(|it| it.ends_with("hfi1") || it.ends_with("hfi2"));
    Some(match attribute(port, "link_layer")?.as_str() {
        "Ethernet" => Fabric::Ethernet,
        _ if is_omni_path => Fabric::OmniPath,
        _ => Fabric::InfiniBand,
    })
}

/// A port's side of a packet. A device may have gone by the time that it is asked.
#[derive(Clone, Copy)]
pub struct Local {
    pub fabric: Option<Fabric>,
    /// The base LID and the LMC.
    pub lids: Option<(u32, u32)>,
    pub p_key: Option<u16>,
}

/// What was lately read, for each port and index in its P_Key table.
#[derive(Default)]
pub struct Locals(HashMap<Port, HashMap<u16, (Instant, Local)>>);

impl Locals {
    pub fn get(&mut self, port: &Port, p_key_index: u16) -> Local {
        let known = self.0.get(port).and_then(|it| it.get(&p_key_index)).copied();
        if let Some((_, local)) = known.filter(|(read_at, _)| read_at.elapsed() < MAX_AGE) {
            return local;
        }
        let fabric = known.and_then(|(_, local)| local.fabric).or_else(|| fabric(port));
        let has_lids = fabric != Some(Fabric::Ethernet);
        let lids = has_lids.then(|| number(port, "lid").zip(number(port, "lid_mask_count")));
        let p_key = number(port, &format!("pkeys/{p_key_index}")).filter(|&key| key != 0);
        let local = Local { fabric, lids: lids.flatten(), p_key: p_key.map(|key| key as u16) };
        self.0.entry(port.clone()).or_default().insert(p_key_index, (Instant::now(), local));
        local
    }
}
