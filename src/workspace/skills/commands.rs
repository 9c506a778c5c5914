//! Slash names for skills: what both platforms' menus accept, and never a name that is taken.

use std::collections::{HashMap, HashSet};

const MAX_LENGTH: usize = 32;

/// Makes a command name from the skill's name or, if that has no Latin letter or digit, from its folder's.
pub(crate) fn spell(name: &str, folder_name: &str) -> String {
    let spell = |name: &str| {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        with_suffix(&words.collect::<Vec<_>>().join("_").to_ascii_lowercase(), "")
    };
    [name, folder_name].into_iter().map(spell).find(|command| !command.is_empty()).unwrap_or("skill".into())
}

pub(crate) fn make_unique<'a>(commands: impl Iterator<Item = &'a mut String>, built_in: &[&str]) {
    let mut taken: HashSet<String> = built_in.iter().map(|name| name.to_string()).collect();
    let mut last_numbers = HashMap::new();
    for command in commands {
        let wanted = command.clone();
        let number = last_numbers.entry(wanted.clone()).or_insert(1);
        while !taken.insert(command.clone()) {
            *number += 1;
            *command = with_suffix(&wanted, &format!("_{number}"));
        }
    }
}

fn with_suffix(stem: &str, suffix: &str) -> String {
    stem.chars().take(MAX_LENGTH - suffix.len()).chain(suffix.chars()).collect()
}
