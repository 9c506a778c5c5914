//! `/why`. The owner's own chat shows every chat; anywhere else it shows only that one, and a guest only their own.

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_store::{Filter, Heard};

use crate::{
    app::Change,
    gate::{Gate, Incoming},
    notice::{Title, plain},
    why,
};

const MAX_SHOWN: usize = 5;
const MAX_ADMIN_ACTS_SHOWN: usize = 15;
/// A guest's own messages are looked for among this many.
const MAX_SEARCHED: u32 = 100;

pub(super) async fn why(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    arguments: &str,
) -> Result<String> {
    let trusted = &message.envelope.trusted;
    let language = message.language;
    let asked_about = trusted.reply_to.as_ref().filter(|reply| !reply.ours).map(|reply| reply.message.as_str());
    let sees_all = message.scope == Scope::Private && message.standing.owns_the_bot && asked_about.is_none();
    let only_by_admins = arguments.eq_ignore_ascii_case("admins");
    let filter = Filter {
        only_by_admins,
        session: (!sees_all).then(|| message.session.as_str()),
        chat: asked_about.map(|_| trusted.address.chat.as_str()),
        message: asked_about,
        max: MAX_SEARCHED,
        ..Filter::default()
    };
    // An internal message's text was meant for the model, and may come from another chat.
    let is_shown = |it: &Heard| {
        !it.is_internal
            && it.rule != "why"
            && (message.standing.is_an_owner() || it.sender == trusted.sender.id.as_str())
    };
    let mut heard = change.db.heard(&filter).await?;
    heard.retain(is_shown);
    let mut lines = Vec::new();
    for heard in heard.into_iter().take(if only_by_admins { MAX_ADMIN_ACTS_SHOWN } else { MAX_SHOWN }).rev() {
        let is_private =
            heard.session != message.session && why::is_private_to_another(&change.app.agents, &heard.session);
        let mut entry = why::entry(&change.db, language, heard, is_private).await?;
        if sees_all {
            entry.name_the_person(&change.db, language).await?;
        }
        let time = language.day_and_time(entry.at.with_timezone(&gate.agent.zone()));
        let mut what = vec![time];
        what.extend(sees_all.then(|| language.name_with_id(&entry.place)));
        let is_in_a_room = !matches!(entry.place.title, Some(Title::DirectChat(_)));
        // An owner needs the id of whom they may want to deny.
        what.extend((entry.text.is_none() || is_in_a_room).then(|| language.name_with_id(&entry.author)));
        what.extend(entry.text.map(|text| language.in_quotes(&plain(&text))));
        what.extend(is_private.then(|| language.why_private_mark()));
        let outcome = language.why_outcome(&entry.outcome.replace(' ', "_"));
        let reason = entry.failure.filter(|_| sees_all).unwrap_or(entry.reason);
        lines.push(format!("- {}: **{outcome}**. {}", what.join(" · "), plain(&reason)));
    }
    Ok(if lines.is_empty() { language.nothing_heard() } else { lines.join("\n") })
}
