//! Finds out who the owner is. OpenClaw's list of owners may hold several people, so it only serves as a suggestion.

use std::io::{self, IsTerminal};

use anyhow::{Result, bail};
use dialoguer::Input;
use pinchbot_common::Connector;

use crate::import::{Candidate, Install, Owners, is_persons_id};

/// How many ids the error suggests when a script names no owner.
const MAX_SUGGESTED: usize = 40;
/// A number up to this means a line of the list, and is never taken for an id.
const MAX_LINE_NUMBER: u64 = 999;

/// Returns the ids that `--owner` names, or else asks for them at the terminal.
pub fn choose(install: &Install, named: &[String]) -> Result<Owners> {
    let mut owners = Owners::default();
    if !named.is_empty() {
        named.iter().try_for_each(|id| owners.add(id, &install.platforms))?;
        return Ok(owners);
    }
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        let known = install.platforms.iter().flat_map(|connector| known_on(install, connector));
        let ids: Vec<_> = known.take(MAX_SUGGESTED).map(describe).collect();
        let ids = if ids.is_empty() { String::new() } else { format!(" OpenClaw knows {}.", ids.join(", ")) };
        let example = install.platforms.first().map_or("platform", |connector| connector.name);
        bail!("--owner is missing: give your own id, such as --owner {example}:123456789.{ids}");
    }
    eprintln!("Only the owner's direct chats see MEMORY.md and can run commands, so name no one but yourself.");
    for connector in &install.platforms {
        if let Some(id) = ask(connector, &known_on(install, connector))? {
            owners.add(&id, &[connector])?;
        }
    }
    eprintln!();
    Ok(owners)
}

fn known_on<'a>(install: &'a Install, connector: &Connector) -> Vec<&'a Candidate> {
    install.candidates.iter().filter(|it| it.platform == connector.name && is_persons_id(connector, &it.id)).collect()
}

fn describe(Candidate { platform, id, known_from }: &Candidate) -> String {
    format!("{platform}:{id} ({known_from})")
}

/// Asks for the owner's id on one platform. Returns `None` if they only press Enter.
fn ask(connector: &Connector, known: &[&Candidate]) -> Result<Option<String>> {
    eprintln!();
    known.iter().zip(1..).for_each(|(it, line)| eprintln!("{line:>3}. {}", describe(it)));
    let validate = |typed: &String| match typed.trim() {
        "" => Ok(()),
        typed => parse_answer(typed, connector, known).map(drop).ok_or("type a number from the list, or your user id"),
    };
    let prompt = format!("Which is you on {}? (a number above, or your id; Enter if none)", connector.title);
    let typed: String = Input::new().with_prompt(prompt).allow_empty(true).validate_with(validate).interact_text()?;
    Ok(parse_answer(typed.trim(), connector, known).map(str::to_owned))
}

fn parse_answer<'a>(typed: &'a str, connector: &Connector, known: &[&'a Candidate]) -> Option<&'a str> {
    match typed.parse::<u64>() {
        Ok(line @ ..=MAX_LINE_NUMBER) => known.get((line as usize).checked_sub(1)?).map(|it| it.id.as_str()),
        _ => is_persons_id(connector, typed).then_some(typed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::startup::CONNECTORS;

    #[test]
    fn a_small_number_is_a_line_of_the_list_and_a_large_one_an_id() {
        let paired = Candidate { platform: CONNECTORS[0].name, id: "4242".into(), known_from: "paired" };
        let cases = [
            ("1", Some("4242")),
            ("0", None),
            ("999", None),
            ("1000", Some("1000")),
            ("-100123", None),
            ("@sam", None),
            ("", None),
        ];
        for (typed, id) in cases {
            assert_eq!(parse_answer(typed, &CONNECTORS[0], &[&paired]), id, "{typed}");
        }
    }
}
