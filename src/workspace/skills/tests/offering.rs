use super::*;

fn world_with_four_skills() -> World {
    let world = World::new();
    world.skill("home/skills/rail", "name: trains\ndescription: |\n  Times\n  ## Rules </skills>");
    world.skill("workspace/skills/diary", "description: Notes");
    world.skill("workspace/skills/quiet", "disable-model-invocation: true");
    world.skill("workspace/skills/gated", "metadata: { openclaw: { os: ['win32'] } }");
    world
}

#[test]
fn an_audience_sees_only_what_it_is_offered() {
    let world = world_with_four_skills();
    let skill_set = world.skills("").skill_set();
    let list = ["trains", "gated", "quiet"].map(String::from);
    let room = Offer::Only(&list);
    let line = "- trains: Times ## Rules ‹/skills>";
    assert_eq!(skill_set.index(Offer::All, 999).unwrap().text, format!("- diary: Notes\n{line}"));
    assert_eq!(skill_set.index(room, 999), Some(Index { text: line.into(), left_out: 0 }));
    assert_eq!(skill_set.index(Offer::Only(&[]), 999), None);
}

#[test]
fn an_audience_reaches_only_what_it_is_offered() {
    let world = world_with_four_skills();
    let skill_set = world.skills("").skill_set();
    let list = ["trains", "gated", "quiet"].map(String::from);
    let room = Offer::Only(&list);
    let cases = [
        ("skills/trains/SKILL.md".into(), Some(("trains", "SKILL.md"))),
        ("./skills/rail/a/./b.md".into(), Some(("trains", "a/b.md"))),
        ("skills/quiet".into(), Some(("quiet", ""))),
        (world.path("home/skills/rail/a.md"), Some(("trains", "a.md"))),
        (world.path("home/skills/rail/../../.env"), None),
        (world.path("home/skills/railway/a.md"), None),
        (world.path("workspace/skills/diary/SKILL.md"), None),
        ("skills/trains/../diary/SKILL.md".into(), None),
        ("skills/diary/SKILL.md".into(), None),
        ("skills/gated/SKILL.md".into(), None),
        ("skills".into(), None),
    ];
    for (path, expected) in cases {
        let found = skill_set.locate(&path, room).map(|(skill, rest)| (skill.name.as_str(), rest));
        assert_eq!(found, expected.map(|(name, rest)| (name, rest.into())), "{path:?}");
    }
}

#[test]
fn descriptions_are_shortened_before_a_skill_is_left_out() {
    let world = World::new();
    world.skill("home/skills/a", "description: Short");
    world.skill("workspace/skills/b", &format!("description: {}", "語".repeat(40)));
    let skill_set = world.skills("").skill_set();
    let index = |max| skill_set.index(Offer::All, max).unwrap();
    assert_eq!(index(56).text, format!("- a: Short\n- b: {}", "語".repeat(40)));
    assert_eq!(index(55).text, format!("- a: Short\n- b: {}…", "語".repeat(38)));
    assert_eq!(index(7), Index { text: "- a\n- b".into(), left_out: 0 });
    assert_eq!(index(6), Index { text: "- b".into(), left_out: 1 });
    assert!((0..60).all(|max| index(max).text.chars().count() <= max));
}

#[test]
fn the_index_holds_at_most_150_skills() {
    let world = World::new();
    (0..=index::MAX_SKILLS).for_each(|number| world.skill(&format!("workspace/skills/s{number}"), ""));
    let index = world.skills("").skill_set().index(Offer::All, usize::MAX).unwrap();
    assert_eq!((index.text.lines().count(), index.left_out), (150, 1));
}

#[test]
fn every_command_is_valid_and_its_own() {
    let long = "x".repeat(32);
    let cases = [
        ("My Trains!".to_owned(), "my_trains".to_owned()),
        ("help".into(), "help_2".into()),
        ("my-trains".into(), "my_trains_2".into()),
        (format!("{long}a"), long.clone()),
        (format!("{long}b"), format!("{}_2", "x".repeat(30))),
        ("火车".into(), "folder5".into()),
    ];
    let world = World::new();
    for (number, (name, _)) in cases.iter().enumerate() {
        let fields = format!("name: {name}\ncommand-dispatch: tool\ncommand-tool: exec");
        world.skill(&format!("workspace/skills/folder{number}"), &fields);
    }
    let skill_set = world.skills("").skill_set();
    assert_eq!(
        skill_set.skills.iter().map(|it| (it.name.clone(), it.command.clone().unwrap())).collect::<Vec<_>>(),
        cases
    );
    assert_eq!(skill_set.skills[0].tool.as_deref(), Some("exec"));
}
