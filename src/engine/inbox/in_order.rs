//! Stores a batch event by event. Each is dealt with before the next is judged, since it may change who is let in.

use std::{collections::HashMap, mem::take, sync::Arc};

use anyhow::Result;
use pinchbot_common::{Batch, Envelope, Event};
use pinchbot_store::{Decision, MessageStatus};

use super::{
    act::act,
    derive::derive_message,
    follow_ups::FollowUps,
    joins, newcomers,
    queue::note_chatter,
    ranks,
    verdict::{Judged, judge, judge_with_rank},
    votes,
};
use crate::{
    account::Account,
    app::{App, Change},
    approvals,
    gate::{self, Gate},
    moderation, record,
};

pub(super) async fn store(app: &Arc<App>, account: &Arc<Account>, batch: &Batch) -> Result<()> {
    let settings = &app.config.settings;
    let mut personas = HashMap::new();
    let ranks = ranks::look_up(app, account, batch).await?;
    let mut change = app.change().await?;
    let mut grants = change.db.grants().await?;
    // Most of a busy group's messages set nothing in motion, and those are stored many at a time.
    let mut quiet = Vec::new();
    let mut follow_ups = FollowUps::default();
    for (index, event) in batch.events.iter().enumerate() {
        let derived;
        let envelope = if let Event::Message(envelope) = event {
            Some(&**envelope)
        } else {
            change.db.receive_all(&account.name, &take(&mut quiet)).await?;
            derived = derive_message(&mut change, account, event).await?;
            derived.as_ref()
        };
        let agent =
            envelope.map_or(&app.agents[0], |it| gate::route(settings, &app.agents, account, &grants, &it.trusted));
        let persona = personas.entry(&agent.id).or_insert_with(|| agent.persona());
        let gate = Gate { settings, models: &app.models, account, grants: &grants, agent, persona };

        if let Event::Message(envelope) = event {
            let mut judged = judge_with_rank(&gate, envelope, ranks.get(&index).copied()).limit_bot_talk(&app.bot_talk);
            if follow_ups.may_include(&gate, &change.db, &judged).await? {
                change.db.receive_all(&account.name, &take(&mut quiet)).await?;
                follow_ups.reconsider(&gate, &change.db, &mut judged).await?;
            }
            if judged.is_quiet() {
                note_chatter(&gate, &mut change, &judged);
                quiet.push(judged.arrival());
                continue;
            }
            change.db.receive_all(&account.name, &take(&mut quiet)).await?;
            act(&gate, &mut change, judged).await?;
        } else if let Some(envelope) = envelope {
            let mut judged = judge(&gate, envelope).limit_bot_talk(&app.bot_talk);
            if let Event::Edited(edited) = event {
                take_edit(&gate, &mut change, edited, &mut judged).await?;
            }
            act(&gate, &mut change, judged).await?;
        } else {
            take_other_event(&gate, &mut change, event).await?;
        }
        grants = change.db.grants().await?;
    }
    change.db.receive_all(&account.name, &quiet).await?;
    for cursor in &batch.cursors {
        change.db.move_cursor(&account.name, cursor).await?;
    }
    change.commit().await
}

/// Takes a message's old words out of the inbox and the record. `judged` is the message that the edit amounts to.
async fn take_edit(gate: &Gate<'_>, change: &mut Change<'_>, edited: &Envelope, judged: &mut Judged<'_>) -> Result<()> {
    let account = gate.account;
    let is_let_in = judged.status() != MessageStatus::NotAllowed;
    if is_let_in {
        change.db.edit_message(&account.name, edited, &judged.message.envelope.trusted.message).await?;
    } else {
        change.db.forget_message(&account.name, &edited.trusted.address.chat, &edited.trusted.message).await?;
    }
    if record::follow_edit(change, account, edited, &judged.message, is_let_in).await? {
        judged.recorded = None;
    }
    Ok(())
}

/// For an event that amounts to no message.
async fn take_other_event(gate: &Gate<'_>, change: &mut Change<'_>, event: &Event) -> Result<()> {
    let account = &gate.account.name;
    match event {
        // Any other press has become a message, so this is the answer to an approval or to a moderation.
        Event::Press { envelope, data } => {
            moderation::take_press(gate, change, envelope, data.as_typed()).await?;
            approvals::take_press(gate, change, &envelope.trusted, data.as_typed()).await
        }
        Event::Joined { chat, title } => newcomers::joined(gate, change, chat, title).await,
        Event::MembersJoined(joined) => joins::greet(gate, change, joined).await,
        Event::Vote(vote) => votes::take_vote(gate, change, vote).await,
        Event::Moved { from, to } => {
            change.db.decide(account, &Decision::Move { from: from.clone(), to: to.clone() }).await
        }
        Event::Deleted { chat, message } => record::follow_deletion(change, gate.account, chat, message).await,
        Event::Message(_) | Event::Edited(_) | Event::Reaction(_) => Ok(()),
    }
}
