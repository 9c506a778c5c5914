//! All that Pinchbot keeps in its database, on SQLite or PostgreSQL.

mod db;
#[cfg(test)]
mod released_tests;
mod types;

pub use self::{db::*, types::*};
