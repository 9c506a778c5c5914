//! `pinchbot usage`.

use std::io::{self, Write};

use anyhow::Result;
use chrono::Days;
use serde_json::{Map, json};

use crate::{app::App, home::Home, store::Breakdown};

#[derive(clap::Args)]
pub struct Options {
    /// How many days to cover, today included
    #[arg(long, default_value = "30", value_parser = clap::value_parser!(u16).range(1..))]
    days: u16,
    /// Show only this breakdown, and all of its rows
    #[arg(long, value_enum)]
    by: Option<Breakdown>,
    #[arg(long)]
    json: bool,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = App::visit(home).await?;
    let (since, mut tables) = (app.today() - Days::new(u64::from(options.days) - 1), Map::new());
    let mut out = io::BufWriter::new(io::stdout());
    for by in Breakdown::ALL.into_iter().filter(|by| options.by.is_none_or(|only| only == *by)) {
        let rows = app.store.read().await.spent_by(by, since, None).await?;
        if options.json {
            tables.insert(by.name().into(), rows.into_iter().map(|(name, spent)| (name, json!(spent))).collect());
            continue;
        }
        let shown = if options.by.is_some() || by == Breakdown::Day { &rows[..] } else { &rows[..rows.len().min(10)] };
        let width = shown.iter().map(|(name, _)| name.len()).max().unwrap_or_default().max(10);
        writeln!(
            out,
            "{:width$} {:>7} {:>12} {:>12} {:>10} {:>10}",
            by.name(),
            "calls",
            "input",
            "cached",
            "output",
            "dollars"
        )?;
        for (name, it) in shown {
            let cost = if it.cost > 0.0 { format!("{:.4}", it.cost) } else { "-".into() };
            writeln!(
                out,
                "{name:width$} {:>7} {:>12} {:>12} {:>10} {cost:>10}",
                it.calls, it.input, it.cached, it.output
            )?;
        }
        if shown.len() < rows.len() {
            writeln!(out, "and {} more; --by {} shows them", rows.len() - shown.len(), by.name())?;
        }
        writeln!(out)?;
    }
    if options.json {
        writeln!(out, "{}", json!(tables))?;
    }
    Ok(out.flush()?)
}
