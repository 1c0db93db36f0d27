//! `url_host` and `email_domain`: where a URL or an address really leads.

use email_address::EmailAddress;
use url::{Host, Url};

use super::operand::Term;
use super::truth::{Cause, Truth, if_loosely_too};
use crate::text::{loose, unmask};

/// No host name is longer, even with each character written in four bytes.
const MAX_HOST_BYTES: usize = 1024;
/// What RFC 3986 permits before a URL's `@`, less the `;` at which some parsers end the host.
const USER_MARKS: &[u8] = b"-._~%:!$&'()*+,=";

/// A host, or with `*.` before it, every subdomain of one.
#[derive(Debug, Clone)]
pub(in crate::policy) struct HostPattern {
    written: Box<str>,
    host: Host,
}

/// One form for the spellings of a host that lead to the same place.
fn unify(host: Host) -> Host {
    match host {
        Host::Domain(name) => Host::Domain(name.trim_end_matches('.').to_owned()),
        Host::Ipv6(address) => address.to_ipv4_mapped().map_or(host, Host::Ipv4),
        Host::Ipv4(_) => host,
    }
}

fn parse_host(text: &str) -> Option<Host> {
    let is_name = |name: &str| {
        name.split('.').all(|label| {
            !label.is_empty()
                && label
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
        })
    };
    let host = unify(
        Host::parse(Some(text).filter(|text| text.len() <= MAX_HOST_BYTES && !text.contains('%'))?)
            .ok()?,
    );
    Some(host).filter(|host| !matches!(host, Host::Domain(name) if !is_name(name)))
}

impl Term for HostPattern {
    const FORM: &str =
        "a host such as `example.com` or `*.example.com`, with no `@`, scheme, port or path";

    fn parse(text: &str) -> Option<Self> {
        let host = match text.strip_prefix("*.") {
            Some(parent) => parse_host(parent).filter(|host| matches!(host, Host::Domain(_)))?,
            None => parse_host(text)?,
        };
        Some(Self { written: text.into(), host })
    }

    fn text(&self) -> &str {
        &self.written
    }
}

impl HostPattern {
    fn covers(&self, host: &Host) -> bool {
        match (&self.host, host) {
            (Host::Domain(parent), Host::Domain(name)) if self.written.starts_with('*') => {
                name.strip_suffix(parent.as_str()).is_some_and(|below| below.ends_with('.'))
            }
            (own, _) => own == host,
        }
    }
}

/// Which part of a text names a host.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::policy) enum Locator {
    Url,
    Email,
}

impl Locator {
    pub(super) fn test(self, patterns: &[HostPattern], text: &str, is_exact: bool) -> Truth {
        let leads_there = |text: &str| {
            let host = match self {
                Self::Url => host_of_url(text).ok_or(
                    "is not a plain http or https URL; send one such as `https://example.com/page`",
                ),
                Self::Email => domain_of_address(text)
                    .ok_or("is not one plain mail address; send one such as `name@example.com`"),
            };
            host.map(|host| patterns.iter().any(|pattern| pattern.covers(&host)))
                .map_err(Cause::Unreadable)
        };
        let as_sent = leads_there(text)?;
        // A tool that normalizes may find a `@`, `/` or `,` where a look-alike was sent. Only a miss
        // is also tried with its case folded, which would turn a listed `ß` into another host.
        if_loosely_too(as_sent, is_exact || text.is_ascii(), || {
            leads_there(&if as_sent { unmask(text) } else { loose(text) })
        })
    }
}

/// The URL standard repairs much that other parsers read differently, so such URLs have no sure host.
fn host_of_url(text: &str) -> Option<Host> {
    let (scheme, rest) = text.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let user = authority.rsplit_once('@').map_or("", |(user, _)| user);
    let is_plain = ["http", "https"].iter().any(|each| each.eq_ignore_ascii_case(scheme))
        && !text.contains(char::is_control)
        && (1..=4 * MAX_HOST_BYTES).contains(&authority.len())
        && !authority.contains(|c: char| c.is_whitespace() || c == '\\')
        && user.bytes().all(|byte| byte.is_ascii_alphanumeric() || USER_MARKS.contains(&byte));
    let url = Url::parse(is_plain.then(|| &text[..scheme.len() + "://".len() + authority.len()])?)
        .ok()?;
    parse_host(url.host_str()?)
}

fn domain_of_address(text: &str) -> Option<Host> {
    let is_special = |c: char| c.is_control() || "@,;:<>()[]\"\\=".contains(c);
    let address = match text.strip_suffix('>').and_then(|text| text.split_once('<')) {
        Some((name, address)) if !name.contains(is_special) => address,
        _ => text,
    };
    let (local, domain) = address.split_once('@')?;
    // A server may forward `a%other.test@corp.test` and `other.test!a@corp.test`, and a library
    // may decode `=?…?=` into another address.
    let is_plain = EmailAddress::is_valid_local_part(local)
        && !local.contains(|c: char| c.is_whitespace() || "\"%!".contains(c))
        && !local.contains("=?");
    parse_host(domain).filter(|host| is_plain && matches!(host, Host::Domain(_)))
}
