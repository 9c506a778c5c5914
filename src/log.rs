//! The log: lines on standard error, with secrets scrubbed.

use std::{
    env,
    io::{self, Write},
};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, prelude::*};

use crate::secrets;

/// `PINCHBOT_LOG` overrides the level. Libraries never log below a warning, since there they record whole requests.
pub fn start(usual: LevelFilter) {
    let level = env::var("PINCHBOT_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(usual);
    let filter = Targets::new().with_default(level.min(LevelFilter::WARN)).with_target("pinchbot", level);
    tracing_subscriber::registry().with(fmt::layer().with_target(false).with_writer(|| Scrubbed)).with(filter).init();
}

/// The formatter writes each line in one call, so a secret is never split between two.
struct Scrubbed;

impl Write for Scrubbed {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(secrets::scrub(&String::from_utf8_lossy(line)).as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
