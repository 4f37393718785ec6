//! What sysfs says of a device, where libibumad has no call for it.

use std::ffi::{CStr, OsStr, c_int};
use std::fs;
use std::net::Ipv6Addr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::ring::device;

fn folder(ca: &CStr) -> PathBuf {
    Path::new("/sys/class/infiniband").join(OsStr::from_bytes(ca.to_bytes()))
}

/// Goes by the driver, as rdma-core's udev rules do. A device can be given any name, and an
/// Omni-Path port calls its link layer InfiniBand.
pub fn device_kind(ca: &CStr) -> Option<u8> {
    let driver = fs::read_link(folder(ca).join("device/driver")).ok()?;
    Some(match driver.file_name()?.as_bytes() {
        b"hfi1" | b"hfi2" => device::OMNI_PATH,
        _ => device::INFINIBAND,
    })
}

pub fn gid(ca: &CStr, port: c_int, index: u8) -> Option<[u8; 16]> {
    let text = fs::read_to_string(folder(ca).join(format!("ports/{port}/gids/{index}"))).ok()?;
    text.trim_end().parse().as_ref().map(Ipv6Addr::octets).ok()
}
