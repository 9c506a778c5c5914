//! The service's file, made from the one in `deploy/`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use quick_xml::escape::escape;

/// This line tells a generated file from one that someone wrote by hand.
pub const GENERATED_NOTICE: &str = "Written by `pinchbot service install`, which replaces it.";

const SYSTEMD: &str = include_str!("../../../deploy/pinchbot.service");
const LAUNCHD: &str = include_str!("../../../deploy/pinchbot.plist");
/// The start of the template's paragraph that `systemd --user` would refuse.
const SYSTEM_ONLY: &str = "# Only the system's manager";
/// `npx` and `uvx` fetch MCP servers into a cache, which is in the user's home unless they are given another.
const CACHE: [&str; 3] = [
    "CacheDirectory=pinchbot",
    "CacheDirectoryMode=0700",
    "Environment=npm_config_cache=/var/cache/pinchbot/npm UV_CACHE_DIR=/var/cache/pinchbot/uv",
];

/// The values that go into a service's file.
pub struct Unit {
    pub program: PathBuf,
    pub home: PathBuf,
    /// The installer's `PATH`, where skills and MCP servers find their programs.
    pub path: String,
}

/// The further values that a system-wide unit needs.
pub struct System {
    pub user: u32,
    pub workspaces: Vec<PathBuf>,
}

impl Unit {
    pub fn for_systemd(&self, system: Option<&System>) -> Result<String> {
        let program = text(&self.program)?;
        ensure!(!program.contains(['"', '\'', '\\']), "systemd cannot run a program whose path has a quote or a \\");
        let mut lines = vec![format!("# {GENERATED_NOTICE} Use `systemctl edit` for changes.")];
        let paragraphs = SYSTEMD.split_inclusive("\n\n").filter(|it| system.is_some() || !it.starts_with(SYSTEM_ONLY));
        for line in paragraphs.flat_map(str::lines) {
            let (key, _) = line.split_once('=').unwrap_or_default();
            let value = match (key, system) {
                ("ExecStart", _) => format!("{} run", quoted(program)),
                ("Environment", _) => [format!("PINCHBOT_HOME={}", text(&self.home)?), format!("PATH={}", self.path)]
                    .map(|setting| quoted(&setting))
                    .join(" "),
                ("Wants" | "After", None) => continue,
                ("WantedBy", None) => "default.target".into(),
                ("User", Some(system)) => system.user.to_string(),
                // Without this capability root cannot map its own id in a user namespace, and so has no sandbox.
                ("CapabilityBoundingSet", Some(System { user: 0, .. })) => "CAP_SETFCAP".into(),
                ("ProtectHome", _) => {
                    lines.extend(CACHE.map(str::to_owned));
                    "read-only".into()
                }
                ("ReadWritePaths", Some(system)) => {
                    let outside = system.workspaces.iter().filter(|folder| !folder.starts_with(&self.home));
                    let folders = [&self.home].into_iter().chain(outside).map(|folder| Ok(quoted(text(folder)?)));
                    folders.collect::<Result<Vec<_>>>()?.join(" ")
                }
                _ => {
                    lines.push(line.to_owned());
                    continue;
                }
            };
            lines.push(format!("{key}={value}"));
        }
        Ok(lines.join("\n") + "\n")
    }

    pub fn for_launchd(&self) -> Result<String> {
        let values = [
            ("mark", GENERATED_NOTICE),
            ("program", text(&self.program)?),
            ("home", text(&self.home)?),
            ("path", &self.path),
        ];
        // `xml` also escapes braces, so that no value is mistaken for a later placeholder.
        let fill = |page: String, (name, value)| page.replace(&format!("{{{name}}}"), &xml(value));
        Ok(values.into_iter().fold(LAUNCHD.to_owned(), fill))
    }

    /// Whether a file that we wrote is for this home.
    pub fn is_home_in(&self, file: &str) -> bool {
        let home = self.home.to_string_lossy();
        file.contains(&quoted(&format!("PINCHBOT_HOME={home}"))) || file.contains(&format!(">{}<", xml(&home)))
    }
}

fn text(path: &Path) -> Result<&str> {
    let plain = path.to_str().filter(|text| !text.contains(char::is_control));
    plain.with_context(|| format!("{path:?} cannot be written in a service's file"))
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%").replace('\n', r"\n"))
}

fn xml(text: &str) -> String {
    escape(text).replace('{', "&#123;")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unit() -> Unit {
        Unit { program: "/opt/my bot/pinchbot".into(), home: "/home/a/100% <\"{path}\">".into(), path: "/bin".into() }
    }

    #[test]
    fn a_users_unit_has_its_own_paths() {
        let text = unit().for_systemd(None).unwrap();
        let environment = r#"Environment="PINCHBOT_HOME=/home/a/100%% <\"{path}\">" "PATH=/bin""#;
        for line in [r#"ExecStart="/opt/my bot/pinchbot" run"#, environment, "WantedBy=default.target"] {
            assert!(text.lines().any(|it| it == line), "{line} is not in:\n{text}");
        }
    }

    #[test]
    fn a_users_unit_has_nothing_that_needs_root() {
        let text = unit().for_systemd(None).unwrap();
        assert!(["User=", "Capability", "/var/lib", "network-online"].iter().all(|it| !text.contains(it)), "{text}");
    }

    #[test]
    fn a_generated_file_is_recognised_for_its_own_home_only() {
        let other = Unit { home: "/home/a".into(), ..unit() };
        for text in [unit().for_systemd(None).unwrap(), unit().for_launchd().unwrap()] {
            assert!(text.contains(GENERATED_NOTICE), "{text}");
            assert!(unit().is_home_in(&text), "{text}");
            assert!(!other.is_home_in(&text), "{text}");
        }
    }

    #[test]
    fn a_system_unit_may_write_to_its_home_and_workspaces_alone() {
        let system = System { user: 1000, workspaces: vec!["/h/workspace".into(), "/srv/notes".into()] };
        let text = Unit { home: "/h".into(), ..unit() }.for_systemd(Some(&system)).unwrap();
        for line in ["User=1000", "CapabilityBoundingSet=", r#"ReadWritePaths="/h" "/srv/notes""#] {
            assert!(text.lines().any(|it| it == line), "{line} is not in:\n{text}");
        }
    }

    #[test]
    fn only_a_unit_that_cannot_write_to_the_users_home_gives_npx_another_cache() {
        let text = unit().for_systemd(Some(&System { user: 1000, workspaces: Vec::new() })).unwrap();
        assert!(text.contains("\nCacheDirectory=pinchbot\n") && text.contains("npm_config_cache=/var/cache/pinchbot/"));
        assert!(!unit().for_systemd(None).unwrap().contains("npm_config_cache"));
    }

    #[test]
    fn a_path_with_a_line_break_is_refused() {
        let system = System { user: 1000, workspaces: Vec::new() };
        assert!(Unit { home: "/h\nUser=root".into(), ..unit() }.for_systemd(Some(&system)).is_err());
    }

    #[test]
    fn a_path_stays_text_in_launchds_file() {
        let text = unit().for_launchd().unwrap();
        assert!(text.contains("<string>/home/a/100% &lt;&quot;&#123;path}&quot;&gt;</string>"), "{text}");
        assert!(!text.contains('{'), "{text}");
    }
}
