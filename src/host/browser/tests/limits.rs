use serde_json::json;
use tokio::net::UdpSocket;

use super::*;
use crate::web::tests::{typed, unfinished};

const REFUSAL: &str = "is a local or private address; only the owner can allow it, in tools.web.allowHosts";

/// Asks each host for something in each way, and says so when all have ended.
const REQUESTS: &str = "<body><script>
    const ended = (thing, ...events) => new Promise(end => events.forEach(event => thing.addEventListener(event, end)));
    const element = (tag, src) => ended(document.body.appendChild(Object.assign(document.createElement(tag), { src })), 'load', 'error');
    const all = ['other.test', 'inside.test', '127.0.0.1'].map(host => `//${host}:${location.port}`).flatMap(root => [
        element('img', `${root}/image`),
        element('iframe', `${root}/frame`),
        element('img', `/to?http:${root}/redirect`),
        fetch(`${root}/fetch`, { mode: 'no-cors' }),
        ended(new WebSocket(`ws:${root}/socket`), 'close'),
        ended(new Worker(`/worker.js?${root}/worker`), 'message'),
    ]);
    Promise.allSettled(all).then(() => document.title = 'All ended');
    </script><a target=_blank id=link>Popup</a><script>link.href = `//inside.test:${location.port}/popup`</script>";

#[tokio::test]
async fn no_request_of_a_page_reaches_a_local_server() {
    let Some(world) = World::new().await else { return };
    let site = Site::start(|path, _| match path {
        "/" => html(REQUESTS),
        "/worker.js" => typed(
            "text/javascript",
            "fetch(location.search.slice(1), { mode: 'no-cors' }).finally(() => postMessage(0))",
        ),
        _ => html(""),
    })
    .await;
    for host in ["127.0.0.1", "inside.test"] {
        let url = site.url_as(host, "/private");
        for url in [site.url(&format!("/to?{url}")), url] {
            assert_eq!(world.open(url).await, format!("error: {host} {REFUSAL}"));
        }
    }
    world.open(site.url("/")).await;
    world.click(&world.until("All ended").await, "Popup").await;
    world.until(REFUSAL).await;

    let mut places = site.places();
    places.retain(|place| !place.starts_with("localhost/"));
    places.sort();
    places.dedup();
    assert_eq!(
        places,
        ["fetch", "frame", "image", "redirect", "socket", "worker"].map(|way| format!("other.test/{way}"))
    );
}

#[tokio::test]
async fn a_page_sends_no_udp() {
    let Some(world) = World::new().await else { return };
    let socket = UdpSocket::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    let page = format!(
        "<script>
        const call = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{address}' }}] }});
        const gathered = new Promise(end => call.onicecandidate = event => event.candidate || end());
        call.createDataChannel('a');
        call.setLocalDescription();
        Promise.allSettled([gathered, new WebTransport('https://{address}').ready]).then(() => document.title = 'Ended');
        </script>"
    );
    let site = Site::start(move |_, _| html(page.clone())).await;
    world.open(site.url("/")).await;
    world.until("Ended").await;
    assert!(socket.into_std().unwrap().recv(&mut [0; 64]).is_err());
}

#[tokio::test]
async fn a_page_leads_to_no_file_and_starts_no_program() {
    let Some(mut world) = World::new().await else { return };
    let folder = world.folder.path().to_owned();
    fs::write(folder.join("note.txt"), "private note").unwrap();
    for opener in ["xdg-open", "xdg-email"] {
        script(folder.join(opener), &format!("touch '{}/started'", folder.display()));
    }
    let wrapper =
        format!(r#"PATH='{}':$PATH exec '{}' "$@""#, folder.display(), world.browser.launch.program.display());
    world.browser.launch.program = script(folder.join("browser"), &wrapper);

    let note = format!("file://{}/note.txt", folder.display());
    let page = format!(
        "<iframe src={note}></iframe><a href={note}>File</a> <a href=chrome://version>Inner</a>
        <a href=mailto:a@a.test>Mail</a> <a href=shop://a>Program</a>"
    );
    let site = Site::start(move |_, _| html(page.clone())).await;
    for link in ["File", "Inner", "Mail", "Program"] {
        let page = world.click(&world.open(site.url("/")).await, link).await;
        assert!(!page.contains("private note") && !page.contains("--user-data-dir"), "{page}");
    }
    assert!(world.open(site.url(&format!("/to?{note}"))).await.starts_with("error: the page could not be loaded"));
    world.browser.close().await;
    assert!(!folder.join("started").exists());
}

#[tokio::test]
async fn a_page_that_never_ends_costs_one_action() {
    let Some(mut world) = World::new().await else { return };
    let site = Site::start(|path, _| match path {
        "/" => html("Fine <a href=/silent>Wait</a> <button onclick='for (;;);'>Spin</button>"),
        _ => html(unfinished(format!("<p>So far{}", " ".repeat(2000)))),
    })
    .await;
    let page = world.open(site.url("/")).await;
    world.with_session(|session| session.load_timeout = Duration::from_secs(3)).await;
    let waited = world.click(&page, "Wait").await;
    assert!(waited.starts_with("[the page did not finish loading]") && waited.contains("Fine"), "{waited}");
    assert!(world.open(site.url("/silent")).await.contains("did not answer"));
    world.open(site.url("/endless")).await;
    world.until("So far").await;

    world.with_session(|session| session.load_timeout = TEST_TIMEOUT).await;
    let page = world.open(site.url("/")).await;
    let timeouts = world.browser.timeouts;
    world.browser.timeouts.action = Duration::from_secs(1);
    assert_eq!(world.click(&page, "Spin").await, "error: the page is stuck, so the browser was closed");
    world.browser.timeouts = timeouts;
    assert!(world.open(site.url("/")).await.contains("Fine"));
}

#[tokio::test]
async fn it_starts_again_after_a_crash() {
    let Some(world) = World::new().await else { return };
    let site = Site::start(|_, _| html("Fine")).await;
    world.open(site.url("/")).await;
    world.browser.running.lock().await.as_mut().unwrap().0.process.child.kill().await.unwrap();
    assert!(world.open(site.url("/")).await.contains("Fine"));
    let crash = world.browser.running.lock().await.as_mut().unwrap().0.page("Page.crash", json!({})).await.err();
    assert_eq!(crash.unwrap().to_string(), "the page crashed; use open to start again");
    assert!(world.open(site.url("/")).await.contains("Fine"));
}

#[tokio::test]
async fn it_closes_when_idle() {
    let Some(mut world) = World::new().await else { return };
    let site = Site::start(|_, _| html("Fine")).await;
    world.browser.timeouts.idle = Duration::ZERO;
    assert!(world.open(site.url("/")).await.contains("Fine"));
    world.until("no page is open").await;
}

#[tokio::test]
async fn it_leaves_when_the_bot_is_gone() {
    let Some(world) = World::new().await else { return };
    let (mut process, mut pipe) = world.browser.launch.start().await.unwrap();
    pipe.send(None, "Browser.getVersion", json!({})).await.unwrap();
    assert!(pipe.receive().await.is_some());
    // All that it sees of a bot that was killed.
    drop(pipe);
    timeout(TEST_TIMEOUT, process.child.wait()).await.unwrap().unwrap();
}
