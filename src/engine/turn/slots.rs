//! Limits how many model calls run at once.

use pinchbot_base::scope::Scope;
use pinchbot_model::Chain;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    config::Settings,
    context::{TurnContext, TurnKind},
};

/// The free places at the models. All hosted ones share a limit, and so do all local ones.
pub(super) struct ModelSlots {
    hosted: Semaphore,
    local: Semaphore,
}

impl ModelSlots {
    pub fn new(settings: &Settings) -> Self {
        Self { hosted: semaphore(settings, false), local: semaphore(settings, true) }
    }

    /// The owner's own chat needs no slot at a hosted model, so no flood can keep it waiting.
    pub async fn acquire(&self, context: &TurnContext, models: &Chain) -> Option<SemaphorePermit<'_>> {
        if models.primary().is_local() {
            return self.local.acquire().await.ok();
        }
        if context.scope == Scope::Private && context.kind == TurnKind::Chat {
            return None;
        }
        self.hosted.acquire().await.ok()
    }
}

/// With as many permits as `maxConcurrent` gives such a model.
pub(super) fn semaphore(settings: &Settings, is_local: bool) -> Semaphore {
    Semaphore::new(settings.agents.defaults.max_concurrent(is_local).min(Semaphore::MAX_PERMITS))
}
