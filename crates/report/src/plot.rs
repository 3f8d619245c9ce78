//! Curves, points and intervals on two axes, as SVG.

use std::ops::RangeInclusive;

use minijinja::{Value, context};

use crate::{Error, template::render};

/// Paul Tol's colours, which stay distinct to colour-blind readers.
const COLOURS: [&str; 14] = [
    "#0077bb", "#ee7733", "#009988", "#cc3311", "#aa4499", "#33bbee", "#999933", "#332288", "#ee3377", "#117733",
    "#ddaa33", "#882255", "#777777", "#000000",
];
const WIDTH: f64 = 520.0;
const TOP: f64 = 40.0;
const RIGHT: f64 = WIDTH - 20.0;
const LETTER_WIDTH: f64 = 6.6;
const LINE_HEIGHT: f64 = 19.0;

/// A figure.
#[derive(Clone, Debug)]
pub struct Plot {
    /// A short name, fit for a file.
    pub name: String,
    /// The line above the plot.
    pub title: String,
    /// The horizontal axis.
    pub x: Axis,
    /// The vertical axis.
    pub y: Axis,
    /// What is drawn, each in its own colour.
    pub series: Vec<Series>,
}

/// What a direction means.
#[derive(Clone, Debug)]
pub enum Axis {
    /// A named quantity, over a range that fits the data.
    Fitted(String),
    /// A named quantity from 0 to 1.
    Unit(&'static str),
    /// Names for the values 0, 1, 2 and so on, which run from the top of a vertical axis.
    Categories(Vec<String>),
}

/// Points that belong together. Those that are not finite are left out.
#[derive(Clone, Debug)]
pub struct Series {
    /// The entry in the legend; none if empty.
    pub name: String,
    /// How the points are drawn.
    pub mark: Mark,
    /// x and y.
    pub points: Vec<[f64; 2]>,
}

/// A way to draw points.
#[derive(Clone, Debug)]
pub enum Mark {
    /// A line through them.
    Line,
    /// A grey, dashed line to compare others with.
    Guide,
    /// Small, translucent dots.
    Cloud,
    /// Large dots, each with a horizontal bar between two values of x where they are given.
    Estimates(Vec<[f64; 2]>),
}

/// An axis laid between two pixels.
struct Scale {
    values: [f64; 2],
    pixels: [f64; 2],
    ticks: Vec<(f64, String)>,
}

impl Scale {
    fn new(axis: &Axis, data: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let (values, ticks) = match axis {
            Axis::Categories(names) => {
                ([names.len() as f64 - 0.4, -0.6], (0..).map(f64::from).zip(names.iter().cloned()).collect())
            }
            Axis::Unit(_) => round_ticks(0.0..=1.0),
            Axis::Fitted(_) => {
                let ranges = data.filter(|value| value.is_finite()).map(|value| (value, value));
                let (low, high) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((0.0, 1.0));
                let least_span = 1e-6 * low.abs().max(1.0);
                round_ticks(low..=high.max(low + least_span))
            }
        };
        Self { values, pixels, ticks }
    }

    fn pixel(&self, value: f64) -> f64 {
        let share = (value - self.values[0]) / (self.values[1] - self.values[0]);
        (10.0 * (self.pixels[0] + share * (self.pixels[1] - self.pixels[0]))).round() / 10.0
    }

    fn context(&self, axis: &Axis) -> Value {
        let label = match axis {
            Axis::Fitted(label) => label.as_str(),
            Axis::Unit(label) => label,
            Axis::Categories(_) => "",
        };
        let ticks: Vec<_> = self.ticks.iter().map(|(value, text)| (self.pixel(*value), text)).collect();
        context! { label, ticks, from => self.pixels[0], to => self.pixels[1] }
    }
}

/// Ticks at multiples of 1, 2 or 5 times a power of ten that cover `range`, and the first and last of them.
fn round_ticks(range: RangeInclusive<f64>) -> ([f64; 2], Vec<(f64, String)>) {
    let least_step = (range.end() - range.start()) / 7.0;
    let power = 10f64.powf(least_step.log10().floor());
    let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= least_step).unwrap_or(10.0) * power;
    let decimals = (-step.log10()).ceil().max(0.0) as usize;
    let (first, last) = ((range.start() / step).floor() as i64, (range.end() / step).ceil() as i64);
    let ticks = (first..=last).map(|index| index as f64 * step);
    let ticks = ticks.map(|value| (value, format!("{value:.decimals$}").replace('-', "−")));
    ([first as f64 * step, last as f64 * step], ticks.collect())
}

impl Series {
    fn intervals(&self) -> &[[f64; 2]] {
        if let Mark::Estimates(intervals) = &self.mark { intervals } else { &[] }
    }

    /// SVG path data for the points and for their intervals. A dot is a line of no length with round ends.
    fn paths(&self, x: &Scale, y: &Scale) -> (String, String) {
        let is_finite = |point: &&[f64; 2]| point.iter().all(|value| value.is_finite());
        let pixels = self.points.iter().filter(is_finite).map(|point| [x.pixel(point[0]), y.pixel(point[1])]);
        let mut pixels: Vec<[f64; 2]> = pixels.collect();
        pixels.dedup_by(|next, kept| (next[0] - kept[0]).hypot(next[1] - kept[1]) < 1.0);
        let points = pixels.iter().enumerate().map(|(index, [x, y])| match self.mark {
            Mark::Line | Mark::Guide => format!("{}{x} {y}", if index == 0 { 'M' } else { 'L' }),
            Mark::Cloud | Mark::Estimates(_) => format!("M{x} {y}h0"),
        });
        let bars = self.intervals().iter().zip(&self.points).filter(|(ends, at)| is_finite(ends) && is_finite(at));
        let bars = bars.map(|(ends, at)| format!("M{} {}H{}", x.pixel(ends[0]), y.pixel(at[1]), x.pixel(ends[1])));
        (points.collect(), bars.collect())
    }
}

impl Plot {
    /// The plot as an SVG file, which may also stand inside HTML.
    pub fn to_svg(&self) -> Result<String, Error> {
        let text_width = |text: &String| LETTER_WIDTH * text.chars().count() as f64;
        let (left, bottom) = match &self.y {
            Axis::Categories(names) => {
                (20.0 + names.iter().map(text_width).fold(0.0, f64::max), TOP + 24.0 * names.len() as f64 + 6.0)
            }
            _ => (68.0, TOP + 320.0),
        };
        let values = |axis| self.series.iter().flat_map(move |series| series.points.iter().map(move |at| at[axis]));
        let ends = self.series.iter().flat_map(|series| series.intervals().as_flattened()).copied();
        let x = Scale::new(&self.x, values(0).chain(ends), [left.round(), RIGHT]);
        let y = Scale::new(&self.y, values(1), [bottom, TOP]);

        let mut colours = COLOURS.iter().cycle();
        let mut legend = [24.0, bottom + 64.0];
        let mut series_contexts = Vec::new();
        for series in &self.series {
            let (mark, colour) = match series.mark {
                Mark::Guide => ("guide", Some(&"#8a94a0")),
                Mark::Line => ("line", colours.next()),
                Mark::Cloud => ("cloud", colours.next()),
                Mark::Estimates(_) => ("estimates", colours.next()),
            };
            let entry_width = if series.name.is_empty() { 0.0 } else { (36.0 + text_width(&series.name)).round() };
            if legend[0] + entry_width > WIDTH {
                legend = [24.0, legend[1] + LINE_HEIGHT];
            }
            let (path, bars) = series.paths(&x, &y);
            series_contexts.push(context! { name => series.name, mark, colour, path, bars, legend });
            legend[0] += entry_width;
        }
        let (x, y, height) = (x.context(&self.x), y.context(&self.y), legend[1] + 16.0);
        render("plot.svg", context! { title => self.title, width => WIDTH, height, x, y, series => series_contexts })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_cover_the_data() {
        let labels = |range| round_ticks(range).1.into_iter().map(|tick| tick.1).collect::<Vec<_>>();
        assert_eq!(labels(0.0..=1.0), ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]);
        assert_eq!(labels(-12.0..=31.0), ["−20", "−10", "0", "10", "20", "30", "40"]);
    }

    #[test]
    fn points_land_on_their_axes_and_undefined_ones_are_left_out() {
        let points = vec![[0.0, 0.0], [f64::NAN, 0.5], [1.0, 1.0]];
        let series = vec![Series { name: "a<b".into(), mark: Mark::Line, points }];
        let plot = Plot { name: "roc".into(), title: "ROC".into(), x: Axis::Unit("x"), y: Axis::Unit("y"), series };
        let svg = plot.to_svg().unwrap();
        assert!(svg.contains(r#"d="M68 360L500 40""#) && svg.contains("a&lt;b"), "{svg}");
    }
}
