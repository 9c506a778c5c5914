//! Asks the gate again about what it has let in, since access may change while a message or a job waits.

use std::sync::LazyLock;

use pinchbot_store::{Grants, Origin, Task, Waiting};

use super::Gate;
use crate::{agent::Persona, app::App};

/// No name decides access, so a gate that is asked about nothing else needs none.
static NOBODY: LazyLock<Persona> = LazyLock::new(Persona::nobody);

/// `None` if the account or the agent is gone. It knows no name, so it must not be asked what wakes the bot.
pub fn gate_for<'a>(app: &'a App, account: &str, agent: &str, grants: &'a Grants) -> Option<Gate<'a>> {
    Some(Gate {
        settings: &app.config.settings,
        models: &app.models,
        account: app.account(account)?,
        grants,
        agent: app.agent(agent)?,
        persona: &NOBODY,
    })
}

pub fn still_admits(app: &App, waiting: &Waiting, grants: &Grants) -> bool {
    let Waiting { account, ticket, envelope, .. } = waiting;
    gate_for(app, account, &ticket.agent, grants).is_some_and(|gate| gate.still_admits(&envelope.trusted, ticket))
}

pub fn admits(app: &App, origin: &Origin, grants: &Grants) -> bool {
    let ticket = origin.ticket(Task::Answer(None));
    gate_for(app, &origin.account, &origin.agent, grants)
        .is_some_and(|gate| gate.still_admits(&origin.message, &ticket))
}
