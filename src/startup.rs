//! Gives the engine its platforms. This is the only place that names one.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_base::home::Home;
use pinchbot_common::Connector;
use pinchbot_engine::{
    account::Account,
    agent::Keys,
    app::App,
    commands,
    config::Config,
    startup::{BuiltIn, Role, Startup},
};

use crate::console::Console;

pub const CONNECTORS: &[Connector] = &[pinchbot_telegram::CONNECTOR, pinchbot_discord::CONNECTOR];

fn built_in() -> BuiltIn {
    BuiltIn { connectors: CONNECTORS, commands: commands::names() }
}

pub fn load(home: &Home, keys: Keys) -> Result<Startup> {
    Startup::load(home, built_in(), keys)
}

pub fn from_config(config: Config, keys: Keys) -> Result<Startup> {
    Startup::new(config, built_in(), keys)
}

/// Fails as `pinchbot run` would with this text as its config.
pub fn try_out(home: &Home, text: &str) -> Result<Startup> {
    Startup::try_out(home, built_in(), text)
}

/// Opens the database, with the config's accounts, the console's, and the terminal chat's if there is one.
pub async fn open(startup: Startup, role: Role, terminal: Option<Account>) -> Result<Arc<App>> {
    let console = Arc::new(Console::default());
    let mut accounts = startup.accounts(role)?;
    // After the platforms, so that the owner is looked for in the console only when they are nowhere else.
    if startup.config.settings.console.enabled {
        accounts.push(console.account(role)?);
    }
    accounts.extend(terminal);
    App::open(startup, accounts).await.map(|app| console.attach(app))
}

/// For a command that works beside the running bot, and asks no model.
pub async fn open_for_command(home: &Home) -> Result<Arc<App>> {
    open(load(home, Keys::Unneeded)?, Role::CommandLine, None).await
}
