//! The system's own files, which every command may read.

use std::{fs, path::PathBuf};

#[cfg(target_os = "linux")]
const FOLDERS: &str = "/bin /lib /lib32 /lib64 /sbin /usr /nix/store /run/current-system/sw /home/linuxbrew/.linuxbrew";
#[cfg(not(target_os = "linux"))]
const FOLDERS: &str = "/bin /sbin /usr /nix/store /opt/homebrew /opt/local /Applications/Xcode.app /Library/Apple \
    /Library/Developer /Library/Fonts /Library/Frameworks /System/Cryptexes /System/Library \
    /System/Volumes/Preboot/Cryptexes /private/var/db/dyld /private/var/db/timezone /private/var/select";

/// The rest of `/etc` is where services keep their keys, and the bot's user may be root.
const IN_ETC: &str = "alternatives ca-certificates crypto-policies fonts gai.conf group host.conf hosts ld.so.cache \
    localtime magic mime.types nsswitch.conf os-release passwd pki/ca-trust pki/tls/cert.pem pki/tls/certs \
    pki/tls/openssl.cnf protocols resolv.conf services ssl/cert.pem ssl/certs ssl/openssl.cnf terminfo timezone";
/// These are the starts of names that end in a version.
const STARTS_IN_ETC: [&str; 5] = ["ImageMagick", "java", "ld-musl", "perl", "python"];

pub(crate) fn paths() -> Vec<PathBuf> {
    let in_etc = fs::read_dir("/etc").into_iter().flatten().flatten();
    let versioned =
        in_etc.filter(|entry| STARTS_IN_ETC.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)));
    let named = IN_ETC.split_whitespace().map(|name| format!("/etc/{name}").into());
    FOLDERS.split_whitespace().map(PathBuf::from).chain(named).chain(versioned.map(|entry| entry.path())).collect()
}
