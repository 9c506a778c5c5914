//! A sign-in that is under way: the address for the owner's browser, and the redirect that comes back.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use pinchbot_base::random::random_code;
use rmcp::transport::{
    CredentialStore,
    auth::{AuthorizationCallback, OAuthClientConfig},
};
use secrecy::ExposeSecret;
use url::Url;

use super::{file::Saved, requests::Authority, sign_in::SignIn};
use crate::mcp::error::quoted;

/// A sign-in that waits for the owner. The one before it holds until this one is finished.
pub struct Login {
    /// What the owner opens in a browser.
    pub address: Url,
    sign_in: Arc<SignIn>,
    authority: Authority,
    /// What the server gave when Pinchbot registered as its client.
    client_secret: Option<String>,
}

impl Login {
    pub(in crate::mcp) async fn begin(sign_in: Arc<SignIn>, redirect: &Url) -> Result<Self> {
        let settings = &sign_in.settings;
        let mut authority = sign_in.discover().await.context("cannot find where it signs people in")?;
        let manager = &mut authority.manager;
        let offered = manager.select_initial_scopes(&[]).await.join(" ");
        let scopes: Vec<_> = settings.scope.as_ref().unwrap_or(&offered).split_whitespace().collect();
        let client_secret = match &settings.client_id {
            Some(id) => {
                let mut client = OAuthClientConfig::new(id.text(), redirect.as_str());
                client.client_secret = settings.client_secret.as_ref().map(|secret| secret.text().to_owned());
                manager.configure_client(client)?;
                None
            }
            None => match manager.register_client("Pinchbot", redirect.as_str(), &scopes).await {
                Ok(client) => client.client_secret,
                Err(_) if !authority.is_described => bail!("it offers no sign-in with OAuth; check its url"),
                Err(error) => bail!("{}; register a client there, and set oauth.clientId", quoted(&error.to_string())),
            },
        };
        let address = manager.get_authorization_url(&scopes).await?.parse()?;
        Ok(Self { address, sign_in, authority, client_secret })
    }

    /// Whether this is the redirect that answers this sign-in, with a yes or a no.
    pub fn is_answered_by(&self, redirect: &Url) -> bool {
        parameter(redirect, "state") == parameter(&self.address, "state")
            && ["code", "error"].iter().any(|name| parameter(redirect, name).is_some())
    }

    pub async fn finish(self, redirect: &Url) -> Result<()> {
        if let Some(error) = parameter(redirect, "error") {
            bail!("the sign-in was refused: {}", quoted(&parameter(redirect, "error_description").unwrap_or(error)));
        }
        let Authority { manager, store, .. } = self.authority;
        let callback = AuthorizationCallback::from_redirect_url(redirect.as_str())?;
        let issuer = callback.issuer.as_deref();
        manager.exchange_code_for_token_with_issuer(&callback.code, &callback.csrf_token, issuer).await?;
        let saved = Saved {
            id: random_code::<12>()?,
            url: self.sign_in.url.expose_secret().to_owned(),
            client_secret: self.client_secret,
            credentials: store.load().await?.context("no token came")?,
        };
        let file = &self.sign_in.file;
        file.write(&saved, &file.lock().await?).await
    }
}

fn parameter(url: &Url, wanted: &str) -> Option<String> {
    url.query_pairs().find(|(name, _)| name == wanted).map(|(_, value)| value.into_owned())
}
