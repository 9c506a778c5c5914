//! Copies of each agent's workspace and of the skills, with what newer releases moved put back in its file.

use std::path::{Path, PathBuf};

use aho_corasick::AhoCorasick;
use anyhow::{Result, ensure};
use pinchbot_base::{
    home::{Home, read_text},
    text,
};

use super::{
    Report, Source,
    disk::{list_folder, name_of},
    files::{Content, Files},
    report::Disclosure,
    tool_notes,
    tree::{Tree, text_of},
};

const PRIVATE_FILES: [&str; 4] = ["MEMORY.md", "memory.md", "USER.md", "TOOLS.md"];
const MIN_PHRASE_LENGTH: usize = 16;
const MIN_CODE_LENGTH: usize = 4;
const MAX_TOPIC_LENGTH: usize = 60;

/// Where an imported agent's workspace lies.
pub struct Workspace {
    pub agent: String,
    /// The workspace's new folder, inside the home folder.
    pub root: PathBuf,
    /// The folder that it is a copy of.
    pub source: Option<PathBuf>,
}

/// Plans the copies. The config keeps a `workspace` key only where the folder is not Pinchbot's default.
pub async fn plan(
    source: &Source,
    tree: &mut Tree,
    home: &Home,
    files: &mut Files,
    report: &mut Report,
) -> Result<Vec<Workspace>> {
    for skill in list_folder(&source.folder.join("skills"))? {
        copy_skill(&skill, &home.path().join("skills"), files, report)?;
    }
    let common = tree.take("agents.defaults.workspace").as_ref().and_then(text_of);
    let mut workspaces = Vec::new();
    let mut copied = Vec::<(PathBuf, String)>::new();
    for (index, entry) in tree.find("agents.list.*").iter().enumerate() {
        let agent = text_of(tree.get(entry.and("id"))).unwrap_or_default();
        let mut name = if index == 0 { "workspace".to_owned() } else { format!("workspace-{agent}") };
        let named =
            tree.take(entry.and("workspace")).as_ref().and_then(text_of).or(common.clone().filter(|_| index == 0));
        let mut places = vec![source.folder.join(&name), source.agent(&agent).join("workspace")];
        places.extend(common.iter().filter_map(|it| Some(source.resolve(it).ok()?.join(&agent))));
        places.push(source.folder.join(format!("workspace-{agent}")));
        if let Some(named) = named {
            places = vec![source.resolve(&named)?];
        }
        let found = places.iter().find_map(|place| place.canonicalize().ok());
        match found.clone() {
            None => report.check.add(places[0].display(), "there is no such workspace, so its agent starts afresh"),
            Some(from) => match copied.iter().find(|(other, _)| *other == from) {
                Some((_, first)) => {
                    name.clone_from(first);
                    tree.put(entry.and("workspace"), first.clone());
                }
                None => {
                    let holds_state = source.folder.starts_with(&from);
                    ensure!(!holds_state, "the workspace {} holds OpenClaw's own keys and settings", from.display());
                    files.copy_folder(&from, &home.path().join(&name), report)?;
                    restore_moved_files(source, &agent, &home.path().join(&name), files, report).await?;
                    copied.push((from, name.clone()));
                }
            },
        }
        let root = home.path().join(name);
        for skill in list_folder(&source.agent(&agent).join("agent/workshop-skills"))? {
            if !files.has_any_in(&home.path().join("skills").join(name_of(&skill))) {
                copy_skill(&skill, &root.join("skills"), files, report)?;
            }
        }
        workspaces.push(Workspace { agent, root, source: found });
    }
    Ok(workspaces)
}

fn copy_skill(skill: &Path, skill_set: &Path, files: &mut Files, report: &mut Report) -> Result<()> {
    let place = skill_set.join(name_of(skill));
    match skill.canonicalize() {
        Ok(_) if files.has_any_in(&place) => report.left.add(skill.display(), "another skill of its name comes first"),
        Ok(real) if real.is_dir() => files.copy_folder(&real, &place, report)?,
        _ => report.left.add(skill.display(), "it is not a skill's folder"),
    }
    Ok(())
}

async fn restore_moved_files(
    source: &Source,
    agent: &str,
    root: &Path,
    files: &mut Files,
    report: &mut Report,
) -> Result<()> {
    let shown = |name: &str| format!("{}/{name}", name_of(root));
    if files.planned.remove(&root.join("BOOTSTRAP.md")).is_some() {
        report.left.add(shown("BOOTSTRAP.md"), "an imported assistant is not new, and holds no interview");
    }
    let sql = "SELECT content FROM cron_job_scratch JOIN cron_jobs USING (store_key, job_id)
               WHERE declaration_key = $1 AND content IS NOT NULL";
    if let Some((list,)) = source.tables.rows(sql, Some(&format!("heartbeat:{agent}"))).await?.pop() {
        files.planned.insert(root.join("HEARTBEAT.md"), Content::Text(list));
        report.changed.add(shown("HEARTBEAT.md"), "written from the checklist in OpenClaw's database");
    }

    let backups = list_folder(&source.folder.join("backups/tools-md-migration"))?;
    let backups = backups.iter().filter(|file| file.is_file() && name_of(file).starts_with(&format!("{agent}-")));
    let backups = backups.filter_map(|file| read_text(file).transpose()).collect::<Result<Vec<_>>>()?;
    let rules = root.join("AGENTS.md");
    let tools = root.join("TOOLS.md");
    let text = files.text(&rules).unwrap_or_default();
    let own = files.text(&tools);
    // In a release of February 2026 that has a TOOLS.md, the Tools section is advice and holds no notes.
    if (own.is_none() || !source.is_february_release || text.contains(tool_notes::MARKER))
        && let Some((rest, notes)) = tool_notes::split(&text, &backups)
    {
        let notes = own.map_or(String::new(), |own| format!("{}\n\n", own.trim_end())) + &notes;
        files.planned.extend([(rules, Content::Text(rest)), (tools, Content::Text(notes))]);
        report.changed.add(shown("AGENTS.md"), "its tool notes are back in TOOLS.md, which groups do not see");
    }
    Ok(())
}

impl Workspace {
    /// Describes each file that rooms can see, by its size and headings.
    pub fn disclosures(&self, shared: &[PathBuf], files: &Files) -> Vec<Disclosure> {
        let disclosure = |name: &PathBuf| {
            let text = files.text(&self.root.join(name))?;
            let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
            let mut topics: Vec<_> = lines().filter(|line| line.starts_with('#')).collect();
            if topics.len() < 2 {
                topics = lines().take(3).collect();
            }
            let topics: Vec<_> =
                topics.iter().map(|it| text::clip(it.trim_start_matches(['#', '-', ' ']), MAX_TOPIC_LENGTH)).collect();
            let holds = format!("{} characters: {}", text.chars().count(), topics.join(" / "));
            Some(Disclosure { what: format!("{}/{}", name_of(&self.root), name.display()), holds })
        };
        shared.iter().filter_map(disclosure).collect()
    }

    /// Builds a matcher for the sentences, codes and numbers in the files that only the owner may see.
    pub fn private_phrases(&self, files: &Files) -> Result<AhoCorasick> {
        let texts: Vec<_> = PRIVATE_FILES.iter().filter_map(|name| files.text(&self.root.join(name))).collect();
        let lines = || texts.iter().flat_map(|text| text.lines()).filter(|line| !line.starts_with('#'));
        let bare = |text| str::trim_matches(text, |c: char| !c.is_alphanumeric());
        let sentences = lines().flat_map(|line| line.split(['.', ';', '。', '；'])).map(bare);
        let is_code = |word: &&str| {
            let is_date = word.starts_with("19") || word.starts_with("20");
            word.len() >= MIN_CODE_LENGTH && word.contains(|c: char| c.is_ascii_digit()) && !is_date
        };
        let words = lines().flat_map(|line| line.split(|c: char| !c.is_ascii_graphic())).map(bare);
        let phrases = sentences.filter(|it| it.len() >= MIN_PHRASE_LENGTH).chain(words.filter(is_code));
        Ok(AhoCorasick::builder().ascii_case_insensitive(true).build(phrases)?)
    }
}
