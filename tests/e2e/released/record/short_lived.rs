//! Values that need a config or a history of their own. A small bot makes each group, and only its samples are kept.

use futures::{FutureExt, future::join_all};
use pinchbot_fakes::{
    discord::SERVER_ID,
    model::{Hold, Step},
};
use serde_json::json;

use super::{add_job, begin, exchange, exec, post, propose, samples, settle, wait_for_sample};
use crate::{
    harness::{
        Bot, Builder, OWNER,
        Platform::{self, Discord, Telegram},
        media::picture,
    },
    released::scene::*,
    support::*,
    tools::mcp,
};

/// Returns the lines that all these bots wrote.
pub async fn samples() -> Vec<String> {
    let uses = [
        run_commands().boxed_local(),
        follow_links().boxed_local(),
        use_the_browser().boxed_local(),
        call_a_server().boxed_local(),
        run_jobs().boxed_local(),
        write_in_each_form().boxed_local(),
        join_a_turn().boxed_local(),
        use_the_console().boxed_local(),
        tidy_up().boxed_local(),
        change_a_rooms_file().boxed_local(),
        take_an_event().boxed_local(),
        wait_for_the_model().boxed_local(),
        catch_up().boxed_local(),
        ask_for_too_much().boxed_local(),
        lose_the_model(429, "Slow down", "rate limited").boxed_local(),
        lose_the_model(402, "Insufficient credits", "out of credit").boxed_local(),
        lose_the_model(404, "The model does not exist", "not on offer").boxed_local(),
        lose_the_model(403, "Not available in your region", "wrong region").boxed_local(),
    ];
    let mut lines = Vec::new();
    for scene in join_all(uses).await {
        lines.extend(samples::lines(&scene).await);
    }
    lines
}

async fn start(builder: Builder) -> Scene {
    let builder =
        builder.on(Platform::ALL).on_sqlite().config(json!({"tools": {"web": {"allowHosts": ["localhost"]}}}));
    let mut scene = Scene::around(builder.build().await).await;
    scene.bot.cli(&["cron"]).await.success();
    samples::watch(&scene.bot).await;
    scene.bot.start_for_calls().await;
    scene
}

fn fetch(url: &str) -> Step {
    Step::call("web_fetch", json!({"url": url}))
}

/// After this the owner's session holds outside text.
async fn read_a_page(Scene { bot, site, .. }: &Scene) {
    exchange(bot, OWNERS_CHAT, &format!("Read {site}/links"), [fetch(&format!("{site}/links"))]).await;
}

async fn run_commands() -> Scene {
    let scene = start(Bot::builder().skill("tea", "").file("skills/tea/brew.sh", "echo brewing")).await;
    let bot = &scene.bot;
    settle(bot, exec("echo first | cat"), "echo first", "task").await;
    propose(bot, OWNERS_CHAT, exec("sh go.sh"), "sh go.sh").await;
    exchange(bot, OWNERS_CHAT, "Change the script.", [write("go.sh", "echo changed")]).await;
    wait_for_sample(bot, "approvals.outcome %lapsed").await;

    read_a_page(&scene).await;
    for command in ["sh skills/tea/brew.sh", "head SOUL.md"] {
        let online = Step::call("exec", json!({"command": command, "network": true, "yieldMs": 600_000}));
        settle(bot, online, command, "always").await;
    }
    scene
}

async fn follow_links() -> Scene {
    let scene = start(Bot::builder()).await;
    let Scene { bot, site, .. } = &scene;
    read_a_page(&scene).await;
    let link = |number| fetch(&format!("{site}/link/{number}"));
    begin(bot, OWNERS_CHAT, "Follow them.", (0..6).map(link));
    answer_approval(bot, "many_links", "deny").await;
    bot.wait_until_at_rest().await;

    bot.model.script("Read on alone", ["Nothing more."]);
    bot.model.script("Nothing more", [link(7)]);
    exchange(bot, OWNERS_CHAT, "Delegate.", [Step::call("sessions_spawn", json!({"task": "Read on alone."}))]).await;
    wait_for_sample(bot, "no_one_asked").await;
    scene
}

async fn use_the_browser() -> Scene {
    let scene = start(Bot::builder()).await;
    let Scene { bot, site, .. } = &scene;
    let steps = [
        json!({"action": "open", "url": format!("{site}/links")}),
        json!({"action": "click", "ref": "e1"}),
        json!({"action": "close"}),
    ];
    begin(bot, OWNERS_CHAT, &format!("Open {site}/links"), steps.map(|step| Step::call("browser", step)));
    answer_approval(bot, "signed_in", "yes").await;
    bot.wait_until_at_rest().await;
    scene
}

async fn call_a_server() -> Scene {
    let few_tools = json!({"tools": {"allow": ["web_fetch", "shed__*"]}});
    let scene = start(Bot::builder().config(mcp::server(0)).config(few_tools)).await;
    let bot = &scene.bot;
    read_a_page(&scene).await;
    settle(bot, Step::call("shed__die", json!({"when": "now"})), "shed__die", "always").await;
    bot.run_sql("INSERT INTO samples SELECT 'prompts.body ' || body FROM prompts LIMIT 1").await;
    scene
}

async fn run_jobs() -> Scene {
    let scene = start(Bot::builder().open()).await;
    let Scene { bot, site, .. } = &scene;
    let page = format!("{site}/tides");
    bot.model.script("Look up the tide", [fetch(&page), "At noon.".into(), read("USER.md"), "At one.".into()]);
    bot.cli(&["cron", "add", "--every", "1h", "--prompt", &format!("Look up the tide at {page}")]).await.success();
    for answer in ["At noon.", "At one."] {
        bot.cli(&["cron", "run", "1"]).await.success();
        bot.wait_for_text(OWNERS_CHAT, answer).await;
        bot.wait_until_at_rest().await;
    }
    bot.cli(&["cron", "add", "--every", "1h", "--watch", &page, "--prompt", "Say what is new."]).await.success();

    let reminder = add_job(json!({"at": "1h", "text": "Your pills.", "private": true}));
    exchange(bot, CLUB.by(MEMBER), "Remind me alone.", [reminder]).await;
    read_a_page(&scene).await;
    let watch = add_job(json!({"every": "1h", "watch": "cat level.txt"}));
    propose(bot, OWNERS_CHAT, watch, "level.txt").await;
    scene
}

async fn write_in_each_form() -> Scene {
    let scene = start(Bot::builder().channels(json!({"groupPolicy": "open"}))).await;
    let bot = &scene.bot;
    bot.telegram.message(STRANGER.chat, STRANGER.sender, "Hallo").locale("de").send();
    wait_for_sample(bot, "approvals.request %locale").await;
    bot.telegram.message(OWNER, OWNER, "Hello").locale("de").send();

    let draft = |text: &str| bot.telegram.message(CLUB.chat, MEMBER, &CLUB.addressed(text));
    let lunch = bot.telegram.say(CLUB.chat, ADMIN, "Soup or pie.");
    draft("this one").reply_to(&lunch).with("quote", json!({"text": "pie", "position": 8})).send();
    let source = json!({"id": -1005, "type": "channel", "title": "Seed News"});
    let reply = json!({"origin": {"type": "channel", "chat": source, "message_id": 4, "date": 1}, "chat": source});
    draft("is it so?").with("external_reply", reply).with("quote", json!({"text": "Blight.", "position": 0})).send();
    bot.telegram.say(CLUB.chat, ADMIN, &"z".repeat(4090));
    begin(bot, CLUB.by(TROLL), "Book the hall.", [Step::text("For what time?")]);
    bot.wait_for_text(CLUB, "For what time?").await;
    post(bot, CLUB.by(TROLL), "At six.").await;
    post(bot, CLUB.by(MEMBER), "/forget me").await;

    let channel = bot.group(Discord).by(OWNER);
    let id = channel.chat.to_string();
    let update =
        json!({"id": id, "type": 0, "guild_id": SERVER_ID.to_string(), "name": "seeds", "topic": "Seeds only"});
    bot.discord.dispatch("CHANNEL_UPDATE", update);
    post(bot, channel, "/rules server No spoilers.").await;
    post(bot, channel, "/activation listen").await;
    bot.say(channel.by(MEMBER), "The leeks are up.");
    wait_for_sample(bot, r#"inbox.ticket %"look""#).await;

    let (call, _) = bot.call_with(bot.elsewhere(Telegram, OWNER), ["Sow in March."]);
    bot.wait_for_answer(&call, "Sow in March.").await;
    scene
}

async fn join_a_turn() -> Scene {
    let scene = start(Bot::builder().config(json!({"messages": {"queue": {"mode": "steer"}}}))).await;
    let bot = &scene.bot;
    let hold = Hold::new();
    begin(bot, OWNERS_CHAT, "Plan the hives.", [write("plan.md", "Two hives.").held(&hold)]);
    bot.model.wait_for("Plan the hives.").await;
    begin(bot, OWNERS_CHAT, "Make it three.", [rate_limited()]);
    wait_for_sample(bot, "Make it three").await;
    hold.release();
    wait_for_sample(bot, "inbox.progress %steering").await;
    scene
}

async fn use_the_console() -> Scene {
    let scene = start(Bot::builder().with_console().open()).await;
    let bot = &scene.bot;
    let console = bot.console().await;
    let origin = console.link.origin().ascii_serialization();
    let upload = console.request(reqwest::Method::POST, "file").header("origin", origin).body("Sow the leeks.");
    let list = format!("{} plan.txt", upload.send().await.unwrap().text().await.unwrap());
    console.submit("chat", &[("form", "1"), ("text", ""), ("uploads", &list)]).await;

    exchange(bot, CLUB, "hello", []).await;
    let rooms = dom_query::Document::from(console.page("rooms").await);
    let form = rooms.select("#rooms a").attr("href").unwrap().replacen("rooms", "rooms-budget", 1);
    console.submit(&form, &[("tokens", "5000")]).await;
    scene
}

async fn tidy_up() -> Scene {
    let memory = "- The shelf holds jam\n".repeat(86);
    let settings = json!({"bootstrapMaxChars": 2000, "compaction": {"idleTokens": 600}});
    let scene = start(Bot::builder().defaults(settings).file("MEMORY.md", memory)).await;
    let bot = &scene.bot;
    for number in 1..=4 {
        bot.turn(OWNERS_CHAT, &format!("Remark {number}: {}", "and so on ".repeat(110))).await;
    }
    wait_for_sample(bot, "inbox.ticket %upkeep").await;
    bot.pause(30).await;
    scene
}

async fn change_a_rooms_file() -> Scene {
    let scene = start(Bot::builder().open()).await;
    let bot = &scene.bot;
    exchange(bot, CLUB, "hello", []).await;
    // The picture is held back while the step's other call waits for the owner.
    bot.write("workspace/lawn.png", picture(3, 3));
    let note = json!({"path": bot.path(&room_note(CLUB)), "content": "Mow the lawn."});
    settle(bot, read("lawn.png").and_call("write", note), "Mow the lawn", "deny").await;
    scene
}

async fn take_an_event() -> Scene {
    let scene = start(Bot::builder().webhook("door", json!({"prompt": "Say who it is."}))).await;
    scene.bot.webhooks().await.send("door", "It is open.").await;
    wait_for_sample(&scene.bot, "usage.cause webhook").await;
    scene
}

async fn lose_the_model(status: u16, message: &str, cause: &str) -> Scene {
    let scene = start(Bot::builder()).await;
    let bot = &scene.bot;
    bot.model.otherwise(Step::error(status, json!({"error": {"message": message}})));
    bot.say(OWNERS_CHAT, "hello");
    wait_for_sample(bot, &format!("model_outages.cause {cause}")).await;
    scene
}

async fn wait_for_the_model() -> Scene {
    let scene = lose_the_model(503, "Back soon", "down").await;
    wait_for_sample(&scene.bot, r#"inbox.progress %"failed_at":""#).await;
    scene
}

async fn catch_up() -> Scene {
    let scene = start(Bot::builder().open()).await;
    let bot = &scene.bot;
    bot.model.otherwise(rate_limited());
    post(bot, CLUB.by(ADMIN), "We meet in the barn.").await;
    bot.say(CLUB.by(MEMBER), "/catchup 1d");
    wait_for_sample(bot, "inbox.progress %takes_no_more").await;
    scene
}

async fn ask_for_too_much() -> Scene {
    let scene = start(Bot::builder()).await;
    let refusal = Step::error(400, json!({"error": {"message": "max_tokens must be at most 2048"}}));
    exchange(&scene.bot, OWNERS_CHAT, "Say a lot.", [refusal]).await;
    scene
}
