//! `pinchbot send`. It only queues; the bot delivers, now or at its next start.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::{home::Home, text};
use pinchbot_common::{Body, MessageId};
use pinchbot_engine::{
    account::Account,
    app::App,
    media::{MAX_FILES, attach_file},
    outbox,
};
use pinchbot_store::{Grants, OutboundMessage, Recipient, Recording};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{progress::ProgressLine, status, style::Status};
use crate::{health, startup};

/// This is about thirty messages. More would hold up the chat for minutes.
const MAX_BYTES: usize = 64 * 1024;
const TO_SYNTAX: &str =
    "--to is like telegram, telegram:-100123, telegram:-100123:topic:7, discord:CHANNEL or discord:user:ID";

/// The arguments of `pinchbot send`.
#[derive(clap::Args)]
pub struct Options {
    /// Markdown. It is read from standard input if it is -, or if there is neither a text nor a file
    text: Option<String>,
    /// An account, and a chat if not the owner's: telegram, telegram:-100123, discord:user:123, telegram/work:-100123
    #[arg(long, value_name = "ACCOUNT[:CHAT]")]
    to: Option<String>,
    /// A file to send after the text; may be repeated
    #[arg(long = "file", value_name = "PATH")]
    files: Vec<PathBuf>,
    /// How long to wait for a running bot to deliver it
    #[arg(long, value_name = "SECONDS", default_value = "30")]
    wait: u16,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

enum Delivery {
    Delivered(Vec<MessageId>),
    Queued,
    Refused(String),
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    ensure!(options.files.len() <= MAX_FILES, "one message takes {MAX_FILES} files");
    let markdown = read_text(options)?;
    let app = startup::open_for_command(home).await?;
    let grants = app.store.read().claims().await?;
    let (account, recipient) = find(&app, &grants, options.to.as_deref()).await?;
    let attach = |path: &PathBuf| attachment(&app, path).with_context(|| format!("cannot send {}", path.display()));
    let enclosures = options.files.iter().map(attach).collect::<Result<_>>()?;
    let to = format!("{}:{recipient}", account.name);

    let mut change = app.change().await?;
    let parts = outbox::post_tracked(
        &mut change,
        account,
        recipient,
        OutboundMessage { markdown, enclosures, recording: Some(Recording::WhereShown), ..OutboundMessage::default() },
    )
    .await?;
    change.commit().await?;
    ensure!(!parts.is_empty(), "there is nothing to send");

    let is_running = health::is_running(&app).await?;
    let timeout = if is_running { Duration::from_secs(options.wait.into()) } else { Duration::ZERO };
    let delivery = wait_for_delivery(&app, &parts, timeout).await?;
    let report = match &delivery {
        Delivery::Delivered(ids) if options.json => {
            json!({"state": "delivered", "to": to, "messages": ids}).to_string()
        }
        Delivery::Delivered(_) => Status::Ok.line(&format!("Delivered to {to}.")),
        Delivery::Queued if options.json => json!({"state": "queued", "to": to, "running": is_running}).to_string(),
        Delivery::Queued if is_running => {
            Status::Warning.line(&format!("Queued for {to}. The bot has yet to deliver it."))
        }
        Delivery::Queued => {
            Status::Warning.line(&format!("Queued for {to}. The bot is not running, and sends it when it starts."))
        }
        Delivery::Refused(why) => {
            if options.json {
                writeln!(io::stdout(), "{}", json!({"state": "refused", "to": to, "reason": why}))?;
            }
            bail!("{} did not take it: {why}", account.title())
        }
    };
    Ok(writeln!(io::stdout(), "{report}")?)
}

fn read_text(options: &Options) -> Result<String> {
    let mut bytes = Vec::new();
    match options.text.as_deref() {
        None if !options.files.is_empty() => {}
        None if io::stdin().is_terminal() => bail!("give a text, or a file with --file"),
        None | Some("-") => _ = io::stdin().take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?,
        Some(text) => bytes.extend(text.bytes()),
    }
    ensure!(bytes.len() <= MAX_BYTES, "the text is over {} KiB; send it with --file", MAX_BYTES >> 10);
    text::decode(&bytes).context("cannot read the text; send it with --file")
}

async fn find<'a>(app: &'a App, grants: &Grants, to: Option<&str>) -> Result<(&'a Account, Recipient)> {
    let parts = to.and_then(|to| to.split_once(':'));
    let name = parts.map(|(name, _)| name).or(to);
    let chat = parts.map(|(_, chat)| chat);
    let accounts = match name {
        Some(name) => {
            let account = app.accounts.iter().find(|it| it.name.eq_ignore_ascii_case(name));
            vec![&**account.with_context(|| format!("there is no account {name}; {TO_SYNTAX}"))?]
        }
        None => app.accounts.iter().map(|account| &**account).collect(),
    };
    // If this shell has no token at all, assume that the bot's own environment has them.
    let in_use = status::accounts_in_use(app).await?;
    let is_usable = |it: &&Account| {
        it.channel.is_enabled() && (in_use.is_empty() || in_use.iter().any(|(other, _)| other.name == it.name))
    };
    let accounts: Vec<_> = accounts.into_iter().filter(is_usable).collect();
    let first = accounts
        .first()
        .with_context(|| format!("{} is switched off or has no token", name.unwrap_or("every account")))?;
    if let Some(chat) = chat {
        return Ok((first, Recipient::parse(chat, first.connector.is_id).context(TO_SYNTAX)?));
    }
    let to_owner = |account: &&'a Account| Some((*account, Recipient::Person(account.owners(grants).first()?.clone())));
    accounts.iter().find_map(to_owner).context("no one has claimed the bot there; name a chat with --to")
}

fn attachment(app: &App, path: &Path) -> Result<Body> {
    ensure!(path.metadata()?.is_file(), "it is not a file");
    attach_file(&app.config, File::open(path)?, path, false)
}

async fn wait_for_delivery(app: &App, parts: &[i64], timeout: Duration) -> Result<Delivery> {
    let deadline = Instant::now() + timeout;
    let mut progress = ProgressLine::start("Sending");
    let mut ids = Vec::new();
    while let Some(part) = parts.get(ids.len()) {
        let receipt = app.store.read().receipt(*part).await?;
        match receipt {
            Some(Ok(id)) => ids.push(id),
            Some(Err(why)) => return Ok(Delivery::Refused(why)),
            None if Instant::now() >= deadline => return Ok(Delivery::Queued),
            None => sleep(Duration::from_millis(20)).await,
        }
        progress.advance(ids.len() as u64, parts.len() as u64);
    }
    Ok(Delivery::Delivered(ids))
}
