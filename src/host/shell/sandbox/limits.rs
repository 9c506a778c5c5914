//! How much memory a sandboxed command may use, and how large a file it may write.

use rustix::process::{Resource, Rlimit, Signal, setrlimit};
use serde::{Deserialize, Serialize};

const BYTES_IN_A_MEGABYTE: u64 = 1024 * 1024;
/// How a shell reports a program that the system has ended for a file's size.
const FILE_SIZE_EXIT_CODE: i32 = 128 + Signal::XFSZ.as_raw();

/// The limits of one command, in megabytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Limits {
    /// For all of its processes together.
    pub memory_mb: u32,
    pub file_mb: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory_mb: 2048, file_mb: 2048 }
    }
}

impl Limits {
    /// The limit holds for this process and all that it starts.
    pub(crate) fn limit_file_size(self) {
        let max = Some(u64::from(self.file_mb) * BYTES_IN_A_MEGABYTE);
        // This fails only if the limit is lower already.
        _ = setrlimit(Resource::Fsize, Rlimit { current: max, maximum: max });
    }
}

/// Whether a command has failed as one does at the limit on a file's size. Python and Node ignore the signal, and
/// print the system's error.
pub(crate) fn has_hit_file_limit(exit_code: i32, output: &str) -> bool {
    exit_code == FILE_SIZE_EXIT_CODE || exit_code != 0 && output.to_lowercase().contains("file too large")
}
