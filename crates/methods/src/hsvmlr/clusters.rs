//! Three clusters of the residues outside turns.

use betaturn_net::Pca;
use linfa::{
    DatasetBase,
    traits::{Fit, Predict},
};
use linfa_clustering::{KMeans, KMeansAlgorithm};
use ndarray::{Array1, Array2};
use rand::{SeedableRng, seq::SliceRandom};
use rand_xoshiro::Xoshiro256Plus;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, features::Features};

/// Turns hold a quarter of the residues, so a third of the rest balances them.
pub(super) const PARTS: usize = 3;
/// The residues that place the centres. Three means need no more.
const SAMPLE: usize = 4000;
const STARTS: usize = 3;
/// The residues that the picture keeps.
const PICTURED: usize = 1500;

/// The clusters, as the paper's Figure 2 shows them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clusters {
    /// The residues in each cluster, most first.
    pub sizes: Vec<usize>,
    /// A sample of residues: the cluster of each, and its first three principal components.
    pub points: Vec<(usize, [f32; 3])>,
    /// Those components' shares of the variance.
    pub variance_shares: Vec<f32>,
}

/// Divides `windows` by k-means. Rows that are all alike give fewer than [`PARTS`] clusters.
pub(super) fn cluster(features: &Features, windows: &[usize], seed: u64) -> Result<(Vec<Vec<usize>>, Clusters)> {
    let mut random = Xoshiro256Plus::seed_from_u64(seed);
    let sampled: Vec<usize> = windows.choose_multiple(&mut random, SAMPLE).copied().collect();
    let sample = features.select(&sampled);
    let count = PARTS.min(windows.len());
    let params = KMeans::params_with_rng(count, random).algorithm(KMeansAlgorithm::Hamerly);
    let means = params.n_runs(STARTS).tolerance(1e-2).fit(&DatasetBase::from(sample.view()));
    let means = means.map_err(|error| Error::Training(format!("k-means failed: {error}")))?;

    let nearest = |part: &[usize]| -> Array1<usize> { means.predict(&features.select(part)) };
    let nearest: Vec<usize> = windows.par_chunks(1024).flat_map_iter(nearest).collect();
    let mut parts = vec![Vec::new(); count];
    windows.iter().zip(nearest).for_each(|(&window, cluster)| parts[cluster].push(window));
    parts.retain(|part| !part.is_empty());
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    let picture = picture(&parts, &sampled, &sample)?;
    Ok((parts, picture))
}

fn picture(parts: &[Vec<usize>], sampled: &[usize], sample: &Array2<f32>) -> Result<Clusters> {
    let pca = Pca::fit(sample.view(), 3)?;
    let point = |(window, place): (&usize, ndarray::ArrayView1<'_, f32>)| {
        Some((parts.iter().position(|part| part.binary_search(window).is_ok())?, [place[0], place[1], place[2]]))
    };
    let places = pca.transform(sample.view());
    Ok(Clusters {
        sizes: parts.iter().map(Vec::len).collect(),
        points: sampled.iter().zip(places.outer_iter()).filter_map(point).take(PICTURED).collect(),
        variance_shares: pca.variance_shares().to_vec(),
    })
}

/// Deals `windows` into [`PARTS`] at random.
pub(super) fn deal(windows: &[usize], seed: u64) -> Vec<Vec<usize>> {
    let mut shuffled = windows.to_vec();
    shuffled.shuffle(&mut Xoshiro256Plus::seed_from_u64(seed));
    shuffled.chunks(windows.len().div_ceil(PARTS).max(1)).map(<[usize]>::to_vec).collect()
}
