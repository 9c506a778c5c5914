//! The program: start-up, the command line, the web console, import and backup. `pinchbot-engine` answers messages.

mod backup;
pub mod cli;
mod console;
mod health;
mod import;
mod log;
mod startup;
mod terminal;
mod webhooks;
