//! Asks the platform which senders are admins, before their batch's transaction begins.
//!
//! It asks only about a command that an admin could use and its sender otherwise could not. The batch waits for the
//! answers, so their number and their time are limited.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::Result;
use futures::future::join_all;
use pinchbot_common::{Batch, Envelope, Event, Rank, SendError, Trusted};
use tokio::time::timeout;
use tracing::warn;

use super::verdict::depends_on_rank;
use crate::{
    account::Account,
    app::App,
    commands::{self, Command},
    gate::{self, Gate},
};

const MAX_SENDERS_IN_A_BATCH: usize = 20;
const TIMEOUT: Duration = Duration::from_secs(5);

pub(super) fn is_an_admins_command(envelope: &Envelope) -> bool {
    envelope.content.command.as_ref().and_then(|typed| Command::named(&typed.name)).is_some_and(Command::is_for_admins)
}

/// By the index of the event. A rank that was not asked for, or not given, is absent.
pub(super) async fn look_up(app: &App, account: &Arc<Account>, batch: &Batch) -> Result<HashMap<usize, Rank>> {
    let settings = &app.config.settings;
    let mut senders: HashMap<_, (&Trusted, Vec<usize>)> = HashMap::new();
    for (index, event) in batch.events.iter().enumerate() {
        let Event::Message(envelope) = event else { continue };
        if !is_an_admins_command(envelope) {
            continue;
        }
        let trusted = &envelope.trusted;
        let db = app.store.read();
        let grants = &*db.grants().await?;
        let agent = gate::route(settings, &app.agents, account, grants, trusted);
        let gate = Gate { settings, models: &app.models, account, grants, agent, persona: &agent.persona() };
        let sender = (&trusted.address.chat, &trusted.sender.id);
        let has_space = senders.len() < MAX_SENDERS_IN_A_BATCH || senders.contains_key(&sender);
        if has_space && depends_on_rank(&gate, envelope) && commands::admit_guest(&gate, &db, trusted).await? {
            senders.entry(sender).or_insert((trusted, Vec::new())).1.push(index);
        }
    }
    let senders: Vec<_> = senders.into_values().collect();
    let ranks = join_all(senders.iter().map(|(command, _)| ask(account, command))).await;
    let mut by_index = HashMap::new();
    for ((_, indexes), rank) in senders.into_iter().zip(ranks) {
        by_index.extend(indexes.into_iter().filter_map(|index| Some((index, rank?))));
    }
    Ok(by_index)
}

async fn ask(account: &Account, command: &Trusted) -> Option<Rank> {
    let answer = timeout(TIMEOUT, account.platform.rank_of_sender(command)).await;
    let answer = answer.unwrap_or_else(|late| Err(SendError::Unavailable(late.into())));
    answer.inspect_err(|error| warn!("{} did not say who runs {}: {error}", account.title(), command.address.chat)).ok()
}
