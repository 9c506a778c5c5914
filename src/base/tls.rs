//! Which certificates every client trusts: those of the public authorities that are compiled in, the system's, and
//! those in `SSL_CERT_FILE` and `SSL_CERT_DIR`.
//!
//! No file is read until a server shows a certificate that the compiled-in authorities do not vouch for.

use std::{
    env::split_paths,
    io,
    path::PathBuf,
    sync::{Arc, LazyLock, OnceLock},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use pinchbot_common::certificate::UNTRUSTED;
use rustls::{
    CertificateError, ClientConfig, DigitallySignedStruct, Error, OtherError, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{CryptoProvider, ring, verify_tls12_signature, verify_tls13_signature},
    pki_types::{CertificateDer, ServerName, UnixTime},
    server::ParsedCertificate,
};
use rustls_native_certs::{load_certs_from_paths, load_native_certs};
use webpki_roots::TLS_SERVER_ROOTS;

use crate::env::Env;

const ADD_THE_AUTHORITY: &str = "add its authority to the system, or name that PEM file in SSL_CERT_FILE, and restart";
const MEND_THE_VARIABLE: &str = "SSL_CERT_FILE or SSL_CERT_DIR names something that holds no readable PEM certificate";
const CHECK_THE_ADDRESS: &str = "it is for another host, so check the address";

#[expect(deprecated, reason = "it has no post-quantum key exchange, but it is what sqlx is built with too")]
static CRYPTO: LazyLock<Arc<CryptoProvider>> = LazyLock::new(|| Arc::new(ring::default_provider()));
static PUBLIC_AUTHORITIES: LazyLock<RootCertStore> = LazyLock::new(|| TLS_SERVER_ROOTS.iter().cloned().collect());

/// The certificates to trust. Its clones share what has been read.
#[derive(Clone, Debug, Default)]
pub struct Certificates(Arc<Verifier>);

#[derive(Debug, Default)]
struct Verifier {
    file: Option<PathBuf>,
    folders: Vec<PathBuf>,
    added: OnceLock<Added>,
}

/// What this machine trusts beyond the compiled-in authorities.
#[derive(Debug)]
struct Added {
    certificates: Vec<CertificateDer<'static>>,
    authorities: RootCertStore,
    /// What to tell the owner about a certificate that none of these vouches for.
    remedy: &'static str,
}

impl Certificates {
    pub fn new(env: &Env) -> Self {
        let file = env.get("SSL_CERT_FILE").map(PathBuf::from);
        let folders = env.get("SSL_CERT_DIR").map(|list| split_paths(&list).collect()).unwrap_or_default();
        Self(Arc::new(Verifier { file, folders, added: OnceLock::new() }))
    }

    /// The TLS settings for an HTTP client.
    pub fn for_http(&self) -> Result<ClientConfig, Error> {
        let builder = ClientConfig::builder_with_provider(CRYPTO.clone()).with_safe_default_protocol_versions()?;
        let mut config = builder.dangerous().with_custom_certificate_verifier(self.0.clone()).with_no_client_auth();
        config.alpn_protocols = vec![b"http/1.1".into()];
        Ok(config)
    }

    /// The certificates beyond the compiled-in ones, for a client that takes no verifier. It reads them.
    pub fn added_as_pem(&self) -> String {
        let pem =
            |der| format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der));
        self.0.added().certificates.iter().map(pem).collect()
    }

    /// Says what is wrong and what to do, if a handshake has failed on a certificate that waiting will not mend.
    pub fn explain(&self, error: &io::Error) -> Option<String> {
        self.0.explain(error.get_ref()?.downcast_ref()?)
    }
}

impl Verifier {
    fn added(&self) -> &Added {
        self.added.get_or_init(|| {
            // The library reads the process's variables by itself, but not those of `.env`.
            let of_file = self.file.iter().map(|file| load_certs_from_paths(Some(file), None));
            let of_folders = self.folders.iter().map(|folder| load_certs_from_paths(None, Some(folder)));
            let named: Vec<_> = of_file.chain(of_folders).map(|found| found.certs).collect();
            let remedy = if named.iter().any(Vec::is_empty) { MEND_THE_VARIABLE } else { ADD_THE_AUTHORITY };
            let mut added = Added { certificates: Vec::new(), authorities: RootCertStore::empty(), remedy };
            named.into_iter().flatten().chain(load_native_certs().certs).for_each(|certificate| added.add(certificate));
            added
        })
    }

    fn check_issuer(&self, own: &CertificateDer, others: &[CertificateDer], now: UnixTime) -> Result<(), Error> {
        let parsed = ParsedCertificate::try_from(own)?;
        let algorithms = CRYPTO.signature_verification_algorithms.all;
        let check = |roots| verify_server_cert_signed_by_trust_anchor(&parsed, roots, others, now, algorithms);
        match check(&PUBLIC_AUTHORITIES) {
            Err(error) if is_of_unknown_authority(&error) => {}
            verdict => return verdict,
        }
        let added = self.added();
        match check(&added.authorities) {
            // A self-signed certificate is usually marked as an authority, which the library refuses in a server's.
            Err(error) if is_of_unknown_authority(&error) && added.certificates.iter().any(|it| it == own) => Ok(()),
            verdict => verdict,
        }
    }

    fn explain(&self, error: &Error) -> Option<String> {
        use CertificateError::{NotValidForName, NotValidForNameContext};
        let remedy = match error {
            Error::InvalidCertificate(NotValidForName | NotValidForNameContext { .. }) => CHECK_THE_ADDRESS,
            _ if is_of_unknown_authority(error) => self.added().remedy,
            _ => return None,
        };
        Some(format!("{UNTRUSTED}; {remedy}"))
    }
}

impl Added {
    /// Most of a system's certificates are compiled in as well, and are not kept twice.
    fn add(&mut self, certificate: CertificateDer<'static>) {
        let mut parsed = RootCertStore::empty();
        parsed.add_parsable_certificates([certificate.clone()]);
        let Some(authority) = parsed.roots.pop() else { return };
        if !TLS_SERVER_ROOTS.contains(&authority) && !self.certificates.contains(&certificate) {
            self.authorities.roots.push(authority);
            self.certificates.push(certificate);
        }
    }
}

/// The library checks a certificate's dates before any of these, so one that has expired is never among them.
fn is_of_unknown_authority(error: &Error) -> bool {
    use CertificateError::{BadSignature, Other, UnknownIssuer};
    matches!(error, Error::InvalidCertificate(UnknownIssuer | BadSignature | Other(_)))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        others: &[CertificateDer],
        name: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let check_name = |()| verify_server_name(&ParsedCertificate::try_from(own)?, name);
        // Every client shows this error's words, so the remedy is written into them.
        let explained = |error| match self.explain(&error) {
            Some(words) => Error::Other(OtherError(Arc::new(io::Error::other(words)))),
            None => error,
        };
        self.check_issuer(own, others, now).and_then(check_name).map_err(explained)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &CRYPTO.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &CRYPTO.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        CRYPTO.signature_verification_algorithms.supported_schemes()
    }
}
