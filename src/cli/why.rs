//! `pinchbot why`.

use std::io::{self, Write};

use anyhow::Result;
use console::style;
use pinchbot_base::home::Home;
use pinchbot_engine::{
    notice::{Language, Name},
    why::{self, Tone},
};
use pinchbot_store::Filter;

use super::style::hanging_indent;
use crate::{startup, terminal::sanitize};

/// The arguments of `pinchbot why`.
#[derive(clap::Args)]
pub struct Options {
    /// Only the chat with this id
    #[arg(long, allow_hyphen_values = true)]
    chat: Option<String>,
    /// Only what the admins of chats have done
    #[arg(long)]
    admins: bool,
    /// How many messages to show
    #[arg(short = 'n', long, default_value = "20", value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Print JSON, newest first
    #[arg(long)]
    json: bool,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let mut out = io::stdout();
    let filter = Filter {
        chat: options.chat.as_deref(),
        only_by_admins: options.admins,
        max: options.limit,
        ..Filter::default()
    };
    let entries = why::recent(&app, app.language, &filter).await?;
    if options.json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&entries)?)?);
    }
    if entries.is_empty() {
        return Ok(writeln!(
            out,
            "No message has arrived. If one should have, `pinchbot doctor` says what keeps it away."
        )?);
    }
    let zone = app.agents[0].zone();
    for entry in entries.iter().rev() {
        let outcome = match entry.tone() {
            Tone::Good => style(entry.outcome).green(),
            Tone::Bad => style(entry.outcome).red(),
            Tone::Quiet => style(entry.outcome).dim(),
            Tone::Wary => style(entry.outcome).yellow(),
        };
        let named = |name: &Name| match Language::English.plain_name(name) {
            Some(title) => format!("{} {title}", name.id),
            None => name.id.clone(),
        };
        let from = if entry.is_internal { "by itself".to_owned() } else { format!("from {}", named(&entry.author)) };
        let time = entry.at.with_timezone(&zone).format("%F %T");
        let place = format!("{time}  {} {}  {from}", entry.account, named(&entry.place));
        let text = match &entry.text {
            Some(text) => format!("  \"{}\"", sanitize(text)),
            None if entry.is_private => format!("  {}", why::PRIVATE_MARK),
            None => String::new(),
        };
        writeln!(out, "{:>6}  {}{text}", entry.id, style(place).dim())?;
        let reason = entry.failure.as_ref().unwrap_or(&entry.reason);
        writeln!(out, "{}", hanging_indent(&format!("        {}: ", outcome.bold()), reason))?;
    }
    Ok(())
}
