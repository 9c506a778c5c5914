//! Writes a turn's steps and charges to the database.
//!
//! What a model was paid for exists only in memory until it is saved. So while the database fails it is the save that
//! is tried again, and not the turn, and nothing counts as saved before its commit has succeeded.

use anyhow::Result;
use pinchbot_base::scope::Scope;

use super::{Halt, Turn};
use crate::app::{Change, Retry};

impl Turn {
    /// Fails with [`Halt::Stopped`] if the turn is no longer wanted.
    pub(super) async fn save(&mut self) -> Result<(), Halt> {
        let app = self.app.clone();
        let mut retry = Retry::default();
        loop {
            let outcome = match app.change().await {
                Ok(change) => self.save_with(change).await,
                Err(error) => Err(error.into()),
            };
            match outcome {
                Err(Halt::Fault(error)) => retry.wait(&app, "save a turn", error).await?,
                outcome => return outcome,
            }
        }
    }

    /// Saves the new steps together with what the change holds already. It is tried once.
    pub(super) async fn save_with(&mut self, mut change: Change<'_>) -> Result<(), Halt> {
        self.progress.history = self.history.bounds();
        self.progress.visits = self.visits.log();
        let is_live = change.db.save_progress(self.lead.id, &self.progress).await?;
        self.write_down(&mut change, is_live).await?;
        change.commit().await?;
        self.note_saved();
        if is_live { Ok(()) } else { Err(Halt::Stopped) }
    }

    /// For a turn that lets go without another save. One that was stopped has still been paid for.
    pub(super) async fn save_charges(&mut self) -> Result<()> {
        let mut retry = Retry::default();
        while !self.charges.is_empty() || self.speech_tokens > 0 {
            let saving = async {
                let mut change = self.app.change().await?;
                self.write_down(&mut change, false).await?;
                change.commit().await
            };
            match saving.await {
                Ok(()) => self.note_charges_saved(),
                Err(error) => retry.wait(&self.app, "save what a turn has cost", error).await?,
            }
        }
        Ok(())
    }

    /// Adds the charges to a change, and the new steps too if the turn is still wanted.
    pub(super) async fn write_down(&self, change: &mut Change<'_>, is_live: bool) -> Result<()> {
        self.write_charges(&mut change.db).await?;
        if !is_live {
            return Ok(());
        }
        self.history.write(&mut change.db, &self.session).await?;
        if self.history.is_newly_exposed()
            && self.context.scope == Scope::Private
            && self.lead.ticket.background.is_some()
        {
            // What a job or subagent says or asks goes to the owner's chat.
            let agent = self.lead.ticket.subagent().map_or(&self.context.agent.id, |it| &it.parent.agent);
            change.db.note_exposure(&Scope::Private.first_session(agent)).await?;
        }
        for aside in &self.asides {
            self.say(change, aside.clone()).await?;
        }
        Ok(())
    }

    /// To be called once the change of [`Self::write_down`] is committed.
    pub(super) fn note_saved(&mut self) {
        self.note_charges_saved();
        self.history.note_saved();
        self.asides.clear();
    }

    fn note_charges_saved(&mut self) {
        self.charges.clear();
        self.speech_tokens = 0;
    }
}
