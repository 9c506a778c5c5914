//! How each model's last request went. Failures are saved in the background, so that no turn waits for that.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use chrono::{DateTime, SubsecRound, Utc};
use pinchbot_base::secrets;
use pinchbot_model::Failure;
use pinchbot_store::{Db, ModelOutage, OutageCause, Store};
use tokio::{sync::watch, time::sleep};
use tracing::debug;

/// Requests within this time are saved together.
const SAVE_INTERVAL: Duration = Duration::from_millis(500);

/// What this process has seen of each model.
#[derive(Default)]
pub struct ModelHealth(watch::Sender<LastRequests>);

/// By the model's reference.
type LastRequests = BTreeMap<String, LastRequest>;

#[derive(Clone, PartialEq)]
enum LastRequest {
    Answered(DateTime<Utc>),
    Failed(ModelOutage),
}

impl LastRequest {
    /// Whether this request changes what the database says of its model.
    fn is_news(&self, saved: Option<&ModelOutage>) -> bool {
        match self {
            Self::Answered(at) => saved.is_some_and(|saved| saved.failed_at <= *at),
            Self::Failed(outage) => saved.is_none_or(|saved| saved.failed_at < outage.failed_at),
        }
    }
}

/// The database keeps milliseconds, and a saved time must equal the one in memory.
fn now() -> DateTime<Utc> {
    Utc::now().trunc_subsecs(3)
}

impl ModelHealth {
    pub fn note_answer(&self, model: &str) {
        self.note(model, LastRequest::Answered(now()));
    }

    pub fn note_failure(&self, failure: &Failure) {
        let Some(cause) = OutageCause::of(failure.class) else { return };
        let detail = secrets::scrub(&failure.detail).into_owned();
        let outage = ModelOutage { model: failure.model.clone(), cause, detail, failed_at: now() };
        self.note(&failure.model, LastRequest::Failed(outage));
    }

    fn note(&self, model: &str, request: LastRequest) {
        self.0.send_modify(|all| _ = all.insert(model.to_owned(), request));
    }

    /// When the model answered this process, if that was its last request.
    pub fn answered_at(&self, model: &str) -> Option<DateTime<Utc>> {
        if let Some(LastRequest::Answered(at)) = self.0.borrow().get(model) { Some(*at) } else { None }
    }

    /// The models whose last request failed, on any node.
    pub async fn outages(&self, db: &Db) -> Result<Vec<ModelOutage>> {
        let seen = self.0.borrow().clone();
        let mut outages = db.model_outages().await?;
        for (model, request) in unsaved(&seen, &outages) {
            outages.retain(|outage| outage.model != *model);
            if let LastRequest::Failed(outage) = request {
                outages.push(outage.clone());
            }
        }
        Ok(outages)
    }

    /// Runs for as long as the process answers messages. What cannot be saved is tried again after the next request.
    pub async fn keep_saved(&self, store: &Store) {
        let mut changes = self.0.subscribe();
        while changes.changed().await.is_ok() {
            sleep(SAVE_INTERVAL).await;
            changes.mark_unchanged();
            self.save(store).await.unwrap_or_else(|error| debug!("cannot write down how the models stand: {error:#}"));
        }
    }

    async fn save(&self, store: &Store) -> Result<()> {
        let seen = self.0.borrow().clone();
        let saved = store.read().model_outages().await?;
        for (model, request) in unsaved(&seen, &saved) {
            let mut tx = store.begin().await?;
            match request {
                LastRequest::Answered(at) => tx.end_outage(model, *at).await?,
                LastRequest::Failed(outage) => tx.save_outage(outage).await?,
            }
            tx.commit().await?;
        }
        // Saved failures are dropped from memory, so that they do not come back after another node has ended them.
        self.0.send_if_modified(|all| {
            all.retain(|model, request| {
                matches!(request, LastRequest::Answered(_)) || seen.get(model) != Some(request)
            });
            false
        });
        Ok(())
    }
}

fn unsaved<'a>(seen: &'a LastRequests, saved: &[ModelOutage]) -> Vec<(&'a String, &'a LastRequest)> {
    seen.iter().filter(|(model, request)| request.is_news(saved.iter().find(|it| it.model == **model))).collect()
}
