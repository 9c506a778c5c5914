//! The slash commands that Discord has registered for the bot.

use std::collections::BTreeSet;

use serde::Deserialize;

/// The fields of a slash command that the bot sets. Discord adds ids, and leaves out what is empty or false.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegisteredCommand {
    name: String,
    description: String,
    contexts: Option<BTreeSet<u8>>,
    #[serde(default)]
    options: Vec<RegisteredOption>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct RegisteredOption {
    #[serde(rename = "type")]
    kind: u8,
    name: String,
    description: String,
    #[serde(default)]
    required: bool,
    #[serde(default)]
    choices: Vec<RegisteredChoice>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct RegisteredChoice {
    name: String,
}
