//! `pinchbot service`. It replaces and removes only a file that it wrote.

mod unit;

use std::{
    env,
    fs::{self, Permissions},
    io::{self, Write},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use clap::Subcommand;
use pinchbot_base::home::{Home, read_text, replace_file};
use pinchbot_engine::{agent::Keys, config::Config};
use pinchbot_model::PRESETS;
use rustix::process::geteuid;

use self::unit::{GENERATED_NOTICE, System, Unit};
use super::style::Status;
use crate::startup::{self, CONNECTORS};

const NAME: &str = "pinchbot";

/// The arguments of `pinchbot service`.
#[derive(clap::Args)]
pub struct Options {
    #[command(subcommand)]
    action: Action,
    /// A systemd unit for the whole machine, which is locked down further; it runs as the home folder's owner
    #[arg(long, global = true)]
    system: bool,
}

#[derive(Subcommand)]
enum Action {
    /// Start the bot now and whenever the machine starts
    Install {
        /// Only print the service's file
        #[arg(long)]
        print: bool,
    },
    /// Stop the bot and remove its service; the home folder stays
    Uninstall,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Manager {
    User,
    System,
    Launchd,
}

pub fn run(home: &Home, options: &Options) -> Result<()> {
    let manager = match (cfg!(target_os = "macos"), options.system) {
        (true, true) => bail!("--system is for systemd; on a Mac, leave it out"),
        (true, false) => Manager::Launchd,
        (false, true) => Manager::System,
        (false, false) => Manager::User,
    };
    let Action::Install { print } = options.action else { return uninstall(manager) };
    let unit = Unit { program: program()?, home: home.path().into(), path: env::var("PATH").unwrap_or_default() };
    let text = match manager {
        Manager::User => unit.for_systemd(None)?,
        Manager::System => unit.for_systemd(Some(&system(home)?))?,
        Manager::Launchd => unit.for_launchd()?,
    };
    if print { Ok(io::stdout().write_all(text.as_bytes())?) } else { install(manager, home, &unit, &text) }
}

/// The command that keeps this home's bot running. The package brings a unit of its own.
pub fn command(home: &Home) -> &'static str {
    let is_packaged = home.path() == Path::new("/var/lib/pinchbot/.pinchbot");
    if is_packaged { "sudo systemctl enable --now pinchbot" } else { "pinchbot service install" }
}

/// Returns this program's path, by way of `PATH` if it is there. A package manager changes the link's target at each
/// upgrade.
fn program() -> Result<PathBuf> {
    let real = env::current_exe()?.canonicalize()?;
    let folders = env::var_os("PATH").unwrap_or_default();
    let mut names = env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|folder| folder.join(NAME));
    Ok(names.find(|name| name.canonicalize().is_ok_and(|it| it == real)).unwrap_or(real))
}

fn system(home: &Home) -> Result<System> {
    let folder = home.path().metadata().with_context(|| {
        format!("cannot read {}; name your own, as in sudo PINCHBOT_HOME=$HOME/.pinchbot …", home.path().display())
    })?;
    let agents = startup::load(home, Keys::Unneeded)?.agents;
    // systemd does not start a unit that names a missing folder.
    let workspaces = agents.iter().map(|agent| agent.workspace.root().to_owned()).filter(|root| root.exists());
    Ok(System { user: folder.uid(), workspaces: workspaces.collect() })
}

fn install(manager: Manager, home: &Home, unit: &Unit, text: &str) -> Result<()> {
    let config = Config::load(home, CONNECTORS)?;
    startup::try_out(home, config.text()).context("the bot would not start, so run `pinchbot onboard` first")?;
    let file = manager.file()?;
    match read_generated_file(&file)? {
        Some(old) => ensure!(unit.is_home_in(&old), "{} runs another home; uninstall it first", file.display()),
        None => ensure!(!home.has_running_bot(), "the bot is running already; stop it first"),
    }
    // This fails if there is no service manager, before anything has been written.
    manager.reload()?;
    home.create()?;
    if let Some(folder) = file.parent() {
        fs::create_dir_all(folder)?;
    }
    replace_file(&file, text)?;
    fs::set_permissions(&file, Permissions::from_mode(0o644))?;
    manager.start(&file)?;
    Status::Ok.print(&format!("Installed {}, and started it.\nIts log: {}", file.display(), manager.log(home)));

    if manager == Manager::User && run_program("loginctl", &["enable-linger"]).is_err() {
        Status::Warning.print("It stops when you log out, unless you run: sudo loginctl enable-linger \"$USER\"");
    }
    let secrets = CONNECTORS.iter().map(|it| it.token_variable).chain(PRESETS.iter().filter_map(|it| it.key_variable));
    for name in secrets.filter(|name| config.env.get(name).is_some() && config.env.get_saved(name).is_none()) {
        let fix = "`pinchbot onboard --non-interactive` saves it";
        Status::Warning.print(&format!("{name} is set only in this shell, so the service lacks it; {fix}."));
    }
    Ok(())
}

fn uninstall(manager: Manager) -> Result<()> {
    let file = manager.file()?;
    if read_generated_file(&file)?.is_none() {
        Status::Skipped.print(&format!("There is no {}.", file.display()));
        return Ok(());
    }
    manager.stop()?;
    fs::remove_file(&file).with_context(|| format!("cannot remove {}", file.display()))?;
    manager.reload()?;
    Status::Ok.print(&format!("Stopped the bot, and removed {}.", file.display()));
    Ok(())
}

/// Reads the service's file, or returns `None` if there is none. Fails if it was written by hand.
fn read_generated_file(path: &Path) -> Result<Option<String>> {
    let text = read_text(path)?;
    ensure!(
        text.iter().all(|text| text.contains(GENERATED_NOTICE)),
        "{} was written by hand; move it away first",
        path.display()
    );
    Ok(text)
}

impl Manager {
    fn file(self) -> Result<PathBuf> {
        let in_home = |folder| env::home_dir().map(|home| home.join(folder)).context("this user has no home folder");
        Ok(match self {
            Self::System => {
                ensure!(geteuid().is_root(), "--system needs root: sudo PINCHBOT_HOME=$HOME/.pinchbot …");
                "/etc/systemd/system/pinchbot.service".into()
            }
            Self::User => {
                let chosen = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
                chosen.map_or_else(|| in_home(".config"), Ok)?.join("systemd/user/pinchbot.service")
            }
            Self::Launchd => in_home("Library/LaunchAgents/pinchbot.plist")?,
        })
    }

    fn reload(self) -> Result<()> {
        if self == Self::Launchd { Ok(()) } else { self.systemctl(&["daemon-reload"]) }
    }

    fn start(self, file: &Path) -> Result<()> {
        if self == Self::Launchd {
            self.stop()?;
            return run_program(
                "launchctl",
                &["bootstrap", &format!("gui/{}", geteuid().as_raw()), &file.to_string_lossy()],
            );
        }
        self.reload()?;
        self.systemctl(&["enable", NAME])?;
        self.systemctl(&["restart", NAME])
    }

    fn stop(self) -> Result<()> {
        if self == Self::Launchd {
            // This fails for a service that is not loaded, which is fine.
            _ = run_program("launchctl", &["bootout", &format!("gui/{}/{NAME}", geteuid().as_raw())]);
            return Ok(());
        }
        self.systemctl(&["disable", "--now", NAME])
    }

    fn systemctl(self, arguments: &[&str]) -> Result<()> {
        let scope = if self == Self::User { "--user" } else { "--system" };
        run_program("systemctl", &[&[scope], arguments].concat())
    }

    fn log(self, home: &Home) -> String {
        match self {
            Self::User => format!("journalctl --user -u {NAME} -f"),
            Self::System => format!("journalctl -u {NAME} -f"),
            Self::Launchd => home.path().join("pinchbot.log").display().to_string(),
        }
    }
}

fn run_program(program: &str, arguments: &[&str]) -> Result<()> {
    let output = Command::new(program).args(arguments).output();
    let output = output.with_context(|| format!("cannot run {program}; --print shows the service's file"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program} {}` failed: {}", arguments.join(" "), stderr.trim());
    Ok(())
}
