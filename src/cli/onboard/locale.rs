//! The time zone and the language.

use std::path::Path;

use anyhow::{Context, Result};
use chrono::Utc;
use pinchbot_base::{clock::Tz, home::Home, scope::Scope};
use pinchbot_engine::notice::Language;
use pinchbot_workspace::{WrittenZone, zone_described_as};

use super::{ask, draft::Draft};
use crate::cli::style::Status;

pub fn ask(home: &Home) -> Result<()> {
    ask::heading("Time zone and language");
    let mut draft = Draft::open(home)?;
    let agent = draft.startup()?.agents[0].clone();
    let zone = loop {
        match parse_zone(&ask::line("Your time zone, or its city?", Some(agent.zone().name()))?) {
            Ok(zone) => break zone,
            Err(why) => Status::Failed.print(&format!("{why}.")),
        }
    };
    // The host's zone is saved, since a service may run in another. A zone from USER.md is not, so that it follows that
    // file.
    let user_file = agent.workspace.files(&Scope::Private).read_text(Path::new("USER.md")).ok().flatten();
    let written = user_file.and_then(|text| WrittenZone::in_user_file(&text).zone()).or(draft
        .config
        .settings
        .agents
        .defaults
        .user_timezone);
    if zone != agent.zone() || written.is_none() {
        record_zone(zone, &mut draft)?;
    }
    Status::Ok.print(&format!("It is {} in {zone}.", Utc::now().with_timezone(&zone).format("%H:%M on %A")));

    ask::hint("The assistant answers in any language. This one is for its first files and the bot's notices.");
    let current = draft.config.language();
    let titles = Language::ALL.map(|language| language.own_name().to_owned());
    let default = Language::ALL.iter().position(|language| *language == current).unwrap_or_default();
    let language = Language::ALL[ask::choice("Which language?", &titles, default)?];
    if language != draft.config.settings.agents.defaults.language.unwrap_or_default() || language != current {
        draft.set(&["agents", "defaults", "language"], language.code())?;
    }
    draft.save()
}

pub fn parse_zone(typed: &str) -> Result<Tz> {
    zone_described_as(typed)
        .with_context(|| format!("{typed:?} is not a time zone; write one such as Europe/Berlin, Tokyo or UTC+8"))
}

/// Writes the zone under whichever of the setting's two names the config uses.
pub fn record_zone(zone: Tz, draft: &mut Draft) -> Result<()> {
    let name = if draft.written(&["agents", "defaults", "timezone"]).is_null() { "userTimezone" } else { "timezone" };
    draft.set(&["agents", "defaults", name], zone.name())
}
