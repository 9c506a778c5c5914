//! The language for a notice that answers no command and is not part of a turn.

use anyhow::Result;
use pinchbot_common::Sender;
use pinchbot_store::{Db, Recipient};

use super::App;
use crate::{account::Account, agent::Agent, notice::Language};

impl App {
    /// That of the agent's own owner, or with no agent the bot's. It needs no database.
    pub fn owners_language(&self, agent: Option<&Agent>) -> Language {
        let grants = self.store.read().known_grants();
        let known = self.accounts.iter().find_map(|account| {
            let owner = agent.map_or(account.owners(&grants), |agent| agent.owners(account, &grants)).first()?;
            grants.locale(account.connector.name, owner)?;
            Some(account.language_of(&self.config.settings, &grants, owner))
        });
        known.unwrap_or(self.language)
    }

    /// For the sender of a stored message. It needs no database.
    pub fn senders_language(&self, account: &str, sender: &Sender) -> Language {
        let grants = self.store.read().known_grants();
        let account = self.account(account);
        account.map_or(self.language, |account| account.language_of_sender(&self.config.settings, &grants, sender))
    }

    /// In a chat, it is that of whoever last wrote there.
    pub async fn recipients_language(&self, db: &Db, account: &Account, recipient: &Recipient) -> Result<Language> {
        Ok(match recipient {
            Recipient::Person(person) => account.language_of(&self.config.settings, &db.known_grants(), person),
            Recipient::Chat(address) => match db.last_envelope_at(&account.name, address).await? {
                Some(envelope) => self.senders_language(&account.name, &envelope.trusted.sender),
                None => self.language,
            },
        })
    }
}
