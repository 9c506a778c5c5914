//! Ends a turn whose budget is used up.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_store::{BackgroundRun, Budget, MessageStatus, OutboundMessage};

use super::{Halt, Turn, ending};
use crate::{
    buttons::{Pressed, Raise},
    names, outbox,
};

/// Each chat hears it once a day for a budget, and so does the owner where it holds up more than one guest.
pub(super) async fn refuse_over_budget(turn: &mut Turn, budget: Budget, name: &str) -> Result<(), Halt> {
    let app = &turn.app;
    let day = TimeDelta::days(1);
    let today = app.today();
    let mut change = app.change().await?;
    let drawn = change.db.drawn(today, &[name]).await?.pop();
    let raises_before = drawn.as_ref().map_or(0, |drawn| drawn.raises);
    // A budget that has been raised is news again when it runs out.
    let topic = format!("budget {today} {raises_before} {name}");
    // The chat does not hear the notice of a heartbeat, a subagent or an unasked turn, so those must not use up its one.
    let is_news = matches!(turn.lead.ticket.background, Some(BackgroundRun::Heartbeat(_) | BackgroundRun::Subagent(_)))
        || turn.is_unasked()
        || change.db.is_news(&format!("{topic} {}", turn.context.address.chat), day).await?;
    if matches!(budget, Budget::Group | Budget::Rooms) && change.db.is_news(&topic, day).await? {
        let chat = names::of_address(&change.db, &turn.account.name, &turn.context.address.chat.clone().into()).await?;
        let language = app.owners_language(None);
        let notice = language.budget_spent_in(budget, &chat);
        // Only a budget of zero is used up with nothing drawn, and no multiple of that helps.
        let raise = drawn.map(|_| Pressed::Raise(Raise { day: today, raises_before, budget: name }));
        let buttons = raise.into_iter().map(|raise| vec![raise.button(language.raise_button())]).collect();
        outbox::tell_owner(&mut change, &turn.account, OutboundMessage { buttons, ..notice.into() }).await?;
    }
    if budget == Budget::Unattended && change.db.is_news(&topic, day).await? {
        outbox::tell_owner_of(
            &mut change,
            Some(&turn.context.agent),
            Some(&turn.account),
            app.owners_language(Some(&turn.context.agent)).budget_spent(budget),
        )
        .await?;
    }
    change.commit().await?;
    // The owner has just been told, and a job's chat may be a room. A subagent's parent has yet to learn why it ended.
    let is_for_chat = budget != Budget::Unattended || turn.lead.ticket.subagent().is_some();
    let notice = (is_news && is_for_chat).then(|| turn.context.language.budget_spent(budget).into());
    ending::end(turn, MessageStatus::OverBudget, notice).await
}
