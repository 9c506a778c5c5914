//! Publishes the menu as global slash commands. Discord rate-limits overwriting them, so that is done only if they
//! differ.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{Mutex, PoisonError},
};

use pinchbot_common::{Argument, MenuCommand, MenuLanguages};
use serde_json::{Value, json};
use serenity::all::{CommandOptionType, CreateCommand, CreateCommandOption, InstallationContext, InteractionContext};

use crate::{
    calls,
    rest::{Failure, Rest},
    text::truncate,
};

const MAX_COMMANDS: usize = 100;
const MAX_CHOICES: usize = 25;
const MAX_NAME_LENGTH: usize = 32;
/// The limit for a description, and for a choice.
const MAX_TEXT_LENGTH: usize = 100;

/// Discord's names for the languages that the bot has besides English.
const LOCALES: [&str; 9] = ["de", "es-419", "es-ES", "fr", "ja", "pt-BR", "ru", "zh-CN", "zh-TW"];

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

    pub async fn publish(
        &self,
        rest: &Rest,
        commands: &[MenuCommand],
        languages: &MenuLanguages,
    ) -> Result<(), Failure> {
        let mut names = HashSet::new();
        let listable = commands.iter().filter(|command| is_valid_name(&command.name) && names.insert(&command.name));
        let commands: Vec<_> = listable.take(MAX_COMMANDS).collect();
        let public = commands.iter().filter(|command| !command.is_private).map(|command| command.name.clone());
        *self.public.lock().unwrap_or_else(PoisonError::into_inner) = public.collect();

        let application = rest.application().await?;
        // They come first, so that a full menu does not push them out. An empty menu is one that is switched off.
        let for_calls = if commands.is_empty() { Vec::new() } else { calls::commands(&application) };
        let wanted = for_calls.into_iter().chain(commands.into_iter().map(slash_command)).take(MAX_COMMANDS);
        let wanted: Vec<_> = wanted.map(|command| translated(json!(command), languages)).collect();
        let application = application.id;
        let current = BTreeSet::from_iter(rest.commands(application).await?);
        if serde_json::from_value(json!(wanted)).ok() == Some(current) {
            return Ok(());
        }
        rest.overwrite_commands(application, &wanted).await
    }
}

/// Translates a command or an option. An entry in the message menu has no description, and is shown by its name.
fn translated(mut entry: Value, languages: &MenuLanguages) -> Value {
    let description = entry["description"].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    if let Some(english) = description {
        entry["description"] = truncate(languages.usual.of(&english), MAX_TEXT_LENGTH).trim_end().into();
        entry["description_localizations"] = by_locale(&english, languages, MAX_TEXT_LENGTH);
    } else {
        entry["name_localizations"] = by_locale(entry["name"].as_str().unwrap_or_default(), languages, MAX_NAME_LENGTH);
    }
    for option in entry.get_mut("options").and_then(Value::as_array_mut).into_iter().flatten() {
        *option = translated(option.take(), languages);
    }
    entry
}

fn by_locale(english: &str, languages: &MenuLanguages, max_length: usize) -> Value {
    let translation = |locale: &'static str| {
        let translation = languages.others.iter().find(|it| locale.split('-').next() == Some(it.language))?;
        Some((locale, truncate(translation.of(english), max_length).trim_end().to_owned()))
    };
    LOCALES.into_iter().filter_map(translation).collect()
}

fn is_valid_name(name: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
}

fn slash_command(command: &MenuCommand) -> CreateCommand {
    let slash = CreateCommand::new(&command.name)
        .description(command.shown_description())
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
