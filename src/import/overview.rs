//! The parts of the report that cover the whole install: what no step has read, and who can write to the bot.

use anyhow::Result;
use pinchbot_engine::{
    account::account_name,
    config::{Channel, Config, DmPolicy, GroupPolicy},
    notice::{Language, Remedy},
    startup::Startup,
};

use super::{
    Report, UNUSED,
    disk::{list_folder, name_of},
    report::Disclosure,
    sessions::Sessions,
    source::Source,
};

/// The starts of the names in the state folder that some part of the import reads.
const READ_PREFIXES: &str = "openclaw.json clawdbot.json moltbot.json .env agents credentials cron exec-approvals \
    skills state workspace";

pub(super) fn list_unused(source: &Source, agents: &[Sessions], report: &mut Report) -> Result<()> {
    for name in list_folder(&source.folder)?.iter().map(|path| name_of(path)) {
        if READ_PREFIXES.split_whitespace().any(|start| name.starts_with(start)) {
            continue;
        }
        match name.as_str() {
            "hooks" | "extensions" | "plugins" => report.left.add(name, "JavaScript hooks and plugins cannot run here"),
            "memory" => report.left.add(name, "the search index is rebuilt from your notes"),

            _ => report.left.add(name, UNUSED),
        }
    }
    for id in list_folder(&source.folder.join("agents"))?.iter().map(|path| name_of(path)) {
        if !agents.iter().any(|it| it.agent == id) {
            report.left.add(format!("agents/{id}"), "the config has no such agent");
        }
    }
    Ok(())
}

/// Names what the owner would otherwise notice only after the start.
pub(super) fn list_what_differs(startup: &Startup, has_conversations: bool, report: &mut Report) {
    let speech = &startup.speech;
    if startup.agents[0].models == ["preview"] {
        report.check.add("the model", "none is named and no key was found, so only the built-in preview answers");
    }
    if speech.hears() && startup.config.settings.tools.media.audio.models.is_empty() {
        let why = "they go to the first provider that transcribes and has a key. If OpenClaw ran a whisper \
            program that is not on PATH here, give its command to `pinchbot onboard --only speech`";
        report.check.add("voice notes", why);
    }
    let hearing = speech.transcribers.iter().map(|it| (it.name(), it.shutdown()));
    for (name, day) in hearing.chain(speech.speaker.iter().map(|it| (it.name(), it.shutdown()))) {
        if let Some(day) = day {
            report.check.add(name, Language::English.remedy(Remedy::ReplaceModel(day)));
        }
    }
    for maker in &startup.models.picture_makers {
        if let Some(day) = maker.shutdown() {
            report.check.add(maker.name(), Language::English.replace_picture_model(day));
        }
    }
    if has_conversations {
        report.left.add("pictures and files in conversations", "a note stands in the place of each");
        report.left.add("group chatter", "only the messages that the bot answered are imported");
    }
    report.left.add("the skills that ship inside OpenClaw", "copy the folder of any that you use into skills/");
    if startup.config.accounts.iter().any(|it| it.channel.admits_a_group()) {
        report.changed.add("skills in groups", "a room has only those that its `skills` list names");
    }
}

pub(super) fn list_who_gets_in(config: &Config, report: &mut Report) {
    for account in config.accounts.iter().filter(|account| matches!(config.token(account), Ok(Some(_)))) {
        let channel = &account.channel;
        let direct = who_may_write(channel);
        let groups = admitted_groups(channel);
        let what = account_name(account.connector.name, &account.id);
        report.groups_see.push(Disclosure { what, holds: format!("direct chats: {direct}; groups: {groups}") });
    }
}

fn who_may_write(channel: &Channel) -> &'static str {
    let policy = channel.dm_policy();
    if policy == DmPolicy::Disabled {
        return "only you";
    }
    if channel.allow_from.admits("*") {
        return "anyone";
    }
    if policy == DmPolicy::Pairing { "you, allowFrom and those you pair" } else { "you and allowFrom" }
}

fn admitted_groups(channel: &Channel) -> String {
    if matches!(channel.group_policy.unwrap_or_default(), GroupPolicy::Disabled) {
        return "none".into();
    }
    let listed = channel.groups.iter().chain(&channel.guilds).filter(|(_, rule)| rule.enabled != Some(false));
    let listed: Vec<_> = listed.map(|(id, _)| if id == "*" { "any" } else { id }).collect();
    if !listed.is_empty() {
        return listed.join(", ");
    }
    let has_no_rules = channel.groups.is_empty() && channel.guilds.is_empty();
    if has_no_rules && channel.admits_a_group() { "any".into() } else { "those you /allow".into() }
}
