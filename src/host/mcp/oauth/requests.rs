//! Makes rmcp's OAuth requests with the bot's own HTTP client. A server chooses where they go, so that is checked.

use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use oauth2::HttpResponse;
use rmcp::transport::{
    AuthorizationManager, InMemoryCredentialStore, OAuthAddressPolicy, OAuthHttpClient, OAuthHttpClientFuture,
    OAuthHttpRequest,
};
use url::Url;

use crate::mcp::{body, error::cause};

/// rmcp's OAuth client for one server, once it has found where that server signs people in.
pub(super) struct Authority {
    pub manager: AuthorizationManager,
    /// Where the manager finds and leaves its tokens.
    pub store: InMemoryCredentialStore,
    /// `false` if the server has described no sign-in, so that the manager has only guessed at the addresses.
    pub is_described: bool,
}

impl Authority {
    pub async fn discover(server: &Url, http: reqwest::Client) -> Result<Self> {
        let requests = Arc::new(Requests { server: server.clone(), http });
        let mut manager = AuthorizationManager::new_with_oauth_http_client(server.clone(), requests).await?;
        let found = manager.resolve_metadata().await?;
        // The owner is asked to open this one, so no request would check it.
        check_address(server, &found.metadata.authorization_endpoint.parse()?)?;
        let store = InMemoryCredentialStore::new();
        manager.set_metadata(found.metadata);
        manager.set_credential_store(store.clone());
        Ok(Self { manager, store, is_described: found.source.is_discovered() })
    }
}

struct Requests {
    server: Url,
    http: reqwest::Client,
}

impl OAuthHttpClient for Requests {
    fn execute(&self, request: OAuthHttpRequest) -> OAuthHttpClientFuture<'_> {
        Box::pin(async { Ok(self.send(request).await?) })
    }
}

impl Requests {
    /// No redirect is followed here. rmcp follows those of discovery itself, within one origin.
    async fn send(&self, wanted: OAuthHttpRequest) -> Result<HttpResponse> {
        let mut request = reqwest::Request::try_from(wanted.request)?;
        check_address(&self.server, request.url())?;
        *request.timeout_mut() = wanted.timeout;
        let response = self.http.execute(request).await.map_err(|error| anyhow!(cause(error)))?;
        let mut answer = HttpResponse::default();
        *answer.status_mut() = response.status();
        *answer.headers_mut() = response.headers().clone();
        *answer.body_mut() = body::read(response).await?;
        Ok(answer)
    }
}

/// A server on the internet must not lead the bot into its own network. A name that resolves to there fails for want of
/// a certificate.
fn check_address(server: &Url, address: &Url) -> Result<()> {
    let origin = address.origin().ascii_serialization();
    let is_secure_enough = address.scheme() == "https" || address.scheme() == server.scheme();
    ensure!(is_secure_enough, "its sign-in leads to {origin}, which does not use https");
    ensure!(OAuthAddressPolicy::new(server).allows_url(address), "its sign-in leads to {origin}, which is not public");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sign_in_leads_nowhere_less_safe_than_its_server() {
        let cases = [
            ("https://mcp.test/", "https://login.test/token", true),
            ("https://mcp.test/", "http://login.test/token", false),
            ("https://mcp.test/", "javascript:alert(1)", false),
            ("https://mcp.test/", "https://127.0.0.1/token", false),
            ("https://mcp.test/", "https://192.168.1.1/token", false),
            ("http://127.0.0.1:1/", "http://127.0.0.1:2/token", true),
        ];
        for (server, address, is_allowed) in cases {
            assert_eq!(
                check_address(&server.parse().unwrap(), &address.parse().unwrap()).is_ok(),
                is_allowed,
                "{address}"
            );
        }
    }
}
