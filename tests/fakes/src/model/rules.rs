//! What the real servers refuse. Where they differ, the strictest sets the rule.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
};

use serde_json::{Value, json};

use super::{
    BLIND_MODEL, DOWN_MODEL, KEY, NO_TOOLS_MODEL, Protocol, Seen, Step, WITHDRAWN_MODEL,
    seen::{Entry, list, messages, text_of},
};

/// Anthropic's limit.
const PICTURES: usize = 100;

#[derive(Default)]
pub(super) struct Rules {
    pub size_limit: Option<usize>,
    pub tokens_per_minute: Option<usize>,
    pub picture_limit: Option<usize>,
    pub demands_reasoning: bool,
    /// The ids of the calls that came with reasoning.
    pub reasoned_calls: HashSet<String>,
}

pub(super) struct Refusal {
    status: u16,
    kind: &'static str,
    pub message: String,
}

impl Refusal {
    pub fn step(&self, protocol: Protocol) -> Step {
        let Self { status, kind, message } = self;
        let body = match protocol {
            Protocol::Messages => json!({"type": "error", "error": {"type": kind, "message": message}}),
            _ => json!({"error": {"message": message, "type": "invalid_request_error", "code": kind}}),
        };
        Step::error(*status, body)
    }
}

type Verdict = Result<(), Refusal>;

fn refuse(status: u16, kind: &'static str, message: impl Into<String>) -> Verdict {
    Err(Refusal { status, kind, message: message.into() })
}

fn require(holds: bool, message: &str) -> Verdict {
    if holds { Ok(()) } else { refuse(400, "invalid_request_error", message) }
}

impl Rules {
    pub fn check(&self, seen: &Seen) -> Verdict {
        let header = |name| seen.headers.get(name).and_then(|value| value.to_str().ok());
        let bearer = header("authorization").and_then(|value| value.strip_prefix("Bearer "));
        let key = header("x-api-key").filter(|_| seen.protocol == Protocol::Messages).or(bearer);
        if key != Some(KEY) {
            return refuse(401, "authentication_error", format!("Incorrect API key: {}", key.unwrap_or_default()));
        }
        if seen.model() == DOWN_MODEL {
            return refuse(529, "overloaded_error", "Overloaded");
        }
        if seen.model() == WITHDRAWN_MODEL {
            return match seen.protocol {
                Protocol::Messages => refuse(404, "not_found_error", format!("model: {WITHDRAWN_MODEL}")),
                _ => refuse(404, "model_not_found", format!("The model `{WITHDRAWN_MODEL}` does not exist")),
            };
        }
        let requested = seen.weight() / 4 + seen.max_output();
        if let Some(limit) = self.tokens_per_minute.filter(|limit| requested > *limit) {
            let message = format!("Request too large on tokens per minute (TPM): Limit {limit}, Requested {requested}");
            return refuse(413, "rate_limit_exceeded", message);
        }
        require(!seen.model().is_empty() && !messages(&seen.body).is_empty(), "model and messages are required")?;
        require(seen.body["stream"] == true, "this server only streams")?;
        require(seen.body["tools"] != json!([]), "tools must not be an empty array")?;
        if seen.model() == NO_TOOLS_MODEL {
            let calls = seen.entries.iter().any(|entry| matches!(entry, Entry::Call { .. }));
            require(!calls && seen.tool_names().is_empty(), &format!("{} does not support tools", seen.model()))?;
        }
        self.check_pictures(seen)?;
        match self.size_limit.filter(|limit| seen.weight() > *limit) {
            Some(limit) => overflow(seen, limit / 4)?,
            None => check_entries(seen)?,
        }
        require(seen.raw.matches(r#""cache_control":"#).count() <= 4, "at most 4 blocks may have cache_control")?;
        match seen.protocol {
            Protocol::Chat => self.check_chat(seen),
            Protocol::Responses => check_responses(seen),
            Protocol::Messages => check_messages(seen),
        }
    }

    fn check_pictures(&self, seen: &Seen) -> Verdict {
        let blind = seen.model() == BLIND_MODEL;
        require(!blind || seen.pictures.is_empty(), "this model does not support image input")?;
        let limit = self.picture_limit.unwrap_or(PICTURES);
        require(seen.pictures.len() <= limit, &format!("Too many images. This model supports up to {limit} images"))?;
        seen.pictures.iter().try_for_each(|picture| picture.flaw().map_or(Ok(()), |flaw| require(false, flaw)))
    }

    fn check_chat(&self, seen: &Seen) -> Verdict {
        for message in messages(&seen.body).iter().filter(|message| message["role"] == "assistant") {
            let calls = list(&message["tool_calls"]);
            require(message["tool_calls"] != json!([]), "tool_calls must not be an empty array")?;
            require(!calls.is_empty() || !message["content"].is_null(), "content or tool_calls must be set")?;
            if self.demands_reasoning && !seen.tool_names().is_empty() {
                let reasoned = calls.iter().any(|call| self.reasoned_calls.contains(&text_of(&call["id"])));
                let replayed = message["reasoning_content"].as_str().is_some_and(|text| !reasoned || !text.is_empty());
                require(replayed, "The `reasoning_content` in the thinking mode must be passed back to the API.")?;
            }
        }
        Ok(())
    }
}

fn overflow(seen: &Seen, tokens: usize) -> Verdict {
    let code = "context_length_exceeded";
    match seen.protocol {
        Protocol::Chat => refuse(400, code, format!("This model's maximum context length is {tokens} tokens.")),
        Protocol::Responses => refuse(400, code, "Your input exceeds the context window of this model."),
        Protocol::Messages => {
            require(false, &format!("prompt is too long: {} tokens > {tokens} maximum", seen.weight() / 4))
        }
    }
}

fn check_entries(seen: &Seen) -> Verdict {
    const UNPAIRED: &str = "each tool call needs exactly one result, right after it and ahead of any text";
    let plain = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let mut awaited = HashSet::new();
    let mut used = HashSet::new();
    let mut answering = false;
    for entry in &seen.entries {
        if let Entry::System(text) | Entry::User(text) | Entry::Assistant(text) | Entry::Result { text, .. } = entry {
            require(!text.trim().is_empty(), "text content must not be empty")?;
        }
        let from_model = matches!(entry, Entry::Assistant(_) | Entry::Call { .. });
        match entry {
            Entry::Result { id, .. } => require(awaited.remove(id), UNPAIRED)?,
            _ => require(awaited.is_empty() || (from_model && answering), UNPAIRED)?,
        }
        if let Entry::Call { id, name, arguments } = entry {
            let fits = if seen.protocol == Protocol::Chat {
                (1..=40).contains(&id.len())
            } else {
                plain(id) && id.len() <= 64
            };
            require(fits && used.insert(id), "a tool call's id is malformed or used twice")?;
            require(plain(name) && name.len() <= 64, "a tool call's name is malformed")?;
            require(
                serde_json::from_str(arguments).is_ok_and(|input: Value| input.is_object()),
                "invalid tool call arguments",
            )?;
            awaited.insert(id);
        }
        answering = from_model;
    }
    require(awaited.is_empty(), UNPAIRED)?;
    require(!answering, "the conversation must not end with an assistant message")
}

fn check_responses(seen: &Seen) -> Verdict {
    require(seen.body["store"] == false, "this account does not store responses")?;
    let items = messages(&seen.body);
    for (at, item) in items.iter().enumerate().filter(|(_, item)| item["type"] == "reasoning") {
        if item["encrypted_content"] != sealed(seen).as_str() {
            return refuse(400, "invalid_encrypted_content", "The encrypted content could not be verified.");
        }
        let followed = items.get(at + 1).is_some_and(|next| next["role"] != "user");
        require(followed && item["summary"].is_array(), "a reasoning item needs its summary and its following item")?;
    }
    Ok(())
}

fn check_messages(seen: &Seen) -> Verdict {
    require(seen.headers.contains_key("anthropic-version"), "anthropic-version: header is required")?;
    require(seen.body["max_tokens"].as_u64().is_some_and(|tokens| tokens > 0), "max_tokens: Field required")?;
    require(seen.body.get("temperature").is_none(), "temperature is not supported by this model")?;
    for (at, tool) in list(&seen.body["tools"]).iter().enumerate() {
        let flaw = schema_flaw(&tool["input_schema"]);
        flaw.map_or(Ok(()), |flaw| require(false, &format!("tools.{at}.custom.input_schema: {flaw}")))?;
    }
    for (at, message) in messages(&seen.body).iter().enumerate() {
        // This fake never writes two thoughts in a row, so something between them has been dropped.
        let has_lost_a_block =
            list(&message["content"]).windows(2).any(|pair| pair.iter().all(|block| block["type"] == "thinking"));
        require(!has_lost_a_block, "`thinking` blocks in the latest assistant message cannot be modified")?;
        require(message["role"] == "user" || (at > 0 && message["role"] == "assistant"), "unexpected role")?;
        require(message["content"] != json!([]), "all messages must have non-empty content")?;
        for block in list(&message["content"]).iter().filter(|block| block["type"] == "thinking") {
            let signed = block["signature"] == signature(seen, at, &text_of(&block["thinking"])).as_str();
            require(signed, "Invalid `signature` in `thinking` block: it is bound to a different conversation")?;
        }
    }
    Ok(())
}

fn schema_flaw(schema: &Value) -> Option<&'static str> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c));
    if schema["items"].is_array() {
        return Some("JSON schema is invalid. It must match JSON Schema draft 2020-12");
    }
    if !properties.clone().all(|(name, _)| is_plain(name)) {
        return Some("Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'");
    }
    properties.map(|(_, inner)| inner).chain(schema.get("items")).find_map(schema_flaw)
}

/// Stands for encrypted reasoning, which only the model that made it can read.
pub(super) fn sealed(seen: &Seen) -> String {
    format!("sealed-for-{}", seen.model())
}

/// Binds thinking to the tools, the system prompt and the first `count` messages, their markers and thinking aside.
pub(super) fn signature(seen: &Seen, count: usize, thinking: &str) -> String {
    let mut hasher = DefaultHasher::new();
    (thinking, seen.system(), seen.body["tools"].to_string()).hash(&mut hasher);
    for block in messages(&seen.body).iter().take(count).flat_map(|message| list(&message["content"])) {
        let fields = block.as_object().filter(|_| block["type"] != "thinking").into_iter().flatten();
        fields
            .filter(|(key, _)| *key != "cache_control")
            .for_each(|(key, value)| (key, value.to_string()).hash(&mut hasher));
    }
    format!("{:x}", hasher.finish())
}
