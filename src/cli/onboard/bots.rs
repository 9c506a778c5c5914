//! Each platform's token, and the invitation to claim its bot.

use anyhow::{Result, anyhow, ensure};
use pinchbot_base::{env::Env, home::Home};
use pinchbot_common::{Checkup, CheckupError, Connector, Delivery};
use pinchbot_engine::{
    account::{Account, claim},
    config::{AccountSettings, Config, DEFAULT_ACCOUNT},
    startup::{Role, Startup},
};
use pinchbot_store as store;
use secrecy::{ExposeSecret, SecretString};

use super::{ask, draft::Draft};
use crate::cli::{
    progress::with_progress,
    style::{Status, accent},
};

pub async fn ask(home: &Home, connector: &Connector) -> Result<()> {
    ask::heading(connector.title);
    let mut draft = Draft::open(home)?;
    let startup = draft.startup()?;
    let Some(account) = default_account(&startup.config, connector) else {
        Status::Skipped.print(&format!("It is switched off, by channels.{}.enabled.", connector.name));
        return Ok(());
    };
    let current = startup.config.token(account).ok().flatten();
    let mut works = false;
    if let Some(token) = &current {
        works =
            check(&startup, account, token).await.inspect_err(|why| Status::Failed.print(&format!("{why}."))).is_ok();
    }
    if !works {
        ask::hint(&format!("Get a token {}", connector.token_source));
    }
    let what = if current.is_some() { "new" } else { connector.title };
    let enter = if current.is_some() { "keeps this one" } else { "skips" };
    while let Some(token) = ask::secret(&format!("{what} token"), enter)? {
        match check(&startup, account, &token).await {
            Ok(()) => {
                record(connector, &token, &mut draft)?;
                return draft.save();
            }
            Err(why) => Status::Failed.print(&format!("{why}. Nothing was saved.")),
        }
    }
    if current.is_none() {
        Status::Skipped.print("Skipped.");
    }
    Ok(())
}

/// Returns the platform's default account, unless it is switched off.
pub fn default_account<'a>(config: &'a Config, connector: &Connector) -> Option<&'a AccountSettings> {
    let account = config.accounts.iter().find(|it| it.connector.name == connector.name && it.id == DEFAULT_ACCOUNT);
    account.filter(|account| account.channel.is_enabled())
}

/// Checks the token, and prints who the bot is and what it still needs.
pub async fn check(startup: &Startup, settings: &AccountSettings, token: &SecretString) -> Result<()> {
    let others = startup.config.accounts.iter().filter(|other| other.key() != settings.key());
    let mut taken = others.filter_map(|other| startup.config.token(other).ok().flatten());
    ensure!(!taken.any(|other| other.expose_secret() == token.expose_secret()), "Another account has that token");

    let account = startup.account(settings, Role::CommandLine, Some(token.clone()))?;
    let checkup = with_progress(&format!("Asking {}", account.title()), account.platform.check_up(false)).await;
    let checkup = checkup.map_err(|why| cause(&account, &why))?;
    Status::Ok.print(&format!("Your {} bot is @{}.", account.title(), checkup.bot.handle));
    if account.connector.has_servers {
        ask::hint("This link adds it to a server, with only the permissions that it uses:");
        println!("  {}", accent(&checkup.bot.link));
    }
    if let Some(advice) = &checkup.bot.visibility_advice {
        Status::Warning.print(advice);
    }
    if let Some(Delivery::Blocked { problem, fix }) = checkup.delivery {
        Status::Warning.print(&format!("{problem}. {fix}"));
    }
    Ok(())
}

fn cause(account: &Account, why: &CheckupError) -> anyhow::Error {
    let title = account.title();
    match why {
        CheckupError::TokenRefused => anyhow!("{title} refused the token: it is mistyped, cut short or revoked"),
        CheckupError::Unreachable(why) => anyhow!("{title} cannot be reached ({why})"),
    }
}

pub fn record(connector: &Connector, token: &SecretString, draft: &mut Draft) -> Result<()> {
    let places = |key| {
        [vec!["channels", connector.name, key], vec!["channels", connector.name, "accounts", DEFAULT_ACCOUNT, key]]
    };
    places("tokenFile").iter().try_for_each(|key| draft.unset(key))?;
    draft.set_secret(connector.token_variable, token, &[places("token"), places("botToken")].concat())
}

/// Prints an invitation for each bot that has no owner. Its claim code is saved, so that the bot knows it when it
/// starts.
pub async fn invite_owner(startup: &Startup) -> Result<()> {
    let config = &startup.config;
    let mut invited = Vec::new();
    let grants = store::inspect(&config.database()?).await?;
    for settings in &config.accounts {
        let Some(token) = config.token(settings).ok().flatten() else { continue };
        let account = startup.account(settings, Role::CommandLine, Some(token))?;
        if !account.owners(&grants).is_empty() || invited.contains(&settings.connector.name) {
            continue;
        }
        // A token that does not work has been reported, and gives no link.
        let Ok(Checkup { bot, .. }) = account.platform.check_up(false).await else { continue };
        let variable = claim::variable(&settings.connector);
        if config.env.get_saved(&variable).is_none() {
            Env::save(&config.home, &variable, &account.claim_code)?;
        }
        println!("\n{}", claim::invitation(&account.title(), &bot, &account.claim_code));
        invited.push(settings.connector.name);
    }
    if !invited.is_empty() && !config.home.has_running_bot() {
        Status::Warning.print("Start the bot first, so that it can answer.");
    }
    Ok(())
}
