//! Runs a task for each key of a work queue. A step that keeps failing is given up, so one fault holds up nothing else.

use std::{hash::Hash, sync::Arc};

use anyhow::{Error, Result};
use tracing::{Instrument, Span};

use crate::{
    app::{App, Retry, catch_panic},
    queues::{Next, Pokes, WorkQueue},
};

/// Works through queues in the database, of which each has a key.
pub trait Worker: Send + Sync + 'static {
    type Key: Clone + Eq + Hash + Send + Sync;

    fn app(&self) -> &App;

    fn queue(&self) -> &WorkQueue<Self::Key>;

    /// Names the key in each line that is logged for it.
    fn span(key: &Self::Key) -> Span;

    /// Takes one turn, or sends one part.
    fn work_once(&self, key: &Self::Key, pokes: Pokes) -> impl Future<Output = Result<Next>> + Send;

    /// Takes the key's oldest item off its queue, since its step keeps failing.
    fn give_up(&self, key: &Self::Key, why: &Error) -> impl Future<Output = Result<Next>> + Send;
}

/// Starts a task for each key that gets work, until the runtime ends.
pub async fn serve<W: Worker>(worker: Arc<W>) {
    while let Some((key, pokes)) = worker.queue().next_unstarted().await {
        let span = W::span(&key);
        tokio::spawn(work(worker.clone(), key, pokes).instrument(span));
    }
}

async fn work<W: Worker>(worker: Arc<W>, key: W::Key, mut pokes: Pokes) {
    let mut retry = Retry::default();
    loop {
        let next = match catch_panic(worker.work_once(&key, pokes.clone())).await {
            Ok(next) => {
                retry = Retry::default();
                next
            }
            // Boxed, so that a waiting task stays small.
            Err(error) => Box::pin(after_failure(&*worker, &key, &mut retry, &error)).await,
        };
        if !worker.queue().wait_for_next_step(&key, &mut pokes, next).await {
            return;
        }
    }
}

async fn after_failure<W: Worker>(worker: &W, key: &W::Key, retry: &mut Retry, error: &Error) -> Next {
    if let Some(wait) = retry.after(worker.app(), "finish a step", error).await {
        return Next::Pause(wait);
    }
    *retry = Retry::default();
    worker.app().wait_out("give up a failing step", || worker.give_up(key, error)).await.unwrap_or(Next::Retire)
}

#[cfg(test)]
mod tests {
    use std::{
        io,
        sync::atomic::{AtomicUsize, Ordering::SeqCst},
        time::Duration,
    };

    use anyhow::bail;
    use tempfile::TempDir;
    use tokio::{task::yield_now, time::sleep};

    use super::*;
    use crate::testing;

    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    enum Script {
        WaitsForAPoke,
        PanicsOnce,
        AlwaysFails,
        FindsTheDiskFull,
    }

    const STEPS_ON_A_FULL_DISK: usize = 20;

    struct Scripted {
        app: Arc<App>,
        queue: WorkQueue<Script>,
        steps: AtomicUsize,
        given_up: AtomicUsize,
        _home: TempDir,
    }

    impl Worker for Scripted {
        type Key = Script;

        fn app(&self) -> &App {
            &self.app
        }

        fn queue(&self) -> &WorkQueue<Script> {
            &self.queue
        }

        fn span(_: &Script) -> Span {
            Span::none()
        }

        async fn work_once(&self, script: &Script, mut pokes: Pokes) -> Result<Next> {
            match (script, self.steps.fetch_add(1, SeqCst)) {
                (Script::WaitsForAPoke, 0) => pokes.next().await,
                (Script::PanicsOnce, 0) => panic!("on purpose"),
                (Script::AlwaysFails, _) => bail!("on purpose"),
                (Script::FindsTheDiskFull, ..STEPS_ON_A_FULL_DISK) => {
                    bail!(io::Error::from(io::ErrorKind::StorageFull))
                }
                _ => {}
            }
            Ok(Next::Retire)
        }

        async fn give_up(&self, _: &Script, _: &Error) -> Result<Next> {
            self.given_up.fetch_add(1, SeqCst);
            Ok(Next::Retire)
        }
    }

    async fn start(script: Script) -> Arc<Scripted> {
        let home = tempfile::tempdir().unwrap();
        let app = testing::open(home.path()).await;
        let worker =
            Arc::new(Scripted { app, queue: WorkQueue::default(), steps: 0.into(), given_up: 0.into(), _home: home });
        tokio::spawn(serve(worker.clone()));
        worker.queue.poke(script);
        worker
    }

    /// Returns how many steps it took, and how often it gave up.
    async fn run_to_the_end(script: Script) -> (usize, usize) {
        let worker = start(script).await;
        while worker.queue.has(&script) {
            worker.queue.poke_if_there(&script);
            sleep(Duration::from_millis(1)).await;
        }
        (worker.steps.load(SeqCst), worker.given_up.load(SeqCst))
    }

    #[tokio::test]
    async fn a_poke_during_the_last_step_brings_another() {
        let worker = start(Script::WaitsForAPoke).await;
        while worker.steps.load(SeqCst) == 0 {
            yield_now().await;
        }
        worker.queue.poke(Script::WaitsForAPoke);
        worker.queue.idle().await;
        assert_eq!(worker.steps.load(SeqCst), 2);
    }

    #[tokio::test]
    async fn a_step_that_panics_is_tried_again() {
        assert_eq!(run_to_the_end(Script::PanicsOnce).await, (2, 0));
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
