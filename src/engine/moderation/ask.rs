//! Puts a moderation to the person who asked for it.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use chrono::Utc;
use pinchbot_base::{clock::Period, random::random_code};
use pinchbot_common::{Clearance, Moderation, Trusted, Untrusted};
use pinchbot_store::{ModerationRequest, ModerationState, OutboundMessage};

use super::LIFETIME;
use crate::{
    account::Account,
    app::App,
    buttons::Pressed,
    notice::{Language, Name, Title, as_name, without_links},
    outbox,
};

/// For one person in one chat.
const MAX_OPEN: usize = 10;

/// `message` is the one that asked for it. `role_name` is empty unless it gives a role. An error is for the model.
pub async fn ask(
    app: &Arc<App>,
    account: &Account,
    message: &Trusted,
    moderation: Moderation,
    role_name: &Untrusted,
) -> Result<()> {
    let name = match account.platform.clearance(message, &moderation).await? {
        Clearance::Granted(name) => name,
        Clearance::NoRight => bail!("only an admin who could do that by hand can have it done, and this person cannot"),
        Clearance::Impossible(why) => bail!("{why}"),
    };
    let mut change = app.change().await?;
    let mut open = change.db.moderations(&account.name, ModerationState::Asked, Utc::now() - LIFETIME).await?;
    open.retain(|it| it.asker == message.sender.id && it.address.chat == message.address.chat);
    ensure!(open.len() < MAX_OPEN, "this person has {MAX_OPEN} such questions to answer first");

    let language = app.senders_language(&account.name, &message.sender);
    let code = random_code::<8>()?;
    let button = |label, is_confirmed| Pressed::Moderation { code: &code, is_confirmed }.button(label);
    let link = |id| account.platform.message_link(&message.venue, &message.address, id);
    let subject = match (moderation.message(), moderation.person()) {
        (Some(id), _) => link(id).map_or(format!("`#{id}`"), |link| format!("[#{id}]({link})")),
        (None, person) => {
            let id = person.map(ToString::to_string).unwrap_or_default();
            language.name_with_id(&Name { id, title: Some(Title::Person(without_links(&name))) })
        }
    };
    let question = OutboundMessage {
        buttons: vec![vec![button(language.confirm_button(), true), button(language.cancel_button(), false)]],
        // The chat then shows which message is meant, and the bot does not repeat its words.
        reply_to: moderation.message().cloned(),
        ..question(language, &moderation, &subject, role_name).into()
    };
    let address = message.address.clone();
    let request =
        ModerationRequest { code, address, asker: message.sender.id.clone(), moderation, changed_at: Utc::now() };
    change.db.add_moderation(&account.name, &request).await?;
    outbox::say(&mut change, account, &message.address, question).await?;
    change.commit().await
}

fn question(language: Language, moderation: &Moderation, subject: &str, role_name: &Untrusted) -> String {
    let question = match moderation {
        Moderation::Delete(_) => language.ask_delete(subject),
        Moderation::Pin(_) => language.ask_pin(subject),
        Moderation::Unpin(_) => language.ask_unpin(subject),
        Moderation::TimeOut { minutes, .. } => language.ask_time_out(subject, &Period::minutes(*minutes).to_string()),
        Moderation::Remove(_) => language.ask_remove(subject),
        Moderation::GiveRole { .. } => language.ask_give_role(subject, &language.in_quotes(&as_name(role_name))),
    };
    format!("{question}\n{}", language.who_confirms(LIFETIME.num_minutes()))
}
