//! `pinchbot mcp`. It works beside the running bot, which finds the sign-in on disk.

mod redirect;

use std::io::{self, Write};

use anyhow::{Context, Result, anyhow};
use clap::Subcommand;
use pinchbot_base::home::Home;
use pinchbot_engine::agent::Keys;
use pinchbot_host::mcp::Mcp;

use self::redirect::Redirects;
use crate::{startup, terminal::sanitize};

/// The arguments of `pinchbot mcp`.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Sign in to a server that has auth: "oauth". The browser may be on any machine
    Login(Server),
    /// Delete a server's sign-in
    Logout(Server),
}

#[derive(clap::Args)]
struct Server {
    /// Its name under mcp.servers
    name: String,
}

pub async fn run(home: &Home, options: &Options) -> Result<()> {
    let startup = startup::load(home, Keys::Unneeded)?;
    let mcp = &startup.kit.mcp;
    let report = match &options.action {
        Action::Login(Server { name }) => {
            // An error may quote the server.
            let explain = |error| anyhow!("cannot sign in to {name}: {}", sanitize(&format!("{error:#}")));
            log_in(mcp, name).await.map_err(explain)?;
            let tools =
                mcp.save_list(name).await.context("you are signed in, but the server does not list its tools")?;
            format!("Signed in to {name}. Tools that the assistant now has from it: {tools}.")
        }
        Action::Logout(Server { name }) if mcp.logout(name).await? => format!("Signed out of {name}."),
        Action::Logout(Server { name }) => format!("There is no sign-in to {name}."),
    };
    Ok(writeln!(io::stdout(), "{report}")?)
}

async fn log_in(mcp: &Mcp, name: &str) -> Result<()> {
    let mut redirects = Redirects::open(mcp.redirect_url(name)?).await?;
    let login = mcp.begin_login(name, &redirects.url).await?;
    writeln!(
        io::stdout(),
        "Open this address in a browser, on any machine, and sign in:\n\n{}\n\n\
         If the browser is on another machine, it ends on a page that does not load.\n\
         Paste that page's address here, and press Enter:",
        login.address
    )?;
    let redirect = redirects.answer_to(&login).await?;
    login.finish(&redirect).await
}
