//! The commands in each platform's own menu.

use std::sync::Arc;

use anyhow::Result;
use pinchbot_common::{Argument, MenuCommand, MenuLanguages, Translation};
use pinchbot_workspace::skills::{Offer, one_line};
use tracing::warn;

use super::{COMMANDS, Command, table::Spec};
use crate::{account::Account, app::App, notice::Language};

/// Sets the menu in the background. A typed command works without it.
pub fn publish_menu(app: &Arc<App>, account: &Arc<Account>) {
    let app = app.clone();
    let account = account.clone();
    tokio::spawn(async move {
        set_menus(&app, &account).await.inspect_err(|why| warn!("cannot set {}'s menu: {why:#}", account.title()))
    });
}

async fn set_menus(app: &App, account: &Account) -> Result<()> {
    let settings = &app.config.settings.commands;
    let is_on = settings.has_menu();
    let common: Vec<_> = COMMANDS.iter().filter(|_| is_on).map(Spec::in_menu).collect();
    // An app in English gets the setting's language, as it does for notices.
    let others = Language::ALL.into_iter().filter(|it| *it != Language::English).map(translation).collect();
    let languages = MenuLanguages { usual: translation(app.language), others };
    let outcome = account.platform.set_menu(&common, &languages, None).await;

    // Skills are private, so only their owner's menu names them.
    let grants = app.store.read().grants().await?;
    let mut served = Vec::new();
    for agent in &app.agents {
        let skill_set = agent.skills.skill_set();
        let skills = skill_set.eligible(Offer::All).filter_map(|skill| {
            let name = skill.command.clone()?;
            let description = one_line(&skill.description);
            Some(MenuCommand { name, description, argument: Argument::Text, is_private: false })
        });
        let skills: Vec<_> = skills.filter(|_| is_on && settings.lists_skills()).collect();
        // An empty menu takes away the one that an earlier run has set.
        let own = if skills.is_empty() { skills } else { [common.clone(), skills].concat() };
        for owner in agent.owners(account, &grants) {
            if !served.contains(&owner) {
                served.push(owner);
                let language = account.language_of(&app.config.settings, &grants, owner);
                let languages = MenuLanguages { usual: translation(language), others: Vec::new() };
                if let Err(why) = account.platform.set_menu(&own, &languages, Some(owner)).await {
                    warn!("cannot set the owner's menu on {}: {:#}", account.title(), anyhow::Error::from(why));
                }
            }
        }
    }
    Ok(outcome?)
}

fn translation(language: Language) -> Translation {
    Translation { language: language.code(), texts: language.menu_texts().collect() }
}

impl Spec {
    fn in_menu(&self) -> MenuCommand {
        use Command::{Approve, CatchUp, Context, Help, Models, Privacy, Status, Usage, Whoami, Why};
        let argument = match self.choices {
            [] => Argument::None,
            words if words.iter().all(|word| word.chars().all(|c| c.is_ascii_lowercase())) => {
                Argument::Choice(words.iter().map(ToString::to_string).collect())
            }
            _ => Argument::Text,
        };
        let is_private = matches!(
            self.command,
            Approve | CatchUp | Context | Help | Models | Privacy | Status | Usage | Whoami | Why
        );
        MenuCommand { name: self.names[0].into(), description: self.purpose(Language::English), argument, is_private }
    }
}
