//! SMO on a working set whose whole kernel matrix is at hand.
//!
//! Each iteration takes the variable that most wants to rise, and the partner that promises the largest gain by the
//! second-order rule of Fan, Chen and Lin (2005). Both searches are one vector maximum: a candidate's position rides
//! in the low bits of its score.

use betaturn_kernel::{Aligned, Simd, vectorize};

/// The most variables in a block, and so the positions that fit in a score's low bits.
pub(super) const MOST_VARIABLES: usize = 2048;
/// Rows are padded to a multiple of this, the widest vector.
pub(super) const PADDING: usize = 16;
/// The least 1 − K that a step trusts. Equal rows have none, and their step ends at a bound.
const LEAST_CURVATURE: f32 = 5e-7;
/// Added to a score to rule its variable out.
const BARRED: f32 = 1e30;

/// A variable: its coefficient, the coefficient's bounds, and the objective's slope along it.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) value: f64,
    pub(super) least: f64,
    pub(super) most: f64,
    pub(super) slope: f64,
}

impl Variable {
    pub(super) fn can_rise(&self) -> bool {
        self.value < self.most
    }

    pub(super) fn can_fall(&self) -> bool {
        self.value > self.least
    }

    pub(super) fn is_free(&self) -> bool {
        self.can_rise() & self.can_fall()
    }
}

/// Moves `variables` until no pair violates optimality by `tolerance`, and returns the number of iterations.
///
/// `kernel` has their matrix in padded rows. Slopes are read as offsets from `level`, and are not written back.
/// The curvature is divided by `relaxation`; for any value under 2, the true objective still improves.
pub(super) fn solve(
    variables: &mut [Variable],
    kernel: &[f32],
    level: f64,
    tolerance: f32,
    relaxation: f32,
    limit: u64,
) -> u64 {
    let length = variables.len().next_multiple_of(PADDING);
    let mut storage = Aligned::zeros(3 * length);
    let (slopes, bars) = storage.split_at_mut(length);
    bars.fill(BARRED);
    let (rise_bars, fall_bars) = bars.split_at_mut(length);
    slopes.iter_mut().zip(&*variables).for_each(|(slope, variable)| *slope = (variable.slope - level) as f32);
    let mut block = Block { variables, kernel, slopes, rise_bars, fall_bars, relaxation };
    (0..block.variables.len()).for_each(|position| block.set_bars(position));
    vectorize!(|simd, block: Block<'a>, tolerance: f32, limit: u64| -> u64 { { block }.run(simd, tolerance, limit) })
}

struct Block<'a> {
    variables: &'a mut [Variable],
    kernel: &'a [f32],
    slopes: &'a mut [f32],
    rise_bars: &'a mut [f32],
    fall_bars: &'a mut [f32],
    relaxation: f32,
}

impl<'a> Block<'a> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, tolerance: f32, limit: u64) -> u64 {
        let relaxation = self.relaxation;
        let mut rising = self.apply(simd, self.row(0), self.row(0), 0.0);
        for iteration in 0..limit {
            let (falling, gap) = self.partner(simd, rising);
            let (up, down) = (self.variables[rising], self.variables[falling]);
            let pull = self.slopes[rising] - self.slopes[falling];
            if gap < tolerance || pull <= 0.0 || !up.can_rise() || !down.can_fall() {
                return iteration;
            }
            let curvature = 2.0 * (1.0 - self.row(rising)[falling]).max(LEAST_CURVATURE);
            let (headroom, legroom) = (up.most - up.value, down.value - down.least);
            let step = f64::from(relaxation * pull / curvature).min(headroom).min(legroom);
            self.variables[rising].value = if step == headroom { up.most } else { up.value + step };
            self.variables[falling].value = if step == legroom { down.least } else { down.value - step };
            self.set_bars(rising);
            self.set_bars(falling);
            rising = self.apply(simd, self.row(rising), self.row(falling), step as f32 / relaxation);
        }
        limit
    }

    #[inline(always)]
    fn row(&self, position: usize) -> &'a [f32] {
        &self.kernel[position * self.slopes.len()..][..self.slopes.len()]
    }

    #[inline(always)]
    fn set_bars(&mut self, position: usize) {
        let variable = &self.variables[position];
        self.rise_bars[position] = if variable.can_rise() { 0.0 } else { BARRED };
        self.fall_bars[position] = if variable.can_fall() { 0.0 } else { BARRED };
    }

    /// Updates the slopes after a step, and returns the steepest variable that can rise.
    #[inline(always)]
    fn apply<S: Simd>(&mut self, simd: S, risen: &[f32], fallen: &[f32], step: f32) -> usize {
        let (step, mut best) = (simd.splat_f32s(step), Best::new(simd));
        let rows = S::as_simd_f32s(risen).0.iter().zip(S::as_simd_f32s(fallen).0);
        let state = S::as_mut_simd_f32s(self.slopes).0.iter_mut().zip(S::as_simd_f32s(self.rise_bars).0);
        for ((slope, &bar), (&risen, &fallen)) in state.zip(rows) {
            *slope = simd.mul_add_e_f32s(step, simd.sub_f32s(fallen, risen), *slope);
            best.offer(simd, simd.sub_f32s(*slope, bar));
        }
        best.position(simd).min(self.variables.len() - 1)
    }

    /// The partner with the largest pull² / curvature, and the largest pull.
    #[inline(always)]
    fn partner<S: Simd>(&self, simd: S, rising: usize) -> (usize, f32) {
        let (top, zero) = (simd.splat_f32s(self.slopes[rising]), simd.splat_f32s(0.0));
        let (one, least) = (simd.splat_f32s(1.0), simd.splat_f32s(LEAST_CURVATURE));
        let (mut best, mut gap) = (Best::new(simd), zero);
        let state = S::as_simd_f32s(self.slopes).0.iter().zip(S::as_simd_f32s(self.fall_bars).0);
        for ((&slope, &bar), &kernel) in state.zip(S::as_simd_f32s(self.row(rising)).0) {
            let pull = simd.max_f32s(simd.sub_f32s(simd.sub_f32s(top, slope), bar), zero);
            gap = simd.max_f32s(gap, pull);
            let curvature = simd.max_f32s(simd.sub_f32s(one, kernel), least);
            best.offer(simd, simd.div_f32s(simd.mul_f32s(pull, pull), curvature));
        }
        (best.position(simd).min(self.variables.len() - 1), simd.reduce_max_f32s(gap))
    }
}

/// The largest score so far in each lane, to 13 bits, with its position in the rest.
struct Best<S: Simd> {
    scores: S::f32s,
    positions: S::u32s,
}

impl<S: Simd> Best<S> {
    const POSITION_BITS: u32 = MOST_VARIABLES as u32 - 1;

    #[inline(always)]
    fn new(simd: S) -> Self {
        const LANES: [u32; PADDING] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
        let positions = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&LANES[..S::U32_LANES]));
        Self { scores: simd.splat_f32s(f32::MIN), positions }
    }

    #[inline(always)]
    fn offer(&mut self, simd: S, scores: S::f32s) {
        let rounded = simd.and_u32s(simd.transmute_u32s_f32s(scores), simd.splat_u32s(!Self::POSITION_BITS));
        self.scores = simd.max_f32s(self.scores, simd.transmute_f32s_u32s(simd.or_u32s(rounded, self.positions)));
        self.positions = simd.add_u32s(self.positions, simd.splat_u32s(S::U32_LANES as u32));
    }

    #[inline(always)]
    fn position(&self, simd: S) -> usize {
        (simd.reduce_max_f32s(self.scores).to_bits() & Self::POSITION_BITS) as usize
    }
}
