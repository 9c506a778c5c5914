//! macOS: a Seatbelt profile, applied by `sandbox-exec`. Of its rules, the last that matches holds.

use std::{
    fs::{self, DirBuilder},
    os::unix::fs::DirBuilderExt,
    path::Path,
};

use anyhow::{Context, Result};

use super::{Layout, layout::Rule};
use crate::shell::child::{self, ChildPlan};

pub(crate) const NAME: &str = "Seatbelt";

const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name "kern.argmax" "kern.hostname" "kern.maxfilesperproc" "kern.ngroups" "kern.usrstack64" "kern.version"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow ipc-posix-sem)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom" "/dev/zero"))
(allow file-read-metadata (literal "/dev" "/etc" "/tmp" "/var"))
(allow file-read* file-write-data (literal "/dev/null") (subpath "/dev/fd"))
"#;

/// The one Unix socket is the system's resolver.
const NETWORK: &str = r#"(allow network-outbound (remote ip) (literal "/private/var/run/mDNSResponder"))
(allow network-bind network-inbound (local ip))
(allow system-socket (socket-domain AF_ROUTE))
(allow mach-lookup (global-name "com.apple.SystemConfiguration.DNSConfiguration"
  "com.apple.SystemConfiguration.configd" "com.apple.networkd" "com.apple.trustd.agent"))
"#;

pub(crate) fn fix() -> &'static str {
    "It needs /usr/bin/sandbox-exec, and a bot that is not itself in a sandbox"
}

pub(crate) fn run(plan: &ChildPlan) -> Result<u8> {
    let temporary = Path::new("/private/tmp").join(format!("pinchbot-{:016x}", fastrand::u64(..)));
    let layout = Layout::of(&plan.confinement)?;
    let wrapper = wrapper(&layout, &temporary, plan.confinement.network)?;
    DirBuilder::new().mode(0o700).create(&temporary)?;
    let code = plan.command(&wrapper, Some((&layout, &temporary))).and_then(child::supervise);
    _ = fs::remove_dir_all(&temporary);
    code
}

/// Returns the arguments that go before the command. Paths are parameters, so that none can be read as a rule.
pub(crate) fn wrapper(layout: &Layout, temporary: &Path, has_network: bool) -> Result<Vec<String>> {
    let mut words = vec!["/usr/bin/sandbox-exec".to_owned()];
    let mut profile = [BASE, if has_network { NETWORK } else { "" }].concat();
    let rules = layout.rules.iter().map(|(path, rule)| (path.as_path(), rule)).chain([(temporary, &Rule::Write)]);
    for (number, (path, rule)) in rules.enumerate() {
        words.extend(["-D".into(), format!("P{number}={}", path.to_str().context("a path is not UTF-8")?)]);
        profile += &template(rule).replace('@', &format!("(param \"P{number}\")"));
    }
    words.extend(["-p".into(), profile, "--".into()]);
    Ok(words)
}

/// A rule that names an operation beats one with a wildcard wherever it stands, so all name the same ones.
fn template(rule: &Rule) -> String {
    const READING: &str = "file-read* file-read-metadata file-map-executable";
    const WRITING: &str = "file-write* file-write-unlink file-link";
    let way_in = "(allow file-read-metadata (path-ancestors @))\n";
    let pinned = "(deny file-write-unlink (literal @))\n";
    match rule {
        Rule::Read => format!("{way_in}(allow {READING} (subpath @))\n(deny {WRITING} (subpath @))\n"),
        Rule::Write => format!("{way_in}(allow {READING} {WRITING} (subpath @))\n{pinned}"),
        Rule::Hide => format!("(deny {READING} {WRITING} (subpath @))\n"),
        Rule::Link(_) => format!("{way_in}(allow file-read-metadata (literal @))\n{pinned}"),
    }
}
