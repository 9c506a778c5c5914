//! Reads OpenClaw's JSON files and folders.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use pinchbot_base::home::read_text;
use pinchbot_engine::config;
use serde_json::Value;

/// Reads JSON or JSON5. Returns `null` if there is no such file.
pub fn read_json(path: &Path) -> Result<Value> {
    let Some(text) = read_text(path)? else { return Ok(Value::Null) };
    let value = serde_json::from_str(&text).or_else(|_| config::parse_file(path, text))?;
    ensure!(value.is_object() || value.is_array(), "{} is damaged: it holds no JSON block", path.display());
    Ok(value)
}

/// Returns a folder's entries in order, or none if there is no such folder.
pub fn list_folder(folder: &Path) -> Result<Vec<PathBuf>> {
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
