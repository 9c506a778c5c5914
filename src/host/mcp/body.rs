//! Reads the body of a response, up to the limit on a message.

use reqwest::Response;

use super::error::{MAX_MESSAGE_BYTES, RequestError, TOO_LARGE, cause};

pub(super) async fn read(mut response: Response) -> Result<Vec<u8>, RequestError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| RequestError::Unanswered(cause(error)))? {
        if body.len() + chunk.len() > MAX_MESSAGE_BYTES {
            return Err(RequestError::Unanswered(TOO_LARGE.into()));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}
