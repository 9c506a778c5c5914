//! Clocks and gauges.

use std::{
    fs,
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use pinchbot_fakes::model::{FakeModel, Protocol};
use tokio::time::sleep;

const WARM_UP: usize = 5;
pub const SAMPLES: usize = if cfg!(debug_assertions) { 10 } else { 60 };
/// A turn is two requests, and Discord gets 25 a second before typing is held back. That is the strictest overall pace.
const REST: Duration = Duration::from_millis(80);

pub fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

pub fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    times.sort_unstable();
    times[(times.len() * percent).div_ceil(100) - 1]
}

pub fn percentiles(mut times: Vec<Duration>) -> String {
    let [median, tail] = [50, 95].map(|percent| milliseconds(percentile(&mut times, percent)));
    format!("p50 {median}, p95 {tail}")
}

/// Times some work again and again. Also gives the bot's CPU time for it.
pub async fn repeated(pid: u32, mut work: impl AsyncFnMut() -> Duration) -> String {
    let mut take = async |count| {
        let mut times = Vec::new();
        for _ in 0..count {
            times.push(work().await);
            sleep(REST).await;
        }
        times
    };
    take(WARM_UP).await;
    let before = cpu_time(pid);
    let times = take(SAMPLES).await;
    format!("{}; CPU {}", percentiles(times), milliseconds((cpu_time(pid) - before) / SAMPLES as u32))
}

/// Also gives the fake model's part in a turn's delay.
pub async fn turns(pid: u32, model: &FakeModel, mut turn: impl AsyncFnMut() -> Duration) -> String {
    let times = repeated(pid, async || {
        model.take_requests();
        turn().await
    });
    format!("{}; fake model {}", times.await, milliseconds(replay(model).await))
}

/// How long the fake takes over the requests on its record, when they come from a client that does nothing else.
async fn replay(model: &FakeModel) -> Duration {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let requests = model.take_requests();
    let mut times = [Duration::ZERO; 9];
    for time in &mut times {
        for seen in &requests {
            let path = match seen.protocol {
                Protocol::Chat => "chat/completions",
                Protocol::Responses => "responses",
                Protocol::Messages => "messages",
            };
            let request = client.post(format!("{}/v1/{path}", model.url));
            let request = request.headers(seen.headers.clone()).body(seen.raw.clone());
            let start = Instant::now();
            request.send().await.unwrap().error_for_status().unwrap().bytes().await.unwrap();
            *time += start.elapsed();
        }
    }
    percentile(&mut times, 50)
}

/// Summed over the living threads, since the process's own total counts only in hundredths of a second.
pub fn cpu_time(pid: u32) -> Duration {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    Duration::from_nanos(stats.map(|stat| first_number(&stat)).sum())
}

/// `None` once the process has ended.
fn mebibytes(pid: u32, field: &str) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    Some(first_number(status.split_once(field)?.1) as f64 / 1024.0)
}

pub fn resident_mebibytes(pid: u32) -> Option<f64> {
    mebibytes(pid, "VmRSS:")
}

pub fn peak_mebibytes(pid: u32) -> Option<f64> {
    mebibytes(pid, "VmHWM:")
}

pub fn memory(pid: u32) -> String {
    format!("{:.1} MiB resident, {:.1} MiB at the peak", resident_mebibytes(pid).unwrap(), peak_mebibytes(pid).unwrap())
}

/// How far the memory of the bot and its children rises above where it stood, while some work is done.
///
/// It is sampled every millisecond, as proportional set size, so that the program's own pages count only once.
pub async fn extra_memory(pid: u32, work: impl Future<Output = ()>) -> String {
    let before = family_kibibytes(pid);
    let (stop, stopped) = mpsc::channel::<()>();
    let sampler = thread::spawn(move || {
        let mut peak = before;
        while stopped.recv_timeout(Duration::from_millis(1)) == Err(RecvTimeoutError::Timeout) {
            peak = peak.max(family_kibibytes(pid));
        }
        peak
    });
    let start = Instant::now();
    work.await;
    let time = milliseconds(start.elapsed());
    drop(stop);
    format!("{:.1} MiB more at the peak; {time}", (sampler.join().unwrap() - before) as f64 / 1024.0)
}

/// A child may end at any moment, and then counts for nothing.
fn family_kibibytes(pid: u32) -> u64 {
    let read = |path: String| fs::read_to_string(path).unwrap_or_default();
    let own = |pid: &str| {
        read(format!("/proc/{pid}/smaps_rollup")).split_once("Pss:").map_or(0, |(_, rest)| first_number(rest))
    };
    // Until it has started its program, a child is a second view of its parent's memory.
    let is_decoder = |child: &&str| read(format!("/proc/{child}/cmdline")).contains("\0decode\0");
    let children = read(format!("/proc/{pid}/task/{pid}/children"));
    own(&pid.to_string()) + children.split_whitespace().filter(is_decoder).map(own).sum::<u64>()
}

fn first_number(text: &str) -> u64 {
    text.split_whitespace().next().unwrap().parse().unwrap()
}
