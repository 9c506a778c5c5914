//! Cron jobs. One that would do more here than it did there comes over paused, or not at all.

use anyhow::{Context, Result, bail, ensure};
use chrono::{DateTime, NaiveDate, NaiveDateTime, TimeDelta, Utc};
use pinchbot_base::{
    clock::{self, Rule, RuleInput, Tz},
    scope::Scope,
    text,
};
use pinchbot_common::UserId;
use pinchbot_engine::agent::Models;
use pinchbot_store::{JobPlan, JobPrompt, Notify, Origin, Payload, Watch};
use serde_json::Value;

use super::{
    Report, Source,
    chats::{Chats, Route, SessionKind},
    command_jobs,
    disk::read_json,
    local::LocalModels,
    report::Disclosure,
    sessions::Sessions,
    tree::{first_text_of, items, text_of},
    workspaces::Workspace,
};
use crate::terminal;

/// The prefixes of `declarationKey` that mark the jobs which OpenClaw makes for itself.
const BUILT_IN_JOBS: [&str; 4] = ["heartbeat:", "skill-collection-review:", "openclaw-backup", "memory-core:"];
const MAX_NAME_LENGTH: usize = 80;
const MAX_EXCERPT_LENGTH: usize = 200;

/// An imported job.
pub struct Job {
    pub id: String,
    pub plan: JobPlan,
    pub next_at: DateTime<Utc>,
    pub is_paused: bool,
}

pub async fn read(source: &Source) -> Result<Vec<Value>> {
    let rows: Vec<(String,)> = source.tables.rows("SELECT job_json FROM cron_jobs ORDER BY rowid", None).await?;
    if !rows.is_empty() {
        return rows.iter().map(|(json,)| source.tables.parse(json)).collect();
    }
    let file = source.resolve(&text_of(source.config.get("cron.store")).unwrap_or("cron/jobs.json".into()))?;
    let store = read_json(&file)?;
    ensure!(store.is_null() || store["jobs"].is_array(), "{} is damaged: it has no list of jobs", file.display());
    Ok(items(&store["jobs"]).to_vec())
}

/// Turns OpenClaw's jobs into ours.
pub struct Translator<'a> {
    pub chats: &'a Chats<'a>,
    /// Each agent's sessions, with the default agent's first.
    pub sessions: &'a [Sessions],
    pub workspaces: &'a [Workspace],
    pub models: &'a Models,
    pub local: &'a LocalModels,
    pub report: &'a mut Report,
}

impl Translator<'_> {
    pub fn translate(&mut self, job: &Value) -> Option<Job> {
        let what = format!("job {}", first_text_of(job, "/name /id").unwrap_or_default());
        self.attempt(job, &what).map_err(|why| self.report.left.add(&what, why)).ok()
    }

    fn attempt(&mut self, job: &Value, what: &str) -> Result<Job> {
        let declared = text_of(&job["declarationKey"]).unwrap_or_default();
        let now = Utc::now();
        let prompt_text = first_text_of(job, "/payload/message /payload/text");
        let is_built_in = BUILT_IN_JOBS.iter().any(|start| declared.starts_with(start));
        ensure!(
            !is_built_in && !prompt_text.iter().any(|it| it.starts_with("__openclaw_")),
            "it is OpenClaw's own upkeep"
        );
        ensure!(job["trigger"].is_null(), "a script decides whether it runs, and Pinchbot runs none");
        let mode = text_of(&job["delivery"]["mode"]).unwrap_or_default();
        ensure!(mode != "webhook", "it reports to a webhook, and a job here reports to a chat");
        let is_reminder = job["payload"]["kind"] == "systemEvent";
        let is_silent = !is_reminder && (mode == "none" || job["payload"]["deliver"] == false);
        let is_command = job["payload"]["kind"] == "command";
        let command =
            is_command.then(|| command_jobs::command_line(&job["payload"], is_silent, self.workspaces)).transpose()?;
        let words = if let Some(command) = &command {
            command.text.clone()
        } else {
            let is_prompt = is_reminder || job["payload"]["kind"] == "agentTurn";
            prompt_text.filter(|_| is_prompt).context("it is a script, and a job here is a prompt or a command")?
        };
        // OpenClaw ran a job that has no zone in the host's zone, whatever `userTimezone` said.
        let zone = text_of(&job["schedule"]["tz"]).map_or(Ok(Tz::of_host()), |name| clock::zone(&name))?;
        let rule = rule(job, zone, now)?;

        let (mut origin, mut pause_reason) = self.origin(job, is_silent)?;
        if let Some(command) = &command {
            self.report.check.add(what, command_jobs::what_differs(&job["payload"]));
            for name in &command.left_out {
                self.report
                    .left
                    .add(format!("{name} of {what}"), "it may be a secret; put it in .env and sandbox.passEnv");
                pause_reason = Some("a variable of its command is left out");
            }
            if origin.scope != Scope::Private && command.may_hold_secret {
                origin = owners_origin(&origin.agent);
                pause_reason =
                    Some("it now reports to you: its command may hold a secret, and a room can list its jobs");
            } else if origin.scope != Scope::Private {
                pause_reason = Some("a room's command needs a grant of exec, and has only that room's folder");
            }
        }
        let allowed = job["payload"]["toolsAllow"].as_array().filter(|_| job["payload"]["toolsAllowIsDefault"] != true);
        if allowed.is_some_and(|tools| !tools.contains(&"*".into())) {
            pause_reason = Some("it had a list of tools of its own, and here it would have all of its chat's");
        }
        let mut model = text_of(&job["payload"]["model"]);
        if let Some(error) = model.as_ref().and_then(|name| self.models.get(name).err()) {
            self.report.left.add(format!("the model of {what}"), error);
            if model.take().is_some_and(|name| self.local.is_model_name(&name)) {
                pause_reason = Some("your own model for it cannot be used here, and its chat's would take its place");
            }
        }
        let stays_local = |name: &str| self.models.get(name).is_ok_and(|it| it.is_local() || it.is_on_own_server());
        if model.as_ref().is_some_and(|name| self.local.is_model_name(name) && !stays_local(name)) {
            pause_reason = Some("your own model for it has a public address, so a hosted one would stand in for it");
        }
        if text_of(&job["sessionTarget"]).is_some_and(|target| target == "current" || target.starts_with("session:")) {
            let why = "it ran with a conversation in view, and here it starts afresh; put what it must know into its \
                prompt, or have it read the chat with sessions_history";
            self.report.check.add(what, why);
        }
        if let Some(pause_reason) = pause_reason {
            self.report.check.add(what, format!("paused, since {pause_reason}; `pinchbot cron update` resumes it"));
        }
        if let Scope::Shared(room) = &origin.scope {
            let holds = format!("runs without your private files: {}", text::clip(&words, MAX_EXCERPT_LENGTH));
            self.report.groups_see.push(Disclosure { what: format!("{what}, in {room}"), holds });
        }
        let thinking = text_of(&job["payload"]["thinking"]).and_then(|level| level.parse().ok());
        let prompt = |text| Payload::Prompt(JobPrompt { text, model, thinking });
        let payload = if is_command {
            Payload::Watch { watch: Watch::Command(words), prompt: None }
        } else if is_reminder {
            prompt(format!("This reminder is due. Pass it on, or do what it asks:\n{words}"))
        } else if is_silent {
            prompt(format!("{words}\n\nNo one waits for a report. When it is done, answer NO_REPLY."))
        } else {
            prompt(words)
        };
        let name = text_of(&job["name"]).map(|name| text::clip(&name, MAX_NAME_LENGTH).into_owned());
        Ok(Job {
            id: first_text_of(job, "/id /jobId /name").context("it has no id")?,
            next_at: rule.next_after(now, zone).context("it would never run")?,
            is_paused: job["enabled"] == false || pause_reason.is_some(),
            plan: JobPlan { name, rule, zone, payload, origin, notify: Notify::NoOne },
        })
    }

    /// Returns the chat that the job reports to, and a reason to pause the job if that chat may be the wrong one.
    fn origin(&self, job: &Value, is_silent: bool) -> Result<(Origin, Option<&'static str>)> {
        let agent = text_of(&job["agentId"]).map(|id| id.to_lowercase());
        let sessions = self.sessions.iter().find(|it| agent.as_ref().is_none_or(|id| it.agent == *id));
        let sessions = sessions.context("its agent is not in the config")?;
        let made_in = first_text_of(job, "/sessionKey /owner/sessionKey").unwrap_or(self.chats.main_key.clone());
        let last = sessions.find(&made_in).map(|session| session.route.clone()).unwrap_or_default();
        let home = match self.chats.kind(&made_in, &last) {
            SessionKind::Chat(route) => Some(route),
            _ => None,
        };
        let named = first_text_of(job, "/delivery/to /payload/to").filter(|_| !is_silent).map(|to| Route {
            platform: first_text_of(job, "/delivery/channel /payload/channel /payload/provider")
                .filter(|name| name != "last")
                .or(last.platform.clone()),
            account: text_of(&job["delivery"]["accountId"]),
            to: Some(text_of(&job["delivery"]["threadId"]).map_or(to.clone(), |topic| format!("{to}:topic:{topic}"))),
        });
        let has_own_owner = |route: &Route| route.to.is_some() && !self.chats.is_owners(route);
        let Some(route) = named.or(home.clone()) else {
            let pause_reason =
                (has_own_owner(&last) && !is_silent).then_some("it went to whoever wrote last, who was not you");
            return Ok((owners_origin(&sessions.agent), pause_reason));
        };
        let is_there = |key: &str| route.to.as_ref().and_then(|to| to.rsplit(':').next()) == key.rsplit(':').next();
        let server = sessions.list.iter().filter(|it| is_there(&it.key)).find_map(|it| it.server.as_deref());
        let origin = self.chats.origin(&sessions.agent, &route, server).map_err(anyhow::Error::msg)?;
        ensure!(!origin.message.sender.id.as_str().is_empty(), "you named no id of yours on its platform");
        ensure!(
            origin.message.venue.server().is_none_or(|it| !it.as_str().is_empty()),
            "its channel's server is not known"
        );
        let was_made_by_others = origin.scope == Scope::Private && home.as_ref().is_some_and(has_own_owner);
        Ok((origin, was_made_by_others.then_some("it was made in a room, and would run with your private files")))
    }
}

/// As for a job from `pinchbot cron`, which goes to the owner's direct chat.
fn owners_origin(agent: &str) -> Origin {
    Origin::of_owner(agent, terminal::CONNECTOR.name, UserId::new(terminal::OWNER))
}

fn rule(job: &Value, zone: Tz, now: DateTime<Utc>) -> Result<Rule> {
    let schedule = &job["schedule"];
    let instant = |value: &Value| value.as_i64().and_then(DateTime::from_timestamp_millis);
    let parse = |wish| Ok(Rule::parse(&wish, zone, now)?);
    if let Some(every) = schedule["everyMs"].as_i64() {
        let every = TimeDelta::try_seconds(every / 1000).filter(|it| it.num_seconds() > 0);
        let every = every.context("it repeats more often than once a second")?.num_seconds();
        let anchor = instant(&schedule["anchorMs"]).or(instant(&job["createdAtMs"])).unwrap_or(now);
        let wait = every - (now - anchor).num_seconds().rem_euclid(every);
        let first =
            TimeDelta::try_seconds(wait).and_then(|wait| now.checked_add_signed(wait)).unwrap_or(now).max(anchor);
        parse(RuleInput { every: Some(&format!("{every}s")), at: Some(&first.to_rfc3339()), cron: None })
    } else if let Some(expression) = first_text_of(schedule, "/expr /cron") {
        parse(RuleInput { cron: Some(&expression), ..RuleInput::default() })
    } else if let Some(at) = text_of(&schedule["at"]).and_then(|at| time(&at)).or(instant(&schedule["atMs"])) {
        ensure!(at > now, "its time has passed");
        Ok(Rule::At(at))
    } else {
        bail!("its schedule is not a time, a period or a cron expression")
    }
}

/// Parses a time, which is in UTC unless it has an offset.
fn time(text: &str) -> Option<DateTime<Utc>> {
    let wall = || text.parse::<NaiveDateTime>().or_else(|_| NaiveDateTime::parse_from_str(text, "%FT%R")).ok();
    let day = || text.parse::<NaiveDate>().ok()?.and_hms_opt(0, 0, 0);
    let with_offset =
        text.parse().ok().or_else(|| DateTime::parse_from_str(text, "%FT%R%#z").ok().map(|it| it.to_utc()));
    with_offset.or_else(|| Some(wall().or_else(day)?.and_utc()))
}
