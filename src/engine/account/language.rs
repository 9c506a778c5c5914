//! Which language a person reads notices in.

use pinchbot_common::{Sender, UserId};
use pinchbot_store::Grants;

use super::Account;
use crate::{config::Settings, notice::Language};

impl Account {
    pub fn language_of_sender(&self, settings: &Settings, grants: &Grants, sender: &Sender) -> Language {
        let locale = sender.locale.as_deref().or_else(|| grants.locale(self.connector.name, &sender.id));
        self.language_for(settings, grants, &sender.id, locale)
    }

    /// For someone who has not just written, so it goes by what is remembered of them.
    pub fn language_of(&self, settings: &Settings, grants: &Grants, person: &UserId) -> Language {
        self.language_for(settings, grants, person, grants.locale(self.connector.name, person))
    }

    fn language_for(&self, settings: &Settings, grants: &Grants, person: &UserId, locale: Option<&str>) -> Language {
        let has_chosen = settings.agents.defaults.language.is_some() && self.owners(grants).contains(person);
        // An app that lacks its user's language is in English, so that says less than the setting does.
        let of_app = locale.and_then(Language::of_locale).filter(|it| *it != Language::English && !has_chosen);
        of_app.unwrap_or(settings.language())
    }
}
