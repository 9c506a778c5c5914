//! Lays the program out so that little of it is resident. Both steps only save memory, and are left out where a linker
//! may not know them.

use std::{env, fs, io, path::Path, process::Command};

/// The first glibc that loads packed relocations.
const MIN_GLIBC: u32 = 36;

/// Crates and modules that run only for some settings, files or commands. The kernel maps code many pages at a time,
/// so among the rest they would be resident without ever running.
const SELDOM_RUN: [&[&str]; 6] = [
    &["pinchbot::import", "pinchbot::backup", "ruzstd", "zip"],
    &["pinchbot::config::edit", "dialoguer", "clap_complete", "schemars", "serde_path_to_error"],
    &["pinchbot::decode", "fast_image_resize", "zune_jpeg", "image", "image_webp", "png", "miniz_oxide"],
    &["lopdf", "pdf_extract", "pom", "quick_xml", "html5ever", "dom_query", "selectors"],
    &["sqlx_postgres", "pinchbot::console", "axum", "pinchbot_discord"],
    &["serde_saphyr", "granit_parser", "annotate_snippets", "aho_corasick", "regex_automata", "regex_syntax"],
];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src/build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    if variable("HOST") == variable("TARGET") && glibc() >= Some(MIN_GLIBC) {
        // Most of them are the time zones'.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    let has_usual_linker = variable("RUSTC_LINKER").is_empty() && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("CARGO_CFG_TARGET_OS") == "linux" && variable("PROFILE") == "release" && has_usual_linker {
        let script = Path::new(&variable("OUT_DIR")).join("seldom-run.ld");
        let sections: String = SELDOM_RUN.concat().into_iter().map(sections_of).collect();
        fs::write(&script, format!("SECTIONS {{ .text.seldom : {{\n{sections}}} }} INSERT AFTER .text;\n"))?;
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    }
    Ok(())
}

/// A module's functions, and then its types' trait methods, by their mangled names.
fn sections_of(module: &str) -> String {
    let path: String = module.split("::").map(|name| format!("{}{name}", name.len())).collect();
    format!("*(.text._ZN{path}* .text._ZN*_?LT?{}..*)\n", module.replace("::", ".."))
}

fn glibc() -> Option<u32> {
    let answer = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    str::from_utf8(&answer.stdout).ok()?.trim().strip_prefix("glibc 2.")?.parse().ok()
}
