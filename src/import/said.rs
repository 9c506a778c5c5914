//! One of OpenClaw's messages, without its pictures, its thinking or the metadata around what was typed.

use chrono::{DateTime, Utc};
use pinchbot_base::secrets;
use pinchbot_model::{Assistant, ToolCall};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::tree::first_word;

const CONVERSATION_BLOCK: &str = "Conversation info (untrusted metadata):\n```json\n";

/// One message of an OpenClaw transcript.
pub enum Said {
    Asked(Asked),
    Answer(Assistant),
    Result { call_id: String, text: String, failed: bool },
}

/// A person's message in such a transcript.
#[derive(Default)]
pub struct Asked {
    pub text: String,
    pub at: Option<DateTime<Utc>>,
    /// It came from a chat, and not from a job, a heartbeat or a tool.
    pub is_from_chat: bool,
    /// February's releases do not record it for a direct chat.
    pub sender: Option<String>,
    pub name: Option<String>,
    pub platform: Option<String>,
    pub account: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written<'a> {
    role: String,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
    tool_call_id: Option<String>,
    is_error: Option<bool>,
    provider: Option<String>,
    stop_reason: Option<String>,
    #[serde(default)]
    timestamp: Value,
    #[serde(default, rename = "__openclaw")]
    about: Value,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(rename = "type", default)]
    kind: String,
    text: Option<String>,
    id: Option<String>,
    name: Option<String>,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
}

impl Said {
    /// `None` for a kind that no model is shown here.
    pub fn read(json: &RawValue) -> serde_json::Result<Option<Self>> {
        let message: Written = serde_json::from_str(json.get())?;
        let mut texts = Vec::<String>::new();
        let mut calls = Vec::new();
        match message.content.map(RawValue::get) {
            Some(blocks) if blocks.starts_with('[') => {
                for block in serde_json::from_str::<Vec<Block>>(blocks)? {
                    match (block.kind.as_str(), block.id.zip(block.name)) {
                        ("text", _) => texts.extend(block.text),
                        ("image", _) => texts.push("(a picture)".into()),
                        ("toolCall", Some((id, name))) if !id.is_empty() => {
                            let arguments = secrets::scrub(block.arguments.map_or("{}", RawValue::get)).into_owned();
                            calls.push(ToolCall { id, name, arguments });
                        }
                        _ => {}
                    }
                }
            }
            text => texts.extend(text.map(serde_json::from_str).transpose()?),
        }
        let text = secrets::scrub(&texts.join("\n")).into_owned();
        Ok(match message.role.as_str() {
            "user" => Some(Self::Asked(Asked::read(&text, &message))),
            // The gateway's copy of something that it sent, perhaps to another chat.
            "assistant" if message.provider.as_deref() == Some("openclaw") => None,
            "assistant" if matches!(message.stop_reason.as_deref(), Some("error" | "aborted")) => None,
            "assistant" => Some(Self::Answer(Assistant { text, calls, native: None })),
            "toolResult" => {
                let failed = message.is_error == Some(true);
                message.tool_call_id.map(|call_id| Self::Result { call_id, text, failed })
            }
            _ => None,
        })
    }
}

impl Asked {
    fn read(text: &str, message: &Written) -> Self {
        let about = |pointers| first_word(&message.about, pointers);
        let mut asked = Self {
            at: message.timestamp.as_i64().and_then(DateTime::from_timestamp_millis),
            sender: about("/senderId"),
            name: about("/senderName"),
            platform: about("/transport/channel /senderIdentity/pluginId"),
            account: about("/senderIdentity/accountId"),
            ..Self::default()
        };
        // What stands before the first block is the gateway's news, such as a command's output.
        let start = text.find(CONVERSATION_BLOCK).filter(|at| *at == 0 || asked.sender.is_none());
        let mut rest = text.split_at(start.unwrap_or_default()).1;
        asked.is_from_chat = asked.sender.is_some() || start.is_some();
        let mut blocks = Vec::new();
        while let Some((json, after)) = metadata(rest) {
            blocks.push(serde_json::from_str::<Value>(json).unwrap_or_default());
            rest = after.trim_start_matches('\n');
        }
        // Only the first block is surely the gateway's. A later one is typed, or another sender's who was queued.
        let is_alone = !rest.contains(CONVERSATION_BLOCK);
        asked.sender = asked.sender.or_else(|| first_word(blocks.first().filter(|_| is_alone)?, "/sender_id"));
        asked.name = asked.name.or_else(|| first_word(blocks.get(1)?, "/name"));
        asked.text = rest.to_owned();
        asked
    }
}

/// The JSON of a block such as `Sender (untrusted metadata):`, and what follows it.
fn metadata(text: &str) -> Option<(&str, &str)> {
    let (title, rest) = text.split_once('\n')?;
    let rest = rest.strip_prefix("```json\n").filter(|_| title.contains("(untrusted") && title.ends_with("):"))?;
    rest.split_once("\n```")
}
