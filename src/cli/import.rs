//! `pinchbot import openclaw`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use console::{Style, Term, style};
use dialoguer::Input;
use pinchbot_common::Connector;

use crate::{
    home::Home,
    import::{Candidate, Counts, Found, Notes, Owners, Progress, Report},
    secrets,
    terminal::harmless,
};

/// For one reason. `--json` has them all.
const MOST_NAMED: usize = 40;

#[derive(clap::Args)]
pub struct Options {
    /// The program to move from
    program: Program,
    /// Its folder, if not $OPENCLAW_STATE_DIR or ~/.openclaw
    #[arg(long, value_name = "FOLDER")]
    from: Option<PathBuf>,
    /// Your own id, such as telegram:123456789; give it once for each of your accounts
    #[arg(long, value_name = "ID")]
    owner: Vec<String>,
    /// Show what would happen, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Leave the conversations behind
    #[arg(long)]
    no_transcripts: bool,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Program {
    Openclaw,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let (Program::Openclaw, mut meter) = (options.program, Meter { last: Instant::now(), is_drawn: false });
    let planned = async {
        let found = Found::open(options.from.as_deref(), home).await?;
        let owners = owners(&found, &options.owner)?;
        found.plan(&owners, !options.no_transcripts, &mut meter).await
    };
    let plan = match planned.await {
        Ok(plan) => plan,
        Err(error) => bail!("{}\nNothing was changed.", harmless(&format!("{error:#}"))),
    };
    let report = match options.dry_run {
        true => Report { dry_run: true, ..plan.report },
        false => plan.carry_out(&mut meter).await?,
    };
    drop(meter);
    let text = if options.json { serde_json::to_string_pretty(&report)? } else { describe(&report) };
    Ok(writeln!(io::stdout(), "{}", secrets::scrub(&text))?)
}

/// OpenClaw's own list of owners may be several people, so it is only offered.
fn owners(found: &Found, named: &[String]) -> Result<Owners> {
    let mut owners = Owners::default();
    let known = |connector: &Connector| -> Vec<&Candidate> {
        found.candidates.iter().filter(|it| it.platform == connector.name && it.id.parse::<u64>().is_ok()).collect()
    };
    let shown = |it: &Candidate| format!("{}:{} ({})", it.platform, it.id, it.known_from);
    if !named.is_empty() {
        named.iter().try_for_each(|id| owners.add(id, &found.platforms))?;
        return Ok(owners);
    } else if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        let ids: Vec<_> = found.platforms.iter().flat_map(|it| known(it)).take(MOST_NAMED).map(shown).collect();
        let ids = if ids.is_empty() { String::new() } else { format!(" OpenClaw knows {}.", ids.join(", ")) };
        let example = found.platforms.first().map_or("platform", |connector| connector.name);
        bail!("--owner is missing: give your own id, such as --owner {example}:123456789.{ids}");
    }
    eprintln!("Only the owner's direct chats see MEMORY.md and can run commands, so name no one but yourself.");
    for connector in &found.platforms {
        let known = known(connector);
        eprintln!();
        known.iter().zip(1..).for_each(|(it, number)| eprintln!("{number:>3}. {}", shown(it)));
        let is_fit = |typed: &String| match typed.trim() {
            typed if typed.is_empty() || typed.parse::<u64>().is_ok_and(|it| it > 999) => Ok(()),
            typed => chosen(&known, typed).map(drop).ok_or("type a number from the list, or your numeric id"),
        };
        let prompt = format!("Which is you on {}? (a number above, or your id; Enter if none)", connector.title);
        let typed: String = Input::new().with_prompt(prompt).allow_empty(true).validate_with(is_fit).interact_text()?;
        if !typed.trim().is_empty() {
            owners.add(chosen(&known, typed.trim()).map_or(typed.trim(), |it| &it.id), &[connector])?;
        }
    }
    eprintln!();
    Ok(owners)
}

fn chosen<'a>(known: &[&'a Candidate], typed: &str) -> Option<&'a Candidate> {
    known.get(typed.parse::<usize>().ok()?.checked_sub(1)?).copied()
}

/// One line that is redrawn at a terminal, and a line now and then in a log. Quick work shows nothing.
struct Meter {
    last: Instant,
    is_drawn: bool,
}

impl Progress for Meter {
    fn show(&mut self, work: &str, done: usize, total: usize) {
        let is_terminal = io::stderr().is_terminal();
        if self.last.elapsed() >= Duration::from_millis(if is_terminal { 100 } else { 2000 }) {
            self.erase();
            (self.last, self.is_drawn) = (Instant::now(), is_terminal);
            _ = write!(io::stderr(), "{work}: {done} of {total}{}", if is_terminal { "" } else { "\n" });
        }
    }
}

impl Meter {
    fn erase(&self) {
        if self.is_drawn {
            _ = Term::stderr().clear_line();
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.erase();
    }
}

fn describe(report: &Report) -> String {
    let (source, home) = (report.source.display(), report.home.display());
    let Counts { files, skills, variables, pairings, jobs, chats, messages } = report.imported;
    let verb = if report.dry_run { "Would import" } else { "Imported" };
    let owner = if report.owners.is_empty() { "whoever sends the claim code".into() } else { report.owners.join(", ") };
    let mut lines = vec![
        style(format!("{verb} {source} into {home}")).green().bold().to_string(),
        format!("  Owner: {owner}"),
        format!(
            "  Files: {files}. Skills: {skills}. Keys and variables: {variables}. Pairings: {pairings}. Jobs: {jobs}."
        ),
        format!("  Conversations: {chats}, with {messages} messages."),
    ];
    lines.extend(section("Changed on the way", Style::new(), &report.changed));
    lines.extend(section("Left behind", Style::new(), &report.left));
    lines.push(format!("\n{}", style("What groups and guests will see").cyan().bold()));
    lines.extend(report.groups_see.iter().map(|it| harmless(&format!("  {}: {}", it.what, it.holds))));
    lines.push("  Never MEMORY.md, memory/, USER.md or TOOLS.md. `pinchbot prompt --as group` shows it all.".into());
    lines.extend(section("Check before you start", Style::new().yellow(), &report.check));
    lines.push(match report.dry_run {
        true => "\nNothing was changed. Run it again without --dry-run to import.".into(),
        false => "\nStop OpenClaw, since two programs cannot share a bot's token. Then run `pinchbot`.".into(),
    });
    lines.join("\n")
}

fn section(title: &str, colour: Style, notes: &Notes) -> Vec<String> {
    let mut lines = Vec::new();
    for (why, names) in notes.by_reason() {
        let more = names.len().checked_sub(MOST_NAMED + 1).map(|it| format!(", and {} more (see --json)", it + 1));
        let named = names[..names.len().min(MOST_NAMED)].join(", ") + &more.unwrap_or_default();
        lines.push(format!("  {}\n    {}", harmless(&named), style(harmless(why)).dim()));
    }
    if !lines.is_empty() {
        lines.insert(0, format!("\n{}", colour.bold().apply_to(title)));
    }
    lines
}
