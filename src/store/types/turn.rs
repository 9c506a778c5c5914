//! What a turn leaves on record.

use pinchbot_base::scope::SessionKey;
use pinchbot_model::{Message, Thinking, Wire};
use serde::{Deserialize, Serialize};

/// What a turn last asked its model, and what it sent.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TurnRecord {
    /// `None` if it asked no model.
    pub asked: Option<Asked>,
    /// The outbox rows of its answer.
    pub parts: Vec<i64>,
    /// What it said in place of an answer.
    pub notice: Option<String>,
}

/// A turn's last request. The prompt and the history are stored anyway, so it only points at them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Asked {
    /// Under which its prompt is kept.
    pub chat: SessionKey,
    pub model: String,
    pub thinking: Option<Thinking>,
    pub show_reasoning: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub long_cache: bool,
    /// The positions in the history of its first message, and of the one after the last.
    pub shown: (i64, i64),
    /// What followed those, and was taken out of the history because the provider refused it.
    pub withdrawn: Vec<Message>,
    /// The tokens that the messages were fitted into, and the index of the turn's own first one.
    pub fitted: (usize, usize),
    pub wire: Wire,
    /// For the owner alone.
    pub failure: Option<String>,
}

/// A turn that has ended, as the reports read it.
pub struct PastTurn {
    pub session: SessionKey,
    pub record: TurnRecord,
    pub prompt: Option<i64>,
    pub ended_at: i64,
}
