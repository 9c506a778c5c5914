//! At most one task for each key, alive only while that key has work.
//!
//! The work itself is in the database. A poke only says "look again", and none is lost: a task retires under the same
//! lock that pokes take, and only if none came since it last looked.

use std::{
    collections::HashMap,
    hash::Hash,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::{Result, anyhow};
use futures::FutureExt;
use pinchbot_common::Backoff;
use tokio::{sync::watch, time::timeout};
use tracing::error;

/// What a worker does after one step.
pub enum Next {
    Again,
    /// Until it is poked or the time is up.
    Pause(Duration),
    Retire,
}

/// Lets a step that takes long hear of pokes meanwhile.
#[derive(Clone)]
pub struct Pokes(watch::Receiver<()>);

impl Pokes {
    pub async fn next(&mut self) {
        _ = self.0.changed().await;
    }
}

struct Worker {
    poke: watch::Sender<()>,
    is_paused: bool,
}

pub struct Workers<K>(Arc<Shared<K>>);

struct Shared<K> {
    workers: Mutex<HashMap<K, Worker>>,
    /// How many are not paused.
    busy: watch::Sender<usize>,
}

impl<K> Default for Workers<K> {
    fn default() -> Self {
        Self(Arc::new(Shared { workers: Mutex::default(), busy: watch::Sender::new(0) }))
    }
}

impl<K: Clone + Eq + Hash + Send + Sync + 'static> Workers<K> {
    /// Makes the key's worker look again, starting one that repeats `step` if there is none.
    pub fn poke<F>(&self, key: K, step: impl FnMut(Pokes) -> F + Send + 'static)
    where
        F: Future<Output = Result<Next>> + Send + 'static,
    {
        let mut workers = self.0.lock();
        if let Some(worker) = workers.get_mut(&key) {
            worker.poke.send_replace(());
            self.0.set_paused(worker, false);
        } else {
            let (poke, pokes) = watch::channel(());
            workers.insert(key.clone(), Worker { poke, is_paused: false });
            self.0.busy.send_modify(|busy| *busy += 1);
            tokio::spawn(self.0.clone().work(key, pokes, step));
        }
    }

    pub fn poke_if_there(&self, key: &K) {
        if let Some(worker) = self.0.lock().get(key) {
            worker.poke.send_replace(());
        }
    }

    pub fn has(&self, key: &K) -> bool {
        self.0.lock().contains_key(key)
    }

    pub fn is_idle(&self) -> bool {
        *self.0.busy.borrow() == 0
    }

    pub async fn idle(&self) {
        _ = self.0.busy.subscribe().wait_for(|busy| *busy == 0).await;
    }
}

impl<K: Eq + Hash> Shared<K> {
    async fn work<F>(self: Arc<Self>, key: K, mut pokes: watch::Receiver<()>, mut step: impl FnMut(Pokes) -> F)
    where
        F: Future<Output = Result<Next>>,
    {
        let mut backoff = Backoff::new(Duration::from_millis(250), Duration::from_secs(30));
        loop {
            pokes.mark_unchanged();
            let outcome = AssertUnwindSafe(step(Pokes(pokes.clone()))).catch_unwind().await;
            let next = match outcome.unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
                Ok(next) => {
                    backoff.reset();
                    next
                }
                Err(error) => {
                    error!("a step failed and will be tried again: {error:#}");
                    Next::Pause(backoff.fail())
                }
            };
            let pause = {
                let mut workers = self.lock();
                let Some(worker) = workers.get_mut(&key) else { return };
                if matches!(next, Next::Again) || pokes.has_changed().unwrap_or_default() {
                    continue;
                }
                self.set_paused(worker, true);
                let Next::Pause(pause) = next else {
                    workers.remove(&key);
                    return;
                };
                pause
            };
            _ = timeout(pause, pokes.changed()).await;
            if let Some(worker) = self.lock().get_mut(&key) {
                self.set_paused(worker, false);
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, Worker>> {
        self.workers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set_paused(&self, worker: &mut Worker, is_paused: bool) {
        if std::mem::replace(&mut worker.is_paused, is_paused) != is_paused {
            self.busy.send_modify(|busy| *busy = if is_paused { *busy - 1 } else { *busy + 1 });
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[tokio::test]
    async fn a_poke_during_the_last_step_brings_another_and_a_panic_ends_nothing() {
        let (workers, steps) = (Workers::default(), Arc::new(AtomicUsize::new(0)));
        let poke = || {
            let steps = steps.clone();
            workers.poke("key", move |mut pokes: Pokes| {
                let step = steps.fetch_add(1, SeqCst);
                async move {
                    match step {
                        0 => pokes.next().await,
                        1 => panic!("on purpose"),
                        _ => {}
                    }
                    Ok(Next::Retire)
                }
            });
        };
        poke();
        tokio::task::yield_now().await;
        for expected in [2, 3, 4] {
            poke();
            workers.idle().await;
            assert_eq!(steps.load(SeqCst), expected);
        }
    }
}
