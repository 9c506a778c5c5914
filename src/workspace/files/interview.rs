//! The first-run interview happens once. Its end is marked apart from BOOTSTRAP.md, which a backup may bring back.

use std::{fs, io, path::Path};

use pinchbot_base::{home::create_private_folder, scope::Scope};

use super::{Edit, Identity, Workspace};

pub(super) const BOOTSTRAP: &str = "BOOTSTRAP.md";
const MARKER: &str = "interviewed";
const OPENCLAWS_STATE: &str = ".openclaw/workspace-state.json";

impl Workspace {
    pub(super) fn has_been_interviewed(&self) -> bool {
        let read = |name| self.files(&Scope::Private).read_text(Path::new(name)).ok().flatten().unwrap_or_default();
        // Newer releases of OpenClaw keep their flag elsewhere, and there a name shows that the interview was held.
        let by_openclaw =
            || read(OPENCLAWS_STATE).contains("CompletedAt") || Identity::parse(&read("IDENTITY.md")).name.is_some();
        self.state.join(MARKER).exists() || (self.root.join(".openclaw").exists() && by_openclaw())
    }

    pub fn end_interview_on(&self, edit: &Edit) -> io::Result<()> {
        if edit.ends_interview() {
            create_private_folder(&self.state)?;
            fs::write(self.state.join(MARKER), "")?;
            fs::remove_file(self.root.join(&edit.path))?;
        }
        Ok(())
    }
}

impl Edit {
    /// The assistant ends the interview by emptying its file.
    pub fn ends_interview(&self) -> bool {
        self.is_of(BOOTSTRAP) && self.after.trim().is_empty()
    }
}
