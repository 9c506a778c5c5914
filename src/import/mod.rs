//! Moves an OpenClaw install here. All of it is read and tried before anything is written, and a dry run stops there.

mod audiences;
mod calls;
mod chats;
mod command_jobs;
mod disk;
mod files;
mod histories;
mod includes;
mod jobs;
mod local;
mod message;
mod overview;
mod people;
mod plan;
mod report;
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
use pinchbot_base::home::{Home, scratch_folder};
use pinchbot_common::Connector;
use tempfile::TempDir;

use self::{
    audiences::Sorter,
    chats::Chats,
    files::Files,
    histories::{Histories, Reader},
    people::Pairing,
    plan::ImportPlan,
    sessions::Sessions,
    source::Source,
    tree::{Key, Tree, text_of},
};
use crate::startup::CONNECTORS;

pub use self::{
    people::{Candidate, Owners, is_persons_id},
    report::{Counts, Notes, Report},
};

const UNUSED: &str = "Pinchbot has no use for it";

/// Shows how far an import has come.
pub trait Progress {
    fn show(&mut self, work: &str, done: usize, total: usize);
}

/// An install that has been found, of which the owner is yet to be named.
pub struct Install {
    source: Source,
    home: Home,
    tree: Tree,
    pairings: BTreeSet<Pairing>,
    report: Report,
    pub platforms: Vec<&'static Connector>,
    pub candidates: Vec<Candidate>,
}

impl Install {
    pub async fn open(folder: Option<&Path>, home: &Home) -> Result<Self> {
        plan::lock_if_used(home)?;
        let source = Source::open(folder).await?;
        let mut report = Report { source: source.folder.clone(), home: home.path().to_owned(), ..Report::default() };
        let tree = settings::normalize(&source, &mut report)?;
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
        let main_key = text_of(source.config.get("session.mainKey")).unwrap_or("main".into()).to_lowercase();
        let chats = &Chats { config, owners, main_key };
        let scopes = source.config.find("session.groupScope bindings.*.session.groupScope");
        let groups_in_main = scopes.iter().any(|key| source.config.get(key) == "main");
        let shared_main = people::shared_main(&source, &candidates, owners);

        let mut histories = Histories::new()?;
        let mut all_sessions = Vec::new();
        for workspace in &workspaces {
            let agent = settings.startup.agent(Some(&workspace.agent))?;
            report.groups_see.extend(workspace.disclosures(agent.workspace.shared(), &files));
            let sessions = Sessions::read(&source, &agent.id).await?;
            if with_transcripts {
                let private_phrases = &workspace.private_phrases(&files)?;
                let zone = agent.zone();
                let sorter = Sorter { agent: &agent.id, chats, private_phrases, zone };
                let reader = Reader {
                    sorter,
                    sessions: &sessions,
                    models,
                    local,
                    shared_main,
                    groups_in_main,
                    lurks: agent.lurks,
                };
                let read = histories.read(&reader, &mut report, progress).await;
                read.map_err(|error| anyhow!("{error:#}. With --no-transcripts the rest is imported"))?;
            } else {
                report.left.add(format!("sessions of {} ({})", agent.id, sessions.list.len()), "--no-transcripts");
            }
            all_sessions.push(sessions);
        }
        let mut translator = jobs::Translator {
            chats,
            sessions: &all_sessions,
            workspaces: &workspaces,
            models,
            local,
            report: &mut report,
        };
        let jobs = jobs::read(&source).await?.iter().filter_map(|job| translator.translate(job)).collect();
        let pairings = people::valid_pairings(&pairings, config, owners, &mut report);
        overview::list_unused(&source, &all_sessions, &mut report)?;
        overview::list_who_gets_in(config, &mut report);
        overview::list_what_differs(&settings.startup, !histories.chats.is_empty(), &mut report);

        let config = Some(settings.text);
        let variables = settings.variables;
        let mut plan = ImportPlan { report, home, config, variables, files, pairings, jobs, histories };
        plan.compare().await?;
        Ok(plan)
    }
}

/// Makes a private temporary folder, for copies that hold keys and conversations.
fn private_scratch() -> Result<TempDir> {
    scratch_folder(&env::temp_dir(), "pinchbot-import").context("cannot make a scratch folder")
}
