//! At most one task for each key, alive only while that key has work.
//!
//! The work itself is in the database. A poke only says "look again", and none is lost: a task retires under the same
//! lock that pokes take, and only if none came since it last looked.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use anyhow::{Error, Result};
use tokio::{sync::watch, time::timeout};
use tracing::{Instrument, Span};

use super::{App, catch_panic, retry::Retry};

/// A queue in the database, which one worker works through.
pub trait Work: Clone + Eq + Hash + Send + Sync + 'static {
    /// Names the queue in each line that its worker logs.
    fn span(&self) -> Span;
    fn step(&self, app: &Arc<App>, pokes: Pokes) -> impl Future<Output = Result<Next>> + Send;

    /// Takes the oldest item off the queue, since its step keeps failing.
    fn give_up(&self, app: &Arc<App>, why: &Error) -> impl Future<Output = Result<Next>> + Send;
}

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

/// The running tasks, one for each queue that has work.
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

impl<K: Work> Workers<K> {
    /// Makes the key's worker look again, starting one if there is none.
    pub fn poke(&self, app: &Arc<App>, key: K) {
        let mut workers = self.0.lock();
        if let Some(worker) = workers.get_mut(&key) {
            worker.poke.send_replace(());
            self.0.set_paused(worker, false);
        } else {
            let (poke, pokes) = watch::channel(());
            workers.insert(key.clone(), Worker { poke, is_paused: false });
            self.0.busy.send_modify(|busy| *busy += 1);
            let span = key.span();
            tokio::spawn(self.0.clone().work(app.clone(), key, pokes).instrument(span));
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

impl<K: Work> Shared<K> {
    async fn work(self: Arc<Self>, app: Arc<App>, key: K, mut pokes: watch::Receiver<()>) {
        let mut retry = Retry::default();
        loop {
            pokes.mark_unchanged();
            let next = match catch_panic(key.step(&app, Pokes(pokes.clone()))).await {
                Ok(next) => {
                    retry = Retry::default();
                    next
                }
                // Boxed, so that a worker stays small.
                Err(error) => Box::pin(after_failure(&app, &key, &mut retry, &error)).await,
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

async fn after_failure(app: &Arc<App>, work: &impl Work, retry: &mut Retry, error: &Error) -> Next {
    if let Some(wait) = retry.after(app, "finish a step", error).await {
        return Next::Pause(wait);
    }
    *retry = Retry::default();
    app.wait_out("give up a failing step", || work.give_up(app, error)).await.unwrap_or(Next::Retire)
}

#[cfg(test)]
mod tests {
    use std::{
        io,
        sync::atomic::{AtomicUsize, Ordering::SeqCst},
    };

    use anyhow::bail;
    use pinchbot_base::home::Home;
    use tempfile::TempDir;
    use tokio::time::sleep;

    use super::*;

    #[derive(Clone, PartialEq, Eq, Hash)]
    enum Script {
        WaitsThenPanics,
        AlwaysFails,
        FindsTheDiskFull,
    }

    const STEPS_ON_A_FULL_DISK: usize = 20;
    static STEPS: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];
    static GIVEN_UP: [AtomicUsize; 3] = [const { AtomicUsize::new(0) }; 3];

    impl Script {
        fn count<'a>(&self, counts: &'a [AtomicUsize]) -> &'a AtomicUsize {
            &counts[self.clone() as usize]
        }
    }

    impl Work for Script {
        fn span(&self) -> Span {
            Span::none()
        }

        async fn step(&self, _: &Arc<App>, mut pokes: Pokes) -> Result<Next> {
            match (self, self.count(&STEPS).fetch_add(1, SeqCst)) {
                (Self::WaitsThenPanics, 0) => pokes.next().await,
                (Self::WaitsThenPanics, 1) => panic!("on purpose"),
                (Self::AlwaysFails, _) => bail!("on purpose"),
                (Self::FindsTheDiskFull, ..STEPS_ON_A_FULL_DISK) => bail!(io::Error::from(io::ErrorKind::StorageFull)),
                _ => {}
            }
            Ok(Next::Retire)
        }

        async fn give_up(&self, _: &Arc<App>, _: &Error) -> Result<Next> {
            self.count(&GIVEN_UP).fetch_add(1, SeqCst);
            Ok(Next::Retire)
        }
    }

    async fn app() -> (TempDir, Arc<App>) {
        let folder = tempfile::tempdir().unwrap();
        let app = App::visit(&Home::at(folder.path())).await.unwrap();
        (folder, app)
    }

    /// Returns how many steps it took, and how often it gave up.
    async fn run_to_the_end(script: Script) -> (usize, usize) {
        let (_folder, app) = app().await;
        let workers = Workers::default();
        workers.poke(&app, script.clone());
        while workers.has(&script) {
            workers.poke_if_there(&script);
            sleep(Duration::from_millis(1)).await;
        }
        (script.count(&STEPS).load(SeqCst), script.count(&GIVEN_UP).load(SeqCst))
    }

    #[tokio::test]
    async fn a_poke_during_the_last_step_brings_another_and_a_panic_ends_nothing() {
        let (_folder, app) = app().await;
        let workers = Workers::default();
        workers.poke(&app, Script::WaitsThenPanics);
        tokio::task::yield_now().await;
        for expected in [2, 3, 4] {
            workers.poke(&app, Script::WaitsThenPanics);
            workers.idle().await;
            assert_eq!(Script::WaitsThenPanics.count(&STEPS).load(SeqCst), expected);
        }
    }

    #[tokio::test]
    async fn a_step_that_always_fails_is_given_up() {
        assert_eq!(run_to_the_end(Script::AlwaysFails).await, (5, 1));
    }

    #[tokio::test]
    async fn an_outage_is_waited_out() {
        assert_eq!(run_to_the_end(Script::FindsTheDiskFull).await, (STEPS_ON_A_FULL_DISK + 1, 0));
    }
}
