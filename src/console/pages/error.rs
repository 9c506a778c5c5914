//! How a handler fails.

use axum::{
    http::StatusCode,
    response::{IntoResponse, Response},
};
use pinchbot_base::secrets;

use crate::console::layout;

/// What the handler of a page returns.
pub type PageResult = Result<Response, PageError>;

/// An error, which is shown to the owner as a page.
pub struct PageError(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for PageError {
    fn into_response(self) -> Response {
        let status = if pinchbot_store::is_database_error(&self.0) {
            StatusCode::SERVICE_UNAVAILABLE
        } else {
            StatusCode::BAD_REQUEST
        };
        layout::error_page(status, &secrets::scrub(&format!("{:#}", self.0)))
    }
}
