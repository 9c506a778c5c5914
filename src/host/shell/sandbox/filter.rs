//! Linux: the system calls that would reach the host in spite of the namespaces.

use std::{collections::BTreeMap, env};

use anyhow::Result;
use nix::libc;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// On x86-64 each call has a second number, with this bit set.
const X32: i64 = 0x4000_0000;
/// The part of a socket's type that is not flags.
const KIND: u64 = 0xF;

pub(crate) fn apply() -> Result<()> {
    let test = |argument, comparison, value: libc::c_int| -> Result<_> {
        Ok(SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value.try_into()?)?)
    };
    // A Unix socket can be reached through a read-only folder, or by a name that is in no folder at all.
    let families = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(|family| test(0, SeccompCmpOp::Ne, family));
    let other_family = SeccompRule::new(families.into_iter().collect::<Result<_>>()?)?;
    // Either half of a datagram pair can send to any such socket.
    let datagrams = [libc::SOCK_DGRAM, libc::SOCK_RAW]
        .map(|kind| Ok(SeccompRule::new(vec![test(1, SeccompCmpOp::MaskedEq(KIND), kind)?])?));

    let mut refused = BTreeMap::from([
        (libc::SYS_socket, vec![other_family]),
        (libc::SYS_socketpair, datagrams.into_iter().collect::<Result<_>>()?),
    ]);
    // io_uring could make sockets that this filter does not see. The user's keyring and the kernel's log belong to the
    // host.
    let always =
        [libc::SYS_io_uring_setup, libc::SYS_add_key, libc::SYS_keyctl, libc::SYS_request_key, libc::SYS_syslog];
    refused.extend(always.map(|call| (call, Vec::new())));
    if cfg!(target_arch = "x86_64") {
        refused.extend(refused.clone().into_keys().map(|call| (call | X32, Vec::new())));
    }

    let refusal = SeccompAction::Errno(libc::EPERM.try_into()?);
    let filter = SeccompFilter::new(refused, SeccompAction::Allow, refusal, env::consts::ARCH.try_into()?)?;
    // This also keeps a set-user-id program from gaining anything.
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
