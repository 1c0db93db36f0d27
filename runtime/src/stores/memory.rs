//! State that lasts as long as the instance.

use std::sync::Mutex;

use gatewright_core::gating::{Engine, Opening, Reply};
use gatewright_core::operations::{Opened, Request};
use gatewright_core::store::MemoryStore;
use gatewright_core::{Error, Result};

use super::closed;
use crate::{fork, system};

pub(crate) struct MemorySession(Mutex<Option<State>>);

struct State {
    engine: Engine,
    store: MemoryStore,
    generation: usize,
}

impl MemorySession {
    pub(super) fn open(
        mut engine: Engine,
        opening: Opening<'_>,
        now_ms: Option<u64>,
    ) -> Result<Self> {
        let mut store = MemoryStore::default();
        engine.open(&mut store, opening, now_ms.map_or_else(system::now_ms, Ok)?)?;
        Ok(Self(Mutex::new(Some(State { engine, store, generation: fork::generation() }))))
    }

    pub(super) fn transact(&self, operation: Opened<Request>) -> Result<Reply> {
        let Opened { request, now_ms, lookup } = operation;
        let mut state = self.0.lock().map_err(Error::internal)?;
        let State { engine, store, generation } = state.as_mut().ok_or_else(closed)?;
        // A child has a copy of the state, but must not mint the ids that its parent will.
        if *generation != fork::generation() {
            engine.reseed(system::entropy()?);
            *generation = fork::generation();
        }
        engine.execute(store, request, now_ms.map_or_else(system::now_ms, Ok)?, lookup)
    }

    pub(super) fn close(&self) {
        if let Ok(mut state) = self.0.lock() {
            *state = None;
        }
    }
}
