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
use crate::{app::App, edits, sessions};

pub async fn boot(app: &Arc<App>) -> Result<()> {
    // The first node keeps this claim, so a node that joins later does not run BOOT.md again.
    let Some(claim) = app.store.claim("boot").await? else { return Ok(()) };
    std::mem::forget(claim);
    if !app.config.settings.hooks.runs_boot_file() {
        return Ok(());
    }
    for agent in &app.agents {
        let list = agent.workspace.files(&Scope::Private).read_text(Path::new("BOOT.md"));
        let list = list.inspect_err(|error| warn!("cannot read BOOT.md: {error}")).ok().flatten().map(text::unix_lines);
        let Some(list) = list.filter(|list| has_tasks(list)) else { continue };
        let max = Limit::Characters(app.config.settings.agents.defaults.bootstrap_max_chars);
        let list = text::head_and_tail(&list, max).unwrap_or(list);

        let session = Scope::Private.first_session(&agent.id).background("boot");
        let mut change = app.change().await?;
        let grants = change.db.grants().await?;
        if let Some((account, owner)) = app.find_owner(Some(agent), None, &grants)
            && change.db.count_waiting(&session).await? == 0
        {
            let origin = Origin::of_owner(&agent.id, &account.name, owner);
            let is_exposed = edits::is_marked(&mut change, agent, Path::new("BOOT.md")).await?;
            let ticket = Ticket {
                background: Some(BackgroundRun::Boot),
                is_exposed,
                ..origin.ticket(Task::Internal(InternalMessage::Begin))
            };
            sessions::send_internal(&mut change, &origin, session, ticket, list.trim()).await?;
        }
        change.commit().await?;
    }
    Ok(())
}
