//! A plain command: one program that the assistant cannot change, and arguments that a shell would pass as they are.

use std::path::PathBuf;

use pinchbot_base::home::is_program;
use serde::{Deserialize, Serialize};

use super::{
    Confinement,
    sandbox::{Layout, ResolvedPath},
};

/// Programs that run whatever their arguments, their input or a file in the folder says. No such list is complete:
/// the sandbox is the limit, and this keeps "always" from meaning more than the owner thinks.
const RUNNERS: &str = "\
    ash bash csh dash elvish fish ksh mksh nu pwsh rbash rc sh tcsh xonsh zsh \
    arch builtin busybox bwrap caffeinate capsh chpst chroot chrt command coreutils doas entr env eval exec fakeroot \
    firejail flock hyperfine ionice ld ldd linux ltrace newgrp nice nohup nsenter numactl parallel perf pkexec prlimit \
    run runcon runuser sandbox screen script setarch setpriv setsid sg stdbuf strace su sudo systemd taskset time \
    timeout tmux toybox unbuffer unshare valgrind watch xargs xcrun xvfb \
    awk bun dc deno elixir erl expect gawk ghc ghci gnuplot guile ipython irb java jshell julia lua luajit m mawk nawk \
    node nodejs octave osascript perl php pypy pytest python r racket rscript ruby scala swift tclsh tsx wish \
    apt brew bundle c++ cargo cc clang clang++ cmake composer conda corepack docker dotnet dpkg g++ gcc gdb gem gh git \
    go gradle hg just kubectl lldb make micromamba mvn ninja nix npm npx pip pipx pnpm podman poetry rake rustc rustup \
    svn uv uvx yarn \
    at batch crontab launchctl open systemctl xdg \
    bsdtar ed emacs ex fd fdfind gsed gtar less man more mysql nano nc ncat nvim pandoc psql rsync scp sed sftp socat \
    sqlite ssh tar vi view vim zip";

/// Programs that run another only when an option says so, with how such options start.
const RUNNING_OPTIONS: &[(&str, &[&str])] = &[
    ("find", &["-exec", "-ok"]),
    ("install", &["--st"]),
    ("rg", &["--pre", "--hostname-bin"]),
    ("sort", &["--co"]),
    ("split", &["--f"]),
];

/// One file that is many programs, and goes by the name that it is called by.
const MULTI_CALL: [&str; 3] = ["busybox", "coreutils", "toybox"];

/// A command that is one program with its arguments, and needs no shell.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Plain {
    /// The first word.
    pub(super) typed: String,
    /// The program's path, with its folder made canonical.
    pub(super) program: String,
    pub(super) arguments: Vec<String>,
}

impl Plain {
    /// Returns the line as a plain command, if it is one. It reads the disk to find the program.
    pub fn find(line: &str, confinement: &Confinement, path: &[PathBuf]) -> Option<Self> {
        let mut words = words(line)?.into_iter();
        let typed = words.next()?;
        let arguments: Vec<_> = words.collect();
        let layout = Layout::of(confinement).ok()?;
        let (found, resolved) = find_program(&typed, &layout, path)?;
        let name = found.file_name()?.to_str()?;
        let real_name = resolved.real.file_name()?.to_str()?;
        let runs_another = |name: &str| runs_others(name) || has_running_option(name, &arguments);
        if runs_another(name) || runs_another(real_name) && !MULTI_CALL.contains(&real_name) {
            return None;
        }
        let program = Some(found.parent()?.canonicalize().ok()?.join(name)).filter(|it| layout.shows(it))?;
        Some(Self { typed, program: program.to_str()?.to_owned(), arguments })
    }

    /// A name stands for whichever program PATH gives it.
    pub(super) fn is(&self, name_or_path: &str) -> bool {
        self.typed == name_or_path || self.program == name_or_path
    }

    pub(super) fn into_words(self) -> Vec<String> {
        [self.program].into_iter().chain(self.arguments).collect()
    }
}

/// Where the first word of a command is found, and where that leads. `None` if the assistant could change it.
pub(super) fn find_program(typed: &str, layout: &Layout, path: &[PathBuf]) -> Option<(PathBuf, ResolvedPath)> {
    if typed.contains('=') || typed.contains('/') && !typed.starts_with('/') {
        return None;
    }
    let first = path.iter().map(|folder| folder.join(typed)).find_map(|candidate| {
        let resolved = ResolvedPath::of(&candidate).ok().filter(|it| layout.shows(&it.real) && is_program(&it.real))?;
        Some((candidate, resolved))
    });
    first.filter(|(_, resolved)| !resolved.places().any(|place| layout.is_changeable(place)))
}

/// Whether a program runs other programs. It also matches names with a version or variant, such as `python3.12`.
pub(super) fn runs_others(name: &str) -> bool {
    let name = name.to_lowercase();
    let stem = name.split(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-')).next().unwrap_or_default();
    RUNNERS.split_whitespace().any(|runner| runner == stem)
}

fn has_running_option(name: &str, arguments: &[String]) -> bool {
    // Homebrew puts a g before the names of GNU's tools.
    let is_meant = |program: &str| name.to_lowercase().trim_start_matches('g') == program;
    let mut options = RUNNING_OPTIONS.iter().filter(|(program, _)| is_meant(program)).flat_map(|(_, all)| *all);
    options.any(|option| arguments.iter().any(|argument| argument.starts_with(option)))
}

/// Splits a line into words. Returns `None` if a shell would do more with it than split it and take off the quotes.
pub(super) fn words(line: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quote = None;
    for c in line.trim_matches([' ', '\t', '\n']).chars() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (Some('"'), '$' | '`' | '\\') => return None,
            (None, '\'' | '"') => {
                quote = Some(c);
                // Empty quotes are a word too.
                word.get_or_insert_default();
            }
            (None, ' ' | '\t') => words.extend(word.take()),
            (None, _) if c.is_ascii() && !c.is_ascii_alphanumeric() && !"%+,-./:=@_".contains(c) => return None,
            _ => word.get_or_insert_default().push(c),
        }
    }
    words.extend(word);
    quote.is_none().then_some(words)
}
