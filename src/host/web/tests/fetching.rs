use std::{io::Write, time::Duration};

use axum::http::StatusCode;
use flate2::{Compression, write::GzEncoder};

use super::*;
use crate::web::fetch::Fetcher;

fn fetcher(config: Value) -> Fetcher {
    Fetcher::new(&from(json!({"fetch": config})), network()).unwrap()
}

async fn fetch(fetcher: &Fetcher, arguments: Value) -> String {
    fetcher.run(&from(arguments), 32_000).boxed().await.unwrap_or_else(|why| format!("error: {why:#}"))
}

fn packed(text: &str) -> Response {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    ([(header::CONTENT_ENCODING, "gzip")], typed("text/plain", encoder.finish().unwrap())).into_response()
}

#[tokio::test]
async fn a_page_comes_as_markdown_or_text_and_can_be_read_on() {
    let site = Site::start(|_, _| html("<h1>Tides</h1><p>High at <a href=noon>noon</a>.")).await;
    let url = site.url("/sea/");
    let fetcher = fetcher(json!({}));
    assert_eq!(fetch(&fetcher, json!({"url": url})).await, format!("# Tides\n\nHigh at [noon]({url}noon)."));
    let cases = [
        (json!({"url": url, "extractMode": "text"}), "Tides\n\nHigh at noon."),
        (
            json!({"url": url, "extractMode": "text", "maxChars": 7}),
            "Tides\n\n\n[13 more characters; read on with offset 7]",
        ),
        (json!({"url": url, "extractMode": "text", "offset": 7, "maxChars": 0}), "High at noon."),
    ];
    for (arguments, expected) in cases {
        assert_eq!(fetch(&fetcher, arguments).await, expected);
    }
}

#[tokio::test]
async fn each_kind_of_answer_gives_its_text_or_a_reason() {
    let site = Site::start(|path, _| match path {
        "/json" => typed("application/json", r#"{"a": "<b>"}"#),
        "/charset" => typed("text/plain; Charset=GBK", &b"\xD6\xD0\xCE\xC4"[..]),
        "/gzip" => packed("unpacked"),
        "/bad-gzip" => ([(header::CONTENT_ENCODING, "gzip")], "plain all along").into_response(),
        "/bomb" => packed(&"a".repeat(100_000)),
        "/long" => html("a".repeat(5001)),
        "/endless" => html(unfinished("a".repeat(5001))),
        "/binary" => typed("font/woff2", &b"wOF2\0\0"[..]),
        "/pdf" => typed("application/pdf", "%PDF-1.4 cut short"),
        "/app" => html("<title>App</title><div id=root></div><script>start()</script>"),
        "/loop" => redirect("/loop"),
        _ => StatusCode::NOT_FOUND.into_response(),
    })
    .await;
    let too_large = "error: the page is larger than 5000 bytes (tools.web.fetch.maxResponseBytes)";
    let cases = [
        ("/json", r#"{"a": "<b>"}"#),
        ("/charset", "中文"),
        ("/gzip", "unpacked"),
        ("/to?/gzip", &format!("[redirected to {}]\nunpacked", site.url("/gzip"))),
        ("/bad-gzip", "error: the page could not be unpacked: invalid gzip header"),
        ("/bomb", too_large),
        ("/long", too_large),
        ("/endless", too_large),
        ("/binary", "error: it is not a page, a text or a document (font/woff2)"),
        ("/pdf", "error: the page was not read: it is damaged"),
        ("/app", "error: the page has no text; it may need a browser to run its scripts"),
        ("/loop", "error: the page redirects more than 5 times"),
        ("/to?file:///notes", "error: the page redirects elsewhere, and only http and https URLs can be opened"),
        ("/to?http://absent.test", "error: the host absent.test was not found"),
        ("/missing", "error: the server answered 404 Not Found"),
    ];
    let fetcher = fetcher(json!({"maxResponseBytes": 5000}));
    for (path, expected) in cases {
        let outcome = fetch(&fetcher, json!({"url": site.url(path)})).await;
        assert!(outcome.starts_with(expected), "{path}: {outcome}");
    }
}

#[tokio::test]
async fn a_local_server_is_not_reached_directly_or_by_a_redirect() {
    let site = Site::start(|_, _| html("private")).await;
    for host in ["127.0.0.1", "inside.test", "[::ffff:127.0.0.1]"] {
        let url = site.url_as(host, "/private");
        for url in [site.url(&format!("/to?{url}")), url] {
            let outcome = fetch(&fetcher(json!({})), json!({"url": url})).await;
            assert!(outcome.ends_with("only the owner can allow it, in tools.web.allowHosts"), "{url}: {outcome}");
        }
    }
    assert!(site.places().iter().all(|place| place.starts_with("localhost/to?")));
}

#[tokio::test]
async fn a_server_that_stalls_is_given_up_on() {
    let site = Site::start(|_, _| html(unfinished("a".into()))).await;
    let mut fetcher = fetcher(json!({}));
    fetcher.time = Duration::from_millis(200);
    for path in ["/silent", "/slow"] {
        assert!(fetch(&fetcher, json!({"url": site.url(path)})).await.contains("did not arrive within"));
    }
}
