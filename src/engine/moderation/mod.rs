//! Deleting, pinning, timing out, removing and giving roles, at the word of a chat's admin.
//!
//! The model can only propose. The person who asked confirms with a button, and the platform is asked about their
//! rights both before the question and after the press. So the bot lends no one a right that they lack.

mod ask;
mod carry_out;
mod press;

use chrono::TimeDelta;

pub use self::{ask::ask, carry_out::report_interrupted, press::take_press};

/// How long a question's buttons work.
const LIFETIME: TimeDelta = TimeDelta::minutes(15);
