//! The bot's own account on a platform.

/// What a platform says about the bot once it has connected.
#[derive(Clone, Debug)]
pub struct Bot {
    pub handle: String,
    /// A link that opens a direct chat with the bot and sends `/start CODE`, once the code is appended.
    pub start_link: Option<String>,
    /// A link that opens the bot's profile, or adds it to a server.
    pub link: String,
    /// What the owner must do, if the bot cannot see its name being called in groups.
    pub visibility_advice: Option<String>,
}
