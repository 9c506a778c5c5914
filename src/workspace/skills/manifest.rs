//! What a SKILL.md says about itself. Strangers write these, so every text that leaves here is one plain line.

use anyhow::{Context, Result};
use pinchbot_base::text;
use serde_json::Value;

use super::front_matter::FrontMatter;

const MAX_NAME_LENGTH: usize = 60;
const MAX_DESCRIPTION_LENGTH: usize = 1024;

/// OpenClaw's names over time, newest first.
const NAMESPACES: [&str; 4] = ["openclaw", "moltbot", "clawdbot", "clawdis"];

/// The front matter of a SKILL.md.
pub(crate) struct Manifest {
    /// The name is always usable as one part of a path.
    pub name: String,
    pub description: String,
    pub user_invocable: bool,
    pub model_invocable: bool,
    pub tool: Option<String>,
    pub requirements: Requirements,
}

/// What a skill requires of the machine and the config.
pub(crate) struct Requirements {
    /// Its key under `skills.entries`.
    pub key: String,
    pub systems: Vec<String>,
    /// If this is set, the requirements in the following fields are not checked.
    pub always: bool,
    pub programs: Vec<String>,
    pub any_program: Vec<String>,
    pub variables: Vec<String>,
    pub settings: Vec<String>,
    /// The variable that `apiKey` fills.
    pub primary_variable: Option<String>,
    /// Ways to install programs, each with the programs that it brings.
    pub installers: Vec<(String, Vec<String>)>,
}

impl Manifest {
    pub fn parse(text: &str, folder_name: &str) -> Result<Self> {
        // A file saved from a terminal may have colours, which would hide the front matter.
        let text = console::strip_ansi_codes(text);
        let (front, body) = FrontMatter::split(&text)?;
        let name = front.word("name").and_then(|name| as_name(&name)).or_else(|| as_name(folder_name));
        let name = name.context("it has no name; add `name:` to the front matter")?;
        let description = one_line(&front.text("description").unwrap_or_else(|| first_paragraph(body)));
        let description = Some(description).filter(|description| !description.is_empty());
        let description = description.context("it has no description; add `description:` to the front matter")?;
        let dispatches = front.word("command-dispatch").is_some_and(|to| to.eq_ignore_ascii_case("tool"));
        let tool = || front.word("command-tool").context("`command-dispatch: tool` also needs `command-tool`");
        Ok(Self {
            description: text::clip(&description, MAX_DESCRIPTION_LENGTH).into_owned(),
            user_invocable: front.flag("user-invocable")?.unwrap_or(true),
            model_invocable: !front.flag("disable-model-invocation")?.unwrap_or(false),
            tool: dispatches.then(tool).transpose()?.map(|tool| one_line(&tool)),
            requirements: Requirements::read(&front.tree("metadata")?, &name),
            name,
        })
    }
}

impl Requirements {
    fn read(metadata: &Value, name: &str) -> Self {
        let block = NAMESPACES.iter().find_map(|namespace| metadata.get(namespace)).unwrap_or(&Value::Null);
        let requires = &block["requires"];
        let installers = block["install"].as_array().into_iter().flatten();
        Self {
            key: word(&block["skillKey"]).unwrap_or_else(|| name.to_owned()),
            systems: words(&block["os"]),
            always: block["always"] == true,
            programs: words(&requires["bins"]),
            any_program: words(&requires["anyBins"]),
            variables: words(&requires["env"]),
            settings: words(&requires["config"]),
            primary_variable: word(&block["primaryEnv"]),
            installers: installers.filter_map(|it| Some((word(&it["label"])?, words(&it["bins"])))).collect(),
        }
    }
}

fn word(value: &Value) -> Option<String> {
    value.as_str().map(one_line).filter(|word| !word.is_empty())
}

/// A list, or one string with commas.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::String(list) => list.split(',').filter_map(|item| word(&item.into())).collect(),
        list => list.as_array().into_iter().flatten().filter_map(word).collect(),
    }
}

fn as_name(written: &str) -> Option<String> {
    let name: String =
        one_line(written).replace(['/', '\\', ':', '<', '>'], "-").chars().take(MAX_NAME_LENGTH).collect();
    Some(name.trim_matches(['.', '-', ' ']).to_owned()).filter(|name| !name.is_empty())
}

fn first_paragraph(body: &str) -> String {
    let is_prose = |line: &&str| !line.is_empty() && !line.starts_with('#');
    let lines = body.lines().map(str::trim).skip_while(|line| !is_prose(line));
    lines.take_while(is_prose).collect::<Vec<_>>().join(" ")
}

/// Removes line breaks, terminal escapes, and the characters that hide text from a person but not from a model.
pub fn one_line(text: &str) -> String {
    let is_unseen = |c| matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}');
    let is_tag = |c| matches!(c, '\u{e0000}'..='\u{e007f}');
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || is_unseen(c) || is_tag(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}
