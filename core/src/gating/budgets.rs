//! What budgets have left. A call's amount is held from its submission, and spent at its claim.
//!
//! What is held does not age, so approvals that are saved up cannot all run in a later window.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::execution::{Execution, RecordedCall};
use super::{Status, Transaction};
use crate::Result;
use crate::canonical::{Digest, Quantity};
use crate::policy::{Budget, Charge, Per};
use crate::store::{Index, Postings, Stored};
use crate::text::quoted;

/// Spending is pooled, so an amount may count for up to one such part of a window too long.
const PARTS_PER_WINDOW: u64 = 60;
/// Parts that have run out are kept up to here, for a clock that has jumped ahead and will recover.
const KEPT_PARTS: usize = 2 * PARTS_PER_WINDOW as usize;

/// Asks what is left of each budget.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Budgets {
    /// Whose allowance to give, of a budget per agent. Without it, those are left out.
    pub agent: Option<String>,
    /// The same, for a budget per person.
    pub on_behalf_of: Option<String>,
}

/// One allowance. Amounts are decimal text.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub struct BudgetEntry {
    pub name: Arc<str>,
    pub per: Per,
    pub window_seconds: u64,
    pub max: Quantity,
    /// By calls that are waiting or approved.
    pub held: Quantity,
    /// Within the window, by calls that ran or may have.
    pub spent: Quantity,
    pub remaining: Quantity,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ledger {
    pub(crate) id: Digest,
    pub(crate) held: Quantity,
    /// By when it stops counting.
    spent: BTreeMap<u64, Quantity>,
}

impl Stored for Ledger {
    fn id(&self) -> u128 {
        self.id.short()
    }

    fn postings(&self) -> Postings {
        let last_ms = self.spent.keys().next_back().copied().unwrap_or_default();
        Postings::from_iter((self.held == Quantity::ZERO).then_some((Index::COUNTERS, last_ms)))
    }
}

impl Ledger {
    fn counting(&self, now_ms: u64) -> impl Iterator<Item = (u64, Quantity)> {
        self.spent.range(now_ms + 1..).map(|(until_ms, amount)| (*until_ms, *amount))
    }

    fn spent_by(&self, now_ms: u64) -> Quantity {
        self.counting(now_ms).map(|(_, amount)| amount).sum()
    }

    /// How long until this much has stopped counting, if it ever will.
    fn wait_ms(&self, mut excess: Quantity, now_ms: u64) -> Option<u64> {
        let (until_ms, _) = self.counting(now_ms).find(|(_, amount)| {
            excess = excess - *amount;
            excess == Quantity::ZERO
        })?;
        Some(until_ms - now_ms)
    }

    fn add(&mut self, stage: Stage, amount: Quantity, now_ms: u64) {
        let total = match stage {
            Stage::Planned => return,
            Stage::Held => &mut self.held,
            Stage::Spent { until_ms } => self.spent.entry(until_ms).or_default(),
        };
        *total = *total + amount;
        let surplus = self.spent.len().saturating_sub(KEPT_PARTS);
        self.spent.extract_if(..=now_ms, |_, _| true).take(surplus).for_each(drop);
    }

    fn remove(&mut self, stage: Stage, amount: Quantity) {
        let total = match stage {
            Stage::Planned => None,
            Stage::Held => Some(&mut self.held),
            Stage::Spent { until_ms } => self.spent.get_mut(&until_ms),
        };
        total.into_iter().for_each(|total| *total = *total - amount);
    }
}

/// One call's share of one allowance.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Reservation {
    pub(crate) ledger: Digest,
    pub(super) budget_version: Digest,
    window_ms: u64,
    amount: Quantity,
    stage: Stage,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "snake_case")]
enum Stage {
    /// In no ledger.
    Planned,
    Held,
    Spent {
        until_ms: u64,
    },
}

impl Reservation {
    pub(crate) fn held(&self) -> Quantity {
        if self.stage == Stage::Held { self.amount } else { Quantity::ZERO }
    }

    fn stage_for(&self, status: Status, now_ms: u64) -> Stage {
        match (status, self.stage) {
            (Status::PendingApproval | Status::Approved, _) => Stage::Held,
            (Status::Denied | Status::Failed | Status::Rejected | Status::Expired, _) => {
                Stage::Planned
            }
            (_, spent @ Stage::Spent { .. }) => spent,
            _ => {
                let part_ms = (self.window_ms / PARTS_PER_WINDOW).max(1);
                let until_ms = now_ms.saturating_add(self.window_ms).div_ceil(part_ms);
                Stage::Spent { until_ms: until_ms.saturating_mul(part_ms) }
            }
        }
    }
}

/// A budget that a call would exceed, or might.
pub(super) struct Overrun<'p> {
    pub(super) budget: &'p Budget,
    pub(super) message: String,
    pub(super) wait_ms: Option<u64>,
}

impl Transaction<'_> {
    fn ledger(&mut self, id: Digest) -> Result<Arc<Ledger>> {
        let stored = self.draft.get::<Ledger>(id.short())?;
        Ok(stored.unwrap_or_else(|| Ledger { id, ..Ledger::default() }.into()))
    }

    /// Plans a charge, and changes nothing. The call would give up what it holds as `replaced`.
    pub(super) fn weigh<'p>(
        &mut self,
        Charge { budget, amount }: Charge<'p>,
        call: &RecordedCall,
        replaced: &[Reservation],
    ) -> Result<(Reservation, Option<Overrun<'p>>)> {
        let ledger = self.ledger(budget.ledger(Some(&call.agent), call.on_behalf_of.as_deref()))?;
        let own = replaced.iter().filter(|old| old.ledger == ledger.id).map(Reservation::held);
        let used = ledger.held - own.sum() + ledger.spent_by(self.now_ms);
        let Budget { name, max, window_seconds, .. } = budget;
        // The amount is left out, since its field may be secret.
        let overrun = match &amount {
            Ok(amount) if used + *amount <= *max => None,
            Ok(amount) => Some((
                format!(
                    "this call would exceed the budget {}, which has {} left of {max} in {window_seconds} s",
                    quoted(name),
                    *max - used
                ),
                ledger.wait_ms(used + *amount - *max, self.now_ms),
            )),
            Err(doubt) => {
                Some((format!("the budget {} cannot count this call: {doubt}", quoted(name)), None))
            }
        };
        let reservation = Reservation {
            ledger: ledger.id,
            budget_version: budget.version,
            window_ms: window_seconds.saturating_mul(1000),
            amount: amount.unwrap_or_default(),
            stage: Stage::Planned,
        };
        Ok((reservation, overrun.map(|(message, wait_ms)| Overrun { budget, message, wait_ms })))
    }

    /// Stores a call, and brings the ledgers into line. Every change of status comes through here.
    pub(super) fn save(&mut self, mut execution: Execution) -> Result<Arc<Execution>> {
        let status = execution.status();
        self.rebook(&mut execution.reservations, status)?;
        self.draft.put(execution)
    }

    pub(super) fn rebook(
        &mut self,
        reservations: &mut [Reservation],
        status: Status,
    ) -> Result<()> {
        for reservation in reservations {
            let stage = reservation.stage_for(status, self.now_ms);
            if stage != reservation.stage {
                let mut ledger = Arc::unwrap_or_clone(self.ledger(reservation.ledger)?);
                ledger.remove(reservation.stage, reservation.amount);
                ledger.add(stage, reservation.amount, self.now_ms);
                self.draft.put(ledger)?;
                reservation.stage = stage;
            }
        }
        Ok(())
    }

    pub(crate) fn budgets(&mut self, request: Budgets) -> Result<Vec<BudgetEntry>> {
        let catalog = Arc::clone(&self.catalog);
        let (agent, person) = (request.agent.as_deref(), request.on_behalf_of.as_deref());
        let asked = catalog.policy.budgets().iter().filter(|budget| match budget.per {
            Per::Overall => true,
            Per::Agent => agent.is_some(),
            Per::Person => person.is_some(),
        });
        let entry = |budget: &Budget| {
            let ledger = self.ledger(budget.ledger(agent, person))?;
            let (held, spent) = (ledger.held, ledger.spent_by(self.now_ms));
            Ok(BudgetEntry {
                name: Arc::clone(&budget.name),
                per: budget.per,
                window_seconds: budget.window_seconds,
                max: budget.max,
                held,
                spent,
                remaining: budget.max - held - spent,
            })
        };
        asked.map(entry).collect()
    }
}
