//! A PostgreSQL server of a test's own, which it may stop.

use std::{
    env, fs,
    net::TcpListener,
    os::unix::{
        fs::{PermissionsExt, chown},
        process::CommandExt,
    },
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use pinchbot_fakes::tls::Identity;
use rustix::process::{Pid, Signal, geteuid, kill_process};
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;

use super::{eventually, leave_out};

pub struct Postgres {
    server: Option<Child>,
    programs: PathBuf,
    port: u16,
    folder: TempDir,
}

impl Postgres {
    /// Returns `None` if PostgreSQL is not installed, and the test is left out.
    pub async fn start() -> Option<Self> {
        let of_debian =
            fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|it| it.path().join("bin"));
        let path = env::var_os("PATH").unwrap_or_default();
        let Some(programs) = of_debian.chain(env::split_paths(&path)).find(|it| it.join("initdb").exists()) else {
            leave_out("PostgreSQL's server is not installed");
            return None;
        };
        // The port is below the range that the system hands out, so that it stays free while the server is down.
        let mut ports = std::iter::repeat_with(|| fastrand::u16(20_000..30_000));
        let port = ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap();
        let mut postgres = Self { server: None, programs, port, folder: tempfile::tempdir().unwrap() };
        chown(postgres.folder.path(), postgres_id("-u"), postgres_id("-g")).unwrap();
        let mut initdb = tokio::process::Command::from(postgres.command("initdb"));
        let made = initdb.args(["--no-sync", "--no-locale", "-Atrust", "-EUTF8", "-Upostgres"]).output().await.unwrap();
        assert!(made.status.success(), "{made:?}");
        postgres.resume();
        postgres.wait_until_up().await;
        Some(postgres)
    }

    pub fn url(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres", self.port)
    }

    /// Restarts the server so that it takes only TLS connections.
    pub async fn require_tls(&mut self, identity: &Identity) {
        self.crash();
        let files = [
            ("server.crt", identity.certificate.as_str()),
            ("server.key", &identity.key),
            ("postgresql.auto.conf", "ssl = on"),
            ("pg_hba.conf", "hostssl all all 127.0.0.1/32 trust"),
        ];
        for (name, content) in files {
            let path = self.folder.path().join(name);
            fs::write(&path, content).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
            chown(&path, postgres_id("-u"), postgres_id("-g")).unwrap();
        }
        self.resume();
        self.wait_until_up().await;
    }

    async fn wait_until_up(&self) {
        eventually("PostgreSQL to start", async || PgConnection::connect(&self.url()).await.is_ok()).await;
    }

    /// Stops the server with no checkpoint, so the next start is a recovery.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            kill_process(Pid::from_child(&server), Signal::QUIT).unwrap();
            server.wait().unwrap();
        }
    }

    /// Starts the server without waiting for it. Syncs are off, since they guard only against a loss of the machine.
    pub fn resume(&mut self) {
        assert!(self.server.is_none(), "the server is running");
        let mut command = self.command("postgres");
        command.args(["-F", "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string()]);
        self.server = Some(command.stderr(Stdio::null()).spawn().unwrap());
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(self.programs.join(program));
        command.env_clear().env("LC_ALL", "C").env("PGDATA", self.folder.path()).current_dir("/");
        if let Some((user, group)) = postgres_id("-u").zip(postgres_id("-g")) {
            command.uid(user).gid(group);
        }
        command
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}

/// The server does not run as root. This is the id of the user (`-u`) or group (`-g`) that it then runs as.
fn postgres_id(flag: &str) -> Option<u32> {
    geteuid().is_root().then(|| {
        let id = Command::new("id").args([flag, "postgres"]).output().unwrap().stdout;
        String::from_utf8(id).unwrap().trim().parse().expect("there is a user named postgres")
    })
}
