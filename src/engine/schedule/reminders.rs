//! Sends a job's text: to the chat that set it, or privately to the person who did.

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_common::{UserId, markdown::reveal_links};
use pinchbot_store::{Notify, Origin, OutboundMessage, Recipient};

use crate::{account::Account, app::Change, names, outbox, record, sessions};

/// One run of a job that has a text.
pub(super) struct Reminder<'a> {
    pub run: i64,
    pub text: &'a str,
    /// The notice that it is late, if it is.
    pub late: Option<String>,
}

impl Reminder<'_> {
    /// The notice comes first, since a code block that the text leaves open would swallow it.
    fn outbound(&self, text: &str) -> OutboundMessage {
        let markdown = self.late.as_ref().map_or_else(|| text.to_owned(), |late| format!("{late}\n\n{text}"));
        OutboundMessage { run: Some(self.run), ..markdown.into() }
    }

    fn with_links_shown(&self) -> OutboundMessage {
        self.outbound(&reveal_links(self.text, |_| false))
    }
}

pub(super) async fn send(
    change: &mut Change<'_>,
    account: &Account,
    origin: &Origin,
    notify: &Notify,
    reminder: Reminder<'_>,
) -> Result<()> {
    if let Some(person) = notify.private_recipient() {
        return send_privately(change, account, origin, person, &reminder).await;
    }
    let is_exposed = origin.is_exposed && origin.scope == Scope::Private;
    let outbound = if is_exposed { reminder.with_links_shown() } else { reminder.outbound(reminder.text) };
    let recording = Some(record::recording_in(origin));
    let ping = notify.ping().cloned();
    outbox::post(change, account, origin.recipient(), OutboundMessage { ping, recording, ..outbound }).await?;
    sessions::note_sent_unasked(change, origin, reminder.text).await
}

/// A room's turn wrote it, and the room does not see it. So it enters the record and the history of neither chat.
async fn send_privately(
    change: &mut Change<'_>,
    account: &Account,
    origin: &Origin,
    person: &UserId,
    reminder: &Reminder<'_>,
) -> Result<()> {
    let grants = change.db.grants().await?;
    let agents = &change.app.agents;
    // An owner may quote it, which must count as outside text.
    for agent in agents.iter().filter(|agent| agent.owners(account, &grants).contains(person)) {
        change.db.note_exposure(&Scope::Private.first_session(&agent.id)).await?;
    }
    let recipient = Recipient::Person(person.clone());
    let language = change.app.recipients_language(&change.db, account, &recipient).await?;
    let room = language.name(&names::of_address(&change.db, &account.name, &origin.message.address).await?);
    let mut outbound = reminder.with_links_shown();
    outbound.markdown = format!("{}\n\n{}", language.reminder_from(&room), outbound.markdown);
    outbox::post(change, account, recipient, outbound).await
}
