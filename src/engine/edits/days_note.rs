//! Adds to the day's note, `memory/YYYY-MM-DD.md`, with no model call.

use std::path::Path;

use anyhow::Result;
use chrono::Utc;
use pinchbot_base::{scope::Scope, secrets};

use super::{marks, write};
use crate::{agent::Agent, app::Change, edits::Author};

/// In the owner's zone. Text that the note already ends with is not added again, so a retry does no harm.
pub async fn add_to_days_note(change: &mut Change<'_>, agent: &Agent, text: &str, author: Author) -> Result<()> {
    let files = agent.workspace.files(&Scope::Private);
    let now = Utc::now().with_timezone(&agent.zone());
    let text = secrets::scrub(text);
    let paragraph = format!("## {}\n\n{text}", now.format("%R"));
    let append_to =
        |ending| files.plan_append(Path::new(&format!("memory/{}{ending}.md", now.date_naive())), &paragraph);
    // A note that cannot be read is left alone, and this goes beside it.
    let edit = append_to("").or_else(|_| append_to("-saved"))?;
    if edit.before.as_deref().unwrap_or_default().trim_end().ends_with(&*text) {
        // A crash may have come between the note and its mark.
        if author == Author::ExposedAssistant
            && !text.is_empty()
            && !marks::is_marked(change, agent, &edit.path).await?
        {
            change.db.add_outside_mark(&agent.id, &edit.path, None).await?;
        }
        return Ok(());
    }
    Ok(write::write(change, agent, &edit, author).await?.map(drop)?)
}
