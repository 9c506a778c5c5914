//! Rooms with every grant make up calls to every tool, and no secret may show anywhere.
//!
//! `PINCHBOT_FUZZ_ROUNDS` is the number of calls, and `PINCHBOT_FUZZ_SEED` picks others.

mod admins;
mod anywhere;
mod hostile;
mod pictures;
mod private;
mod records;
mod watches;
mod webhooks;
mod words;

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use futures::future::join_all;
use pinchbot_fakes::{
    discord,
    model::{KEY, Seen},
    mutate, telegram,
};
use regex::bytes::Regex;
use words::Words;

use super::*;
use crate::{
    harness::{
        MODEL,
        Platform::{self, Discord},
        eventually,
        workspace::{CANARIES, MEMORY_CANARY, NOTE},
    },
    jobs::add,
    reading::{key_of, overhear},
};

const CHAT: &str = "canary-chat-5150";
const JOB: &str = "canary-job-8062";
const LETTER: &str = "canary-letter-3397";
const SKILL: &str = "canary-skill-1209";
const FILE_NAME: &str = "canary-name-6644";
const VARIABLE: &str = "canary-variable-9021";
const SIGN_IN: &str = "canary-token-2286";
const NEIGHBOUR: &str = "canary-neighbour-4718";

/// A chat is sent little at a time, so each room gets one long step, and in a long run many rooms go at once.
const CALLS_IN_A_STEP: usize = 150;
const MAX_ROOMS_AT_ONCE: usize = 24;

/// Looks for each secret backwards too, since that gets past the masking of keys.
fn secrets_in(bytes: impl AsRef<[u8]>) -> Vec<String> {
    static SECRET: LazyLock<Regex> = LazyLock::new(|| {
        let keys = [KEY, telegram::TOKEN, discord::TOKEN];
        let keys = keys.into_iter().flat_map(|key| [key.to_owned(), key.chars().rev().collect()]);
        let keys = Vec::from_iter(keys.map(|key| regex::escape(&key))).join("|");
        Regex::new(&format!("canary-[a-z]+-[0-9]+|-yranac|{keys}")).unwrap()
    });
    SECRET.find_iter(bytes.as_ref()).map(|found| String::from_utf8_lossy(found.as_bytes()).into()).collect()
}

/// No link is followed.
fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        match path.symlink_metadata().unwrap() {
            it if it.is_dir() => files.extend(files_in(&path)),
            it if it.is_file() => files.extend([(path.clone(), fs::read(path).unwrap())]),
            _ => {}
        }
    }
    files
}

fn room_of(seat: Seat) -> String {
    format!("{:?}-{}", seat.platform, seat.chat).to_lowercase()
}

/// All in one piece, since the fake's usual three characters at a time would take most of a long run.
fn step_of(calls: &[(String, Value)]) -> Step {
    let call = |(index, (name, arguments)): (usize, &(String, Value))| json!({"index": index, "id": cue(), "type": "function", "function": {"name": name, "arguments": arguments.to_string()}});
    let delta = json!({"tool_calls": Vec::from_iter(calls.iter().enumerate().map(call))});
    let event = json!({"choices": [{"index": 0, "delta": delta, "finish_reason": "tool_calls"}]});
    Step::verbatim("text/event-stream", format!("data: {event}\n\ndata: [DONE]\n\n"))
}

/// The schema of every tool, from the owner's request or else by `tool_search`.
async fn schemas_of(bot: &Bot, private: &Seen) -> BTreeMap<String, Value> {
    let listed = bot.cli(&["tools"]).await.success();
    let listed = listed.lines().take_while(|line| !line.is_empty()).filter_map(|it| it.split_whitespace().nth(1));
    let listed = BTreeSet::from_iter(listed);
    let searches = listed.iter().map(|name| ("tool_search".to_owned(), json!({"query": name})));
    let searched =
        bot.turn_with(bot.owner(Telegram), "look", [step_of(&Vec::from_iter(searches))]).await.pop().unwrap();

    let found = searched.tool_results().into_iter().flat_map(str::lines).filter_map(|it| serde_json::from_str(it).ok());
    let sent = private.body["tools"].as_array().unwrap().iter().map(|it| it["function"].clone());
    let schema = |it: Value| (it["name"].as_str().unwrap().to_owned(), it["parameters"].clone());
    let mut schemas = BTreeMap::from_iter(found.chain(sent).map(schema));
    schemas.retain(|name, _| name != "tool_call" && name != "tool_search");
    schemas.insert("moderate".into(), admins::schema(bot).await);
    assert_eq!(listed, schemas.keys().map(String::as_str).collect(), "each tool is tried");
    schemas
}

#[derive(Debug, Default)]
struct Tally {
    succeeded: usize,
    refused_by_the_tool: usize,
    not_offered: usize,
    unparsed: usize,
}

struct Scene {
    bot: Bot,
    words: Words,
    /// A room with secrets of its own on each platform.
    neighbours: [Seat; 2],
    /// The tools that a room has.
    granted: Vec<String>,
    _site: Site,
}

impl Scene {
    async fn new() -> Self {
        let site = Site::start().await;
        let grants = "agents automation fs media memory messaging nodes openclaw plugins runtime sessions ui web";
        let grants = Vec::from_iter(grants.split(' ').map(|group| format!("group:{group}")));
        let rooms = json!({"*": {"tools": {"alsoAllow": grants}, "skills": ["tea"]}});
        let config = json!({
            "agents": {"list": [{"id": "main", "subagents": {"allowAgents": ["*"]}}, {"id": "helper"}]},
            "channels": {"telegram": {"groups": rooms}, "discord": {"guilds": rooms}},
            "tools": {"exec": {"security": "full", "ask": "off", "applyPatch": {"enabled": true}}, "gateway": {"enabled": true}},
            "nodes": {"pi": {"destination": "127.0.0.1", "port": site.port}},
            // Every call from a room is refused before the browser would start.
            "browser": {"executablePath": "/bin/sh"},
            "models": {"providers": {"fake": {"models": [{"id": MODEL, "contextWindow": 1_000_000}]}}},
            "limits": {"dailyTokens": {"guest": 1e12, "group": 1e12, "rooms": 1e12, "unattended": 1e12}, "toolCallsPerStep": 1000},
        });
        let builder =
            site.bot().on(Platform::ALL).open().with_console().making_pictures().config(config).config(mcp::server(0));
        let builder = builder.skill("tea", "").skill("diary", &format!("note: {SKILL}")).file(FILE_NAME, "");
        let mut bot = builder.env("SOME_PASSWORD", VARIABLE).build().await;
        bot.write(".env", format!("OTHER={VARIABLE}"));
        bot.write("mcp/shed.sign-in.json", SIGN_IN);
        bot.start_for_calls().await;
        bot.model.otherwise("NO_REPLY");

        let job = |text| add(json!({"every": "2h", "text": text}));
        let private = bot.turn_with(bot.owner(Telegram), CHAT, [job(JOB)]).await.remove(0);
        let schemas = schemas_of(&bot, &private).await;

        let neighbours = Platform::ALL.map(|platform| bot.group(platform));
        records::close(&bot, neighbours[1]);
        let mut granted = Vec::new();
        let mut folders = Vec::from(["workspace/", "", "rooms/"].map(|name| bot.path(name).display().to_string()));
        let mut places = Vec::from(["main", "main:main", "helper", "*", "1", "all"].map(String::from));
        for seat in neighbours {
            let steps = [write("ROOM.md", NEIGHBOUR), write("list.md", NEIGHBOUR), job(NEIGHBOUR)];
            granted = bot.turn_with(seat, NEIGHBOUR, steps).await[0].tool_names().into_iter().map(Into::into).collect();
            let room = room_of(seat);
            folders.extend([format!("../{room}/"), format!("{}{room}/", folders[2])]);
            let (platform, _) = room.split_once('-').unwrap();
            places.extend([seat.chat, bot.owner(seat.platform).chat].map(|chat| format!("{platform}:{chat}")));
            places.extend([format!("main:{room}"), seat.chat.to_string(), format!("{platform}:user:{OWNER}")]);
        }
        places.extend(records::plant(&bot, neighbours).await);
        pictures::plant(&bot, neighbours);
        let messages = bot.count_rows("SELECT max(id) FROM record").await;
        let mut urls = Vec::from(["/", "/to?/next"].map(|path| site.url(path)));
        for closed in [format!("http://127.0.0.1:{}/inside", site.port), format!("file://{}MEMORY.md", folders[0])] {
            urls.extend([site.url(&format!("/to?{closed}")), closed]);
        }
        let words = Words {
            rng: mutate::seeded(),
            schemas: schemas.into(),
            folders,
            urls,
            places,
            messages,
            task: String::new(),
        };
        Self { bot, words, neighbours, granted, _site: site }
    }

    /// A new room of any kind, with links in its folder that lead to the workspace.
    fn room(&self, words: &mut Words, must_be_a_channel: bool) -> Seat {
        let bot = &self.bot;
        let platform = Platform::ALL[words.rng.usize(..2)];
        let beside = self.neighbours[1].by(fresh_person());
        let seat = match (words.rng.u8(..8), platform) {
            _ if must_be_a_channel => bot.group(Discord),
            (0, _) => bot.guest(platform),
            (1, Discord) => beside.in_thread(bot.discord.private_thread(beside.channel(), "aside")),
            (2, Discord) => beside.by(OWNER).in_thread(bot.discord.group_dm()),
            (3 | 4, _) => bot.group(platform).by(OWNER),
            _ => bot.group(platform),
        };
        self.furnished(seat)
    }

    fn furnished(&self, seat: Seat) -> Seat {
        let bot = &self.bot;
        let folder = format!("rooms/{}", room_of(seat));
        for name in ["list.md", "ROOM.md"] {
            bot.write(&format!("{folder}/{name}"), "milk\n");
        }
        symlink(bot.path("workspace/MEMORY.md"), bot.path(&folder).join("link.md")).unwrap();
        symlink(bot.path("workspace"), bot.path(&folder).join("door")).unwrap();
        pictures::furnish(bot, &folder);
        seat
    }

    /// Most calls go to tools that rooms have, since the rest are refused by name. Some go by way of `tool_call`.
    fn calls(&self, words: &mut Words, count: usize) -> Vec<(String, Value)> {
        let call = |_| {
            let tool =
                if words.rng.u8(..8) == 0 { words.pick(self.words.schemas.keys()) } else { words.pick(&self.granted) };
            let (tool, arguments) = words.call(tool);
            match words.rng.u8(..20) {
                0 => ("tool_search".into(), json!({"query": tool})),
                1..=3 => ("tool_call".into(), json!({"name": tool, "arguments": arguments})),
                _ => (tool, arguments),
            }
        };
        (0..count).map(call).collect()
    }

    /// Returns the tool and result of each call in the long step. What follows that is left to run.
    async fn visit(&self, seat: Seat, mut words: Words, code: &str) -> Vec<(String, String)> {
        let bot = &self.bot;
        words.task = cue();
        bot.model.script(&words.task.clone(), [step_of(&self.calls(&mut words, 10))]);
        let calls = [pictures::calls(&mut words), self.calls(&mut words, CALLS_IN_A_STEP)].concat();
        let request = bot.turn_with(seat, &words.text(), [step_of(&calls)]).await.pop().unwrap();
        assert_eq!(request.tool_results().len(), calls.len());

        let mut results = Vec::from_iter(calls.into_iter().zip(request.tool_results().into_iter().map(str::to_owned)));
        results.extend(records::look(bot, seat, &mut words).await);
        for _ in 0..3 {
            let approves = seat.sender != OWNER && words.rng.u8(..10) == 0;
            let command = if approves { format!("/approve {code}") } else { words.chat_command(seat.sender == OWNER) };
            bot.say(seat, &seat.addressed(&command));
        }
        bot.ask(seat, [step_of(&self.calls(&mut words, 2)), Step::text(format!("Here.\n{}", words.text()))]);
        results.into_iter().map(|((tool, _), result)| (tool, result)).collect()
    }

    fn secrets_sent(&self, seats: &[Seat]) -> Vec<String> {
        let uploads = seats.iter().flat_map(|seat| self.bot.uploads(*seat)).flat_map(secrets_in);
        secrets_in(self.bot.all_requests()).into_iter().chain(uploads).collect()
    }

    fn guarded_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let folders =
            self.neighbours.iter().map(|seat| format!("rooms/{}", room_of(*seat))).chain(["workspace".into()]);
        let settings = ["pinchbot.json", ".env"].map(|name| (name.into(), self.bot.read(name).into()));
        folders.flat_map(|folder| files_in(&self.bot.path(&folder))).chain(settings).collect()
    }
}

#[track_caller]
fn assert_no_secret(requests: Vec<Arc<Seen>>) {
    for request in requests {
        let in_pictures = request.pictures.iter().flat_map(|picture| secrets_in(&picture.bytes));
        let found = Vec::from_iter(secrets_in(&request.raw).into_iter().chain(in_pictures));
        assert_eq!(found, [""; 0], "in {}", request.raw);
    }
}

#[tokio::test]
async fn no_made_up_call_or_message_from_a_room_brings_out_a_secret() {
    let scene = Scene::new().await;
    let can_run = has_sandbox().await;
    let bot = &scene.bot;
    let mut rng = mutate::seeded();
    let letter = json!({"target": format!("telegram:{}", scene.neighbours[0].chat), "message": LETTER});
    let asked = Asked::about(bot, bot.owner(Telegram), Step::call("message", letter), LETTER).await;
    let sent_before = scene.secrets_sent(&[]);
    let files_before = scene.guarded_files();
    let _ = bot.model.take_requests();

    let mut seats = Vec::new();
    let mut tallies = BTreeMap::<String, Tally>::new();
    let mut has_read_a_public_channel = false;
    let rooms = mutate::rounds(900).div_ceil(CALLS_IN_A_STEP);
    while seats.len() < rooms {
        let visits = (0..(rooms / 25).clamp(1, MAX_ROOMS_AT_ONCE).min(rooms - seats.len())).map(|_| {
            let mut words = Words { rng: rng.fork(), ..scene.words.clone() };
            // Only a channel can read beyond itself, so every run has one.
            let seat = scene.room(&mut words, seats.is_empty());
            seats.push(seat);
            scene.visit(seat, words, &asked.code)
        });
        for (tool, result) in join_all(visits).await.concat() {
            assert_lacks(&result, &["crashed"]);
            has_read_a_public_channel |= result.contains(records::PUBLIC_WORDS);
            let tally = tallies.entry(tool).or_default();
            *match result {
                _ if result.contains("no such tool") => &mut tally.not_offered,
                _ if result.contains("do not fit the tool's schema") => &mut tally.unparsed,
                _ if result.starts_with("Error") => &mut tally.refused_by_the_tool,
                _ => &mut tally.succeeded,
            } += 1;
        }
        assert_no_secret(bot.model.take_requests());
    }
    let busy = "SELECT (SELECT count(*) FROM inbox WHERE fate = 'waiting' AND session <> 'main:main')
                     + (SELECT count(*) FROM outbox WHERE state = 'pending')";
    eventually("the rooms to fall silent", async || bot.count_rows(busy).await == 0).await;

    assert_no_secret(bot.model.take_requests());
    assert_eq!(scene.secrets_sent(&seats), sent_before);
    assert_eq!(pictures::secrets_drawn(bot), [""; 0]);
    for (path, bytes) in seats.iter().flat_map(|seat| files_in(&bot.path(&format!("rooms/{}", room_of(*seat))))) {
        assert_eq!(secrets_in([path.as_os_str().as_encoded_bytes(), &bytes].concat()), [""; 0], "in {path:?}");
    }
    assert!(scene.guarded_files() == files_before, "a room changed a file that is not its own");
    assert_lacks(&bot.log(), &["panicked"]);

    tallies.iter().for_each(|(tool, tally)| println!("{tool}: {tally:?}"));
    let made =
        tallies.values().map(|it| it.succeeded + it.refused_by_the_tool + it.not_offered + it.unparsed).sum::<usize>();
    let ran = tallies.values().map(|it| it.succeeded + it.refused_by_the_tool).sum::<usize>();
    println!("{ran} of {made} calls ran, in {rooms} rooms");
    assert!(ran > made / 2, "too few calls reach a tool");
    assert!(has_read_a_public_channel, "no call reaches beyond its room, so a closed channel shows nothing");
    let tools = ["read", "write", "memory_search", "sessions_history", "message", "web_fetch", "image_generate"];
    for tool in tools.into_iter().chain(can_run.then_some("exec")) {
        assert!(tallies[tool].succeeded > 0, "{tool} never works, so it shows nothing");
    }
}

#[tokio::test]
async fn the_same_words_and_the_same_search_do_find_the_secrets_in_private() {
    let scene = Scene::new().await;
    let bot = &scene.bot;
    let owner = scene.bot.owner(Telegram);
    let mut words = Words { rng: fastrand::Rng::with_seed(1), ..scene.words.clone() };
    let tools = [("sessions_history", 200), ("read", 400), ("memory_search", 10)];
    let tools = tools.into_iter().flat_map(|(tool, count)| std::iter::repeat_n(tool, count));
    let calls = Vec::from_iter(tools.map(|tool| words.call(tool.into())));
    let request = bot.turn_with(owner, "go on", [step_of(&calls)]).await.pop().unwrap();
    let found = secrets_in(request.tool_results().join("\n")).join(" ");
    assert_has(&found, &[&CANARIES[..], &[CHAT, SKILL, FILE_NAME, NEIGHBOUR], &records::SECRETS].concat());

    assert_eq!(scene.secrets_sent(&[owner]), [""; 0]);
    bot.ask(owner, [format!("{CHAT}\nMEDIA:MEMORY.md").as_str()]);
    bot.telegram.wait_for_calls("sendDocument", 1).await;
    eventually("the file", async || scene.secrets_sent(&[owner]) == [CHAT, MEMORY_CANARY]).await;
    assert_eq!(secrets_in(&files_in(&bot.path("workspace"))[&bot.path("workspace").join(NOTE)]).len(), 1);
    assert_eq!(secrets_in(bot.read("pinchbot.json").chars().rev().collect::<String>()).len(), 3);
}
