mod addresses;
mod fetching;
mod searching;

use std::{io, net::IpAddr, sync::Arc};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::Request,
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};
use futures::{FutureExt, StreamExt, stream};
use pinchbot_fakes::Watched;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

use super::*;

pub fn from<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

/// No name leaves the machine. Those with a public address are only ever routed, never dialled.
fn look_up(name: &str) -> io::Result<Vec<IpAddr>> {
    let addresses: &[&str] = match name {
        "localhost" | "inside.test" | "other.test" => &["127.0.0.1"],
        "public.test" => &["2600::1", "93.184.216.34"],
        "mixed.test" => &["93.184.216.34", "10.0.0.1"],
        _ => return Err(io::ErrorKind::NotFound.into()),
    };
    Ok(addresses.iter().map(|address| address.parse().unwrap()).collect())
}

fn network_with(config: Value, proxy: Option<&str>) -> Network {
    let mut network =
        Network::new(&from(config), proxy.map(|proxy| proxy.parse().unwrap()).as_ref(), Default::default()).unwrap();
    network.look_up = look_up;
    network
}

/// A [`Site`] is allowed as `localhost` and `other.test`, and refused as `inside.test` and `127.0.0.1`.
pub fn network() -> Arc<Network> {
    network_with(json!({"allowHosts": ["localhost", "other.test"]}), None).into()
}

#[derive(Clone)]
pub struct Visit {
    /// The host without its port, the path and the query.
    pub place: String,
    pub headers: HeaderMap,
    pub body: String,
}

pub struct Site {
    pub port: u16,
    pub visits: Watched<Vec<Visit>>,
    _task: AbortOnDropHandle<io::Result<()>>,
}

impl Site {
    /// `answer` is given the path and the port. `/silent` never answers, and `/to?URL` redirects.
    pub async fn start(answer: impl Fn(&str, u16) -> Response + Clone + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let port = listener.local_addr().unwrap().port();
        let visits = Watched::<Vec<Visit>>::default();
        let record = visits.clone();
        let router = Router::new().fallback(move |request: Request| async move {
            let (head, body) = request.into_parts();
            let host = head.headers[header::HOST].to_str().unwrap().split(':').next().unwrap();
            let body = String::from_utf8(to_bytes(body, usize::MAX).await.unwrap().into()).unwrap();
            let visit = Visit { place: format!("{host}{}", head.uri), headers: head.headers.clone(), body };
            record.change(|all| all.push(visit));
            match head.uri.path() {
                "/silent" => std::future::pending().await,
                "/to" => redirect(head.uri.query().unwrap()),
                path => answer(path, port),
            }
        });
        let task = tokio::spawn(axum::serve(listener, router).into_future());
        Self { port, visits, _task: AbortOnDropHandle::new(task) }
    }

    pub fn url(&self, path: &str) -> String {
        self.url_as("localhost", path)
    }

    pub fn url_as(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}{path}", self.port)
    }

    pub fn places(&self) -> Vec<String> {
        self.visits.read(|all| all.iter().map(|visit| visit.place.clone()).collect())
    }
}

pub fn typed(content_type: &'static str, body: impl Into<Body>) -> Response {
    ([(header::CONTENT_TYPE, content_type)], body.into()).into_response()
}

pub fn html(body: impl Into<Body>) -> Response {
    typed("text/html", body)
}

fn redirect(location: &str) -> Response {
    Response::builder().status(302).header(header::LOCATION, location).body(Body::empty()).unwrap()
}

pub fn unfinished(start: String) -> Body {
    Body::from_stream(stream::iter([io::Result::Ok(start)]).chain(stream::pending()))
}

#[test]
fn the_parts_of_a_text_add_up_to_it() {
    let text = format!("{}\n{}\nend", "語".repeat(150), "a line\n".repeat(40));
    for (max_characters, max_bytes) in [(1, 500), (37, 500), (9999, 130), (9999, 9999)] {
        let mut offset = 0;
        let mut read = String::new();
        loop {
            let part = Part { offset, max_characters, max_bytes }.of("head\n", &text).unwrap();
            assert!(part.len() <= max_bytes);
            let part = part.strip_prefix("head\n").unwrap();
            let Some((part, notice)) = part.rsplit_once("\n[") else { break read.push_str(part) };
            assert!(part.chars().count() <= max_characters);
            read.push_str(part);
            offset = notice.trim_end_matches(']').rsplit(' ').next().unwrap().parse().unwrap();
        }
        assert_eq!(read, text);
    }
}

#[test]
fn an_offset_past_the_end_is_refused() {
    let past = Part { offset: 3, max_characters: 9, max_bytes: 999 }.of("", "語語語");
    assert_eq!(past.unwrap_err().to_string(), "the page has only 3 characters");
}
