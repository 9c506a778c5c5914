//! `pinchbot usage`.

use std::io::{self, Write};

use anyhow::Result;
use chrono::Days;
use pinchbot_base::home::Home;
use pinchbot_engine::{names, notice::Language};
use pinchbot_store::Breakdown;
use serde_json::{Map, json};

use super::style::bold;
use crate::startup;

const ROWS_SHOWN: u32 = 10;
/// This leaves space to ask for one more row than is shown, which tells whether any is left out.
const ALL_ROWS: u32 = u32::MAX - 1;

/// The arguments of `pinchbot usage`.
#[derive(clap::Args)]
pub struct Options {
    /// How many days to cover, today included
    #[arg(long, default_value = "30", value_parser = clap::value_parser!(u16).range(1..))]
    days: u16,
    /// Show only this breakdown, and all of its rows
    #[arg(long, value_enum)]
    by: Option<Breakdown>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let since = app.today() - Days::new(u64::from(options.days) - 1);
    let mut tables = Map::new();
    let mut out = io::BufWriter::new(io::stdout());
    for by in Breakdown::ALL.into_iter().filter(|by| options.by.is_none_or(|only| only == *by)) {
        let max = if options.json || options.by.is_some() || by == Breakdown::Day { ALL_ROWS } else { ROWS_SHOWN };
        let rows = app.store.read().first_spent_by(by, since, None, max + 1).await?;
        if options.json {
            tables.insert(by.name().into(), rows.into_iter().map(|(name, spent)| (name, json!(spent))).collect());
            continue;
        }
        let shown = &rows[..rows.len().min(max as usize)];
        let width = shown.iter().map(|(name, _)| name.len()).max().unwrap_or_default().max(10);
        let heading = format!(
            "{:width$} {:>7} {:>12} {:>12} {:>10} {:>10}",
            by.name(),
            "calls",
            "input",
            "cached",
            "output",
            "dollars"
        );
        writeln!(out, "{}", bold(&heading))?;
        for (name, it) in shown {
            let cost = if it.cost > 0.0 { format!("{:.4}", it.cost) } else { "-".into() };
            let title = names::in_usage(&app.store.read(), by, name).await?;
            let title = title.and_then(|name| Language::English.plain_name(&name));
            let title = title.map(|title| format!("  {title}")).unwrap_or_default();
            writeln!(
                out,
                "{name:width$} {:>7} {:>12} {:>12} {:>10} {cost:>10}{title}",
                it.calls, it.input, it.cached, it.output
            )?;
        }
        if shown.len() < rows.len() {
            writeln!(out, "and more; --by {} shows them", by.name())?;
        }
        writeln!(out)?;
    }
    if options.json {
        writeln!(out, "{}", json!(tables))?;
    }
    Ok(out.flush()?)
}
