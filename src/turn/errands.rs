//! Turns that no one wrote a message for: what they are told, and what becomes of their answer. Each goes through the
//! inbox like any other, and so survives a restart.

use anyhow::Result;
use chrono::{TimeDelta, Utc};
use pinchbot_common::{Content, Envelope, MessageId, Trusted, Untrusted};

use super::{Turn, header, reset::transcript};
use crate::{
    app::Change,
    outbox::Letter,
    scope::{Scope, SessionKey},
    secrets,
    store::{Arrival, Cause, Errand, Fate, Mission, Origin, Subagent, Task, Ticket, Waiting},
    text::{self, Limit, fingerprint},
};

const USUAL_BEAT: &str = "Follow HEARTBEAT.md, if there is one, and take up no old task.";
const MESSAGES_A_BEAT_SEES: usize = 6;

impl Turn {
    pub(super) async fn errand_message(&self, waiting: &Waiting, errand: &Errand) -> Result<String> {
        let title = match (errand, &waiting.ticket.mission) {
            (Errand::Begin, Some(Mission::Beat(watched))) => return self.beat_message(watched).await,
            (Errand::Begin, Some(Mission::Boot)) => {
                "Pinchbot has started. Work through BOOT.md, below. Your answer goes to \
                your owner, so write NO_REPLY unless there is something to tell"
                    .into()
            }
            (Errand::Begin, Some(Mission::Job { .. })) => {
                "a job that was set earlier is due. Do it now. Your answer goes to \
                the chat, unless it is NO_REPLY"
                    .into()
            }
            (Errand::Begin, _) => "your task".into(),
            (Errand::Report(label), _) => format!(
                "your subagent {} has ended. No one else has seen this; pass on what matters in your own voice",
                header::quoted(&Untrusted::new(label), 64),
            ),
            (Errand::Approved(_), _) => {
                "your owner has now approved this, which you had asked for. Here is how it went".into()
            }
            (Errand::CommandEnded, _) => {
                "a background command has ended. Say so only if it matters, else write NO_REPLY".into()
            }
            (Errand::Relay, Some(_)) => "a change to your task".into(),
            (Errand::Relay, None) => "from another of your conversations. No one here has seen it".to_owned(),
        };
        let text = waiting.envelope.content.text.as_typed();
        let cut = text::head_and_tail(text, Limit::Bytes(self.situation.tool_output_bytes));
        Ok(header::titled(&format!("{}: {title}", self.clock()), cut.as_deref().unwrap_or(text)))
    }

    /// The same size however long the chat is, and however many beats have gone before.
    async fn beat_message(&self, watched: &SessionKey) -> Result<String> {
        let db = self.app.store.read().await;
        let marks = db.session(watched).await?.marks;
        let latest = db.latest_history(watched, marks.history_from, 4 * MESSAGES_A_BEAT_SEES as i64).await?;
        let mut recent = transcript(&latest, MESSAGES_A_BEAT_SEES, self.app.voice);
        for sent in db.chatter(watched, marks.heard_through, i64::MAX, 3).await?.iter().filter(|it| it.is_ours) {
            recent += &format!("\n- Sent since: {}", text::clip(sent.envelope.content.text.as_typed(), 300));
        }
        let mut blocks =
            Vec::from_iter((!recent.is_empty()).then(|| header::titled("The latest in this chat", recent.trim())));
        let list = self.lead.envelope.content.text.as_typed();
        let is_in_prompt = self.situation.scope == Scope::Private && self.situation.mode.takes("HEARTBEAT.md");
        if !list.is_empty() && !is_in_prompt {
            blocks.push(header::titled("HEARTBEAT.md", list));
        }
        let prompt = self.situation.agent.heartbeat.as_ref().and_then(|it| it.prompt.as_deref()).unwrap_or(USUAL_BEAT);
        blocks.push(format!(
            "[{}: heartbeat. If nothing needs attention, answer only HEARTBEAT_OK]\n{prompt}",
            self.clock()
        ));
        Ok(blocks.join("\n"))
    }

    fn clock(&self) -> String {
        Utc::now().with_timezone(&self.situation.zone).format("%a %F %R").to_string()
    }

    pub(super) fn cause(&self) -> Cause {
        match self.lead.ticket.mission {
            None => Cause::Chat,
            Some(Mission::Boot) => Cause::Boot,
            Some(Mission::Beat(_)) => Cause::Heartbeat,
            Some(Mission::Job { .. }) => Cause::Job,
            Some(Mission::Subagent(_)) => Cause::Subagent,
        }
    }

    pub(super) async fn conclude(
        &self,
        change: &mut Change<'_>,
        mission: &Mission,
        fate: Fate,
        letter: Option<Letter>,
    ) -> Result<()> {
        let (letter, home) = match mission {
            Mission::Subagent(subagent) => return self.report_to_parent(change, subagent, letter).await,
            Mission::Boot => (letter, self.lead.origin(&self.session).chat()),
            Mission::Job { run, home } => (letter.map(|letter| Letter { run: Some(*run), ..letter }), home.clone()),
            Mission::Beat(watched) => (self.alert(change, fate, letter).await?, watched.clone()),
        };
        let Some(letter) = letter else { return Ok(()) };
        if fate == Fate::Answered {
            let origin = Origin { is_tainted: self.is_exposed(), ..self.lead.origin(&home) };
            change.remember_saying(&origin, &letter.markdown).await?;
        }
        self.say(change, Letter { reply_to: None, ..letter }).await
    }

    /// What a beat has to say, unless it is a repeat. Failures slow the beats down, and the owner hears of the first.
    async fn alert(&self, change: &mut Change<'_>, fate: Fate, letter: Option<Letter>) -> Result<Option<Letter>> {
        let (agent, has_failed) = (&self.situation.agent, fate == Fate::Failed);
        let failures = change.db.judge_beat(&agent.id, has_failed).await?;
        let Some(letter) = letter else { return Ok(None) };
        if failures == 1 && change.db.is_news(&format!("beats failing {}", agent.id), TimeDelta::days(1)).await? {
            change
                .tell_owner_of(Some(agent), Some(&self.account), self.app.voice.beat_failed(&letter.markdown))
                .await?;
        }
        let is_heard = agent.heartbeat.as_ref().is_some_and(|it| it.target.as_deref() != Some("none"));
        let words = letter.markdown.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ");
        let topic = format!("alert {} {}", self.session.as_str(), fingerprint(&words));
        Ok((fate == Fate::Answered && is_heard && change.db.is_news(&topic, TimeDelta::days(1)).await?)
            .then_some(letter))
    }

    /// One that still has subagents of its own, or has been given more to do, reports when that is done.
    async fn report_to_parent(
        &self,
        change: &mut Change<'_>,
        subagent: &Subagent,
        letter: Option<Letter>,
    ) -> Result<()> {
        if change.db.count_waiting(&self.session).await? > 0 || !change.subagents(&self.session).await?.is_empty() {
            return Ok(());
        }
        let (parent, result) = (&subagent.parent, letter.map_or("It had nothing to report.".into(), |it| it.markdown));
        let (mission, hops) = (subagent.parents_mission.clone(), self.lead.ticket.hops);
        let ticket = Ticket {
            mission,
            hops,
            is_tainted: self.is_exposed(),
            ..parent.ticket(Task::Errand(Errand::Report(subagent.label.clone())))
        };
        change.send_on_errand(parent, parent.session.clone(), ticket, &result).await
    }
}

impl Change<'_> {
    pub async fn send_on_errand(
        &mut self,
        origin: &Origin,
        session: SessionKey,
        ticket: Ticket,
        text: &str,
    ) -> Result<()> {
        let arrival = Arrival {
            envelope: &envelope(origin, text),
            session: session.clone(),
            fate: Fate::Waiting,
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
            envelope: &envelope(origin, text),
            session: origin.session.clone(),
            fate: Fate::Ours,
            ticket: None,
            rule: "",
        };
        self.db.receive(&origin.account, &arrival).await?;
        if origin.is_tainted && origin.scope == Scope::Private {
            self.db.set_tainted(&origin.session, true).await?;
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
