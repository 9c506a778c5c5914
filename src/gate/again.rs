//! Asks the gate again about what it has let in, since access may change while a message waits.

use anyhow::Result;
use pinchbot_store::{Grants, Origin, Preferences, Task, Waiting};

use super::Gate;
use crate::{
    app::{App, Persona},
    turn::TurnContext,
};

impl App {
    pub fn still_admits(&self, waiting: &Waiting, grants: &Grants) -> bool {
        let Waiting { account, ticket, envelope, .. } = waiting;
        self.ask_gate(account, &ticket.agent, grants, |gate| gate.still_admits(&envelope.trusted, ticket)) == Some(true)
    }

    pub fn admits(&self, origin: &Origin, grants: &Grants) -> bool {
        let ticket = origin.ticket(Task::Answer(None));
        self.ask_gate(&origin.account, &origin.agent, grants, |gate| gate.still_admits(&origin.message, &ticket))
            == Some(true)
    }

    /// `None` if the message is no longer let in as it was.
    pub fn context_of(
        &self,
        waiting: &Waiting,
        grants: &Grants,
        preferences: Preferences,
    ) -> Result<Option<TurnContext>> {
        if !self.still_admits(waiting, grants) {
            return Ok(None);
        }
        let Waiting { account, ticket, envelope, .. } = waiting;
        let context = |gate: Gate| {
            let context = gate.context(&envelope.trusted, &ticket.scope, ticket.once.clone().or(preferences))?;
            Ok(context.on(ticket.background.as_ref(), gate.settings))
        };
        self.ask_gate(account, &ticket.agent, grants, context).transpose()
    }

    /// `None` if the account or the agent is gone.
    fn ask_gate<T>(&self, account: &str, agent: &str, grants: &Grants, question: impl FnOnce(Gate) -> T) -> Option<T> {
        let account = self.account(account)?;
        let agent = self.agent(agent)?;
        let persona = &Persona::nobody();
        Some(question(Gate { settings: &self.config.settings, models: &self.models, account, grants, agent, persona }))
    }
}
