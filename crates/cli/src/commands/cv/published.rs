//! The figures in the papers' text. Competitors' follow from the differences that H-SVM-LR's paper states.

use betaturn_methods::Method;

pub struct Published {
    pub name: &'static str,
    methods: &'static [Method],
    /// Qtotal, Qpredicted, Qobserved, MCC and AUC, where the text gives them.
    pub figures: [Option<f64>; 5],
}

const fn row(name: &'static str, methods: &'static [Method], figures: [Option<f64>; 5]) -> Published {
    Published { name, methods, figures }
}

pub const ALL: [Published; 10] = [
    row(
        "H-SVM-LR on BT426",
        &[Method::Hsvmlr, Method::HsvmlrEsm],
        [Some(0.8287), Some(0.6483), Some(0.7066), Some(0.56), Some(0.886)],
    ),
    row("H-SVM-LR, central state, on BT426", &[Method::HsvmlrCentral], [None, None, None, None, Some(0.86)]),
    row("H-SVM-LR with shapes on BT426", &[Method::HsvmlrShape], [None, None, None, None, Some(0.923)]),
    row("H-SVM-LR on BT547", &[], [Some(0.8284), Some(0.636), Some(0.685), Some(0.55), None]),
    row("H-SVM-LR on BT823", &[], [Some(0.8232), Some(0.6448), Some(0.7272), Some(0.56), None]),
    row("NetTurnP on BT426", &[Method::Esm, Method::EsmSmall], [None, None, None, Some(0.5), None]),
    row("Zheng and Kurgan on BT426", &[], [Some(0.809), Some(0.627), Some(0.556), Some(0.47), None]),
    row("Liu et al. on BT426", &[], [Some(0.809), Some(0.636), Some(0.492), Some(0.44), None]),
    row("Hu and Li on BT426", &[], [Some(0.798), Some(0.556), Some(0.689), None, None]),
    row("LR and network on 565 chains", &[Method::Lrnn], [Some(0.74), Some(0.45), Some(0.3), Some(0.21), None]),
];

/// The figures that a method is shown beside.
pub fn of(method: Method) -> Option<&'static Published> {
    ALL.iter().find(|published| published.methods.contains(&method))
}
