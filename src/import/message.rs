//! One of OpenClaw's messages, without its pictures, its thinking or the metadata around what was typed.

use chrono::{DateTime, Utc};
use pinchbot_base::secrets;
use pinchbot_model::{Assistant, ToolCall};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::tree::{first_text_of, items};

const PICTURE: &str = "(a picture)";
const CONVERSATION_BLOCK: &str = "Conversation info (untrusted metadata):\n```json\n";

/// One message of an OpenClaw transcript.
pub enum SourceMessage {
    User(UserMessage),
    Assistant(Assistant),
    ToolResult { call_id: String, text: String, failed: bool },
}

/// A person's message in such a transcript.
#[derive(Default)]
pub struct UserMessage {
    pub text: String,
    pub at: Option<DateTime<Utc>>,
    /// It came from a chat, and not from a job, a heartbeat or a tool.
    pub is_from_chat: bool,
    /// The sender's id. OpenClaw's releases of February 2026 do not record it for a direct chat.
    pub sender: Option<String>,
    pub name: Option<String>,
    pub platform: Option<String>,
    pub account: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawMessage<'a> {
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

impl SourceMessage {
    /// Returns `None` for a kind of message that Pinchbot never shows to a model.
    pub fn read(json: &RawValue) -> serde_json::Result<Option<Self>> {
        let message: RawMessage = serde_json::from_str(json.get())?;
        let mut texts = Vec::<String>::new();
        let mut calls = Vec::new();
        match message.content.map(RawValue::get) {
            Some(blocks) if blocks.starts_with('[') => {
                for block in serde_json::from_str::<Vec<Block>>(blocks)? {
                    match (block.kind.as_str(), block.id.zip(block.name)) {
                        ("text", _) => texts.extend(block.text),
                        ("image", _) => texts.push(PICTURE.into()),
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
            "user" => Some(Self::User(UserMessage::read(&text, &message))),
            // This is OpenClaw's record of something that it sent, perhaps to another chat.
            "assistant" if message.provider.as_deref() == Some("openclaw") => None,
            "assistant" if matches!(message.stop_reason.as_deref(), Some("error" | "aborted")) => None,
            "assistant" => Some(Self::Assistant(Assistant { text, calls, native: None })),
            "toolResult" => {
                let failed = message.is_error == Some(true);
                message.tool_call_id.map(|call_id| Self::ToolResult { call_id, text, failed })
            }
            _ => None,
        })
    }
}

impl UserMessage {
    fn read(text: &str, message: &RawMessage) -> Self {
        let about = |pointers| first_text_of(&message.about, pointers);
        let mut user_message = Self {
            at: message.timestamp.as_i64().and_then(DateTime::from_timestamp_millis),
            sender: about("/senderId"),
            name: about("/senderName"),
            platform: about("/transport/channel /senderIdentity/pluginId"),
            account: about("/senderIdentity/accountId"),
            ..Self::default()
        };
        // Text before the first block was added by OpenClaw, such as a command's output, and is dropped.
        let start = text.find(CONVERSATION_BLOCK).filter(|at| *at == 0 || user_message.sender.is_none());
        let mut rest = text.split_at(start.unwrap_or_default()).1;
        user_message.is_from_chat = user_message.sender.is_some() || start.is_some();
        let mut blocks = Vec::new();
        while let Some((json, after)) = metadata(rest) {
            blocks.push(serde_json::from_str::<Value>(json).unwrap_or_default());
            rest = after.trim_start_matches('\n');
        }
        // Only the first block is sure to be OpenClaw's. A later one was typed, or belongs to another sender's queued
        // message.
        let is_alone = !rest.contains(CONVERSATION_BLOCK);
        user_message.sender =
            user_message.sender.or_else(|| first_text_of(blocks.first().filter(|_| is_alone)?, "/sender_id"));
        user_message.name = user_message.name.or_else(|| first_text_of(blocks.get(1)?, "/name"));
        let mut lines = vec![rest];
        for note in items(&message.about["media"]).iter().map(note_on_file) {
            if !rest.contains(note) {
                lines.push(note);
            }
        }
        lines.retain(|line| !line.is_empty());
        user_message.text = lines.join("\n");
        user_message
    }
}

/// Newer releases keep a message's files beside its text.
fn note_on_file(file: &Value) -> &'static str {
    let kind = first_text_of(file, "/kind /contentType").unwrap_or_default();
    match kind.split('/').next() {
        Some("image" | "sticker") => PICTURE,
        Some("audio") => "(a recording)",
        Some("video") => "(a video)",
        _ => "(a file)",
    }
}

/// The JSON of a block such as `Sender (untrusted metadata):`, and what follows it.
fn metadata(text: &str) -> Option<(&str, &str)> {
    let (title, rest) = text.split_once('\n')?;
    let rest = rest.strip_prefix("```json\n").filter(|_| title.contains("(untrusted") && title.ends_with("):"))?;
    rest.split_once("\n```")
}
