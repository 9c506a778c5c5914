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
    import::{Install, Progress, Report},
    terminal::sanitize,
};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const LOG_INTERVAL: Duration = Duration::from_secs(2);

/// The arguments of `pinchbot import`.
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
    let mut progress = ProgressPrinter { last: Instant::now(), is_drawn: false };
    let planned = async {
        let install = Install::open(options.from.as_deref(), home).await?;
        let owners = owners::choose(&install, &options.owner)?;
        install.plan(&owners, !options.no_transcripts, &mut progress).await
    };
    let plan = match planned.await {
        Ok(plan) => plan,
        Err(error) => bail!("{}\nNothing was changed.", sanitize(&format!("{error:#}"))),
    };
    let report = match options.dry_run {
        true => Report { dry_run: true, ..plan.report },
        false => plan.apply(&mut progress).await?,
    };
    drop(progress);
    let text = if options.json { serde_json::to_string_pretty(&report)? } else { report::describe(&report) };
    Ok(writeln!(io::stdout(), "{}", secrets::scrub(&text))?)
}

/// One line that is redrawn at a terminal, and a line now and then in a log. Quick work shows nothing.
struct ProgressPrinter {
    last: Instant,
    is_drawn: bool,
}

impl Progress for ProgressPrinter {
    fn show(&mut self, work: &str, done: usize, total: usize) {
        let is_terminal = io::stderr().is_terminal();
        let interval = if is_terminal { REDRAW_INTERVAL } else { LOG_INTERVAL };
        if self.last.elapsed() >= interval {
            self.erase();
            self.last = Instant::now();
            self.is_drawn = is_terminal;
            _ = write!(io::stderr(), "{work}: {done} of {total}{}", if is_terminal { "" } else { "\n" });
        }
    }
}

impl ProgressPrinter {
    fn erase(&self) {
        if self.is_drawn {
            _ = Term::stderr().clear_line();
        }
    }
}

impl Drop for ProgressPrinter {
    fn drop(&mut self) {
        self.erase();
    }
}
