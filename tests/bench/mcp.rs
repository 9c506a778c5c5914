//! What a call to a hosted MCP server adds to a turn.

use pinchbot_fakes::{mcp::Hosted, model::Step};
use serde_json::json;

use crate::{harness::Platform::Telegram, scene};

pub async fn call() -> String {
    let server = Hosted::start().await;
    let result = turns(&server, || {}).await;
    assert_eq!(server.state.read(|it| it.renewals), 0);
    result
}

/// Each call is refused, gets a new token, saves that to disk, and is sent again.
pub async fn call_with_renewal() -> String {
    let server = Hosted::start().await;
    let result = turns(&server, || server.revoke_access_token()).await;
    assert!(server.state.read(|it| it.renewals == it.calls), "not every call renewed");
    result
}

async fn turns(server: &Hosted, before_each: impl Fn()) -> String {
    let mut bot = scene::bot().config(json!({"mcp": {"servers": {"cloud": server.settings()}}})).build().await;
    bot.mcp_login("cloud").await;
    bot.start().await;
    let script = |question: &str, answer: &str| {
        before_each();
        bot.model.script(question, [Step::call("cloud__hello", "{}"), answer.into()]);
    };
    let result = scene::scripted_turns(&bot, Telegram, script).await;
    assert!(server.state.read(|it| it.calls) > 0, "the tool was not called");
    result
}
