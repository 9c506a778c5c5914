//! Tells the model where it is: a thread's title and opening message, and the channel's topic.

use pinchbot_base::scope::Scope;
use pinchbot_common::MessageId;
use pinchbot_model::Message;

use super::{Halt, Turn};
use crate::{header, record};

/// Empty while the history has them as they now are.
pub(super) async fn unless_known(turn: &Turn) -> Result<Vec<String>, Halt> {
    if turn.context.scope == Scope::Private || turn.lead.is_internal() {
        return Ok(Vec::new());
    }
    let texts = || {
        turn.history.messages().iter().filter_map(|it| if let Message::User { text } = it { Some(text) } else { None })
    };
    let is_new = |about: &String| !texts().any(|text| text.split('\n').any(|line| line == about));
    let Some(about) = header::about_chat(&turn.lead.envelope.content).filter(is_new) else { return Ok(Vec::new()) };

    let is_shown = |id: &MessageId| {
        turn.taken().any(|it| it.envelope.trusted.message == *id) || texts().any(|text| header::has_message(text, id))
    };
    let opening = record::thread_opening(&turn.app.store.read(), &turn.lead.origin(&turn.session)).await?;
    let opening = opening.filter(|opening| !opening.message.as_ref().is_some_and(is_shown));
    let context = header::HeaderContext::of(&turn.context, false);
    Ok([about].into_iter().chain(opening.map(|opening| header::thread_opening(&context, &opening))).collect())
}
