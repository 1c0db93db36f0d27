//! Where a server is found, and which requests are meant for it.

use std::net::{Ipv4Addr, SocketAddr};

use axum::http::HeaderMap;
use axum::http::header::{HOST, ORIGIN};
use gatewright::{Error, Result};
use tokio::net::TcpListener;
use url::{Host, Url};

use crate::server::single_header;
use crate::settings::{Settings, is_web_address, mistake};

const DEFAULT_PORT: u16 = 7878;

#[derive(Clone)]
pub(crate) struct Site {
    /// It ends in a slash. A proxy has none, unless it is told of a console.
    url: Option<Url>,
    /// It is reached from this machine alone.
    pub(crate) is_local: bool,
}

impl Site {
    /// The console that another process serves.
    pub(crate) fn elsewhere(settings: &Settings) -> Result<Self> {
        let url = settings.url.clone().map(|mut url| {
            if !is_web_address(&url) || url.query().or(url.fragment()).is_some() {
                return Err(mistake("url", "must be an address such as https://approvals.example"));
            }
            url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
            Ok(url)
        });
        Ok(Self { url: url.transpose()?, is_local: false })
    }

    pub(crate) async fn listen(settings: &Settings) -> Result<(TcpListener, Self)> {
        let wanted = settings.listen.unwrap_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into());
        let refusal = |cause| {
            let remedy = "name another address with `--listen`";
            Error::invalid_request(format!("cannot listen on {wanted}: {cause}; {remedy}"))
        };
        let listener = TcpListener::bind(wanted).await.map_err(refusal)?;
        let address: SocketAddr = listener.local_addr().map_err(refusal)?;
        let site = match Self::elsewhere(settings)? {
            Self { url: None, .. } if address.ip().is_unspecified() => {
                return Err(mistake(
                    "url",
                    format_args!("is needed, since no link can lead to {address}"),
                ));
            }
            Self { url: None, .. } => Self {
                url: Some(Url::parse(&format!("http://{address}/")).map_err(Error::internal)?),
                is_local: address.ip().is_loopback(),
            },
            named => named,
        };
        Ok((listener, site))
    }

    fn link(&self, path: &str) -> String {
        format!("{}{path}", self.url.as_ref().map_or("/", Url::as_str))
    }

    pub(crate) fn mcp_url(&self) -> String {
        self.link("mcp")
    }

    pub(crate) fn console_url(&self) -> String {
        self.link("console/")
    }

    pub(crate) fn approval_url(&self) -> Option<String> {
        self.url.as_ref().map(|_| self.link("console/#/gates/{pending_id}"))
    }

    /// Refuses a name that an attacker could point at this address, and another site's scripts.
    pub(crate) fn check(&self, headers: &HeaderMap) -> Result<(), &'static str> {
        let host = single_header(headers, HOST).ok().flatten();
        let asked = host.and_then(|host| Url::parse(&format!("http://{host}")).ok());
        let is_own = |asked: &Url| match asked.host() {
            Some(Host::Domain(name)) => {
                name == "localhost" || self.url.as_ref().and_then(Url::domain) == Some(name)
            }
            address => address.is_some(),
        };
        let asked =
            asked.filter(is_own).ok_or("this server does not go by that name; set `url`")?;
        let is_same_origin = |origin: &str| {
            self.url.iter().chain([&asked]).any(|own| own.origin().ascii_serialization() == origin)
        };
        match single_header(headers, ORIGIN) {
            Ok(origin) if origin.is_none_or(is_same_origin) => Ok(()),
            _ => Err("requests from another site are refused"),
        }
    }
}
