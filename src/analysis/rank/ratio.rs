//! Fractions that compare exactly, so that rounding never decides an order.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ratio {
    pub numerator: u128,
    /// Never 0.
    pub denominator: u64,
}

impl Ratio {
    pub fn whole(number: impl Into<u128>) -> Self {
        Self { numerator: number.into(), denominator: 1 }
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let (mine, theirs) = (u128::from(self.denominator), u128::from(other.denominator));
        if (self.numerator | other.numerator) >> 64 == 0 {
            return (self.numerator * theirs).cmp(&(other.numerator * mine));
        }
        // The products could overflow. Those of the remainders cannot.
        (self.numerator / mine, self.numerator % mine * theirs)
            .cmp(&(other.numerator / theirs, other.numerator % theirs * mine))
    }
}

impl PartialOrd for Ratio {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ratio {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ratio {}

#[cfg(test)]
mod tests {
    use super::Ratio;

    #[test]
    fn huge_fractions_that_differ_in_the_last_place_are_told_apart() {
        let huge = u128::MAX / 7;
        assert_eq!(
            Ratio { numerator: huge * 3, denominator: 3 },
            Ratio { numerator: huge * 7, denominator: 7 }
        );
        assert!(
            Ratio { numerator: huge * 3 - 1, denominator: 3 }
                < Ratio { numerator: huge * 7 - 1, denominator: 7 }
        );
    }
}
