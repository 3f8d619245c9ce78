//! The percentile bootstrap over groups. Cases of one group are not independent, so whole groups are drawn.

use std::fmt;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// An estimate and its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    /// The value on the data as they are.
    pub estimate: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// As `0.412 (0.398 to 0.425)`, to the format's precision.
impl fmt::Display for Interval {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = formatter.precision().unwrap_or(3);
        write!(formatter, "{:.digits$} ({:.digits$} to {:.digits$})", self.estimate, self.low, self.high)
    }
}

/// A paired difference and its test against zero.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// The difference, with its interval.
    pub interval: Interval,
    /// The two-sided p-value; never below 2 / (replicates + 1).
    pub p_value: f64,
}

/// How to resample. The result does not depend on the number of threads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bootstrap {
    /// The number of resamples; 1,000 by default.
    pub replicates: usize,
    /// The intervals' coverage; 0.95 by default.
    pub confidence: f64,
    /// The seed of the random draws.
    pub seed: u64,
}

impl Default for Bootstrap {
    fn default() -> Self {
        Self { replicates: 1000, confidence: 0.95, seed: 0 }
    }
}

impl Bootstrap {
    /// Intervals for any `N` statistics, which are computed from the number of copies of each group in a resample.
    pub fn intervals<const N: usize>(
        &self,
        groups: usize,
        statistics: impl Fn(&[u32]) -> [f64; N] + Sync,
    ) -> Result<[Interval; N]> {
        Ok(self.differences(groups, statistics)?.map(|difference| difference.interval))
    }

    /// As [`Self::intervals`], for statistics that are differences, with a test of each against zero.
    pub fn differences<const N: usize>(
        &self,
        groups: usize,
        statistics: impl Fn(&[u32]) -> [f64; N] + Sync,
    ) -> Result<[Difference; N]> {
        if groups == 0 {
            return Err(Error::Empty);
        }
        if !(1..=1_000_000).contains(&self.replicates) {
            return Err(Error::Parameter { name: "the number of replicates", rule: "from 1 to 1,000,000" });
        }
        if !(self.confidence > 0.0 && self.confidence < 1.0) {
            return Err(Error::Parameter { name: "the confidence", rule: "between 0 and 1" });
        }
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let seeds: Vec<u64> = (0..self.replicates).map(|_| seeds.r#gen()).collect();
        let replicates: Vec<[f64; N]> = seeds.into_par_iter().map(|seed| statistics(&draw(groups, seed))).collect();
        let estimates = statistics(&vec![1; groups]);
        Ok(std::array::from_fn(|index| {
            self.summarise(estimates[index], replicates.iter().map(|values| values[index]).collect())
        }))
    }

    fn summarise(&self, estimate: f64, mut values: Vec<f64>) -> Difference {
        values.sort_unstable_by(f64::total_cmp);
        let tail = (1.0 - self.confidence) / 2.0;
        let at_most_zero = values.partition_point(|&value| value <= 0.0);
        let at_least_zero = values.len() - values.partition_point(|&value| value < 0.0);
        Difference {
            interval: Interval { estimate, low: quantile(&values, tail), high: quantile(&values, 1.0 - tail) },
            p_value: (2.0 * (at_most_zero.min(at_least_zero) + 1) as f64 / (values.len() + 1) as f64).min(1.0),
        }
    }
}

/// How often each group turns up in as many draws as there are groups.
fn draw(groups: usize, seed: u64) -> Vec<u32> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut copies = vec![0; groups];
    (0..groups).for_each(|_| copies[random.gen_range(0..groups as u64) as usize] += 1);
    copies
}

/// Interpolates between order statistics (Hyndman and Fan's type 7).
fn quantile(sorted: &[f64], share: f64) -> f64 {
    let place = share * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    below + place.fract() * (above - below)
}
