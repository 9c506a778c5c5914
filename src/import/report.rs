//! What an import did, or would do. Nothing in it is a secret.

use std::{collections::BTreeMap, fmt::Display, path::PathBuf};

use pinchbot_base::secrets;
use serde::Serialize;

/// What an import tells the owner.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub source: PathBuf,
    pub home: PathBuf,
    pub dry_run: bool,
    pub owners: Vec<String>,
    pub imported: Counts,
    /// What was imported in another form.
    pub changed: Notes,
    pub left: Notes,
    /// What the owner should look at before the first start.
    pub check: Notes,
    pub groups_see: Vec<Disclosure>,
}

/// How much was imported. Only what is new counts, so all are zero on a second run.
#[derive(Default, Serialize)]
pub struct Counts {
    pub files: usize,
    pub skills: usize,
    pub variables: usize,
    pub pairings: usize,
    pub jobs: usize,
    pub chats: usize,
    pub messages: usize,
}

/// One section of the report.
#[derive(Default, Serialize)]
pub struct Notes(Vec<Note>);

#[derive(PartialEq, Serialize)]
struct Note {
    what: String,
    why: String,
}

/// Something that people other than the owner can learn.
#[derive(Serialize)]
pub struct Disclosure {
    pub what: String,
    pub holds: String,
}

impl Notes {
    pub fn add(&mut self, what: impl Display, why: impl Display) {
        let what = secrets::scrub(&what.to_string()).into_owned();
        let why = secrets::scrub(&why.to_string()).into_owned();
        let note = Note { what, why };
        if self.0.last() != Some(&note) {
            self.0.push(note);
        }
    }

    pub fn by_reason(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut reasons = BTreeMap::<_, Vec<_>>::new();
        self.0.iter().for_each(|note| reasons.entry(note.why.as_str()).or_default().push(note.what.as_str()));
        reasons
    }
}
