//! The slash commands that Discord has registered for the bot.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer};

/// The fields of a slash command that the bot sets. Discord adds ids, and leaves out what is empty or false.
#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct RegisteredCommand {
    name: String,
    /// An entry in the message menu has none.
    #[serde(default)]
    description: String,
    #[serde(default, deserialize_with = "null_as_empty")]
    description_localizations: BTreeMap<String, String>,
    #[serde(default, deserialize_with = "null_as_empty")]
    name_localizations: BTreeMap<String, String>,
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
    #[serde(default, deserialize_with = "null_as_empty")]
    description_localizations: BTreeMap<String, String>,
    #[serde(default)]
    required: bool,
    #[serde(default)]
    choices: Vec<RegisteredChoice>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct RegisteredChoice {
    name: String,
}

fn null_as_empty<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, String>, D::Error> {
    Ok(Option::deserialize(input)?.unwrap_or_default())
}
