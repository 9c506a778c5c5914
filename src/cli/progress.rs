//! Shows on standard error how far slow work has come, if that is a terminal.

use console::{Term, style};

/// A progress line, which is erased when it is dropped.
pub struct ProgressLine {
    terminal: Option<Term>,
    label: String,
    percent: Option<u64>,
}

impl ProgressLine {
    pub fn start(label: &str) -> Self {
        let progress =
            Self { terminal: Some(Term::stderr()).filter(Term::is_term), label: label.to_owned(), percent: None };
        progress.draw();
        progress
    }

    pub fn advance(&mut self, done: u64, total: u64) {
        let percent = done.saturating_mul(100).checked_div(total).map(|percent| percent.min(100));
        if self.percent != percent {
            self.percent = percent;
            self.draw();
        }
    }

    fn draw(&self) {
        let Some(terminal) = &self.terminal else { return };
        let percent = self.percent.map(|percent| format!(" {percent}%")).unwrap_or_default();
        let line = style(format!("\r  {}…{percent}", self.label)).for_stderr().dim().to_string();
        _ = terminal.write_str(&line);
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if let Some(terminal) = &self.terminal {
            _ = terminal.clear_line();
        }
    }
}

/// Shows a progress line until `work` is done.
pub async fn with_progress<T>(label: &str, work: impl Future<Output = T>) -> T {
    let _line = ProgressLine::start(label);
    work.await
}
