//! Swaps an unpacked backup for what is there. It only renames, so nothing is destroyed and a failure can be undone.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use pinchbot_base::home::create_private_folder;

use super::{KEPT_PREFIX, Unpacked, is_database, is_left_alone, is_on_postgres, timestamp};

/// The outcome of a restore.
pub struct Restored {
    /// The folders that hold what was replaced.
    pub kept: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl Unpacked {
    pub fn put_in_place(self) -> Result<Restored> {
        let home = &self.home;
        let staged = self.staged.path();
        let aside = unused(home.path().join(format!("{KEPT_PREFIX}{}", timestamp())));
        let has_database = staged.join(home.database().file_name().unwrap_or_default()).exists();
        let mut moves = Vec::new();
        let mut kept = Vec::new();
        for entry in fs::read_dir(home.path())? {
            let entry = entry?;
            let path = entry.path();
            let name = entry.file_name();
            if !is_left_alone(&name.to_string_lossy()) && (has_database || !is_database(home, &path)) {
                moves.push((path, aside.join(name)));
            }
        }
        if !moves.is_empty() {
            create_private_folder(&aside)?;
            kept.push(aside.clone());
        }
        for entry in fs::read_dir(staged)? {
            let entry = entry?;
            moves.push((entry.path(), home.path().join(entry.file_name())));
        }
        for (place, beside) in &self.outside {
            // Two agents may share a workspace.
            if moves.iter().any(|(_, to)| to == place) {
                continue;
            }
            if place.symlink_metadata().is_ok() {
                let aside = unused(place.with_added_extension(format!("{KEPT_PREFIX}{}", timestamp())));
                moves.push((place.clone(), aside.clone()));
                kept.push(aside);
            }
            moves.push((beside.path().to_owned(), place.clone()));
        }
        rename_all(&moves).inspect_err(|_| _ = fs::remove_dir(&aside))?;

        let about_database = match (has_database, is_on_postgres(home)) {
            (true, false) => None,
            (true, true) => {
                Some("DATABASE_URL is set. `pinchbot db move` carries the restored database to an empty one there.")
            }
            (false, true) => Some("It holds no database, and the one on PostgreSQL is as it was."),
            (false, false) => Some("It holds no database, so the present one stays."),
        };
        Ok(Restored { kept, notes: self.notes.into_iter().chain(about_database.map(str::to_owned)).collect() })
    }
}

fn unused(path: PathBuf) -> PathBuf {
    let numbered = (2..).map(|number: u32| path.with_added_extension(number.to_string()));
    [path.clone()].into_iter().chain(numbered).find(|it| it.symlink_metadata().is_err()).unwrap_or_default()
}

fn rename_all(moves: &[(PathBuf, PathBuf)]) -> Result<()> {
    let rename = |from: &Path, to: &Path| {
        // A rename would replace a file.
        anyhow::ensure!(to.symlink_metadata().is_err(), "{} is in the way", to.display());
        fs::rename(from, to).with_context(|| format!("cannot move {} to {}", from.display(), to.display()))
    };
    for (done, (from, to)) in moves.iter().enumerate() {
        if let Err(error) = rename(from, to) {
            let mut back = moves[..done].iter().rev();
            back.try_for_each(|(from, to)| rename(to, from))
                .with_context(|| format!("{error:#}, and going back failed"))?;
            return Err(error.context("nothing was changed"));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_that_fails_takes_back_those_before_it() {
        let folder = tempfile::tempdir().unwrap();
        let at = |name: &str| folder.path().join(name);
        ["old", "new", "other"].iter().for_each(|name| fs::write(at(name), name).unwrap());
        let moves = [("old", "aside"), ("new", "old"), ("other", "aside")].map(|(from, to)| (at(from), at(to)));
        assert!(format!("{:#}", rename_all(&moves).unwrap_err()).contains("nothing was changed"));
        ["old", "new", "other"].iter().for_each(|name| assert_eq!(fs::read_to_string(at(name)).unwrap(), *name));
    }
}
