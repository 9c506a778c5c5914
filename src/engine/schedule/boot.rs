//! BOOT.md: a turn at each start, for an agent whose list has something on it.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::{
    scope::Scope,
    text::{self, Limit},
};
use pinchbot_store::{BackgroundRun, InternalMessage, Origin, Task, Ticket};
use pinchbot_workspace::FileError;
use tracing::warn;

use super::checklist::has_tasks;
use crate::{agent::Agent, app::App, edits, notice::plain, outbox, sessions};

pub async fn boot(app: &Arc<App>) -> Result<()> {
    // The first node keeps this claim, so a node that joins later does not run BOOT.md again.
    let Some(claim) = app.store.claim("boot").await? else { return Ok(()) };
    std::mem::forget(claim);
    if !app.config.settings.hooks.runs_boot_file() {
        return Ok(());
    }
    for agent in &app.agents {
        let list = match agent.workspace.files(&Scope::Private).read_text(Path::new("BOOT.md")) {
            Ok(list) => list.map(text::unix_lines),
            Err(why) => {
                report_unreadable(app, agent, &why).await?;
                continue;
            }
        };
        let Some(list) = list.filter(|list| has_tasks(list)) else { continue };
        let max = Limit::Characters(app.config.settings.agents.defaults.bootstrap_max_chars);
        let list = text::cut_to_fit(list, max);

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

/// A restart does not repeat the notice, unless a month has passed.
async fn report_unreadable(app: &Arc<App>, agent: &Agent, why: &FileError) -> Result<()> {
    warn!("cannot read BOOT.md: {why}");
    let notice = app.owners_language(Some(agent)).file_unreadable("BOOT.md", &plain(&why.to_string()));
    let mut change = app.change().await?;
    if change.db.is_news(&format!("{} {notice}", agent.id), TimeDelta::days(30)).await? {
        outbox::tell_owner_of(&mut change, Some(agent), None, notice).await?;
    }
    change.commit().await
}
