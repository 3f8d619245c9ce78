//! The readers against files written here, other programs' real files, and damaged copies.

mod blast;
mod damage;
mod profiles;
mod samples;
mod sequences;
mod sources;
mod states;

use std::fmt::Debug;

use betaturn_profile::{Result, Source, Track};
use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    // `PROPTEST_CASES` can raise the number, for a fuzzing run.
    let cases = cases.max(Config::default().cases);
    Config { cases, rng_seed: RngSeed::Fixed(426), failure_persistence: None, ..Config::default() }
}

fn track<T: Track>(text: &str, sequence: &str) -> Result<Vec<T>> {
    Source::from_text(text)?.get("", sequence)
}

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "`{message}` lacks `{words}`");
}
