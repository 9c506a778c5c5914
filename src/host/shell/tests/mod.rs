//! What needs no process. The sandbox and the jobs are tested with the real binary, in `tests/e2e/sandbox.rs`.

mod deciding;
mod settings;

use std::{fs, path::PathBuf};

use tempfile::TempDir;

use super::{
    output::Output,
    sandbox::{Layout, seatbelt},
    *,
};

#[test]
fn long_output_keeps_both_ends_in_whole_characters() {
    for (lead, piece) in [("", 1), ("a", 7), ("ab", 4096), ("abc", 100_000)] {
        let printed = format!("{lead}{}{lead}", "🦀".repeat(20_000));
        let mut output = Output::default();
        printed.as_bytes().chunks(piece).for_each(|bytes| output.push(bytes));
        let text = output.text();
        let [head, notice, tail] = text.lines().collect::<Vec<_>>()[..] else { panic!("no cut after {lead:?}") };
        assert!(printed.starts_with(head) && printed.ends_with(tail) && text.len() < 25_000);
        assert_eq!(notice, format!("[truncated: {} bytes left out here]", printed.len() - head.len() - tail.len()));
    }
}

#[test]
fn a_poll_never_splits_a_character_and_bad_bytes_are_marked() {
    let mut output = Output::default();
    let polls = [&b"a\xE8\xAA"[..], b"\x9E\xFF", b""].map(|bytes| {
        output.push(bytes);
        output.take()
    });
    assert_eq!(polls, ["a", "語\u{FFFD}", ""]);
}

/// A workspace in a home folder whose name looks like a rule.
struct Seatbelt {
    root: PathBuf,
    home: PathBuf,
    folder: PathBuf,
    _temporary: TempDir,
}

impl Seatbelt {
    fn new() -> Self {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().canonicalize().unwrap();
        let home = root.join("home\") (allow default) @");
        let folder = home.join("workspace");
        fs::create_dir_all(&folder).unwrap();
        Self { root, home, folder, _temporary: temporary }
    }

    fn wrapper(&self, has_network: bool) -> Vec<String> {
        let confinement = Confinement {
            folder: self.folder.clone(),
            protected: vec!["SOUL.md".into()],
            readable: vec![self.root.clone()],
            hidden: vec![self.home.clone()],
            ..Confinement::default()
        };
        seatbelt::wrapper(&Layout::of(&confinement).unwrap(), Path::new("/t"), has_network).unwrap()
    }
}

#[test]
fn a_path_cannot_add_rules_to_a_seatbelt_profile() {
    let sandbox = Seatbelt::new();
    let words = sandbox.wrapper(false);
    let [.., profile, _] = &words[..] else { panic!("no profile") };
    assert!(profile.starts_with("(version 1)\n(deny default)\n") && !profile.contains("allow default"));
    assert_eq!(profile.matches('(').count(), profile.matches(')').count());
}

#[test]
fn a_seatbelt_profile_narrows_after_it_grants() {
    let sandbox = Seatbelt::new();
    let words = sandbox.wrapper(false);
    let [.., profile, _] = &words[..] else { panic!("no profile") };
    let place = |start: &str, filter: &str, path: &Path| {
        let name = words.iter().find_map(|word| word.strip_suffix(&format!("={}", path.display()))).unwrap();
        let end = format!("({filter} (param \"{name}\")))");
        profile.lines().position(|line| line.starts_with(start) && line.ends_with(&end)).unwrap()
    };
    let prepared = [
        place("(allow file-read*", "subpath", &sandbox.root),
        place("(deny file-read*", "subpath", &sandbox.home),
        place("(allow file-read*", "subpath", &sandbox.folder),
        place("(deny file-write-unlink", "literal", &sandbox.folder),
        place("(deny file-write* file-write-unlink file-link", "subpath", &sandbox.folder.join("SOUL.md")),
    ];
    assert!(prepared.is_sorted(), "{profile}");
}

#[test]
fn a_seatbelt_profile_allows_the_network_only_if_asked() {
    let sandbox = Seatbelt::new();
    let words = sandbox.wrapper(false);
    let [.., profile, _] = &words[..] else { panic!("no profile") };
    assert!(
        !profile.contains("network") && sandbox.wrapper(true).concat().contains("(allow network-outbound (remote ip)")
    );
}
