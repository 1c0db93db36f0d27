//! A short way through the commonest conditions: fields that were sent, compared with literals.

use super::{Condition, Facts, FieldTests, Operand, Test};
use crate::canonical::View;

impl Condition {
    /// What [`Self::evaluate`] gives, where nothing on the way is absent, unsure or uncommon.
    /// With no doubt to carry back, it takes half the time.
    #[inline]
    pub(in crate::policy) fn plainly(&self, facts: &Facts<'_>) -> Option<bool> {
        let parts = match self {
            Self::All(parts) => parts,
            only => std::slice::from_ref(only),
        };
        for part in parts {
            let Self::Field(field) = part else { return None };
            if !field.plainly(facts)? {
                return Some(false);
            }
        }
        Some(true)
    }
}

impl FieldTests {
    #[inline]
    fn plainly(&self, facts: &Facts<'_>) -> Option<bool> {
        let ([test], None) = (&self.tests[..], self.exists) else { return None };
        match (test, facts.sent(&self.path)?) {
            (_, View::Null) => None,
            (Test::Order(side, Operand::Literal(bound)), View::Number(number)) => {
                Some(side.takes(number.cmp(bound)))
            }
            (Test::Among { choices: Operand::Literal(choices), is_negated, .. }, value) => {
                choices.contain(value, self.is_exact).ok().map(|found| found != *is_negated)
            }
            _ => None,
        }
    }
}
