//! The record holds what each chat showed, and nothing else.

mod changes;
mod posts;
mod retention;

use pinchbot_fakes::model::{DEFAULT_ANSWER, SPEECH_START, Step};
use serde_json::json;
use sqlx::AssertSqlSafe;

use crate::{
    harness::{
        Bot, Database, OWNER,
        Platform::{self, Discord, Telegram},
        Seat, fresh_group,
        media::Sort,
    },
    jobs::add,
    message_tool::message,
    support::*,
};

const TRUSTED: i64 = 0;
const EXPOSED: i64 = 1;
pub const OUTSIDE: i64 = 2;

/// The name of the record that the seat's chat has.
fn chat_of(seat: Seat) -> String {
    if !seat.is_group && seat.sender == OWNER {
        return "main:main".into();
    }
    format!("main:{:?}-{}", seat.platform, seat.chat).to_lowercase()
}

/// One column of a chat's record, in the order of time.
pub async fn column<T>(bot: &Bot, chat: &str, column: &str) -> Vec<T>
where
    T: for<'r> sqlx::Decode<'r, sqlx::Any> + sqlx::Type<sqlx::Any> + Send + Unpin,
{
    let sql = format!("SELECT {column} FROM record WHERE chat = '{chat}' ORDER BY said_at, id");
    sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut bot.database().await).await.unwrap()
}

/// Once all that was sent is marked as delivered.
async fn texts(bot: &Bot, seat: Seat) -> Vec<String> {
    bot.wait_until_at_rest().await;
    column(bot, &chat_of(seat), "text").await
}

/// The records in which a text occurs.
async fn chats_holding(bot: &Bot, text: &str) -> Vec<String> {
    bot.wait_until_at_rest().await;
    let sql = format!("SELECT chat FROM record WHERE text LIKE '%{text}%' ORDER BY id");
    sqlx::query_scalar(AssertSqlSafe(sql)).fetch_all(&mut bot.database().await).await.unwrap()
}

async fn source_of(bot: &Bot, text: &str) -> i64 {
    bot.wait_until_at_rest().await;
    bot.count_rows(&format!("SELECT source FROM record WHERE text LIKE '%{text}%'")).await
}

#[tokio::test]
async fn chatter_questions_and_answers_are_kept_in_order_with_their_ids_and_authors() {
    let bot = Bot::builder().on(Platform::ALL).open().start().await;
    for group in Platform::ALL.map(|platform| bot.group(platform)) {
        bot.model.script("where is it", [write("key.md", "a tool's words"), Step::text("Tom & Jerry have it.")]);
        let remark = bot.say(group, "the key is gone");
        let question = bot.say(group, "Wren, where is it?");
        let answer = bot.wait_for_shown(group, 1).await[0].id;

        assert_eq!(texts(&bot, group).await, ["the key is gone", "Wren, where is it?", "Tom & Jerry have it."]);
        let chat = chat_of(group);
        assert_eq!(column::<String>(&bot, &chat, "message").await, [remark, question, answer].map(|id| id.to_string()));
        let author = group.sender.to_string();
        assert_eq!(column::<String>(&bot, &chat, "author").await, [&author, &author, ""]);
        assert_eq!(column::<i64>(&bot, &chat, "is_ours").await, [0, 0, 1]);
        assert_eq!(column::<i64>(&bot, &chat, "source").await, [OUTSIDE; 3]);
    }
}

#[tokio::test]
async fn the_owners_platforms_and_terminal_share_one_record() {
    let bot = Bot::builder().on(Platform::ALL).start().await;
    for owner in Platform::ALL.map(|platform| bot.owner(platform)) {
        bot.answer_to(owner, "from a chat").await;
    }
    bot.chat("from my desk").await;
    let mut recorded = texts(&bot, bot.owner(Telegram)).await;
    recorded.retain(|text| text != DEFAULT_ANSWER);
    assert_eq!(recorded, ["from a chat", "from a chat", "from my desk"]);
}

#[tokio::test]
async fn commands_and_notices_are_left_out_and_the_words_after_new_are_kept() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    for command in ["/status", "/why", "/new"] {
        bot.answer_to(owner, command).await;
    }
    bot.model.script("fail me", [refused()]);
    bot.answer_to(owner, "fail me").await;
    bot.answer_to(owner, "/new the plumber is Ondrej").await;
    assert_eq!(texts(&bot, owner).await, ["fail me", "the plumber is Ondrej", DEFAULT_ANSWER]);
}

#[tokio::test]
async fn a_stranger_an_unknown_group_and_the_claim_code_are_not_recorded() {
    let bot = Bot::builder().config(json!({"commands": {"ownerAllowFrom": null}})).start().await;
    let code = code_in(&bot.wait_for_log("/start").await, 12);
    bot.answer_to(bot.owner(Telegram), &code).await;
    bot.say(bot.group(Telegram), "in an unknown group");
    bot.answer_to(bot.guest(Telegram), "from a stranger").await;
    bot.wait_until_at_rest().await;
    assert_eq!(bot.count_rows("SELECT count(*) FROM record").await, 0);
}

#[tokio::test]
async fn a_secret_is_scrubbed() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.answer_to(owner, &format!("my token is {}", pinchbot_fakes::telegram::TOKEN)).await;
    assert!(texts(&bot, owner).await[0].ends_with("[secret]"));
}

#[tokio::test]
async fn a_message_that_the_platform_repeats_is_recorded_once() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram);
    bot.telegram.redeliver(&bot.telegram.say(group.chat, group.sender, "said once"));
    bot.turn(group, "hello").await;
    assert_eq!(chats_holding(&bot, "said once").await.len(), 1);
}

#[tokio::test]
async fn in_the_owners_chat_a_forward_a_files_name_and_an_exposed_answer_are_marked() {
    let bot = Bot::builder().start().await;
    let owner = bot.owner(Telegram);
    bot.model.script("my own words", ["A clean answer."]);
    bot.answer_to(owner, "my own words").await;
    bot.model.script("passed on", ["A later answer."]);
    let origin = json!({"type": "hidden_user", "sender_user_name": "Eve", "date": 1});
    bot.telegram.message(OWNER, OWNER, "passed on").with("forward_origin", origin).send();
    bot.wait_for_text(owner, "A later answer.").await;
    bot.send_file(owner, "look", Sort::Document, "lease.txt", "rent");
    bot.wait_for_text(owner, DEFAULT_ANSWER).await;

    let expected = [
        ("my own words", TRUSTED),
        ("A clean answer.", TRUSTED),
        ("[forwarded from Eve] passed on", OUTSIDE),
        ("A later answer.", EXPOSED),
        ("look [file lease.txt]", OUTSIDE),
    ];
    for (text, source) in expected {
        assert_eq!(source_of(&bot, text).await, source, "{text}");
    }
}

#[tokio::test]
async fn a_voice_note_is_kept_with_its_transcript() {
    let ears = json!({"tools": {"media": {"audio": {"models": [{"provider": "fake", "model": "ears"}]}}}});
    let bot = Bot::builder().on(Platform::ALL).open().config(ears).start().await;
    bot.model.transcript("when is the ferry");
    for guest in Platform::ALL.map(|platform| bot.guest(platform)) {
        bot.send_file(guest, "", Sort::Voice, "", SPEECH_START);
        bot.wait_for_text(guest, DEFAULT_ANSWER).await;
        assert_in_order(&texts(&bot, guest).await[0], &["[voice note", "[transcript] when is the ferry"]);
    }
}

#[tokio::test]
async fn what_the_message_tool_a_reminder_and_a_job_say_is_kept() {
    let bot = Bot::builder().open().start().await;
    let group = bot.group(Telegram).by(OWNER);
    bot.model.script("sum it up", ["The digest."]);
    let steps = [
        message(json!({"message": "By the tool."})),
        add(json!({"at": "1s", "text": "The reminder."})),
        add(json!({"at": "1s", "prompt": "sum it up"})),
    ];
    bot.results_of(group, steps).await;
    for text in ["By the tool.", "The reminder.", "The digest."] {
        bot.wait_for_text(group, text).await;
        assert_eq!(chats_holding(&bot, text).await, [chat_of(group)]);
    }
    assert_eq!(chats_holding(&bot, "sum it up").await, [""; 0]);
}

#[tokio::test]
async fn a_public_thread_shares_its_channels_record_and_a_private_one_has_its_own() {
    let bot = Bot::builder().on([Discord]).open().start().await;
    let channel = bot.group(Discord);
    let public = channel.in_thread(bot.discord.thread(channel.channel(), "open"));
    let private = channel.in_thread(bot.discord.private_thread(channel.channel(), "closed"));
    for (seat, word, record) in [(public, "openly", channel), (private, "secretly", private)] {
        bot.model.script(word, [Step::text(format!("Heard {word}."))]);
        bot.answer_to(seat, &seat.addressed(word)).await;
        assert_eq!(chats_holding(&bot, word).await, [chat_of(record), chat_of(record)]);
    }
}

#[tokio::test]
async fn a_group_that_becomes_a_supergroup_keeps_its_record() {
    let bot = Bot::builder().open().start().await;
    let old = bot.group(Telegram);
    let new = Seat { chat: fresh_group(), ..old };
    bot.say(old, "said before");
    bot.telegram.migrate(old.chat, new.chat, OWNER);
    bot.turn(new, "said after").await;
    assert_eq!(chats_holding(&bot, "said ").await, [chat_of(old), chat_of(old)]);
}

#[tokio::test]
async fn a_backup_brings_the_record_back() {
    let mut bot = Bot::builder().on_sqlite().start().await;
    let owner = bot.owner(Telegram);
    bot.answer_to(owner, "worth keeping").await;
    bot.wait_until_at_rest().await;
    bot.stop().await;
    let folder = tempfile::tempdir().unwrap();
    let archive = folder.path().join("backup.zip").display().to_string();
    bot.cli(&["backup", &archive]).await.success();
    bot.run_sql("DELETE FROM record").await;
    bot.cli(&["restore", &archive]).await.success();
    assert_eq!(texts(&bot, owner).await, ["worth keeping", DEFAULT_ANSWER]);
}

#[tokio::test]
async fn a_move_to_postgresql_takes_the_record_along() {
    let Some(database) = Database::postgres().await else { return };
    let mut bot = Bot::builder().on_sqlite().start().await;
    let owner = bot.owner(Telegram);
    bot.answer_to(owner, "before, \"quoted\"").await;
    bot.wait_until_at_rest().await;
    bot.stop().await;
    bot.set_database_url(&database.url);
    bot.cli(&["db", "move"]).await.success();
    bot.start().await;
    bot.answer_to(owner, "after").await;
    assert_eq!(texts(&bot, owner).await, ["before, \"quoted\"", DEFAULT_ANSWER, "after", DEFAULT_ANSWER]);
}
