//! Keeps one account listening, and tells the owner how its connection stands.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use anyhow::Result;
use chrono::TimeDelta;
use futures::FutureExt;
use pinchbot_common::{Backoff, Bot, Fatal};
use pinchbot_store::State;
use tokio::time::sleep;
use tracing::{error, info, warn};

use super::Intake;
use crate::{
    account::{Account, claim},
    app::App,
    notice::{Language, plain},
    outbox,
};

/// Returns only when trying again cannot help. The other accounts go on.
pub async fn listen(app: Arc<App>, account: Arc<Account>) -> Fatal {
    // A webhook may call any node. Otherwise one node listens, and the others wait to take its place.
    let own_app = app.clone();
    let own_account = account.clone();
    let becoming_sender = tokio::spawn(async move { own_app.queues.become_sender(&own_app.store, &own_account).await });
    if app.store.is_shared() && account.channel.webhook_url.is_none() {
        info!("{}: standing by until no other node has it", account.title());
        app.health.enter(&account, State::StandingBy, None);
        _ = becoming_sender.await;
    }
    app.health.enter(&account, State::Connecting, None);
    let mut backoff = Backoff::new(Duration::from_secs(1), Duration::from_secs(120));
    let fatal = loop {
        let listening = account.platform.listen(Arc::new(Intake { app: app.clone(), account: account.clone() }));
        match AssertUnwindSafe(listening).catch_unwind().await {
            Ok(fatal) => break fatal,
            Err(_) => error!("{} panicked, and will be started again", account.title()),
        }
        sleep(backoff.fail()).await;
    };
    let reason = explain(&app, &account, &fatal, Language::English);
    error!("{reason}");
    app.health.enter(&account, State::Stopped, Some(&reason));
    if let Err(error) = tell_owner_elsewhere(&app, &account, &fatal).await {
        error!("cannot tell the owner: {error:#}");
    }
    fatal
}

/// As plain text.
fn explain(app: &App, account: &Account, fatal: &Fatal, language: Language) -> String {
    let home = &app.config.home;
    let title = account.title();
    let source = language.reason(account.connector.token_source);
    match fatal {
        Fatal::TokenRefused if account.id().is_some() || account.channel.token.is_some() => {
            language.token_in_config_refused(&title, &home.config().to_string_lossy(), &source)
        }
        Fatal::TokenRefused => language.token_refused(
            &title,
            &source,
            account.connector.token_variable,
            &home.env_file().to_string_lossy(),
        ),
        Fatal::Other(reason) => language.account_stopped(&title, &language.reason(reason)),
    }
}

async fn tell_owner_elsewhere(app: &Arc<App>, failed: &Account, fatal: &Fatal) -> Result<()> {
    let mut change = app.change().await?;
    let grants = change.db.grants().await?;
    let mut others = app.accounts.iter().filter(|other| other.is_served && other.name != failed.name);
    if let Some(other) = others.find(|other| !other.owners(&grants).is_empty()) {
        let notice = plain(&explain(app, failed, fatal, app.owners_language(None)));
        outbox::tell_owner_once(&mut change, other, TimeDelta::days(1), notice).await?;
    }
    change.commit().await
}

pub(super) async fn announce(app: &Arc<App>, account: &Account, bot: &Bot) -> Result<()> {
    let title = account.title();
    let grants = app.store.read().grants().await?;
    info!("{title}: connected as {} ({})", bot.handle, bot.link);
    if account.owners(&grants).is_empty() {
        println!("\n{}", claim::invitation(&title, bot, &account.claim_code));
    }
    if let Some(advice) = &bot.visibility_advice {
        warn!("{advice}");
        // A group that the config allows sees no `/allow`, so this is the one moment to say it in the chat.
        if account.channel.admits_a_group() {
            let mut change = app.change().await?;
            outbox::tell_owner_once(
                &mut change,
                account,
                TimeDelta::days(30),
                plain(&app.owners_language(None).reason(advice)),
            )
            .await?;
            change.commit().await?;
        }
    }
    Ok(())
}
