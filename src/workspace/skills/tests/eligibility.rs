use std::{fs::Permissions, os::unix::fs::PermissionsExt};

use secrecy::ExposeSecret;

use super::*;

fn make_executable(world: &World, path: &str) {
    fs::set_permissions(world.path(path), Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn each_unmet_requirement_comes_with_its_fix() {
    let here = format!("os: ['win32', '{}']", gating::SYSTEM);
    let cases: &[(&str, &str, &[&str])] = &[
        ("", "", &[]),
        ("always: true", "enabled: false", &["set skills.entries.a.enabled to true"]),
        ("skillKey: 'other'", "enabled: false", &[]),
        (&here, "", &[]),
        ("os: ['win32'], always: true", "", &["it is for win32"]),
        ("always: true, requires: { bins: ['absent'] }", "", &[]),
        ("requires: { bins: ['tool', 'absent', 'text'] }", "", &["absent is not on PATH", "text is not on PATH"]),
        ("requires: { bins: ['op'] }, install: [{ bins: ['op'], label: 'Use brew' }]", "", &["Use brew"]),
        ("requires: { anyBins: ['absent', 'tool'] }", "", &[]),
        ("requires: { anyBins: ['absent', 'text'] }", "", &["absent, text is on PATH: install one"]),
        ("requires: { env: ['RAIL_KEY'] }", "apiKey: 'k'", &["set skills.entries.a.env.RAIL_KEY"]),
        ("requires: { env: ['SAVED_KEY'] }", "", &["set skills.entries.a.env.SAVED_KEY to \"${SAVED_KEY}\""]),
        ("requires: { env: ['SAVED_KEY'] }", "env: { SAVED_KEY: 'k' }", &[]),
        ("requires: { env: ['RAIL_KEY'] }", "env: { RAIL_KEY: 'k' }", &[]),
        ("requires: { env: ['RAIL_KEY'] }, primaryEnv: 'RAIL_KEY'", "apiKey: 'k'", &[]),
        ("requires: { env: ['RAIL_KEY'] }, primaryEnv: 'RAIL_KEY'", "apiKey: ' '", &["set skills.entries.a.apiKey"]),
        ("requires: { config: ['skills.entries.a.config.on', 'skills'] }", "config: { on: 1 }", &[]),
        ("requires: { config: ['skills.entries.a.config.on', 'x.y'] }", "config: { on: 0 }", &["config.on is", "x.y"]),
    ];
    let world = World::new();
    world.write("home/.env", "SAVED_KEY=k");
    world.write("bin/text", "");
    world.write("bin/tool", "");
    make_executable(&world, "bin/tool");
    for (requirements, entry, expected) in cases {
        world.skill("workspace/skills/a", &format!("metadata: {{ openclaw: {{ {requirements} }} }}"));
        let skill_set = world.skills(&format!("{{ skills: {{ entries: {{ a: {{ {entry} }} }} }} }}")).skill_set();
        let unmet = &skill_set.skills[0].unmet;
        let agrees =
            unmet.len() == expected.len() && unmet.iter().zip(*expected).all(|(said, part)| said.contains(part));
        assert!(agrees, "{requirements}: {unmet:?}");
    }
}

#[test]
fn installing_the_program_makes_the_skill_eligible_without_a_restart() {
    let world = World::new();
    world.skill("workspace/skills/a", "metadata: { openclaw: { requires: { bins: ['tool'] } } }");
    let skills = world.skills("");
    assert!(names(&settled(&skills)).is_empty());
    world.write("bin/tool", "");
    assert!(names(&settled(&skills)).is_empty());
    make_executable(&world, "bin/tool");
    assert_eq!(names(&settled(&skills)), ["a"]);
    fs::remove_file(world.path("bin/tool")).unwrap();
    assert!(names(&skills.skill_set()).is_empty());
}

#[test]
fn an_entrys_keys_are_secrets_and_its_other_variables_are_not() {
    let config = "{ skills: { allowBundled: [], entries: { a: {
        apiKey: 'key', env: { SAVED_KEY: 'other', RAIL_TZ: 'Europe/Berlin' } } } } }";
    let secrets = skills_in(&tree_of(config)).secrets();
    assert!(secrets.iter().map(ExposeSecret::expose_secret).eq(["key", "other"]));
}
