//! Linux's error numbers, which logs print where a status is expected.
//!
//! The numbers are those of x86, Arm, POWER, RISC-V and s390. The meanings are from rdma-core's
//! libibumad, libibmad and librdmacm, and from Linux's `drivers/infiniband/core`.
//!
//! ```
//! use mad_dissect::fields::errno::{Errno, Reporter};
//!
//! let errno = Errno::printed("0xffffff98").unwrap();
//! assert_eq!((errno.number, errno.name), (104, "ECONNRESET"));
//! assert!(Errno::of(22).unwrap().meaning(Reporter::SaClient).unwrap().contains("refused"));
//! ```

use std::fmt;

/// The kernel takes the last this many values of a word for errors.
const MAX_ERRNO: u64 = 4095;

/// The software that gave the number, on which its meaning depends.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reporter {
    /// A program that sends MADs through `/dev/infiniband/umad*`.
    MadTool,
    /// The kernel's SA client, which makes path queries and multicast joins for IPoIB and others.
    SaClient,
    /// The RDMA connection manager, or a driver that connects through it.
    Cm,
}

impl Reporter {
    /// All of them.
    pub const ALL: [Self; 3] = [Self::MadTool, Self::SaClient, Self::Cm];

    /// What a sentence calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::MadTool => "a MAD tool",
            Self::SaClient => "a path query or a join",
            Self::Cm => "the connection manager",
        }
    }
}

/// One error number. It is displayed as `errno 110, ETIMEDOUT (Connection timed out)`.
#[derive(Debug, PartialEq, Eq)]
pub struct Errno {
    /// The number, without the minus sign that the kernel gives it.
    pub number: u16,
    /// Its name in C.
    pub name: &'static str,
    /// What `strerror` prints.
    pub text: &'static str,
    meanings: &'static [(Reporter, &'static str)],
}

impl Errno {
    /// Those that this software gives, in rising order.
    pub fn all() -> &'static [Self] {
        ERRNOS
    }

    /// The one with this number, of either sign.
    pub fn of(number: i64) -> Option<&'static Self> {
        ERRNOS.iter().find(|errno| u64::from(errno.number) == number.unsigned_abs())
    }

    /// The one that is printed as `110`, `-110`, `0xffffff92`, `ETIMEDOUT` or `Connection timed out`.
    pub fn printed(text: &str) -> Option<&'static Self> {
        let name = text.trim().trim_start_matches('-');
        let is_named = |errno: &&Self| {
            errno.name.eq_ignore_ascii_case(name) || errno.text.eq_ignore_ascii_case(name)
        };
        signed(text).map_or_else(|| ERRNOS.iter().find(is_named), Self::of)
    }

    /// What has happened when `reporter` gives this number, if it is one that it gives.
    pub fn meaning(&self, reporter: Reporter) -> Option<&'static str> {
        self.meanings.iter().find(|(own, _)| *own == reporter).map(|(_, meaning)| *meaning)
    }
}

impl fmt::Display for Errno {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "errno {}, {} ({})", self.number, self.name, self.text)
    }
}

/// A decimal or `0x` number. An errno that was printed as an unsigned word of 32 or 64 bits, such
/// as `0xffffff98`, is negative again.
pub fn signed(text: &str) -> Option<i64> {
    let text = text.trim();
    let digits = text.strip_prefix('-').unwrap_or(text);
    let value = match digits.split_at_checked(2) {
        Some(("0x" | "0X", hex)) => u64::from_str_radix(hex, 16).ok()?,
        _ => digits.parse().ok()?,
    };
    if digits.len() < text.len() {
        return i64::try_from(value).ok().map(|value| -value);
    }
    let mut below_zero = [u32::MAX.into(), u64::MAX].into_iter().filter_map(|max| {
        max.checked_sub(value).filter(|&gap| gap < MAX_ERRNO).map(|gap| -1 - gap as i64)
    });
    below_zero.next().or(i64::try_from(value).ok())
}

macro_rules! errnos {
    ($($number:literal $name:ident $text:literal { $($reporter:ident: $meaning:literal),* })*) => {
        const ERRNOS: &[Errno] = &[$(Errno {
            number: $number,
            name: stringify!($name),
            text: $text,
            meanings: &[$((Reporter::$reporter, $meaning)),*],
        }),*];
    };
}

errnos! {
    4 EINTR "Interrupted system call" {
        SaClient: "the query was cancelled before an answer came"
    }
    5 EIO "Input/output error" {
        MadTool: "the response had an error status, or the umad device could not be used",
        SaClient: "the request could not be sent, or the response lacked the record"
    }
    11 EAGAIN "Resource temporarily unavailable" {
        MadTool: "no MAD was waiting to be read",
        SaClient: "nothing was sent, because the port has no address for a subnet manager yet"
    }
    12 ENOMEM "Cannot allocate memory" {
        MadTool: "the host ran out of memory",
        SaClient: "the host ran out of memory"
    }
    13 EACCES "Permission denied" {
        MadTool: "this user may not open the umad device"
    }
    19 ENODEV "No such device" {
        MadTool: "no such adapter or port was found",
        Cm: "no RDMA device has the local address"
    }
    22 EINVAL "Invalid argument" {
        MadTool: "the library or the kernel refused an argument, and nothing was sent",
        SaClient: "the SA refused it. Linux gives this for every error status, so only the manager's log or a capture says why",
        Cm: "the SA refused the path query, or a call had an argument or a state that is not allowed"
    }
    28 ENOSPC "No space left on device" {
        MadTool: "the message is longer than the buffer that it was to be read into"
    }
    98 EADDRINUSE "Address already in use" {
        Cm: "something on this host is already bound to the port"
    }
    99 EADDRNOTAVAIL "Cannot assign requested address" {
        Cm: "the local address is not this host's, or no local port is free"
    }
    101 ENETUNREACH "Network is unreachable" {
        Cm: "the host has no IP route to the address, and no MAD was sent"
    }
    102 ENETRESET "Network dropped connection on reset" {
        SaClient: "the membership was dropped after an event on the port, such as a new manager or LID, and must be joined again"
    }
    104 ECONNRESET "Connection reset by peer" {
        Cm: "the connection was refused or broken off. NVMe and SRP give this for a REJ of any reason, and iWARP, which has no MADs, for a TCP reset"
    }
    110 ETIMEDOUT "Connection timed out" {
        MadTool: "a timeout. No response came, so there is no status",
        SaClient: "a timeout. The SA did not answer",
        Cm: "a timeout. Nothing answered the address lookup, the path query, or a REQ, REP or DREQ"
    }
    111 ECONNREFUSED "Connection refused" {
        Cm: "the peer refused. librdmacm gives this for a REJ of any reason, such as 8 when nothing listens on the port. So does iWARP, which has no MADs"
    }
    113 EHOSTUNREACH "No route to host" {
        Cm: "the peer's IP address could not be reached, or a REQ's addresses do not fit the interface that it came to"
    }
}
