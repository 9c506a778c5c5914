//! `/privacy`: what is kept of this chat and who gets it, from the settings that hold for it now.

use std::collections::BTreeSet;

use anyhow::Result;
use pinchbot_base::scope::Scope;
use pinchbot_common::Venue;
use pinchbot_model::Chain;

use super::context_now;
use crate::{
    app::{App, Change},
    config::RoomMemory,
    context::TurnContext,
    gate::{Gate, Incoming},
    notice::Language,
    tools::IMAGE_GENERATE,
};

pub(super) async fn privacy(gate: &Gate<'_>, change: &mut Change<'_>, message: &Incoming<'_>) -> Result<String> {
    let app = change.app;
    let language = message.language;
    let context = context_now(gate, change, message).await?;
    let limits = &gate.settings.limits;
    let mut lines = Vec::new();
    if context.scope == Scope::Private {
        lines.push(language.privacy_of_own_chat());
    } else {
        // The inbox has a copy of each message, and may be set to outlast the record.
        let days = limits.record_days().max(limits.retention_days());
        lines.push(language.privacy_of_record(days, limits.recorded_messages));
        lines.extend((context.room_memory != RoomMemory::Off).then(|| language.privacy_of_notes()));
    }
    lines.push(language.privacy_of_files(limits.retention_days()));
    lines.extend(readers(language, &context));
    lines.extend(providers(app, language, &context));
    lines.push(if context.scope == Scope::Private { language.privacy_forget() } else { language.privacy_forget_me() });
    Ok(lines.iter().map(|line| format!("- {line}")).collect::<Vec<_>>().join("\n"))
}

fn readers(language: Language, context: &TurnContext) -> Vec<String> {
    match context.venue {
        _ if context.scope == Scope::Private => vec![language.privacy_read_by_no_room()],
        Venue::Direct => vec![language.privacy_read_by_owner()],
        Venue::Channel(_) => vec![language.privacy_read_by_members(), language.privacy_read_by_server()],
        _ => vec![language.privacy_read_by_members()],
    }
}

fn providers(app: &App, language: Language, context: &TurnContext) -> Vec<String> {
    let for_pictures = app.models.for_pictures(&app.config.settings);
    let chains = [&context.models, &context.summary_models].into_iter().chain(&for_pictures);
    let for_heartbeats = context.agent.heartbeat.as_ref().and_then(|heartbeat| heartbeat.model.as_ref());
    let defaults = &app.config.settings.agents.defaults;
    let for_other_work = [for_heartbeats, defaults.subagents.model.as_ref(), defaults.listen_model.as_ref()];
    let others: Vec<_> = for_other_work.into_iter().flatten().filter_map(|name| app.models.get(name).ok()).collect();
    let models = chains.flat_map(Chain::models).chain(&others).map(|model| model.reference());
    let mut lines = Vec::from_iter(listed(models).map(|names| language.privacy_of_models(&names)));
    lines.extend(listed(app.speech.services()).map(|names| language.privacy_of_speech(&names)));
    let makes_pictures = context.policies.check(IMAGE_GENERATE.subject()).is_ok();
    let makers = app.models.picture_makers.iter().filter(|_| makes_pictures).map(|maker| maker.name());
    lines.extend(listed(makers).map(|names| language.privacy_of_pictures(&names)));
    let embedder = context.agent.memory.embedder_for(&context.scope);
    lines.extend(listed(embedder).map(|names| language.privacy_of_search(&names)));
    lines
}

/// The providers of these models, each once. `None` if there are none.
fn listed<'a>(references: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let providers: BTreeSet<_> = references.into_iter().filter_map(|reference| reference.split('/').next()).collect();
    let names: Vec<_> = providers.iter().map(|provider| format!("`{provider}`")).collect();
    (!names.is_empty()).then(|| names.join(", "))
}
