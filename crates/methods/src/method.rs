//! The methods by name, and their training.

use std::{fmt, path::PathBuf, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    Embedded, Error, Example, Fitted, Model, Progress, Result,
    hsvmlr::SvmModel,
    logistic::LogisticModel,
    lrnn::LrnnModel,
    sequence::{Lesson, Recipe, SequenceModel},
};

/// Declares each method once, with its name, whether it reads profiles, and its summary.
macro_rules! methods {
    ($($variant:ident $name:literal $reads:ident $summary:literal,)*) => {
        /// A way to train a predictor.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        pub enum Method {
            $(#[doc = $summary] $variant,)*
        }

        impl Method {
            /// Every method.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            fn facts(self) -> (&'static str, Reads, &'static str) {
                match self {
                    $(Self::$variant => ($name, Reads::$reads, $summary),)*
                }
            }
        }
    };
}

methods! {
    Esm "esm" Sequence "A network on the language model ESM-2 650M",
    EsmSmall "esm-small" Sequence "A network on the language model ESM-2 150M",
    Fast "fast" Sequence "A small network on the sequence itself",
    Hsvmlr "hsvmlr" Profile "H-SVM-LR: three SVMs on clusters, joined by fractional polynomials",
    HsvmlrCentral "hsvmlr-central" Profile "H-SVM-LR with the secondary structure of the central residue only",
    HsvmlrShape "hsvmlr-shape" Profile "H-SVM-LR with shape strings too",
    HsvmlrEsm "hsvmlr-esm" Profile "H-SVM-LR with the esm model's secondary structure and shapes",
    Undersampled "undersampled" Profile "Three SVMs on random balanced subsets, joined by a linear logistic model",
    Vote "vote" Profile "The majority of H-SVM-LR's three SVMs",
    Svm "svm" Profile "One SVM on all residues",
    Lr "lr" Profile "Logistic regression on the features of H-SVM-LR",
    LrPssm "lr-pssm" Profile "Logistic regression on the PSSM alone",
    LrShape "lr-shape" Profile "Logistic regression with shape strings too",
    Fsklr "fsklr" Profile "Fixed-size kernel logistic regression, with prototypes by k-means",
    FsklrEntropy "fsklr-entropy" Profile "Fixed-size kernel logistic regression, with prototypes by entropy",
    Lrnn "lrnn" Sequence "A network on the features of tetrapeptides that logistic regression selects",
}

#[derive(PartialEq)]
enum Reads {
    Sequence,
    Profile,
}

/// What a user may choose about training. Each method takes the settings that concern it.
#[derive(Clone, Debug)]
pub struct Settings {
    /// The seed of every random choice.
    pub seed: u64,
    /// Whether to search for the hyperparameters on the training chains.
    pub grid: bool,
    /// The memory in which the kernel methods train, in megabytes.
    pub memory: usize,
    /// A folder of ESM-2 weights, in place of the hub.
    pub weights: Option<PathBuf>,
    /// A sequence model's network and schedule, in place of the method's own.
    pub recipe: Option<Recipe>,
    /// Sequences with another model's predictions, from which a sequence model learns too.
    pub lessons: Vec<Lesson>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { seed: 1, grid: false, memory: 2000, weights: None, recipe: None, lessons: Vec::new() }
    }
}

impl Method {
    /// The name that commands take.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// Whether chains need a PSSM.
    pub fn needs_pssm(self) -> bool {
        self.facts().1 == Reads::Profile
    }

    /// One line on what it is.
    pub fn summary(self) -> &'static str {
        self.facts().2
    }

    /// Whether its inputs include the `esm` model's predictions.
    pub fn needs_esm_tracks(self) -> bool {
        self == Self::HsvmlrEsm
    }

    /// Whether it runs ESM-2, and so needs a download.
    pub fn needs_language_model(self) -> bool {
        matches!(self, Self::Esm | Self::EsmSmall | Self::HsvmlrEsm)
    }

    /// Whether it reads predicted shape strings.
    pub fn reads_shapes(self) -> bool {
        matches!(self, Self::HsvmlrShape | Self::LrShape)
    }

    /// Whether it reads another program's secondary structure, where a chain has that.
    pub fn reads_secondary(self) -> bool {
        self.needs_pssm() && !matches!(self, Self::HsvmlrEsm | Self::LrPssm)
    }

    /// Computes once the inputs that [`train`](Self::train) needs and that a data set does not hold.
    pub fn prepare(self, examples: &mut [Example], settings: &Settings, progress: Progress<'_>) -> Result<()> {
        if self.needs_esm_tracks() {
            let esm = Embedded::Esm.load()?.into_sequence_model();
            esm.load_encoder(settings.weights.as_deref(), progress)?;
            let sequences: Vec<_> = examples.iter().map(|example| example.chain.sequence.as_str()).collect();
            let predictions = esm.predict_cached(&sequences, progress)?;
            for (example, prediction) in examples.iter_mut().zip(predictions) {
                example.chain.esm_tracks = crate::model::esm_tracks(&prediction);
            }
        }
        Ok(())
    }

    /// Trains a model on [`prepare`](Self::prepare)d examples. Every choice, the threshold too, is made on them.
    pub fn train(self, examples: &[&Example], settings: &Settings, progress: Progress<'_>) -> Result<Model> {
        let has = |label| examples.iter().any(|example| example.observed.turn.contains(&label));
        if !(has(true) && has(false)) {
            return Err(Error::Training("the chains must hold residues both in and out of turns".into()));
        }
        if self.needs_pssm() {
            examples.iter().try_for_each(|example| example.chain.required_pssm().map(drop))?;
        }
        let fitted = match self {
            Self::Hsvmlr
            | Self::HsvmlrCentral
            | Self::HsvmlrShape
            | Self::HsvmlrEsm
            | Self::Undersampled
            | Self::Vote
            | Self::Svm => Fitted::Svm(SvmModel::train(self, examples, settings, progress)?),
            Self::Lr | Self::LrPssm | Self::LrShape | Self::Fsklr | Self::FsklrEntropy => {
                Fitted::Logistic(LogisticModel::train(self, examples, settings, progress)?)
            }
            Self::Lrnn => Fitted::Lrnn(LrnnModel::train(examples, settings, progress)?),
            Self::Esm | Self::EsmSmall | Self::Fast => {
                let recipe = settings.recipe.clone().unwrap_or_else(|| Recipe::of(self));
                Fitted::Sequence(SequenceModel::train(&recipe, examples, settings, progress)?)
            }
        };
        Model::new(self, fitted)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Method {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|method| method.name().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|method| method.name()).collect();
            format!("`{name}` is no method; choose from {}", names.join(", "))
        })
    }
}

impl TryFrom<String> for Method {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        name.parse()
    }
}

impl From<Method> for String {
    fn from(method: Method) -> Self {
        method.name().into()
    }
}
