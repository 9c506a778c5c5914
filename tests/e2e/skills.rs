//! Skills: in the index, on demand, as commands and in rooms.

mod installing;
mod needs;

use std::process::Command;

use pinchbot_fakes::model::Step;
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
async fn the_prompt_lists_a_new_skill_without_its_body() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    assert_lacks(&bot.turn(owner, "hello").await.system(), &["Skills:"]);

    bot.write("skills/travel/trains/SKILL.md", skill("trains", "").replace("About trains.", "Use when: asked # why"));
    let request = bot.turn(owner, "a journey").await;
    assert_has(&request.system(), &["trains: Use when: asked # why"]);
    assert_lacks(&request.raw, &["Steps for"]);
}

#[tokio::test]
async fn a_skills_files_are_read_under_its_name_wherever_they_lie() {
    let bot = Bot::builder().start().await;
    bot.write("skills/travel/trains/SKILL.md", skill("trains", ""));
    bot.write("skills/travel/trains/lines.md", "The red line.");
    let calls = [read("skills/trains/SKILL.md"), read("skills/trains/lines.md")];
    let [body, lines] = bot.results_of(bot.owner(Telegram), calls).await;
    let script = bot.path("skills/travel/trains").canonicalize().unwrap().join("go.sh");
    assert_has(&body, &[&format!("run {}", script.display())]);
    assert_eq!(lines, "The red line.");
}

#[tokio::test]
async fn an_edit_to_a_skill_counts_from_the_next_turn() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.write("skills/travel/trains/SKILL.md", skill("trains", "").replace("About trains.", "Use when: asked # why"));
    assert_has(&bot.turn(owner, "hello").await.system(), &["Use when"]);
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

/// `train-times` is only a command, `unlisted` is only for the model, and `recall` calls a tool.
async fn with_command_skills() -> Bot {
    Bot::builder()
        .skill("train-times", "disable-model-invocation: true")
        .skill("unlisted", "user-invocable: false")
        .skill("recall", "command-dispatch: tool\ncommand-tool: memory_search")
        .build()
        .await
}

#[tokio::test]
async fn a_skill_is_a_command_unless_it_is_only_for_the_model() {
    let bot = with_command_skills().await;
    let help = bot.chat("/help").await;
    assert_has(&help, &["/train_times", "/recall"]);
    assert_lacks(&help, &["unlisted"]);
    assert_has(&bot.chat("/skill unlisted").await, &["no such skill"]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_skills_command_can_go_straight_to_its_tool() {
    let bot = with_command_skills().await;
    assert_has(&bot.chat("/recall spare key").await, &[NOTE_CANARY]);
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_skills_command_brings_its_body_along() {
    let bot = with_command_skills().await;
    for command in ["/train_times to Leeds", "/skill train-times to Leeds"] {
        let request = bot.chat_turn(command).await;
        assert_has(request.newest_user_text(), &["to Leeds", "Steps for train-times", "train-times/go.sh"]);
        assert_has(&request.system(), &["About unlisted."]);
        assert_lacks(&request.system(), &["train-times"]);
    }
}

/// Of the skills `seeds` and `banking`, one group's rule lists the first. Returns that group too.
async fn with_a_seed_club() -> (Bot, Seat) {
    let club = fresh_group();
    let groups = json!({"channels": {"telegram": {"groups": {"*": {}, club.to_string(): {"skills": ["seeds"]}}}}});
    let bot = Bot::builder().open().config(groups).skill("seeds", "").skill("banking", "").start().await;
    let club = Seat { chat: club, ..bot.group(Telegram) };
    (bot, club)
}

fn reads() -> [Step; 2] {
    [read("skills/seeds/SKILL.md"), read("skills/banking/SKILL.md")]
}

#[tokio::test]
async fn a_rooms_model_has_only_the_skills_that_its_rule_lists() {
    let (bot, club) = with_a_seed_club().await;
    let request = bot.turn_with(club, "hello", reads()).await.pop().unwrap();
    assert_has(&request.raw, &["About seeds.", "Steps for seeds: run skills/seeds/go.sh"]);
    assert_lacks(&request.raw, &["About banking", "Steps for banking", bot.path("").to_str().unwrap()]);
}

#[tokio::test]
async fn a_room_has_commands_only_for_the_skills_that_its_rule_lists() {
    let (bot, club) = with_a_seed_club().await;
    let help = bot.answer_to(club, "/help").await;
    assert!(help.contains("/seeds") && !help.contains("banking"), "{help}");
    bot.say(club, "/seeds beans");
    assert_has(bot.model.wait_for("/seeds beans").await.newest_user_text(), &["Steps for seeds"]);
}

#[tokio::test]
async fn a_room_whose_rule_lists_no_skill_has_none() {
    let (bot, _) = with_a_seed_club().await;
    let other = bot.group(Telegram);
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
async fn a_procedure_that_is_saved_as_the_owners_prompt_says_becomes_a_skill() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let manifest = "---\ndescription: Orders the week's bread\n---\nCall the baker.";
    let requests = bot.turn_with(owner, "keep that", [write("skills/bread/SKILL.md", manifest)]).await;
    assert_has(&requests[0].system(), &["Save a procedure as skills/NAME/SKILL.md"]);
    assert_has(&bot.turn(owner, "hello").await.system(), &["- bread: Orders the week's bread"]);
    assert_lacks(&bot.turn(bot.group(Telegram), "hello").await.system(), &["Save a procedure", "bread"]);
}
