//! Random cases, from fixed seeds. They expect nothing but that every target agrees.

mod operations;
mod policies;
mod values;

use fastrand::Rng;

use crate::{IN_MEMORY, Recording};

type Script = fn(&mut Rng, &mut Recording<'_>);

/// Every generated case.
pub fn all() -> Vec<Recording<'static>> {
    let kinds: [(&str, u64, Script); 3] = [
        ("values", 60, values::script),
        ("policy", 1000, policies::script),
        ("operations", 150, operations::script),
    ];
    let record = |(kind, count, script): (&'static str, u64, Script)| {
        (0..count).map(move |seed| {
            let mut recording = Recording::new(format!("generated: {kind} {seed}"), IN_MEMORY);
            script(&mut Rng::with_seed(seed), &mut recording);
            recording
        })
    };
    kinds.into_iter().flat_map(record).collect()
}

pub(crate) fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn several<T, C: FromIterator<T>>(
    rng: &mut Rng,
    most: usize,
    mut make: impl FnMut(&mut Rng) -> T,
) -> C {
    (0..rng.usize(..=most)).map(|_| make(rng)).collect()
}
