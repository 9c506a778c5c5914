//! Turns that no one wrote a message for: what they are told, and what becomes of their answer. Each goes through the
//! inbox like any other, and so survives a restart.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_base::{
    scope::{Scope, SessionKey},
    secrets,
    text::{self, Limit, fingerprint},
};
use pinchbot_common::{Content, Envelope, MessageId, Trusted, Untrusted};
use pinchbot_store::{
    Arrival, BackgroundRun, Cause, InternalMessage, MessageKind, MessageStatus, Origin, OutboundMessage, Subagent,
    Task, Ticket, Waiting,
};

use super::{Turn, header, reset::transcript};
use crate::app::Change;

const DEFAULT_BEAT: &str = "Follow HEARTBEAT.md, if there is one, and take up no old task.";
const MESSAGES_A_BEAT_SEES: usize = 6;

impl Turn {
    pub(super) async fn internal_message_text(&self, waiting: &Waiting, internal: &InternalMessage) -> Result<String> {
        let title = match (internal, &waiting.ticket.background) {
            (InternalMessage::Begin, Some(BackgroundRun::Beat(watched))) => return self.beat_message(watched).await,
            (InternalMessage::Begin, Some(BackgroundRun::Boot)) => {
                "Pinchbot has started. Work through BOOT.md, below. Your answer goes to \
                your owner, so write NO_REPLY unless there is something to tell"
                    .into()
            }
            (InternalMessage::Begin, Some(BackgroundRun::Job { .. })) => {
                "a job that was set earlier is due. Do it now. Your answer goes to \
                the chat, unless it is NO_REPLY"
                    .into()
            }
            (InternalMessage::Begin, _) => "your task".into(),
            (InternalMessage::Report(label), _) => format!(
                "your subagent {} has ended. No one else has seen this; pass on what matters in your own voice",
                header::quoted(&Untrusted::new(label), 64),
            ),
            (InternalMessage::Approved(_), _) => {
                "your owner has now approved this, which you had asked for. Here is how it went".into()
            }
            (InternalMessage::CommandEnded, _) => {
                "a background command has ended. Say so only if it matters, else write NO_REPLY".into()
            }
            (InternalMessage::Relay, Some(_)) => "a change to your task".into(),
            (InternalMessage::Relay, None) => "from another of your conversations. No one here has seen it".to_owned(),
        };
        let text = waiting.envelope.content.text.as_typed();
        let cut = text::head_and_tail(text, Limit::Bytes(self.context.tool_output_bytes));
        Ok(header::titled(&format!("{}: {title}", self.clock()), cut.as_deref().unwrap_or(text)))
    }

    /// The same size however long the chat is, and however many beats have gone before.
    async fn beat_message(&self, watched: &SessionKey) -> Result<String> {
        let db = self.app.store.read().await;
        let positions = db.session(watched).await?.positions;
        let latest = db.latest_history(watched, positions.history_from, 4 * MESSAGES_A_BEAT_SEES as i64).await?;
        let mut recent = transcript(&latest, MESSAGES_A_BEAT_SEES, self.app.language);
        for sent in db.chatter(watched, positions.heard_through, i64::MAX, 3).await?.iter().filter(|it| it.is_ours) {
            recent += &format!("\n- Sent since: {}", text::clip(sent.envelope.content.text.as_typed(), 300));
        }
        let mut blocks =
            Vec::from_iter((!recent.is_empty()).then(|| header::titled("The latest in this chat", recent.trim())));
        let list = self.lead.envelope.content.text.as_typed();
        let is_in_prompt = self.context.scope == Scope::Private && self.context.mode.takes("HEARTBEAT.md");
        if !list.is_empty() && !is_in_prompt {
            blocks.push(header::titled("HEARTBEAT.md", list));
        }
        let prompt = self.context.agent.heartbeat.as_ref().and_then(|it| it.prompt.as_deref()).unwrap_or(DEFAULT_BEAT);
        blocks.push(format!(
            "[{}: heartbeat. If nothing needs attention, answer only HEARTBEAT_OK]\n{prompt}",
            self.clock()
        ));
        Ok(blocks.join("\n"))
    }

    fn clock(&self) -> String {
        Utc::now().with_timezone(&self.context.zone).format("%a %F %R").to_string()
    }

    pub(super) fn cause(&self) -> Cause {
        match self.lead.ticket.background {
            None => Cause::Chat,
            Some(BackgroundRun::Boot) => Cause::Boot,
            Some(BackgroundRun::Beat(_)) => Cause::Heartbeat,
            Some(BackgroundRun::Job { .. }) => Cause::Job,
            Some(BackgroundRun::Subagent(_)) => Cause::Subagent,
        }
    }

    pub(super) async fn conclude(
        &self,
        change: &mut Change<'_>,
        background: &BackgroundRun,
        status: MessageStatus,
        outbound: Option<OutboundMessage>,
    ) -> Result<()> {
        let (outbound, home) = match background {
            BackgroundRun::Subagent(subagent) => return self.report_to_parent(change, subagent, outbound).await,
            BackgroundRun::Boot => (outbound, self.lead.origin(&self.session).chat()),
            BackgroundRun::Job { run, home } => {
                (outbound.map(|outbound| OutboundMessage { run: Some(*run), ..outbound }), home.clone())
            }
            BackgroundRun::Beat(watched) => (self.alert(change, status, outbound).await?, watched.clone()),
        };
        let Some(outbound) = outbound else { return Ok(()) };
        if status == MessageStatus::Answered {
            let origin = Origin { is_exposed: self.is_exposed(), ..self.lead.origin(&home) };
            change.remember_saying(&origin, &outbound.markdown).await?;
        }
        self.say(change, OutboundMessage { reply_to: None, ..outbound }).await
    }

    /// What a beat has to say, unless it is a repeat. Failures slow the beats down, and the owner hears of the first.
    async fn alert(
        &self,
        change: &mut Change<'_>,
        status: MessageStatus,
        outbound: Option<OutboundMessage>,
    ) -> Result<Option<OutboundMessage>> {
        let agent = &self.context.agent;
        let has_failed = status == MessageStatus::Failed;
        let failures = change.db.judge_beat(&agent.id, has_failed).await?;
        let Some(outbound) = outbound else { return Ok(None) };
        if failures == 1 && change.db.is_news(&format!("beats failing {}", agent.id), TimeDelta::days(1)).await? {
            change
                .tell_owner_of(Some(agent), Some(&self.account), self.app.language.beat_failed(&outbound.markdown))
                .await?;
        }
        let is_heard = agent.heartbeat.as_ref().is_some_and(|it| it.target.as_deref() != Some("none"));
        let words = outbound.markdown.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let topic = format!("alert {} {}", self.session.as_str(), fingerprint(&words));
        Ok((status == MessageStatus::Answered && is_heard && change.db.is_news(&topic, TimeDelta::days(1)).await?)
            .then_some(outbound))
    }

    /// One that still has subagents of its own, or has been given more to do, reports when that is done.
    async fn report_to_parent(
        &self,
        change: &mut Change<'_>,
        subagent: &Subagent,
        outbound: Option<OutboundMessage>,
    ) -> Result<()> {
        if change.db.count_waiting(&self.session).await? > 0 || !change.subagents(&self.session).await?.is_empty() {
            return Ok(());
        }
        let parent = &subagent.parent;
        let result = outbound.map_or("It had nothing to report.".into(), |it| it.markdown);
        let background = subagent.parents_background.clone();
        let hops = self.lead.ticket.hops;
        let ticket = Ticket {
            background,
            hops,
            is_exposed: self.is_exposed(),
            ..parent.ticket(Task::Internal(InternalMessage::Report(subagent.label.clone())))
        };
        change.send_internal(parent, parent.session.clone(), ticket, &result).await
    }
}

impl Change<'_> {
    pub async fn send_internal(
        &mut self,
        origin: &Origin,
        session: SessionKey,
        ticket: Ticket,
        text: &str,
    ) -> Result<()> {
        let arrival = Arrival {
            kind: MessageKind::Internal,
            envelope: &envelope(origin, text),
            session: session.clone(),
            status: MessageStatus::Waiting,
            ticket: Some(ticket),
            rule: "",
        };
        self.db.receive(&origin.account, &arrival).await?;
        self.afterwards(|app| app.wake_session(session));
        Ok(())
    }

    /// The chat's next turn hears what was sent there unasked, so "tell me more" works. It costs nothing until then.
    pub async fn remember_saying(&mut self, origin: &Origin, text: &str) -> Result<()> {
        let arrival = Arrival {
            kind: MessageKind::Internal,
            envelope: &envelope(origin, text),
            session: origin.session.clone(),
            status: MessageStatus::Ours,
            ticket: None,
            rule: "",
        };
        self.db.receive(&origin.account, &arrival).await?;
        if origin.is_exposed && origin.scope == Scope::Private {
            self.db.set_exposed(&origin.session, true).await?;
        }
        Ok(())
    }
}

fn envelope(origin: &Origin, text: &str) -> Envelope {
    let message = MessageId::new(format!("errand-{:032x}", fastrand::u128(..)));
    let trusted = Trusted {
        message,
        reply_to: None,
        album: None,
        interaction: None,
        sent_at: Utc::now(),
        ..origin.message.clone()
    };
    Envelope { trusted, content: Content { text: Untrusted::new(secrets::scrub(text)), ..Content::default() } }
}
