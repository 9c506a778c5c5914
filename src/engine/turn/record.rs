//! Notes what a turn last asked its model, and makes that request again for `pinchbot prompt --turn`.

use anyhow::{Context, Result};
use pinchbot_base::scope::SessionKey;
use pinchbot_model::{Message, Request, ToolSpec};
use pinchbot_store::{Asked, Db, TurnRecord};

use super::{Turn, request::Answer};
use crate::{agent::Models, app::Change, history};

/// `max_tokens` is the tokens that the history was fitted into.
pub(super) fn note_request(turn: &mut Turn, answer: &Answer, max_tokens: usize) {
    let (model, wire) = answer.as_ref().map_or_else(|it| (&it.model, it.wire), |it| (&it.model, it.wire));
    turn.asked = Some(Asked {
        chat: turn.context.scope.first_session(&turn.context.agent.id),
        model: model.clone(),
        thinking: turn.context.thinking,
        show_reasoning: turn.shows_reasoning(),
        long_cache: turn.wants_long_cache,
        shown: turn.history.bounds(),
        withdrawn: Vec::new(),
        fitted: (max_tokens, turn.history.index(turn.progress.start)),
        wire,
        failure: answer.as_ref().err().map(ToString::to_string),
    });
}

/// Keeps the messages that are about to be withdrawn, so that `pinchbot prompt --turn` can show the refused request.
pub(super) fn note_withdrawal(turn: &mut Turn) {
    if let Some(asked) = &mut turn.asked {
        let own = turn.history.index(turn.progress.start);
        asked.withdrawn = turn.history.messages()[own..].to_vec();
        asked.shown.1 = asked.shown.0 + own as i64;
    }
}

pub(super) async fn keep_record(
    turn: &Turn,
    change: &mut Change<'_>,
    notice: Option<String>,
    parts: Vec<i64>,
) -> Result<()> {
    let asked = turn.asked.clone();
    let mut fingerprint = None;
    if let Some((asked, prompt)) = asked.as_ref().zip(turn.prompt_used.as_ref()) {
        let print = *fingerprint.insert(prompt.fingerprint());
        change.db.keep_prompt(&asked.chat, print, &prompt.system, &prompt.tools).await?;
    }
    change.db.add_turn(turn.lead.id, &turn.session, fingerprint, &TurnRecord { asked, parts, notice }).await
}

/// The last request of a turn that has ended, put together again.
pub struct PastRequest {
    pub system: String,
    pub tools: Vec<ToolSpec>,
    pub messages: Vec<Message>,
    session: SessionKey,
    asked: Asked,
}

impl PastRequest {
    /// By the row of any message that the turn answered.
    pub async fn load(db: &Db, id: i64) -> Result<Self> {
        const GONE: &str = "what that turn sent is no longer stored";
        let turn = db.past_turn(id).await?;
        let mut turn = turn.with_context(|| format!("no turn is on record for message {id}; see `pinchbot why`"))?;
        let (mut asked, prompt) = turn.record.asked.take().zip(turn.prompt).context("that turn asked no model")?;
        let (system, tools) = db.prompt(&asked.chat, prompt).await?.context(GONE)?;
        let mut messages = db.shown_to(&turn, asked.shown).await?.context(GONE)?;
        messages.append(&mut asked.withdrawn);
        let messages = history::fit(&messages, asked.fitted.0, asked.fitted.1).into_owned();
        Ok(Self { system, tools, messages, session: turn.session, asked })
    }

    pub fn model(&self) -> &str {
        &self.asked.model
    }

    /// With whether it is the very body that was sent.
    pub fn body(&self, models: &Models) -> Result<(String, bool)> {
        let Self { system, tools, messages, session, asked } = self;
        let session = session.as_str();
        let Asked { thinking, show_reasoning, long_cache, wire, .. } = *asked;
        let request = Request { system, tools, messages, session, thinking, show_reasoning, long_cache, watcher: None };
        Ok(models.get(self.model())?.past_body(&request, wire))
    }
}
