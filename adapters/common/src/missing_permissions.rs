//! Lets any part of an adapter report a permission that the bot lacks, even where the call's failure goes unseen.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::{ChatId, Inbox};

/// The way to the inbox, for as long as the adapter listens.
#[derive(Default)]
pub struct MissingPermissions(Mutex<Option<Weak<dyn Inbox>>>);

impl MissingPermissions {
    pub fn report_to(&self, inbox: &Arc<dyn Inbox>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(Arc::downgrade(inbox));
    }

    /// `advice` names the switch.
    pub fn report(&self, chat: &ChatId, advice: &str) {
        let inbox = self.0.lock().unwrap_or_else(PoisonError::into_inner).as_ref().and_then(Weak::upgrade);
        if let Some(inbox) = inbox {
            inbox.lacks_permission(chat, advice);
        }
    }
}
