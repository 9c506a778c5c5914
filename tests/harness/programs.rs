//! Shell scripts that stand in for programs.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use super::Bot;

impl Bot {
    /// Puts a script on the bot's `PATH`, which then holds only such scripts. Takes effect at the next start or command.
    pub fn add_program(&mut self, name: &str, script: &str) {
        let programs = self.path("../programs");
        let path = programs.join(name);
        fs::create_dir_all(&programs).unwrap();
        // A child process writes it, since a file that this process has open for writing cannot be run.
        let write = r#"printf '#!/bin/sh\nPATH=/usr/bin:/bin\n%s\n' "$1" > "$0""#;
        assert!(Command::new("sh").args(["-c", write]).arg(&path).arg(script).status().unwrap().success());
        fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
        self.set_env("PATH", programs.to_str().unwrap());
    }
}
