//! `pinchbot completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Command, CommandFactory};
use clap_complete::Shell;

use super::Cli;

/// The arguments of `pinchbot completions`.
#[derive(clap::Args)]
pub struct Options {
    shell: Shell,
}

pub fn run(options: &Options) -> Result<()> {
    // The generators would offer the hidden commands too.
    let all = Cli::command();
    let shown = all.get_subcommands().filter(|command| !command.is_hide_set()).cloned();
    let mut command = Command::new("pinchbot").version(env!("CARGO_PKG_VERSION")).subcommands(shown);
    // The generators panic on a closed pipe, so they write to a buffer.
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut command, "pinchbot", &mut script);
    Ok(io::stdout().write_all(&script)?)
}
