//! `/approve` and `/elevated`.

use anyhow::Result;
use chrono::TimeDelta;
use pinchbot_base::scope::Scope;
use pinchbot_store::Permit;

use super::first_word;
use crate::{
    app::Change,
    approvals::{self, Choice},
    gate::{Gate, Incoming},
};

pub(super) async fn approve(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    arguments: &str,
) -> Result<String> {
    let lower = arguments.to_lowercase();
    let language = message.language;
    let app = change.app;
    let may_answer = |it: &_| approvals::may_answer(gate, app, it, &message.envelope.trusted.sender.id);
    let (code, word) = first_word(&lower);
    let Some(choice) = Choice::named(word).filter(|_| !code.is_empty()) else {
        let mut open = change.db.open_approvals().await?;
        open.retain(may_answer);
        return approvals::list(&change.db, language, &open).await;
    };
    approvals::decide(change, code, choice, may_answer).await?.notice(&change.db, language).await
}

pub(super) async fn elevate(
    gate: &Gate<'_>,
    change: &mut Change<'_>,
    message: &Incoming<'_>,
    word: &str,
) -> Result<String> {
    let language = message.language;
    let permit = Permit::Elevation(&message.session);
    let sender = &message.envelope.trusted.sender.id;
    let own = gate.settings.agents.list.iter().filter(|it| it.id == gate.agent.id).map(|it| &it.tools.elevated);
    let mut settings = own.chain([&gate.settings.tools.elevated]);
    change.db.take_permit(permit).await?;
    Ok(if message.scope != Scope::Private || gate.agent.has_own_owner() {
        language.only_in_private()
    } else if word.eq_ignore_ascii_case("off") {
        language.not_elevated()
    } else if settings.all(|it| it.for_sender(gate.account.connector.name, sender.as_str()).is_enabled()) {
        change.db.add_permit(permit, TimeDelta::minutes(10)).await?;
        language.elevated()
    } else {
        language.elevation_is_off()
    })
}
