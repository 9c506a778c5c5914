//! Who may call the bot from anywhere: the owner, and the people whom they have let in by id.

use pinchbot_common::Trusted;

use super::{Gate, access::Access};

impl Gate<'_> {
    /// For anyone but an owner. That direct chats are open to all is not enough.
    pub(super) fn call_access(&self, message: &Trusted, is_paired: bool) -> Access {
        let is_listed = self.account.channel.allow_from.0.iter().any(|id| id.value == message.sender.id.as_str());
        match self.direct_access(message, is_paired) {
            Access::Allowed if is_paired || is_listed => Access::Allowed,
            _ => Access::Refused("only the owner and paired people may call from anywhere"),
        }
    }
}
