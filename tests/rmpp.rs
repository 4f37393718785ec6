//! rmpp
