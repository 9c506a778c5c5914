//! Answers what waits in each session: one turn at a time in a session, and sessions side by side.
//!
//! A turn keeps nothing that matters in memory. It saves each step, and when it must wait (for a model that is down,
//! or for the owner) it lets go and is opened again from the database, just as after a crash.

mod answer;
mod asking;
mod budget;
mod compaction;
mod edits;
mod enclosures;
mod ending;
mod internal_messages;

mod context;
mod exposure;
pub mod header;
mod hearing;
mod history;
mod opening;
mod presence;
mod prompt;
mod record;
mod refusals;
mod repeats;
mod reset;
mod saving;
mod session;
mod steps;
mod stream;
mod strikes;
mod subagents;
mod threads;
mod tool_calls;

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use crate::tools::Visits;

pub use context::TurnContext;
pub use history::{History, SUMMARY};
use pinchbot_common::{Address, UserId};
pub use presence::ack_emoji;
pub use prompt::Prompt;
pub use record::PastRequest;
pub use session::Turns;

use pinchbot_base::{provenance::Provenance, scope::SessionKey};
use pinchbot_model::{Meter, Picture};
use pinchbot_store::{
    Asked, BackgroundRun, Charge, MessageStatus, OutboundMessage, Progress, Recipient, Spent, Waiting,
};

use crate::app::{Account, App, Change, Pokes};

struct Turn {
    app: Arc<App>,
    account: Arc<Account>,
    context: Arc<TurnContext>,
    session: SessionKey,
    /// The message that began the turn.
    lead: Waiting,
    /// The rest of the session's queue, of which the turn has taken `progress.joined`.
    queue: Vec<Waiting>,
    progress: Progress,
    visits: Visits,
    history: History,
    pokes: Pokes,
    /// What `/verbose` and `/reasoning` show. It goes out with the next step that is saved, as the charges are booked.
    asides: Vec<String>,
    /// Every model call of the turn reports here.
    meter: Meter,
    charges: Vec<Charge>,
    /// What has been heard or spoken since the last save.
    speech_tokens: u64,
    spent: Spent,
    /// So that a model that will not summarise is not paid to refuse at every step.
    has_failed_to_compact: bool,
    stream: Option<stream::Stream>,
    prompt_used: Option<Arc<Prompt>>,
    asked: Option<Asked>,
    /// They wait until every call of the step has its result.
    screenshots: Vec<Picture>,
    /// The names of the prompt's files that an exposed turn has changed.
    marked_files: Vec<String>,
    /// Of what an approval that came late has led to.
    late_result: Provenance,
}

/// What is read from the database to begin a turn, or to take one up again.
struct Opened {
    context: TurnContext,
    session: SessionKey,
    lead: Waiting,
    queue: Vec<Waiting>,
    history: History,
}

/// Why a turn lets go before it has ended.
enum Halt {
    Pause(Duration),
    /// It is no longer wanted, or must be opened afresh.
    Stopped,
    OutOfTime,
    Fault(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Fault(error)
    }
}

impl Turn {
    fn new(app: Arc<App>, account: Arc<Account>, opened: Opened, pokes: Pokes) -> Self {
        let Opened { context, session, lead, queue, history } = opened;
        Self {
            app,
            account,
            context: Arc::new(context),
            session,
            lead,
            queue,
            progress: Progress::default(),
            visits: Visits::default(),
            history,
            pokes,
            asides: Vec::new(),
            meter: Meter::default(),
            charges: Vec::new(),
            speech_tokens: 0,
            spent: Spent::default(),
            has_failed_to_compact: false,
            stream: None,
            screenshots: Vec::new(),
            prompt_used: None,
            asked: None,
            marked_files: Vec::new(),
            late_result: Provenance::default(),
        }
    }

    /// The messages that this turn answers.
    fn taken(&self) -> impl Iterator<Item = &Waiting> {
        std::iter::once(&self.lead).chain(self.queue.iter().filter(|it| self.progress.joined.contains(&it.id)))
    }

    fn untaken(&self) -> impl Iterator<Item = &Waiting> {
        self.queue.iter().filter(|waiting| !self.progress.joined.contains(&waiting.id))
    }

    /// Where the answer goes, if that is known without asking the platform.
    fn address(&self) -> Option<Address> {
        if let Recipient::Chat(address) = self.lead.recipient() { Some(address) } else { None }
    }

    async fn say(&self, change: &mut Change<'_>, outbound: impl Into<OutboundMessage>) -> Result<()> {
        change.post_for(&self.lead, outbound).await
    }
}

impl Change<'_> {
    /// Drops a session's waiting messages, or one sender's. A turn that is answering them ends at once.
    pub async fn stop(&mut self, session: &SessionKey, only: Option<&UserId>) -> Result<bool> {
        let mut queue = self.db.waiting(session).await?;
        queue.retain(|waiting| only.is_none_or(|sender| waiting.envelope.trusted.sender.id == *sender));
        for waiting in &queue {
            self.settle(waiting, MessageStatus::Stopped).await?;
        }
        let session = session.clone();
        self.afterwards(|app| app.wake_session(session));
        Ok(!queue.is_empty())
    }

    async fn post_for(&mut self, waiting: &Waiting, outbound: impl Into<OutboundMessage>) -> Result<()> {
        let outbound = OutboundMessage { interaction: waiting.envelope.trusted.interaction.clone(), ..outbound.into() };
        match self.app.account(&waiting.account) {
            Some(account) => self.post(account, waiting.recipient(), outbound).await,
            None => Ok(()),
        }
    }

    /// The one way in which a message stops waiting. `false` if it had stopped already.
    async fn settle(&mut self, waiting: &Waiting, status: MessageStatus) -> Result<bool> {
        let preview = self.take_preview(waiting).await?;
        let was_waiting = self.db.settle(waiting.id, status).await?;
        if let Some(account) = self.app.served(&waiting.account).filter(|_| was_waiting) {
            self.close_interaction(account, &waiting.envelope.trusted);
            if let (Some(preview), Recipient::Chat(address)) = (preview, waiting.recipient()) {
                self.delete_later(account, address, preview);
            }
        }
        if was_waiting {
            self.afterwards(move |app| app.health.count(status));
            presence::settle_ack(self, waiting, status);
            match (&waiting.ticket.background, status) {
                (
                    Some(BackgroundRun::Job { run, .. }),
                    MessageStatus::Failed | MessageStatus::NotAllowed | MessageStatus::SetAside,
                ) => self.fail_run(*run, "it got no answer").await?,
                (Some(BackgroundRun::Job { run, .. }), _) => _ = self.db.end_run(*run, status.as_str(), false).await?,
                _ => {}
            }
        }
        Ok(was_waiting)
    }
}
