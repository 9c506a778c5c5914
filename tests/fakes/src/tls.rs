//! A private certificate authority, and a TLS front for any server on loopback.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair, date_time_ymd};
use tokio::{
    io::copy_bidirectional,
    net::{TcpListener, TcpStream},
    task::{JoinHandle, JoinSet},
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
};

pub const LOOPBACK: &str = "127.0.0.1";

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

/// A server's certificate and its key, as PEM.
pub struct Identity {
    pub certificate: String,
    pub key: String,
}

impl Authority {
    pub fn generate() -> Self {
        let mut params = as_authority(CertificateParams::default());
        params.distinguished_name.push(DnType::CommonName, "A test's own authority");
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    pub fn issue(&self, host: &str) -> Identity {
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([host.to_owned()]).unwrap().signed_by(&key, &self.0).unwrap();
        Identity { certificate: certificate.pem(), key: key.serialize_pem() }
    }
}

impl Identity {
    /// It is marked as an authority, as `openssl req -x509` marks it.
    pub fn self_signed(until_year: i32) -> Self {
        let key = KeyPair::generate().unwrap();
        let mut params = as_authority(CertificateParams::new([LOOPBACK.to_owned()]).unwrap());
        params.not_after = date_time_ymd(until_year, 1, 1);
        Self { certificate: params.self_signed(&key).unwrap().pem(), key: key.serialize_pem() }
    }
}

fn as_authority(mut params: CertificateParams) -> CertificateParams {
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params
}

/// Takes TLS connections on a free port, and passes what they carry to a plain server, until it is dropped.
pub struct Front {
    pub url: String,
    task: JoinHandle<()>,
}

impl Front {
    /// `target` is `http://127.0.0.1:PORT`.
    pub async fn start(identity: &Identity, target: &str) -> Self {
        let port: u16 = target.strip_prefix("http://127.0.0.1:").unwrap().trim_end_matches('/').parse().unwrap();
        let certificate = CertificateDer::from_pem_slice(identity.certificate.as_bytes()).unwrap();
        let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
        #[expect(deprecated, reason = "it is what the bot uses")]
        let builder = ServerConfig::builder_with_provider(Arc::new(ring::default_provider()));
        let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let acceptor = TlsAcceptor::from(Arc::new(builder.with_single_cert(vec![certificate], key).unwrap()));
        let listener = TcpListener::bind((LOOPBACK, 0)).await.unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        let task = tokio::spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                let handshake = acceptor.accept(client);
                connections.spawn(async move {
                    copy_bidirectional(&mut handshake.await?, &mut TcpStream::connect((LOOPBACK, port)).await?).await
                });
            }
        });
        Self { url, task }
    }
}

impl Drop for Front {
    fn drop(&mut self) {
        self.task.abort();
    }
}
