//! What a command can reach. A [`Confinement`] says it, a [`Layout`] works it out on this disk, and the system's
//! backend enforces all of that or runs nothing.

mod config;
#[cfg(target_os = "linux")]
mod filter;
mod layout;
mod limits;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(target_os = "linux")]
mod namespaces;
mod placeholders;
mod resolved_path;
#[cfg_attr(target_os = "linux", allow(dead_code, reason = "built everywhere, so that it cannot rot"))]
pub(super) mod seatbelt;
mod system;

use std::{collections::BTreeMap, path::PathBuf};

pub use config::SandboxConfig;
pub(super) use layout::Layout;
pub use limits::Limits;
pub(super) use limits::has_hit_file_limit;
#[cfg(target_os = "linux")]
pub(super) use namespaces::{NAME, close_inherited_files, fix, init, run};
pub(super) use placeholders::Placeholders;
pub(super) use resolved_path::ResolvedPath;
#[cfg(not(target_os = "linux"))]
pub(super) use seatbelt::{NAME, fix, run};
use serde::{Deserialize, Serialize};

/// What one command may reach. Paths are absolute. Its variables may be secrets, so it must not be stored or printed.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Confinement {
    /// The scope's own folder, which must exist.
    pub folder: PathBuf,
    pub access: Access,
    /// What cannot be changed, replaced or created. These may be relative to the folder.
    pub protected: Vec<PathBuf>,
    /// Folders that code has chosen, such as skills'. Like `folder`, they show even from within a hidden one.
    pub read_only: Vec<PathBuf>,
    /// What the owner has listed, where it is not hidden.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    pub network: bool,
    pub limits: Limits,
    pub variables: BTreeMap<String, String>,
    /// A room's commands never run outside the sandbox, and the owner's settings add nothing to it.
    pub is_room: bool,
}

/// What commands may do in the scope's own folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, schemars::JsonSchema)]
pub enum Access {
    #[serde(rename = "none")]
    None,
    #[serde(rename = "ro")]
    Read,
    #[default]
    #[serde(rename = "rw")]
    Write,
}
