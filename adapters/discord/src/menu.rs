//! Publishes the menu as global slash commands. Discord rate-limits overwriting them, so that is done only if they
//! differ.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{Mutex, PoisonError},
};

use pinchbot_common::{Argument, MenuCommand};
use serde_json::json;
use serenity::all::{CommandOptionType, CreateCommand, CreateCommandOption, InstallationContext, InteractionContext};

use crate::{
    rest::{Failure, Rest},
    text::truncate,
};

const MAX_COMMANDS: usize = 100;
const MAX_CHOICES: usize = 25;
const MAX_NAME_LENGTH: usize = 32;
/// The limit for a description, and for a choice.
const MAX_TEXT_LENGTH: usize = 100;

/// The bot's slash commands.
#[derive(Default)]
pub(crate) struct Menu {
    public: Mutex<HashSet<String>>,
}

impl Menu {
    /// Discord still offers the previous run's commands until this run sets its menu, so an unknown command counts as
    /// private.
    pub fn is_private(&self, name: &str) -> bool {
        !self.public.lock().unwrap_or_else(PoisonError::into_inner).contains(name)
    }

    pub async fn publish(&self, rest: &Rest, commands: &[MenuCommand]) -> Result<(), Failure> {
        let mut names = HashSet::new();
        let listable = commands.iter().filter(|command| is_valid_name(&command.name) && names.insert(&command.name));
        let commands: Vec<_> = listable.take(MAX_COMMANDS).collect();
        let public = commands.iter().filter(|command| !command.is_private).map(|command| command.name.clone());
        *self.public.lock().unwrap_or_else(PoisonError::into_inner) = public.collect();

        let wanted: Vec<_> = commands.into_iter().map(slash_command).collect();
        let application = rest.application().await?.id;
        let current = BTreeSet::from_iter(rest.commands(application).await?);
        if serde_json::from_value(json!(wanted)).ok() == Some(current) {
            return Ok(());
        }
        rest.overwrite_commands(application, &wanted).await
    }
}

fn is_valid_name(name: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
}

fn slash_command(command: &MenuCommand) -> CreateCommand {
    let slash = CreateCommand::new(&command.name)
        .description(truncate(command.shown_description(), MAX_TEXT_LENGTH).trim_end())
        .integration_types(vec![InstallationContext::Guild])
        .contexts(vec![InteractionContext::Guild, InteractionContext::BotDm]);
    let fits = |choice: &String| (1..=MAX_TEXT_LENGTH).contains(&choice.chars().count());
    let option = |name, description| CreateCommandOption::new(CommandOptionType::String, name, description);
    match &command.argument {
        Argument::None => slash,
        Argument::Choice(choices) if choices.len() <= MAX_CHOICES && choices.iter().all(fits) => {
            let add = |option: CreateCommandOption, choice| option.add_string_choice(choice, choice);
            slash.add_option(choices.iter().fold(option("choice", "Which one"), add))
        }
        // Discord accepts only the listed choices, so a list that does not fit becomes a free text option.
        Argument::Choice(_) | Argument::Text => slash.add_option(option("text", "What follows the command")),
    }
}
