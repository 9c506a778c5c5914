use std::future::pending;

use axum::{
    Json, Router,
    body::Body,
    extract::State,
    http::{HeaderMap, Method, StatusCode},
    response::{IntoResponse, Redirect, Response},
    routing::any,
};
use pinchbot_fakes::Watched;
use tokio::{net::TcpListener, task::JoinHandle};

use super::*;

#[derive(Default)]
struct Seen {
    session: u32,
    /// Each request's method, and the name of its tool.
    requests: Vec<String>,
    /// What a resumed stream answers.
    owed: Value,
    has_grown: bool,
}

struct StandIn {
    url: String,
    seen: Watched<Seen>,
    task: JoinHandle<()>,
}

impl StandIn {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let seen = Watched::default();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let router = Router::new().route("/mcp", any(with_sessions)).route("/stateless", any(stateless));
        let router = router.route("/moved", any(async || Redirect::temporary("/mcp?key=hunter2")));
        let router = router.route("/page", any(async || "<html>")).with_state(seen.clone());
        Self { url, seen, task: tokio::spawn(async { axum::serve(listener, router).await.unwrap() }) }
    }

    fn at(&self, path: &str) -> Value {
        json!({"s": {"url": format!("{}{path}", self.url), "headers": {"Authorization": "Bearer right"}}})
    }

    fn count(&self, request: &str) -> usize {
        self.seen.read(|seen| seen.requests.iter().filter(|it| *it == request).count())
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.task.abort();
    }
}

fn events(text: String) -> Response {
    ([("content-type", "text/event-stream")], text).into_response()
}

fn answer(request: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": request["id"], "result": result})
}

fn said(request: &Value, text: &str) -> Value {
    answer(request, json!({"content": [{"type": "text", "text": text}]}))
}

async fn with_sessions(State(seen): State<Watched<Seen>>, verb: Method, headers: HeaderMap, body: String) -> Response {
    let request: Value = serde_json::from_str(&body).unwrap_or_default();
    let header = |name| headers.get(name).map_or("", |value| value.to_str().unwrap());
    let what = [&request["params"]["name"], &request["method"]].into_iter().find_map(Value::as_str);
    let what = what.unwrap_or(if verb == Method::POST { "answer" } else { verb.as_str() });
    if header("authorization") != "Bearer right" {
        return StatusCode::UNAUTHORIZED.into_response();
    } else if what == "initialize" {
        let session = seen.change(|seen| (seen.session += 1, seen.session).1);
        let info = json!({"name": "s", "version": "1"});
        let welcome = json!({"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": info});
        let welcome = answer(&request, welcome);
        return ([("mcp-session-id", session.to_string())], Json(welcome)).into_response();
    } else if header("mcp-session-id") != seen.read(|seen| seen.session).to_string() {
        return StatusCode::NOT_FOUND.into_response();
    } else if header("mcp-protocol-version") != "2025-11-25" || !header("accept").contains("text/event-stream") {
        return StatusCode::BAD_REQUEST.into_response();
    }
    seen.change(|seen| seen.requests.push(what.to_owned()));
    match what {
        "tools/list" => {
            let names = "hello ask pause cut crash huge endless hang refuse".split(' ');
            let names = names.chain(seen.read(|seen| seen.has_grown).then_some("new"));
            Json(answer(&request, json!({"tools": names.map(|name| json!({"name": name})).collect::<Value>()})))
                .into_response()
        }
        "GET" if header("last-event-id") == "e1" => events(format!("data: {}\n\n", seen.read(|it| it.owed.clone()))),
        "GET" => {
            seen.within(TEST_TIMEOUT, |seen| seen.has_grown.then_some(())).await;
            events("data: {\"jsonrpc\":\"2.0\",\"method\":\"notifications/tools/list_changed\"}\n\n".into())
        }
        "hello" => Json(said(&request, "hi")).into_response(),
        "ask" => {
            let ping = json!({"jsonrpc": "2.0", "id": 9, "method": "ping"});
            events(format!("data: {ping}\n\ndata: {}\n\n", said(&request, "asked")))
        }
        "pause" => {
            seen.change(|seen| (seen.owed = said(&request, "resumed"), events("id: e1\nretry: 1\ndata:\n\n".into())).1)
        }
        "cut" => events(": working\n\n".into()),
        "crash" => StatusCode::BAD_GATEWAY.into_response(),
        "huge" => Json(said(&request, &"a".repeat(8 << 20))).into_response(),
        "endless" => {
            let chunks = futures::stream::repeat_with(|| Ok::<_, std::io::Error>("data: a".repeat(10_000)));
            ([("content-type", "text/event-stream")], Body::from_stream(chunks)).into_response()
        }
        "refuse" => {
            Json(json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32602, "message": "no city"}}))
                .into_response()
        }
        "hang" => pending().await,
        _ => StatusCode::ACCEPTED.into_response(),
    }
}

async fn stateless(State(seen): State<Watched<Seen>>, headers: HeaderMap, Json(request): Json<Value>) -> Response {
    let header = |name| headers.get(name).map_or("-", |value| value.to_str().unwrap());
    let version = &request["params"]["_meta"]["io.modelcontextprotocol/protocolVersion"];
    if version != "2026-07-28" || version != header("mcp-protocol-version") || request["method"] != header("mcp-method")
    {
        return StatusCode::BAD_REQUEST.into_response();
    }
    let mut result = match header("mcp-method") {
        "server/discover" => json!({"supportedVersions": [version], "capabilities": {"tools": {"listChanged": true}}}),
        "tools/list" => {
            let schema = json!({"type": "object", "properties": {"city": {"type": "string", "x-mcp-header": "City"}}});
            let name = if seen.read(|seen| seen.has_grown) { "new" } else { "weather" };
            json!({"tools": [{"name": name, "inputSchema": schema}]})
        }
        "subscriptions/listen" => {
            seen.within(TEST_TIMEOUT, |seen| seen.has_grown.then_some(())).await;
            let meta = json!({"io.modelcontextprotocol/subscriptionId": request["id"]});
            let params = json!({"_meta": meta, "notifications": {"toolsListChanged": true}});
            let event = |method| format!("data: {}\n\n", json!({"jsonrpc": "2.0", "method": method, "params": params}));
            return events(
                event("notifications/subscriptions/acknowledged") + &event("notifications/tools/list_changed"),
            );
        }
        _ => {
            return Json(said(&request, &format!("{} {}", header("mcp-name"), header("mcp-param-city"))))
                .into_response();
        }
    };
    result["resultType"] = "complete".into();
    result["ttlMs"] = 0.into();
    result["cacheScope"] = "private".into();
    Json(answer(&request, result)).into_response()
}

#[tokio::test]
async fn each_call_is_sent_once_however_it_ends() {
    let site = Site::new();
    let server = StandIn::start().await;
    let mcp = site.client(server.at("/mcp"));
    let cases = [
        ("hello", "hi"),
        ("ask", "asked"),
        ("pause", "resumed"),
        ("refuse", "error: MCP server s: no city"),
        ("cut", "was not repeated: it sent no answer"),
        ("crash", "was not repeated: it answered 502 Bad Gateway"),
        ("huge", "over 8 MB"),
    ];
    for (tool, expected) in cases {
        assert_has(&told(&mcp, &format!("s__{tool}"), Value::Null).await, &[expected]);
        assert_eq!(server.count(tool), 1, "{tool}");
    }
    until("the answer to the ping", async || server.count("answer") == 1).await;
    assert_eq!((server.count("notifications/initialized"), mcp.failures()), (1, vec![]));
}

#[tokio::test]
async fn an_event_without_end_costs_only_its_session() {
    let site = Site::new();
    let server = StandIn::start().await;
    let mcp = site.client(server.at("/mcp"));
    assert_has(&told(&mcp, "s__endless", Value::Null).await, &["was not repeated", "over 8 MB"]);
    assert_eq!((told(&mcp, "s__hello", Value::Null).await, server.count("endless")), ("hi".into(), 1));
}

#[tokio::test]
async fn an_expired_session_is_renewed() {
    let site = Site::new();
    let server = StandIn::start().await;
    let mcp = site.client(server.at("/mcp"));
    for calls in 1..=3 {
        assert_eq!((told(&mcp, "s__hello", Value::Null).await, server.count("hello")), ("hi".into(), calls));
        server.seen.change(|seen| seen.session += 1);
    }
    assert_eq!(join_all([0; 3].map(|_| told(&mcp, "s__hello", Value::Null))).await, ["hi"; 3]);
    assert_eq!((server.count("hello"), server.count("notifications/initialized")), (6, 4));
}

#[tokio::test]
async fn the_session_is_ended_with_the_client() {
    let site = Site::new();
    let server = StandIn::start().await;
    let mcp = site.client(server.at("/mcp"));
    told(&mcp, "s__hello", Value::Null).await;
    drop(mcp);
    until("the end of the session", async || server.count("DELETE") == 1).await;
}

#[tokio::test]
async fn a_dropped_call_is_cancelled() {
    let site = Site::new();
    let server = StandIn::start().await;
    let mcp = site.client(server.at("/mcp"));
    tokio::select! {
        answer = told(&mcp, "s__hang", Value::Null) => panic!("{answer}"),
        () = until("the call", async || server.count("hang") == 1) => {}
    }
    until("the cancellation", async || server.count("notifications/cancelled") == 1).await;
}

#[tokio::test]
async fn a_changed_list_is_fetched_again() {
    for path in ["/mcp", "/stateless"] {
        let site = Site::new();
        let server = StandIn::start().await;
        let mcp = site.client(server.at(path));
        assert!(!mcp.tools().await.is_empty());
        server.seen.change(|seen| seen.has_grown = true);
        until("the new tool", async || names(&mcp).await.contains(&"s__new".into())).await;
    }
}

#[tokio::test]
async fn a_server_with_no_handshake_is_spoken_to_in_its_own_way() {
    let site = Site::new();
    let server = StandIn::start().await;
    let mcp = site.client(server.at("/stateless"));
    let cases = [(json!({"city": "Oslo"}), "Oslo"), (json!({"city": "a\nb"}), "=?base64?YQpi?="), (json!({}), "-")];
    for (arguments, header) in cases {
        assert_eq!(told(&mcp, "s__weather", arguments).await, format!("weather {header}"));
    }
}

#[tokio::test]
async fn a_wrong_address_or_key_is_explained_without_the_url() {
    let server = StandIn::start().await;
    // Ours, and not listening.
    let closed = tokio::net::TcpSocket::new_v4().unwrap();
    closed.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let cases = [
        (json!({"s": {"url": format!("{}/mcp?key=hunter2", server.url)}}), "401 Unauthorized; check its headers"),
        (server.at("/moved"), "it redirects to /mcp;"),
        (server.at("/page"), "not JSON-RPC; check its url"),
        (server.at("/absent"), "404 Not Found"),
        (json!({"s": {"url": format!("http://{}/?key=hunter2", closed.local_addr().unwrap())}}), "cannot be reached"),
    ];
    for (servers, expected) in cases {
        let site = Site::new();
        let mcp = site.client(servers);
        assert!(mcp.tools().await.is_empty());
        let failure = mcp.failures().concat();
        assert!(failure.contains(expected) && !failure.contains("hunter2"), "{failure}");
    }
}
