//! The button that takes a change to the workspace back.

use anyhow::Result;
use pinchbot_common::Trusted;
use pinchbot_store::is_from_a_statement;

use super::press_answer::answer_press;
use crate::{app::Change, edits, gate::Gate, outbox};

/// Only the owner of the workspace's agent is heeded.
pub(super) async fn take_back(gate: &Gate<'_>, change: &mut Change<'_>, press: &Trusted, number: i64) -> Result<()> {
    let revision = change.db.revision(number).await?;
    let agent = revision.as_ref().map_or(Some(gate.agent), |revision| change.app.agent(&revision.agent));
    if !agent.is_some_and(|agent| agent.owners(gate.account, gate.grants).contains(&press.sender.id)) {
        return Ok(());
    }
    outbox::remove_buttons(change, gate.account, press);
    let language = gate.language(press);
    let notice = match revision {
        None => language.change_expired(),
        // A double tap, or the platform's repeat of a press, is not worth a second message.
        Some(revision) if revision.is_undone => return Ok(()),
        Some(revision) => match edits::undo(change, &revision).await {
            Ok(true) => language.change_undone(),
            Err(error) if is_from_a_statement(&error) => return Err(error),
            Ok(false) | Err(_) => language.change_not_undone(number),
        },
    };
    answer_press(change, gate.account, press, notice).await
}
