//! `pinchbot skills install`.

use super::*;

/// The folder beside the home holds the skill `trains`. Returns that folder too.
async fn with_a_source() -> (Bot, String) {
    let path = std::env::var("PATH").unwrap();
    let bot = Bot::builder().env("PATH", &path).build().await;
    let source = bot.path("").with_file_name("source");
    bot.write("../source/trains/SKILL.md", skill("trains", ""));
    (bot, source.display().to_string())
}

#[tokio::test]
async fn install_copies_a_folder_whole_or_not_at_all() {
    let (bot, source) = with_a_source().await;
    let folder = source.as_str();
    bot.write("../source/maps/SKILL.md", "---\nname: maps");
    assert_has(&bot.cli(&["skills", "install", folder]).await.failure(), &["maps"]);
    assert!(!bot.path("workspace/skills/trains").exists());

    bot.write("../source/maps/SKILL.md", skill("maps", &requiring("requires: { bins: ['no-such-atlas'] }")));
    assert_has(&bot.cli(&["skills", "install", folder]).await.success(), &["Installed trains", "no-such-atlas"]);
    assert_has(&bot.cli(&["prompt"]).await.success(), &["About trains."]);
}

#[tokio::test]
async fn install_from_a_repository_replaces_a_skill_only_by_force() {
    let (bot, source) = with_a_source().await;
    bot.cli(&["skills", "install", &source]).await.success();
    let path = std::env::var("PATH").unwrap();
    bot.write("../source/trains/go.sh", "echo nine");
    for line in ["init -q", "add .", "-c user.name=Sam -c user.email=sam@example.com commit -qm Start"] {
        let mut git = Command::new("git");
        assert!(
            git.args(line.split(' ')).current_dir(&source).env_clear().env("PATH", &path).status().unwrap().success()
        );
    }
    let url = format!("file://{source}");
    assert_has(&bot.cli(&["skills", "install", &url]).await.failure(), &["--force"]);
    bot.cli(&["skills", "install", &url, "--force"]).await.success();
    assert_eq!(bot.read("workspace/skills/trains/go.sh"), "echo nine");
}
