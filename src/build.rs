//! Packs the program's relocations, most of them the time zones', which spares 2 MB on disk and in memory.

use std::{env, process::Command};

/// The first glibc that loads them.
const LEAST_GLIBC: u32 = 36;

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    if env::var("HOST") == env::var("TARGET") && glibc() >= Some(LEAST_GLIBC) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc() -> Option<u32> {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    str::from_utf8(&answer.stdout).ok()?.trim().strip_prefix("glibc 2.")?.parse().ok()
}
