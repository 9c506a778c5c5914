//! One bot on one platform.

use std::sync::Arc;

use pinchbot_common::{Address, Connector, Platform, SendError, UserId};
use pinchbot_store::{Grants, Recipient};

use crate::config::Channel;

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

    /// The name of the claim that the one node which sends for it holds.
    pub fn duty(&self) -> String {
        format!("account {}", self.name)
    }

    /// For the log.
    pub fn title(&self) -> String {
        self.id().map_or(self.connector.title.to_owned(), |id| format!("{} ({id})", self.connector.title))
    }

    /// A claim holds for every account on the platform. The config's word overrides it, so a wrong one can be put right.
    pub fn owners<'a>(&'a self, grants: &'a Grants) -> &'a [UserId] {
        match grants.owner(self.connector.name) {
            Some(claimed) if self.listed_owners.is_empty() => std::slice::from_ref(claimed),
            _ => &self.listed_owners,
        }
    }
}
