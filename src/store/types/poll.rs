//! The polls that the bot has sent.

use pinchbot_base::scope::SessionKey;
use pinchbot_common::{Address, MessageId};

/// One of the bot's polls, and where it is shown.
pub struct Poll {
    /// The id that its votes carry.
    pub platform_id: String,
    pub session: SessionKey,
    pub address: Address,
    pub message: MessageId,
    pub question: String,
    pub options: Vec<String>,
}
