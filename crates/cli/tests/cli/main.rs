//! The command, run as users run it.

mod benchmark;
mod download;
mod evaluate;
mod faults;
mod methods;
mod mfp;
mod predict;
mod scan;
mod structures;
mod support;
mod svm;
