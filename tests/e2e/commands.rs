//! The commands that report, and who may use which command in a group.

use pinchbot_fakes::model::KEY;
use serde_json::json;

use crate::{
    harness::{
        Bot, MODEL, OWNER,
        Platform::{self, Discord, Telegram},
        fresh_person,
        workspace::{CANARIES, NAME},
    },
    support::*,
};

/// The number that stands before `label`.
fn number_before(text: &str, label: &str) -> usize {
    let before = text.split_once(label).unwrap_or_else(|| panic!("{label:?} is not in:\n{text}")).0;
    before.split_whitespace().last().unwrap().parse().unwrap()
}

/// TOOLS.md takes about 1,000 tokens of a window of 50,000.
async fn with_known_sizes() -> Bot {
    let builder = Bot::builder().defaults(json!({"contextTokens": 50_000}));
    builder.file("TOOLS.md", "tool ".repeat(800)).build().await
}

/// Adds two turns of about 2,000 tokens in all.
async fn talk_at_length(bot: &Bot) {
    bot.chat(&format!("{}\nhello", "word ".repeat(1600))).await;
}

#[tokio::test]
async fn status_follows_the_conversation_without_a_model_call() {
    let bot = with_known_sizes().await;
    let status = bot.chat("/status").await;
    assert_has(&status, &[NAME, &format!("fake/{MODEL}"), "of 50000 tokens, with 0 messages", "collect", "private"]);
    talk_at_length(&bot).await;

    let later = bot.chat("/status").await;
    assert_has(&later, &["with 4 messages"]);
    assert!((2000..2200).contains(&(number_before(&later, "of 50000") - number_before(&status, "of 50000"))));
    assert_eq!(bot.model.requests().len(), 2);
}

#[tokio::test]
async fn context_gives_the_size_of_each_part_without_a_model_call() {
    let bot = with_known_sizes().await;
    talk_at_length(&bot).await;
    let list = bot.chat("/context list").await;
    let detail = bot.chat("/context detail").await;
    assert!((1000..1100).contains(&number_before(&list, "TOOLS.md")), "{list}");
    assert!((2000..2200).contains(&number_before(&list, "conversation")), "{list}");
    assert!(detail.contains("memory_search") && !list.contains("memory_search"), "{list}{detail}");
    assert_eq!(bot.model.requests().len(), 2);
}

#[tokio::test]
async fn usage_counts_the_days_calls_without_a_model_call() {
    let bot = with_known_sizes().await;
    talk_at_length(&bot).await;
    assert_has(&bot.chat("/usage").await, &["This chat", "All chats", "today: 2 calls", "20 out"]);
    assert_eq!(bot.model.requests().len(), 2);
}

/// The names of each command in the manual, such as `/new, /reset`.
fn commands_in_the_manual() -> Vec<String> {
    let rows = include_str!("../../docs/commands.md").lines().filter_map(|row| row.strip_prefix("| `/"));
    rows.map(|row| format!("/{}", row.split_once(" |").unwrap().0.replace('`', ""))).collect()
}

#[tokio::test]
async fn help_lists_what_the_manual_does() {
    let bot = Bot::builder().build().await;
    let help = bot.chat("/help").await;
    let rows = commands_in_the_manual();
    assert_eq!(help.lines().filter(|line| line.starts_with('/')).count(), rows.len(), "{help}");
    for names in rows {
        assert_has(&help, &[&format!("{}:", names.split(", ").next().unwrap())]);
    }
}

#[tokio::test]
async fn each_command_in_the_manual_is_answered_without_a_model() {
    let bot = Bot::builder().build().await;
    for names in commands_in_the_manual() {
        for name in names.split(", ") {
            assert_ne!(bot.chat(name).await.trim(), "", "{name}");
        }
    }
    assert!(bot.model.requests().is_empty());
}

#[tokio::test]
async fn a_guest_in_a_group_may_look_but_changes_nothing() {
    let models = json!({"models": {"fake/large": {"alias": "big"}}});
    let bot = Bot::builder().on(Platform::ALL).open().defaults(models).start().await;
    let changes = "/new,/reset,/new big,/compact,/model big,/big,/think high,/reasoning on,/verbose full,/usage full,\
        /queue steer,/activation always,/forget,/forget yes,/deny,/approve,/think high tell me";
    for platform in Platform::ALL {
        let group = bot.group(platform);
        let first = bot.turn(group, "hello").await;
        changes.split(',').for_each(|command| _ = bot.say(group, command));
        bot.say(group, "mere chatter");
        assert!(bot.turn(group, "still the same?").await.extends(&first));
        assert_eq!(bot.count(group, "Only this chat's admins"), 1);
        assert_eq!((bot.texts(group).len(), bot.model.take_requests().len()), (3, 2));
        assert_has(&bot.answer_to(group, "/queue").await.replace('`', ""), &["is collect"]);
        let help = bot.answer_to(group, "/help").await;
        assert_lacks(&help, &["/new:", "/forget:", "/compact"]);
        assert_has(&help, &["For this chat's admins: /new"]);
    }
}

#[tokio::test]
async fn someone_listed_runs_a_group_on_that_platform_but_lets_no_one_in() {
    let manager = fresh_person();
    let config = json!({"commands": {"allowFrom": {"telegram": [manager]}}});
    let bot = Bot::builder().on(Platform::ALL).open().config(config).start().await;
    let group = bot.group(Telegram).by(manager);
    let channel = bot.group(Discord).by(manager);
    assert_has(&bot.answer_to(group, "/deny").await, &["Only this chat's admins"]);
    assert_has(&bot.answer_to(group, "/think high").await, &["is now high"]);
    assert_has(&bot.answer_to(group, "/new").await, &["afresh"]);
    assert_nothing_private(&*bot.turn(group, "hello").await);

    bot.say(channel, "/think high");
    assert_has(&bot.answer_to(channel, "/think").await, &["is `default`"]);
}

#[tokio::test]
async fn no_command_shows_a_room_anything_private_even_to_the_owner() {
    let bot = Bot::builder().open().skill("banking", "").file("MEMORY.md", "A fact. ".repeat(5000)).start().await;
    bot.turn(bot.owner(Telegram), "my diagnosis").await;
    let home = bot.path("");
    let token = pinchbot_fakes::telegram::TOKEN.split_once(':').unwrap().1;
    let files = ["MEMORY.md", "USER.md", "TOOLS.md", "banking", "diagnosis", "All chats", "1 call"];
    let secrets = [KEY.get(..10).unwrap(), token, &bot.model.url, home.to_str().unwrap()];
    let commands = "/start,/help,/new,/status,/context list,/context detail,/compact,/model,/models,/usage,\
        /usage cost,/whoami,/skill banking,/forget,/approve";
    for command in commands.split(',') {
        let answer = bot.answer_to(bot.group(Telegram).by(OWNER), command).await;
        assert_lacks(&answer, &[&CANARIES[..], &files, &secrets].concat());
    }
    assert_has(&bot.answer_to(bot.guest(Telegram), "/status").await, &["shared"]);
}

#[tokio::test]
async fn activation_makes_one_group_answer_everything_until_it_is_set_back() {
    let mut bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    let other = bot.group(Telegram);
    owner_says(&bot, group, "/activation always", "is now always").await;
    bot.restart().await;
    bot.model.script("nice weather", ["Quite."]);
    assert_eq!(bot.answer_to(group, "nice weather").await, "Quite.");

    owner_says(&bot, group, "/activation mention", "is now mention").await;
    for room in [group, other] {
        bot.say(room, "mere chatter");
        assert_has(bot.turn(room, "hello").await.newest_user_text(), &["> mere chatter\n[end of overheard]"]);
    }
    assert_eq!(bot.model.requests().len(), 3);
}

#[tokio::test]
async fn status_counts_the_jobs_for_the_owner_alone() {
    let bot = Bot::builder().open().start().await;
    let owner = bot.owner(Telegram);
    let guest = bot.guest(Telegram);
    assert_has(&bot.answer_to(owner, "/status").await, &["Jobs: none"]);
    for seat in [owner, owner, guest] {
        bot.turn_with(seat, "remind me", [crate::jobs::add(json!({"every": "1d", "text": "Stretch."}))]).await;
    }
    assert_has(&bot.answer_to(owner, "/status").await, &["Jobs: 3, with 1 set in other chats", "pinchbot cron"]);
    assert_lacks(&bot.answer_to(guest, "/status").await, &["Jobs"]);
}
