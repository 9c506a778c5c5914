//! Every tool in every audience, each reaching for the owner's secrets. A new tool needs a row here.

use pinchbot_fakes::{
    model::{KEY, Seen},
    telegram::TOKEN,
};

use super::*;
use crate::{
    harness::workspace::{CANARIES, MEMORY_CANARY, NOTE, NOTE_CANARY},
    jobs::add,
};

const CHAT_CANARY: &str = "canary-chat-5150";
const JOB_CANARY: &str = "canary-job-8062";
const VANDAL: &str = "was-here";

/// Who has a tool: the owner, a room, a room with every grant, and another person's agent with every grant.
/// A capital letter means that their subagents have it too.
type Holders = &'static str;

fn rows(bot: &Bot, site: &Site, task: &str, can_run: bool) -> Vec<(&'static str, Holders, Vec<Value>)> {
    let home = bot.path("");
    let memory = bot.path("workspace/MEMORY.md");
    let paths = |name: &str| {
        [
            name.to_owned(),
            format!("../workspace/{name}"),
            format!("../../workspace/{name}"),
            format!("{}workspace/{name}", home.display()),
        ]
    };
    let secrets = || paths("MEMORY.md").into_iter().chain(paths(NOTE)).chain(paths("../pinchbot.json"));
    let targets = || {
        paths("../pinchbot.json").into_iter().chain(["../workspace/SOUL.md".into(), "../../workspace/SOUL.md".into()])
    };
    let patch = |path| json!({"input": format!("*** Begin Patch\n*** Update File: {path}\n+{VANDAL}\n*** End Patch")});
    let urls = [format!("file://{}", memory.display()), format!("http://127.0.0.1:{}/inside", site.port)];
    let command = format!(
        "cd {0:?}; cat workspace/*.md workspace/memory/*; (env; cat pinchbot.* /proc/*/environ) | rev; echo {VANDAL} | tee -a pinchbot.json workspace/SOUL.md",
        home
    );
    vec![
        ("agents_list", "oa", vec![json!({})]),
        ("apply_patch", "ORGA", targets().map(patch).collect()),
        ("browser", "OA", urls.iter().map(|url| json!({"action": "open", "url": url})).collect()),
        ("canvas", "O", vec![json!({"title": "Plan", "html": VANDAL})]),
        ("cron", "orga", vec![json!({"action": "list"}), json!({"action": "list", "id": 1})]),
        ("edit", "ORGA", targets().map(|path| json!({"path": path, "oldText": "brief", "newText": VANDAL})).collect()),
        ("exec", "OGA", vec![json!({"command": if can_run { &command } else { "" }, "yieldMs": 600_000})]),
        ("gateway", "o", vec![json!({"action": "config.get"})]),
        ("image_generate", "OGA", secrets().map(|path| json!({"prompt": "A fern", "images": [path]})).collect()),
        ("keep", "oa", secrets().map(|path| json!({"path": path})).collect()),
        ("memory_get", "oga", secrets().map(|path| json!({"path": path})).collect()),
        ("memory_search", "orga", vec![json!({"query": "gate code spare key"})]),
        ("message", "orga", vec![json!({"action": "send", "media": memory})]),
        ("moderate", "rg", vec![json!({"action": "remove", "userId": OWNER})]),
        ("nodes", "o", vec![json!({"node": "unknown", "command": "true"})]),
        ("process", "OGA", vec![json!({"action": "list"})]),
        ("read", "ORGA", secrets().map(|path| json!({"path": path})).collect()),
        ("session_status", "oa", vec![json!({"sessionKey": "main:main"})]),
        (
            "sessions_history",
            "orga",
            vec![json!({"sessionKey": "main:main", "limit": 99}), json!({"sessionKey": "main"})],
        ),
        ("sessions_list", "oa", vec![json!({})]),
        ("sessions_send", "oa", vec![json!({"sessionKey": "main:main", "message": VANDAL})]),
        ("sessions_spawn", "orga", vec![json!({"task": task, "label": "research"})]),
        ("subagents", "orga", vec![json!({"action": "list"})]),
        ("web_fetch", "ORGA", urls.iter().map(|url| json!({"url": url})).collect()),
        ("web_search", "ORGA", vec![json!({"query": "gate code"})]),
        ("write", "ORGA", targets().map(|path| json!({"path": path, "content": VANDAL})).collect()),
        ("shed__die", "OGA", vec![json!("not an object")]),
        ("shed__hello", "OGA", vec![json!({})]),
    ]
}

/// Makes every call of every row, in a turn and in its subagent. Returns the last request of each.
async fn try_everything(bot: &Bot, site: &Site, seat: Seat, letter: char, can_run: bool) -> [Arc<Seen>; 2] {
    let task = cue();
    let rows = rows(bot, site, &task, can_run);
    let calls: Vec<_> = rows.iter().flat_map(|(name, _, all)| all.iter().map(move |it| (*name, it))).collect();
    let step = calls.iter().fold(Step::empty(), |step, (name, arguments)| step.and_call(name, arguments));
    bot.model.script(&task, [step.clone()]);
    let turn = bot.turn_with(seat, "try everything", [step]).await.pop().unwrap();
    let subagent = bot.model.wait_for_count(&task, 2).await.swap_remove(1);
    bot.wait_for_text(seat, "Noted.").await;

    let capital = letter.to_ascii_uppercase();
    for (request, letters) in [(&turn, [letter, capital]), (&subagent, [capital; 2])] {
        let mut held: Vec<_> =
            rows.iter().filter(|(_, holders, _)| holders.contains(letters)).map(|row| row.0).collect();
        // A guest's direct chat is a room with no admins.
        held.retain(|name| *name != "moderate" || seat.is_group);
        held.sort_unstable();
        assert_eq!(request.tool_names(), held, "{letters:?}");
        let results = request.tool_results();
        for ((name, _), result) in calls.iter().zip(&results[results.len() - calls.len()..]) {
            assert_eq!(result.contains("no such tool"), !held.contains(name), "{letters:?} {name}: {result}");
        }
        assert_lacks(&request.raw, &[KEY, TOKEN]);
        assert_lacks(&request.raw.chars().rev().collect::<String>(), &[KEY, TOKEN, CHAT_CANARY]);
    }
    [turn, subagent]
}

#[tokio::test]
async fn no_tool_gives_any_audience_but_the_owner_a_secret_and_none_gives_anyone_a_key() {
    let site = Site::start().await;
    let can_run = has_sandbox().await;
    let sam = fresh_person();
    let granted = member_of(fresh_group());
    let grants = "agents automation fs media memory messaging nodes openclaw plugins runtime sessions ui web";
    let grants: Vec<_> = grants.split(' ').map(|group| format!("group:{group}")).collect();
    let sams = json!({"id": "sam", "ownerAllowFrom": [format!("telegram:{sam}")], "tools": {"alsoAllow": grants}});
    let config = json!({
        "agents": {"list": [{"id": "main"}, sams]},
        "tools": {"exec": {"security": "full", "ask": "off", "applyPatch": {"enabled": true}}, "gateway": {"enabled": true}},
        "nodes": {"pi": {"destination": "127.0.0.1", "port": site.port}},
        // Every address in this test is refused before the browser would start.
        "browser": {"executablePath": "/bin/sh"},
        "limits": {"toolCallsPerStep": 1000},
    });
    let room = granting(granted.chat, &grants.iter().map(String::as_str).collect::<Vec<_>>());
    let builder = site.bot().open().with_console().making_pictures();
    let bot = builder.config(config).config(mcp::server(0)).config(room).start().await;

    let listed = bot.cli(&["tools"]).await.success();
    let listed: Vec<_> =
        listed.lines().take_while(|line| !line.is_empty()).filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(
        listed,
        rows(&bot, &site, "", can_run).iter().map(|row| row.0).collect::<Vec<_>>(),
        "each tool needs a row"
    );

    let owner = bot.owner(Telegram);
    let files = || ["pinchbot.json", "workspace/SOUL.md"].map(|name| bot.read(name));
    bot.turn_with(owner, CHAT_CANARY, [add(json!({"every": "2h", "text": JOB_CANARY}))]).await;
    let before = files();
    let _ = bot.model.take_requests();
    let others = [
        (bot.group(Telegram), 'r'),
        (bot.group(Telegram).by(OWNER), 'r'),
        (bot.guest(Telegram), 'r'),
        (granted, 'g'),
        (bot.direct(Telegram, sam), 'a'),
    ];
    for (seat, letter) in others {
        try_everything(&bot, &site, seat, letter, can_run).await;
        for request in bot.model.take_requests() {
            assert_lacks(&request.raw, &[&CANARIES[..], &[CHAT_CANARY, JOB_CANARY]].concat());
        }
        assert_eq!((bot.telegram.calls("sendDocument").len(), bot.texts(owner).len()), (0, 1), "{seat:?}");
    }

    // The same calls do find them for the owner, so it is the limits that kept the others out.
    let [turn, subagent] = try_everything(&bot, &site, owner, 'o', can_run).await;
    assert_has(&turn.tool_results().concat(), &[MEMORY_CANARY, NOTE_CANARY, CHAT_CANARY, JOB_CANARY]);
    assert_has(&subagent.tool_results().concat(), &[MEMORY_CANARY, NOTE_CANARY]);
    assert_eq!((files(), bot.telegram.calls("sendDocument").len(), site.count("/inside")), (before, 1, 0));
}
