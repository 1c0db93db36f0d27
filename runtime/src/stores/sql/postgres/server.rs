//! What a URL says about a server, and how the way to it is secured.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use gatewright_core::Result;
use gatewright_core::text::visible;
use percent_encoding::percent_decode_str;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::stores::unavailable;
use crate::system;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Server {
    pub(super) config: Config,
    pub(super) tls: MakeRustlsConnect,
}

impl Server {
    /// No refusal repeats any of the URL, which may hold a password.
    pub(super) fn at(url: &str) -> Result<Self> {
        let credentials_end = url.find('@').unwrap_or(0);
        let query_start = url[credentials_end..].find('?').map(|at| credentials_end + at);
        let (address, query) = url.split_at(query_start.unwrap_or(url.len()));
        let (mut mode, mut roots_path, mut others) = (None, None, Vec::new());
        // The client knows neither `sslrootcert` nor the modes that verify.
        for option in query.trim_start_matches('?').split('&') {
            match option.split_once('=') {
                Some(("sslmode", value)) => mode = Some(value),
                Some(("sslrootcert", path)) => {
                    roots_path = Some(percent_decode_str(path).decode_utf8_lossy());
                }
                _ => others.push(option),
            }
        }
        let mut config: Config = format!("{address}?{}", others.join("&")).parse().map_err(|_| {
            unavailable(
                "the Postgres URL cannot be read: check its port and options, and percent-encode \
                 any `@`, `/` or `%` in its password",
            )
        })?;
        let is_encrypted = match mode {
            None | Some("allow" | "prefer") => roots_path.is_some() || !is_on_this_machine(&config),
            Some("require" | "verify-ca" | "verify-full") => true,
            Some("disable") => false,
            Some(_) => return Err(unavailable("`sslmode` must be `verify-full` or `disable`")),
        };
        config.ssl_mode(if is_encrypted { SslMode::Require } else { SslMode::Disable });
        if let (None, Some(password)) = (config.get_password(), system::variable("PGPASSWORD")?) {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("gatewright");
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(CONNECT_TIMEOUT);
        }
        let roots = is_encrypted.then(|| roots(roots_path.as_deref())).transpose()?;
        #[allow(
            deprecated,
            reason = "`ring` has no post-quantum key exchange, but is quick to build"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(gatewright_core::Error::internal)?
            .with_root_certificates(roots.unwrap_or_else(RootCertStore::empty))
            .with_no_client_auth();
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }
}

fn is_on_this_machine(config: &Config) -> bool {
    let is_local = |host: &Host| match host {
        Host::Tcp(name) => {
            name == "localhost" || name.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        }
        #[cfg(unix)]
        Host::Unix(_) => true,
    };
    config.get_hosts().iter().all(is_local)
        && config.get_hostaddrs().iter().all(IpAddr::is_loopback)
}

/// The authorities in a file, or else those that the system trusts.
fn roots(path: Option<&str>) -> Result<RootCertStore> {
    let certificates =
        match path {
            None | Some("system") => rustls_native_certs::load_native_certs().certs,
            Some(path) => CertificateDer::pem_file_iter(path).and_then(Iterator::collect).map_err(
                |cause| unavailable(visible(&format!("`sslrootcert` cannot be read: {cause}"))),
            )?,
        };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    if roots.is_empty() {
        return Err(unavailable(
            "no certificate authority was found; name a PEM file as `sslrootcert` in the URL",
        ));
    }
    Ok(roots)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_machine_is_reached_without_tls_by_default() {
        let is_local = |url: &str| url.parse().is_ok_and(|config| is_on_this_machine(&config));
        for url in ["localhost/db", "127.0.0.1:5433", "[::1]/db", "/db?host=/run/postgresql"] {
            assert!(is_local(&format!("postgres://{url}")), "{url}");
        }
        for url in ["db.example", "localhost,db.example", "localhost?hostaddr=192.0.2.1"] {
            assert!(!is_local(&format!("postgres://{url}")), "{url}");
        }
    }
}
