//! `pinchbot backup` and `pinchbot restore`.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::{
    env::Env,
    home::{BOT_LOCK, Home, Lock},
};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use super::{progress::ProgressLine, style::Status};
use crate::{
    backup::{self, Unpacked},
    health, startup,
    terminal::sanitize,
};

const STOPPED: &str = "the backup was stopped, and no archive was made";

/// The arguments of `pinchbot backup`.
#[derive(clap::Args)]
pub struct Backup {
    /// A new file, or a folder to put it in
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// The arguments of `pinchbot restore`.
#[derive(clap::Args)]
pub struct Restore {
    archive: PathBuf,
    /// Only check the archive, which works beside a running bot
    #[arg(long)]
    check: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn backup(home: &Home, options: &Backup) -> Result<()> {
    ensure!(home.path().is_dir(), "there is no {}, so there is nothing to back up", home.path().display());
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut progress = ProgressLine::start("Packing");
    let packed = tokio::select! {
        packed = backup::pack(home, &options.path, move |done, total| progress.advance(done, total)) => packed?,
        _ = terminate.recv() => bail!(STOPPED),
        _ = interrupt.recv() => bail!(STOPPED),
    };
    let archive = packed.archive.to_string_lossy();
    let files = packed.files;
    let bytes = packed.archive.metadata()?.len();
    let json = json!({"archive": archive, "files": files, "bytes": bytes, "notes": packed.notes});
    let summary =
        format!("{archive} has {files} files in {:.1} MB. It holds your keys, so keep it private.", bytes as f64 / 1e6);
    report(options.json.then_some(json), &summary, &packed.notes)
}

pub async fn restore(home: &Home, options: &Restore) -> Result<()> {
    home.create()?;
    let _locks = if options.check { Vec::new() } else { lock_everything(home).await? };
    let mut progress = ProgressLine::start("Checking");
    let unpacked = Unpacked::read(&options.archive, home, &mut |done, total| progress.advance(done, total)).await;
    drop(progress);
    let unpacked =
        unpacked.with_context(|| format!("{} cannot be used, so nothing was changed", options.archive.display()))?;
    let made_at = unpacked.made_at();
    let backup = format!("The backup of {}", made_at.format("%F %R UTC"));
    if options.check {
        let json = json!({"made_at": made_at, "notes": unpacked.skipped()});
        return report(options.json.then_some(json), &format!("{backup} is whole."), unpacked.skipped());
    }
    let restored = unpacked.put_in_place()?;
    let kept: Vec<_> = restored.kept.iter().map(|path| path.to_string_lossy()).collect();
    let json = json!({"made_at": made_at, "kept": kept, "notes": restored.notes});
    let kept =
        if kept.is_empty() { String::new() } else { format!(" What was there is kept in {}.", kept.join(" and ")) };
    report(options.json.then_some(json), &format!("{backup} is restored.{kept}"), &restored.notes)
}

/// Takes the bot's lock and those of the terminal chats, or fails if any is in use.
async fn lock_everything(home: &Home) -> Result<Vec<Lock>> {
    const IN_USE: &str = "Pinchbot is running; stop it, and any `pinchbot chat`, first";
    let mut names = vec![BOT_LOCK.to_owned()];
    for entry in fs::read_dir(home.path())? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        names.extend(name.strip_suffix(".lock").filter(|name| *name != BOT_LOCK).map(str::to_owned));
    }
    // Only the database knows of other nodes. If it cannot be opened, that may be the reason for restoring, so go on.
    if Env::load(home).is_ok_and(|env| env.get("DATABASE_URL").is_some())
        && let Ok(app) = startup::open_for_command(home).await
    {
        ensure!(!health::is_running(&app).await?, IN_USE);
    }
    names.iter().map(|name| home.try_lock(name)?.context(IN_USE)).collect()
}

fn report(json: Option<serde_json::Value>, summary: &str, notes: &[String]) -> Result<()> {
    let out = &mut io::stdout();
    if let Some(json) = json {
        return Ok(writeln!(out, "{json}")?);
    }
    writeln!(out, "{}", Status::Ok.line(summary))?;
    Ok(notes.iter().try_for_each(|note| writeln!(out, "{}", Status::Warning.line(&sanitize(note))))?)
}
