//! The config's `browser` block, and finding the program.

use std::{
    env,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use pinchbot_base::home::is_program;
use serde::Deserialize;

const PROGRAMS: [&str; 8] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "brave-browser",
    "brave",
];
const MACOS_APPLICATIONS: [&str; 4] = ["Chromium", "Google Chrome", "Microsoft Edge", "Brave Browser"];

/// The settings of the `browser` tool.
#[derive(Clone, Debug, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct BrowserConfig {
    /// `false` takes the `browser` tool away.
    enabled: bool,
    /// A full path, or a name on PATH; by default the first browser found.
    executable_path: Option<PathBuf>,
    /// `false` shows the window.
    pub(super) headless: bool,
}

impl Default for BrowserConfig {
    fn default() -> Self {
        Self { enabled: true, executable_path: None, headless: true }
    }
}

impl BrowserConfig {
    /// Finds the browser's program. Returns `None` if the tool is switched off or no browser is installed.
    pub fn program(&self) -> Result<Option<PathBuf>> {
        if !self.enabled {
            return Ok(None);
        }
        let Some(named) = &self.executable_path else {
            return Ok(PROGRAMS.iter().find_map(|name| find(Path::new(name))).or_else(application));
        };
        find(named).map(Some).with_context(|| format!("browser.executablePath: {} is not a program", named.display()))
    }
}

fn find(program: &Path) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let places = env::split_paths(&path).map(|folder| folder.join(program));
    places.filter(|place| place.is_absolute()).find(|place| is_program(place))
}

fn application() -> Option<PathBuf> {
    if !cfg!(target_os = "macos") {
        return None;
    }
    let roots = [PathBuf::from("/")].into_iter().chain(env::home_dir());
    let within = |root: PathBuf| {
        MACOS_APPLICATIONS.map(|name| root.join(format!("Applications/{name}.app/Contents/MacOS/{name}")))
    };
    roots.flat_map(within).find(|place| is_program(place))
}
