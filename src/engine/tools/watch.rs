//! `exec` and `web_fetch` as a watch uses them, with no turn. It can do only what a job in its chat could.
//!
//! A command's output is outside text, and no one looks on while it runs. So it cannot write to its chat's folder.

use std::{collections::BTreeSet, fmt, path::PathBuf, slice};

use anyhow::{Context, Result, anyhow, bail, ensure};
use chrono::{DateTime, Utc};
use pinchbot_base::{address::parse_url, text};
use pinchbot_host::shell::{Access, Arguments, Confinement, Decision, PreparedCommand};
use pinchbot_store::{Job, OutsideMark, Preferences, Watch};
use tokio::time::timeout;
use url::Url;

use super::{Toolset, confinement::confinement_in, exec::EXEC, web::WEB_FETCH};
use crate::{
    app::App,
    context::{TurnContext, TurnKind},
    edits, gate, schedule,
    tool_policy::Withheld,
};

/// Each hidden path costs the sandbox a mount. Past this many, the workspace's top folders are hidden instead.
const MAX_HIDDEN_PATHS: usize = 100;
const MAX_PATHS_LENGTH: usize = 200;

/// One check of a watch, which the rules allow.
pub enum Check {
    Command { command: Box<PreparedCommand>, confinement: Box<Confinement>, restriction: Option<Restriction> },
    Address(Url),
}

/// What is kept from a command because of marked files. It may be why the command fails.
pub enum Restriction {
    /// The command names the file that has this mark.
    Offline(OutsideMark),
    Hidden(BTreeSet<PathBuf>),
}

impl fmt::Display for Restriction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Offline(mark) => {
                write!(f, "It ran without the network, since {} was changed after outside text", mark.path.display())
            }
            Self::Hidden(paths) => {
                let names = Vec::from_iter(paths.iter().map(|path| path.to_string_lossy())).join(", ");
                write!(
                    f,
                    "It could not read what was changed after outside text: {}",
                    text::clip(&names, MAX_PATHS_LENGTH)
                )
            }
        }
    }
}

/// Fails if the rules forbid the job's watch. `None` if it has none, or has no chat to go to.
pub async fn prepare(app: &App, job: &Job) -> Result<Option<Check>> {
    let grants = app.store.read().grants().await?;
    let Some((watch, (_, origin))) = job.plan.payload.watch().zip(schedule::chat_of(app, job, &grants)) else {
        return Ok(None);
    };
    let gate = gate::gate_for(app, &origin.account, &origin.agent, &grants).context("its agent is gone")?;
    let turn =
        TurnContext::new(&gate, &origin.message, &origin.scope, Preferences::default())?.with_kind(TurnKind::Job);
    let tool = if let Watch::Command(_) = watch { &EXEC } else { &WEB_FETCH };
    let withheld = Toolset::new(&turn, &app.config.settings, &app.kit, &[]).why_withheld(tool);
    ensure!(
        matches!(withheld, None | Some(Withheld::SmallWindow)),
        "this watch needs the tool {}, which jobs in its chat do not have; `pinchbot tools` says why",
        tool.name
    );
    Ok(Some(match watch {
        Watch::Command(line) => prepare_command(app, &turn, job.id, line).await?,
        Watch::Address(address) => {
            let url = parse_url(address)?;
            app.kit.network.check_without_lookup(&url)?;
            Check::Address(url)
        }
    }))
}

async fn prepare_command(app: &App, turn: &TurnContext, job: i64, line: &str) -> Result<Check> {
    let workspaces = app.agents.iter().map(|agent| agent.workspace.root().to_owned());
    let mut confinement = confinement_in(turn, &app.config, workspaces)?;
    if confinement.access == Access::Write {
        confinement.access = Access::Read;
    }
    confinement.writable.retain(|path| !path.starts_with(&confinement.folder));
    let restriction = match app.store.read().watch_state(job).await? {
        Some(state) if !confinement.is_room => guard(app, turn, line, state.set_at, &mut confinement).await?,
        _ => None,
    };

    let settings = (&turn.agent.exec, &app.config.settings.tools.elevated);
    let grants = app.store.read().grants().await?;
    let programs = if confinement.is_room { Vec::new() } else { grants.programs(&turn.agent.id) };
    let arguments = Arguments { command: line.to_owned(), ..Arguments::default() };
    let command = match app.kit.shell.judge(settings, &confinement, &programs, arguments).await {
        // The owner said yes when the watch was set.
        Decision::Run(command) | Decision::Ask { prepared: command, .. } => command,
        Decision::Refuse(why) => bail!(why),
    };
    ensure!(!command.is_unconfined(), "a watch's command runs only in a sandbox, and this machine has none");
    Ok(Check::Command { command: command.into(), confinement: confinement.into(), restriction })
}

/// The owner approved the command, and not what an exposed turn has since written into a script that it runs. So the
/// command never has both such a file and a way out. Returns what is kept from it.
async fn guard(
    app: &App,
    turn: &TurnContext,
    line: &str,
    set_at: DateTime<Utc>,
    confinement: &mut Confinement,
) -> Result<Option<Restriction>> {
    if !confinement.network && confinement.writable.is_empty() {
        return Ok(None);
    }
    let marks = edits::marks_of_changes_since(app, &turn.agent, set_at).await?;
    let changed = Vec::from_iter(marks.iter().map(|mark| mark.path.clone()));

    let workspace = &turn.agent.workspace;
    let words = line.split(|c: char| c.is_whitespace() || "\"'`;&|<>()=*".contains(c));
    let mut words = words.filter(|word| word.contains(char::is_alphanumeric));
    if let Some(name) = words.find(|word| workspace.is_among(&changed, word.as_ref()))
        && let Some(mark) = marks.into_iter().find(|it| workspace.is_among(slice::from_ref(&it.path), name.as_ref()))
    {
        confinement.network = false;
        confinement.writable.clear();
        return Ok(Some(Restriction::Offline(mark)));
    }
    let hidden = at_most_so_many(changed);
    confinement.hidden.extend(hidden.iter().cloned());
    Ok((!hidden.is_empty()).then_some(Restriction::Hidden(hidden)))
}

fn at_most_so_many(paths: Vec<PathBuf>) -> BTreeSet<PathBuf> {
    let depth = if paths.len() > MAX_HIDDEN_PATHS { 1 } else { usize::MAX };
    paths.iter().map(|path| path.components().take(depth).collect()).collect()
}

impl Check {
    /// The mark that keeps the command from the network, if one does.
    pub fn kept_offline_by(&self) -> Option<&OutsideMark> {
        if let Self::Command { restriction: Some(Restriction::Offline(mark)), .. } = self { Some(mark) } else { None }
    }

    /// Returns the command's output, or the page's text.
    pub async fn run(self, app: &App) -> Result<String> {
        let time_limit = app.config.settings.limits.watch_time();
        match self {
            Self::Command { command, confinement, restriction } => {
                let output = app.kit.shell.output_of(*confinement, *command, time_limit).await;
                output.map_err(|why| match restriction {
                    Some(restriction) => anyhow!("{why:#}\n{restriction}. /marks clears that."),
                    None => why,
                })
            }
            Self::Address(url) => {
                let fetcher = app.kit.fetcher.as_ref().context("fetching is switched off")?;
                let too_slow = |_| anyhow!("the page was not read within {} seconds", time_limit.as_secs());
                timeout(time_limit, fetcher.whole_text(url)).await.map_err(too_slow)?
            }
        }
    }
}
