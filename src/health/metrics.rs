//! The metrics, in Prometheus's text format. A label's value is always a fixed word or an account's name.

use std::{
    fmt::{Display, Write},
    fs,
};

use anyhow::Result;
use chrono::Utc;
use pinchbot_engine::app::App;
use pinchbot_store::{MessageStatus, State};
use tracing::debug;

/// Each status is listed even at zero, so that Prometheus sees its first increase.
const STATUSES: [MessageStatus; 6] = [
    MessageStatus::Answered,
    MessageStatus::HeldBack,
    MessageStatus::Stopped,
    MessageStatus::OverBudget,
    MessageStatus::Failed,
    MessageStatus::SetAside,
];
const STATES: [State; 5] = [State::Connecting, State::Connected, State::Failing, State::Stopped, State::StandingBy];

#[derive(Default)]
struct Page(String);

impl Page {
    fn family<V: Display>(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (String, V)>) {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        _ = writeln!(self.0, "# HELP {name} {help}\n# TYPE {name} {kind}");
        samples.into_iter().for_each(|(labels, value)| _ = writeln!(self.0, "{name}{labels} {value}"));
    }

    fn one(&mut self, name: &str, help: &str, value: impl Display) {
        self.family(name, help, [(String::new(), value)]);
    }
}

/// `app` is `None` while the bot is not ready.
pub(super) async fn text(app: Option<&App>) -> String {
    let mut page = Page::default();
    page.family("pinchbot_info", "The version.", [(format!("{{version={:?}}}", env!("CARGO_PKG_VERSION")), 1)]);
    page.one("pinchbot_ready", "What /readyz says.", u8::from(app.is_some()));
    if let Some(bytes) = resident_bytes() {
        page.one("process_resident_memory_bytes", "Resident memory.", bytes);
    }
    if let Some(app) = app {
        add_node_metrics(app, &mut page);
        add_database_metrics(app, &mut page).await.unwrap_or_else(|error| debug!("cannot read the figures: {error:#}"));
    }
    page.0
}

fn add_node_metrics(app: &App, page: &mut Page) {
    let connections = app.health.connections().borrow().clone();
    let states = connections.values().flat_map(|it| {
        STATES.map(|state| {
            (format!("{{account={:?},state={:?}}}", it.account, state.as_str()), u8::from(it.state == state))
        })
    });
    page.family("pinchbot_connection", "1 for the state that an account's connection is in on this node.", states);
    let counts = app.health.statuses();
    let statuses =
        STATUSES.map(MessageStatus::as_str).map(|it| (format!("{{outcome={it:?}}}"), counts.get(it).unwrap_or(&0)));
    page.family("pinchbot_handled_total", "Messages and errands whose turn ended on this node.", statuses);
}

async fn add_database_metrics(app: &App, page: &mut Page) -> Result<()> {
    let today = app.today();
    let db = app.store.read();
    let work = db.workload().await?;
    let oldest = db.oldest_unsent().await?;
    let spent = db.spent(today, None).await?;
    page.one("pinchbot_inbox_total", "Messages and errands taken in.", work.received);
    page.one("pinchbot_inbox_waiting", "Those whose turn has not ended.", work.waiting);
    page.one("pinchbot_outbox_total", "Parts queued for sending.", work.queued);
    page.one("pinchbot_outbox_waiting", "Those not yet sent.", work.unsent);
    let age = oldest.map_or(0, |at| (Utc::now() - at).num_seconds().max(0));
    page.one("pinchbot_outbox_oldest_seconds", "How long the oldest of them has waited.", age);
    page.one("pinchbot_approvals_waiting", "Pairings and approvals that await an answer.", work.approvals);
    page.one("pinchbot_model_calls_today", "Model calls in the owner's day.", spent.calls);
    let tokens = [("input", spent.input), ("cached", spent.cached), ("output", spent.output)];
    let tokens = tokens.map(|(kind, count)| (format!("{{kind={kind:?}}}"), count));
    page.family("pinchbot_tokens_today", "Tokens in the owner's day. Input includes the cached ones.", tokens);
    Ok(())
}

/// Returns `None` on systems other than Linux.
fn resident_bytes() -> Option<u64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?;
    Some(kibibytes.parse::<u64>().ok()? << 10)
}
