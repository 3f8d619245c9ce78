//! Training a sequence model from a recipe.

use std::{collections::HashMap, sync::OnceLock};

use betaturn_net::sequence::{Architecture, Sequences};
use ndarray::{Array1, Array2};
use rayon::prelude::*;

use super::{
    Recipe, SequenceModel,
    calibrate::Calibration,
    inputs::{Cached, RESIDUE_KINDS, Scaling},
    mean_logits,
    outputs::{GROUPS, group_sizes, observed_targets, predicted_targets},
};
use crate::{Error, Example, Prediction, Progress, Result, Settings, Step};

/// One chain in this many is held out, for the temperatures and the thresholds.
const HELD_OUT_STEP: usize = 16;
/// The chains that set the scaling of embeddings.
const SCALING_CHAINS: usize = 200;
/// A teacher's share in the targets of a chain that also has labels.
const TEACHER_SHARE: f32 = 0.7;

/// A sequence with a teacher's prediction for it.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The sequence, which may also be one of the labelled chains.
    pub sequence: String,
    /// What the teacher makes of it.
    pub prediction: Prediction,
}

/// A training sequence, with labels, a teacher's prediction, or both.
struct Item<'a> {
    sequence: &'a str,
    example: Option<&'a Example>,
    taught: Option<&'a Prediction>,
}

struct Items<'a> {
    items: Vec<Item<'a>>,
    rows: &'a (dyn Fn(&str) -> Array2<f32> + Sync),
    weights: Array1<f32>,
}

impl Sequences for Items<'_> {
    fn lengths(&self) -> Vec<usize> {
        self.items.iter().map(|item| item.sequence.len()).collect()
    }

    fn get(&self, index: usize) -> (Array2<f32>, Array2<f32>) {
        let Item { sequence, example, taught } = self.items[index];
        let targets = match (example.map(|example| observed_targets(&example.observed)), taught.map(predicted_targets))
        {
            (Some(observed), Some(taught)) => observed * (1.0 - TEACHER_SHARE) + taught * TEACHER_SHARE,
            (observed, taught) => observed.or(taught).expect("an item has one or the other"),
        };
        ((self.rows)(sequence), targets * &self.weights)
    }
}

impl SequenceModel {
    pub(crate) fn train(
        recipe: &Recipe,
        examples: &[&Example],
        settings: &Settings,
        progress: Progress<'_>,
    ) -> Result<Self> {
        let architecture = architecture(recipe)?;
        if examples.len() < 2 {
            return Err(Error::Training("a sequence model needs two chains or more".into()));
        }
        let step = HELD_OUT_STEP.min(examples.len() / 8).max(2);
        let held_out: Vec<_> = examples.iter().copied().step_by(step).collect();
        let items = items(examples, step, &settings.lessons);

        let language_model = recipe.language_model.as_ref();
        let encoder = language_model.map(|model| model.load(settings.weights.as_deref(), progress)).transpose()?;
        let sequences =
            items.iter().map(|item| item.sequence).chain(held_out.iter().map(|held| &held.chain.sequence[..]));
        let inputs = Cached::gather(language_model.zip(encoder.as_ref()), &sequences.collect::<Vec<_>>(), progress)?;
        let scaling = language_model.map(|model| {
            let sample =
                items.iter().step_by(items.len().div_ceil(SCALING_CHAINS)).map(|item| inputs.rows(item.sequence));
            Scaling::fit(model.checkpoint.width(), architecture.inputs, sample)
        });
        let rows = |sequence: &str| {
            let mut rows = inputs.rows(sequence);
            scaling.iter().for_each(|scaling| scaling.apply(&mut rows));
            rows
        };

        let weights =
            GROUPS.into_iter().zip(recipe.loss_weights).flat_map(|(columns, weight)| columns.map(move |_| weight));
        let data = Items { items, rows: &rows, weights: weights.collect() };
        let train = |member: usize| {
            let report = |done, steps| progress(Step::new("Training", member * steps + done, recipe.members * steps));
            recipe.schedule.fit(architecture.clone(), &data, settings.seed.wrapping_add(member as u64), &report)
        };
        let networks: Vec<_> = (0..recipe.members).map(train).collect();

        let logits =
            held_out.par_iter().map(|held| mean_logits(&networks, rows(&held.chain.sequence).view())).collect();
        let has_detail = examples
            .iter()
            .map(|example| &example.observed)
            .all(|observed| observed.turns.is_some() && !observed.secondary.is_empty() && !observed.shape.is_empty());
        let calibration =
            Calibration::fit(logits, &held_out.iter().map(|held| &held.observed).collect::<Vec<_>>(), has_detail)?;
        let encoder = encoder.map_or_else(OnceLock::new, OnceLock::from);
        Ok(Self { language_model: language_model.cloned().zip(scaling), networks, calibration, encoder })
    }
}

/// The examples that are not held out, and the lessons on sequences that are no example.
fn items<'a>(examples: &[&'a Example], held_out_step: usize, lessons: &'a [Lesson]) -> Vec<Item<'a>> {
    let mut taught: HashMap<_, _> =
        lessons.iter().map(|lesson| (lesson.sequence.as_str(), &lesson.prediction)).collect();
    let mut items = Vec::new();
    for (index, &example) in examples.iter().enumerate() {
        let sequence = example.chain.sequence.as_str();
        let taught = taught.remove(sequence);
        if index % held_out_step != 0 {
            items.push(Item { sequence, example: Some(example), taught });
        }
    }
    let unlabelled = lessons.iter().filter_map(|lesson| taught.remove_entry(lesson.sequence.as_str()));
    items.extend(unlabelled.map(|(sequence, taught)| Item { sequence, example: None, taught: Some(taught) }));
    items
}

fn architecture(recipe: &Recipe) -> Result<Architecture> {
    let language_model = recipe.language_model.as_ref();
    let inputs = language_model.map_or(RESIDUE_KINDS, |model| model.layers.len() * model.checkpoint.width());
    let architecture =
        Architecture { inputs, width: recipe.width, blocks: recipe.blocks.clone(), groups: group_sizes().into() };
    let is_valid = architecture.is_valid()
        && recipe.schedule.is_valid()
        && (1..=64).contains(&recipe.members)
        && recipe.loss_weights.iter().all(|weight| (1e-3..=1e3).contains(weight))
        && language_model.is_none_or(|model| model.layers.iter().all(|&layer| layer <= model.checkpoint.layers()));
    let reason = "a size, rate, weight or layer in the recipe is out of range; compare it with the method's own";
    is_valid.then_some(architecture).ok_or_else(|| Error::Training(reason.into()))
}
