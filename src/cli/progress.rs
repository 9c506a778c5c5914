//! A line on standard error that shows how far slow work has come. Away from a terminal there is none.

use console::{Term, style};

/// The line goes when it is dropped.
pub struct Progress {
    terminal: Option<Term>,
    what: String,
    percent: Option<u64>,
}

impl Progress {
    pub fn begin(what: &str) -> Self {
        let progress =
            Self { terminal: Some(Term::stderr()).filter(Term::is_term), what: what.to_owned(), percent: None };
        progress.draw();
        progress
    }

    pub fn advance(&mut self, done: u64, all: u64) {
        let percent = done.saturating_mul(100).checked_div(all).map(|percent| percent.min(100));
        if std::mem::replace(&mut self.percent, percent) != percent {
            self.draw();
        }
    }

    fn draw(&self) {
        let Some(terminal) = &self.terminal else { return };
        let percent = self.percent.map(|percent| format!(" {percent}%")).unwrap_or_default();
        let line = style(format!("\r  {}…{percent}", self.what)).for_stderr().dim().to_string();
        _ = terminal.write_str(&line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some(terminal) = &self.terminal {
            _ = terminal.clear_line();
        }
    }
}

/// Shows what is being waited for until it is over.
pub async fn meanwhile<T>(what: &str, work: impl Future<Output = T>) -> T {
    let _line = Progress::begin(what);
    work.await
}
