//! The bytes that a record is stored as: the format's version, and encryption at rest.

use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use gatewright_core::canonical::Digest;
use gatewright_core::store::{Key, Record, Table};
use gatewright_core::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::unavailable;

/// Raised by any change to records, keys or tables that an older release would misread.
const FORMAT: u64 = 1;
const NONCE_BYTES: usize = 24;

pub(super) const HEAD: Key = Key { table: Table::Head, id: 0 };

/// A key as bytes that sort as it does.
pub(super) type KeyBytes = [u8; 17];

pub(super) fn key_bytes(key: Key) -> KeyBytes {
    let mut bytes = [key.table as u8; 17];
    bytes[1..].copy_from_slice(&key.id.to_be_bytes());
    bytes
}

#[cfg(feature = "sql")]
pub(super) fn key_from(bytes: &[u8]) -> Option<Key> {
    let (table, id) = bytes.split_first()?;
    let table = *Table::ALL.get(usize::from(*table))?;
    Some(Key { table, id: u128::from_be_bytes(id.try_into().ok()?) })
}

/// The head record, inside what a process must know before it reads any other. So the first
/// commit settles a store's format and key, and each process checks both whenever it looks.
#[derive(Serialize, Deserialize)]
struct Header<'a> {
    format: u64,
    store: Digest,
    key_check: Option<Digest>,
    #[serde(borrow)]
    head: &'a RawValue,
}

/// The one field that every format has.
#[derive(Deserialize)]
struct Versioned {
    format: u64,
}

pub(super) struct Codec {
    key: Option<Digest>,
    store: Digest,
    cipher: Option<Cipher>,
}

impl Codec {
    /// `entropy` gives the store its identity, if it has none yet.
    pub(super) fn new(key: Option<Digest>, entropy: Digest) -> Self {
        Self::for_store(key, Digest::of_parts(&[b"store", &entropy.0]))
    }

    fn for_store(key: Option<Digest>, store: Digest) -> Self {
        Self { key, store, cipher: key.map(|key| Cipher::new(key, store)) }
    }

    fn key_check(&self) -> Option<Digest> {
        self.cipher.as_ref().map(|cipher| cipher.check)
    }

    pub(super) fn encrypts(&self, table: Table) -> bool {
        self.cipher.is_some() && table.is_confidential()
    }

    pub(super) fn encode(&self, record: &Record) -> Result<Vec<u8>> {
        let (key, text) = (record.key(), record.to_text()?);
        match &self.cipher {
            Some(cipher) if self.encrypts(key.table) => cipher.seal(key, text.as_bytes()),
            _ if key == HEAD => {
                let head = &RawValue::from_string(text).map_err(Error::internal)?;
                let header =
                    Header { format: FORMAT, store: self.store, key_check: self.key_check(), head };
                serde_json::to_vec(&header).map_err(Error::internal)
            }
            _ => Ok(text.into_bytes()),
        }
    }

    /// The head must be read before any other record.
    pub(super) fn decode(&mut self, key: Key, bytes: &[u8]) -> Result<Record> {
        match &self.cipher {
            Some(cipher) if self.encrypts(key.table) => {
                Record::from_text(key, &cipher.open(key, bytes).ok_or_else(|| key.damaged())?)
            }
            _ if key == HEAD => self.decode_head(bytes),
            _ => Record::from_text(key, bytes),
        }
    }

    fn decode_head(&mut self, bytes: &[u8]) -> Result<Record> {
        let Versioned { format } = serde_json::from_slice(bytes).map_err(|_| HEAD.damaged())?;
        if format > FORMAT {
            return Err(unavailable(format!(
                "the store has format {format}, and this release reads up to {FORMAT}; upgrade Gatewright"
            )));
        }
        let header: Header<'_> = serde_json::from_slice(bytes).map_err(|_| HEAD.damaged())?;
        if header.store != self.store {
            *self = Self::for_store(self.key, header.store);
        }
        let refusal = match (header.key_check, self.key_check()) {
            (stored, given) if stored == given => {
                return Record::from_text(HEAD, header.head.get().as_bytes());
            }
            (Some(_), Some(_)) => "the key is wrong: this store is encrypted with another",
            (Some(_), None) => "this store is encrypted; give its key as `key` or GATEWRIGHT_KEY",
            // Encrypting from now on would leave the past, and the signing key, in the clear.
            (None, _) => {
                "a key is given, but this store was made without one; open it with no key, or \
                 restore a snapshot of it into a new store that has the key"
            }
        };
        Err(unavailable(refusal))
    }
}

/// Secrets for one store. A sealed record opens only there, and only under its own key.
struct Cipher {
    aead: XChaCha20Poly1305,
    nonce_secret: Digest,
    check: Digest,
}

impl Cipher {
    fn new(key: Digest, store: Digest) -> Self {
        let derived = |purpose: &str| Digest::of_parts(&[purpose.as_bytes(), &key.0, &store.0]);
        Self {
            aead: XChaCha20Poly1305::new(&derived("records").0.into()),
            nonce_secret: derived("nonces"),
            check: derived("key check"),
        }
    }

    /// The nonce is a keyed hash of what is sealed, so that not even a cloned machine can use one
    /// for two texts.
    fn seal(&self, key: Key, text: &[u8]) -> Result<Vec<u8>> {
        let aad = &key_bytes(key);
        let hash = Digest::of_parts(&[&self.nonce_secret.0, aad, text]);
        let nonce = XNonce::try_from(&hash.0[..NONCE_BYTES]).map_err(Error::internal)?;
        let sealed = self.aead.encrypt(&nonce, Payload { msg: text, aad });
        Ok([nonce.as_slice(), &sealed.map_err(Error::internal)?].concat())
    }

    fn open(&self, key: Key, bytes: &[u8]) -> Option<Vec<u8>> {
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        self.aead.decrypt(&(*nonce).into(), Payload { msg, aad: &key_bytes(key) }).ok()
    }
}
