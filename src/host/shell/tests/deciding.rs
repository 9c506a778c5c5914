use std::os::unix::fs::{PermissionsExt, symlink};

use super::*;

const HERE: (bool, bool) = (true, false);
const NO_SANDBOX: (bool, bool) = (false, false);
const ROOM: (bool, bool) = (true, true);
const ROOM_WITH_NO_SANDBOX: (bool, bool) = (false, true);

fn verdict(exec: &str, elevated: &str, arguments: &str, (has_sandbox, is_room): (bool, bool)) -> String {
    let arguments: Arguments = json5::from_str(arguments).unwrap();
    let plain = plain::words(&arguments.command).and_then(|words| {
        let (typed, rest) = words.split_first()?;
        Some(Plain { typed: typed.clone(), program: format!("/bin/{typed}"), arguments: rest.to_vec() })
    });
    let facts = Facts { plain, always: &["/bin/wc".into()], has_sandbox, is_room };
    match decide(&json5::from_str(exec).unwrap(), &json5::from_str(elevated).unwrap(), facts, arguments) {
        Decision::Run(prepared) if prepared.is_unconfined() => "run unconfined".into(),
        Decision::Run(prepared) => if prepared.plain.is_some() { "run with no shell" } else { "run" }.into(),
        Decision::Ask { program_to_remember: Some(program), .. } => format!("ask or remember {program}"),
        Decision::Ask { prepared, .. } => if prepared.is_unconfined() { "ask unconfined" } else { "ask" }.into(),
        Decision::Refuse(_) => "refuse".into(),
    }
}

#[test]
fn a_command_runs_unasked_only_in_a_sandbox_and_by_the_owners_word() {
    let full = "{security: 'full', ask: 'off'}";
    let head = "{allowlist: ['head', '/bin/tail']}";
    let cases = [
        ("{}", "{command: 'ls -l'}", HERE, "ask or remember /bin/ls"),
        ("{}", "{command: 'ls && touch x'}", HERE, "ask"),
        ("{}", "{command: 'wc -l a'}", HERE, "run with no shell"),
        ("{}", "{command: 'wc a; rm a'}", HERE, "ask"),
        ("{}", "{command: 'wc', env: {LD_PRELOAD: 'x'}}", HERE, "ask"),
        ("{}", "{command: 'wc', env: {}, workdir: null}", HERE, "run with no shell"),
        ("{}", "{command: 'wc', elevated: true}", HERE, "ask unconfined"),
        ("{}", "{command: 'wc'}", NO_SANDBOX, "ask unconfined"),
        ("{}", "{command: 'ls'}", ROOM, "ask"),
        (head, "{command: 'head a'}", HERE, "run with no shell"),
        (head, "{command: 'tail a'}", HERE, "run with no shell"),
        (head, "{command: 'head *'}", HERE, "ask"),
        ("{ask: 'always'}", "{command: 'wc'}", HERE, "ask"),
        ("{ask: 'off'}", "{command: 'wc'}", HERE, "run with no shell"),
        ("{ask: 'off'}", "{command: 'ls'}", HERE, "refuse"),
        ("{ask: 'off'}", "{command: 'ls', elevated: true}", HERE, "refuse"),
        ("{security: 'deny'}", "{command: 'wc'}", HERE, "refuse"),
        ("{security: 'full', ask: 'always'}", "{command: 'ls'}", HERE, "ask"),
        (full, "{command: 'ls | wc'}", HERE, "run"),
        (full, "{command: 'ls'}", NO_SANDBOX, "ask unconfined"),
        (full, "{command: 'ls', elevated: true}", HERE, "ask unconfined"),
        (full, "{command: 'ls'}", ROOM, "run"),
        (full, "{command: 'ls', elevated: true}", ROOM, "refuse"),
        (full, "{command: 'ls'}", ROOM_WITH_NO_SANDBOX, "refuse"),
        (full, "{command: ' '}", HERE, "refuse"),
        (full, "{command: 'ls\\u0000'}", HERE, "refuse"),
        (full, "{command: 'ls', env: {'A=B': 'c'}}", HERE, "refuse"),
    ];
    for (exec, arguments, place, expected) in cases {
        assert_eq!(verdict(exec, "{}", arguments, place), expected, "{exec} {arguments} {place:?}");
    }
    assert_eq!(verdict(full, "{enabled: false}", "{command: 'ls', elevated: true}", HERE), "refuse");
}

#[test]
fn a_line_is_plain_only_if_a_shell_would_just_split_it() {
    let words = plain::words("head  -n=3 'a *b' \"c;d\"e '' 語\n").unwrap();
    assert_eq!(words, ["head", "-n=3", "a *b", "c;de", "", "語"]);
    let lines = ["a *", "a ?", "a ~", "a $B", "a \"$B\"", "a `b`", "a;b", "a\nb", "a|b", "a &", "a >b", "a <b", "a #b"];
    for line in lines.into_iter().chain(["a {b,c}", "a [b]", "a 'b", "a \\b", "(a)", "! a", "a\rb"]) {
        assert_eq!(plain::words(line), None, "{line}");
    }
}

#[test]
fn always_is_never_offered_for_what_the_assistant_can_write_or_for_what_runs_others() {
    let root = tempfile::tempdir().unwrap();
    let root = root.path().canonicalize().unwrap();
    let [own, tools, unseen] = ["own", "tools", "unseen"].map(|name| root.join(name));
    let programs = "own/mine own/shadowed tools/shadowed tools/head tools/find tools/python3.12 tools/env \
        tools/busybox unseen/head unseen/other";
    for file in programs.split(' ').map(|name| root.join(name)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, "").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let links = [("tools/ours", "own/mine"), ("own/alias", "tools/head"), ("tools/snake", "tools/python3.12")];
    for (link, target) in links.into_iter().chain([("tools/ls", "tools/busybox"), ("tools/sh", "tools/busybox")]) {
        symlink(root.join(target), root.join(link)).unwrap();
    }
    let confinement = Confinement { folder: own.clone(), readable: vec![tools.clone()], ..Confinement::default() };
    let path = [unseen, own, tools.clone()];
    let find = |line: &str| Plain::find(line, &confinement, &path).map(|plain| PathBuf::from(plain.program));

    let by_path = format!("{}/../tools/head", tools.display());
    for (line, name) in [("head a", "head"), (&by_path, "head"), ("find . -name a", "find"), ("ls", "ls")] {
        assert_eq!(find(line), Some(tools.join(name)), "{line}");
    }
    let writable = ["mine", "./mine", "shadowed", "ours", "alias"];
    let runners = ["env head", "A=b head", "python3.12 a", "snake a", "sh a", "busybox ls", "find . -exec a ';'"];
    for line in writable.into_iter().chain(runners).chain(["other", "absent", "''"]) {
        assert_eq!(find(line), None, "{line}");
    }
}
