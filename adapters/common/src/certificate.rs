//! Tells an untrusted certificate from an outage. HTTP clients pass on only the words of a failed handshake.

/// The error for such a certificate holds these words, and then the cause and the remedy.
pub const UNTRUSTED: &str = "the server's certificate is not trusted";

/// Whether a connection failed on a certificate that waiting will not mend.
pub fn is_untrusted(reason: &str) -> bool {
    reason.contains(UNTRUSTED)
}
