//! One bot on one platform.

pub mod claim;
mod language;

use std::sync::Arc;

use pinchbot_common::{Address, Connector, Platform, SendError, UserId};
use pinchbot_store::{Grants, Recipient};

use crate::config::{Channel, DEFAULT_ACCOUNT};

/// The name of the terminal's connector. Each terminal chat's account is named this, then `-` and more.
pub const TERMINAL: &str = "terminal";
/// The name of the web console's connector, and of its one account.
pub const CONSOLE: &str = "console";

/// What an account stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccountKind {
    /// A bot on a chat platform.
    Platform,
    /// `pinchbot chat`.
    TerminalChat,
    /// Any other command, such as `pinchbot cron`. It has no chat to answer in.
    CommandLine,
    Console,
}

impl AccountKind {
    /// By the account's name, since a job or message may be of an account that this process does not have.
    pub fn of(account: &str) -> Self {
        match account.split_once('-') {
            Some((TERMINAL, _)) => Self::TerminalChat,
            _ => match account {
                TERMINAL => Self::CommandLine,
                CONSOLE => Self::Console,
                _ => Self::Platform,
            },
        }
    }
}

/// An account's name in the database.
pub fn account_name(platform: &str, account: &str) -> String {
    if account == DEFAULT_ACCOUNT { platform.to_owned() } else { format!("{platform}/{account}") }
}

/// One bot on one platform, with its settings.
pub struct Account {
    /// Its name in the database: the platform's, with `/id` after it for a named account.
    pub name: String,
    pub connector: Connector,
    pub platform: Arc<dyn Platform>,
    pub channel: Channel,
    /// As the config lists them.
    pub listed_owners: Vec<UserId>,
    /// Makes its sender the owner, for as long as there is none.
    pub claim_code: String,
    /// This process answers and sends for it. Any process may queue messages for it.
    pub is_served: bool,
}

impl Account {
    pub fn kind(&self) -> AccountKind {
        AccountKind::of(&self.name)
    }

    /// `None` for a platform's default account.
    pub fn id(&self) -> Option<&str> {
        self.name.split_once('/').map(|(_, id)| id)
    }

    pub async fn address_of(&self, recipient: &Recipient) -> Result<Address, SendError> {
        match recipient {
            Recipient::Chat(address) => Ok(address.clone()),
            Recipient::Person(person) => Ok(self.platform.direct_chat(person).await?.into()),
        }
    }

    /// One node sends for the account, and holds the claim of this name.
    pub fn sender_claim(&self) -> String {
        format!("account {}", self.name)
    }

    /// Its name for people to read.
    pub fn title(&self) -> String {
        self.id().map_or(self.connector.title.to_owned(), |id| format!("{} ({id})", self.connector.title))
    }

    /// A claim holds for every account on the platform. The config's word overrides it, so a wrong one can be put
    /// right.
    pub fn owners<'a>(&'a self, grants: &'a Grants) -> &'a [UserId] {
        match grants.owner(self.connector.name) {
            Some(claimed) if self.listed_owners.is_empty() => std::slice::from_ref(claimed),
            _ => &self.listed_owners,
        }
    }
}
