//! The editor for the workspace's files.

use super::*;
use crate::support::*;

const NOTE_FILE: &str = "workspace/notes/a&b.md";

const NOTE_EDITOR: &str = "workspace?path=notes/a%26b.md";

/// Saves `text` with the editor's form on `page`.
async fn save(console: &Console, page: &str, text: &str) -> reqwest::Response {
    let path = attribute(page, ".editor [name=path]", "value");
    let from = attribute(page, "[name=from]", "value");
    console.post("workspace", &[("path", &path), ("from", &from), ("text", text)]).await
}

#[tokio::test]
async fn the_editor_saves_a_new_file_as_it_was_typed() {
    let (bot, console) = start().await;
    let first = format!("\none\n{MARKUP}\n");
    assert_eq!(save(&console, &console.page(NOTE_EDITOR).await, &first.replace('\n', "\r\n")).await.status(), 303);
    assert_eq!(bot.read(NOTE_FILE), first);
    let opened = console.page(NOTE_EDITOR).await;
    assert_eq!(text_of(&opened, "textarea"), first);
    assert_markup_is_text(&opened);
}

#[tokio::test]
async fn the_editor_shows_a_newer_edit_before_it_overwrites_it() {
    let (bot, console) = start().await;
    bot.write(NOTE_FILE, "one\n");
    let opened = console.page(NOTE_EDITOR).await;
    let newer = "one\n\n";
    bot.write(NOTE_FILE, newer);

    let refused = save(&console, &opened, "mine").await;
    assert_eq!((refused.status().as_u16(), bot.read(NOTE_FILE)), (409, newer.into()));
    let refused = refused.text().await.unwrap();
    assert_eq!((text_of(&refused, "textarea").as_str(), text_of(&refused, ".notice ins").trim()), ("mine", "+mine"));
    assert_eq!(save(&console, &refused, "mine").await.status(), 303);
    assert_eq!(bot.read(NOTE_FILE), "mine");
}

#[tokio::test]
async fn the_editor_keeps_a_history() {
    let (bot, console) = start().await;
    save(&console, &console.page(NOTE_EDITOR).await, "one").await;
    let by_hand = "\none\n\n";
    bot.write(NOTE_FILE, by_hand);
    save(&console, &console.page(NOTE_EDITOR).await, "mine").await;

    let without = console.page(&attribute(&console.page(NOTE_EDITOR).await, ".revision a", "href")).await;
    assert_eq!((text_of(&without, "textarea"), bot.read(NOTE_FILE)), (by_hand.into(), "mine".into()));
    assert_eq!(bot.cli(&["workspace", "log"]).await.success().matches("a&b.md").count(), 2);
}

#[tokio::test]
async fn the_editor_keeps_a_files_windows_line_endings() {
    let (bot, console) = start().await;
    bot.write("workspace/windows.md", "a\r\nb\r\n");
    save(&console, &console.page("workspace?path=windows.md").await, "a\r\nc\r\n").await;
    assert_eq!(bot.read("workspace/windows.md"), "a\r\nc\r\n");
}

#[tokio::test]
async fn the_editor_reaches_only_the_workspaces_text() {
    let (bot, console) = start().await;
    let config = bot.read("pinchbot.json");
    std::os::unix::fs::symlink(bot.path("pinchbot.json"), bot.path("workspace/link")).unwrap();
    bot.write("workspace/picture", [0xff, 0x00, 0xfe]);
    for path in ["../pinchbot.json", "link", "picture", bot.path("pinchbot.json").to_str().unwrap()] {
        assert_eq!(console.get(&format!("workspace?path={path}")).await.status(), 400, "{path}");
        assert_eq!(console.post("workspace", &[("path", path), ("from", "0"), ("text", "x")]).await.status(), 400);
    }
    assert_eq!(bot.read("pinchbot.json"), config);
}

#[tokio::test]
async fn the_editor_says_when_a_file_is_too_long_for_it() {
    let (bot, console) = start().await;
    bot.write("workspace/long.md", "a".repeat(600_000));
    assert_has(&console.page("workspace?path=long.md").await, &["cannot be edited here"]);
}

#[tokio::test]
async fn the_editor_lists_a_folder() {
    let (_bot, console) = start().await;
    assert_has(&console.page("workspace?path=memory/").await, &["2026-03-14.md"]);
}

#[tokio::test]
async fn an_earlier_change_is_taken_back_alone_or_with_all_that_followed() {
    let (bot, console) = start().await;
    bot.write(NOTE_FILE, "one\ntwo\n");
    for text in ["ONE\ntwo\n", "ONE\nTWO\n"] {
        save(&console, &console.page(NOTE_EDITOR).await, text).await;
    }
    let page = console.page(NOTE_EDITOR).await;
    for (link, expected) in [("first", "one\nTWO\n"), ("last", "one\ntwo\n")] {
        let address = attribute(&page, &format!(".revision:last-child a:{link}-child"), "href");
        assert_eq!(text_of(&console.page(&address).await, "textarea"), expected);
    }
}

#[tokio::test]
async fn a_long_folder_begins_with_the_prompt_files_and_can_be_listed_whole() {
    let (bot, console) = start().await;
    for number in 0..210 {
        bot.write(&format!("workspace/note-{number:03}.md"), "");
    }
    let page = console.page("workspace").await;
    assert_in_order(&page, &["AGENTS.md", "IDENTITY.md", "SOUL.md", "memory/", "note-209.md"]);
    assert_lacks(&page, &["note-000.md"]);
    assert_has(&console.page(&attribute(&page, ".files a.soft", "href")).await, &["note-000.md"]);
}

#[tokio::test]
async fn a_picture_is_shown() {
    let (bot, console) = start().await;
    bot.write("workspace/me.gif", b"GIF89a\xff\x00 in the workspace");
    let picture = console.get(&attribute(&console.page("workspace?path=me.gif").await, "figure img", "src")).await;
    assert_eq!(picture.headers()["content-type"], "image/gif");
}
