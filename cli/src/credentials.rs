//! A store's URL or a token that was given in the wrong place, which an error would repeat.

use gatewright::canonical::Document;
use gatewright::gating::Bearer;

const MASK: &str = Document::MASK;
/// Fewer hex digits after a token's prefix are likelier a name.
const MIN_TOKEN_DIGITS: usize = 16;

/// One argument, without the password or the token that it holds.
pub fn masked(argument: &str) -> String {
    // In a connection string or a query, where nothing certain marks its end.
    if let Some((before, _)) = argument.split_once("password=") {
        return format!("{}password={MASK}", masked(before));
    }
    without_login(argument).or_else(|| without_token(argument)).unwrap_or_else(|| argument.into())
}

/// A message, with each of its `quotations` masked.
pub fn masked_in(message: &str) -> String {
    let mask =
        |(index, part): (usize, &str)| if index % 2 == 1 { masked(part) } else { part.into() };
    Vec::from_iter(message.split('`').enumerate().map(mask)).join("`")
}

/// No URL parser is asked, since a password may hold an `@` or a `/` that nobody escaped.
fn without_login(url: &str) -> Option<String> {
    let (scheme, rest) = url.split_at(url.find("://").map_or(0, |at| at + "://".len()));
    let (user, rest) = rest.split_once(':')?;
    // A long quotation may have been cut before its `@`.
    let host = &rest[rest.rfind('@').or_else(|| rest.rfind('…'))?..];
    // With no scheme, port or path, it is likelier a name such as `user:ana@example.org`.
    (!scheme.is_empty() || host.contains([':', '/']))
        .then(|| format!("{scheme}{user}:{MASK}{host}"))
}

fn without_token(text: &str) -> Option<String> {
    [Bearer::Agent, Bearer::Person].map(Bearer::prefix).into_iter().find_map(|prefix| {
        let (before, rest) = text.split_once(prefix)?;
        let after = rest.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        (rest.len() - after.len() >= MIN_TOKEN_DIGITS)
            .then(|| format!("{before}{prefix}{MASK}{after}"))
    })
}
