//! Fractions that compare exactly, so that rounding never decides an order.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ratio {
    pub above: u128,
    /// Never 0.
    pub below: u64,
}

impl Ratio {
    pub fn whole(number: impl Into<u128>) -> Self {
        Self { above: number.into(), below: 1 }
    }
}

impl Ord for Ratio {
    fn cmp(&self, other: &Self) -> Ordering {
        let (mine, theirs) = (u128::from(self.below), u128::from(other.below));
        if (self.above | other.above) >> 64 == 0 {
            return (self.above * theirs).cmp(&(other.above * mine));
        }
        // The products could overflow. Those of the remainders cannot.
        (self.above / mine, self.above % mine * theirs)
            .cmp(&(other.above / theirs, other.above % theirs * mine))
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
        assert_eq!(Ratio { above: huge * 3, below: 3 }, Ratio { above: huge * 7, below: 7 });
        assert!(Ratio { above: huge * 3 - 1, below: 3 } < Ratio { above: huge * 7 - 1, below: 7 });
    }
}
