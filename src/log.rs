//! The log: lines on standard error, as text or as JSON, with secrets scrubbed.
//!
//! Each line carries the fields of the spans around it. Those spans have the level of errors, so that no filter drops them.

use std::{
    env,
    fmt::Debug,
    io::{self, Write},
};

use chrono::{SecondsFormat, Utc};
use pinchbot_base::secrets;
use serde_json::{Map, Value};
use tracing::{
    Event, Subscriber,
    field::{Field, Visit},
    level_filters::LevelFilter,
    span::{Attributes, Id},
    warn,
};
use tracing_subscriber::{Layer, filter::Targets, fmt, layer::Context, prelude::*, registry::LookupSpan};

/// `PINCHBOT_LOG` overrides the level. Libraries never log below a warning, since there they record whole requests.
pub fn start(usual: LevelFilter) {
    let level = env::var("PINCHBOT_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(usual);
    let filter = Targets::new().with_default(level.min(LevelFilter::WARN)).with_target("pinchbot", level);
    // rmcp's lines name no server, and repeat what is logged with the server's name.
    let filter = filter.with_target("rmcp", LevelFilter::OFF);
    let format = env::var("PINCHBOT_LOG_FORMAT").unwrap_or_default().trim().to_lowercase();
    let text = (format != "json").then(|| fmt::layer().with_target(false).with_writer(|| Scrubbed));
    let json = text.is_none().then_some(Json);
    tracing_subscriber::registry().with(text).with(json).with(filter).init();
    if !matches!(format.as_str(), "" | "text" | "json") {
        warn!("PINCHBOT_LOG_FORMAT is text or json, and not {format:?}");
    }
}

/// Standard error, with secrets scrubbed. The formatter writes each line in one call, so a secret is never split
/// between two.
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

/// Writes each event as JSON. Each value is scrubbed before it is encoded, since an escaped secret would not be
/// recognised.
struct Json;

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Json {
    fn on_new_span(&self, attributes: &Attributes<'_>, id: &Id, context: Context<'_, S>) {
        let Some(span) = context.span(id) else { return };
        let mut fields = Fields(Map::new());
        attributes.record(&mut fields);
        span.extensions_mut().insert(fields);
    }

    fn on_event(&self, event: &Event<'_>, context: Context<'_, S>) {
        let mut fields = Fields(Map::new());
        for span in context.event_scope(event).into_iter().flat_map(|scope| scope.from_root()) {
            if let Some(Fields(of_span)) = span.extensions().get() {
                fields.0.extend(of_span.clone());
            }
        }
        event.record(&mut fields);
        fields.set("time", Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true));
        fields.set("level", event.metadata().level().as_str().to_lowercase());
        fields.set("target", event.metadata().target());
        _ = io::stderr().write_all(format!("{}\n", Value::Object(fields.0)).as_bytes());
    }
}

struct Fields(Map<String, Value>);

impl Fields {
    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }
}

impl Visit for Fields {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.record_str(field, &format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), secrets::scrub(value));
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value);
    }
}
