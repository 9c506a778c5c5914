//! `apply_patch`: changes to several files, in the `*** Begin Patch` format. Either all of them can be planned, or
//! none.

mod lines;
mod locate;
mod parse;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_workspace::{Edit, FileError, Files};
use serde::Deserialize;
use serde_json::json;

use self::{
    lines::{Lines, ending_of},
    parse::{Action, Section},
};
use super::{EDIT, InBackground, Listed, Offer, Output, Tool, WRITE, on_disk, set_up_if};
use crate::{
    agent_loop::Effect,
    tool_policy::{Group, Reach, Withheld},
};

const MAX_SECTIONS: usize = 500;
/// Each section goes through its whole file.
const MAX_BYTES: usize = 128 << 20;

pub static APPLY_PATCH: Tool = Tool {
    name: "apply_patch",
    description: "Change several files, all or none. input:\n*** Begin Patch\n*** Add File: a\n+line\n\
            *** Delete File: b\n*** Update File: c\n*** Move to: d (optional)\n@@ a line above (optional)\n context\n\
            -old\n+new\n*** End Patch",
    parameters: |_| json!({"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}),
    group: Group::Fs,
    reach: Reach::Everywhere,
    in_background: InBackground::Always,
    listed: Listed::NotInHeartbeats,
    min_window: 0,
    check,
    effect: Effect::Changes,
    may_take_long: false,
    run: |context, call| {
        Box::pin(async move {
            on_disk(context, call, |turn, patch| plan(turn.files().with_rooms(), patch)).await.map(Output::Edits)
        })
    },
};

/// The arguments of `apply_patch`.
#[derive(Deserialize)]
pub struct Arguments {
    #[serde(alias = "patch")]
    input: String,
}

/// At most one step for each file. Writes come first, so that a move that is cut short loses nothing.
pub fn plan(files: Files, arguments: Arguments) -> Result<Vec<Edit>> {
    let sections = parse::sections(&arguments.input)?;
    ensure!(sections.len() <= MAX_SECTIONS, "a patch may have at most {MAX_SECTIONS} sections");
    let mut drafts = Drafts { files, by_path: BTreeMap::new(), bytes: 0 };
    for Section { path, action } in sections {
        drafts.take(Path::new(path), action).with_context(|| path.to_owned())?;
    }
    drafts.into_steps()
}

/// The files as the sections so far have left them, by their real paths.
struct Drafts<'a> {
    files: Files<'a>,
    by_path: BTreeMap<PathBuf, Draft>,
    bytes: usize,
}

/// `None` stands for no file.
struct Draft {
    before: Option<String>,
    after: Option<String>,
}

impl Drafts<'_> {
    fn take(&mut self, path: &Path, action: Action) -> Result<()> {
        match action {
            Action::Add(lines) => self.create(path, |replaced| {
                let ending = ending_of(replaced);
                lines.iter().flat_map(|line| [line, ending]).collect()
            }),
            Action::Delete => self.remove(path).map(drop),
            Action::Update { hunks, move_to } => {
                let text = self.open(path)?.after.as_mut().ok_or(FileError::Missing)?;
                let lines = Lines::of(text)?;
                *text = lines.spliced(&locate::splices(&lines, &hunks)?);
                let Some(target) = move_to.map(Path::new).filter(|target| *target != path) else { return Ok(()) };
                let text = self.remove(path)?;
                self.create(target, |_| text).with_context(|| format!("cannot move it to {}", target.display()))
            }
        }
    }

    /// `text` is given what the file held, if the patch has deleted it.
    fn create(&mut self, path: &Path, text: impl FnOnce(&str) -> String) -> Result<()> {
        let draft = self.open(path)?;
        ensure!(draft.after.is_none(), "that file exists; update it, or delete it first");
        draft.after = Some(text(draft.before.as_deref().unwrap_or_default()));
        Ok(())
    }

    fn remove(&mut self, path: &Path) -> Result<String> {
        let text = self.open(path)?.after.take().ok_or(FileError::Missing)?;
        // A link's real path is its target's, and nobody asked for that to go.
        let beside = self.read(&path.with_file_name(format!(".pinchbot-{:016x}", fastrand::u64(..))))?.path;
        let is_itself = self.read(path)?.path == beside.with_file_name(path.file_name().unwrap_or_default());
        ensure!(is_itself, "it is a link, which a patch cannot delete or move");
        Ok(text)
    }

    fn open(&mut self, path: &Path) -> Result<&mut Draft> {
        let Edit { path, before, .. } = self.read(path)?;
        let draft = self.by_path.entry(path).or_insert_with(|| Draft { after: before.clone(), before });
        self.bytes += draft.before.iter().chain(&draft.after).map(String::len).max().unwrap_or_default();
        ensure!(self.bytes <= MAX_BYTES, "the patch goes through too much text; use fewer sections");
        Ok(draft)
    }

    fn read(&self, path: &Path) -> Result<Edit, FileError> {
        self.files.plan(path, |_| Ok(String::new()))
    }

    fn into_steps(self) -> Result<Vec<Edit>> {
        let mut steps = Vec::new();
        let mut last_written: Option<PathBuf> = None;
        for (path, Draft { before, after }) in self.by_path {
            match (before, after) {
                (before, Some(after)) if before.as_ref() != Some(&after) => {
                    if let Some(file) = last_written.replace(path.clone()).filter(|file| path.starts_with(file)) {
                        bail!("{}: it cannot be both a file and a folder", file.display());
                    }
                    let edit = self.files.plan(&path, |now| match now == before.as_deref() {
                        true => Ok(after),
                        false => Err(FileError::Changed),
                    });
                    steps.push(edit.with_context(|| path.display().to_string())?);
                }
                (Some(before), None) => {
                    steps.push(Edit { path, before: Some(before), after: String::new(), removes: true })
                }
                _ => {}
            }
        }
        ensure!(!steps.is_empty(), "the patch changes nothing");
        steps.sort_by_key(|step| step.removes);
        Ok(steps)
    }
}

fn check(offer: &Offer<'_>) -> Result<(), Withheld> {
    offer.check_write_access()?;
    // It could do what those two are kept from.
    if offer.check(&WRITE).is_err() || offer.check(&EDIT).is_err() {
        return Err(Withheld::NoUse);
    }
    let turn = offer.turn;
    let is_wanted = turn.agent.exec.offers_apply_patch(turn.models.primary().reference())
        || turn.policies.names_apart_from_group(APPLY_PATCH.subject());
    set_up_if(is_wanted, "tools.exec.applyPatch.enabled")
}
