#![doc = include_str!("../README.md")]

mod aligned;
mod arch;
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only x86-64 has an integer path"))]
mod integer;
pub mod math;
mod packed;
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "only x86-64 has an integer path"))]
mod quantized;
mod tile;

pub use aligned::Aligned;
pub use arch::dispatch;
pub use integer::has_int8;
pub use math::exp;
pub use packed::{Packed, Start, panel_width};
pub use pulp::{self, Simd, WithSimd};
pub use quantized::{Quantized, QuantizedRows};

/// Runs `$body` with `$simd` bound to the processor's vector unit, where [`dispatch`] would need a struct.
///
/// The listed variables are passed in; their lifetimes are spelled `'a`.
///
/// ```
/// use betaturn_kernel::{Simd, math, vectorize};
///
/// let mut numbers = [1.0, 2.0, 3.0];
/// let values = &mut numbers[..];
/// vectorize!(|simd, values: &'a mut [f32]| math::map(simd, values, #[inline(always)] |x| simd.mul_f32s(x, x)));
/// assert_eq!(numbers, [1.0, 4.0, 9.0]);
/// ```
#[macro_export]
macro_rules! vectorize {
    (|$simd:ident $(, $name:ident: $type:ty)*| -> $output:ty $body:block) => {{
        struct Operation<'a>(::std::marker::PhantomData<&'a ()>, $($type),*);
        impl<'a> $crate::WithSimd for Operation<'a> {
            type Output = $output;
            #[inline(always)]
            fn with_simd<S: $crate::Simd>(self, $simd: S) -> $output {
                let Operation(_, $($name),*) = self;
                $body
            }
        }
        $crate::dispatch(Operation(::std::marker::PhantomData, $($name),*))
    }};
    (|$simd:ident $(, $name:ident: $type:ty)*| $body:expr) => {
        $crate::vectorize!(|$simd $(, $name: $type)*| -> () { $body })
    };
}
