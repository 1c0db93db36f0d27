//! A store that the host keeps. Operations run on a copy in memory, and their changes stand only
//! if the host still has the revision that was copied.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use gatewright_core::gating::{Engine, Opening, Reply};
use gatewright_core::operations::{Opened, Request};
use gatewright_core::store::{Changes, Index, Key, MemoryStore, Posting, Record, Store, Table};
use gatewright_core::text::visible;
use gatewright_core::{Error, ErrorCode, Result};

use super::codec::{Codec, HEAD};
use super::{closed, unavailable};
use crate::{HostOptions, system};

/// How often an operation is tried while other writers keep getting in first.
const ATTEMPTS: usize = 100;

/// Text under text keys, and a revision that counts commits from zero.
///
/// Its methods are called on the thread that asks for an operation.
pub trait HostStore: Send + Sync {
    fn revision(&self) -> Result<u64>;

    /// The revision and every record, as of one moment.
    fn load(&self) -> Result<(u64, Vec<(String, String)>)>;

    /// If the revision is still `revision`, makes all the changes durable at once, adds one to it
    /// and gives true. Otherwise it changes nothing. `None` removes a record.
    fn commit(&self, revision: u64, changes: Vec<(String, Option<String>)>) -> Result<bool>;
}

pub(crate) struct HostSession(Mutex<Option<(Engine, Mirror)>>);

impl HostSession {
    pub(super) fn open(
        host: Arc<dyn HostStore>,
        options: &HostOptions,
        opening: Opening<'_>,
        now_ms: Option<u64>,
    ) -> Result<Self> {
        let entropy = options.entropy.map_or_else(system::entropy, Ok)?;
        let mut engine = Engine::new(entropy, options.host());
        let mut mirror = Mirror {
            host,
            codec: Codec::new(options.encryption_key()?, entropy),
            revision: None,
            records: MemoryStore::default(),
            damage: None,
            was_overtaken: false,
        };
        mirror.transact(|store| {
            engine.open(store, opening, now_ms.map_or_else(system::now_ms, Ok)?)
        })?;
        Ok(Self(Mutex::new(Some((engine, mirror)))))
    }

    pub(super) fn transact(&self, operation: Opened<Request>) -> Result<Reply> {
        let Opened { request, now_ms, lookup } = operation;
        let mut state = self.0.lock().map_err(Error::internal)?;
        let (engine, mirror) = state.as_mut().ok_or_else(closed)?;
        mirror.transact(|store| {
            engine.execute(
                store,
                request.clone(),
                now_ms.map_or_else(system::now_ms, Ok)?,
                lookup.clone(),
            )
        })
    }

    pub(super) fn close(&self) {
        if let Ok(mut state) = self.0.lock() {
            *state = None;
        }
    }
}

struct Mirror {
    host: Arc<dyn HostStore>,
    codec: Codec,
    /// The revision that `records` copies or, if it cannot be read, that `damage` is about.
    revision: Option<u64>,
    records: MemoryStore,
    damage: Option<Error>,
    was_overtaken: bool,
}

impl Mirror {
    fn transact<T>(&mut self, mut operation: impl FnMut(&mut dyn Store) -> Result<T>) -> Result<T> {
        for _ in 0..ATTEMPTS {
            self.refresh()?;
            let result = operation(self);
            if !std::mem::take(&mut self.was_overtaken) {
                return result;
            }
        }
        Err(overtaken())
    }

    fn refresh(&mut self) -> Result<()> {
        if self.revision != Some(self.host.revision()?) {
            let (revision, texts) = self.host.load()?;
            self.records = MemoryStore::default();
            self.damage = self.read(texts).map(|records| self.records = records).err();
            self.revision = Some(revision);
        }
        self.damage.clone().map_or(Ok(()), Err)
    }

    fn read(&mut self, mut texts: Vec<(String, String)>) -> Result<MemoryStore> {
        // The head says how to read the rest.
        let head = name_of(HEAD);
        match texts.iter().position(|(name, _)| *name == head) {
            Some(place) => texts.swap(0, place),
            None if texts.is_empty() => {}
            None => {
                return Err(unavailable(
                    "the host object has records, but is not a Gatewright store",
                ));
            }
        }
        let decode = |(name, text): (String, String)| {
            let key = key_named(&name).ok_or_else(|| {
                let message = format!(
                    "the host object has a record `{}`, which is not Gatewright's",
                    visible(&name)
                );
                Error::new(ErrorCode::StoreDamaged, message)
            })?;
            if !self.codec.encrypts(key.table) {
                return self.codec.decode(key, text.as_bytes());
            }
            self.codec.decode(key, &BASE64_STANDARD.decode(text).map_err(|_| key.damaged())?)
        };
        texts.into_iter().map(decode).collect()
    }

    fn text_of(&self, record: &Record) -> Result<String> {
        let bytes = self.codec.encode(record)?;
        if self.codec.encrypts(record.key().table) {
            return Ok(BASE64_STANDARD.encode(bytes));
        }
        String::from_utf8(bytes).map_err(Error::internal)
    }
}

impl Store for Mirror {
    fn get(&mut self, key: Key) -> Result<Option<Record>> {
        self.records.get(key)
    }

    fn range(&mut self, table: Table, from: u128, limit: usize) -> Result<Vec<Record>> {
        self.records.range(table, from, limit)
    }

    fn find(
        &mut self,
        index: Index,
        ranks: RangeInclusive<u64>,
        limit: usize,
    ) -> Result<Vec<(Posting, Record)>> {
        self.records.find(index, ranks, limit)
    }

    fn write(&mut self, changes: Changes) -> Result<()> {
        let as_text = |(key, record): (&Key, &Option<Record>)| {
            Ok((name_of(*key), record.as_ref().map(|record| self.text_of(record)).transpose()?))
        };
        let texts = changes.records.iter().map(as_text).collect::<Result<_>>()?;
        // Unless the commit succeeds, the host is asked for everything again.
        let revision = self.revision.take().ok_or_else(overtaken)?;
        if !self.host.commit(revision, texts)? {
            self.was_overtaken = true;
            return Err(overtaken());
        }
        self.revision = Some(revision + 1);
        self.records.write(changes)
    }
}

fn overtaken() -> Error {
    unavailable(format!("the host object refused {ATTEMPTS} commits in a row"))
}

fn name_of(key: Key) -> String {
    format!("{}-{:x}", key.table as u8, key.id)
}

fn key_named(name: &str) -> Option<Key> {
    let (table, id) = name.split_once('-')?;
    let table = *Table::ALL.get(table.parse::<usize>().ok()?)?;
    Some(Key { table, id: u128::from_str_radix(id, 16).ok()? })
}
