//! The bearer tokens with which agents reach the gateway and people the console.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::input::{check_groups, check_name};
use super::{Scope, TokenId, Transaction};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::Digest;
use crate::keyword::keywords;
use crate::limits::{DEFAULT_TOKEN_SECONDS, MAX_SECONDS};
use crate::store::{Index, Postings, Record, Stored};
use crate::text::quoted;
use crate::{Error, ErrorCode, Result};

keywords! {
    /// Whom a token is for. One kind never passes for the other.
    pub enum Bearer {
        Agent = "agent",
        Person = "person",
    }
}

impl Bearer {
    /// What such a token begins with.
    pub fn prefix(self) -> &'static str {
        match self {
            Self::Agent => "agt_",
            Self::Person => "usr_",
        }
    }

    fn scope(self) -> Scope {
        match self {
            Self::Agent => Scope::Agent,
            Self::Person => Scope::Person,
        }
    }
}

/// Makes a token. Only its hash is stored.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct IssueToken {
    pub bearer: Bearer,
    /// The agent's name, or the person's id.
    pub name: String,
    /// A person's groups, for the policy's `approvers` bindings.
    pub groups: Option<Vec<String>>,
    /// 90 days unless given.
    pub valid_seconds: Option<u64>,
    /// Who issues it. They cannot decide the calls that are made with it.
    pub by: Option<String>,
}

/// Lists the tokens that are in force, oldest first.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Tokens {}

/// Ends a token at once.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RevokeToken {
    pub token_id: String,
    /// Who revoked it, for the audit.
    pub by: Option<String>,
}

/// Asks whose token this is. The answer is null unless it is in force and its bearer is enabled.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Authenticate {
    pub bearer: Bearer,
    pub token: String,
}

impl std::fmt::Debug for Authenticate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Authenticate").finish_non_exhaustive()
    }
}

/// All that is known of a token but its text.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct TokenEntry {
    pub token_id: TokenId,
    pub bearer: Bearer,
    pub name: String,
    pub groups: Vec<String>,
    pub issued_by: Option<String>,
    pub issued_at_ms: u64,
    pub expires_at_ms: u64,
}

/// A new token, whose text is given only this once.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct IssuedToken {
    pub token: String,
    #[serde(flatten)]
    pub entry: TokenEntry,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Token {
    hash: Digest,
    entry: TokenEntry,
}

impl Stored for Token {
    fn id(&self) -> u128 {
        self.hash.short()
    }

    fn postings(&self) -> Postings {
        Postings::from_iter([(Index::COUNTERS, self.entry.expires_at_ms)])
    }
}

impl TokenEntry {
    fn detail(&self) -> AuditDetail {
        AuditDetail {
            deadline_at_ms: Some(self.expires_at_ms),
            name: Some(self.name.clone()),
            scope: Some(self.bearer.scope()),
            token_id: Some(self.token_id),
            ..AuditDetail::default()
        }
    }
}

impl Transaction<'_> {
    pub(crate) fn issue_token(&mut self, request: IssueToken) -> Result<IssuedToken> {
        let IssueToken { bearer, name, groups, valid_seconds, by } = request;
        let (groups, seconds) =
            (groups.unwrap_or_default(), valid_seconds.unwrap_or(DEFAULT_TOKEN_SECONDS));
        check_name("name", &name)?;
        check_name("by", &by)?;
        check_groups(&groups)?;
        self.check_bearer(bearer, &name, &groups)?;
        if !(1..=MAX_SECONDS).contains(&seconds) {
            return Err(Error::invalid_request("a token is valid for one second to ten years"));
        }
        let token_id = self.mint_token_id();
        let secret = self.identity.secret("bearer token", token_id.serial);
        let token = format!("{}{secret}", bearer.prefix());
        let entry = TokenEntry {
            token_id,
            bearer,
            name,
            groups,
            issued_by: by.clone(),
            issued_at_ms: self.now_ms,
            expires_at_ms: self.after(seconds),
        };
        self.audit_change(EventType::TokenIssued, by, entry.detail())?;
        self.draft.insert(Token { hash: Digest::of(&token), entry: entry.clone() });
        Ok(IssuedToken { token, entry })
    }

    /// Refuses a token that would be of no use.
    fn check_bearer(&self, bearer: Bearer, name: &str, groups: &[String]) -> Result<()> {
        let policy = self.current_policy();
        let fault = match bearer {
            Bearer::Agent if !groups.is_empty() => "is an agent, and only people have groups",
            Bearer::Agent if !policy.admits_agent(name) => "is no enabled agent under `agents`",
            Bearer::Person if policy.is_binding(name) => "names a set of approvers, not a person",
            _ => return Ok(()),
        };
        Err(Error::invalid_request(format!("{} {fault}", quoted(name))))
    }

    fn tokens_in_force(&mut self) -> Result<Vec<Arc<Token>>> {
        let mut tokens = self.draft.all::<Token>()?;
        tokens.retain(|token| token.entry.expires_at_ms > self.now_ms);
        tokens.sort_by_key(|token| token.entry.token_id.serial);
        Ok(tokens)
    }

    pub(crate) fn tokens(&mut self, _: Tokens) -> Result<Vec<TokenEntry>> {
        Ok(self.tokens_in_force()?.iter().map(|token| token.entry.clone()).collect())
    }

    pub(crate) fn revoke_token(&mut self, request: RevokeToken) -> Result<TokenEntry> {
        check_name("by", &request.by)?;
        let id = TokenId::parse(&request.token_id);
        let found = self.tokens_in_force()?.into_iter().find(|it| Some(it.entry.token_id) == id);
        // What was given is not repeated, since it may be the token itself.
        let token = found
            .ok_or_else(|| Error::new(ErrorCode::InvalidToken, "no token in force has this id"))?;
        let entry = token.entry.clone();
        self.audit_change(EventType::TokenRevoked, request.by, entry.detail())?;
        self.draft.remove(&Record::of(token));
        Ok(entry)
    }

    pub(crate) fn authenticate(&mut self, request: Authenticate) -> Result<Option<TokenEntry>> {
        let hash = Digest::of(&request.token);
        let stored = self.draft.get::<Token>(hash.short())?.filter(|token| token.hash == hash);
        Ok(stored.map(|token| token.entry.clone()).filter(|entry| {
            entry.bearer == request.bearer
                && entry.expires_at_ms > self.now_ms
                && !self.catalog.is_off(entry.bearer.scope(), &entry.name)
                && (entry.bearer == Bearer::Person
                    || self.current_policy().admits_agent(&entry.name))
        }))
    }
}
