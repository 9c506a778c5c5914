//! Sets the menu of commands. Telegram refuses a whole list for one bad entry, so such an entry is left out.
//! It also refuses a list that is too large in all, so descriptions are shortened until it fits.

use std::collections::HashSet;

use pinchbot_common::{MenuCommand, MenuLanguages, Translation};
use teloxide::{
    payloads::{DeleteMyCommands, SetMyCommands},
    types::{BotCommand, BotCommandScope, ChatId},
};
use tracing::warn;

use crate::{api::Api, failure::Failure};

/// These limits come from the Bot API's `setMyCommands` and `BotCommand`.
const MAX_COMMANDS: usize = 100;
const MAX_NAME_LENGTH: usize = 32;
const MAX_DESCRIPTION_LENGTH: usize = 256;
/// The cap on a whole list is not documented. Lists have been refused from about 7,800 bytes of JSON on.
const MAX_LIST_BYTES: usize = 6200;
/// The JSON around a name and its description.
const ENTRY_BYTES: usize = r#"{"command":"","description":""},"#.len();
/// Below this a description says nothing, so the last commands are left out instead.
const MIN_DESCRIPTION_LENGTH: usize = 16;

/// Sets the menu. A chat whose own menu is set to an empty list shows the default menu again.
pub(crate) async fn set(
    api: &Api,
    commands: &[MenuCommand],
    languages: &MenuLanguages,
    only_in: Option<ChatId>,
) -> Result<(), Failure> {
    set_list(api, &translated(commands, &languages.usual), None, only_in).await?;
    for translation in &languages.others {
        set_list(api, &translated(commands, translation), Some(translation.language.into()), only_in).await?;
    }
    Ok(())
}

fn translated(commands: &[MenuCommand], translation: &Translation) -> Vec<MenuCommand> {
    let translated =
        |it: &MenuCommand| MenuCommand { description: translation.of(&it.description).into(), ..it.clone() };
    commands.iter().map(translated).collect()
}

async fn set_list(
    api: &Api,
    commands: &[MenuCommand],
    language_code: Option<String>,
    only_in: Option<ChatId>,
) -> Result<(), Failure> {
    let scope = only_in.map(|chat| BotCommandScope::Chat { chat_id: chat.into() });
    let mut names = HashSet::new();
    let listable = commands.iter().filter(|command| is_listable(&command.name) && names.insert(&command.name));
    let listable: Vec<_> = listable.collect();
    let entries = fitted(&listable);
    if entries.len() < listable.len() {
        warn!("Telegram's menu has no room for {} commands, which can still be typed", listable.len() - entries.len());
    }
    let outcome = if entries.is_empty() {
        api.call_ignoring_result(DeleteMyCommands { scope, language_code }).await
    } else {
        api.call_ignoring_result(SetMyCommands { scope, language_code, ..SetMyCommands::new(entries) }).await
    };
    // Someone who has not written to the bot yet has no chat to hold a menu.
    outcome.or_else(|failure| if failure.mentions(&["chat not found"]) { Ok(()) } else { Err(failure) })
}

/// As many entries as fit, with descriptions as long as that allows.
fn fitted(commands: &[&MenuCommand]) -> Vec<BotCommand> {
    let within_limit = |length: usize| {
        let mut bytes = 0;
        let entries = commands.iter().take(MAX_COMMANDS).map(move |command| entry(command, length));
        entries.take_while(move |entry| {
            bytes += ENTRY_BYTES + entry.command.len() + entry.description.len();
            bytes <= MAX_LIST_BYTES
        })
    };
    let mut lengths = (MIN_DESCRIPTION_LENGTH..=MAX_DESCRIPTION_LENGTH).rev().step_by(8);
    let length = lengths.find(|&length| within_limit(length).count() == commands.len().min(MAX_COMMANDS));
    within_limit(length.unwrap_or(MIN_DESCRIPTION_LENGTH)).collect()
}

fn is_listable(name: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
}

fn entry(command: &MenuCommand, max_length: usize) -> BotCommand {
    let description = command.shown_description();
    if description.chars().count() <= max_length {
        return BotCommand::new(&command.name, description);
    }
    BotCommand::new(&command.name, description.chars().take(max_length - 1).chain(['…']).collect::<String>())
}
