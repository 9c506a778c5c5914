//! All that an import will write, checked against what the home folder holds, and then written.

use std::path::Path;

use anyhow::{Context, Result, bail};
use chrono::Utc;
use pinchbot_base::{
    env::Env,
    home::{BOT_LOCK, Home, Lock, replace_file},
    scope::SessionKey,
};
use pinchbot_common::UserId;
use pinchbot_store as store;
use pinchbot_store::{Decision, Location, Store, Subject};

use super::{
    Counts, Progress, Report, disk::name_of, files::Files, histories::Histories, jobs::Job, variables::Variables,
};

const MAX_CLASHES_NAMED: usize = 10;

/// Everything that an import will write.
pub struct ImportPlan {
    pub report: Report,
    pub(super) home: Home,
    /// The config's text. It is `None` if the home folder already has the same.
    pub(super) config: Option<String>,
    pub(super) variables: Variables,
    pub(super) files: Files,
    pub(super) pairings: Vec<(String, UserId)>,
    pub(super) jobs: Vec<Job>,
    pub(super) histories: Histories,
}

/// Takes the bot's lock. Returns `None` if no bot has ever run there, since taking the lock would create its file.
pub fn lock_if_used(home: &Home) -> Result<Option<Lock>> {
    home.lock_file(BOT_LOCK).exists().then(|| lock(home)).transpose()
}

fn lock(home: &Home) -> Result<Lock> {
    home.try_lock(BOT_LOCK)?.with_context(|| format!("Pinchbot is running in {}; stop it first", home.path().display()))
}

fn job_import_key(job: &Job) -> String {
    format!("job {} {}", job.plan.origin.agent, job.id)
}

fn chat_import_key(session: &SessionKey) -> String {
    format!("chat {}", session.as_str())
}

impl ImportPlan {
    /// Takes out what is there already, and fails if anything would be overwritten.
    pub(super) async fn compare(&mut self) -> Result<()> {
        let home = self.home.clone();
        let taken = self.files.compare()?;
        let shown = |path: &Path| path.strip_prefix(home.path()).unwrap_or(path).display().to_string();
        let mut clashes = Vec::new();
        let present = home.config_text()?;
        if !present.trim().is_empty() && self.config.take() != Some(present) {
            clashes.push(shown(&home.config()));
        }
        clashes.extend(self.variables.clashes().map(|name| format!("{name} in .env")));
        let location = Location::from_env(&Env::load(&home)?, &home)?;
        if matches!(location, Location::Server(_)) || home.database().exists() {
            let store = Store::open(location).await?;
            let db = store.read();
            let imported = db.imported().await?;
            let grants = db.grants().await?;
            // A decision that Pinchbot already has about a person is kept, even if it is a denial.
            self.pairings.retain(|(account, id)| grants.latest(account, &Subject::Person(id.clone())).is_none());
            self.jobs.retain(|job| !imported.contains(&job_import_key(job)));
            for chat in &mut self.histories.chats {
                chat.is_done = imported.contains(&chat_import_key(&chat.session));
                if chat.is_done {
                    self.report.left.add(chat_import_key(&chat.session), "an earlier import has brought it");
                } else if !db.latest_history(&chat.session, 0, 1).await?.is_empty() {
                    clashes.push(format!("the conversation {}", chat.session.as_str()));
                }
            }
        }
        clashes.extend(taken.iter().map(|path| shown(path)));
        if !clashes.is_empty() {
            if clashes.len() > MAX_CLASHES_NAMED {
                let more = clashes.split_off(MAX_CLASHES_NAMED).len();
                clashes.push(format!("and {more} more"));
            }
            bail!(
                "{} already holds what would be overwritten: {}. Move that away, or set PINCHBOT_HOME to a new folder",
                home.path().display(),
                clashes.join(", "),
            );
        }
        self.report.imported = self.counts();
        Ok(())
    }

    fn counts(&self) -> Counts {
        Counts {
            files: self.files.planned.len() + usize::from(self.config.is_some()),
            skills: self.files.planned.keys().filter(|path| name_of(path) == "SKILL.md").count(),
            variables: self.variables.added().count(),
            pairings: self.pairings.len(),
            jobs: self.jobs.len(),
            chats: self.histories.pending().count(),
            messages: self.histories.pending().map(|chat| chat.messages).sum(),
        }
    }

    /// The config comes last, and the keys just before, so that an import that is cut short leaves no half of a bot.
    pub async fn apply(self, progress: &mut dyn Progress) -> Result<Report> {
        self.home.create()?;
        let _no_bot = lock(&self.home)?;
        self.files.write(progress)?;

        let store = Store::open(Location::from_env(&Env::load(&self.home)?, &self.home)?).await?;
        let mut tx = store.begin().await?;
        for (account, person) in self.pairings {
            tx.decide(&account, &Decision::Allow(Subject::Person(person))).await?;
        }
        for job in self.jobs {
            tx.mark_imported(job_import_key(&job)).await?;
            let id = tx.add_job(&job.plan, job.next_at).await?;
            if job.plan.payload.watch().is_some() {
                // Starting from an empty output makes the first one a change, so it is sent, as OpenClaw would have.
                tx.begin_watch(id, Utc::now()).await?;
                tx.set_watch_output(id, "", None).await?;
            }
            if job.is_paused {
                tx.save_job(&store::Job { id, next_at: None, is_paused: true, plan: job.plan }).await?;
            }
        }
        for chat in self.histories.pending() {
            tx.mark_imported(chat_import_key(&chat.session)).await?;
        }
        self.histories.save(&mut tx, progress).await?;
        tx.commit().await?;
        store.read().empty_log().await?;

        self.variables.save(&self.home)?;
        if let Some(text) = &self.config {
            replace_file(&self.home.config(), text)?;
        }
        Ok(self.report)
    }
}
