//! An answer to a request that comes by a button.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_common::Trusted;

use super::{Answered, Choice, decide, may_answer, press_answer::answer_press, raise::raise_budget, undo::take_back};
use crate::{app::Change, buttons::Pressed, gate::Gate, outbox};

pub async fn take_press(gate: &Gate<'_>, change: &mut Change<'_>, press: &Trusted, data: &str) -> Result<()> {
    let app = change.app;
    let (code, word) = match Pressed::read(data) {
        Some(Pressed::Approval { code, word }) => (code, word),
        Some(Pressed::Raise(raise)) => {
            if raise_budget(gate, change, press, raise).await? {
                outbox::remove_buttons(change, gate.account, press);
            }
            return Ok(());
        }
        Some(Pressed::Undo(number)) => return take_back(gate, change, press, number).await,
        _ => return Ok(()),
    };
    let Some(choice) = Choice::named(word) else { return Ok(()) };
    if !app.agents.iter().any(|agent| agent.owners(gate.account, gate.grants).contains(&press.sender.id))
        && !gate.account.owners(gate.grants).contains(&press.sender.id)
    {
        return Ok(());
    }
    if let Some(locale) = gate.unknown_locale(press) {
        change.db.remember_locale(gate.account.connector.name, &press.sender.id, locale).await?;
    }
    let answered = decide(change, code, choice, |approval| may_answer(gate, app, approval, &press.sender.id)).await?;
    if matches!(answered, Answered::NotTheirs) {
        return Ok(());
    }
    // A double tap, or the platform's repeat of a press, is not worth a second message.
    if change.db.is_news(&format!("pressed {code} {word}"), TimeDelta::minutes(1)).await? {
        let notice = answered.notice(&change.db, gate.language(press)).await?;
        answer_press(change, gate.account, press, notice).await?;
    }
    outbox::remove_buttons(change, gate.account, press);
    Ok(())
}
