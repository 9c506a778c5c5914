//! The checks that need no network: workspaces, the sandbox and file permissions.

use std::{os::unix::fs::PermissionsExt, path::Path};

use pinchbot_base::{home::Home, scope::Scope};
use pinchbot_engine::{agent::Agent, config::Config, startup::Startup};
use pinchbot_host::shell::Shell;
use pinchbot_workspace::{LoadProblem, SizeLimits};
use rustix::fs::{Access, access};

use super::{Check, Finding};

pub fn workspaces(startup: Option<&Startup>) -> Vec<Finding> {
    startup.iter().flat_map(|it| it.agents.iter().flat_map(|agent| workspace(agent, &it.config))).collect()
}

fn workspace(agent: &Agent, config: &Config) -> Vec<Finding> {
    let check = Check("workspace");
    let root = agent.workspace.root();
    let defaults = &config.settings.agents.defaults;
    let place = root.display();
    if root.exists() && (!root.is_dir() || access(root, Access::WRITE_OK).is_err()) {
        let fix = "Give it to the bot's user with chown, or set agents.defaults.workspace.";
        return vec![check.failed(format!("{place} is not a folder that this user can write to"), fix)];
    }
    if agent.workspace.is_new() {
        return vec![check.ok(format!("{place} is new, and is filled at the first start"))];
    }
    let limits = SizeLimits { each: defaults.bootstrap_max_chars, total: defaults.bootstrap_total_max_chars };
    let files = agent.workspace.files(&Scope::Private).for_prompt(agent.prompt_mode, limits);
    let troubles = files.into_iter().filter_map(|file| {
        let path = root.join(&file.name);
        Some(match file.trouble? {
            LoadProblem::Cut => check.warning(
                format!("{} is too long for the prompt, so its middle is left out", path.display()),
                "Shorten it, or raise agents.defaults.bootstrapMaxChars.",
            ),
            LoadProblem::Unreadable(why) => check.failed(
                format!("{} is left out of the prompt: {why}", path.display()),
                "Make it an ordinary UTF-8 file in the workspace, which this user can read.",
            ),
        })
    });
    let mut findings: Vec<_> = troubles.collect();
    if findings.is_empty() {
        let name = agent.persona().identity.name.clone();
        let who = name.map_or("has no name yet, so only a mention wakes it".into(), |name| format!("is {name}"));
        findings.push(check.ok(format!("{place}; the assistant {who}")));
    }
    findings
}

pub async fn sandbox() -> Vec<Finding> {
    let check = Check("sandbox");
    vec![match Shell::new(drop).sandbox().await {
        Ok(name) => check.ok(format!("Commands run in {name}")),
        Err(why) => {
            let (cause, fix) = why.rsplit_once(". ").unwrap_or((why, "See shell.md in the manual"));
            check.warning(format!("There is none, so each command needs your approval: {cause}"), format!("{fix}."))
        }
    }]
}

pub fn permissions(home: &Home, startup: Option<&Startup>) -> Vec<Finding> {
    let check = Check("permissions");
    let folder = home.path();
    if folder.try_exists().is_ok_and(|exists| !exists) {
        return vec![check.skipped(format!("There is no {} yet", folder.display()))];
    }
    let read = Access::READ_OK;
    let write = Access::READ_OK | Access::WRITE_OK;
    let needs = [(folder.to_owned(), write), (home.database(), write), (home.config(), read), (home.env_file(), read)];
    let mut findings = Vec::new();
    if let Some((path, _)) = needs.iter().find(|(path, need)| path.exists() && access(path, *need).is_err()) {
        let fix = format!("Run this as the bot's user, or: sudo chown -R \"$USER\" {}", quoted(folder));
        findings.push(check.failed(format!("This user may not use {}", path.display()), fix));
    }
    // The files' own modes matter only if other users can enter the folder.
    if has_mode(folder, 0o077) {
        let fix = format!("chmod 700 {}", quoted(folder));
        findings.push(match [home.env_file(), home.database()].iter().find(|file| has_mode(file, 0o066)) {
            Some(file) => check.failed(format!("Other users can read {}", file.display()), fix),
            None => check.warning(format!("Other users can look into {}", folder.display()), fix),
        });
    }
    let token_files = startup.iter().flat_map(|it| &it.config.accounts).filter_map(|it| it.channel.token_file.as_ref());
    for file in token_files.filter_map(|file| home.resolve(file).ok()) {
        if has_mode(&file, 0o006) && file.ancestors().skip(1).all(|folder| has_mode(folder, 0o001)) {
            let fix = format!("chmod 600 {}", quoted(&file));
            findings.push(check.warning(format!("Other users can read the token in {}", file.display()), fix));
        }
    }
    if findings.is_empty() {
        findings.push(check.ok(format!("{} is private", folder.display())));
    }
    findings
}

fn has_mode(path: &Path, any_of: u32) -> bool {
    path.metadata().is_ok_and(|file| file.permissions().mode() & any_of != 0)
}

/// Quotes a path for a shell.
fn quoted(path: &Path) -> String {
    format!("'{}'", path.display().to_string().replace('\'', r"'\''"))
}
