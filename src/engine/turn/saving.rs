//! Writes a turn's steps and charges to the database.
//!
//! What a model was paid for exists only in memory until it is saved. So while the database fails it is the save that
//! is tried again, and not the turn, and nothing counts as saved before its commit has succeeded.

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_store::{Lock, Progress};

use super::{Halt, Turn, budget};
use crate::{
    agent_loop::TurnState,
    app::{Change, Retry},
    history::History,
};

/// Fails with [`Halt::Stopped`] if the turn is no longer wanted.
pub(super) async fn save(turn: &mut Turn) -> Result<(), Halt> {
    let app = turn.app.clone();
    let mut retry = Retry::default();
    loop {
        let outcome = match app.change_with(Lock::Session(&turn.session)).await {
            Ok(change) => save_with(turn, change).await,
            Err(error) => Err(error.into()),
        };
        match outcome {
            Err(Halt::Fault(error)) => retry.wait(&app, "save a turn", error).await?,
            outcome => return outcome,
        }
    }
}

/// Saves the new steps together with what the change holds already. It is tried once.
pub(super) async fn save_with(turn: &mut Turn, mut change: Change<'_>) -> Result<(), Halt> {
    turn.progress.history = turn.history.bounds();
    turn.progress.visits = turn.visits.log();
    let is_live = change.db.save_progress(turn.lead.id, &turn.progress).await?;
    if is_live {
        write_steps(turn, &mut change).await?;
    }
    commit_with_charges(turn, change).await?;
    note_saved(turn);
    if is_live { Ok(()) } else { Err(Halt::Stopped) }
}

/// For a turn that stops running without another save. One that was stopped has still been paid for.
pub(super) async fn save_charges(turn: &mut Turn) -> Result<()> {
    let mut retry = Retry::default();
    while !turn.spending.is_saved() {
        let saving =
            async { commit_with_charges(turn, turn.app.change_with(Lock::Session(&turn.session)).await?).await };
        match saving.await {
            Ok(()) => turn.spending.note_saved(),
            Err(error) => retry.wait(&turn.app, "save what a turn has cost", error).await?,
        }
    }
    Ok(())
}

/// The charges go in last, since other turns wait for the totals from then until the commit.
pub(super) async fn commit_with_charges(turn: &Turn, mut change: Change<'_>) -> Result<()> {
    budget::write_charges(turn, &mut change.db).await?;
    change.commit().await
}

/// Adds the new steps to a change.
pub(super) async fn write_steps(turn: &Turn, change: &mut Change<'_>) -> Result<()> {
    turn.history.write(&mut change.db, &turn.session).await?;
    if turn.history.is_newly_exposed() && turn.context.scope == Scope::Private && turn.lead.ticket.background.is_some()
    {
        // What a job or subagent says or asks goes to the owner's chat.
        let agent = turn.lead.ticket.subagent().map_or(&turn.context.agent.id, |it| &it.parent.agent);
        change.db.note_exposure(&Scope::Private.first_session(agent)).await?;
    }
    for aside in turn.asides.iter().filter(|_| !turn.is_unasked()) {
        turn.say(change, aside.clone()).await?;
    }
    Ok(())
}

/// To be called once the steps and the charges are committed.
pub(super) fn note_saved(turn: &mut Turn) {
    turn.spending.note_saved();
    turn.history.note_saved();
    turn.asides.clear();
}

impl TurnState for Turn {
    type Error = Halt;

    fn history(&mut self) -> &mut History {
        &mut self.history
    }

    fn progress(&mut self) -> &mut Progress {
        &mut self.progress
    }

    async fn save(&mut self) -> Result<(), Halt> {
        save(self).await
    }
}
