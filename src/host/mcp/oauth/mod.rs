//! Signing in to a server with OAuth, and keeping its token fresh. rmcp speaks OAuth.

mod file;
mod login;
mod requests;
mod sign_in;

pub(super) use self::{file::SignInFile, sign_in::SignIn};
pub use self::{
    login::Login,
    sign_in::{SignInNeeded, login_command},
};
