use std::os::unix::fs::PermissionsExt;

use futures::FutureExt;
use pinchbot_base::secrets::scrub;
use pinchbot_fakes::mcp::{CLIENT_SECRET, Hosted};

use super::*;

const HELLO: &str = "Hello from the cloud.";
const FILE: &str = "mcp/s.sign-in.json";

async fn signed_in() -> (Site, Hosted, Mcp) {
    let site = Site::new();
    let server = Hosted::start().await;
    let mcp = site.client(json!({"s": server.settings()}));
    log_in(&mcp, "s").await;
    assert_eq!(hello(&mcp).await, HELLO);
    (site, server, mcp)
}

async fn hello(mcp: &Mcp) -> String {
    told(mcp, "s__hello", Value::Null).await
}

fn reported(mcp: &Mcp) -> Option<SignInNeeded> {
    mcp.next_sign_in_needed().now_or_never().flatten()
}

#[tokio::test]
async fn a_server_is_left_out_until_the_sign_in_and_offered_right_after_it() {
    let site = Site::new();
    let server = Hosted::start().await;
    let [bot, command] = [0; 2].map(|_| site.client(json!({"s": server.settings()})));
    assert!(bot.tools().await.is_empty());
    assert_has(&bot.failures().concat(), &["it needs a sign-in", "`pinchbot mcp login s`"]);
    assert_eq!(reported(&bot), Some(SignInNeeded { server: "s".into(), lapsed: None }));

    log_in(&command, "s").await;
    assert_eq!(command.save_list("s").await.unwrap(), 3);
    assert_eq!((bot.tools().await.len(), bot.failures()), (3, vec![]));
    assert_eq!(hello(&bot).await, HELLO);
}

#[tokio::test]
async fn a_sign_in_is_private_and_masked_also_once_it_is_renewed() {
    let (site, server, mcp) = signed_in().await;
    server.revoke_access_token();
    assert_eq!(hello(&mcp).await, HELLO);
    assert_eq!(site.file(FILE).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let tokens = server.state.read(|it| [it.access_token.clone().unwrap(), it.refresh_token.clone().unwrap()]);
    assert_eq!(scrub(&format!("{} {CLIENT_SECRET}", tokens.join(" "))), "[secret] [secret] [secret]");
}

#[tokio::test]
async fn a_token_that_was_replaced_long_ago_is_no_longer_searched_for() {
    let (_site, server, mcp) = signed_in().await;
    let first = server.state.read(|it| it.access_token.clone().unwrap());
    for renewals in 0..20 {
        assert!(renewals > 5 || scrub(&first) == "[secret]");
        server.revoke_access_token();
        assert_eq!(hello(&mcp).await, HELLO);
    }
    assert_eq!((scrub(&first), scrub(CLIENT_SECRET)), (first.as_str().into(), "[secret]".into()));
}

#[tokio::test]
async fn a_token_that_is_due_is_renewed_before_it_is_sent() {
    let (site, server, mcp) = signed_in().await;
    let mut saved: Value = serde_json::from_str(&site.lines(FILE).concat()).unwrap();
    saved["credentials"]["token_received_at"] = (chrono::Utc::now().timestamp() - 3590).into();
    fs::write(site.file(FILE), saved.to_string()).unwrap();
    assert_eq!([hello(&mcp).await, hello(&mcp).await], [HELLO; 2]);
    assert_eq!(server.state.read(|it| (it.renewals, it.refused_requests)), (1, 0));
}

#[tokio::test]
async fn calls_and_nodes_that_are_refused_together_share_one_renewal() {
    let (site, server, mcp) = signed_in().await;
    let other_node = site.client(json!({"s": server.settings()}));
    server.revoke_access_token();
    assert_eq!(join_all([&mcp, &other_node, &mcp, &other_node].map(hello)).await, [HELLO; 4]);
    assert_eq!(server.state.read(|it| (it.renewals, it.calls)), (1, 5));
}

#[tokio::test]
async fn a_call_that_is_dropped_in_a_renewal_loses_no_sign_in() {
    let (_site, server, mcp) = signed_in().await;
    server.revoke_access_token();
    server.state.change(|it| it.holds_renewals = true);
    tokio::select! {
        answer = hello(&mcp) => panic!("{answer}"),
        () = server.state.until("the renewal", |it| (it.renewals == 1).then_some(())) => {}
    }
    server.state.change(|it| it.holds_renewals = false);
    assert_eq!(hello(&mcp).await, HELLO);
}

#[tokio::test]
async fn a_revoked_sign_in_is_reported_and_the_next_one_works_at_once() {
    let (_site, server, mcp) = signed_in().await;
    server.revoke_sign_in();
    for _ in 0..3 {
        assert_has(&hello(&mcp).await, &["its sign-in has lapsed", "`pinchbot mcp login s`"]);
    }
    assert!(reported(&mcp).unwrap().lapsed.is_some());
    assert_eq!(mcp.probe().await, [("s", Probe::SignedOut)]);
    log_in(&mcp, "s").await;
    assert_eq!(hello(&mcp).await, HELLO);
}

#[tokio::test]
async fn an_outage_of_the_authorization_server_is_no_lapse() {
    let (site, server, mcp) = signed_in().await;
    server.revoke_access_token();
    server.state.change(|it| it.is_down = true);
    assert_has(&hello(&mcp).await, &["its sign-in could not be renewed"]);
    assert_eq!(reported(&mcp), None);
    server.state.change(|it| it.is_down = false);
    assert_eq!(hello(&site.client(json!({"s": server.settings()}))).await, HELLO);
}

#[tokio::test]
async fn a_token_is_not_sent_to_a_changed_url() {
    let (site, _server, _mcp) = signed_in().await;
    let other = Hosted::start().await;
    assert_eq!(site.client(json!({"s": other.settings()})).probe().await, [("s", Probe::SignedOut)]);
    assert_eq!(other.state.read(|it| it.refused_requests), 0);
}

#[tokio::test]
async fn a_deleted_or_damaged_sign_in_asks_for_a_new_one() {
    let (site, _server, mcp) = signed_in().await;
    assert_eq!([mcp.logout("s").await.unwrap(), mcp.logout("s").await.unwrap()], [true, false]);
    assert_has(&hello(&mcp).await, &["it needs a sign-in"]);
    fs::write(site.file(FILE), "{\"id").unwrap();
    assert_eq!(mcp.probe().await, [("s", Probe::SignedOut)]);
}

#[tokio::test]
async fn the_owners_own_client_and_scope_are_used_and_the_token_replaces_a_header() {
    let site = Site::new();
    let server = Hosted::start().await;
    let mut settings = server.settings();
    settings["oauth"] = json!({"clientId": 7314, "clientSecret": CLIENT_SECRET, "scope": "read write"});
    settings["headers"] = json!({"Authorization": "Bearer old"});
    let mcp = site.client(json!({"s": settings}));
    log_in(&mcp, "s").await;
    server.revoke_access_token();
    assert_eq!(hello(&mcp).await, HELLO);
    let seen = server.state.read(|it| (it.registrations, it.asked["client_id"].clone(), it.asked["scope"].clone()));
    assert_eq!(seen, (0, "7314".into(), "read write".into()));
}

#[tokio::test]
async fn a_refused_sign_in_says_why_and_keeps_the_one_before() {
    let (_site, _server, mcp) = signed_in().await;
    let login = mcp.begin_login("s", &REDIRECT.parse().unwrap()).await.unwrap();
    let state = login.address.query_pairs().find(|(name, _)| name == "state").unwrap().1;
    let refusal = format!("{REDIRECT}?error=access_denied&state={state}").parse().unwrap();
    assert!(login.is_answered_by(&refusal));
    assert!(!login.is_answered_by(&format!("{REDIRECT}?code=1&state=another").parse().unwrap()));
    assert_eq!(login.finish(&refusal).await.unwrap_err().to_string(), "the sign-in was refused: access_denied");
    assert_eq!(hello(&mcp).await, HELLO);
}
