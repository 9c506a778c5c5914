//! A hosted MCP server that needs a sign-in with OAuth. It is its own authorization server.
//!
//! Its tools are `hello`, `token`, which repeats the caller's token, and `picture`. As the strictest real ones do, it
//! gives each client a secret, and takes a refresh token only once.

use std::collections::HashMap;

use axum::{
    Form, Json, Router,
    extract::{Query, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{Url, redirect::Policy};
use serde_json::{Value, json};

use crate::server::{Server, Watched};

/// The secret of every client, also of one that the owner has registered by hand.
pub const CLIENT_SECRET: &str = "client-secret-0123456789";

type Fields = HashMap<String, String>;

/// The server, which stops when this is dropped.
pub struct Hosted {
    server: Server,
    pub state: Watched<Accounts>,
}

/// What the server knows, and how it behaves.
#[derive(Default)]
pub struct Accounts {
    /// The only tokens that work. Taking one away revokes it.
    pub access_token: Option<String>,
    pub refresh_token: Option<String>,
    /// Makes the token endpoint answer 503.
    pub is_down: bool,
    /// Keeps back the answer to a renewal that has already been made.
    pub holds_renewals: bool,
    /// What the tool `picture` gives.
    pub picture: Vec<u8>,
    pub registrations: usize,
    pub renewals: usize,
    pub calls: usize,
    pub refused_requests: usize,
    /// The query of the last request to sign in.
    pub asked: Fields,
    code: Option<String>,
    origin: String,
}

impl Hosted {
    pub async fn start() -> Self {
        let state = Watched::<Accounts>::default();
        let router = |origin: &str| {
            state.change(|accounts| accounts.origin = origin.to_owned());
            let resource =
                json!({"resource": origin, "authorization_servers": [origin], "scopes_supported": ["notes"]});
            let authority = json!({
                "issuer": origin,
                "authorization_endpoint": format!("{origin}/authorize"),
                "token_endpoint": format!("{origin}/token"),
                "registration_endpoint": format!("{origin}/register"),
                "code_challenge_methods_supported": ["S256"],
                "token_endpoint_auth_methods_supported": ["client_secret_post"],
            });
            Router::new()
                .route("/.well-known/oauth-protected-resource", get(Json(resource)))
                .route("/.well-known/oauth-authorization-server", get(Json(authority)))
                .route("/register", post(register))
                .route("/authorize", get(authorize))
                .route("/token", post(token))
                .route("/mcp", post(mcp))
                .with_state(state.clone())
        };
        Self { server: Server::start(router).await, state }
    }

    /// Its entry under `mcp.servers`.
    pub fn settings(&self) -> Value {
        json!({"url": format!("{}/mcp", self.server.url), "auth": "oauth"})
    }

    pub fn revoke_access_token(&self) {
        self.state.change(|accounts| accounts.access_token = None);
    }

    pub fn revoke_sign_in(&self) {
        self.revoke_access_token();
        self.state.change(|accounts| accounts.refresh_token = None);
    }
}

/// Opens the address of a sign-in as a browser would, and returns where that browser is sent.
pub async fn approve(address: &str) -> Url {
    let browser = reqwest::Client::builder().no_proxy().redirect(Policy::none()).build().unwrap();
    let response = browser.get(address).send().await.unwrap().error_for_status().unwrap();
    response.headers()[header::LOCATION].to_str().unwrap().parse().unwrap()
}

fn fresh(kind: &str) -> Option<String> {
    Some(format!("{kind}-{:032x}", fastrand::u128(..)))
}

async fn register(State(state): State<Watched<Accounts>>, Json(client): Json<Value>) -> Json<Value> {
    state.change(|accounts| accounts.registrations += 1);
    Json(
        json!({"client_id": fresh("client"), "client_secret": CLIENT_SECRET, "redirect_uris": client["redirect_uris"]}),
    )
}

async fn authorize(State(state): State<Watched<Accounts>>, Query(asked): Query<Fields>) -> Redirect {
    assert_eq!(asked["code_challenge_method"], "S256");
    let code = fresh("code").unwrap();
    let target = Url::parse_with_params(&asked["redirect_uri"], [("code", &code), ("state", &asked["state"])]).unwrap();
    state.change(|accounts| {
        accounts.code = Some(code);
        accounts.asked = asked;
    });
    Redirect::to(target.as_str())
}

async fn token(State(state): State<Watched<Accounts>>, Form(form): Form<Fields>) -> Response {
    let response = state.change(|accounts| accounts.issue(&form));
    state.until("the renewal to be let go", |accounts| (!accounts.holds_renewals).then_some(())).await;
    response
}

impl Accounts {
    fn issue(&mut self, form: &Fields) -> Response {
        let refuse = |error: &str| (StatusCode::BAD_REQUEST, Json(json!({"error": error}))).into_response();
        let is_renewal = form["grant_type"] == "refresh_token";
        let (given, expected) = match is_renewal {
            true => (&form["refresh_token"], &mut self.refresh_token),
            false => (&form["code"], &mut self.code),
        };
        if self.is_down {
            return StatusCode::SERVICE_UNAVAILABLE.into_response();
        } else if form.get("client_secret").is_none_or(|secret| secret != CLIENT_SECRET) {
            return refuse("invalid_client");
        } else if form["resource"] != self.origin {
            return refuse("invalid_target");
        } else if expected.take().as_ref() != Some(given) {
            return refuse("invalid_grant");
        }
        self.renewals += usize::from(is_renewal);
        self.access_token = fresh("access");
        self.refresh_token = fresh("refresh");
        let tokens = json!({
            "access_token": self.access_token,
            "refresh_token": self.refresh_token,
            "token_type": "Bearer",
            "expires_in": 3600,
        });
        Json(tokens).into_response()
    }

    fn call(&mut self, tool: &Value) -> Value {
        self.calls += 1;
        match tool.as_str() {
            Some("hello") => json!({"type": "text", "text": "Hello from the cloud."}),
            Some("token") => json!({"type": "text", "text": self.access_token}),
            _ => json!({"type": "image", "data": BASE64_STANDARD.encode(&self.picture), "mimeType": "image/png"}),
        }
    }
}

async fn mcp(State(state): State<Watched<Accounts>>, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let given: Vec<_> = headers.get_all(header::AUTHORIZATION).iter().collect();
    let expected = state.read(|accounts| accounts.access_token.clone());
    if expected.is_none_or(|token| given != [&format!("Bearer {token}")]) {
        state.change(|accounts| accounts.refused_requests += 1);
        return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")]).into_response();
    }
    let tool = |name| json!({"name": name, "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}});
    let result = match request["method"].as_str() {
        Some("initialize") => json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "hosted", "version": "1"},
        }),
        Some("tools/list") => json!({"tools": [tool("hello"), tool("picture"), tool("token")]}),
        Some("tools/call") => json!({"content": [state.change(|accounts| accounts.call(&request["params"]["name"]))]}),
        _ => return StatusCode::ACCEPTED.into_response(),
    };
    Json(json!({"jsonrpc": "2.0", "id": request["id"], "result": result})).into_response()
}
