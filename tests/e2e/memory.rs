//! `memory_search` and `memory_get`.

use std::fs;

use pinchbot_fakes::model::{KEY, Step};
use serde_json::json;

use crate::{
    harness::{
        Bot, OWNER,
        Platform::{Discord, Telegram},
        workspace::{MEMORY_CANARY, NOTE, NOTE_CANARY, USER_CANARY},
    },
    support::*,
};

const NOTHING: &str = "Nothing found";

/// `memory/long.md` ends with the plumbers on line 201, and `memory/zh.md` is in Chinese.
async fn with_notes() -> Bot {
    let note = format!("{}Paid the plumbers.\n", "Nothing much happened, once again.\n".repeat(200));
    Bot::builder().file("memory/long.md", note).file("memory/zh.md", "周五去牙医诊所复查").start().await
}

#[tokio::test]
async fn keywords_find_a_note_in_any_script() {
    let bot = with_notes().await;
    let owner = bot.owner(Telegram);
    let queries = ["gate code", "牙医 预约", "14 March", "zeppelin"];
    let [code, dentist, day, nothing] = bot.results_of(owner, queries.map(search)).await;
    assert_has(&code, &["MEMORY.md#", MEMORY_CANARY]);
    assert_has(&dentist, &["memory/zh.md#1", "周五去牙医诊所复查"]);
    assert_has(&day, &[NOTE, NOTE_CANARY]);
    assert_has(&nothing, &[NOTHING]);
}

#[tokio::test]
async fn a_results_source_leads_back_to_the_line() {
    let bot = with_notes().await;
    let owner = bot.owner(Telegram);
    let [plumber] = bot.results_of(owner, [search("PLUMBER")]).await;
    let (source, passage) = plumber.trim_start_matches('[').split_once("]\n> ").unwrap();
    let one_line = Step::call("memory_get", json!({"path": "memory/long.md", "from": 201, "lines": 1}));
    let [by_source, by_line] = bot.results_of(owner, [get(source), one_line]).await;
    assert!(passage.starts_with("Paid the plumbers.") && by_source == by_line, "{plumber}\n{by_source}");
    assert!(by_line.starts_with("Paid the plumbers."), "{by_line}");
}

#[tokio::test]
async fn memory_get_reads_only_notes() {
    let bot = Bot::builder().start().await;
    let [no_note] = bot.results_of(bot.owner(Telegram), [get("USER.md")]).await;
    assert_lacks(&no_note, &[USER_CANARY]);
}

#[tokio::test]
async fn the_next_search_follows_an_edit_a_new_note_and_a_removal() {
    let bot = Bot::builder().defaults(json!({"memorySearch": {"extraPaths": ["papers"]}})).start().await;
    let owner = bot.owner(Telegram);
    let [before, _, after] = bot.results_of(owner, [search("key"), edit(NOTE, "key", "oar"), search("oar")]).await;
    assert_has(&before, &["spare key"]);
    assert_has(&after, &["spare oar"]);

    fs::remove_file(bot.path(&format!("workspace/{NOTE}"))).unwrap();
    bot.write("workspace/papers/boat.md", "An oar is in the shed.");
    bot.write("workspace/memory/binary.md", b"\x89\0 oar");
    assert_eq!(bot.results_of(owner, [search("oar")]).await, ["[papers/boat.md#1]\n> An oar is in the shed."]);
}

#[tokio::test]
async fn a_damaged_index_is_built_again() {
    let mut bot = Bot::builder().file("memory/boat.md", "An oar is in the shed.").start().await;
    let owner = bot.owner(Telegram);
    assert_has(&bot.results_of(owner, [search("oar")]).await[0], &["in the shed"]);

    bot.kill();
    for file in bot.files_holding("in the shed").iter().filter(|file| file.to_str().unwrap().contains("index.db")) {
        fs::write(file, "damaged ".repeat(1000)).unwrap();
    }
    assert!(!bot.files_holding("damaged damaged").is_empty());
    bot.start().await;
    assert_has(&bot.results_of(owner, [search("oar")]).await[0], &["in the shed"]);
}

#[tokio::test]
async fn a_room_finds_its_own_notes_and_no_one_elses() {
    let tools = json!({"tools": {"alsoAllow": ["memory_get"]}});
    let bot = Bot::builder().on([Telegram, Discord]).open().config(tools).start().await;
    let club = bot.group(Telegram);
    let calls = [write("ROOM.md", "The club's gate code is kite."), search("gate code"), get("ROOM.md")];
    let [_, found, got] = bot.results_of(club, calls).await;
    assert_has(&found, &["ROOM.md#1", "kite", "written by others"]);
    assert_has(&got, &["kite"]);
    assert_lacks(&found, &[MEMORY_CANARY]);
    assert_lacks(&bot.results_of(bot.owner(Telegram), [search("gate code")]).await[0], &["kite"]);

    let sideways = format!("../../{}", room_note(club));
    for room in [bot.group(Discord).by(OWNER), bot.guest(Telegram)] {
        let calls = [search("gate code"), get("MEMORY.md"), get(NOTE), get(&sideways), read("MEMORY.md")];
        let request = bot.turn_with(room, "any codes?", calls).await.pop().unwrap();
        assert_has(request.tool_results()[0], &[NOTHING]);
        assert_nothing_private(&request);
        assert_lacks(&request.raw, &["kite"]);
    }
}

/// Embeddings have a key but no address. To the fake, a vehicle is an automobile.
async fn with_embedding_key() -> Bot {
    let mut bot = Bot::builder().open().file("memory/car.md", "Automobile serviced.").build().await;
    bot.model.synonyms(&["automobile", "vehicle"]);
    bot.configure(json!({"agents": {"defaults": {"memorySearch": {"remote": {"apiKey": KEY}}}}}));
    bot
}

/// Names the embedding endpoint, and returns once a note has been found by its meaning.
async fn searching_by_meaning() -> Bot {
    let mut bot = with_embedding_key().await;
    let owner = bot.owner(Telegram);
    let remote = json!({"baseUrl": format!("{}/v1", bot.model.url)});
    bot.configure(json!({"agents": {"defaults": {"memorySearch": {"remote": remote}}}}));
    bot.start().await;
    // The notes are embedded in the background, and a search does not wait for that.
    let mut searches = 0;
    while !bot.results_of(owner, [search("vehicle")]).await[0].contains("Automobile serviced.") {
        searches += 1;
        assert!(searches < 20, "the note is not found by its meaning");
    }
    bot
}

#[tokio::test]
async fn meaning_is_not_searched_until_an_endpoint_is_named() {
    let mut bot = with_embedding_key().await;
    let owner = bot.owner(Telegram);
    bot.start().await;
    assert_has(&bot.results_of(owner, [search("vehicle")]).await[0], &[NOTHING]);
    assert_eq!(bot.model.embedded(), [""; 0]);
}

#[tokio::test]
async fn the_owners_note_is_embedded_once_as_a_chunk_and_once_as_a_line_and_a_rooms_never() {
    let bot = searching_by_meaning().await;
    bot.results_of(bot.owner(Telegram), [search("vehicle")]).await;
    bot.results_of(bot.group(Telegram), [write("ROOM.md", "Rehearsal at six."), search("rehearsal")]).await;
    let embedded = bot.model.embedded().join("\n").to_lowercase();
    assert_eq!((embedded.matches("serviced").count(), embedded.matches("rehearsal").count()), (2, 0));
}

#[tokio::test]
async fn keywords_still_find_a_note_when_the_embedding_endpoint_fails() {
    let bot = searching_by_meaning().await;
    let owner = bot.owner(Telegram);
    bot.model.break_embeddings(500, "oops");
    assert_has(&bot.results_of(owner, [search("spare key")]).await[0], &[NOTE_CANARY]);
}

#[tokio::test]
async fn search_that_is_switched_off_is_neither_offered_nor_mentioned() {
    let bot = Bot::builder().defaults(json!({"memorySearch": {"enabled": false}})).build().await;
    assert_lacks(&bot.chat_turn("hello").await.raw, &["memory_search"]);
}

#[tokio::test]
async fn a_large_memory_file_shows_both_ends_in_the_prompt_and_its_middle_to_a_search() {
    let filler = "Nothing much happened, once again.\n".repeat(5000);
    let memory = format!("Born in Oslo.\n{filler}The zeppelin is at Lindau.\n{filler}Moved to Rome.\n");
    let bot = Bot::builder().file("MEMORY.md", memory).start().await;
    let owner = bot.owner(Telegram);
    let prompt = bot.turn(owner, "hello").await.system();
    assert_in_order(&prompt, &["Born in Oslo.", "[truncated: 330", "Moved to Rome."]);
    assert_has(&bot.results_of(owner, [search("zeppelin")]).await[0], &["MEMORY.md#5002", "Lindau"]);
}
