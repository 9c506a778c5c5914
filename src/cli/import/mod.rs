//! `pinchbot import openclaw`.

mod owners;
mod report;

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use console::Term;
use pinchbot_base::{home::Home, secrets};

use crate::{
    import::{Found, Progress, Report},
    terminal::harmless,
};

const BETWEEN_REDRAWS: Duration = Duration::from_millis(100);
const BETWEEN_LOG_LINES: Duration = Duration::from_secs(2);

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
    let Program::Openclaw = options.program;
    let mut meter = Meter { last: Instant::now(), is_drawn: false };
    let planned = async {
        let found = Found::open(options.from.as_deref(), home).await?;
        let owners = owners::settle(&found, &options.owner)?;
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
    let text = if options.json { serde_json::to_string_pretty(&report)? } else { report::describe(&report) };
    Ok(writeln!(io::stdout(), "{}", secrets::scrub(&text))?)
}

/// One line that is redrawn at a terminal, and a line now and then in a log. Quick work shows nothing.
struct Meter {
    last: Instant,
    is_drawn: bool,
}

impl Progress for Meter {
    fn show(&mut self, work: &str, done: usize, total: usize) {
        let is_terminal = io::stderr().is_terminal();
        if self.last.elapsed() >= if is_terminal { BETWEEN_REDRAWS } else { BETWEEN_LOG_LINES } {
            self.erase();
            self.last = Instant::now();
            self.is_drawn = is_terminal;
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
