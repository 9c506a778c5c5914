//! Answers what waits in each session: one turn at a time in a session, and sessions side by side.
//!
//! A turn keeps nothing that matters in memory. It saves each step. When it must wait, for a model that is down or for
//! the owner, it stops, and is later opened again from the database just as after a crash.
//!
//! `worker` opens a turn and `run` runs it: `input` puts its messages into the history, the agent loop alternates
//! `model` and `tool_calls`, and `answer` and `ending` queue what it has to say.

mod allowance;
mod answer;
mod ask_owner;
mod attachments;
mod background;
mod begin;
mod budget;
mod call_ending;
mod catch_up;
mod citations;
mod compact_command;
mod compaction;
mod corrections;
mod crashes;
mod ending;
mod exposure;
mod file_changes;
mod forget_sender;
mod input;
mod internal_messages;
mod interrupt;
mod job_input;
mod look;
mod look_pace;
mod model;
mod model_failure;
mod over_budget;
mod owner_decision;
mod pause;
mod pieces;
mod questions;
mod queue;
mod record;
mod refusals;
mod request;
mod reset;
mod run;
mod saving;
mod silence;
mod skill_command;
mod slots;
mod speech;
mod spending;
mod stream;
mod stretch_summary;
mod summary_time;
mod surroundings;
mod task_approval;
mod threads;
mod tool_calls;
mod tool_results;
mod upkeep;
mod worker;
mod written_calls;

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use pinchbot_base::{provenance::Provenance, scope::SessionKey};
use pinchbot_common::{Address, ChatId};
use pinchbot_model::Message;
use pinchbot_store::{
    Asked, BackgroundRun, Cause, InternalMessage, OutboundMessage, Progress, Recipient, Task, Verbosity, Waiting,
};
use tokio::sync::{Mutex, OnceCell};

use self::{slots::ModelSlots, spending::Spending, stream::Stream};
use crate::{
    account::Account,
    app::{App, Change},
    context::TurnContext,
    history::History,
    prompt::Prompt,
    queues::Pokes,
    sessions,
    tools::{Toolset, Visits},
};

pub use self::{record::PastRequest, reset::reset_session, worker::Turns};

/// One turn while it runs: whom it answers, and what it has done since it was last saved.
struct Turn {
    app: Arc<App>,
    account: Arc<Account>,
    context: Arc<TurnContext>,
    tools: Arc<Toolset>,
    slots: Arc<ModelSlots>,
    session: SessionKey,
    /// The message that began the turn.
    lead: Waiting,
    /// The rest of the session's queue, of which the turn has taken `progress.joined`.
    queue: Vec<Waiting>,
    pokes: Pokes,
    progress: Progress,
    history: History,
    visits: Visits,
    /// The channels that everyone can read, if a call of this step has asked.
    public_chats: OnceCell<Vec<ChatId>>,
    spending: Spending,
    /// What `/verbose` and `/reasoning` show. It goes out with the next step that is saved.
    asides: Vec<String>,
    /// The preview of the answer, where streaming is on.
    stream: Option<Stream>,
    prompt_used: Option<Arc<Prompt>>,
    wants_long_cache: bool,
    /// The last request to the model, for the record.
    asked: Option<Asked>,
    /// How many pictures the calls of this step have read.
    pictures_read: Mutex<usize>,
    /// The names of the prompt's files that an exposed turn has changed.
    marked_files: Vec<String>,
    /// The provenance of the result of an action that was approved after its own turn had ended.
    late_result: Provenance,
}

/// What is read from the database to begin a turn, or to take one up again.
struct Opened {
    account: Arc<Account>,
    context: TurnContext,
    tools: Toolset,
    session: SessionKey,
    lead: Waiting,
    queue: Vec<Waiting>,
    history: History,
}

/// Why a turn stops running before it has ended.
enum Halt {
    /// It is opened again after this long, or when its session is woken.
    Pause(Duration),
    /// It is no longer wanted, or must be opened afresh.
    Stopped,
    /// It is a subagent's, whose deadline has passed.
    OutOfTime,
    Fault(anyhow::Error),
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Fault(error)
    }
}

impl Turn {
    fn new(app: Arc<App>, slots: Arc<ModelSlots>, opened: Opened, pokes: Pokes) -> Self {
        let Opened { account, context, tools, session, lead, queue, history } = opened;
        Self {
            wants_long_cache: request::recurs_within_the_hour(&lead, &context, &history),
            app,
            account,
            context: Arc::new(context),
            tools: Arc::new(tools),
            slots,
            session,
            lead,
            queue,
            pokes,
            progress: Progress::default(),
            history,
            visits: Visits::default(),
            public_chats: OnceCell::new(),
            spending: Spending::default(),
            asides: Vec::new(),
            stream: None,
            prompt_used: None,
            asked: None,
            pictures_read: Mutex::default(),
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

    fn last_taken(&self) -> &Waiting {
        self.taken().last().unwrap_or(&self.lead)
    }

    /// None of its messages addressed the bot, so the chat sees nothing of it but what the model chooses to say.
    fn is_unasked(&self) -> bool {
        self.taken().all(|waiting| waiting.ticket.is_unaddressed)
    }

    fn is_a_look(&self) -> bool {
        self.lead.ticket.task == Task::Internal(InternalMessage::Look)
    }

    /// The chat gets only what the model sends with the `message` tool, and not its last words.
    fn is_lurking(&self) -> bool {
        self.context.agent.lurks && self.is_a_look() && self.is_unasked()
    }

    fn is_heartbeat(&self) -> bool {
        matches!(self.lead.ticket.background, Some(BackgroundRun::Heartbeat(_)))
    }

    fn is_exposed(&self) -> bool {
        self.history.is_exposed() || self.taken().any(|waiting| waiting.ticket.is_exposed)
    }

    fn shows_reasoning(&self) -> bool {
        self.context.preferences.reasoning.unwrap_or_default() != Verbosity::Off
    }

    fn has_pictures(&self) -> bool {
        self.history.since(self.progress.start).iter().any(|it| matches!(it, Message::Picture(_)))
    }

    fn cause(&self) -> Cause {
        match self.lead.ticket.background {
            None => Cause::Chat,
            Some(BackgroundRun::Boot) => Cause::Boot,
            Some(BackgroundRun::Heartbeat(_)) => Cause::Heartbeat,
            Some(BackgroundRun::Job { .. }) => Cause::Job,
            Some(BackgroundRun::Subagent(_)) => Cause::Subagent,
            Some(BackgroundRun::Upkeep) => Cause::Upkeep,
            Some(BackgroundRun::Webhook { .. }) => Cause::Webhook,
        }
    }

    async fn say(&self, change: &mut Change<'_>, outbound: impl Into<OutboundMessage>) -> Result<()> {
        sessions::post_for(change, &self.lead, outbound).await
    }
}
