//! Sends an event's text to a chat, with no model. It is shown as plain text under the webhook's name, so that it cannot
//! pass for the bot's own words.

use anyhow::{Context, Result};
use pinchbot_base::{
    provenance::Source,
    secrets,
    text::{self, Limit},
};
use pinchbot_common::markdown::{code_block, escape};
use pinchbot_store::{Origin, OutboundMessage, Recording};
use serde::de::IgnoredAny;

use crate::{account::Account, agent::Agent, app::Change, notice::plain, outbox, sessions};

/// A text of this length, with its heading, fits one message on Telegram.
const MAX_CHARACTERS: usize = 3500;

pub(super) async fn forward(change: &mut Change<'_>, origin: &Origin, name: &str, text: &str) -> Result<()> {
    let account = change.app.account(&origin.account).context("the webhook's account is gone")?;
    let language = change.app.recipients_language(&change.db, account, &origin.recipient()).await?;
    post(change, account, origin, name, &language.from_webhook(&plain(name)), text).await
}

/// For an event whose turn has failed. It goes to the owner, since a room was to get only what the model made of it.
pub async fn forward_unanswered(
    change: &mut Change<'_>,
    agent: &Agent,
    preferred: &Account,
    name: &str,
    text: &str,
) -> Result<()> {
    let app = change.app;
    let grants = change.db.grants().await?;
    let Some((account, owner)) = app.find_owner(Some(agent), Some(preferred), &grants) else { return Ok(()) };
    let origin = Origin { is_exposed: true, ..Origin::of_owner(&agent.id, &account.name, owner) };
    let heading = app.owners_language(Some(agent)).webhook_unanswered(&plain(name));
    post(change, account, &origin, name, &heading, text).await
}

async fn post(
    change: &mut Change<'_>,
    account: &Account,
    origin: &Origin,
    name: &str,
    heading: &str,
    text: &str,
) -> Result<()> {
    // A secret that has been cut or escaped would go unrecognised.
    let text = secrets::scrub(text);
    let is_json = text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(&text).is_ok();
    let shown = text::cut_to_fit(text, Limit::Characters(MAX_CHARACTERS));
    let literal =
        if is_json { code_block("json", &shown) } else { shown.lines().map(escape).collect::<Vec<_>>().join("\n") };
    let recording = Some(Recording::In { session: origin.session.clone(), source: Source::Outside, asker: None });
    let outbound = OutboundMessage { recording, ..format!("{heading}\n{literal}").into() };
    outbox::post(change, account, origin.recipient(), outbound).await?;
    sessions::note_forwarded(change, origin, &format!("webhook {name}"), &shown).await
}
