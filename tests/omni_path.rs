//! omni_path
