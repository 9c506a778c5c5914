//! Notes that an answer in a group asks something back, so that the asker can reply with no mention.

use anyhow::Result;
use pinchbot_common::{SenderKind, Venue, mention, reply};
use pinchbot_model::Message;
use pinchbot_store::Task;

use super::Turn;
use crate::app::Change;

/// For a turn that ends with an answer.
pub(super) async fn note_question(turn: &Turn, change: &mut Change<'_>) -> Result<()> {
    let asker = &turn.lead.envelope.trusted;
    let was_called = matches!(turn.lead.ticket.task, Task::Answer(Some(_)) | Task::Skill { .. });
    let Some(Message::Assistant(answer)) = turn.history.messages().last() else { return Ok(()) };
    if was_called
        && asker.venue != Venue::Direct
        && asker.sender.kind == SenderKind::Person
        && mention::asks_a_question(&reply::parse(&answer.text).text)
    {
        change.db.note_question(&turn.session, &asker.sender.id).await?;
    }
    Ok(())
}
