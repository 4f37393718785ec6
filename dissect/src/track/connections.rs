//! CM connections.
