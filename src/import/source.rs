//! OpenClaw's state folder. Its files are only ever opened for reading.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use pinchbot_base::home::{expand_tilde, read_text};
use pinchbot_engine::config;
use serde_json::{Map, Value};

use super::{
    tables::Tables,
    tree::{Tree, items},
};

const FOLDERS: [&str; 3] = [".openclaw", ".clawdbot", ".moltbot"];
const CONFIGS: [&str; 3] = ["openclaw.json", "clawdbot.json", "moltbot.json"];
const DEEPEST_INCLUDE: usize = 10;
/// The last release, by year and month, that is taken to have February's defaults.
const LAST_OF_FEBRUARY: (u32, u32) = (2026, 3);

/// The OpenClaw install that is imported.
pub struct Source {
    /// With no link in it.
    pub folder: PathBuf,
    /// As it is written, with each `$include` filled in.
    pub config: Tree,
    pub tables: Tables,
    /// Which defaults an absent key stood for.
    pub is_february: bool,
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
        let confines = file.parent().unwrap_or(&folder).canonicalize()?;
        let config = Tree(read_config(&file, &confines, 0)?);
        ensure!(config.0.as_object().is_some_and(|top| !top.is_empty()), "{} holds no settings", file.display());

        let tables = Tables::open(&folder.join("state/openclaw.sqlite")).await?;
        let release = config.get("meta.lastTouchedVersion").as_str().and_then(year_and_month);
        let is_current = tables.exist() || config.has("agents.entries");
        let is_february = release.map_or(!is_current, |release| release <= LAST_OF_FEBRUARY);
        Ok(Self { folder, config, tables, is_february })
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

/// JSON or JSON5, and `null` if there is no such file.
pub fn read_json(path: &Path) -> Result<Value> {
    let Some(text) = read_text(path)? else { return Ok(Value::Null) };
    let value = serde_json::from_str(&text).or_else(|_| config::parse_file(path, text))?;
    ensure!(value.is_object() || value.is_array(), "{} is damaged: it holds no JSON block", path.display());
    Ok(value)
}

/// In order, and none if there is no such folder.
pub fn names_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let names: io::Result<Vec<_>> = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    };
    let mut names = names.with_context(|| format!("cannot read {}", folder.display()))?;
    names.sort();
    Ok(names)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn read_config(file: &Path, confines: &Path, depth: usize) -> Result<Value> {
    ensure!(depth <= DEEPEST_INCLUDE, "{}: $include goes round in a circle, or too deep", file.display());
    let real = file.canonicalize().with_context(|| format!("cannot open {}", file.display()))?;
    ensure!(depth == 0 || real.starts_with(confines), "$include leads out of the config's folder: {}", file.display());
    with_includes(read_json(file)?, file, confines, depth)
}

fn with_includes(value: Value, file: &Path, confines: &Path, depth: usize) -> Result<Value> {
    let inner = |value| with_includes(value, file, confines, depth);
    let mut fields = match value {
        Value::Object(fields) => fields,
        Value::Array(items) => return items.into_iter().map(inner).collect(),
        other => return Ok(other),
    };
    let include = fields.remove("$include");
    let own = fields.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| Ok((name, inner(value)?)));
    let own = own.collect::<Result<Map<_, _>>>()?;
    let Some(include) = include else { return Ok(own.into()) };
    let mut merged = Value::Null;
    for path in if include.is_array() { items(&include) } else { std::slice::from_ref(&include) } {
        let Some(path) = path.as_str() else { bail!("{}: $include takes a path, or a list of them", file.display()) };
        merge(&mut merged, read_config(&file.parent().unwrap_or(confines).join(path), confines, depth + 1)?);
    }
    if !own.is_empty() {
        merge(&mut merged, own.into());
    }
    Ok(merged)
}

/// Lists are joined, so that no file's `deny` is lost.
fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter().for_each(|(name, value)| merge(base.entry(name).or_insert(Value::Null), value));
        }
        (Value::Array(base), Value::Array(over)) => base.extend(over),
        (base, over) => *base = over,
    }
}
