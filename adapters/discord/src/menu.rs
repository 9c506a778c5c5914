//! Publishes the menu as global slash commands. They are overwritten only when they differ, since Discord rations that.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{Mutex, PoisonError},
};

use pinchbot_common::{Argument, MenuCommand};
use serde::Deserialize;
use serde_json::json;
use serenity::all::{CommandOptionType, CreateCommand, CreateCommandOption, InstallationContext, InteractionContext};

use crate::{
    clipped,
    rest::{Failure, Rest},
};

const COMMANDS: usize = 100;
const CHOICES: usize = 25;
const NAME_LENGTH: usize = 32;
/// For a description, and for a choice.
const TEXT_LENGTH: usize = 100;

/// What we set of a command. Discord adds ids, and leaves out what is empty or false.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    name: String,
    description: String,
    contexts: Option<BTreeSet<u8>>,
    #[serde(default)]
    options: Vec<ListedOption>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct ListedOption {
    #[serde(rename = "type")]
    kind: u8,
    name: String,
    description: String,
    #[serde(default)]
    required: bool,
    #[serde(default)]
    choices: Vec<ListedChoice>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct ListedChoice {
    name: String,
}

/// The bot's slash commands.
#[derive(Default)]
pub struct Menu {
    public: Mutex<HashSet<String>>,
}

impl Menu {
    /// Discord offers the last run's commands before this one has set its menu, so an unknown one is private.
    pub fn is_private(&self, name: &str) -> bool {
        !self.public.lock().unwrap_or_else(PoisonError::into_inner).contains(name)
    }

    pub async fn publish(&self, rest: &Rest, commands: &[MenuCommand]) -> Result<(), Failure> {
        let mut names = HashSet::new();
        let listable = commands.iter().filter(|command| is_valid_name(&command.name) && names.insert(&command.name));
        let commands: Vec<_> = listable.take(COMMANDS).collect();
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
    (1..=NAME_LENGTH).contains(&name.len()) && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
}

fn slash_command(command: &MenuCommand) -> CreateCommand {
    let slash = CreateCommand::new(&command.name)
        .description(clipped(command.shown_description(), TEXT_LENGTH).trim_end())
        .integration_types(vec![InstallationContext::Guild])
        .contexts(vec![InteractionContext::Guild, InteractionContext::BotDm]);
    let fits = |choice: &String| (1..=TEXT_LENGTH).contains(&choice.chars().count());
    let option = |name, description| CreateCommandOption::new(CommandOptionType::String, name, description);
    match &command.argument {
        Argument::None => slash,
        Argument::Choice(choices) if choices.len() <= CHOICES && choices.iter().all(fits) => {
            let add = |option: CreateCommandOption, choice| option.add_string_choice(choice, choice);
            slash.add_option(choices.iter().fold(option("choice", "Which one"), add))
        }
        // Discord accepts nothing but the choices that it lists, so a list that does not fit is typed instead.
        Argument::Choice(_) | Argument::Text => slash.add_option(option("text", "What follows the command")),
    }
}
