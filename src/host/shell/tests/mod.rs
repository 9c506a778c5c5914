//! What needs no process. The sandbox and the jobs are tested with the real binary, in `tests/e2e/sandbox.rs`.

mod deciding;
mod settings;

use std::fs;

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

#[test]
fn a_path_cannot_add_rules_to_a_seatbelt_profile() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().canonicalize().unwrap();
    let home = root.join("home\") (allow default) @");
    let folder = home.join("workspace");
    fs::create_dir_all(&folder).unwrap();
    let confinement = Confinement {
        folder: folder.clone(),
        protected: vec!["SOUL.md".into()],
        readable: vec![root.clone()],
        hidden: vec![home.clone()],
        ..Confinement::default()
    };
    let wrapper = |network| seatbelt::wrapper(&Layout::of(&confinement).unwrap(), Path::new("/t"), network).unwrap();
    let words = wrapper(false);
    let [.., profile, _] = &words[..] else { panic!("no profile") };
    assert!(profile.starts_with("(version 1)\n(deny default)\n") && !profile.contains("allow default"));
    assert_eq!(profile.matches('(').count(), profile.matches(')').count());
}

#[test]
fn a_seatbelt_profile_narrows_after_it_grants() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().canonicalize().unwrap();
    let home = root.join("home\") (allow default) @");
    let folder = home.join("workspace");
    fs::create_dir_all(&folder).unwrap();
    let confinement = Confinement {
        folder: folder.clone(),
        protected: vec!["SOUL.md".into()],
        readable: vec![root.clone()],
        hidden: vec![home.clone()],
        ..Confinement::default()
    };
    let wrapper = |network| seatbelt::wrapper(&Layout::of(&confinement).unwrap(), Path::new("/t"), network).unwrap();
    let words = wrapper(false);
    let [.., profile, _] = &words[..] else { panic!("no profile") };
    let place = |start: &str, filter: &str, path: &Path| {
        let name = words.iter().find_map(|word| word.strip_suffix(&format!("={}", path.display()))).unwrap();
        let end = format!("({filter} (param \"{name}\")))");
        profile.lines().position(|line| line.starts_with(start) && line.ends_with(&end)).unwrap()
    };
    let prepared = [
        place("(allow file-read*", "subpath", &root),
        place("(deny file-read*", "subpath", &home),
        place("(allow file-read*", "subpath", &folder),
        place("(deny file-write-unlink", "literal", &folder),
        place("(deny file-write* file-write-unlink file-link", "subpath", &folder.join("SOUL.md")),
    ];
    assert!(prepared.is_sorted(), "{profile}");
}

#[test]
fn a_seatbelt_profile_allows_the_network_only_if_asked() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().canonicalize().unwrap();
    let home = root.join("home\") (allow default) @");
    let folder = home.join("workspace");
    fs::create_dir_all(&folder).unwrap();
    let confinement = Confinement {
        folder: folder.clone(),
        protected: vec!["SOUL.md".into()],
        readable: vec![root.clone()],
        hidden: vec![home.clone()],
        ..Confinement::default()
    };
    let wrapper = |network| seatbelt::wrapper(&Layout::of(&confinement).unwrap(), Path::new("/t"), network).unwrap();
    let words = wrapper(false);
    let [.., profile, _] = &words[..] else { panic!("no profile") };
    assert!(!profile.contains("network") && wrapper(true).concat().contains("(allow network-outbound (remote ip)"));
}
