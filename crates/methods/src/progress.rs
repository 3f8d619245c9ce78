//! How long work says where it is.

/// A callback that hears of each step. `&|_| {}` ignores them.
pub type Progress<'a> = &'a (dyn Fn(Step<'_>) + Sync);

/// How far a task has come.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// What is being done, such as `Embedding chains`.
    pub task: &'a str,
    /// The work done so far.
    pub done: usize,
    /// All the work.
    pub total: usize,
    /// What the two count.
    pub unit: Unit,
}

/// What a [`Step`] counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Residues, folds, iterations and the like.
    Items,
    /// Bytes of a download.
    Bytes,
    /// Nothing: the task is a wait of unknown length.
    Wait,
}

impl<'a> Step<'a> {
    /// A step that counts items.
    pub fn new(task: &'a str, done: usize, total: usize) -> Self {
        Self { task, done, total, unit: Unit::Items }
    }
}
