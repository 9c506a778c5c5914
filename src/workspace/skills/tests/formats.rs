use super::*;

#[test]
fn a_name_and_description_are_read_however_they_are_written() {
    let cases = [
        ("name: trains\ndescription: Trains. Use when: asked for times", "trains", "Trains. Use when: asked for times"),
        ("description: Post to #general", "folder", "Post to #general"),
        ("name: 007 # a comment\n# another\ndescription: [beta] yes", "007", "[beta] yes"),
        ("name: 'it''s'\ndescription: \"Say \\\"hi\\\"\\nnow\" # why", "it's", "Say \"hi\" now"),
        ("description: \"Say \"hi\" now\"", "folder", "Say \"hi\" now"),
        ("description: \"Live\" times", "folder", "\"Live\" times"),
        ("description: >-\n  One\n\n  name: two\n  ---\nname: a", "a", "One name: two ---"),
        ("description: |\n\tOne\n\ttwo", "folder", "One two"),
        ("description: |\n    One\n  two", "folder", "One two"),
        ("description:\n  One,\n  two: three", "folder", "One, two: three"),
        ("  Name :\tMy Trains\n  \"description\":“Times”", "My Trains", "Times"),
        ("name：火车\ndescription：查询：时刻", "火车", "查询：时刻"),
        ("name: ../../etc\ndescription: a\u{1b}[2J\u{2028}# b\u{e0041}", "etc", "a # b"),
        ("name: ..\ndescription:", "folder", "First lines."),
    ];
    for (fields, name, description) in cases {
        let read =
            Manifest::parse(&format!("---\n{fields}\n---\n# Title\n\nFirst\nlines.\n\nMore."), "folder").unwrap();
        assert_eq!((read.name.as_str(), read.description.as_str()), (name, description), "{fields}");
    }
    assert_eq!(Manifest::parse("# Title\nNo front matter.", "a").unwrap().description, "No front matter.");
}

#[test]
fn requirements_are_read_however_they_are_written() {
    let cases = [
        r#"{"openclaw": {"requires": {"bins": ["op"]}}}"#,
        "\n  {\n    \"openclaw\":\n      { \"requires\": { \"bins\": [\"op\",], }, },\n  }",
        "{\nopenclaw: { // why\n\trequires:{bins:['op']},\n}\n}",
        "{\n\"openclaw\": {\n\"requires\": {\"bins\": [\"op\"]}\n}\n}",
        "{ openclaw: { requires: { bins: [op] } } } # why",
        "\n  clawdbot:\n    requires:\n      bins:\n      - op",
        "\n\topenclaw:\n\t\trequires:\n\t\t\tbins: op",
        r#"'{"openclaw": {"requires": {"bins": ["op"]}}}'"#,
        "|\n  {\"openclaw\": {\"requires\": {\"bins\": [\"op\"]}}}",
        "{“openclaw”: {“requires”: {“bins”: [“op”]}}}",
    ];
    for metadata in cases {
        let read = Manifest::parse(&format!("---\nmetadata: {metadata}\ndescription: Use: now\n---"), "a").unwrap();
        assert_eq!(
            (read.requirements.programs, read.description),
            (vec!["op".into()], "Use: now".into()),
            "{metadata}"
        );
    }
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text =
        "\u{feff}\r\n<!-- licence -->\r\n--- \r\nname: é\r\nuser-invocable: No\r\ndescription: >\r\n  Times\r\n---\r\n";
    let world = World::new();
    for bytes in [text.into(), text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()] {
        world.write("workspace/skills/a/SKILL.md", bytes);
        let skill = &world.skills("").skill_set().skills[0];
        assert_eq!((skill.name.as_str(), skill.description.as_str(), &skill.command), ("é", "Times", &None));
    }
}

#[test]
fn a_file_saved_with_a_terminals_colours_reads_the_same() {
    let text = "---\nname: 火车\ndescription: Times\nmetadata: {openclaw: {requires: {bins: ['op']}}}\n---\nBody";
    let coloured: String = text.lines().map(|line| format!("\u{1b}[38;5;81m{line}\u{1b}[0m\n")).collect();
    let read = Manifest::parse(&coloured, "a").unwrap();
    assert_eq!(
        (read.name, read.description, read.requirements.programs),
        ("火车".into(), "Times".into(), vec!["op".into()])
    );
}

#[test]
fn an_unreadable_skill_is_listed_with_the_reason_and_costs_no_other() {
    let front = |fields: &str| format!("---\ndescription: a\n{fields}\n---\n").into_bytes();
    let largest = usize::try_from(folders::MAX_MANIFEST_BYTES).unwrap();
    let cases = [
        (b"\x89PNG\0\0".to_vec(), "not plain text"),
        (Vec::new(), "no description"),
        (b"---\nname: a\n".to_vec(), "never ends"),
        (vec![b'a'; largest + 1], "over the limit"),
        (front("metadata: {\"openclaw\": {\"os\": [\"darwin\"}"), "neither JSON5 nor YAML"),
        (front(&format!("metadata: {}", "[".repeat(100_000))), "brackets"),
        (front(&format!("metadata: {}", "[".repeat(200))), "neither JSON5 nor YAML"),
        (front(&format!("metadata:\n {}", "- ".repeat(100_000))), "neither JSON5 nor YAML"),
        (front("user-invocable: maybe"), "true or false"),
        (front("command-dispatch: tool"), "needs `command-tool`"),
    ];
    let world = World::new();
    world.write("workspace/skills/good/SKILL.md", vec![b'a'; largest]);
    for (bytes, reason) in cases {
        world.write("workspace/skills/bad/SKILL.md", bytes);
        let skill_set = world.skills("").skill_set();
        assert_eq!(names(&skill_set), ["good"], "{reason}");
        assert!(
            matches!(&skill_set.unreadable[..], [(at, why)] if at.ends_with("bad") && why.contains(reason)),
            "{reason}"
        );
    }
}

#[test]
fn any_front_matter_gives_a_harmless_name_and_one_line() {
    let pieces: Vec<_> =
        "name:,description:,metadata:,\n,\n, ,\t,{,},[,\",',>,|,#,/,..,語,：,&a,*a,!,\u{85}".split(',').collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let fields: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Ok(read) = Manifest::parse(&format!("---\n{fields}\n---\nBody"), "a") {
            assert!(!read.name.contains('/') && !read.name.starts_with('.'), "{fields:?}");
            assert!(!(read.name + &read.description).contains(char::is_control), "{fields:?}");
        }
    }
}

#[test]
fn a_damaged_skill_gives_a_harmless_name_and_one_line() {
    let samples = &[
        "<!-- a -->\n---\nname: 'it''s' # b\ndescription: >-\n  One\n\n  語\nuser-invocable: no\n---\n# Title\n\nBody",
        "---\ndescription: \"A \\\"b\\\"\"\nmetadata: {openclaw: {requires: {bins: ['a'], env: [\"B\"]},\n install: [{kind: 'brew', bins: []}]}}\n...\n",
        "---\ncommand-dispatch: tool\ncommand-tool: exec\nmetadata:\n  clawdbot: &a\n    os:\n      - - linux\n    ? b\n    : [*a, !c d]\n---\nText",
        "\u{1b}[1m---\u{1b}[0m\nname: \u{1b}[38;5;81m語\u{1b}(B\u{9b}m\n---\nText",
    ];
    pinchbot_fakes::mutate::texts(samples, |text, _| {
        if let Ok(read) = Manifest::parse(text, "a") {
            assert!(!read.name.contains('/') && !read.name.starts_with('.'));
            assert!(!(read.name + &read.description).contains(char::is_control));
        }
    });
}
