//! End-to-end tests of the program. Those that need an outside program are ignored unless
//! `--ignored` asks for them, and then fail if it is missing.

mod show;
mod support;

mod check;
mod containers;
mod corpus;
mod damage;
mod decode;
mod encode;
mod explain;
mod fabric;
mod filter;
mod framings;
#[cfg(target_os = "linux")]
mod guest;
mod keys;
mod library;
mod listing;
mod logs;
#[cfg(unix)]
mod manual;
mod names;
mod naming;
mod netlink;
mod nvidia;
mod nvme;
mod omni_path;
#[cfg(target_os = "linux")]
mod outputs;
mod plans;
mod probed;
mod reassembly;
#[cfg(target_os = "linux")]
mod record;
mod report;
mod rmpp;
#[cfg(target_os = "linux")]
mod scan;
mod scrub;
mod several;
mod streaming;
#[cfg(unix)]
mod tcpdump;
mod threads;
mod transactions;
mod tshark;
mod tunnels;
mod verdict;
mod view;

static SCHEMA: mad_dissect::Schema = mad_dissect::Schema::new(mad_codec::Registry::STANDARD);
