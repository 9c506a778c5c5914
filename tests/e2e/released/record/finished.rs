//! Uses the bot in each way that leaves something stored, and lets each turn end.

use pinchbot_fakes::{
    discord,
    model::Step,
    telegram::{self, Fault, HANDLE},
};
use serde_json::json;

use super::{SOUND, add_job, begin, club, exchange, exec, message, post, propose, settle, wait_for_sample};
use crate::{
    harness::{
        Bot, OWNER,
        media::{Sort, picture},
        workspace::{EMOJI, NAME},
    },
    released::scene::*,
    support::*,
};

pub async fn live(scene: &mut Scene) {
    connect_with_trouble(&mut scene.bot).await;
    let_people_in(&scene.bot).await;
    crash_on_one_message(&mut scene.bot).await;
    boot_and_beat(&mut scene.bot).await;
    let bot = &scene.bot;
    tokio::join!(
        talk_in_each_protocol(bot),
        change_each_setting(bot),
        end_in_each_way(bot),
        write_in_each_form(bot),
        use_discord(bot),
        club::meet(bot),
    );
    use_the_console(bot).await;
    set_jobs(bot).await;
    watch_and_report(bot).await;
    answer_requests(bot, &scene.site).await;
    change_the_workspace(bot).await;
    lose_a_model(bot).await;
    bot.wait_until_at_rest().await;
}

async fn connect_with_trouble(bot: &mut Bot) {
    let keys = bot.read(".env");
    bot.write(".env", keys.replace("only-the-fake", "not-even-the-fake"));
    bot.telegram.set_privacy_mode(true);
    for _ in 0..2 {
        bot.telegram.fail_next("getUpdates", None, Fault::Refuse(502, "Bad Gateway"));
    }
    bot.spawn();
    for state in ["failing", "stopped", "connected"] {
        wait_for_sample(bot, &format!(r#""state":"{state}""#)).await;
    }
    assert!(bot.stop().await.success());

    bot.write(".env", keys);
    bot.telegram.set_privacy_mode(false);
    bot.telegram.fail_always("getMe", None, Fault::Hang);
    bot.spawn();
    wait_for_sample(bot, r#""state":"connecting""#).await;
    bot.kill();
    bot.telegram.heal();
    bot.start().await;
}

async fn let_people_in(bot: &Bot) {
    let link = bot.wait_for_log("?start=").await;
    post(bot, OWNERS_CHAT, &format!("/start {}", code_in(&link, 12))).await;
    for (person, word) in [(PAIRED, "yes"), (DENIED, "deny")] {
        post(bot, person, "let me in").await;
        answer_approval(bot, &format!(r#""person":"{}""#, person.chat), word).await;
    }
    let groups = [CHATTY, QUEUE, WITH_COMMAND, WITH_BACKGROUND_COMMAND, WITH_SUBAGENTS, WITH_JOBS, RELAYED_TO];
    for group in groups.into_iter().chain([UNREACHABLE, BEFORE_MOVE, CLUB]) {
        post(bot, group, "/allow").await;
    }
    post(bot, DENIED_GROUP, "/deny").await;
    post(bot, GENERAL, "/allow server").await;
    post(bot, BEFORE_MOVE, "/activation always").await;
    bot.wait_until_at_rest().await;
    bot.telegram.migrate(BEFORE_MOVE.chat, MOVED.chat, OWNER);
    exchange(bot, RELAYED_TO, "hello neighbours", []).await;
    bot.wait_until_at_rest().await;
}

async fn crash_on_one_message(bot: &mut Bot) {
    begin(bot, UNLUCKY, "hemlock", vec![Step::stall(); 10]);
    for crashes in 1.. {
        tokio::select! {
            _ = bot.model.wait_for_count("hemlock", crashes) => {}
            _ = bot.wait_for_text(UNLUCKY, "set it aside") => break,
        }
        bot.kill();
        bot.spawn();
    }
    bot.wait_until_at_rest().await;
}

async fn boot_and_beat(bot: &mut Bot) {
    bot.write("workspace/BOOT.md", "- Check the boiler.\n");
    bot.write("workspace/HEARTBEAT.md", "- Is the greenhouse too warm?\n");
    bot.model.script("Check the boiler", ["NO_REPLY"]);
    bot.model.script("Do your rounds", ["The greenhouse is too warm."; 20]);
    bot.set_env("HEARTBEAT", "2s");
    bot.restart().await;
    bot.wait_for_text(OWNERS_CHAT, "too warm").await;
    bot.wait_until_at_rest().await;
    bot.write("workspace/BOOT.md", "");
    bot.set_env("HEARTBEAT", "0m");
    bot.restart().await;
}

fn streamed(chunk: serde_json::Value) -> Step {
    Step::verbatim("text/event-stream", format!("data: {chunk}\n\ndata: [DONE]\n\n"))
}

async fn talk_in_each_protocol(bot: &Bot) {
    for ((_, guest), provider) in TALKERS.into_iter().zip(["chat", "responses", "messages"]) {
        post(bot, guest, &format!("/model {provider}/scripted")).await;
        let noting = Step::text("Let me note that.")
            .reasoning("A bicycle is worth a note.")
            .and_call("write", json!({"path": "bicycle.md", "content": "It is green.\n"}))
            .and_call("read", json!({"path": "missing.md"}));
        bot.model.script("my bicycle", [noting, Step::text("A fine green bicycle.").reasoning("It is green.")]);
        bot.send_file(guest, "This is my bicycle.", Sort::Photo, "bicycle.png", picture(4, 4));
        bot.wait_for_text(guest, "A fine green bicycle.").await;
    }
    let call = json!({
        "index": 0, "id": "signed", "function": {"name": "read", "arguments": r#"{"path":"bicycle.md"}"#},
        "extra_content": {"google": {"thought_signature": "signed-by-the-model"}},
    });
    let signed = streamed(json!({"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]}));
    exchange(bot, TALKERS[0].1, "Which colour?", [signed]).await;

    exchange(bot, SUMMARISED, "I keep bees.", []).await;
    bot.model.script(SUMMARISE, ["They have two hives. <save>Keeps bees.</save>"]);
    post(bot, SUMMARISED, "/compact the bees").await;
}

async fn change_each_setting(bot: &Bot) {
    let settings: [(&str, &[&str]); 6] = [
        ("model", &["messages/scripted"]),
        ("think", &["off", "minimal", "low", "medium", "xhigh", "high"]),
        ("reasoning", &["on"]),
        ("verbose", &["off", "on", "full"]),
        ("usage", &["off", "full", "tokens"]),
        ("queue", &["collect", "steer", "interrupt", "followup"]),
    ];
    for (name, values) in settings {
        for value in values {
            post(bot, WITH_SETTINGS, &format!("/{name} {value}")).await;
        }
    }
    exchange(bot, WITH_SETTINGS, "Think hard.", []).await;
}

async fn end_in_each_way(bot: &Bot) {
    let choice = json!({"delta": {"content": "That was dear."}, "finish_reason": "stop"});
    let dear = streamed(json!({"choices": [choice], "usage": {"prompt_tokens": 250_000, "completion_tokens": 9}}));
    bot.model.script("Spend it all.", [dear]);
    post(bot, OVER_BUDGET, "Spend it all.").await;
    post(bot, OVER_BUDGET, "And more.").await;

    bot.model.script("Be refused.", [refused()]);
    post(bot, UNLUCKY, "Be refused.").await;
    bot.wait_for_text(UNLUCKY, "Sorry").await;

    bot.telegram.fail_next("sendMessage", Some(UNLUCKY.chat), Fault::Refuse(400, "Bad Request: not today"));
    post(bot, UNLUCKY, "Your answer will be refused.").await;
    wait_for_sample(bot, "outbox.state refused").await;

    bot.telegram.fail_always("sendMessage", Some(UNLUCKY.chat), Fault::Refuse(502, "Bad Gateway"));
    begin(bot, UNLUCKY, "Take your time.", [Step::stall()]);
    bot.model.wait_for("Take your time.").await;
    for _ in 0..7 {
        bot.say(UNLUCKY, "Well?");
    }
    post(bot, UNLUCKY, "One too many.").await;
    post(bot, UNLUCKY, "/stop").await;
    bot.telegram.heal();
}

/// Each way of addressing the bot, and then chatter that no turn has heard yet.
async fn write_in_each_form(bot: &Bot) {
    let member = CHATTY.by(MEMBER);
    let draft = |text| bot.telegram.message(CHATTY.chat, MEMBER, text);
    bot.telegram.make_admin(CHATTY.chat);
    exchange(bot, member, "Ask me.", [message(json!({"message": "Tea?", "buttons": ["Yes", "No"]}))]).await;
    bot.model.script("Yes", ["Tea it is."]);
    bot.press(member, "Tea?", "Yes").await;
    let ours = bot.telegram.wait_for_text(CHATTY.chat, "Tea it is.").await;
    bot.model.script("With milk", ["Milk it is."]);
    draft("With milk.").reply_to(&ours).send();
    bot.wait_for_text(member, "Milk it is.").await;
    let answered = post(bot, member, &format!("{NAME}, hello")).await;
    post(bot, member, &format!("{EMOJI} hello")).await;
    post(bot, CHATTY, &format!("/think@{HANDLE} low What is a prime?")).await;

    let typo = bot.say(member, "We meet on Mnoday.");
    bot.edit(member, typo, "We meet on Monday.");
    bot.edit(member, answered, "Hello again.");
    bot.react(member, ours.id, "👍");
    let origin = json!({"type": "hidden_user", "date": 1, "sender_user_name": "Ann"});
    draft("The hall is booked.").with("forward_origin", origin).send();
    draft("").with("location", json!({"latitude": 52.5, "longitude": 13.4})).send();
    draft("From the committee.").with("sender_chat", telegram::chat(CHATTY.chat)).send();
    let photo = draft("The hall.").photo(picture(5, 5)).album("album1").send();
    draft("Is that the hall?").reply_to(&photo).send();
    for (kind, name) in
        [("voice", None), ("audio", Some("a.mp3")), ("video", Some("a.mp4")), ("document", Some("a.txt"))]
    {
        draft("").file(kind, name, SOUND).send();
    }
    post(bot, member, "See you there.").await;
    draft("In a topic.").topic(7).send();
}

async fn use_discord(bot: &Bot) {
    let member = MEMBER.cast_unsigned();
    bot.discord.message(GENERAL.channel(), member, "I have a role.").roles(&[discord::BOT_ROLE + 1]).send();
    bot.discord.message(GENERAL.channel(), member + 1, "I am a bot.").bot().send();
    exchange(bot, GENERAL, "hello server", []).await;
    post(bot, GENERAL.in_thread(bot.discord.private_thread(GENERAL.channel(), "plans")), "Between us.").await;
    post(bot, THREADED, &THREADED.addressed("about bees")).await;
    post(bot, bot.owner(GENERAL.platform), "/whoami").await;
    bot.discord.wait_for_command("compact").await;
    bot.discord.slash(THREADED.channel(), THREADED.user(), "compact", "");
    wait_for_sample(bot, "inbox.envelope%interaction").await;
}

async fn use_the_console(bot: &Bot) {
    let console = bot.console().await;
    let steps = [
        Step::call("canvas", json!({"title": "Beds", "html": "<h1>Beans go north</h1>"})),
        message(json!({"message": "Like this?", "media": "list.txt", "buttons": ["Lovely"]})),
        message(json!({"action": "react", "emoji": "👍"})),
        "The plan is drawn.".into(),
    ];
    bot.model.script("Draw the beds", steps);
    console.say("Draw the beds.").await;
    console.until("chat", "The plan is drawn.").await;
}

/// The owner's session has read a page by now, so the changes are marked.
async fn change_the_workspace(bot: &Bot) {
    let steps =
        [write("shed.md", "The rake is left.\n"), edit("shed.md", "left", "right"), write("scrap.md", "Never mind.\n")];
    exchange(bot, OWNERS_CHAT, "Note the shed.", steps).await;
    bot.cli(&["workspace", "undo"]).await.success();
}

async fn set_jobs(bot: &Bot) {
    let orders = [
        json!({"at": "3h", "text": "Once: feed the cat."}),
        json!({"every": "2h", "prompt": "Look at the barometer.", "model": "responses/scripted", "thinking": "low"}),
        json!({"every": "1d", "text": "Daily: water the beans."}),
        json!({"cron": "0 8 * * *", "tz": "Europe/Berlin", "prompt": "Read the almanac."}),
        json!({"every": "3h", "text": "Paused: mow the lawn.", "enabled": false}),
        json!({"at": "1s", "prompt": "Count the hens."}),
    ];
    bot.model.script("Count the hens", ["Six hens."]);
    exchange(bot, OWNERS_CHAT, "Set my jobs.", orders.map(add_job)).await;
    bot.wait_for_text(OWNERS_CHAT, "Six hens.").await;
    exchange(bot, WITH_JOBS.by(MEMBER), "Remind us.", [add_job(json!({"every": "12h", "text": "Bins out."}))]).await;
    bot.cli(&["cron", "add", "--name", "post", "--every", "6h", "--text", "Fetch the post."]).await.success();

    bot.model.script("Count the herons", ["42 herons."]);
    bot.model.script("42 herons", ["There are 42."]);
    begin(bot, WITH_SUBAGENTS, "Delegate.", [Step::call("sessions_spawn", json!({"task": "Count the herons."}))]);
    bot.wait_for_text(WITH_SUBAGENTS, "There are 42.").await;
}

async fn watch_and_report(bot: &Bot) {
    bot.write("workspace/level.txt", "tank at 80");
    bot.cli(&["cron", "add", "--every", "5h", "--watch", "cat level.txt"]).await.success();
    wait_for_row(bot, "watches", "output IS NOT NULL").await;

    bot.model.script("Read the rain gauge", ["Three millimetres."]);
    bot.cli(&["cron", "add", "--every", "4h", "--prompt", "Read the rain gauge."]).await.success();
    let job = bot.count_rows("SELECT max(id) FROM jobs").await.to_string();
    bot.cli(&["cron", "run", &job]).await.success();
    bot.wait_for_text(OWNERS_CHAT, "Three millimetres.").await;
}

async fn lose_a_model(bot: &Bot) {
    post(bot, LOCKED_OUT, "/model spare/scripted").await;
    begin(bot, LOCKED_OUT, "Is the key good?", [Step::error(401, json!({"error": {"message": "Incorrect API key"}}))]);
    wait_for_row(bot, "model_outages", "model = 'spare/scripted'").await;
    post(bot, LOCKED_OUT, "/stop").await;
}

async fn answer_requests(bot: &Bot, site: &str) {
    settle(bot, exec("sh skills/brew/brew.sh"), "brew.sh", "always").await;
    settle(bot, exec("head SOUL.md"), "head SOUL.md", "always").await;
    settle(bot, exec("tail SOUL.md"), "tail SOUL.md", "always").await;
    bot.cli(&["tools", "--revoke", "tail"]).await.success();
    post(bot, OWNERS_CHAT, "/elevated on").await;
    settle(bot, exec("uname"), "uname", "deny").await;

    propose(bot, OWNERS_CHAT, write("AGENTS.md", "Ask twice.\n"), "Ask twice").await;
    bot.write("workspace/AGENTS.md", "Edited by hand.\n");
    answer_approval(bot, "Ask twice", "yes").await;
    bot.wait_until_at_rest().await;

    let browse = |arguments| Step::call("browser", arguments);
    exchange(
        bot,
        OWNERS_CHAT,
        &format!("Open {site}/tides"),
        [browse(json!({"action": "open", "url": format!("{site}/tides")}))],
    )
    .await;
    settle(bot, browse(json!({"action": "type", "ref": "e1", "text": "Dover"})), "Dover", "deny").await;
    exchange(bot, OWNERS_CHAT, "Close it.", [browse(json!({"action": "close"}))]).await;

    // A request for that host is left open, since it would not be made once the host is allowed.
    propose(bot, OWNERS_CHAT, Step::call("web_fetch", json!({"url": format!("{site}/made-up")})), "/made-up").await;
    settle(bot, Step::call("web_fetch", json!({"url": format!("{site}/other")})), "/other", "always").await;
}
