//! `pinchbot doctor`. It changes nothing and takes no message, so it is safe beside the running bot.

mod host;
mod models;
mod platforms;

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
    progress::meanwhile,
    style::{Mark, accent, bold, hanging},
};
use crate::startup::{self, CONNECTORS};

/// Each request has a shorter limit of its own, so this only catches what hangs.
const CHECK_TIMEOUT: Duration = Duration::from_secs(75);

#[derive(clap::Args)]
pub struct Options {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Finding {
    check: &'static str,
    status: Mark,
    detail: String,
    /// Every warning and failure has one.
    fix: Option<String>,
}

/// The name of a check, which makes its findings.
#[derive(Clone, Copy)]
struct Check(&'static str);

impl Check {
    fn ok(self, detail: impl AsRef<str>) -> Finding {
        self.found(Mark::Ok, detail.as_ref(), None)
    }

    fn skipped(self, why: impl AsRef<str>) -> Finding {
        self.found(Mark::Skipped, why.as_ref(), None)
    }

    fn warning(self, detail: impl AsRef<str>, fix: impl AsRef<str>) -> Finding {
        self.found(Mark::Warning, detail.as_ref(), Some(fix.as_ref()))
    }

    fn failed(self, detail: impl AsRef<str>, fix: impl AsRef<str>) -> Finding {
        self.found(Mark::Failed, detail.as_ref(), Some(fix.as_ref()))
    }

    fn found(self, status: Mark, detail: &str, fix: Option<&str>) -> Finding {
        let clean = |text| secrets::scrub(text).into_owned();
        Finding { check: self.0, status, detail: clean(detail), fix: fix.map(clean) }
    }

    async fn in_time(self, work: impl Future<Output = Vec<Finding>>) -> Vec<Finding> {
        let late = |_| vec![self.failed(format!("The check did not end in {CHECK_TIMEOUT:?}"), "Try again.")];
        timeout(CHECK_TIMEOUT, work).await.unwrap_or_else(late)
    }
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let findings = meanwhile("Checking", examine(home)).await;
    let count = |status| findings.iter().filter(|finding| finding.status == status).count();
    let failed = count(Mark::Failed);
    let warnings = count(Mark::Warning);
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
    let line =
        hanging(&format!("{} {} ", finding.status.sign(), bold(&format!("{:11}", finding.check))), &finding.detail);
    match &finding.fix {
        Some(fix) => format!("{line}\n{}", hanging(&format!("{:14}{} ", "", accent("Fix:")), fix)),
        None => line,
    }
}

async fn examine(home: &Home) -> Vec<Finding> {
    let (mut findings, startup) = settings(home);
    let startup = startup.as_ref();
    let location = startup.map_or(Ok(Location::File(home.database())), |it| it.config.database());
    let is_on_a_server = !matches!(location, Ok(Location::File(_)));
    let scanned = location.as_ref().ok().cloned();
    let (accounts, models, sandbox, grants) = tokio::join!(
        platforms::ask(startup),
        Check("model").in_time(models::examine(startup)),
        Check("sandbox").in_time(host::sandbox()),
        async { timeout(CHECK_TIMEOUT, store::inspect(&location?)).await? },
    );
    findings.extend(accounts.into_iter().flat_map(|accounts| platforms::judge(&accounts, grants.as_ref().ok())));
    findings
        .extend([models, host::workspaces(startup), sandbox, host::permissions(home, startup)].into_iter().flatten());
    let is_readable = grants.is_ok();
    findings.push(if is_on_a_server { host::server(grants.err()) } else { host::database(home, grants.err()) });
    if let Some(location) = scanned.filter(|_| is_readable) {
        findings.extend(Check("database").in_time(host::rows(&location)).await);
    }
    findings
}

/// Whatever would stop a start, and the settings if they can be read at all.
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
        startup.accounts(Role::Visitor)?;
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
