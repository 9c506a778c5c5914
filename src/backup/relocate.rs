//! Fits the unpacked config and `.env` to their new place, so that no path leads to where the files were before.

use std::path::{Path, PathBuf};

use anyhow::Result;
use pinchbot_base::{
    env::Env,
    home::{Home, expand_tilde, replace_file},
    text,
};
use pinchbot_engine::config::{self, edit};

use super::{
    Manifest,
    layout::{NamedWorkspace, named_workspaces},
    paths::Moves,
    rewriter::PathRewriter,
};

/// The ways of writing the user's home directory.
const USER_HOME: [&str; 3] = ["~", "${HOME}", "$HOME"];

/// Rewrites the paths, and returns notes for the owner. `moved` has each outside workspace that is now a folder in the
/// home.
pub(super) fn relocate(
    staged: &Home,
    home: &Home,
    manifest: &Manifest,
    moved: &[(&NamedWorkspace, String)],
) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    let mut rewriter = PathRewriter::new(moves(staged, home, manifest, moved));
    for file in [staged.config(), staged.config_before_trial()] {
        change_file(&file, |text| rewriter.rewrite_config(text))?;
    }
    change_file(&staged.env_file(), |text| rewriter.rewrite_env(text))?;

    let config = staged.config_text().and_then(|text| Ok((config::parse(&text)?, text)));
    for (NamedWorkspace { path, .. }, name) in moved {
        let place = home.path().join(name);
        notes.push(format!("The workspace that was in {} is now in {}.", path.display(), place.display()));
    }
    match config {
        Err(error) => notes.push(format!("Its config is broken. Mend it, and check each `workspace` in it: {error:#}")),
        Ok((tree, mut text)) => {
            let env = Env::load(staged).unwrap_or_default();
            for NamedWorkspace { key, path } in named_workspaces(&tree) {
                let place = match moved.iter().find(|(named, _)| named.key == key) {
                    Some((_, name)) => Ok(Some(name.clone())),
                    None => left_behind(&path, &env, &manifest.home, home),
                };
                match place {
                    Ok(None) => {}
                    Ok(Some(place)) => {
                        text = edit::set(&text, &key, &place.into())?;
                        replace_file(&staged.config(), &text)?;
                        rewriter.changed.insert("workspace".into());
                    }
                    Err(variable) => notes.push(format!(
                        "{} comes from the variable {variable}. See that it leads to the restored workspace.",
                        key.join(".")
                    )),
                }
            }
        }
    }
    notes.extend(rewriter.notes(&manifest.home));
    Ok(notes)
}

/// The new place of a workspace that a variable from outside `.env` still puts in the old home. The error is the name
/// of a variable that is not set.
fn left_behind(written: &Path, env: &Env, old_home: &Path, home: &Home) -> Result<Option<String>, String> {
    if old_home == home.path() {
        return Ok(None);
    }
    let path = PathBuf::from(env.expand(&written.to_string_lossy())?);
    let has_followed = home.path().starts_with(old_home) && path.starts_with(home.path());
    let inside = path.strip_prefix(old_home).ok().filter(|_| path != written && !has_followed);
    Ok(inside.map(|inside| home.path().join(inside).to_string_lossy().into_owned()))
}

fn moves(staged: &Home, home: &Home, manifest: &Manifest, moved: &[(&NamedWorkspace, String)]) -> Moves {
    let mut moves = Moves::default();
    let user_home = manifest.user_home.clone().or_else(|| guess_user_home(staged, manifest));
    let mut add = |from: &Path, to: &Path| {
        let from = match (from.strip_prefix("~"), &user_home) {
            (Ok(rest), Some(user_home)) => user_home.join(rest),
            _ => from.to_owned(),
        };
        moves.add(&from, to);
        let below_user = user_home.as_ref().and_then(|user_home| from.strip_prefix(user_home).ok());
        let Some(below_user) = below_user.or(from.strip_prefix("~").ok()) else { return };
        // A path that begins with `~` needs no change if it already leads to the new place.
        if !expand_tilde(&Path::new("~").join(below_user)).is_ok_and(|now| now == to) {
            USER_HOME.iter().for_each(|start| moves.add(&Path::new(start).join(below_user), to));
        }
    };
    add(&manifest.home, home.path());
    if let Some(real_home) = manifest.real_home.as_ref().filter(|_| manifest.home != home.path()) {
        add(real_home, home.path());
    }
    // The root folder is too wide to say that all in it has moved.
    for (named, name) in moved.iter().filter(|(named, _)| named.path.iter().count() > 1) {
        add(&named.path, &home.path().join(name));
    }
    moves
}

/// An archive of version 0.1 does not say what `~` was. It was the folder from which a path with `~` in the config
/// leads to something that the old home held.
fn guess_user_home(staged: &Home, manifest: &Manifest) -> Option<PathBuf> {
    let strings = edit::strings(&staged.config_text().ok()?);
    strings.iter().find_map(|written| {
        let path = Path::new(&written.value);
        let rest = USER_HOME.iter().find_map(|start| path.strip_prefix(start).ok())?;
        if manifest.outside.iter().any(|named| named.path.ends_with(rest)) {
            return None;
        }
        let was_in_home = |user_home: &&Path| {
            user_home.join(rest).strip_prefix(&manifest.home).is_ok_and(|inside| staged.path().join(inside).exists())
        };
        // `~/skills` may be the namesake of a folder in the home. Only a workspace is known to have been inside it.
        let mut candidates = manifest.home.ancestors().skip(usize::from(written.key != "workspace"));
        candidates.find(was_in_home).map(Path::to_owned)
    })
}

/// A file that is missing, or is not text, stays as it is.
fn change_file(path: &Path, change: impl FnOnce(&str) -> String) -> Result<()> {
    let Ok(Some(text)) = text::read_if_present(path) else { return Ok(()) };
    let changed = change(&text);
    if changed == text { Ok(()) } else { replace_file(path, &changed) }
}
