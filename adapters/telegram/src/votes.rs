//! Reads a vote in one of the bot's polls. Telegram does not say in which chat the poll is.

use pinchbot_common::{Choice, Event, Sender, SenderKind, Untrusted, UserId, Vote};

use crate::wire::{Me, PollAnswer};

pub(crate) fn event(answer: PollAnswer, me: &Me) -> Option<Event> {
    let (id, kind, name) = match (answer.voter_chat, answer.user) {
        (Some(chat), _) => (chat.id, SenderKind::Anonymous, chat.title.0.unwrap_or_default()),
        (None, Some(user)) => (user.id, SenderKind::Person, user.into_name()),
        (None, None) => return None,
    };
    Some(Event::Vote(Box::new(Vote {
        bot: UserId::new(me.id),
        poll: answer.poll_id,
        place: None,
        voter: Sender { id: UserId::new(id), kind, roles: Vec::new(), locale: None },
        voter_name: Untrusted::new(name),
        choice: Choice::Only(answer.option_ids),
    })))
}
