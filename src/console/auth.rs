//! Authenticates requests. One from this machine is not trusted, since the assistant's own tools run here too.
//!
//! A browser sends a host's cookies to all its ports, and a sandboxed command can open a port. So every page's path
//! begins with a secret prefix, and the cookie that holds the token is sent to that path alone.

use std::sync::Arc;

use axum::{
    Router,
    extract::{Request, State},
    http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use pinchbot_base::secrets::are_equal;
use pinchbot_engine::app::App;
use tracing::error;
use url::{Host, Url};

use super::{
    language::language,
    layout::{SCRIPT, STYLE, bare_error_page},
};

const COOKIE: &str = "pinchbot";
const COOKIE_SECONDS: u32 = 30 * 24 * 3600;

/// The headers of every response, unless the page sets its own.
const DEFAULT_HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; \
         frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("x-dns-prefetch-control", "off"),
];

/// Puts `pages` behind authentication. Only the stylesheet and the script are public.
pub(super) fn protect(pages: Router<Arc<App>>, app: &Arc<App>) -> Router {
    let asset = |kind, text| {
        get(async move || ([(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=86400")], text))
    };
    pages
        .layer(from_fn_with_state(app.clone(), authenticate))
        .route("/console.css", asset("text/css; charset=utf-8", STYLE))
        .route("/console.js", asset("text/javascript; charset=utf-8", SCRIPT))
        .layer(from_fn_with_state(app.clone(), check_site))
        .with_state(app.clone())
}

async fn check_site(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let site = app.config.settings.console.url.as_ref().map(|site| &site.0);
    let mut response = match reason_to_refuse(request.method(), request.headers(), site) {
        Some(why) => (StatusCode::FORBIDDEN, why).into_response(),
        // The request runs in its own task, so that a browser that hangs up cannot cancel a transaction.
        None => {
            tokio::spawn(next.run(request)).await.unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
        }
    };
    for (name, value) in DEFAULT_HEADERS {
        response.headers_mut().entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Returns the reason to refuse a request, if any. Checking `Host` stops DNS rebinding, and checking `Origin` stops
/// other sites from posting here.
fn reason_to_refuse(method: &Method, headers: &HeaderMap, site: Option<&Url>) -> Option<&'static str> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let asked = text(header::HOST).and_then(|host| Url::parse(&format!("http://{host}")).ok());
    let own_origin = match asked.as_ref().and_then(Url::host) {
        Some(Host::Ipv4(_) | Host::Ipv6(_) | Host::Domain("localhost")) => asked.as_ref(),
        Some(host) if site.and_then(Url::host).as_ref() == Some(&host) => None,
        _ => return Some("The console does not answer to this name. Set console.url to use it."),
    };
    let is_own = |origin| own_origin.into_iter().chain(site).any(|own| own.origin().ascii_serialization() == origin);
    let is_allowed = text(header::ORIGIN).map_or(matches!(*method, Method::GET | Method::HEAD), is_own);
    (!is_allowed).then_some("That did not come from one of the console's own pages.")
}

/// Lets a request with the cookie through, and exchanges the token in the link for that cookie.
async fn authenticate(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let language = language(&app, request.headers());
    let key = match super::key(&app).await {
        Ok(key) => key,
        Err(why) => {
            error!("the console cannot read its key: {why:#}");
            return bare_error_page(language, StatusCode::SERVICE_UNAVAILABLE, &language.database_is_silent());
        }
    };
    let is_token = |pair: &str, wanted| {
        pair.trim().split_once('=').is_some_and(|(name, value)| name == wanted && are_equal(value, &key.token))
    };
    let has_prefix = request.uri().path().split('/').nth(1).is_some_and(|prefix| are_equal(prefix, &key.path_prefix));
    let has_link = request.uri().query().unwrap_or_default().split('&').any(|pair| is_token(pair, "token"));
    let cookies = request.headers().get_all(header::COOKIE).iter().filter_map(|value| value.to_str().ok());
    let has_cookie = cookies.flat_map(|line| line.split(';')).any(|pair| is_token(pair, COOKIE));
    if has_prefix && has_link {
        let is_secure = app.config.settings.console.url.as_ref().is_some_and(|site| site.0.scheme() == "https");
        let prefix = key.path_prefix;
        let token = key.token;
        let secure = if is_secure { "; Secure" } else { "" };
        let cookie =
            format!("{COOKIE}={token}; Path=/{prefix}/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax{secure}");
        ([(header::SET_COOKIE, cookie)], Redirect::to(&format!("/{prefix}/chat"))).into_response()
    } else if has_prefix && has_cookie {
        next.run(request).await
    } else {
        bare_error_page(language, StatusCode::UNAUTHORIZED, &language.how_to_sign_in())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_names_and_pages_are_served() {
        let site = Url::parse("https://bot.example.org").unwrap();
        let cases = [
            (Method::GET, "127.0.0.1:18790", None, true),
            (Method::GET, "[::1]:18790", None, true),
            (Method::GET, "LOCALHOST:9", None, true),
            (Method::GET, "bot.example.org", None, true),
            (Method::GET, "other.example.org", None, false),
            (Method::GET, "localhost.example.org", None, false),
            (Method::GET, "127.0.0.1.example.org", None, false),
            (Method::GET, "", None, false),
            (Method::GET, "localhost:9", Some("https://other.example.org"), false),
            (Method::POST, "localhost:9", Some("http://localhost:9"), true),
            (Method::POST, "localhost:9", Some("https://bot.example.org"), true),
            (Method::POST, "bot.example.org", Some("https://bot.example.org"), true),
            (Method::POST, "bot.example.org", Some("http://bot.example.org"), false),
            (Method::POST, "localhost:9", Some("http://localhost:3000"), false),
            (Method::POST, "localhost:9", Some("null"), false),
            (Method::POST, "localhost:9", None, false),
        ];
        for (method, host, origin, is_served) in cases {
            let given = [(header::HOST, Some(host)), (header::ORIGIN, origin)];
            let headers =
                given.into_iter().filter_map(|(name, it)| Some((name, HeaderValue::from_static(it?)))).collect();
            assert_eq!(
                reason_to_refuse(&method, &headers, Some(&site)).is_none(),
                is_served,
                "{method} {host} {origin:?}"
            );
        }
    }
}
