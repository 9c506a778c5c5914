//! Sets the menu of commands. Telegram refuses a whole list for one bad entry, so such an entry is left out.

use std::collections::HashSet;

use pinchbot_common::MenuCommand;
use teloxide::{
    payloads::{DeleteMyCommands, SetMyCommands},
    types::{BotCommand, BotCommandScope, ChatId},
};

use crate::{api::Api, failure::Failure};

/// These limits come from the Bot API's `setMyCommands` and `BotCommand`.
const MAX_COMMANDS: usize = 100;
const MAX_NAME_LENGTH: usize = 32;
const MAX_DESCRIPTION_LENGTH: usize = 256;

/// Sets the menu. A chat whose own menu is set to an empty list shows the default menu again.
pub(crate) async fn set(api: &Api, commands: &[MenuCommand], only_in: Option<ChatId>) -> Result<(), Failure> {
    let scope = only_in.map(|chat| BotCommandScope::Chat { chat_id: chat.into() });
    let mut names = HashSet::new();
    let listable = commands.iter().filter(|command| is_listable(&command.name) && names.insert(&command.name));
    let entries: Vec<_> = listable.take(MAX_COMMANDS).map(entry).collect();
    if entries.is_empty() {
        return api.call_ignoring_result(DeleteMyCommands { scope, ..DeleteMyCommands::new() }).await;
    }
    api.call_ignoring_result(SetMyCommands { scope, ..SetMyCommands::new(entries) }).await
}

fn is_listable(name: &str) -> bool {
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'))
}

fn entry(command: &MenuCommand) -> BotCommand {
    BotCommand::new(&command.name, command.shown_description().chars().take(MAX_DESCRIPTION_LENGTH).collect::<String>())
}
