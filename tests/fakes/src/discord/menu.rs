//! The application's global commands.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::{
    BOT_ID,
    rest::{Refusal, fits, invalid, items, require},
    state::State,
    user_install::{MESSAGE_COMMAND, USER_INSTALL},
};

const LOCALES: &str = "ar bg cs da de el en-GB en-US es-419 es-ES fi fr he hi hr hu id it ja ko lt nl no pl pt-BR ro ru \
    sv-SE th tr uk vi zh-CN zh-TW";

pub fn overwrite(state: &mut State, body: &Value) -> Result<(), Refusal> {
    let commands = body.as_array().filter(|all| all.len() <= 100).ok_or(invalid("up to 100 commands"))?;
    let mut names = HashSet::new();
    for command in commands {
        if command["type"] == MESSAGE_COMMAND {
            let is_bare = !fits(&command["description"], 100) && items(&command["options"]).is_empty();
            require(fits(&command["name"], 32) && is_bare, invalid("a message command has only a name"))?;
        } else {
            check_naming(command)?;
        }
        let is_for_users = items(&command["integration_types"]).contains(&json!(USER_INSTALL));
        require(state.allows_user_install || !is_for_users, invalid("the application has no user install"))?;
        require(names.insert(command["name"].as_str()), invalid("two commands have one name"))?;
        require(items(&command["options"]).len() <= 25, invalid("up to 25 options"))?;
        for option in items(&command["options"]) {
            check_naming(option)?;
            let choices = items(&option["choices"]);
            let fitting = choices.iter().all(|choice| fits(&choice["name"], 100) && fits(&choice["value"], 100));
            require(choices.len() <= 25 && fitting, invalid("choices"))?;
        }
    }
    let listed = |command: &Value| {
        let mut listed = pruned(command);
        listed["id"] = state.next_id().to_string().into();
        listed["application_id"] = BOT_ID.to_string().into();
        listed["type"] = command["type"].as_u64().unwrap_or(1).into();
        listed["description"] = command["description"].as_str().unwrap_or_default().into();
        listed
    };
    state.commands = commands.iter().map(listed).collect();
    Ok(())
}

fn check_naming(named: &Value) -> Result<(), Refusal> {
    let allowed = |c: char| (c.is_alphanumeric() && !c.is_uppercase()) || "-_'".contains(c);
    require(
        fits(&named["name"], 32) && named["name"].as_str().is_some_and(|name| name.chars().all(allowed)),
        invalid("name"),
    )?;
    for (locale, text) in named["description_localizations"].as_object().into_iter().flatten() {
        require(LOCALES.split(' ').any(|known| known == locale) && fits(text, 100), invalid("localizations"))?;
    }
    require(fits(&named["description"], 100), invalid("description"))
}

/// Discord lists the translations only when it is asked to.
pub fn without_localizations(value: &Value) -> Value {
    match value {
        Value::Array(all) => all.iter().map(without_localizations).collect(),
        Value::Object(all) => {
            let kept = all.iter().filter(|(key, _)| !key.ends_with("_localizations"));
            kept.map(|(key, value)| (key.clone(), without_localizations(value))).collect()
        }
        other => other.clone(),
    }
}

/// Discord does not list what is empty or false.
fn pruned(value: &Value) -> Value {
    let is_blank = |value: &Value| [json!(null), json!(false), json!([]), json!({})].contains(value);
    match value {
        Value::Array(all) => all.iter().map(pruned).collect(),
        Value::Object(all) => {
            all.iter().filter(|(_, value)| !is_blank(value)).map(|(key, value)| (key.clone(), pruned(value))).collect()
        }
        other => other.clone(),
    }
}
