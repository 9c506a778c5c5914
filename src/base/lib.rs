//! What every other crate stands on: text, time, the home folder, secrets, and who may read a chat.

pub mod address;
pub mod clock;
pub mod encoding;
pub mod env;
pub mod hash;
pub mod home;
pub mod ids;
pub mod mask;
pub mod provenance;
pub mod random;
pub mod scope;
pub mod secrets;
pub mod text;
pub mod tls;
