//! What can go wrong, from finding a port to reading an answer.

use std::io;
use std::path::{Path, PathBuf};

use mad_codec::{DecodeError, EncodeError, MgmtClass, StatusError};

/// Why a port could not be used, or a request has no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The host has no RDMA device.
    #[error("this host has no InfiniBand device: /sys/class/infiniband lists none")]
    NoDevice,
    /// There are devices, but none has a umad file.
    #[error("no device has a umad file: load the module with `modprobe ib_umad`")]
    NoUmad,
    /// No port has the device's name and the number that were asked for.
    #[error("there is no {wanted}; this host has {}", ports.join(", "))]
    NoSuchPort {
        /// What was asked for.
        wanted: String,
        /// The ports that there are.
        ports: Vec<String>,
    },
    /// The user may not open the umad file.
    #[error("no permission to open {}: run as root, or ask for access to it", path.display())]
    NoPermission {
        /// The file.
        path: PathBuf,
    },
    /// The port has no QP0, as on RoCE and most virtual functions.
    #[error(
        "{port} cannot send subnet management packets, as no RoCE port and few virtual ones can"
    )]
    NoSubnetManagement {
        /// The port.
        port: String,
    },
    /// The port knows of no subnet manager, so there is no SA to ask.
    #[error("{port} knows of no subnet manager")]
    NoManager {
        /// The port.
        port: String,
    },
    /// The kernel refused an agent. For a server, another mostly has the same class and methods.
    #[error("cannot register an agent for class {class}: {cause}")]
    Register {
        /// The agent's class.
        class: MgmtClass,
        /// What the kernel said.
        cause: io::Error,
    },
    /// A file of sysfs or a umad file failed.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The call cannot do what was asked of it.
    #[error("{0}")]
    Misuse(&'static str),
    /// No response came, after all the retries.
    #[error("no response to {request}")]
    Timeout {
        /// What was asked, and of whom.
        request: String,
    },
    /// The response says that the request failed.
    #[error(transparent)]
    Status(#[from] StatusError),
    /// The request has no wire form.
    #[error(transparent)]
    Encode(#[from] EncodeError),
    /// The response is cut short, or holds something else.
    #[error(transparent)]
    Decode(#[from] DecodeError),
}

impl Error {
    pub(crate) fn file(path: &Path, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::PermissionDenied => Self::NoPermission { path: path.into() },
            _ => Self::File { path: path.into(), cause },
        }
    }
}
