//! `/forget`. It acts only when the same person confirms it in the same chat.

use anyhow::Result;
use chrono::TimeDelta;
use tracing::error;

use crate::{
    app::Change,
    gate::{Gate, Judged},
    notice::plain,
    scope::Scope,
};

impl Gate<'_> {
    pub(super) async fn forget(&self, change: &mut Change<'_>, message: &Judged<'_>, answer: &str) -> Result<String> {
        let (voice, chat) = (change.app.voice, message.scope.first_session(&self.agent.id));
        let question = format!("forget {} {}", chat.as_str(), message.envelope.trusted.sender.id);
        let was_asked = change.db.take_notice(&question).await?;
        if !was_asked || !matches!(answer.to_lowercase().as_str(), "yes" | "confirm" | "确认" | "是") {
            change.db.is_news(&question, TimeDelta::minutes(5)).await?;
            return Ok(if message.scope == Scope::Private { voice.forget_private() } else { voice.forget_room() });
        }
        // A room's topics may be bound to different agents.
        let app = change.app;
        for agent in app.agents.iter().filter(|agent| agent.id == self.agent.id || message.scope != Scope::Private) {
            if let Err(error) = agent.workspace.files(&message.scope).erase() {
                return Ok(plain(&error.to_string()));
            }
            let chat = message.scope.first_session(&agent.id);
            for session in change.db.sessions_with_work().await?.iter().filter(|session| session.is_within(&chat)) {
                change.stop(session, None).await?;
            }
            change.db.erase_sessions(&chat).await?;
        }
        change.afterwards(|app| {
            let app = app.clone();
            tokio::spawn(async move {
                app.store.read().await.empty_log().await.inspect_err(|why| error!("cannot wipe: {why:#}"))
            });
        });
        Ok(voice.forgotten())
    }
}
