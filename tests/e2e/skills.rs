//! Skills: in the index, on demand, as commands, in rooms, and on the command line.

use std::process::Command;

use serde_json::json;

use crate::{
    harness::{
        Bot,
        Platform::Telegram,
        Seat, fresh_group,
        workspace::{NOTE_CANARY, skill},
    },
    support::*,
};

fn requiring(needs: &str) -> String {
    format!("metadata: {{ openclaw: {{ {needs} }} }}")
}

#[tokio::test]
async fn the_prompt_lists_a_skill_and_its_body_is_read_on_demand_wherever_it_lies() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    assert_lacks(&bot.turn(owner, "hello").await.system(), &["Skills:"]);

    bot.write("skills/travel/trains/SKILL.md", skill("trains", "").replace("About trains.", "Use when: asked # why"));
    bot.write("skills/travel/trains/lines.md", "The red line.");
    let calls = [read("skills/trains/SKILL.md"), read("skills/trains/lines.md")];
    let requests = bot.turn_with(owner, "a journey", calls).await;
    assert_has(&requests[0].system(), &["trains: Use when: asked # why"]);
    assert_lacks(&requests[0].raw, &["Steps for"]);
    let script = bot.path("skills/travel/trains").canonicalize().unwrap().join("go.sh");
    assert_has(requests[2].tool_results()[0], &[&format!("run {}", script.display())]);
    assert_eq!(requests[2].tool_results()[1], "The red line.");

    bot.write("skills/travel/trains/SKILL.md", skill("trains", ""));
    assert_has(&bot.turn(owner, "edited").await.system(), &["About trains."]);
}

#[tokio::test]
async fn without_watching_an_edit_waits_for_the_next_start() {
    let mut bot =
        Bot::builder().config(json!({"skills": {"load": {"watch": false}}})).skill("trains", "").start().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.turn(owner, "hello").await.system(), &["About trains."]);
    bot.write("workspace/skills/maps/SKILL.md", skill("maps", ""));
    assert_lacks(&bot.turn(owner, "hello").await.system(), &["About maps."]);
    bot.restart().await;
    assert_has(&bot.turn(owner, "hello").await.system(), &["About maps."]);
}

#[tokio::test]
async fn of_two_skills_with_one_name_the_higher_folder_wins() {
    let bot = Bot::builder().config(json!({"skills": {"load": {"extraDirs": ["extra"]}}})).build().await;
    for folder in ["extra", "skills", "../.agents/skills", "workspace/.agents/skills", "workspace/skills"] {
        bot.write(&format!("{folder}/trains/SKILL.md"), format!("---\ndescription: From {folder}!\n---\nAsk."));
        let prompt = bot.cli(&["prompt"]).await.success();
        assert_has(&prompt, &[&format!("- trains: From {folder}!")]);
        assert_eq!(prompt.matches("- trains:").count(), 1);
    }
}

#[tokio::test]
async fn a_skill_that_lacks_something_is_not_offered_and_check_says_what() {
    let lacking = [
        ("maps", "requires: { bins: ['atlas'] }", "atlas"),
        ("post", "requires: { env: ['POST_KEY'] }", "POST_KEY"),
        ("radio", "requires: { config: ['skills.entries.radio.config.band'] }", "config.band"),
        ("paint", "os: ['win32']", "win32"),
    ];
    let builder = lacking.iter().fold(Bot::builder(), |bot, (name, needs, _)| bot.skill(name, &requiring(needs)));
    let mut bot = builder
        .skill("trains", &requiring("requires: { env: ['RAIL_KEY'] }, primaryEnv: 'RAIL_KEY'"))
        .skill("eager", &requiring("always: true, requires: { bins: ['atlas'] }"))
        .skill("idle", "")
        .config(json!({"skills": {"entries": {"idle": {"enabled": false}, "trains": {"apiKey": "rail-key-123456"}}}}))
        .build()
        .await;
    let prompt = bot.cli(&["prompt"]).await.success();
    let list = bot.cli(&["skills", "list"]).await.success();
    let state_of = |name| list.lines().find(|line| line.contains(name)).unwrap().split("  ").next().unwrap();
    assert_has(&prompt, &["About trains.", "About eager."]);
    assert_lacks(&prompt, &["About idle.", "rail-key"]);
    assert_eq!(["trains", "idle", "maps"].map(state_of), ["ready", "off", "not eligible"]);
    for (name, _, reason) in lacking {
        assert_lacks(&prompt, &[&format!("About {name}.")]);
        let check = bot.cli(&["skills", "check", name]).await;
        assert_has(&check.stdout, &[reason]);
        check.failure();
    }
    assert_has(&bot.cli(&["skills", "check"]).await.failure(), &["4 of 6"]);

    bot.write(".env", "POST_KEY=stamp");
    let entries = json!({"radio": {"config": {"band": "FM"}}, "post": {"env": {"POST_KEY": "${POST_KEY}"}}});
    bot.configure(json!({"skills": {"entries": entries}}));
    for name in ["post", "radio"] {
        assert_has(&bot.cli(&["skills", "check", name]).await.success(), &["is ready"]);
    }
}

#[tokio::test]
async fn a_skills_command_brings_its_body_along_or_goes_straight_to_its_tool() {
    let bot = Bot::builder()
        .skill("train-times", "disable-model-invocation: true")
        .skill("unlisted", "user-invocable: false")
        .skill("recall", "command-dispatch: tool\ncommand-tool: memory_search")
        .build()
        .await;
    let help = bot.chat("/help").await;
    assert_has(&help, &["/train_times", "/recall"]);
    assert_lacks(&help, &["unlisted"]);
    assert_has(&bot.chat("/recall spare key\n/skill unlisted").await, &[NOTE_CANARY, "no such skill"]);
    assert!(bot.model.requests().is_empty());

    for command in ["/train_times to Leeds", "/skill train-times to Leeds"] {
        let request = bot.chat_turn(command).await;
        assert_has(request.newest_user_text(), &["to Leeds", "Steps for train-times", "train-times/go.sh"]);
        assert_has(&request.system(), &["About unlisted."]);
        assert_lacks(&request.system(), &["train-times"]);
    }
}

#[tokio::test]
async fn a_room_has_only_the_skills_that_its_rule_lists() {
    let club = fresh_group();
    let groups = json!({"channels": {"telegram": {"groups": {"*": {}, club.to_string(): {"skills": ["seeds"]}}}}});
    let bot = Bot::builder().open().config(groups).skill("seeds", "").skill("banking", "").start().await;
    let other = bot.group(Telegram);
    let reads = || [read("skills/seeds/SKILL.md"), read("skills/banking/SKILL.md")];
    let club = Seat { chat: club, ..other };

    let request = bot.turn_with(club, "hello", reads()).await.pop().unwrap();
    assert_has(&request.raw, &["About seeds.", "Steps for seeds: run skills/seeds/go.sh"]);
    assert_lacks(&request.raw, &["About banking", "Steps for banking", bot.path("").to_str().unwrap()]);
    let help = bot.answer_to(club, "/help").await;
    assert!(help.contains("/seeds") && !help.contains("banking"), "{help}");
    bot.say(club, "/seeds beans");
    assert_has(bot.model.wait_for("/seeds beans").await.newest_user_text(), &["Steps for seeds"]);

    for room in [other, bot.guest(Telegram)] {
        assert_has(&bot.answer_to(room, "/skill seeds").await, &["no such skill"]);
        assert_lacks(&bot.turn_with(room, "hello", reads()).await[2].raw, &["About seeds", "Steps for"]);
    }
}

#[tokio::test]
async fn skills_that_do_not_fit_in_the_index_are_counted_in_status() {
    let bot = (0..153).fold(Bot::builder(), |bot, number| bot.skill(&format!("craft{number}"), "")).build().await;
    assert_eq!(bot.chat_turn("hello").await.system().matches("- craft").count(), 150);
    assert_has(&bot.chat("/status").await, &["3 skills do not fit"]);
}

#[tokio::test]
async fn install_copies_a_folder_or_a_repository_whole_or_not_at_all() {
    let path = std::env::var("PATH").unwrap();
    let bot = Bot::builder().env("PATH", &path).build().await;
    let source = bot.path("").with_file_name("source");
    let folder = source.to_str().unwrap();
    bot.write("../source/trains/SKILL.md", skill("trains", ""));
    bot.write("../source/maps/SKILL.md", "---\nname: maps");
    assert_has(&bot.cli(&["skills", "install", folder]).await.failure(), &["maps"]);
    assert!(!bot.path("workspace/skills/trains").exists());

    bot.write("../source/maps/SKILL.md", skill("maps", &requiring("requires: { bins: ['no-such-atlas'] }")));
    assert_has(&bot.cli(&["skills", "install", folder]).await.success(), &["Installed trains", "no-such-atlas"]);
    assert_has(&bot.cli(&["prompt"]).await.success(), &["About trains."]);

    bot.write("../source/trains/go.sh", "echo nine");
    for line in ["init -q", "add .", "-c user.name=Sam -c user.email=sam@example.com commit -qm Start"] {
        let mut git = Command::new("git");
        assert!(
            git.args(line.split(' ')).current_dir(&source).env_clear().env("PATH", &path).status().unwrap().success()
        );
    }
    let url = format!("file://{folder}");
    assert_has(&bot.cli(&["skills", "install", &url]).await.failure(), &["--force"]);
    bot.cli(&["skills", "install", &url, "--force"]).await.success();
    assert_eq!(bot.read("workspace/skills/trains/go.sh"), "echo nine");
}
