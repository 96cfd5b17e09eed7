//! The datasets that are built into the program.

/// A built-in dataset.
pub(crate) struct Demo {
    pub name: &'static str,
    pub about: &'static str,
    pub json: &'static str,
    /// A change that shows something, to start from.
    pub change: &'static str,
    /// A sentence on where its faults come from.
    pub faults: &'static str,
    pub example: Option<Example>,
}

/// An edit to a demo's source.
pub(crate) struct Example {
    pub patch: &'static str,
    /// The output of `whytest run --format jsonl` for the edit.
    pub run: &'static str,
}

/// The first is the default.
pub(crate) const DEMOS: [Demo; 4] = [
    Demo {
        name: "checkout",
        about: "a small shop, with its source, seeded faults and an example edit",
        json: include_str!("../../demo-data/checkout.json"),
        change: "Coupon.discount",
        faults: "They are seeded and the past faults are made up, so they say nothing of the worth of risk.",
        example: Some(Example {
            patch: include_str!("../../demo-data/checkout-edit.diff"),
            run: include_str!("../../demo-data/checkout-run.jsonl"),
        }),
    },
    Demo {
        name: "worked-example",
        about: "6 tests, small enough to check by hand",
        json: include_str!("../../demo-data/worked-example.json"),
        change: "B",
        faults: "They are made up.",
        example: None,
    },
    Demo {
        name: "three-traces",
        about: "the three traces of Liu and Yao's paper",
        json: include_str!("../../demo-data/three-traces.json"),
        change: "F",
        faults: "",
        example: None,
    },
    Demo {
        name: "toolz",
        about: "a real project: 180 tests of toolz 1.0.0, with seeded faults",
        json: include_str!("../../demo-data/toolz.json"),
        change: "getter",
        faults: "They are seeded mutants, which past faults do not predict, so they say nothing of the worth of risk.",
        example: None,
    },
];
