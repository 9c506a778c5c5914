//! Leaves work of every kind undone, and kills the bot.

use pinchbot_fakes::{
    discord,
    model::{Hold, Step},
    telegram::Fault,
};
use serde_json::json;

use super::{add_job, begin, exchange, exec, message, post, propose};
use crate::{
    harness::{
        Bot, Seat, eventually,
        media::{Sort, picture},
    },
    released::scene::*,
    support::*,
};

pub async fn leave(scene: &mut Scene) {
    let bot = &mut scene.bot;
    block_parts(bot).await;
    propose(bot, OWNERS_CHAT, relay("The fence is mended."), "fence is mended").await;
    leave_requests(bot).await;
    let sql =
        format!("SELECT count(*) FROM outbox WHERE state = 'pending' AND recipient LIKE '%{}%'", OWNERS_CHAT.chat);
    eventually("the questions to be sent", async || bot.count_rows(&sql).await == 0).await;

    begin(bot, TRIED_TWICE, "Are you still there?", [Step::stall(), Step::stall()]);
    bot.model.wait_for("Are you still there?").await;
    bot.kill();

    // The beat waits behind the owner's turn, which waits for its approval.
    bot.write("workspace/BOOT.md", "- Check the pump.\n");
    bot.model.script("Check the pump", [Step::stall()]);
    bot.set_env("HEARTBEAT", "2s");
    bot.start().await;
    bot.model.wait_for_count("Are you still there?", 2).await;
    wait_for_row(bot, "inbox", "fate = 'waiting' AND session LIKE '%~beat'").await;
    bot.model.wait_for("Check the pump").await;
    bot.write("workspace/BOOT.md", "");

    let bot = &scene.bot;
    tokio::join!(
        leave_turns(bot),
        leave_a_queue(scene),
        leave_internal_messages(bot),
        leave_commands(bot),
        leave_on_discord(bot)
    );
    bot.telegram.fail_always("sendMessage", Some(OWNERS_CHAT.chat), Fault::Refuse(502, "Bad Gateway"));
    post(bot, STRANGER, "let me in").await;
    bot.wait_for_text(STRANGER, "pairing code").await;
    scene.bot.kill();
    queue_files(&scene.bot).await;
}

fn relay(text: &str) -> Step {
    Step::call("sessions_send", json!({"sessionKey": format!("main:telegram-{}", RELAYED_TO.chat), "message": text}))
}

fn send_to(seat: Seat, mut arguments: serde_json::Value) -> Step {
    arguments["target"] = format!("telegram:{}", seat.chat).into();
    message(arguments)
}

async fn block_parts(bot: &Bot) {
    let question = bot.say(UNREACHABLE, "What shall we sing?");
    bot.telegram.fail_always("sendMessage", Some(UNREACHABLE.chat), Fault::Refuse(502, "Bad Gateway"));
    let letters = [
        json!({"message": "This one?", "media": "tune.mp3", "asVoice": true, "buttons": ["Sing"], "replyTo": question}),
        json!({"action": "poll", "message": "Which day?", "options": ["Monday", "Friday"], "pollMulti": true}),
    ];
    for (letter, words) in letters.into_iter().zip(["This one?", "Which day?"]) {
        propose(bot, OWNERS_CHAT, send_to(UNREACHABLE, letter), words).await;
        answer_approval(bot, words, "yes").await;
    }
    exchange(bot, UNREACHABLE_CHANNEL, "hello channel", []).await;
    begin(bot, UNREACHABLE, "Remind us soon.", [add_job(json!({"at": "1s", "text": "Choir at eight."}))]);
    wait_for_row(bot, "outbox", "parcel LIKE '%Choir at eight%'").await;
}

/// Each turn goes on when the next message comes, so only the last still waits for its answer.
async fn leave_requests(bot: &Bot) {
    let gateway = |arguments| Step::call("gateway", arguments);
    let command = json!({
        "command": "echo $WORD | tee ran", "workdir": "memory", "env": {"WORD": "marigold"}, "timeout": 600,
        "background": false, "yieldMs": 600_000,
    });
    let patch = "*** Begin Patch\n*** Delete File: SHIELD.md\n*** Add File: gone.md\n+No shield.\n*** End Patch";
    bot.write("workspace/SHIELD.md", "Trust no one.\n");
    let calls = [
        (Step::call("exec", command), "tee ran"),
        (Step::call("nodes", json!({"node": "pi", "command": "uptime -p", "timeout": 600})), "uptime"),
        (gateway(json!({"action": "config.patch", "raw": "{messages: {responsePrefix: 'Psst:'}}"})), "Psst"),
        (gateway(json!({"action": "restart"})), r#""deed":"restart""#),
        (gateway(json!({"action": "update.run"})), r#""deed":{"update""#),
        (send_to(CHATTY, json!({"message": "Here is the list.", "media": "list.txt"})), "Here is the list"),
        (relay("The gate is open."), "gate is open"),
        (
            add_job(json!({"every": "1d", "text": "Lock the barn.", "target": format!("telegram:{}", CLUB.chat)})),
            "Lock the barn",
        ),
        (Step::call("image_generate", json!({"prompt": "A crab in a hat"})), "crab in a hat"),
        (Step::call("apply_patch", json!({"input": patch})), "No shield"),
        (write("SOUL.md", "Speak in riddles.\n"), "in riddles"),
    ];
    for (call, words) in calls {
        propose(bot, OWNERS_CHAT, call, words).await;
    }
    post(bot, UNKNOWN_GROUP.by(MEMBER), &UNKNOWN_GROUP.addressed("hello")).await;
}

async fn leave_turns(bot: &Bot) {
    begin(bot, PARKED_GUEST, "Is the ferry running?", [rate_limited()]);
    bot.wait_for_text(PARKED_GUEST, PARKED).await;

    // Two messages share a turn that has sent something, and has a remark to make on the video.
    let hold = Hold::new();
    begin(bot, MID_TURN, "Wait for me.", [Step::text("I waited.").held(&hold)]);
    bot.model.wait_for("Wait for me.").await;
    bot.model.script("Plan the trip", [message(json!({"message": "Working on it."})), Step::stall()]);
    bot.send_file(MID_TURN, "The harbour.", Sort::Video, "harbour.mp4", *b"a film");
    bot.say(MID_TURN, "Plan the trip.");
    wait_for_row(bot, "inbox", "envelope LIKE '%Plan the trip%'").await;
    hold.release();
    bot.model.wait_for_count("Plan the trip", 2).await;
}

async fn leave_a_queue(scene: &Scene) {
    let bot = &scene.bot;
    begin(bot, QUEUE, "First in the queue.", [Step::stall()]);
    bot.model.wait_for("First in the queue.").await;
    let photo = json!([scene.photo]);
    bot.telegram.message(QUEUE.chat, MEMBER, &QUEUE.addressed("What is this?")).media("photo", photo).send();
    let texts = [
        &QUEUE.addressed("/model responses/scripted Just this once."),
        "/skill brew a pot",
        "/compact the queue",
        "/new",
        "/new A fresh start.",
    ];
    for text in texts {
        bot.say(QUEUE, text);
    }
    wait_for_row(bot, "inbox", "envelope LIKE '%A fresh start%'").await;
}

async fn leave_internal_messages(bot: &Bot) {
    let typo = post(bot, RELAYED_TO, &RELAYED_TO.addressed("The key is under the mta.")).await;
    bot.model.script("The fence is mended", [Step::stall()]);
    answer_approval(bot, "fence is mended", "yes").await;
    bot.model.wait_for("The fence is mended").await;
    // The history is not corrected while a turn runs.
    bot.edit(RELAYED_TO, typo, &RELAYED_TO.addressed("The key is under the pot."));
    wait_for_row(bot, "corrections", "new_text LIKE '%under the pot%'").await;

    bot.model.script("Weigh the marrow", [Step::stall()]);
    exchange(bot, WITH_JOBS, "Do it soon.", [add_job(json!({"at": "1s", "prompt": "Weigh the marrow."}))]).await;
    bot.model.wait_for("Weigh the marrow").await;

    bot.model.script("The build is red", [Step::stall()]);
    assert_eq!(bot.webhooks().await.send("builds", "The build is red.").await, 202);
    bot.model.wait_for("The build is red").await;

    let spawn = |task| Step::call("sessions_spawn", json!({"task": task, "label": "birds"}));
    bot.model.script("Survey the marsh", [spawn("Count the geese."), "Delegated.".into()]);
    bot.model.script("Count the geese", [Step::stall()]);
    exchange(bot, WITH_SUBAGENTS, "Go deep.", [spawn("Survey the marsh.")]).await;
    bot.model.wait_for("Count the geese").await;
    bot.model.script("Count the swans", ["Seven swans."]);
    bot.model.script("Seven swans", [Step::stall()]);
    exchange(bot, WITH_SUBAGENTS, "Once more.", [spawn("Count the swans.")]).await;
    bot.model.wait_for("Seven swans").await;
}

async fn leave_commands(bot: &Bot) {
    propose(bot, WITH_COMMAND, exec("sleep 600"), "sleep 600").await;
    exchange(bot, WITH_COMMAND, "Something else first.", []).await;
    answer_approval(bot, "sleep 600", "yes").await;
    wait_for_row(bot, "approvals", "request LIKE '%sleep 600%' AND outcome LIKE '%begun%'").await;

    bot.model.script("command has ended", [Step::stall()]);
    let in_background = Step::call("exec", json!({"command": "sleep 2", "background": true}));
    propose(bot, WITH_BACKGROUND_COMMAND, in_background, "sleep 2").await;
    answer_approval(bot, "sleep 2", "yes").await;
    bot.model.wait_for("command has ended").await;
}

async fn leave_on_discord(bot: &Bot) {
    begin(bot, MID_ANSWER, "When does it leave?", [Step::pieces(["The ferry "]).and_after(&Hold::new(), "leaves.")]);
    wait_for_row(bot, "inbox", "preview IS NOT NULL AND envelope LIKE '%does it leave%'").await;

    let hold = Hold::new();
    begin(bot, UNREACHABLE_CHANNEL, "And the bus?", [Step::pieces(["The bus "]).and_after(&hold, "is at ten.")]);
    wait_for_row(bot, "inbox", "preview IS NOT NULL AND envelope LIKE '%And the bus%'").await;
    let outage = discord::Fault::Error { status: 503, code: 0 };
    bot.discord.fail_always(&format!("/channels/{}/messages", UNREACHABLE_CHANNEL.chat), outage);
    hold.release();
    wait_for_row(bot, "outbox", "parcel LIKE '%replaces%'").await;
    bot.discord.slash(UNREACHABLE_CHANNEL.channel(), UNREACHABLE_CHANNEL.user(), "start", "");
    wait_for_row(bot, "outbox", "parcel LIKE '%interaction%'").await;
}

async fn queue_files(bot: &Bot) {
    bot.write("../lawn.png", picture(3, 3));
    bot.write("../film.webm", b"\x1a\x45\xdf\xa3 a film");
    let to = format!("telegram:{}", UNREACHABLE.chat);
    for file in ["lawn.png", "film.webm", "home/workspace/tune.mp3", "home/workspace/list.txt"] {
        bot.cli(&["send", "--to", &to, "--file", file]).await.success();
    }
}
