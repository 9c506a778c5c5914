//! Gives each request a token, and renews it when it is due or refused.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use rmcp::transport::{AuthError, CredentialStore, StoredCredentials, auth::OAuthClientConfig};
use secrecy::{ExposeSecret, SecretString};
use tokio::sync::mpsc;

use super::{
    file::{Saved, SignInFile},
    requests::Authority,
};
use crate::mcp::{
    config::OAuthSettings,
    error::{RequestError, quoted},
};

/// OAuth's errors for a client that the server no longer knows. rmcp has them only as text.
const UNKNOWN_CLIENT: [&str; 2] = ["invalid_client", "unauthorized_client"];

/// A server that cannot be used until the owner signs in.
#[derive(Debug, PartialEq)]
pub struct SignInNeeded {
    pub server: String,
    /// The id of the sign-in that has lapsed. `None` if there is none.
    pub lapsed: Option<String>,
}

pub fn login_command(server: &str) -> String {
    format!("pinchbot mcp login {}", shell_words::quote(server))
}

/// The sign-in of one server. It is read from its file for each request, since another process may have changed it.
pub(in crate::mcp) struct SignIn {
    pub server: String,
    pub url: SecretString,
    pub settings: OAuthSettings,
    pub file: SignInFile,
    pub http: reqwest::Client,
    pub needed: mpsc::UnboundedSender<SignInNeeded>,
}

impl SignIn {
    pub async fn id(&self) -> Option<String> {
        Some(self.saved().await.ok()??.id)
    }

    pub async fn token(self: &Arc<Self>) -> Result<SecretString, RequestError> {
        let saved = self.saved().await.map_err(|error| unsent("cannot be read", error))?;
        let token = saved.as_ref().and_then(Saved::access_token).ok_or_else(|| self.signed_out(None))?.into();
        if saved.is_some_and(|saved| saved.is_due_for_renewal()) { self.renew(token).await } else { Ok(token) }
    }

    /// Returns a token in the place of `stale`.
    pub async fn renew(self: &Arc<Self>, stale: SecretString) -> Result<SecretString, RequestError> {
        // It is a task, so that a call that is cancelled cannot lose a refresh token that was already issued.
        let sign_in = self.clone();
        let renewal = tokio::spawn(async move { sign_in.renew_under_lock(stale.expose_secret()).await });
        match renewal.await.unwrap_or_else(|error| Err(error.into())) {
            Ok(Some(token)) => Ok(token),
            Ok(None) => Err(self.signed_out(self.id().await)),
            Err(error) => Err(unsent("could not be renewed", error)),
        }
    }

    /// Reports that the owner has to sign in.
    pub fn signed_out(&self, lapsed: Option<String>) -> RequestError {
        let what = if lapsed.is_some() { "its sign-in has lapsed" } else { "it needs a sign-in" };
        _ = self.needed.send(SignInNeeded { server: self.server.clone(), lapsed });
        RequestError::SignedOut(format!("{what}, so the owner has to run `{}`", login_command(&self.server)))
    }

    pub(super) async fn discover(&self) -> Result<Authority> {
        Authority::discover(&self.url.expose_secret().parse()?, self.http.clone()).await
    }

    async fn saved(&self) -> Result<Option<Saved>> {
        Ok(self.file.read().await?.filter(|saved| saved.url == self.url.expose_secret()))
    }

    /// `None` if only a new sign-in would help.
    async fn renew_under_lock(&self, stale: &str) -> Result<Option<SecretString>> {
        let lock = self.file.lock().await?;
        let Some(mut saved) = self.saved().await? else { return Ok(None) };
        // Another request or process may have renewed it meanwhile.
        if saved.access_token() == Some(stale) {
            let Some(credentials) = self.refresh(&saved).await? else { return Ok(None) };
            saved.credentials = credentials;
            self.file.write(&saved, &lock).await?;
        }
        Ok(saved.access_token().map(SecretString::from))
    }

    async fn refresh(&self, saved: &Saved) -> Result<Option<StoredCredentials>> {
        if saved.refresh_token().is_none() {
            return Ok(None);
        }
        let Authority { mut manager, store, is_described } = self.discover().await?;
        // A refresh names no redirect, but rmcp wants one.
        let mut client = OAuthClientConfig::new(&saved.credentials.client_id, self.url.expose_secret());
        let configured = self.settings.client_secret.as_ref().map(|secret| secret.text().to_owned());
        client.client_secret = saved.client_secret.clone().or(configured);
        manager.configure_client(client)?;
        store.save(saved.credentials.clone()).await?;
        match manager.refresh_token().await {
            Ok(_) => Ok(Some(store.load().await?.context("no token came")?)),
            // The guessed addresses are not those of the sign-in. The description may be back at the next try.
            Err(AuthError::AuthorizationRequired) if !is_described => bail!("it does not say where it signs people in"),
            Err(AuthError::AuthorizationRequired | AuthError::TokenRefreshRejected(_)) => Ok(None),
            Err(AuthError::TokenRefreshFailed(why)) if UNKNOWN_CLIENT.iter().any(|code| why.contains(code)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

fn unsent(what: &str, error: anyhow::Error) -> RequestError {
    RequestError::Unsent(quoted(&format!("its sign-in {what}: {error:#}")))
}
