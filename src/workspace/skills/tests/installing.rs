use std::process::Command;

use super::*;

fn install(world: &World, source: &str, existing: Existing) -> Result<Vec<install::Installed>> {
    world.skills("").install(world.path(source).to_str().unwrap(), existing)
}

fn listing(world: &World, folder: &str) -> Vec<String> {
    let entries = fs::read_dir(world.path(folder)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| folders::name_of(&entry.unwrap().path())).collect();
    names.sort();
    names
}

#[test]
fn a_repository_is_installed_without_its_history_or_links_out() {
    let world = World::new();
    world.write("secret", "7314");
    world.skill("trains.git", "");
    world.write("trains.git/scripts/run.sh", "");
    world.link("trains.git/leak", "secret");
    symlink(".git/config", world.path("trains.git/remote")).unwrap();
    symlink("SKILL.md", world.path("trains.git/README.md")).unwrap();
    for words in ["init -q", "add .", "-c user.name=a -c user.email=a@example.com commit -qm a"] {
        let mut git = Command::new("git");
        git.env_clear().env("PATH", env::var_os("PATH").unwrap()).current_dir(world.path("trains.git"));
        assert!(git.args(words.split(' ')).status().unwrap().success());
    }
    let url = format!("file://{}", world.path("trains.git").display());
    let installed = world.skills("").install(&url, Existing::Keep).unwrap();
    assert_eq!(installed[0].not_copied.len(), 2);
    assert_eq!(listing(&world, "workspace/skills"), ["trains"]);
    assert_eq!(listing(&world, "workspace/skills/trains"), ["README.md", "SKILL.md", "scripts"]);
}

#[test]
fn several_skills_are_installed_together_or_not_at_all() {
    let world = World::new();
    world.skill("pack/skills/travel/a", "");
    world.skill("pack/.agents/skills/a", "");
    world.skill("pack/.agents/skills/b", "");
    world.skill("outside/c", "");
    world.link("pack/c", "outside/c");
    world.write("pack/torn/SKILL.md", "---\n");
    assert!(format!("{:#}", install(&world, "pack", Existing::Keep).unwrap_err()).contains("pack/torn"));
    assert!(listing(&world, "workspace/skills").is_empty());

    fs::remove_dir_all(world.path("pack/torn")).unwrap();
    install(&world, "pack", Existing::Keep).unwrap();
    assert_eq!(listing(&world, "workspace/skills"), ["a", "b"]);
    assert_eq!(world.skills("").skill_set().skills[0].description, "pack/skills/travel/a");
}

#[test]
fn nothing_is_replaced_without_force() {
    let world = World::new();
    world.skill("workspace/skills/mine", "name: b");
    world.write("workspace/skills/mine/old.md", "");
    world.skill("pack/a", "");
    world.skill("pack/b", "");
    assert!(install(&world, "pack", Existing::Keep).unwrap_err().to_string().contains("--force"));
    assert_eq!(listing(&world, "workspace/skills"), ["mine"]);
    assert_eq!(listing(&world, "workspace/skills/mine"), ["SKILL.md", "old.md"]);

    install(&world, "pack/b/SKILL.md", Existing::Replace).unwrap();
    assert_eq!(listing(&world, "workspace/skills/mine"), ["SKILL.md"]);
    assert_eq!(world.skills("").skill_set().skills[0].description, "pack/b");
}

#[test]
fn a_url_cannot_become_an_option_or_a_command() {
    let world = World::new();
    let marker = world.path("ran").display().to_string();
    for url in [format!("--upload-pack=touch {marker};:"), format!("ext::touch {marker}"), "no-such-folder".into()] {
        assert!(world.skills("").install(&url, Existing::Keep).is_err(), "{url}");
        assert!(!world.path("ran").exists(), "{url}");
    }
}
