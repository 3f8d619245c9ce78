//! The instructions that multiply 8-bit integers. All of them give the same, exact sums.

use pulp::Simd;

use crate::tile::Dot;

/// A [`Dot`] whose words are four bytes and whose sums are `i32`.
pub(crate) trait IntegerDot<S: Simd>: Dot<S> {
    /// What is added to the left bytes, for instructions that take them unsigned.
    const LEFT_OFFSET: u8;

    /// Converts sums to `f32`.
    fn to_float(self, sums: S::i32s) -> S::f32s;
}

/// Work that is generic over the integer instructions.
pub(crate) trait WithIntegers {
    fn run<S: Simd, D: IntegerDot<S>>(self, simd: S, dot: D);
}

/// Whether [`Quantized`](crate::Quantized) works on this processor, and so beats `f32`.
pub fn has_int8() -> bool {
    #[cfg(target_arch = "x86_64")]
    return !matches!(*crate::arch::ARCH, pulp::Arch::Scalar);
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Runs `work` on the best integer instructions.
pub(crate) fn dispatch(_work: impl WithIntegers) {
    assert!(has_int8(), "this processor has no fast 8-bit products");
    #[cfg(target_arch = "x86_64")]
    x86::dispatch(_work);
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code, reason = "pulp has no VNNI instructions")]
mod x86 {
    use std::arch::x86_64::{__m256i, _mm256_dpbusd_avx_epi32, _mm512_dpbusd_epi32};

    use pulp::{
        Arch, cast, f32x8, f32x16, i32x8, i32x16,
        x86::{V3, V4},
    };

    use super::{Dot, IntegerDot, WithIntegers};
    use crate::arch::{ARCH, CAP};

    pub(super) fn dispatch(work: impl WithIntegers) {
        #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl,avx512vnni")]
        fn wide(work: impl WithIntegers, simd: V4) {
            work.run(simd, Vnni(simd));
        }
        #[target_feature(enable = "avx2,fma,avxvnni")]
        fn narrow(work: impl WithIntegers, simd: V3) {
            work.run(simd, Vnni(simd));
        }
        match *ARCH {
            // SAFETY: `simd` vouches for AVX-512, and VNNI has just been detected.
            Arch::V4(simd) if is_x86_feature_detected!("avx512vnni") => unsafe { wide(work, simd) },
            // SAFETY: `simd` vouches for AVX2 and FMA, and AVX-VNNI has just been detected.
            Arch::V3(simd) if is_x86_feature_detected!("avxvnni") && *CAP != "avx2" => unsafe { narrow(work, simd) },
            Arch::V4(simd) => simd.vectorize(
                #[inline(always)]
                || work.run(simd, Pairs(simd)),
            ),
            Arch::V3(simd) => simd.vectorize(
                #[inline(always)]
                || work.run(simd, Pairs(simd)),
            ),
            _ => unreachable!("`has_int8` holds"),
        }
    }

    /// One instruction for four products. Made only where VNNI has been detected at that width.
    #[derive(Clone, Copy)]
    struct Vnni<S>(S);

    impl Dot<V4> for Vnni<V4> {
        #[inline(always)]
        fn step(self, sum: f32x16, left: f32x16, right: f32x16) -> f32x16 {
            // SAFETY: `self` vouches for the instruction.
            cast(unsafe { _mm512_dpbusd_epi32(cast(sum), cast(left), cast(right)) })
        }
    }

    impl Dot<V3> for Vnni<V3> {
        #[inline(always)]
        fn step(self, sum: f32x8, left: f32x8, right: f32x8) -> f32x8 {
            // SAFETY: `self` vouches for the instruction.
            cast(unsafe { _mm256_dpbusd_avx_epi32(cast(sum), cast(left), cast(right)) })
        }
    }

    /// Without VNNI, pairs of products are summed in 16 bits. |a|·(±b) cannot overflow them, as (a + 128)·b would.
    #[derive(Clone, Copy)]
    struct Pairs<S>(S);

    impl Dot<V3> for Pairs<V3> {
        const NEEDS_SCRATCH: bool = true;

        #[inline(always)]
        fn step(self, sum: f32x8, left: f32x8, right: f32x8) -> f32x8 {
            let (V3 { avx, avx2, .. }, left): (_, __m256i) = (self.0, cast(left));
            let pairs = avx2._mm256_maddubs_epi16(avx2._mm256_abs_epi8(left), avx2._mm256_sign_epi8(cast(right), left));
            cast(avx2._mm256_add_epi32(cast(sum), avx2._mm256_madd_epi16(pairs, avx._mm256_set1_epi16(1))))
        }
    }

    /// AVX-512 has no `sign` instruction, so each half takes the AVX2 step.
    impl Dot<V4> for Pairs<V4> {
        const NEEDS_SCRATCH: bool = true;

        #[inline(always)]
        fn step(self, sum: f32x16, left: f32x16, right: f32x16) -> f32x16 {
            let [sum, left, right]: [[f32x8; 2]; 3] = cast([sum, left, right]);
            let half = Pairs(*self.0);
            cast([half.step(sum[0], left[0], right[0]), half.step(sum[1], left[0], right[1])])
        }
    }

    macro_rules! integer_dot {
        ($($dot:ident<$simd:ty>: $offset:literal, $convert:ident($integers:ty) -> $floats:ty;)*) => {$(
            impl IntegerDot<$simd> for $dot<$simd> {
                const LEFT_OFFSET: u8 = $offset;

                #[inline(always)]
                fn to_float(self, sums: $integers) -> $floats {
                    self.0.$convert(sums)
                }
            }
        )*};
    }

    integer_dot! {
        Vnni<V4>: 128, convert_i32x16_to_f32x16(i32x16) -> f32x16;
        Vnni<V3>: 128, convert_i32x8_to_f32x8(i32x8) -> f32x8;
        Pairs<V4>: 0, convert_i32x16_to_f32x16(i32x16) -> f32x16;
        Pairs<V3>: 0, convert_i32x8_to_f32x8(i32x8) -> f32x8;
    }
}
