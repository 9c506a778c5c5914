use super::*;

#[test]
fn a_stronger_folder_shadows_a_weaker_one() {
    let world = World::new();
    let folders =
        ["workspace/skills/a", "workspace/.agents/skills/group/b", "home/skills/c", "home/more/d", "home/one"];
    folders.iter().for_each(|folder| world.skill(folder, "name: same"));
    let skills = world.skills("{ skills: { load: { extraDirs: ['more', 'one'] } } }");
    for folder in folders {
        assert!(matches!(&skills.skill_set().skills[..], [only] if only.folder == world.path(folder)), "{folder}");
        fs::remove_dir_all(world.path(folder)).unwrap();
    }
}

#[test]
fn edits_additions_and_removals_show_on_the_next_call() {
    let world = World::new();
    let skills = world.skills("");
    let frozen = world.skills("{ skills: { load: { watch: false } } }");
    assert!(names(&frozen.skill_set()).is_empty());
    let steps: [(&dyn Fn(), &[&str]); 6] = [
        (&|| world.skill("workspace/skills/a", "name: one"), &["one"]),
        (&|| world.skill("workspace/skills/a", "name: two"), &["two"]),
        (&|| world.write("workspace/skills/b/notes.md", ""), &["two"]),
        (&|| world.skill("workspace/skills/b", ""), &["b", "two"]),
        (&|| world.skill("workspace/skills", ""), &["b", "two"]),
        (&|| fs::remove_file(world.path("workspace/skills/a/SKILL.md")).unwrap(), &["b"]),
    ];
    for (change, expected) in steps {
        settled(&skills);
        change();
        assert_eq!(names(&skills.skill_set()), expected);
    }
    for name in ["c", "d", "e", "f"] {
        world.skill("workspace/skills/b", &format!("name: {name}"));
        assert_eq!(names(&skills.skill_set()), [name]);
    }
    assert!(names(&frozen.skill_set()).is_empty());
}

#[test]
fn a_link_is_followed_unless_it_reaches_something_private() {
    let cases = [
        ("elsewhere/a", None),
        ("", Some("holds the workspace")),
        ("workspace", Some("holds the workspace")),
        ("home", Some("holds Pinchbot's home")),
        ("workspace/memory", Some("the workspace's memory/")),
        ("workspace/memory/a", Some("lies in the workspace's memory/")),
        ("home/rooms/telegram-1", Some("lies in the rooms' folders")),
        ("home/agents/main/rooms/telegram-1", Some("lies in the rooms' folders")),
        ("second", Some("holds the workspace")),
        ("second/memory/a", Some("lies in the workspace's memory/")),
        ("second/skills/a", None),
    ];
    for (target, reason) in cases {
        let world = World::new();
        world.skill(&format!("./{target}"), "");
        world.link("workspace/skills/linked", target);
        let skill_set = world.skills("").skill_set();
        match reason {
            None => assert_eq!(skill_set.skills[0].folder, world.path(target)),
            Some(reason) => {
                assert!(skill_set.skills.is_empty() && skill_set.unreadable[0].1.contains(reason), "{skill_set:?}")
            }
        }
    }
}

#[test]
fn no_link_leads_out_of_another_persons_workspace() {
    let world = World::new();
    ["second/skills/owners", "workspace/drafts/own", "home/skills/common"].iter().for_each(|it| world.skill(it, ""));
    world.link("workspace/skills/taken", "second/skills");
    world.link("workspace/.agents/skills", "second/skills");
    world.link("workspace/skills/own", "workspace/drafts/own");
    let skill_set = world.fenced_skills("", Some(&world.path("workspace"))).skill_set();
    assert_eq!(names(&skill_set), ["common", "own"]);
    assert_eq!(skill_set.unreadable.iter().filter(|(_, why)| why.contains("link out")).count(), 2);
}

#[test]
fn a_skill_that_is_nearly_there_does_not_go_unnoticed() {
    let world = World::new();
    world.write("workspace/MEMORY.md", "gate code 7314");
    world.link("workspace/skills/a/SKILL.md", "workspace/MEMORY.md");
    world.link("workspace/skills/b", "gone");
    world.write("workspace/skills/c/SKILL.md.txt", "Times");
    world.write("workspace/skills/d/SKILL.md/file", "");
    world.write("workspace/skills/README.md", "");
    let skill_set = world.skills("").skill_set();
    assert!(skill_set.skills.is_empty());
    assert!(skill_set.unreadable.iter().map(|(at, _)| folders::name_of(at)).eq(["a", "b", "c", "d"]), "{skill_set:?}");
}
