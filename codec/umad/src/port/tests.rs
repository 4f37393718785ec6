use std::fs;

use mad_codec::linux::Registration;
use mad_codec::{Method, Oui, Protocol};
use tempfile::TempDir;

use super::*;
use crate::{Device, Server};

const ACTIVE: [(&str, &str); 9] = [
    ("state", "4: ACTIVE"),
    ("phys_state", "5: LinkUp"),
    ("lid", "0x1f"),
    ("lid_mask_count", "2"),
    ("sm_lid", "0x1"),
    ("sm_sl", "3"),
    ("cap_mask", "0xa651e848"),
    ("link_layer", "InfiniBand"),
    ("gids/0", "fe80:0000:0000:0000:0002:c903:0000:1234"),
];
const DOWN: &[(&str, &str)] = &[("state", "1: DOWN"), ("phys_state", "2: Polling")];
const NO_SMI: (&str, &str) = ("cap_mask", "0xa651ec48");
const OTHER_GUID: (&str, &str) = ("gids/0", "fe80:0000:0000:0000:0002:c903:0000:9999");

/// A device, a port's number, and how the port differs from an Active one.
type Listed<'a> = (&'a str, u8, &'a [(&'a str, &'a str)]);

/// The ports have umad0, umad1 and so on.
fn host(ports: &[Listed]) -> (TempDir, Result<Vec<Port>, Error>) {
    let root = tempfile::tempdir().unwrap();
    let write = |path: String, value: &str| {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, format!("{value}\n")).unwrap();
    };
    for (index, (device, number, changes)) in ports.iter().enumerate() {
        write(format!("infiniband_mad/umad{index}/ibdev"), device);
        write(format!("infiniband_mad/umad{index}/port"), &number.to_string());
        write(format!("infiniband_mad/issm{index}/ibdev"), device);
        for (name, value) in ACTIVE.iter().chain(*changes) {
            write(format!("infiniband/{device}/ports/{number}/{name}"), value);
        }
    }
    let listed = list_in(&Folder::at(root.path()));
    (root, listed)
}

fn files(port: &Port) -> [Option<&str>; 2] {
    [MgmtClass::SubnDirected, MgmtClass::Perf]
        .map(|class| port.file_for(class).ok()?.to_str()?.strip_prefix("/dev/infiniband/"))
}

#[test]
fn a_port_has_the_values_of_sysfs() {
    let (_root, ports) = host(&[("mlx5_0", 1, &[]), ("mlx5_1", 1, &[("sm_lid", "0x0")])]);
    let [port, unmanaged] = &ports.unwrap()[..] else { panic!("two ports") };
    assert_eq!((port.lid, port.lmc, port.state), (Lid(31), 2, PortState::Active));
    assert_eq!(port.gid.guid().0, 0x0002_c903_0000_1234);
    assert_eq!(port.manager().unwrap(), Address { sl: 3, ..Lid(1).into() });
    assert!(matches!(unmanaged.manager(), Err(Error::NoManager { .. })));
}

#[test]
fn the_best_port_that_fits_is_chosen() {
    let (_root, ports) = host(&[
        ("mlx5_0", 1, &[("link_layer", "Ethernet")]),
        ("mlx5_1", 1, DOWN),
        ("mlx5_1", 2, &[("state", "2: INIT")]),
        ("mlx5_2", 1, &[]),
    ]);
    let ports = ports.unwrap();
    let chosen = |device, number| choose(&ports, device, number).map(Port::to_string);
    assert_eq!(chosen(None, None).unwrap(), "mlx5_2 port 1");
    assert_eq!(chosen(Some("mlx5_1"), None).unwrap(), "mlx5_1 port 2");
    assert_eq!(chosen(Some("mlx5_1"), Some(0)).unwrap(), "mlx5_1 port 2");
    assert_eq!(chosen(Some("mlx5_1"), Some(1)).unwrap(), "mlx5_1 port 1");
    assert_eq!(chosen(None, Some(2)).unwrap(), "mlx5_1 port 2");
    assert_eq!(chosen(Some("mlx5_0"), None).unwrap(), "mlx5_0 port 1");
    let missing = chosen(Some("mlx5_2"), Some(2));
    assert!(matches!(missing, Err(Error::NoSuchPort { ports, .. }) if ports.len() == 4));
}

#[test]
fn each_side_of_a_split_adapter_uses_the_other() {
    let (_root, ports) = host(&[
        ("mlx5_0", 1, &[NO_SMI]),
        ("mlx5_1", 1, &[NO_SMI, OTHER_GUID]),
        ("rxe0", 1, &[("link_layer", "Ethernet")]),
        ("smi0", 1, DOWN),
        ("smi0", 2, &[]),
    ]);
    let ports = ports.unwrap();
    let expected = [
        [Some("umad4"), Some("umad0")],
        [None, Some("umad1")],
        [None, Some("umad2")],
        [Some("umad3"), Some("umad0")],
        [Some("umad4"), Some("umad0")],
    ];
    assert_eq!(ports.iter().map(files).collect::<Vec<_>>(), expected);
}

#[test]
fn what_is_missing_is_named() {
    assert!(matches!(host(&[]).1, Err(Error::NoDevice)));

    let (root, _) = host(&[("mlx5_0", 1, &[])]);
    fs::remove_dir_all(root.path().join("infiniband_mad")).unwrap();
    assert!(matches!(list_in(&Folder::at(root.path())), Err(Error::NoUmad)));

    let (_root, ports) = host(&[("mlx5_0", 1, &[("lid", "none")])]);
    assert!(matches!(ports, Err(Error::File { path, .. }) if path.ends_with("ports/1/lid")));
}

/// These are refused before any file is opened.
#[test]
fn an_agent_that_cannot_be_is_refused_with_the_cause() {
    let (_root, ports) = host(&[("rxe0", 1, &[("link_layer", "Ethernet")])]);
    let port = ports.unwrap().remove(0);
    let register = |protocol| Device::new(port.clone()).register(&Registration::new(protocol));
    assert!(matches!(register(Protocol::Subn), Err(Error::NoSubnetManagement { .. })));
    for protocol in [Protocol::Vendor(0x0a, Oui(0x2c9)), Protocol::Vendor(0x30, Oui(0))] {
        assert!(matches!(register(protocol), Err(Error::Misuse(_))));
        let server = Server::open(port.clone(), protocol, [Method::Get]);
        assert!(matches!(server, Err(Error::Misuse(_) | Error::Encode(_))));
    }
}
