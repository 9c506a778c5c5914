//! Tells the owner what to run when an MCP server needs a sign-in.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_host::mcp::{SignInNeeded, login_command};
use tracing::error;

use crate::{app::App, notice::plain, outbox};

pub(super) async fn ask_for_sign_ins(app: &Arc<App>) {
    while let Some(needed) = app.kit.mcp.next_sign_in_needed().await {
        ask_once(app, needed).await.unwrap_or_else(|why| error!("cannot ask for a sign-in: {why:#}"));
    }
}

/// Each sign-in has an id of its own, so the owner hears again when the next one lapses.
async fn ask_once(app: &Arc<App>, SignInNeeded { server, lapsed }: SignInNeeded) -> Result<()> {
    let topic = format!("mcp sign-in {} {server}", lapsed.as_deref().unwrap_or("none"));
    let mut change = app.change().await?;
    if change.db.is_news(&topic, outbox::NEVER_AGAIN).await? {
        let language = app.owners_language(None);
        let notice = match lapsed {
            Some(_) => language.mcp_sign_in_lapsed(&plain(&server), &login_command(&server)),
            None => language.mcp_sign_in_needed(&plain(&server), &login_command(&server)),
        };
        outbox::tell_owner_of(&mut change, None, None, notice).await?;
    }
    change.commit().await
}
