//! The commands of a user install, with which someone calls the bot into any chat.

use pinchbot_common::CallLimits;
use serenity::all::{
    CommandOptionType, CommandType, CreateCommand, CreateCommandOption, InstallationContext, InteractionContext,
};

use crate::wire::Application;

const COMMAND: &str = "ask";
const MESSAGE_MENU: &str = "Ask about this";

/// Discord allows the first answer and five more. One is kept for the notice that the model is down.
pub(crate) const LIMITS: CallLimits = CallLimits { max_parts: 5, placeholder_after: None };

/// Empty unless the application can be installed by a user, since Discord would otherwise refuse the whole menu.
pub(crate) fn commands(application: &Application) -> Vec<CreateCommand> {
    if !application.integration_types_config.has_user() {
        return Vec::new();
    }
    let question = CreateCommandOption::new(CommandOptionType::String, "question", "What you want to know");
    let commands = [
        CreateCommand::new(COMMAND).description("Ask in front of this chat").add_option(question.required(true)),
        CreateCommand::new(MESSAGE_MENU).kind(CommandType::Message),
    ];
    // The bot's own direct chat is left out. An answer there would pass for one of that conversation.
    let for_a_user = |command: CreateCommand| {
        command
            .integration_types(vec![InstallationContext::User])
            .contexts(vec![InteractionContext::Guild, InteractionContext::PrivateChannel])
    };
    commands.map(for_a_user).into()
}
