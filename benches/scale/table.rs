//! Prints two figures of one run, their ratio, and whether that meets its goal.

#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

pub fn heading(title: &str, first: &str, second: &str) {
    println!("\n{title:<62}{first:>10}{second:>10}{:>9}  goal", "ratio");
}

pub fn row(name: &str, [first, second]: [f64; 2], goal: Goal) {
    let ratio = first / second;
    let (sign, bound, is_met) = match goal {
        Goal::AtLeast(bound) => ('≥', bound, ratio >= bound),
        Goal::AtMost(bound) => ('≤', bound, ratio <= bound),
    };
    let [first, second, ratio] =
        [first, second, ratio].map(|figure| format!("{figure:.*}", if figure < 100.0 { 2 } else { 0 }));
    let verdict = if is_met { "" } else { "  MISSED" };
    println!("  {name:<60}{first:>10}{second:>10}{ratio:>9}  {sign} {bound}{verdict}");
}
