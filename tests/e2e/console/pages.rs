//! The pages that show and change how the bot runs.

use pinchbot_fakes::telegram::{Fault, TOKEN};

use super::*;
use crate::{
    harness::{
        OWNER,
        Platform::Telegram,
        workspace::{CANARIES, MEMORY_CANARY, SOUL},
    },
    support::*,
};

#[tokio::test]
async fn health_says_why_a_connection_fails_and_when_it_is_back() {
    let (bot, console) = start().await;
    assert_has(&console.until("health", ">connected<").await, &["Telegram", "pinch_bot"]);
    bot.telegram.fail_always("getUpdates", None, Fault::Refuse(409, "Conflict: someone else is polling"));
    bot.say(bot.guest(Telegram), "this ends the poll that is being held");
    assert_has(&console.until("health", ">failing<").await, &["someone else is polling"]);
    bot.telegram.heal();
    bot.turn(bot.owner(Telegram), "hello").await;
    assert_lacks(&console.until("health", ">connected<").await, &["someone else"]);

    bot.telegram.fail_always("getUpdates", None, Fault::Refuse(401, "Unauthorized"));
    bot.say(bot.guest(Telegram), "and this the next");
    let page = console.until("health", ">stopped<").await;
    assert_has(&page, &["refused the bot token"]);
    assert_lacks(&page, &[TOKEN]);
}

#[tokio::test]
async fn the_feed_gives_each_fate_and_leads_to_what_the_turn_sent() {
    let bot = Bot::builder().with_console().open().start().await;
    let console = bot.console().await;
    let group = bot.group(Telegram);
    bot.say(group, MARKUP);
    bot.turn(group, "what now?").await;
    let page = console.until("activity", ">delivered<").await;
    assert_markup_is_text(&page);
    assert_in_order(&page, &[">delivered<", "what now?", ">not addressed<", "planted"]);
    let turn = console.page(&attribute(&page, "#feed a", "href")).await;
    assert_has(&turn, &["what now?", SOUL]);
    assert_lacks(&turn, &CANARIES);
    assert_eq!(console.get("prompt?turn=999").await.status(), 400);
}

#[tokio::test]
async fn the_inspector_shows_each_audience_what_a_turn_would_send() {
    let (bot, console) = start().await;
    console.say("hello").await;
    let sent = bot.model.wait_until("a turn", |_| true).await;
    let page = console.page("prompt").await;
    let pieces = Document::from(page.as_str())
        .select(".thirds section:not(:last-child) pre")
        .iter()
        .map(|it| it.text().to_string())
        .collect::<Vec<_>>();
    assert_eq!(pieces.iter().map(|piece| piece.len() + 2).sum::<usize>(), sent.system().len() + 2);
    pieces.iter().for_each(|piece| assert_has(&sent.system(), &[piece]));
    assert_has(&page, &[MEMORY_CANARY]);
    assert_eq!(text_of(&page, ".thirds section:last-child .cut"), sent.tool_names().concat());
    for audience in ["group", "guest"] {
        let page = console.page(&format!("prompt?as={audience}")).await;
        assert_has(&page, &[SOUL]);
        assert_lacks(&page, &CANARIES);
    }
}

#[tokio::test]
async fn a_pairing_and_an_edit_are_answered_here() {
    let (bot, console) = start().await;
    let guest = bot.guest(Telegram);
    let owner = bot.owner(Telegram);
    bot.say(guest, "hello?");
    let code = attribute(&console.until("approvals", "wants to talk").await, "[name=code]", "value");
    assert_eq!(console.post("approvals", &[("code", &code), ("choice", "")]).await.status(), 400);
    assert_has(
        &console.submit("approvals", &[("code", &code), ("choice", "yes")]).await,
        &["Allowed:", "Nothing is waiting"],
    );
    assert_has(&console.submit("approvals", &[("code", &code), ("choice", "no")]).await, &["Allowed:"]);
    assert_has(
        &console.submit("approvals", &[("code", "NOSUCH"), ("choice", "yes")]).await,
        &["unknown or has expired"],
    );
    bot.turn(guest, "thanks").await;

    bot.ask(owner, [write("SOUL.md", MARKUP), "Left alone.".into()]);
    let page = console.until("approvals", "Groups can read").await;
    assert_markup_is_text(&page);
    console.submit("approvals", &[("code", &attribute(&page, "[name=code]", "value")), ("choice", "no")]).await;
    bot.wait_for_text(owner, "Left alone.").await;
    assert_has(&bot.read("workspace/SOUL.md"), &[SOUL]);

    bot.model.script("be bold", [write("SOUL.md", "Bold."), "Changed.".into()]);
    console.say("be bold").await;
    let page = console.until("chat", ">Allow</button>").await;
    console.submit(&attribute(&page, "form.actions", "action"), &[("button", "0")]).await;
    assert_lacks(&console.until("chat", "Changed.").await, &[">Allow</button>"]);
    assert_eq!(bot.read("workspace/SOUL.md"), "Bold.");
}

#[tokio::test]
async fn a_job_is_run_paused_resumed_and_removed() {
    let (bot, console) = start().await;
    bot.cli(&["cron", "add", "--every", "1d", "--text", "Water the plants", "--name", MARKUP]).await.success();
    let page = console.page("jobs").await;
    assert_markup_is_text(&page);
    let id = attribute(&page, "[name=id]", "value");
    let act = async |action| console.submit("jobs", &[("id", &id), ("action", action)]).await;
    assert_has(&act("run").await, &["last run"]);
    bot.wait_for_text(bot.owner(Telegram), "Water the plants").await;
    assert_has(&act("pause").await, &[">paused<"]);
    assert_lacks(&act("resume").await, &[">paused<"]);
    assert_has(&act("remove").await, &["There are no jobs"]);
    assert_eq!(console.post("jobs", &[("id", &id), ("action", "run")]).await.status(), 400);
}

#[tokio::test]
async fn usage_is_drawn_by_day_chat_model_and_cause() {
    let bot = Bot::builder().with_console().open().start().await;
    let console = bot.console().await;
    let group = bot.group(Telegram);
    for seat in [group, group.by(OWNER), bot.owner(Telegram)] {
        bot.turn(seat, "hello").await;
    }
    let page = console.page("usage?days=7").await;
    assert_eq!(text_of(&page, ".tile:nth-child(3)"), "Model calls3");
    assert_has(&page, &["main:main", &group.chat.to_string(), "fake/scripted"]);
    let document = Document::from(page);
    assert_eq!((document.select(".column").length(), document.select(".column:has(rect)").length()), (7, 1));
}

#[tokio::test]
async fn the_editor_keeps_a_history_and_never_overwrites_a_newer_edit() {
    let (bot, console) = start().await;
    let form = async |page: &str, text: &str| {
        let path = attribute(page, ".editor [name=path]", "value");
        let from = attribute(page, "[name=from]", "value");
        console.post("workspace", &[("path", &path), ("from", &from), ("text", text)]).await
    };
    let address = "workspace?path=notes/a%26b.md";
    let first = format!("\none\n{MARKUP}\n");
    assert_eq!(form(&console.page(address).await, &first.replace('\n', "\r\n")).await.status(), 303);
    assert_eq!(bot.read("workspace/notes/a&b.md"), first);
    let opened = console.page(address).await;
    assert_eq!(text_of(&opened, "textarea"), first);
    assert_markup_is_text(&opened);

    let newer = format!("{first}\n");
    bot.write("workspace/notes/a&b.md", &newer);
    let refused = form(&opened, "mine").await;
    assert_eq!((refused.status().as_u16(), bot.read("workspace/notes/a&b.md")), (409, newer.clone()));
    let refused = refused.text().await.unwrap();
    assert_eq!((text_of(&refused, "textarea").as_str(), text_of(&refused, ".notice ins").trim()), ("mine", "+mine"));
    assert_eq!(form(&refused, "mine").await.status(), 303);

    let without = console.page(&attribute(&console.page(address).await, ".revision a", "href")).await;
    assert_eq!((text_of(&without, "textarea"), bot.read("workspace/notes/a&b.md")), (newer, "mine".into()));
    assert_eq!(bot.cli(&["workspace", "log"]).await.success().matches("a&b.md").count(), 2);

    bot.write("workspace/windows.md", "a\r\nb\r\n");
    form(&console.page("workspace?path=windows.md").await, "a\r\nc\r\n").await;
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
    bot.write("workspace/long.md", "a".repeat(600_000));
    assert_has(&console.page("workspace?path=long.md").await, &["cannot be edited here"]);
    assert_has(&console.page("workspace?path=memory/").await, &["2026-03-14.md"]);
}

#[tokio::test]
async fn the_avatar_is_a_picture_from_the_workspace_or_else_the_emoji() {
    let (bot, console) = start().await;
    bot.write("workspace/me.gif", "GIF89a in the workspace");
    bot.write("outside.gif", "GIF89a outside");
    let cases = [
        ("me.gif", "image/gif", "in the workspace"),
        ("data:image/gif;base64,R0lGODlhIGlubGluZQ==", "image/gif", "inline"),
        ("../outside.gif", "image/svg+xml", "🦄"),
        ("MEMORY.md", "image/svg+xml", "🦄"),
        (&format!("{}/me.gif", bot.telegram.url()), "image/svg+xml", "🦄"),
    ];
    for (avatar, kind, content) in cases {
        bot.write("workspace/IDENTITY.md", format!("- Emoji: 🦄\n- Avatar: {avatar}\n"));
        let response = console.get("avatar").await;
        assert_eq!(response.headers()["content-type"], kind, "{avatar}");
        assert_has(&response.text().await.unwrap(), &[content]);
    }
}
