//! Points in space.

use std::ops::{Add, Mul, Sub};

/// A position or a direction, in ångströms.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point(pub [f32; 3]);

impl Point {
    pub fn dot(self, other: Self) -> f32 {
        (0..3).map(|axis| self.0[axis] * other.0[axis]).sum()
    }

    pub fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    pub fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    pub fn distance(self, other: Self) -> f32 {
        (self - other).length()
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + other * -1.0
    }
}

impl Mul<f32> for Point {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}

/// The torsion about the bond from `b` to `c` in degrees, positive clockwise; `None` if three points are in line.
pub(crate) fn dihedral(a: Point, b: Point, c: Point, d: Point) -> Option<f32> {
    let (first, axis, last) = (b - a, c - b, d - c);
    let (sine, cosine) = (axis.length() * first.dot(axis.cross(last)), first.cross(axis).dot(axis.cross(last)));
    (sine != 0.0 || cosine != 0.0).then(|| sine.atan2(cosine).to_degrees())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clockwise_quarter_turn_is_plus_ninety() {
        let [a, b, c] = [[1.0, 0.0, 0.0], [0.0; 3], [0.0, 0.0, 1.0]].map(Point);
        assert_eq!(dihedral(a, b, c, Point([0.0, 1.0, 1.0])), Some(90.0));
        assert_eq!(dihedral(a, b, c, Point([0.0, 0.0, 2.0])), None);
    }
}
