//! What the owner sets up on Discord's site: the token, the privileged intents and the invitation to a server.

use pinchbot_common::Settings;
use secrecy::ExposeSecret;
use serenity::all::{ApplicationFlags, ApplicationId, Permissions};

use crate::wire::Application;

pub(crate) const CONTENT_ADVICE: &str = "In servers, Discord shows the bot only the messages that @mention it. Open your \
    application at https://discord.com/developers/applications, turn on Bot > Privileged Gateway Intents > \
    Message Content Intent, and restart Pinchbot.";

pub(crate) const MEMBERS_ADVICE: &str = "Discord does not tell the bot who joins a server. Its owner must open the \
    application at https://discord.com/developers/applications, turn on Bot > Privileged Gateway Intents > \
    Server Members Intent, and restart Pinchbot.";

const MEMBERS_FLAGS: ApplicationFlags =
    ApplicationFlags::GATEWAY_GUILD_MEMBERS.union(ApplicationFlags::GATEWAY_GUILD_MEMBERS_LIMITED);
const CONTENT_FLAGS: ApplicationFlags =
    ApplicationFlags::GATEWAY_MESSAGE_CONTENT.union(ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED);

/// serenity has no constant for this permission.
pub(crate) const PIN_MESSAGES: Permissions = Permissions::from_bits_retain(1 << 51);
const PERMISSIONS: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::READ_MESSAGE_HISTORY)
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::SEND_MESSAGES_IN_THREADS)
    .union(Permissions::CREATE_PUBLIC_THREADS)
    .union(Permissions::ADD_REACTIONS)
    .union(Permissions::EMBED_LINKS)
    .union(Permissions::ATTACH_FILES)
    .union(Permissions::SEND_VOICE_MESSAGES)
    .union(Permissions::SEND_POLLS)
    .union(PIN_MESSAGES);

/// Returns the token without the `Bot ` prefix, which people sometimes paste with it.
pub(crate) fn bare_token(settings: &Settings) -> &str {
    settings.token.expose_secret().trim().trim_start_matches("Bot ")
}

pub(crate) fn lacks_content_intent(application: &Application) -> bool {
    !application.flags.intersects(CONTENT_FLAGS)
}

pub(crate) fn has_members_intent(application: &Application) -> bool {
    application.flags.intersects(MEMBERS_FLAGS)
}

pub(crate) fn invite_link(application: ApplicationId) -> String {
    let query = format!("client_id={application}&scope=bot+applications.commands&permissions={}", PERMISSIONS.bits());
    format!("https://discord.com/oauth2/authorize?{query}")
}
