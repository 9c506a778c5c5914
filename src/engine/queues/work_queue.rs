//! Keeps at most one worker for each key, and only while that key has work.
//!
//! The work itself is in the database. A poke only says "look again". None is lost, because a worker retires under the
//! same lock that pokes take, and only if none came since it last looked.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use tokio::{
    sync::{self, mpsc, watch},
    time::timeout,
};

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

struct Slot {
    poke: watch::Sender<()>,
    is_paused: bool,
}

/// The keys that have a worker, such as sessions with a waiting message.
pub struct WorkQueue<K> {
    slots: Mutex<HashMap<K, Slot>>,
    /// How many workers are not paused.
    busy: watch::Sender<usize>,
    start: mpsc::UnboundedSender<(K, Pokes)>,
    unstarted: sync::Mutex<mpsc::UnboundedReceiver<(K, Pokes)>>,
}

impl<K> Default for WorkQueue<K> {
    fn default() -> Self {
        let (start, unstarted) = mpsc::unbounded_channel();
        Self { slots: Mutex::default(), busy: watch::Sender::new(0), start, unstarted: unstarted.into() }
    }
}

impl<K: Clone + Eq + Hash> WorkQueue<K> {
    /// Makes the key's worker look again, and asks for one if there is none.
    pub fn poke(&self, key: K) {
        let mut slots = self.slots();
        if let Some(slot) = slots.get_mut(&key) {
            slot.poke.send_replace(());
            self.set_paused(slot, false);
            return;
        }
        let (poke, pokes) = watch::channel(());
        slots.insert(key.clone(), Slot { poke, is_paused: false });
        self.busy.send_modify(|busy| *busy += 1);
        _ = self.start.send((key, Pokes(pokes)));
    }

    pub fn poke_if_there(&self, key: &K) {
        if let Some(slot) = self.slots().get(key) {
            slot.poke.send_replace(());
        }
    }

    pub fn has(&self, key: &K) -> bool {
        self.slots().contains_key(key)
    }

    pub fn is_idle(&self) -> bool {
        *self.busy.borrow() == 0
    }

    pub async fn idle(&self) {
        _ = self.busy.subscribe().wait_for(|busy| *busy == 0).await;
    }

    /// Waits for a key that needs a worker.
    pub async fn next_unstarted(&self) -> Option<(K, Pokes)> {
        let (key, mut pokes) = self.unstarted.lock().await.recv().await?;
        // The first step sees whatever the pokes so far were about.
        pokes.0.mark_unchanged();
        Some((key, pokes))
    }

    /// Waits until the key's worker is to take another step. `false` if it has retired.
    pub async fn wait_for_next_step(&self, key: &K, pokes: &mut Pokes, next: Next) -> bool {
        let pause = {
            let mut slots = self.slots();
            let Some(slot) = slots.get_mut(key) else { return false };
            if matches!(next, Next::Again) || pokes.0.has_changed().unwrap_or_default() {
                pokes.0.mark_unchanged();
                return true;
            }
            self.set_paused(slot, true);
            let Next::Pause(pause) = next else {
                slots.remove(key);
                return false;
            };
            pause
        };
        _ = timeout(pause, pokes.next()).await;
        if let Some(slot) = self.slots().get_mut(key) {
            self.set_paused(slot, false);
        }
        pokes.0.mark_unchanged();
        true
    }

    fn slots(&self) -> MutexGuard<'_, HashMap<K, Slot>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn set_paused(&self, slot: &mut Slot, is_paused: bool) {
        if std::mem::replace(&mut slot.is_paused, is_paused) != is_paused {
            self.busy.send_modify(|busy| *busy = if is_paused { *busy - 1 } else { *busy + 1 });
        }
    }
}
