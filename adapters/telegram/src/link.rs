//! Makes the address at which a member can open a message.

use pinchbot_common::{Address, MessageId};
use url::Url;

use crate::ids::{self, SUPERGROUP_BASE};

/// Only the messages of a supergroup have one.
pub(crate) fn to_message(address: &Address, message: &MessageId) -> Option<Url> {
    let chat = SUPERGROUP_BASE.checked_sub(ids::chat(&address.chat).ok()?.0).filter(|id| *id > 0)?;
    let topic = ids::topic(address).map(|topic| format!("{}/", topic.0.0)).unwrap_or_default();
    format!("https://t.me/c/{chat}/{topic}{}", ids::message(message).ok()?.0).parse().ok()
}

#[cfg(test)]
mod tests {
    use pinchbot_common::{ChatId, ThreadId};

    use super::*;

    #[test]
    fn only_a_supergroups_message_has_a_link() {
        let cases = [
            ("-1001234567890", None, Some("https://t.me/c/1234567890/55")),
            ("-1001234567890", Some("7"), Some("https://t.me/c/1234567890/7/55")),
            ("-1001234567890", Some("1"), Some("https://t.me/c/1234567890/55")),
            ("-1001234", None, None),
            ("1234", None, None),
        ];
        for (chat, topic, expected) in cases {
            let address = Address { chat: ChatId::new(chat), thread: topic.map(ThreadId::new) };
            assert_eq!(to_message(&address, &MessageId::new(55)).as_ref().map(Url::as_str), expected);
        }
    }
}
