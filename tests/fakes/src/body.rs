//! Reads what a request holds: JSON, or a multipart form.

use axum::{
    body::Bytes,
    extract::{FromRequest, Multipart, Request},
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use serde_json::Value;

pub enum Content {
    /// Null for anything that is not JSON.
    Json(Value),
    Form(Vec<Field>),
}

pub struct Field {
    pub name: String,
    pub file_name: Option<String>,
    pub content_type: String,
    pub bytes: Bytes,
}

impl<S: Sync> FromRequest<S> for Content {
    type Rejection = Response;

    async fn from_request(request: Request, _: &S) -> Result<Self, Response> {
        if !request.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
            let bytes = Bytes::from_request(request, &()).await.map_err(IntoResponse::into_response)?;
            return Ok(Self::Json(serde_json::from_slice(&bytes).unwrap_or_default()));
        }
        let mut form = Multipart::from_request(request, &()).await.map_err(IntoResponse::into_response)?;
        let mut fields = Vec::new();
        while let Some(field) = form.next_field().await.map_err(IntoResponse::into_response)? {
            fields.push(Field {
                name: field.name().unwrap_or_default().to_owned(),
                file_name: field.file_name().map(str::to_owned),
                content_type: field.content_type().unwrap_or_default().to_owned(),
                bytes: field.bytes().await.map_err(IntoResponse::into_response)?,
            });
        }
        Ok(Self::Form(fields))
    }
}
