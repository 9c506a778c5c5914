//! `pinchbot doctor`. It changes no setting and takes no message, so it is safe beside the running bot.

mod database;
mod host;
mod mcp;
mod models;
mod platforms;
mod services;

use std::{
    io::{self, Write},
    time::Duration,
};

use anyhow::{Result, ensure};
use pinchbot_base::{home::Home, secrets};
use pinchbot_engine::{
    agent::Keys,
    config::Config,
    startup::{Role, Startup},
};
use pinchbot_store as store;
use pinchbot_store::Location;
use serde::Serialize;
use serde_json::json;
use tokio::time::timeout;

use super::{
    progress::with_progress,
    style::{Status, accent, bold, hanging_indent},
};
use crate::startup::{self, CONNECTORS};

/// Each request has a shorter limit of its own, so this only catches what hangs.
const CHECK_TIMEOUT: Duration = Duration::from_secs(75);

/// The arguments of `pinchbot doctor`.
#[derive(clap::Args)]
pub struct Options {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

/// One line of the report.
#[derive(Serialize)]
struct Finding {
    check: &'static str,
    status: Status,
    detail: String,
    /// What the owner can do about it. Every warning and failure has a fix.
    fix: Option<String>,
}

/// A named check. Its methods make findings under that name.
#[derive(Clone, Copy)]
struct Check(&'static str);

impl Check {
    fn ok(self, detail: impl AsRef<str>) -> Finding {
        self.finding(Status::Ok, detail.as_ref(), None)
    }

    fn skipped(self, why: impl AsRef<str>) -> Finding {
        self.finding(Status::Skipped, why.as_ref(), None)
    }

    fn warning(self, detail: impl AsRef<str>, fix: impl AsRef<str>) -> Finding {
        self.finding(Status::Warning, detail.as_ref(), Some(fix.as_ref()))
    }

    fn failed(self, detail: impl AsRef<str>, fix: impl AsRef<str>) -> Finding {
        self.finding(Status::Failed, detail.as_ref(), Some(fix.as_ref()))
    }

    fn finding(self, status: Status, detail: &str, fix: Option<&str>) -> Finding {
        let clean = |text| secrets::scrub(text).into_owned();
        Finding { check: self.0, status, detail: clean(detail), fix: fix.map(clean) }
    }

    async fn with_timeout(self, work: impl Future<Output = Vec<Finding>>) -> Vec<Finding> {
        let timed_out = |_| vec![self.failed(format!("The check did not end in {CHECK_TIMEOUT:?}"), "Try again.")];
        timeout(CHECK_TIMEOUT, work).await.unwrap_or_else(timed_out)
    }
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let findings = with_progress("Checking", run_checks(home)).await;
    let count = |status| findings.iter().filter(|finding| finding.status == status).count();
    let failed = count(Status::Failed);
    let warnings = count(Status::Warning);
    let report = if options.json {
        format!("{:#}", json!({"ok": failed == 0, "findings": findings}))
    } else {
        let summary = match (failed, warnings) {
            (0, 0) => "All is well.".to_owned(),
            _ => format!("{failed} failed, {warnings} to look at."),
        };
        format!("{}\n\n{}", findings.iter().map(describe).collect::<Vec<_>>().join("\n"), bold(&summary))
    };
    let written = writeln!(io::stdout(), "{report}");
    ensure!(failed == 0, "the bot will not work properly until each failure is fixed");
    Ok(written?)
}

fn describe(finding: &Finding) -> String {
    let line = hanging_indent(
        &format!("{} {} ", finding.status.symbol(), bold(&format!("{:11}", finding.check))),
        &finding.detail,
    );
    match &finding.fix {
        Some(fix) => format!("{line}\n{}", hanging_indent(&format!("{:14}{} ", "", accent("Fix:")), fix)),
        None => line,
    }
}

async fn run_checks(home: &Home) -> Vec<Finding> {
    let (mut findings, startup) = settings(home);
    let startup = startup.as_ref();
    let location = startup.map_or(Ok(Location::File(home.database())), |it| it.config.database());
    let is_on_a_server = !matches!(location, Ok(Location::File(_)));
    let scanned = location.as_ref().ok().cloned();
    let (accounts, models, services, servers, sandbox, grants) = tokio::join!(
        platforms::check_accounts(startup),
        Check("model").with_timeout(models::run_checks(startup)),
        services::run_checks(startup),
        mcp::run_checks(startup),
        Check("sandbox").with_timeout(host::sandbox()),
        async { timeout(CHECK_TIMEOUT, store::inspect(&location?)).await? },
    );
    findings.extend(accounts.into_iter().flat_map(|accounts| platforms::findings(&accounts, grants.as_ref().ok())));
    findings.extend(models);
    findings.extend(services);
    findings.extend(servers);
    findings.extend(host::workspaces(startup));
    findings.extend(sandbox);
    findings.extend(host::permissions(home, startup));
    let is_readable = grants.is_ok();
    findings.push(if is_on_a_server { database::server(grants.err()) } else { database::file(home, grants.err()) });
    if let Some(location) = scanned.filter(|_| is_readable) {
        findings.extend(Check("database").with_timeout(database::rows(&location)).await);
    }
    findings
}

/// Checks for anything that would stop the bot from starting. Also returns the settings, if they can be read.
fn settings(home: &Home) -> (Vec<Finding>, Option<Startup>) {
    let check = Check("config");
    let path = home.config();
    let load = |keys| startup::from_config(Config::load(home, CONNECTORS)?, keys);
    let startup = match load(Keys::Unneeded) {
        Ok(startup) => startup,
        Err(error) => {
            let broken = check.failed(format!("{error:#}"), "Put that right, then run `pinchbot doctor` again.");
            let unread = ["token", "model", "workspace", "clock"].map(|it| Check(it).skipped("It needs the config"));
            return ([broken].into_iter().chain(unread).collect(), None);
        }
    };
    let config = &startup.config;
    let would_start = || {
        config.require_tokens()?;
        startup.accounts(Role::CommandLine)?;
        load(Keys::Required)?.check_prices()
    };
    let mut findings = vec![match would_start() {
        Err(error) => check.failed(format!("{error:#}"), "Put that right; `pinchbot onboard` saves keys and tokens."),
        Ok(()) if path.exists() => check.ok(path.display().to_string()),
        Ok(()) => check.ok(format!("There is no {}, so the defaults hold", path.display())),
    }];
    findings.extend(config.warnings.iter().map(|warning| check.warning(warning, "Correct or remove that key.")));
    (findings, Some(startup))
}
