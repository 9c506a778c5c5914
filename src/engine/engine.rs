//! Starts the stages that work on their own, and stops them in good order.

use std::{sync::Arc, time::Duration};

use tokio::time::timeout;

use crate::{app::App, delivery::Delivery, housekeeping, schedule, startup::Role, turn::Turns, watches, worker};

const TURN_END_TIMEOUT: Duration = Duration::from_secs(5);
const DELIVERY_TIMEOUT: Duration = Duration::from_secs(2);

/// The running stages of a process that answers messages. They end with the runtime.
pub struct Engine {
    app: Arc<App>,
    turns: Arc<Turns>,
    delivery: Arc<Delivery>,
}

impl Engine {
    pub fn start(app: &Arc<App>, role: Role) -> Self {
        let turns = Arc::new(Turns::new(app.clone()));
        let delivery = Arc::new(Delivery::new(app.clone()));
        tokio::spawn(worker::serve(turns.clone()));
        tokio::spawn(worker::serve(delivery.clone()));
        tokio::spawn(housekeeping::run_housekeeping(app.clone()));
        tokio::spawn(schedule::run_scheduler(app.clone(), role));
        tokio::spawn(watches::run_watches(app.clone()));
        let saver = app.clone();
        tokio::spawn(async move { saver.health.models.keep_saved(&saver.store).await });
        Self { app: app.clone(), turns, delivery }
    }

    /// Gives the turns under way a moment to end, and their answers one to go out. Any other turn is left as it
    /// stands, and goes on from its last step at the next start or on another node.
    pub async fn wind_down(&self) {
        let turns = self.turns.clone();
        // In a task of its own, so that it goes on keeping new turns from starting after the timeout.
        _ = timeout(TURN_END_TIMEOUT, tokio::spawn(async move { turns.close().await })).await;
        _ = timeout(DELIVERY_TIMEOUT, self.app.queues.destinations.idle()).await;
        _ = timeout(DELIVERY_TIMEOUT, self.app.store.forget_attempts()).await;
    }

    /// Lets the sends under way finish, and begins no other.
    pub async fn stop_sending(&self) {
        self.delivery.close().await;
    }
}
