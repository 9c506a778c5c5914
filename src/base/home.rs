//! Where Pinchbot keeps its things, and the locks that keep two processes off the same work.

use std::{
    env,
    fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError},
    io::{self, Write},
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    path::{self, Path, PathBuf},
};

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::text;

/// The name of the lock that the running bot holds.
pub const BOT_LOCK: &str = "bot";

/// The folder in which Pinchbot keeps its config, database and workspaces.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

/// A file lock. It is held until it is dropped or the process ends, so a crash leaves nothing to clean up.
pub struct Lock {
    _file: File,
}

impl Home {
    pub fn locate() -> Result<Self> {
        let chosen = env::var_os("PINCHBOT_HOME").filter(|path| !path.is_empty());
        let folder = expand_tilde(Path::new(&chosen.unwrap_or_else(|| "~/.pinchbot".into())))?;
        Ok(Self(path::absolute(folder)?))
    }

    pub fn at(folder: &Path) -> Self {
        Self(folder.to_owned())
    }

    pub fn create(&self) -> Result<()> {
        create_private_folder(&self.0).with_context(|| format!("cannot create {}", self.0.display()))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("pinchbot.json")
    }

    /// Returns the config file's text, which is empty if there is no such file.
    pub fn config_text(&self) -> Result<String> {
        Ok(read_text(&self.config())?.unwrap_or_default())
    }

    /// The backup of the config. It exists until a config that the assistant wrote has started successfully.
    pub fn config_before_trial(&self) -> PathBuf {
        self.0.join("pinchbot.json.before")
    }

    pub fn env_file(&self) -> PathBuf {
        self.0.join(".env")
    }

    pub fn database(&self) -> PathBuf {
        self.0.join("pinchbot.db")
    }

    pub fn rooms(&self) -> PathBuf {
        self.0.join("rooms")
    }

    /// The folder for the rooms of any agent except the owner's first.
    pub fn rooms_of(&self, agent: &str) -> PathBuf {
        self.agent(agent).join("rooms")
    }

    /// The folder for files that are being downloaded or sent.
    pub fn spool(&self) -> PathBuf {
        self.0.join("spool")
    }

    /// The folder for an agent's state, which its tools cannot reach.
    pub fn agent(&self, id: &str) -> PathBuf {
        self.0.join("agents").join(id)
    }

    /// The ids of the agents that have a folder here, whether or not the config still lists them.
    pub fn agents_with_folders(&self) -> Vec<String> {
        let folders = fs::read_dir(self.0.join("agents")).into_iter().flatten().flatten();
        folders.filter_map(|folder| folder.file_name().into_string().ok()).collect()
    }

    /// The folder for an agent's pictures, with a subfolder for each chat.
    pub fn pictures_of(&self, agent: &str) -> PathBuf {
        self.agent(agent).join("pictures")
    }

    /// The folder for an agent's data that is of use to this machine alone, and must not be on a shared volume.
    pub fn local(&self, agent: &str) -> PathBuf {
        let chosen = env::var_os("PINCHBOT_LOCAL").filter(|path| !path.is_empty());
        chosen.map_or_else(|| self.agent(agent), |folder| self.0.join(folder).join(agent))
    }

    /// Resolves a path from the config: `~` is the user's home, and a relative path starts in this folder.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.0.join(expand_tilde(path)?))
    }

    pub fn lock_file(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.lock"))
    }

    /// Whether a bot holds the lock. This creates no file, so any user may call it.
    pub fn has_running_bot(&self) -> bool {
        let file = File::open(self.lock_file(BOT_LOCK));
        file.is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    /// Takes a lock, or returns `None` if another process holds it.
    pub fn try_lock(&self, name: &str) -> Result<Option<Lock>> {
        let path = self.lock_file(name);
        let file = open_private(&path).with_context(|| format!("cannot open {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Lock { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }
}

pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Creates a temporary folder that only this user can enter. It is removed when it is dropped.
pub fn scratch_folder(parent: &Path, prefix: &str) -> io::Result<TempDir> {
    tempfile::Builder::new().prefix(prefix).permissions(Permissions::from_mode(0o700)).tempdir_in(parent)
}

/// Reads a text file, or returns `None` if there is none. An error names the file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    text::read_if_present(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Opens a file to append to. A new one is readable by this user alone.
pub fn open_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().create(true).append(true).mode(0o600).open(path)
}

/// Replaces a file atomically, following a link. Only this user can read the result. It blocks until the disk has the
/// text.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
    let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let replace = || {
        let mut file = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(Path::new(".")))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&real).map(drop).map_err(io::Error::from)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

pub fn is_program(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

pub fn is_on_path(name: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| is_program(&folder.join(name)))
}

pub fn expand_tilde(path: &Path) -> Result<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Ok(env::home_dir().context("this user has no home folder; set PINCHBOT_HOME")?.join(rest)),
        Err(_) => Ok(path.to_owned()),
    }
}
