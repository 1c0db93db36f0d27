//! Grants: short-lived proof, for a remote executor, that one exact call was claimed.

use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD as BASE64URL;
use ed25519_dalek::{Signature, Signer, VerifyingKey};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{ExecutionId, GatingOutcome, Status, Transaction};
use crate::audit::{AuditDetail, EventType};
use crate::canonical::{Digest, Json};
use crate::limits::GRANT_SECONDS;
use crate::store::Stored;
use crate::{Error, ErrorCode, Result};

const ALGORITHM: &str = "EdDSA";
const ISSUER: &str = "gatewright";

/// The seed of a store's Ed25519 key. No snapshot holds it.
#[derive(Serialize, Deserialize)]
pub(crate) struct SigningKey(pub(super) Digest);

impl Stored for SigningKey {}

impl std::fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("SigningKey")
    }
}

/// Asks for a compact EdDSA JWS for a call that is running.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub execution_id: String,
    pub token: String,
}

/// Asks for the public key that verifies this store's grants.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct GrantKey {}

/// An Ed25519 public key, as RFC 8037 writes it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct Jwk {
    pub kty: String,
    pub crv: String,
    pub x: String,
    /// The key's RFC 7638 thumbprint.
    #[serde(default)]
    pub kid: String,
}

/// Checks a grant against the call that an executor is about to run.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct VerifyGrant {
    pub grant: String,
    pub key: Jwk,
    pub tool: String,
    /// The arguments that were received, or else their `fingerprint`.
    pub args: Option<Json>,
    pub fingerprint: Option<Digest>,
    pub execution_id: Option<String>,
}

/// What a grant says. An executor runs each `execution_id` once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct GrantClaims {
    pub iss: String,
    pub execution_id: ExecutionId,
    pub tool: String,
    pub fingerprint: Digest,
    pub agent: String,
    pub on_behalf_of: Option<String>,
    /// In Unix seconds.
    pub iat: u64,
    pub exp: u64,
}

impl Jwk {
    fn of(key: &VerifyingKey) -> Result<Self> {
        let (kty, crv, x) =
            ("OKP".to_owned(), "Ed25519".to_owned(), BASE64URL.encode(key.as_bytes()));
        let thumbprint = Json::of(&json!({ "crv": crv, "kty": kty, "x": x }))?.fingerprint();
        Ok(Self { kty, crv, x, kid: BASE64URL.encode(thumbprint.0) })
    }

    fn to_key(&self) -> Option<VerifyingKey> {
        let bytes = BASE64URL
            .decode(&self.x)
            .ok()
            .filter(|_| self.kty == "OKP" && self.crv == "Ed25519")?;
        VerifyingKey::try_from(bytes.as_slice()).ok()
    }
}

impl Transaction<'_> {
    fn signing_key(&mut self) -> Result<ed25519_dalek::SigningKey> {
        Ok(ed25519_dalek::SigningKey::from_bytes(&self.draft.linked::<SigningKey>(0_u8)?.0.0))
    }

    pub(crate) fn grant_key(&mut self, _: GrantKey) -> Result<Jwk> {
        Jwk::of(&self.signing_key()?.verifying_key())
    }

    pub(crate) fn grant(&mut self, request: Grant) -> Result<String> {
        let execution = self.claimed_execution(&request.execution_id, &request.token)?;
        let call = &execution.call;
        let (Status::Running, Some(fingerprint)) = (execution.status(), call.fingerprint) else {
            return Err(execution.wrong_status("only a running one gets a grant"));
        };
        let key = self.signing_key()?;
        let header = Json::of(
            &json!({ "alg": ALGORITHM, "kid": Jwk::of(&key.verifying_key())?.kid, "typ": "JWT" }),
        )?;
        let claims = Json::of(&GrantClaims {
            iss: ISSUER.to_owned(),
            execution_id: execution.id,
            tool: call.tool.clone(),
            fingerprint,
            agent: call.agent.clone(),
            on_behalf_of: call.on_behalf_of.clone(),
            iat: self.now_ms / 1000,
            exp: self.now_ms / 1000 + GRANT_SECONDS,
        })?;
        let signed =
            format!("{}.{}", BASE64URL.encode(header.as_str()), BASE64URL.encode(claims.as_str()));
        self.audit_now(
            EventType::GrantIssued,
            GatingOutcome::Running,
            execution.about(),
            AuditDetail::default(),
        )?;
        Ok(format!("{signed}.{}", BASE64URL.encode(key.sign(signed.as_bytes()).to_bytes())))
    }
}

/// The header is not consulted: it is signed, and there is one algorithm.
fn signed_claims(grant: &str, key: &VerifyingKey) -> Option<GrantClaims> {
    let (signed, signature) = grant.rsplit_once('.')?;
    let signature = Signature::from_slice(&BASE64URL.decode(signature).ok()?).ok()?;
    key.verify_strict(signed.as_bytes(), &signature).ok()?;
    serde_json::from_slice(&BASE64URL.decode(signed.split_once('.')?.1).ok()?).ok()
}

pub(crate) fn verify_grant(request: VerifyGrant, now_ms: u64) -> Result<GrantClaims> {
    let key = request.key.to_key().ok_or_else(|| {
        Error::invalid_request("`key` is not an Ed25519 public key as `grant_key` gives it")
    })?;
    let fingerprints: Vec<_> =
        request.args.iter().map(Json::fingerprint).chain(request.fingerprint).collect();
    if fingerprints.is_empty() {
        return Err(Error::invalid_request(
            "give the `args` that are about to run, or their `fingerprint`",
        ));
    }
    let refusal = |why: &str| Error::new(ErrorCode::InvalidGrant, format!("the grant {why}"));
    let claims = signed_claims(&request.grant, &key)
        .ok_or_else(|| refusal("is malformed, altered or signed with another key"))?;
    let now = now_ms / 1000;
    let faults = [
        (now >= claims.exp, "has expired"),
        (now + GRANT_SECONDS < claims.iat, "is dated in the future"),
        (claims.tool != request.tool, "is for another tool"),
        (
            fingerprints.iter().any(|fingerprint| *fingerprint != claims.fingerprint),
            "is for other arguments",
        ),
        (
            request.execution_id.is_some_and(|id| id != claims.execution_id.to_string()),
            "is for another execution",
        ),
    ];
    match faults.into_iter().find(|(is_fault, _)| *is_fault) {
        Some((_, why)) => Err(refusal(why)),
        None => Ok(claims),
    }
}
