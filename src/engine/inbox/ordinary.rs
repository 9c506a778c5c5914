//! Stores the usual batch: messages that get a turn or are only overheard, with no command among them.
//!
//! None of these changes how the next is judged. So they go in together, in a few statements, and on PostgreSQL hold
//! up no turn and no other account.

use std::{collections::HashMap, sync::Arc};

use anyhow::Result;
use pinchbot_common::{Batch, Event};
use pinchbot_store::{Arrival, Lock};

use super::{
    follow_ups::FollowUps,
    locales::new_locale,
    queue::{ack_and_wake, note_chatter, ticket},
    ranks::is_an_admins_command,
    verdict::{Judged, Verdict, judge},
};
use crate::{
    account::Account,
    app::App,
    gate::{self, Gate},
};

/// `false` if the batch is not of that kind, or may fill a queue. Nothing is stored then.
pub(super) async fn store_if_ordinary(app: &Arc<App>, account: &Arc<Account>, batch: &Batch) -> Result<bool> {
    let envelopes = batch.events.iter().map(|event| if let Event::Message(it) = event { Some(&**it) } else { None });
    let Some(envelopes) = envelopes.collect::<Option<Vec<_>>>() else { return Ok(false) };

    let mut change = app.change_with(Lock::Intake(&account.name)).await?;
    let grants = change.db.grants().await?;
    let settings = &app.config.settings;
    let agents: Vec<_> =
        envelopes.iter().map(|it| gate::route(settings, &app.agents, account, &grants, &it.trusted)).collect();
    let mut personas = HashMap::new();
    for agent in &agents {
        personas.entry(&agent.id).or_insert_with(|| agent.persona());
    }
    let mut follow_ups = FollowUps::default();
    let mut messages = Vec::with_capacity(envelopes.len());
    for (envelope, agent) in envelopes.into_iter().zip(agents) {
        let persona = &personas[&agent.id];
        let gate = Gate { settings, models: &app.models, account, grants: &grants, agent, persona };
        let judged = judge(&gate, envelope);
        if !is_ordinary(&judged)
            || new_locale(&gate, &judged).is_some()
            || is_an_admins_command(envelope)
            || follow_ups.may_include(&gate, &change.db, &judged).await?
        {
            return Ok(false);
        }
        messages.push((gate, judged));
    }

    let for_turns = messages.iter().filter(|(_, judged)| judged.is_for_a_turn());
    let sessions: Vec<_> = for_turns.map(|(_, judged)| &judged.message.session).collect();
    let mut waiting = change.db.count_waiting_in(&sessions).await?;
    // A repeat takes no place in a queue, and only storing it shows that it is one.
    let mut waiting_at_most = waiting.clone();
    for session in sessions {
        *waiting_at_most.entry(session.clone()).or_default() += 1;
    }
    if waiting_at_most.into_values().any(|count| count > settings.limits.waiting_messages.into()) {
        return Ok(false);
    }

    let mut arrivals = Vec::with_capacity(messages.len());
    for (gate, judged) in messages {
        let judged = judged.limit_bot_talk(&app.bot_talk);
        let Verdict::Turn(request) = &judged.verdict else {
            note_chatter(&gate, &mut change, &judged);
            arrivals.push(judged.arrival());
            continue;
        };
        let ahead = waiting.entry(judged.message.session.clone()).or_default();
        arrivals.push(Arrival { ticket: Some(ticket(&gate, &judged.message, request, *ahead)), ..judged.arrival() });
        *ahead += 1;
    }
    for (index, id) in change.db.receive_all(&account.name, &arrivals).await? {
        ack_and_wake(&mut change, account, id, &arrivals[index]);
    }
    for cursor in &batch.cursors {
        change.db.move_cursor(&account.name, cursor).await?;
    }
    change.commit().await.map(|()| true)
}

fn is_ordinary(judged: &Judged<'_>) -> bool {
    let Verdict::Turn(request) = &judged.verdict else { return judged.is_quiet() };
    request.text.is_none() && !judged.may_mean_stop()
}
