//! Keeps track of whom each line of a room's files was written for, so that a person who is forgotten takes theirs along.
//!
//! A line that someone has had changed since counts as theirs alone. Nothing is known of what a command writes.

use std::{
    collections::{BTreeSet, HashSet},
    path::Path,
    sync::Arc,
};

use anyhow::Result;
use pinchbot_base::scope::{Scope, SessionKey};
use pinchbot_common::UserId;
use pinchbot_store::Db;
use pinchbot_workspace::{Edit, FileError, Files};
use tokio::task::spawn_blocking;

use crate::{agent::Agent, app::App};

/// FNV-1a, since the standard library's hash may differ in the next release.
fn fingerprint(line: &str) -> i64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    line.trim().bytes().fold(0xcbf2_9ce4_8422_2325, step).cast_signed()
}

fn fingerprints(text: &str) -> BTreeSet<i64> {
    text.lines().filter(|line| !line.trim().is_empty()).map(fingerprint).collect()
}

/// Notes that the lines which the edit adds come from these people. Call it first, so that a crash leaves none unknown.
pub async fn note_lines(db: &mut Db, chat: &SessionKey, edit: &Edit, people: &HashSet<UserId>) -> Result<()> {
    let before = fingerprints(edit.before.as_deref().unwrap_or_default());
    let added = &fingerprints(&edit.after) - &before;
    let mut known = db.lines_in_file(chat, &edit.path).await?;
    for person in people {
        known.entry(person.clone()).or_default();
    }
    for (person, old) in known {
        let mut lines = &old & &before;
        lines.extend(added.iter().filter(|_| people.contains(&person)));
        if lines != old {
            db.set_lines(chat, &edit.path, &person, &lines).await?;
        }
    }
    Ok(())
}

/// Takes the person's lines out of the room's files. Returns whether they had any. A file that fails holds up no other.
pub async fn erase_lines(app: &Arc<App>, agent: &Arc<Agent>, scope: &Scope, person: &UserId) -> Result<bool> {
    let chat = scope.first_session(&agent.id);
    let theirs = app.store.read().lines_of_person(&chat, person).await?;
    if !theirs.is_empty() {
        // A running command could write to a new ROOM.md, which its sandbox does not protect.
        app.kit.shell.kill_in(&agent.workspace.files(scope).own_root()).await;
    }
    let mut outcome = Ok(!theirs.is_empty());
    for (path, lines) in &theirs {
        let workspace = agent.workspace.clone();
        let scope = scope.clone();
        let own_path = path.clone();
        let lines = lines.clone();
        if let Err(error) = spawn_blocking(move || take_out(workspace.files(&scope), &own_path, &lines)).await? {
            outcome = Err(error.into());
            continue;
        }
        let mut change = app.change().await?;
        change.db.set_lines(&chat, path, person, &BTreeSet::new()).await?;
        change.commit().await?;
    }
    outcome
}

/// A file that has nothing else in it is deleted.
fn take_out(files: Files, path: &Path, lines: &BTreeSet<i64>) -> Result<(), FileError> {
    let without_them = |text: Option<&str>| {
        let all = text.ok_or(FileError::Missing)?.split_inclusive('\n');
        Ok(all.filter(|line| !lines.contains(&fingerprint(line))).collect())
    };
    match files.plan(path, without_them) {
        Ok(edit) if edit.after.trim().is_empty() => files.remove(path),
        Ok(edit) => files.apply(&edit),
        // It is no longer the file that was written.
        Err(FileError::Missing | FileError::NotAFile | FileError::Link | FileError::Outside) => Ok(()),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lines_fingerprint_never_changes() {
        assert_eq!(fingerprint(" foobar\r\n").cast_unsigned(), 0x8594_4171_f739_67e8);
    }
}
