//! Where the server is, and which certificates vouch for it.

use std::env;

use anyhow::{Error, Result, anyhow};
use pinchbot_base::tls::Certificates;
use secrecy::{ExposeSecret, SecretString};
use sqlx::{
    ConnectOptions, PgConnection,
    postgres::{PgConnectOptions, PgSslMode},
};
use url::Url;

/// How a URL may name its own file of certificates.
const ROOT_KEYS: [&str; 3] = ["sslrootcert", "ssl-root-cert", "ssl-ca"];

/// The way to a PostgreSQL server.
#[derive(Clone)]
pub struct ServerAddress {
    url: SecretString,
    certificates: Certificates,
}

impl ServerAddress {
    pub fn new(url: SecretString, certificates: Certificates) -> Self {
        Self { url, certificates }
    }

    pub(crate) async fn connect(&self) -> Result<PgConnection> {
        self.options()?.connect().await.map_err(|error| self.explained(error))
    }

    /// sqlx has the public authorities compiled in, and takes one more file. A file that the owner names goes first.
    pub(super) fn options(&self) -> Result<PgConnectOptions> {
        let url = Url::parse(self.url.expose_secret())?;
        let options = PgConnectOptions::from_url(&url)?;
        let verifies = matches!(options.get_ssl_mode(), PgSslMode::VerifyCa | PgSslMode::VerifyFull);
        let names_a_file =
            url.query_pairs().any(|(key, _)| ROOT_KEYS.contains(&&*key)) || env::var_os("PGSSLROOTCERT").is_some();
        if !verifies || names_a_file {
            return Ok(options);
        }
        Ok(options.ssl_root_cert_from_pem(self.certificates.added_as_pem().into()))
    }

    fn explained(&self, error: sqlx::Error) -> Error {
        match &error {
            sqlx::Error::Io(cause) if let Some(words) = self.certificates.explain(cause) => anyhow!(words),
            _ => error.into(),
        }
    }
}
