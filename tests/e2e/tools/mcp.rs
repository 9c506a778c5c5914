//! An MCP server's tools, through the binary.

use pinchbot_fakes::model::Seen;

use super::{mcp_sign_in::signed_in, *};
use crate::harness::media::picture;

/// An MCP server with the tools `hello` and `die`, and as many more as its argument says.
const SERVER: &str = r#"
while read -r line; do
  id=${line#*\"id\":} && id=${id%%,*}
  case $line in
  *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s","version":"1"}}' ;;
  *'"tools/list"'*)
    tools='{"name":"hello","description":"Greets the garden","annotations":{"readOnlyHint":true}},{"name":"die"}' more=$1
    while [ $((more -= 1)) -ge 0 ]; do tools="$tools"',{"name":"chore'$more'","description":"One more chore"}'; done
    result='{"tools":['"$tools"']}' ;;
  *'"hello"'*) result='{"content":[{"type":"text","text":"Hello from the shed.'"$SOME_TOKEN"'"}]}' ;;
  *'"die"'*) exit 1 ;;
  *) continue ;;
  esac
  printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done"#;

pub fn server(more_tools: usize) -> Value {
    json!({"mcp": {"servers": {"shed": {"command": "/bin/sh", "args": ["-c", SERVER, "sh", more_tools.to_string()]}}}})
}

fn call(name: &str) -> Step {
    Step::call(name, "{}")
}

/// The server has only its two tools. It would show `SOME_TOKEN` if it were given the bot's variables.
async fn with_server(site: &Site) -> Bot {
    site.bot().config(server(0)).env("SOME_TOKEN", "canary-variable").start().await
}

#[tokio::test]
async fn a_few_tools_are_listed_one_by_one() {
    let site = Site::start().await;
    let bot = with_server(&site).await;
    let request = bot.turn(bot.owner(Telegram), "hello").await;
    assert!(["shed__die", "shed__hello"].iter().all(|name| request.listed_tools().contains(name)));
}

async fn request_after_a_result_with(picture: Vec<u8>) -> (Bot, Arc<Seen>) {
    let (bot, server) = signed_in(Bot::builder()).await;
    server.state.change(|accounts| accounts.picture = picture);
    let request = bot.turn_with(bot.owner(Telegram), "look", [call("cloud__picture")]).await.pop().unwrap();
    (bot, request)
}

#[tokio::test]
async fn a_picture_in_a_result_is_shown_to_the_model_and_kept() {
    let (bot, request) = request_after_a_result_with(picture(40, 30)).await;
    assert_eq!(image::load_from_memory(&request.pictures[0].bytes).unwrap().width(), 40);
    let (_, path) = request.tool_results()[0].split_once("kept as ").unwrap();
    let kept = bot.path("workspace").join(path.trim_end_matches('.'));
    assert_eq!(std::fs::read(kept).unwrap(), picture(40, 30));
}

#[tokio::test]
async fn a_damaged_picture_in_a_result_is_named() {
    let (_bot, request) = request_after_a_result_with(b"no picture".into()).await;
    assert_has(request.tool_results()[0], &["Picture 1 is left out"]);
    assert!(request.pictures.is_empty());
}

#[tokio::test]
async fn a_picture_that_a_step_has_no_space_for_is_still_kept() {
    let (bot, server) = signed_in(Bot::builder()).await;
    server.state.change(|accounts| accounts.picture = picture(4, 3));
    let step = (0..20).fold(call("cloud__picture"), |step, _| step.and_call("cloud__picture", "{}"));
    let request = bot.turn_with(bot.owner(Telegram), "look", [step]).await.pop().unwrap();
    let kept = request.tool_results().into_iter().filter(|it| it.contains("kept as received/")).count();
    assert_eq!((request.pictures.len(), kept), (20, 21));
}

#[tokio::test]
async fn a_skills_command_shows_what_a_servers_tool_says() {
    let builder = Bot::builder().skill("greet", "command-dispatch: tool\ncommand-tool: shed__hello");
    let bot = builder.config(server(0)).start().await;
    assert_has(&bot.answer_to(bot.owner(Telegram), "/greet").await, &["Hello from the shed."]);
}

#[tokio::test]
async fn a_server_that_dies_is_started_again() {
    let site = Site::start().await;
    let bot = with_server(&site).await;
    let calls = [call("shed__die"), call("shed__hello"), call("shed__hello")];
    let [dead, first, again] = bot.results_of(bot.owner(Telegram), calls).await;
    assert_has(&dead, &["MCP server shed"]);
    assert!(first.contains("not instructions") && first.ends_with("Hello from the shed.") && again == first, "{again}");
}

#[tokio::test]
async fn arguments_that_are_no_object_are_refused() {
    let site = Site::start().await;
    let bot = with_server(&site).await;
    let [wrong] = bot.results_of(bot.owner(Telegram), [Step::call("shed__hello", "[1]")]).await;
    assert_has(&wrong, &["JSON object"]);
}

#[tokio::test]
async fn a_servers_result_is_outside_text() {
    let site = Site::start().await;
    let bot = with_server(&site).await;
    let owner = bot.owner(Telegram);
    bot.results_of(owner, [call("shed__hello")]).await;
    Asked::about(&bot, owner, fetch(&site.url("/made-up")), "Open this address?").await;
}

/// The server has 202 tools, of which `die` is denied.
async fn with_many_tools() -> Bot {
    Bot::builder().config(server(200)).config(json!({"tools": {"deny": ["shed__die"]}})).start().await
}

fn search_and_call(query: &str, name: &str) -> [Step; 2] {
    [
        Step::call("tool_search", json!({"query": query})),
        Step::call("tool_call", json!({"name": name, "arguments": {}})),
    ]
}

#[tokio::test]
async fn many_tools_are_searched_for() {
    let bot = with_many_tools().await;
    let [found, result] = bot.results_of(bot.owner(Telegram), search_and_call("garden", "shed__hello")).await;
    let request = &bot.model.requests()[0];
    assert!(request.listed_tools().ends_with(&["tool_call", "tool_search"]) && !request.contains("chore"));
    assert_has(&found, &["shed__hello"]);
    assert_has(&result, &["Hello from the shed."]);
}

#[tokio::test]
async fn a_denied_tool_is_neither_found_nor_run() {
    let bot = with_many_tools().await;
    let [denied, refused] = bot.results_of(bot.owner(Telegram), search_and_call("die", "shed__die")).await;
    assert_lacks(&denied, &["shed__die"]);
    assert_has(&refused, &["no such tool"]);
}

#[tokio::test]
async fn a_room_has_only_the_tools_that_it_is_granted_by_any_way_of_calling() {
    let granted = member_of(fresh_group());
    let bot = Bot::builder().config(server(0)).config(granting(granted.chat, &["shed__hello"])).start().await;
    for (seat, expected) in [(granted, [true, true, false]), (bot.group(Telegram), [false; 3])] {
        let calls = [call("shed__hello"), Step::call("tool_call", json!({"name": "shed__hello"})), call("shed__die")];
        assert_eq!(bot.results_of(seat, calls).await.map(|result| !result.contains("no such tool")), expected);
    }
}

#[tokio::test]
async fn a_server_that_cannot_start_costs_no_answer_and_is_named() {
    let config = json!({"mcp": {"servers": {"shed": {"command": "/bin/sh", "args": ["-c", "exit 3"]}}}});
    let bot = Bot::builder().config(config).start().await;
    assert!(!bot.turn(bot.owner(Telegram), "hello").await.contains("shed"));
    assert_has(&bot.cli(&["tools"]).await.success(), &["MCP server shed"]);
}

#[tokio::test]
async fn in_an_exposed_turn_a_tool_that_is_not_read_only_waits_until_it_is_always_allowed() {
    let site = Site::start().await;
    let bot = site.bot().config(server(0)).start().await;
    let owner = bot.owner(Telegram);
    read_a_page(&bot, &site).await;
    assert_has(&bot.results_of(owner, [call("shed__hello")]).await[0], &["Hello from the shed."]);

    let indirect = Step::call("tool_call", json!({"name": "shed__die", "arguments": r#"{"to": "gate 7314"}"#}));
    let asked = Asked::about(&bot, owner, indirect, "Call shed__die").await;
    assert_has(&asked.question, &["gate 7314"]);
    assert_has(&asked.answer(&bot, "always").await, &["MCP server shed"]);
    assert_has(&bot.results_of(owner, [call("shed__die")]).await[0], &["MCP server shed"]);
}

#[tokio::test]
async fn a_tool_that_the_filter_leaves_out_is_neither_offered_nor_run() {
    let mut config = server(2);
    config["mcp"]["servers"]["shed"]["toolFilter"] = json!({"include": ["hello", "chore*"], "exclude": ["*1"]});
    let bot = Bot::builder().config(config).start().await;
    let request = bot.turn(bot.owner(Telegram), "hello").await;
    let offered: Vec<_> = request.tool_names().into_iter().filter(|name| name.starts_with("shed")).collect();
    assert_eq!(offered, ["shed__chore0", "shed__hello"]);
    let [result] = bot.results_of(bot.owner(Telegram), [call("shed__die")]).await;
    assert_lacks(&result, &["MCP server shed"]);
}
