//! A person's message, as the record keeps it.

use pinchbot_base::{provenance::Source, scope::SessionKey, text};
use pinchbot_common::{Content, Envelope, Form};
use pinchbot_store::{RecordedMessage, Task};

use super::words;

const MAX_NAME_LENGTH: usize = 64;

/// `false` for a command that says nothing, such as a bare `/new`.
pub fn is_a_message(task: &Task) -> bool {
    matches!(task, Task::Answer(_) | Task::Skill { .. } | Task::Reset { then_answer: true })
}

/// For a message whose sender is let in. `None` if the chat did not show it as a message of its own.
pub fn heard(account: &str, session: &SessionKey, Envelope { trusted, content }: &Envelope) -> Option<RecordedMessage> {
    let is_hidden = trusted.interaction.as_ref().is_some_and(|it| it.is_private || it.is_call);
    if is_hidden || !matches!(trusted.form, Form::Message | Form::Edit) {
        return None;
    }
    let text = Some(words::of_content(content)).filter(|text| !text.is_empty())?;
    Some(RecordedMessage {
        account: account.to_owned(),
        address: Some(trusted.address.clone()),
        message: trusted.is_in_chat().then(|| trusted.message.clone()),
        author: trusted.sender.id.clone(),
        author_name: text::clip(content.sender_name.as_typed(), MAX_NAME_LENGTH).into_owned(),
        ..RecordedMessage::new(session, trusted.sent_at, source_of(session, content), text)
    })
}

/// In the owner's chat, someone else wrote a forward or a quotation, and chose a file's name.
pub(super) fn source_of(session: &SessionKey, content: &Content) -> Source {
    let is_the_owners = session.is_private()
        && content.forwarded_from.is_none()
        && content.external_quote.is_none()
        && content.attachments.iter().all(|it| it.name.is_none());
    if is_the_owners { Source::Trusted } else { Source::Outside }
}
