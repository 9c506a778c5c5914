//! BOOT.md: a turn at each start, for an agent whose list has something on it.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use pinchbot_base::{
    scope::Scope,
    text::{self, Limit},
};
use pinchbot_store::{BackgroundRun, InternalMessage, Origin, Task, Ticket};
use tracing::warn;

use super::checklist::has_tasks;
use crate::app::App;

impl App {
    pub async fn boot(self: &Arc<Self>) -> Result<()> {
        // The first node keeps it, so one that merely joins is no start.
        let Some(claim) = self.store.claim("boot").await? else { return Ok(()) };
        std::mem::forget(claim);
        if !self.config.settings.hooks.runs_boot_file() {
            return Ok(());
        }
        for agent in &self.agents {
            let list = agent.workspace.files(&Scope::Private).read_text(Path::new("BOOT.md"));
            let list =
                list.inspect_err(|error| warn!("cannot read BOOT.md: {error}")).ok().flatten().map(text::unix_lines);
            let Some(list) = list.filter(|list| has_tasks(list)) else { continue };
            let max = Limit::Characters(self.config.settings.agents.defaults.bootstrap_max_chars);
            let list = text::head_and_tail(&list, max).unwrap_or(list);

            let session = Scope::Private.first_session(&agent.id).background("boot");
            let mut change = self.change().await?;
            let grants = change.db.grants().await?;
            if let Some((account, owner)) = self.find_owner(Some(agent), None, &grants)
                && change.db.count_waiting(&session).await? == 0
            {
                let origin = Origin::of_owner(&agent.id, &account.name, owner);
                let is_exposed = change.is_marked(agent, Path::new("BOOT.md")).await?;
                let ticket = Ticket {
                    background: Some(BackgroundRun::Boot),
                    is_exposed,
                    ..origin.ticket(Task::Internal(InternalMessage::Begin))
                };
                change.send_internal(&origin, session, ticket, list.trim()).await?;
            }
            change.commit().await?;
        }
        Ok(())
    }
}
