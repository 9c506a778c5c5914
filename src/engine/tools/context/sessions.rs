//! What a tool may see of other sessions, and set in motion there.

use std::{iter::successors, sync::Arc};

use anyhow::{Result, ensure};
use chrono::{DateTime, Utc};
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_model::Message;
use pinchbot_store::{BackgroundRun, Origin, SessionRow, Spent, Ticket, Waiting};

use crate::{agent::Agent, app::App, notice::Language, sessions, tools::Caller};

/// The owner's turn sees every session of its agent. A room's turn sees those of that room.
pub struct Sessions<'a> {
    app: &'a Arc<App>,
    caller: &'a Caller<'a>,
}

impl<'a> Sessions<'a> {
    pub(super) fn new(app: &'a Arc<App>, caller: &'a Caller<'a>) -> Self {
        Self { app, caller }
    }

    /// Every session that the caller may see lies within this key.
    fn root(&self) -> SessionKey {
        let origin = &self.caller.origin;
        if origin.scope == Scope::Private { SessionKey(origin.agent.clone()) } else { origin.chat() }
    }

    fn ensure_visible(&self, key: &SessionKey) -> Result<()> {
        let is_visible = key.is_within(&self.root()) && !key.as_str().contains(char::is_control);
        ensure!(is_visible, "there is no such conversation; sessions_list has the keys");
        Ok(())
    }

    /// By the key that the model wrote.
    pub fn find(&self, typed: &str) -> Result<SessionKey> {
        let key = if typed == "main" {
            Scope::Private.first_session(&self.caller.origin.agent)
        } else {
            SessionKey(typed.into())
        };
        self.ensure_visible(&key).map(|()| key)
    }

    /// Each with the time of its last turn, the latest first.
    pub async fn latest(&self, max: u16) -> Result<Vec<(SessionKey, DateTime<Utc>)>> {
        self.app.store.read().sessions_within(&self.root(), max).await
    }

    /// The latest message from a person that had a turn there.
    pub async fn last_heard(&self, key: &SessionKey) -> Result<Option<Waiting>> {
        self.ensure_visible(key)?;
        self.app.store.read().last_heard(key).await
    }

    /// The messages that the session's model sees.
    pub async fn history(&self, key: &SessionKey) -> Result<(SessionRow, Vec<Message>)> {
        self.ensure_visible(key)?;
        let db = self.app.store.read();
        let mut row = db.session(key).await?;
        let messages = db.history(key, row.positions.history_from).await?.messages;
        // Outside text may have come in between those two reads.
        row.is_exposed |= db.session(key).await?.is_exposed;
        Ok((row, messages))
    }

    /// In the caller's own chat.
    pub async fn spent_today(&self) -> Result<Spent> {
        self.app.store.read().spent(self.caller.turn.agent.today(), Some(&self.caller.origin.chat())).await
    }

    /// Starts a turn in another session that has the caller's own audience.
    pub async fn relay(&self, target: &Origin, ticket: Ticket, text: &str) -> Result<()> {
        ensure!(target.scope == self.caller.origin.scope, "that needs the owner's approval");
        let mut change = self.app.change().await?;
        sessions::send_internal(&mut change, target, target.session.clone(), ticket, text).await?;
        change.commit().await
    }

    /// The agents that the caller may hand a task to. Another agent's files are private, so a room has only its own.
    pub fn helpers(&self) -> Vec<&'a Agent> {
        let own = &self.caller.turn.agent;
        let is_private = self.caller.origin.scope == Scope::Private;
        let is_listed = |agent: &Agent| own.helpers.iter().any(|id| id == "*" || id.eq_ignore_ascii_case(&agent.id));
        let may_help =
            |agent: &&Agent| agent.id == own.id || (is_private && is_listed(agent) && agent.has_same_owner(own));
        self.app.agents.iter().map(AsRef::as_ref).filter(may_help).collect()
    }

    /// Fails if the chat has as many subagents running as it may.
    pub async fn start_subagent(&self, session: &SessionKey, ticket: Ticket, task: &str) -> Result<()> {
        let parent = &self.caller.origin;
        // A subagent that works as another agent still counts in the chat where it all began.
        let ancestors = successors(self.caller.ticket.subagent(), |it| match &it.parents_background {
            Some(BackgroundRun::Subagent(above)) => Some(above),
            _ => None,
        });
        let chat = ancestors.last().map_or(parent, |first| &first.parent).chat();
        let mut change = self.app.change().await?;
        let running = sessions::subagents_in_chat(&change.db, &chat).await?.len();
        let has_space = running < self.app.config.settings.agents.defaults.subagents.max_concurrent;
        if has_space {
            sessions::send_internal(&mut change, parent, session.clone(), ticket, task).await?;
        }
        change.commit().await?;
        ensure!(has_space, "{running} subagents are running, which is the limit; wait for one");
        Ok(())
    }

    /// The list, if any is running, and whether an exposed turn wrote one of its labels.
    pub async fn list_subagents(&self) -> Result<(Option<String>, bool)> {
        let running = sessions::running_subagents(&self.app.store.read(), &self.caller.origin.session).await?;
        Ok((
            sessions::describe_subagents(Language::English, &running),
            running.iter().any(|(_, waiting)| waiting.ticket.is_exposed),
        ))
    }

    /// Returns whether there were any that the caller may stop.
    pub async fn stop_subagents(&self, target: &str) -> Result<bool> {
        let mut change = self.app.change().await?;
        let outcome =
            sessions::stop_subagents(&mut change, &self.caller.origin.session, target, self.caller.guest()).await;
        change.finish(outcome).await
    }

    /// Returns whether there were any that the caller may steer.
    pub async fn steer_subagent(&self, target: &str, text: &str) -> Result<bool> {
        let origin = &self.caller.origin;
        let mut change = self.app.change().await?;
        let outcome = sessions::steer_subagent(
            &mut change,
            &origin.session,
            target,
            self.caller.guest(),
            text,
            origin.is_exposed,
        )
        .await;
        change.finish(outcome).await
    }
}
