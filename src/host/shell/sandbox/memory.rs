//! Linux: ends a sandbox whose processes together use too much memory.
//!
//! The kernel's own limits hold for each process alone and count what it only reserves, which keeps Node and Java from
//! starting. So what is really in use is measured, from the sandbox's first process.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process, thread,
    time::Duration,
};

const INTERVAL: Duration = Duration::from_millis(100);

/// Exits when the limit is passed, which ends every process in the sandbox.
pub(super) fn end_when_over(max_mb: u32) -> io::Result<()> {
    let watch = move || {
        thread::sleep(INTERVAL);
        while !is_over(u64::from(max_mb) * 1024) {
            thread::sleep(INTERVAL);
        }
        _ = write!(io::stderr(), "ended at its memory limit of {max_mb} MB (sandbox.maxMemoryMb)");
        process::exit(1)
    };
    thread::Builder::new().spawn(watch).map(drop::<thread::JoinHandle<()>>)
}

fn is_over(max_kilobytes: u64) -> bool {
    let processes = processes();
    let total = |of: fn(&Path) -> u64| processes.iter().map(|process| of(process)).sum::<u64>();
    // The first count is cheap and never too low, so the second is seldom needed.
    total(in_use) > max_kilobytes && total(own_share) > max_kilobytes
}

/// The folder in `/proc` of each process in the sandbox but this one.
fn processes() -> Vec<PathBuf> {
    let is_another = |name: &str| name.parse().is_ok_and(|id: u32| id != process::id());
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_name().to_str().is_some_and(is_another)).map(|entry| entry.path()).collect()
}

/// Memory that processes share counts in full for each. Mapped files do not count, since the system can drop them.
fn in_use(process: &Path) -> u64 {
    kilobytes(&process.join("status"), ["RssAnon", "RssShmem", "VmSwap"]).unwrap_or_default()
}

/// Shared memory is divided among those that share it. A process that hides this figure counts in full.
fn own_share(process: &Path) -> u64 {
    kilobytes(&process.join("smaps_rollup"), ["Pss_Anon", "Pss_Shmem", "SwapPss"]).unwrap_or_else(|| in_use(process))
}

/// Adds up lines such as `RssAnon:  112 kB`.
fn kilobytes(file: &Path, names: [&str; 3]) -> Option<u64> {
    let bytes = fs::read(file).ok()?;
    // A process's name is in the file, and need not be UTF-8.
    let text = String::from_utf8_lossy(&bytes);
    let fields = text.lines().filter_map(|line| line.split_once(':')).filter(|(name, _)| names.contains(name));
    fields.map(|(_, value)| value.trim().trim_end_matches(" kB").parse::<u64>().ok()).sum()
}
