//! Linux: a command gets its own users, processes, mounts and, with no network, its own empty one.
//!
//! The watcher makes the namespaces and runs this program again as their first process, whose end is the end of
//! every other.

use std::{
    fs::{self, File},
    io::{self, Write},
    os::{fd::RawFd, unix::process::ExitStatusExt},
    path::Path,
    process::{self, ExitStatus},
    thread,
};

use anyhow::{Context, Result, ensure};
use nix::sched::{CloneFlags, unshare};
use rustix::{
    event::{PollFd, PollFlags, poll},
    io::retry_on_intr,
    process::{
        DumpableBehavior, Resource, Rlimit, Signal, WaitOptions, getegid, geteuid, set_dumpable_behavior,
        set_parent_process_death_signal, setrlimit, wait,
    },
    thread::{
        CapabilitiesSecureBits, CapabilitySet, CapabilitySets, capabilities, configure_capability_in_ambient_set,
        set_capabilities, set_capabilities_secure_bits,
    },
};

use super::{Layout, filter, memory, mounts};
use crate::shell::child::{self, ChildPlan, Stage};

pub(crate) const NAME: &str = "Linux namespaces";
const MAX_PROCESSES: u64 = 2048;

pub(crate) fn fix() -> &'static str {
    let is = |setting: &str, value: &str| fs::read_to_string(setting).is_ok_and(|text| text.trim() == value);
    if is("/proc/sys/kernel/unprivileged_userns_clone", "0") {
        "Run: sudo sysctl kernel.unprivileged_userns_clone=1"
    } else if is("/proc/sys/user/max_user_namespaces", "0") {
        "Run: sudo sysctl user.max_user_namespaces=10000"
    } else if ["/.dockerenv", "/run/.containerenv"].iter().any(|marker| Path::new(marker).exists()) {
        "Let the container make user namespaces, as shell.md in the manual shows"
    } else if is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1") {
        "Give Pinchbot an AppArmor profile that allows userns, as shell.md in the manual shows"
    } else {
        "It needs Linux 5.6 or later with user namespaces allowed; see shell.md in the manual"
    }
}

/// Whatever started the bot may have left it open files, which lead past any sandbox.
pub(crate) fn close_inherited_files() -> io::Result<()> {
    let names = fs::read_dir("/proc/self/fd")?.flatten();
    let open: Vec<RawFd> = names.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    open.into_iter().filter(|number| *number > 2).for_each(|number| _ = nix::unistd::close(number));
    Ok(())
}

pub(crate) fn run(plan: &ChildPlan) -> Result<u8> {
    enter(plan.confinement.network).context("no user namespace can be made")?;
    child::supervise(child::command(&child::own_program(), Stage::Init, plan)?)
}

fn enter(has_network: bool) -> Result<()> {
    let user = geteuid().as_raw();
    let group = getegid().as_raw();
    let mut kinds = CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWPID | CloneFlags::CLONE_NEWIPC;
    kinds.set(CloneFlags::CLONE_NEWNET, !has_network);
    unshare(kinds)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    // This forbids nested user namespaces, from which a command could rename a mount point.
    fs::write("/proc/sys/user/max_user_namespaces", "0")?;

    // Only root keeps its capabilities when it runs a program, so they are made ambient.
    let needed = CapabilitySet::SYS_ADMIN | CapabilitySet::SETPCAP;
    set_capabilities(None, CapabilitySets { inheritable: needed, ..capabilities(None)? })?;
    Ok(needed.iter().try_for_each(|capability| configure_capability_in_ambient_set(capability, true))?)
}

pub(crate) fn init(plan: &ChildPlan) -> Result<u8> {
    ensure!(process::id() == 1, "this subcommand is for Pinchbot's own use");
    set_parent_process_death_signal(Some(Signal::KILL))?;
    // The watcher stays in the host's mount namespace, where it cleans up.
    unshare(CloneFlags::CLONE_NEWNS).context("no mount namespace can be made")?;
    let layout = Layout::of(&plan.confinement)?;
    let table = mounts::build(&layout).context("the sandbox's files cannot be set up")?;
    let mut command = plan.command(&[], Some((&layout, Path::new(mounts::TEMPORARY))))?;
    drop_privileges().context("the sandbox cannot be locked")?;
    end_when_changed(table)?;
    memory::end_when_over(plan.confinement.limits.memory_mb)?;

    let id = command.spawn().context("the command could not be started")?.id();
    loop {
        // As the first process, this also reaps every orphan in the sandbox.
        if let Some((ended, status)) = retry_on_intr(|| wait(WaitOptions::empty()))?
            && u32::try_from(ended.as_raw_pid()) == Ok(id)
        {
            return Ok(child::code(ExitStatus::from_raw(status.as_raw())));
        }
    }
}

fn drop_privileges() -> Result<()> {
    _ = setrlimit(Resource::Nproc, Rlimit { current: Some(MAX_PROCESSES), maximum: Some(MAX_PROCESSES) });
    set_capabilities_secure_bits(CapabilitiesSecureBits::NO_ROOT | CapabilitiesSecureBits::NO_ROOT_LOCKED)?;
    let none = CapabilitySet::empty();
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    // The command cannot then look into this process, which holds the plan and the socket to the bot.
    set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    filter::apply()
}

/// Exits when the mount table changes. If a file is replaced from outside, the kernel drops the mount that protected
/// it.
fn end_when_changed(table: File) -> io::Result<()> {
    let watch = move || {
        _ = retry_on_intr(|| poll(&mut [PollFd::new(&table, PollFlags::PRI)], None));
        _ = write!(io::stderr(), "a protected file was replaced from outside, so the command was ended; run it again");
        process::exit(1)
    };
    thread::Builder::new().spawn(watch).map(drop::<thread::JoinHandle<()>>)
}
