//! OpenClaw's state folder. Its files are only ever opened for reading.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use pinchbot_base::home::expand_tilde;

use super::{includes::read_config, tables::Tables, tree::Tree};

const FOLDERS: [&str; 3] = [".openclaw", ".clawdbot", ".moltbot"];
const CONFIGS: [&str; 3] = ["openclaw.json", "clawdbot.json", "moltbot.json"];
/// The last release, by year and month, that is taken to have February's defaults.
const LAST_OF_FEBRUARY: (u32, u32) = (2026, 3);

/// The OpenClaw install that is imported.
pub struct Source {
    /// The state folder, with every link resolved.
    pub folder: PathBuf,
    /// The config as it is written, with each `$include` filled in.
    pub config: Tree,
    pub tables: Tables,
    /// Whether it is a release of February 2026, in which some absent keys had other defaults than later.
    pub is_february_release: bool,
}

impl Source {
    pub async fn open(named: Option<&Path>) -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let usual = || FOLDERS.iter().filter_map(|name| Some(env::home_dir()?.join(name))).find(|it| it.is_dir());
        let folder = named.map(Path::to_owned).or_else(|| variable("OPENCLAW_STATE_DIR")).or_else(usual);
        let folder = expand_tilde(&folder.context("there is no ~/.openclaw; name OpenClaw's folder with --from")?)?;
        let folder = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;

        let file = variable("OPENCLAW_CONFIG_PATH").filter(|_| named.is_none());
        let file = file.or_else(|| CONFIGS.iter().map(|name| folder.join(name)).find(|it| it.exists()));
        let file = file.with_context(|| format!("{} has no {}", folder.display(), CONFIGS[0]))?;
        let file = std::path::absolute(expand_tilde(&file)?)?;
        let allowed_root = file.parent().unwrap_or(&folder).canonicalize()?;
        let config = Tree(read_config(&file, &allowed_root, 0)?);
        ensure!(config.0.as_object().is_some_and(|top| !top.is_empty()), "{} holds no settings", file.display());

        let tables = Tables::open(&folder.join("state/openclaw.sqlite")).await?;
        let release = config.get("meta.lastTouchedVersion").as_str().and_then(year_and_month);
        let is_current = tables.exist() || config.has("agents.entries");
        let is_february_release = release.map_or(!is_current, |release| release <= LAST_OF_FEBRUARY);
        Ok(Self { folder, config, tables, is_february_release })
    }

    pub fn agent(&self, id: &str) -> PathBuf {
        self.folder.join("agents").join(id)
    }

    /// Where a stored path leads today. It may have been written on another machine, or before the folder was copied.
    pub fn resolve(&self, written: &str) -> Result<PathBuf> {
        let path = self.folder.join(expand_tilde(Path::new(written))?);
        let parts: Vec<_> = written.split(['/', '\\']).filter(|part| !part.is_empty()).collect();
        let is_state = |part: &&str| {
            FOLDERS.iter().any(|name| part.starts_with(name)) && (self.folder.ends_with(part) || !path.exists())
        };
        let moved = parts.iter().rposition(is_state).map(|at| self.folder.join(parts[at + 1..].join("/")));
        let by_name = parts.last().map(|name| self.folder.join(name));
        Ok(moved.into_iter().chain([path.clone()]).chain(by_name).find(|it| it.exists()).unwrap_or(path))
    }
}

fn year_and_month(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split('.').map(|part| part.parse().ok());
    numbers.next()?.zip(numbers.next()?)
}
