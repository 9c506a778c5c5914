//! What the web console keeps.

use chrono::{DateTime, Utc};
use pinchbot_common::{Body, Button, FileKind, MessageId};
use serde::{Deserialize, Serialize};

/// One entry in the console's chat.
#[derive(Debug, Serialize, Deserialize)]
pub struct Line {
    pub message: MessageId,
    pub at: DateTime<Utc>,
    pub said: LineContent,
    pub buttons: Vec<Vec<Button>>,
    pub reaction: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub uploads: Vec<Upload>,
}

/// A file that the owner has attached.
#[derive(Debug, Serialize, Deserialize)]
pub struct Upload {
    /// It names the file on disk.
    pub id: u64,
    pub name: String,
    pub kind: FileKind,
}

/// What such an entry holds.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LineContent {
    /// By the owner.
    Typed(String),
    Sent(Body),
    /// By its title.
    Canvas(String),
}

impl Line {
    pub fn new(message: MessageId, said: LineContent) -> Self {
        Self { message, at: Utc::now(), said, buttons: Vec::new(), reaction: None, uploads: Vec::new() }
    }
}

/// The two secrets in the link to the console.
pub struct ConsoleKey {
    /// The first part of every path.
    pub path_prefix: String,
    pub token: String,
}
