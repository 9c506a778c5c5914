//! The owner's button on the notice that a room's budget is used up.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::Trusted;

use super::press_answer::answer_press;
use crate::{app::Change, buttons::Raise, gate::Gate};

/// Adds one more day's budget for today. A second press of the same button adds nothing. `false` if whoever
/// pressed is not the owner.
pub(super) async fn raise_budget(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    press: &Trusted,
    Raise { day, raises_before, budget }: Raise<'_>,
) -> Result<bool> {
    let app = change.app;
    if !gate.account.owners(gate.grants).contains(&press.sender.id) {
        return Ok(false);
    }
    let is_raised = day == app.today() && change.db.raise_budget(day, budget, raises_before).await?;
    // A double tap, or the platform's repeat of a press, is not worth a second message.
    let is_news = change.db.is_news(&format!("pressed {day} {raises_before} {budget}"), TimeDelta::minutes(1)).await?;
    if is_raised || is_news {
        let language = app.senders_language(&gate.account.name, &press.sender);
        let notice = if is_raised { language.budget_raised() } else { language.budget_not_raised() };
        answer_press(change, gate.account, press, notice).await?;
    }
    Ok(true)
}
