use std::{fs, os::unix::fs::symlink};

use fastrand::Rng;
use pinchbot_base::scope::{Room, Scope};
use pinchbot_workspace::{Workspace, WorkspacePaths};
use similar::TextDiff;
use tempfile::TempDir;

use super::*;

struct Disk {
    top: TempDir,
    workspace: Workspace,
}

impl Disk {
    fn new(files: &[(&str, &str)]) -> Self {
        let top = tempfile::tempdir().unwrap();
        let [root, rooms, state] = ["workspace", "rooms", "state"].map(|name| top.path().join(name));
        fs::create_dir(&root).unwrap();
        files.iter().for_each(|(name, text)| fs::write(root.join(name), text).unwrap());
        Self { workspace: Workspace::new(WorkspacePaths { root, rooms, state }, &[], 16 << 20).unwrap(), top }
    }

    /// The steps in short, or the error.
    fn plan(&self, scope: &Scope, input: &str) -> String {
        let show = |edit: Edit| match edit.removes {
            false => format!("{}={}", edit.path.display(), edit.after),
            true => format!("{} was {}", edit.path.display(), edit.before.unwrap()),
        };
        match plan(self.workspace.files(scope), Arguments { input: input.to_owned() }) {
            Ok(steps) => steps.into_iter().map(show).collect::<Vec<_>>().join("|"),
            Err(error) => format!("{error:#}"),
        }
    }
}

fn wrapped(sections: &str) -> String {
    format!("*** Begin Patch\n{sections}\n*** End Patch")
}

/// The new text, or the error.
fn updated(text: &str, hunks: &str) -> String {
    let planned = Disk::new(&[("f", text)]).plan(&Scope::Private, &wrapped(&format!("*** Update File: f\n{hunks}")));
    planned.strip_prefix("f=").unwrap_or(&planned).to_owned()
}

#[test]
fn a_patch_is_read_however_it_is_wrapped() {
    let plain = wrapped("*** Update File: f\n@@\n a\n-b\n+c");
    let inputs = [
        format!("Here it is:\n```diff\n{plain}\n```\nDone."),
        format!("apply_patch <<'EOF'\n{plain}\nEOF\n"),
        format!("apply_patch \"{plain}\""),
        plain.replace('\n', "\r\n"),
        format!("    {}", plain.replace('\n', "\n    ")),
        plain.replace("*** Begin Patch\n", ""),
        "*** Begin Patch ***\n\n*** Update File:  f  \n\n@@ \n a  \n-b \n+c\n\n*** End Patch \n*** End Patch".into(),
        wrapped("*** Update File: f\n--- a/f\n+++ b/f\n@@ -7,2 +7,2 @@\na\n-b\n+c\n\\ No newline at end of file"),
    ];
    let disk = Disk::new(&[("f", "a\nb\n")]);
    for input in inputs {
        assert_eq!(disk.plan(&Scope::Private, &input), "f=a\nc\n", "{input}");
    }
}

#[test]
fn a_hunk_lands_where_it_is_meant_to() {
    let code = "class A:\n  def f():\n    pass\nclass B:\n  def f():\n    pass\n";
    let second = "class A:\n  def f():\n    pass\nclass B:\n  def f():\n    go()\n";
    let cases = [
        ("under two anchors", code, "@@ class B:\n@@ def f():\n-    pass\n+    go()", second),
        ("under part of a line", code, "@@ class B\n-    pass\n+    go()", second),
        ("at the end", code, "-    pass\n+    go()\n*** End of File", second),
        ("after the last hunk", "x\na\nx\n", "@@\n-a\n+b\n@@\n-x\n+y", "x\nb\ny\n"),
        ("out of order", "a\nb\n", "@@\n-b\n+d\n@@\n-a\n+c", "c\nd\n"),
        ("shared context", "a\nb\nc\n", "@@\n-a\n+x\n b\n@@\n b\n-c\n+y", "x\nb\ny\n"),
        ("one anchor twice", "h\na\nb\n", "@@ h\n-a\n+x\n@@ h\n-b\n+y", "h\nx\ny\n"),
        ("the exact line wins", "  a\na\n", "-a\n+b", "  a\nb\n"),
        ("context stays as it is", "\t“it’s” – ok \nb\n", "  \"it's\"  - ok\n-b\n+c", "\t“it’s” – ok \nc\n"),
        ("an empty line as context", "a\n\nb\n", " a\n\n-b\n+c", "a\n\nc\n"),
        ("context past the end", "a\n", "-a\n+b\n ", "b\n"),
        ("added below an anchor", "a\nb\n", "@@ a\n+x", "a\nx\nb\n"),
        ("added at the end", "a", "@@\n+x", "a\nx"),
        ("an empty file", "", "+x", "x\n"),
        ("markers as content", "*** End Patch\n", " *** End Patch\n+@@", "*** End Patch\n@@\n"),
        ("mixed endings", "a\r\nb\nc\r\nd\r\n", "-c\n+x\n+y", "a\r\nb\nx\r\ny\r\nd\r\n"),
        ("old Mac endings", "a\rb\r", "-b\n+c", "a\rc\r"),
    ];
    for (name, text, hunks, expected) in cases {
        assert_eq!(updated(text, hunks), expected, "{name}");
    }
}

#[test]
fn a_hunk_that_fits_twice_or_nowhere_is_refused_by_file_and_number() {
    let cases = [
        ("-x\n+y", "f: hunk 1: it fits at both line 2 and line 4; give more context"),
        ("@@ def\n-x\n+y", "f: hunk 1: it fits at both line 2 and line 4; give more context"),
        ("@@\n-def a\n+a\n@@\n-z\n+y", "f: hunk 2: the file has no line \"z\""),
        (" def a\n-def b\n+y", "f: hunk 1: its lines do not follow each other like that in the file"),
        ("@@ def c\n-x\n+y", "f: hunk 1: the file has no line \"def c\" for its @@"),
        ("@@\n-def a\n+a\n@@\n-def a\n+b", "f: hunks 1 and 2 change the same lines"),
        (" x", "f: no line of its section starts with + or -"),
    ];
    for (hunks, expected) in cases {
        assert_eq!(updated("def a\nx\ndef b\nx\n", hunks), expected);
    }
}

#[test]
fn sections_add_up_to_one_step_for_each_file_or_to_none() {
    let disk = Disk::new(&[("a", "1\r\n"), ("b", "2\n")]);
    symlink("b", disk.workspace.root().join("link")).unwrap();
    let cases = [
        ("*** Delete File: a\n*** Add File: d/c\n+x\n\n+y\n", "d/c=x\n\ny\n|a was 1\r\n"),
        ("*** Update File: a\n*** Move to: c\n-1\n+3", "c=3\r\n|a was 1\r\n"),
        ("*** Update File: b\n*** Move to: c", "c=2\n|b was 2\n"),
        ("*** Update File: b\n-2\n+3\n*** Update File: ./link\n-3\n+4", "b=4\n"),
        ("*** Delete File: a\n*** Add File: a\n+x", "a=x\r\n"),
        ("*** Add File: c\n+x\n*** End Patch\n*** Begin Patch\n*** Update File: c\n+y", "c=x\ny\n"),
        ("*** Add File: c\n+x\n*** Delete File: c", "the patch changes nothing"),
        ("*** Add File: c\n+x\n*** Delete File: z", "z: there is no such file"),
        ("*** Add File: a\n+x", "a: that file exists; update it, or delete it first"),
        (
            "*** Update File: a\n*** Move to: b",
            "a: cannot move it to b: that file exists; update it, or delete it first",
        ),
        ("*** Add File: c\n*** Add File: c/d", "c: it cannot be both a file and a folder"),
        ("*** Add File: c\nx", "c: each line of a new file starts with +, but not \"x\""),
        ("*** Delete File: link", "link: it is a link, which a patch cannot delete or move"),
        ("*** Add File: ../c\n+x", "../c: that is outside the files that this chat may use"),
        ("*** Edit File: a\n-1\n*** Delete File: b", "\"*** Edit File: a\" belongs to no file's section"),
    ];
    for (sections, expected) in cases {
        assert_eq!(disk.plan(&Scope::Private, &wrapped(sections)), expected, "{sections}");
    }
    assert!(disk.plan(&Scope::Private, "*** Begin Patch\n*** Add File: c\n+half a li").contains("cut off"));
    assert_eq!(fs::read_dir(disk.top.path().join("workspace")).unwrap().count(), 3, "planning writes nothing");
}

#[test]
fn a_room_can_patch_only_its_own_files() {
    let disk = Disk::new(&[("SOUL.md", "a\n"), ("MEMORY.md", "7314\n")]);
    let room = Scope::Shared(Room::new("chat", "1"));
    let cases = [
        ("*** Delete File: SOUL.md", "read-only"),
        ("*** Add File: a\n+x\n*** Update File: a\n*** Move to: SOUL.md", "read-only"),
        ("*** Update File: MEMORY.md\n*** Move to: a", "no such file"),
        ("*** Add File: a\n+x", "a=x"),
    ];
    for (sections, expected) in cases {
        assert!(disk.plan(&room, &wrapped(sections)).contains(expected), "{sections}");
    }
}

#[test]
fn the_largest_file_takes_thousands_of_hunks_and_a_repetitive_one_is_refused() {
    let line = |number: usize| format!("{number:0>250}\n");
    let text: String = (0..66_000).map(line).collect();
    let hunks: String = (0..66_000).step_by(11).map(|at| format!("@@\n {}-{}", line(at), line(at + 1))).collect();
    assert!(updated(&text, &hunks) == (0..66_000).filter(|at| at % 11 != 1).map(line).collect::<String>());
    let hunk = format!("{} b\n b\n+c", " a\n b\n".repeat(2000));
    assert!(updated(&"a\nb\n".repeat(50_000), &hunk).contains("takes too long"));
}

fn random_lines(rng: &mut Rng) -> Vec<String> {
    let common = ["", "}", "  }", "- 語", "+1", "@@ x", "*** End Patch", " "];
    let line = |_| if rng.bool() { format!("line {}", rng.u32(..)) } else { common[rng.usize(..common.len())].into() };
    (0..12).map(line).collect()
}

/// A text, its change, and the hunks between them.
fn random_diff(rng: &mut Rng) -> (String, String, String) {
    let old = [random_lines(rng), random_lines(rng)].concat();
    let mut new = old.clone();
    for line in random_lines(rng).into_iter().take(rng.usize(1..5)) {
        let at = rng.usize(..new.len());
        new.splice(at..at + rng.usize(..2), Some(line).filter(|_| rng.bool()));
    }
    let [old, new] = [old, new].map(|lines| lines.join("\n") + "\n");
    let hunks = TextDiff::from_lines(&old, &new).unified_diff().context_radius(3).to_string();
    (old, new, hunks)
}

#[test]
fn a_generated_diff_applies_back() {
    let mut rng = Rng::with_seed(6);
    let mut applied = 0;
    for _ in 0..500 {
        let (old, new, hunks) = random_diff(&mut rng);
        let ending = if rng.bool() { "\n" } else { "\r\n" };
        let outcome = updated(&old.replace('\n', ending), &hunks);
        if old != new && !outcome.contains("it fits at both") {
            assert_eq!(outcome, new.replace('\n', ending), "{old:?}\n{hunks}");
            applied += 1;
        }
    }
    assert!(applied > 400, "{applied}");
}

#[test]
fn a_mangled_patch_gives_steps_or_a_reason() {
    let scraps = [
        "\n",
        "@@",
        "\n@@ }\n",
        "\n*** End of File\n",
        "\n*** Move to: g\n",
        "\n*** Delete File: f\n",
        "語",
        "\r",
        "\0",
    ];
    let mut rng = Rng::with_seed(7);
    for _ in 0..800 {
        let (old, _, hunks) = random_diff(&mut rng);
        let mut input: Vec<char> = wrapped(&format!("*** Update File: f\n{hunks}")).chars().collect();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..input.len());
            input.splice(at..input.len().min(at + rng.usize(..20)), scraps[rng.usize(..scraps.len())].chars());
        }
        let disk = Disk::new(&[("f", if rng.bool() { &old } else { old.trim_end() })]);
        assert!(!disk.plan(&Scope::Private, &String::from_iter(input)).is_empty());
    }
}

#[test]
fn a_damaged_patch_plans_nothing_outside_the_workspace() {
    let samples = &[
        "*** Begin Patch\n*** Update File: f\n*** Move to: d/g\n@@ fn a() {\n   one\n-  “two”\n+  2\n@@\n+end\n*** End of File\n*** End Patch",
        "apply_patch <<'EOF'\r\n*** Begin Patch\r\n*** Add File: ./h\r\n+語\r\n*** Delete File: f\r\n*** End Patch\r\nEOF",
        "```diff\n  *** Update File: f\n  --- a/f\n  +++ b/f\n  @@ -1,2 +1,2 @@\n  }\n  -語\n  \\ No newline at end of file\n  *** End Patch\n```",
    ];
    let disk = Disk::new(&[("f", "fn a() {\r\n  one\r\n  \"two\"\n\n}\n語")]);
    pinchbot_fakes::mutate::texts(samples, move |input, _| {
        for edit in plan(disk.workspace.files(&Scope::Private), Arguments { input: input.into() }).unwrap_or_default() {
            assert!(edit.path.is_relative() && edit.path.iter().all(|part| part != ".."), "{:?}", edit.path);
        }
    });
}
