//! `pinchbot console`.

use anyhow::{Result, ensure};
use pinchbot_base::home::Home;

use crate::{console, startup};

/// The arguments of `pinchbot console`.
#[derive(clap::Args)]
pub struct Options {
    /// Make a new link, and sign every browser out
    #[arg(long)]
    new_token: bool,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let app = startup::open_for_command(home).await?;
    let settings = &app.config.settings.console;
    ensure!(
        settings.enabled,
        "the console is off. To serve it on {}, add this to {} and run this again:\n\n    \
         console: {{ enabled: true }},\n",
        settings.listen,
        home.config().display(),
    );
    let key = if options.new_token { console::renew_key(&app).await? } else { console::key(&app).await? };
    println!("{}", settings.link(&key));
    eprintln!("Open it while `pinchbot` is running. Whoever has this link is the owner; --new-token replaces it.");
    Ok(())
}
