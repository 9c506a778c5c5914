//! Moves an OpenClaw install here. All of it is read and tried before anything is written, and a dry run stops there.

mod audiences;
mod chats;
mod files;
mod histories;
mod jobs;
mod local;
mod people;
mod plan;
mod report;
mod said;
mod sessions;
mod settings;
mod source;
mod tables;
mod tool_notes;
mod transcript;
mod tree;
mod variables;
mod workspaces;

use std::{collections::BTreeSet, env, path::Path};

use anyhow::{Context, Result, anyhow};
use audiences::Sorter;
use chats::Chats;
use files::Files;
use histories::{Histories, Reader};
use people::Pairing;
pub use people::{Candidate, Owners, is_persons_id};
use pinchbot_base::home::{Home, scratch_folder};
use pinchbot_common::Connector;
use pinchbot_engine::{
    account::account_name,
    config::{Config, DmPolicy, GroupPolicy},
};
use plan::ImportPlan;
use report::Sight;
pub use report::{Counts, Notes, Report};
use sessions::Sessions;
use source::{Source, name_of, names_in};
use tempfile::TempDir;
use tree::{Key, Tree, word};

use crate::startup::CONNECTORS;

const UNUSED: &str = "Pinchbot has no use for it";
/// The starts of the names in the state folder that some part of the import reads.
const READ: &str = "openclaw.json clawdbot.json moltbot.json .env agents credentials cron exec-approvals skills state \
    workspace";

/// Shows how far an import has come.
pub trait Progress {
    fn show(&mut self, work: &str, done: usize, total: usize);
}

/// An install that has been found, of which the owner is yet to be named.
pub struct Found {
    source: Source,
    home: Home,
    tree: Tree,
    pairings: BTreeSet<Pairing>,
    report: Report,
    pub platforms: Vec<&'static Connector>,
    pub candidates: Vec<Candidate>,
}

impl Found {
    pub async fn open(folder: Option<&Path>, home: &Home) -> Result<Self> {
        plan::lock_if_used(home)?;
        let source = Source::open(folder).await?;
        let mut report = Report { source: source.folder.clone(), home: home.path().to_owned(), ..Report::default() };
        let tree = settings::respell(&source, &mut report)?;
        let pairings = people::pairings(&source, &mut report).await?;
        let is_configured = |connector: &&Connector| tree.has(Key::from("channels").child(connector.name));
        let mut platforms: Vec<_> = CONNECTORS.iter().filter(is_configured).collect();
        if platforms.is_empty() {
            platforms.extend(CONNECTORS);
        }
        let candidates = people::candidates(&tree, &pairings, &platforms);
        Ok(Self { source, home: home.clone(), tree, pairings, report, platforms, candidates })
    }

    pub async fn plan(
        self,
        owners: &Owners,
        with_transcripts: bool,
        progress: &mut dyn Progress,
    ) -> Result<ImportPlan> {
        let Self { source, home, mut tree, pairings, mut report, candidates, .. } = self;
        report.owners = owners.written();
        let mut files = Files::new(&source.folder, home.path())?;
        let workspaces = workspaces::plan(&source, &mut tree, &home, &mut files, &mut report).await?;
        let settings = settings::translate(&source, tree, owners, &home, &mut report).await?;
        let config = &settings.startup.config;
        let models = &settings.startup.models;
        let local = &settings.local;
        let main_key = word(source.config.get("session.mainKey")).unwrap_or("main".into()).to_lowercase();
        let chats = &Chats { config, owners, main_key };
        let scopes = source.config.find("session.groupScope bindings.*.session.groupScope");
        let groups_in_main = scopes.iter().any(|key| source.config.get(key) == "main");
        let shared_main = people::shared_main(&source, &candidates, owners);

        let mut histories = Histories::new()?;
        let mut all_sessions = Vec::new();
        for workspace in &workspaces {
            let agent = settings.startup.agent(Some(&workspace.agent))?;
            report.groups_see.extend(workspace.sights(agent.workspace.shared(), &files));
            let sessions = Sessions::read(&source, &agent.id).await?;
            if with_transcripts {
                let private_phrases = &workspace.private_phrases(&files)?;
                let zone = agent.zone();
                let sorter = Sorter { agent: &agent.id, chats, private_phrases, zone };
                let reader = Reader { sorter, sessions: &sessions, models, local, shared_main, groups_in_main };
                let read = histories.read(&reader, &mut report, progress).await;
                read.map_err(|error| anyhow!("{error:#}. With --no-transcripts the rest is imported"))?;
            } else {
                report.left.add(format!("sessions of {} ({})", agent.id, sessions.list.len()), "--no-transcripts");
            }
            all_sessions.push(sessions);
        }
        let mut translator = jobs::Translator { chats, sessions: &all_sessions, models, local, report: &mut report };
        let jobs = jobs::read(&source).await?.iter().filter_map(|job| translator.translate(job)).collect();
        let pairings = people::in_force(&pairings, config, owners, &mut report);
        list_the_rest(&source, &all_sessions, &mut report)?;
        list_who_gets_in(config, &mut report);
        if settings.startup.agents[0].models == ["preview"] {
            report.check.add("the model", "none is named and no key was found, so only the built-in preview answers");
        }
        if settings.startup.speech.hears() && config.settings.tools.media.audio.models.is_empty() {
            let why = "they go to the first provider that transcribes and has a key. If OpenClaw ran a whisper \
                program that is not on PATH here, set tools.media.audio.enabled to false";
            report.check.add("voice notes", why);
        }

        let config = Some(settings.text);
        let variables = settings.variables;
        let mut plan = ImportPlan { report, home, config, variables, files, pairings, jobs, histories };
        plan.compare().await?;
        Ok(plan)
    }
}

fn list_the_rest(source: &Source, agents: &[Sessions], report: &mut Report) -> Result<()> {
    for name in names_in(&source.folder)?.iter().map(|path| name_of(path)) {
        match name.as_str() {
            "hooks" | "extensions" | "plugins" => report.left.add(name, "JavaScript hooks and plugins cannot run here"),
            "memory" => report.left.add(name, "the search index is rebuilt from your notes"),
            _ if READ.split_whitespace().any(|start| name.starts_with(start)) => {}
            _ => report.left.add(name, UNUSED),
        }
    }
    for id in names_in(&source.folder.join("agents"))?.iter().map(|path| name_of(path)) {
        if !agents.iter().any(|it| it.agent == id) {
            report.left.add(format!("agents/{id}"), "the config has no such agent");
        }
    }
    Ok(())
}

fn list_who_gets_in(config: &Config, report: &mut Report) {
    for account in config.accounts.iter().filter(|account| matches!(config.token(account), Ok(Some(_)))) {
        let channel = &account.channel;
        let direct = match channel.dm_policy() {
            DmPolicy::Disabled => "only you",
            _ if channel.allow_from.admits("*") => "anyone",
            DmPolicy::Pairing => "you, allowFrom and those you pair",
            DmPolicy::Allowlist | DmPolicy::Open => "you and allowFrom",
        };
        let listed = channel.groups.iter().chain(&channel.guilds).filter(|(_, rule)| rule.enabled != Some(false));
        let listed: Vec<_> = listed.map(|(id, _)| if id == "*" { "any" } else { id }).collect();
        let groups = match channel.group_policy.unwrap_or_default() {
            GroupPolicy::Disabled => "none".into(),
            _ if !listed.is_empty() => listed.join(", "),
            _ if channel.groups.is_empty() && channel.guilds.is_empty() && channel.admits_a_group() => "any".into(),
            _ => "those you /allow".into(),
        };
        let what = account_name(account.connector.name, &account.id);
        report.groups_see.push(Sight { what, holds: format!("direct chats: {direct}; groups: {groups}") });
    }
}

/// For copies that hold keys and conversations.
fn private_scratch() -> Result<TempDir> {
    scratch_folder(&env::temp_dir(), "pinchbot-import").context("cannot make a scratch folder")
}
