//! The choice of vector instructions, made once at run time.

use std::sync::LazyLock;

use pulp::{Arch, WithSimd};

/// The value of `BETATURN_SIMD`, which caps the instructions in use.
pub(crate) static CAP: LazyLock<String> = LazyLock::new(|| std::env::var("BETATURN_SIMD").unwrap_or_default());

pub(crate) static ARCH: LazyLock<Arch> = LazyLock::new(|| match CAP.as_str() {
    "portable" => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    "avx2" | "avxvnni" => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
    _ => Arch::new(),
});

/// Runs `operation` on the widest vector unit that the processor has.
///
/// Only code inlined into `operation` gets those instructions: mark what it calls `#[inline(always)]`, closures too.
#[inline]
pub fn dispatch<Operation: WithSimd>(operation: Operation) -> Operation::Output {
    ARCH.dispatch(operation)
}
