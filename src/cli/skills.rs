//! `pinchbot skills`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use clap::Subcommand;
use console::{StyledObject, style};
use pinchbot_base::{home::Home, text};
use pinchbot_engine::agent::Keys;
use pinchbot_workspace::skills::{Existing, Skill, SkillSet, Skills, one_line};
use serde_json::{Value, json};

use super::progress::ProgressLine;
use crate::startup;

const DESCRIPTION_WIDTH: usize = 80;

/// The arguments of `pinchbot skills`.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Option<Action>,
    /// For this agent instead of the default one
    #[arg(long, global = true)]
    agent: Option<String>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Show every skill (the default)
    List,
    /// Say why skills are not eligible, and fail if any is not
    Check {
        /// Only this skill
        name: Option<String>,
    },
    /// Copy the skills of a folder or a git repository into the workspace
    Install {
        /// A folder or a git URL
        source: String,
        /// Replace skills of the same name
        #[arg(long)]
        force: bool,
    },
}

pub fn run(home: &Home, options: Options) -> Result<()> {
    let startup = startup::load(home, Keys::Unneeded)?;
    let skills = &startup.agent(options.agent.as_deref())?.skills;
    let out = &mut io::stdout();
    match options.action.unwrap_or(Action::List) {
        Action::List if options.json => {
            let skill_set = skills.skill_set();
            Ok(writeln!(out, "{}", to_json(&skill_set.skills, &skill_set.unreadable))?)
        }
        Action::List => list(out, &skills.skill_set()),
        Action::Check { name } => check(out, &skills.skill_set(), name.as_deref(), options.json),
        Action::Install { source, force } => {
            install(out, skills, &source, if force { Existing::Replace } else { Existing::Keep }, options.json)
        }
    }
}

fn to_json<'a>(
    skills: impl IntoIterator<Item = &'a Skill>,
    unreadable: impl IntoIterator<Item = &'a (PathBuf, String)>,
) -> Value {
    let skills = skills.into_iter().map(|skill| {
        let Skill { name, description, command, folder, unmet, .. } = skill;
        json!({
            "name": name, "state": state(skill), "description": description, "command": command,
            "folder": folder.to_string_lossy(), "problems": unmet,
        })
    });
    let unreadable = unreadable
        .into_iter()
        .map(|(folder, why)| json!({"state": "unreadable", "folder": folder.to_string_lossy(), "problems": [why]}));
    skills.chain(unreadable).collect()
}

fn list(out: &mut impl Write, skill_set: &SkillSet) -> Result<()> {
    let command = |skill: &Skill| skill.command.as_ref().map(|name| format!("/{name}")).unwrap_or_default();
    let names = skill_set.skills.iter().map(|skill| skill.name.chars().count()).max().unwrap_or_default();
    let commands = skill_set.skills.iter().map(|skill| command(skill).len()).max().unwrap_or_default();
    for skill in &skill_set.skills {
        let description = text::clip(&skill.description, DESCRIPTION_WIDTH);
        writeln!(
            out,
            "{:12}  {:names$}  {:commands$}  {description}",
            coloured(state(skill)),
            style(&skill.name).bold(),
            command(skill)
        )?;
    }
    for (folder, reason) in &skill_set.unreadable {
        writeln!(out, "{:12}  {folder:?}: {reason}", coloured("unreadable"))?;
    }
    if skill_set.skills.is_empty() && skill_set.unreadable.is_empty() {
        writeln!(out, "There are no skills. Add some with: pinchbot skills install FOLDER_OR_GIT_URL")?;
    } else if skill_set.skills.iter().any(|skill| !skill.unmet.is_empty() && !skill.switched_off) {
        writeln!(out, "See what is missing with: pinchbot skills check")?;
    }
    Ok(())
}

/// Fails if a skill cannot be used. One that the owner switched off counts only when it is asked about by name.
fn check(out: &mut impl Write, skill_set: &SkillSet, name: Option<&str>, as_json: bool) -> Result<()> {
    let is_selected =
        |skill: &&Skill| name.map_or(!skill.switched_off, |it| skill.name == it || skill.folder.ends_with(it));
    let skills: Vec<_> = skill_set.skills.iter().filter(is_selected).collect();
    let unreadable: Vec<_> =
        skill_set.unreadable.iter().filter(|(at, _)| name.is_none_or(|it| at.ends_with(it))).collect();
    let all = skills.len() + unreadable.len();
    let ready = skills.iter().filter(|it| it.unmet.is_empty()).count();
    ensure!(all > 0 || name.is_none(), "there is no such skill; `pinchbot skills list` shows them all");

    if as_json {
        writeln!(out, "{}", to_json(skills, unreadable))?;
    } else {
        for skill in skills.iter().filter(|skill| name.is_some() || !skill.unmet.is_empty()) {
            explain(out, skill)?;
        }
        for (folder, reason) in unreadable {
            writeln!(out, "{folder:?} is {}\n  {reason}", coloured("unreadable"))?;
        }
        if ready == all {
            writeln!(out, "{ready} of {all} ready.")?;
        }
    }
    ensure!(ready == all, "{} of {all} cannot be used", all - ready);
    Ok(())
}

fn install(out: &mut impl Write, skills: &Skills, source: &str, existing: Existing, as_json: bool) -> Result<()> {
    let progress = ProgressLine::start("Fetching and copying");
    let installed = skills.install(source, existing)?;
    let skill_set = skills.skill_set();
    drop(progress);
    if as_json {
        let is_new = |skill: &&Skill| installed.iter().any(|new| new.name == skill.name);
        return Ok(writeln!(out, "{}", to_json(skill_set.skills.iter().filter(is_new), []))?);
    }
    for new in installed {
        writeln!(out, "Installed {} in {}.", new.name, one_line(&new.folder.to_string_lossy()))?;
        for path in new.not_copied {
            writeln!(out, "  Left out {path:?}, which is not one of the skill's own files.")?;
        }
        if let Some(skill) = skill_set.skills.iter().find(|skill| skill.name == new.name && !skill.unmet.is_empty()) {
            explain(out, skill)?;
        }
    }
    Ok(())
}

fn explain(out: &mut impl Write, skill: &Skill) -> io::Result<()> {
    writeln!(out, "{} is {} ({})", skill.name, coloured(state(skill)), one_line(&skill.folder.to_string_lossy()))?;
    skill.unmet.iter().try_for_each(|reason| writeln!(out, "  {reason}"))
}

fn coloured(state: &str) -> StyledObject<&str> {
    match state {
        "ready" => style(state).green(),
        "off" => style(state).dim(),
        _ => style(state).red(),
    }
}

fn state(skill: &Skill) -> &'static str {
    match (skill.switched_off, skill.unmet.is_empty()) {
        (true, _) => "off",
        (false, true) => "ready",
        (false, false) => "not eligible",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn check_fails_for_what_cannot_be_used_and_says_why() {
        let home = tempfile::tempdir().unwrap();
        let write = |path: &str, text: &str| {
            let path = home.path().join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        };
        let add_skill = |name: &str, fields: &str| {
            write(
                &format!("workspace/skills/{name}/SKILL.md"),
                &format!("---\ndescription: {name}\n{fields}\n---\nBody\n"),
            )
        };
        write("pinchbot.json", "{ skills: { entries: { idle: { enabled: false } } } }");
        add_skill("trains", "");
        add_skill("idle", "");
        let run = |name| {
            let mut skill_set =
                startup::load(&Home::at(home.path()), Keys::Unneeded).unwrap().agents[0].skills.skill_set();
            // Whoever runs the tests may have skills of their own.
            let own = home.path().canonicalize().unwrap();
            std::sync::Arc::get_mut(&mut skill_set).unwrap().skills.retain(|skill| skill.folder.starts_with(&own));
            let mut out = vec![];
            let outcome = check(&mut out, &skill_set, name, false);
            (outcome.is_ok(), console::strip_ansi_codes(&String::from_utf8(out).unwrap()).into_owned())
        };
        assert_eq!(run(None), (true, "1 of 1 ready.\n".into()));

        add_skill("maps", "metadata: { openclaw: { requires: { bins: ['atlas'] } } }");
        write("workspace/skills/torn/SKILL.md", "---\nname: torn");
        let cases = [
            (None, false, "atlas is not on PATH"),
            (None, false, "never ends"),
            (Some("trains"), true, "trains is ready"),
            (Some("idle"), false, "switched off"),
            (Some("torn"), false, "never ends"),
            (Some("absent"), false, ""),
        ];
        for (name, should_pass, expected) in cases {
            let (passed, out) = run(name);
            assert!(passed == should_pass && out.contains(expected), "{name:?}: {out}");
        }
    }
}
