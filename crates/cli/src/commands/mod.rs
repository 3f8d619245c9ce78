//! The subcommands, a module each.

mod assign;
mod completions;
mod cv;
mod dataset;
mod evaluate;
mod mfp;
mod predict;
mod scan;
mod secondary;
mod svm;
mod train;

pub use self::svm::join_weights;

#[derive(clap::Subcommand)]
pub enum Command {
    Predict(predict::Args),
    Assign(assign::Args),
    Scan(scan::Args),
    Evaluate(evaluate::Args),
    Dataset(dataset::Args),
    Train(train::Args),
    Cv(cv::Args),
    Secondary(secondary::Args),
    Svm(svm::Args),
    Mfp(mfp::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<()> {
        match self {
            Self::Predict(args) => predict::run(args),
            Self::Assign(args) => assign::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Evaluate(args) => evaluate::run(args),
            Self::Dataset(args) => dataset::run(args),
            Self::Train(args) => train::run(args),
            Self::Cv(args) => cv::run(args),
            Self::Secondary(args) => secondary::run(args),
            Self::Svm(args) => svm::run(args),
            Self::Mfp(args) => mfp::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
