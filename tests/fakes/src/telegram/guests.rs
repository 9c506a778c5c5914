//! Guest mode: a query takes one answer while it is fresh, and that answer can be edited for ever.

use serde_json::{Value, json};

use super::{
    Telegram,
    http::Refusal,
    params::{self, Outcome, require, short, string},
    state::State,
};

const EXPIRED: &str = "query is too old and response timeout expired or query ID is invalid";

#[derive(Default)]
pub(super) struct GuestQuery {
    has_expired: bool,
    /// Each text that its answer has had, oldest first.
    texts: Vec<String>,
}

/// Returns the query's id.
pub(super) fn summon(state: &mut State, mut message: Value) -> String {
    let query = (state.last_update + 5_000_000_000).to_string();
    message["guest_query_id"] = query.clone().into();
    state.guest_queries.insert(query.clone(), GuestQuery::default());
    if state.allows("guest_message") {
        state.enqueue(json!({"guest_message": message}));
    }
    query
}

pub(super) fn answer(state: &mut State, params: &Value) -> Outcome {
    let id = string(params, "guest_query_id")?;
    let result = &params["result"];
    require(result["type"] == "article", "the fake knows only articles")?;
    short(result, "id", 64).and(string(result, "title"))?;
    let content = &result["input_message_content"];
    let text = params::text(&json!({"text": content["message_text"], "parse_mode": content["parse_mode"]}))?;
    let query = state.guest_queries.get_mut(id).filter(|query| !query.has_expired && query.texts.is_empty());
    query.ok_or_else(|| Refusal::bad_request(EXPIRED))?.texts.push(text);
    Ok(json!({"inline_message_id": format!("inline{id}")}))
}

pub(super) fn edit(state: &mut State, params: &Value) -> Outcome {
    let id = string(params, "inline_message_id")?.strip_prefix("inline").unwrap_or_default();
    let query = state.guest_queries.get_mut(id).filter(|query| !query.texts.is_empty());
    let query = query.ok_or_else(|| Refusal::bad_request("MESSAGE_ID_INVALID"))?;
    let text = params::text(params)?;
    require(query.texts.last() != Some(&text), "message is not modified")?;
    query.texts.push(text);
    Ok(true.into())
}

impl Telegram {
    pub fn expire_guest_query(&self, query: &str) {
        self.state.change(|state| state.guest_queries.get_mut(query).unwrap().has_expired = true);
    }

    /// Each text that the answer has had, oldest first.
    pub fn guest_answer(&self, query: &str) -> Vec<String> {
        self.state.read(|state| state.guest_queries[query].texts.clone())
    }
}
