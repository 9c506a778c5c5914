//! Checks each bot's token, owner and message delivery, and compares this machine's clock with the platforms'.

use chrono::TimeDelta;
use futures::future::join_all;
use pinchbot_common::{Checkup, CheckupError, Delivery, certificate};
use pinchbot_engine::{
    account::Account,
    startup::{Role, Startup},
};
use pinchbot_store::{Grants, Location};

use super::{Check, Finding};

const TOKEN: Check = Check("token");
/// A slow response must not look like drift, and more drift than this makes reminders noticeably late.
const MAX_DRIFT: TimeDelta = TimeDelta::seconds(30);
const SET_THE_CLOCK: &str = "Have it set from the network: `sudo timedatectl set-ntp true`, or Date & Time on a Mac.";

/// An account, and what its platform answered when asked about it.
pub type CheckedAccount = (Account, Result<Checkup, CheckupError>);

/// Asks the platform about each account that has a token. The adapters time out their own requests.
pub async fn check_accounts(startup: Option<&Startup>) -> Option<Vec<CheckedAccount>> {
    let startup = startup?;
    let config = &startup.config;
    // With PostgreSQL, a node on another machine may be the one that polls.
    let may_interrupt = !config.home.has_running_bot() && matches!(config.database(), Ok(Location::File(_)));
    // The config check has already reported any account that cannot be built.
    let accounts = config
        .accounts
        .iter()
        .filter_map(|settings| startup.account(settings, Role::CommandLine, Some(config.token(settings).ok()??)).ok());
    let check = |account: Account| async move {
        let answer = account.platform.check_up(may_interrupt).await;
        (account, answer)
    };
    Some(join_all(accounts.map(check)).await)
}

pub fn findings(accounts: &[CheckedAccount], grants: Option<&Grants>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (account, answer) in accounts {
        match answer {
            Ok(checkup) => findings.extend(checkup_findings(account, checkup, grants)),
            Err(why) => findings.push(failure_finding(account, why)),
        }
    }
    if accounts.is_empty() {
        findings.push(TOKEN.failed("No platform has a bot token", "Run `pinchbot onboard`."));
    }
    findings.push(clock(accounts));
    findings
}

fn failure_finding(account: &Account, why: &CheckupError) -> Finding {
    let title = account.title();
    let CheckupError::Unreachable(why) = why else {
        let place = if account.id().is_some() { "put it in the config" } else { "give it to `pinchbot onboard`" };
        let fix = format!("Get a new one {}, and {place}.", account.connector.token_source);
        return TOKEN.failed(format!("{title} refused the token"), fix);
    };
    let fix = if certificate::is_untrusted(why) {
        "If a company's proxy is in the way, set SSL_CERT_FILE to its authority's certificate.".to_owned()
    } else if why.contains("certificate") {
        format!("A certificate seems invalid when the clock is wrong. {SET_THE_CLOCK}")
    } else {
        "Check the network, and the config's `proxy` and `apiRoot`.".to_owned()
    };
    TOKEN.failed(format!("{title} cannot be reached: {why}"), fix)
}

fn checkup_findings(account: &Account, checkup: &Checkup, grants: Option<&Grants>) -> Vec<Finding> {
    let title = account.title();
    let bot = &checkup.bot;
    let owner = Check("owner");
    let hearing = Check("hearing");
    let delivery = Check("delivery");
    let mut findings = vec![TOKEN.ok(format!("{title}: the bot is @{}", bot.handle))];
    findings.extend(grants.map(|grants| match account.owners(grants).first() {
        Some(id) => owner.ok(format!("{title}: user {id}")),
        None => owner.warning(
            format!("{title}: no one has claimed the bot"),
            "Send it the claim code that `pinchbot onboard` and each start show.",
        ),
    }));
    findings.push(match &bot.visibility_advice {
        Some(advice) => hearing.warning(format!("{title}: the bot's name and emoji may not wake it"), advice),
        None => hearing.ok(format!("{title}: the bot hears every message in a group")),
    });
    findings.extend(checkup.delivery.as_ref().map(|found| match found {
        Delivery::Clear(seen) => delivery.ok(format!("{title}: {seen}")),
        Delivery::Unknown(why) => delivery.skipped(format!("{title}: {why}")),
        Delivery::Blocked { problem, fix } => delivery.failed(format!("{title}: {problem}"), fix),
    }));
    findings
}

fn clock(accounts: &[CheckedAccount]) -> Finding {
    let leads = accounts.iter().filter_map(|(it, answer)| Some((it.title(), answer.as_ref().ok()?.clock_lead?)));
    let Some((title, lead)) = leads.min_by_key(|(_, lead)| lead.abs()) else {
        return Check("clock").skipped("No platform told its time");
    };
    if lead.abs() <= MAX_DRIFT {
        return Check("clock").ok(format!("It agrees with {title}'s"));
    }
    let seconds = lead.abs().num_seconds();
    let way = if lead > TimeDelta::zero() { "ahead of" } else { "behind" };
    Check("clock").warning(format!("It is {seconds} s {way} {title}'s, and so is every reminder"), SET_THE_CLOCK)
}
