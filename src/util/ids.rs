//! Typed indices. Each counts from 0 in dataset order.

use std::ops::{Index, IndexMut};

/// An index into one kind of list.
pub(crate) trait Id: Copy + Ord {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;

    /// The first `count` ids.
    fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
        (0..count).map(Self::new)
    }
}

macro_rules! typed_index {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Deserialize, serde::Serialize)]
        $visibility struct $name($visibility u32);

        impl Id for $name {
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl<T> Index<$name> for Vec<T> {
            type Output = T;

            fn index(&self, id: $name) -> &T {
                &self[id.0 as usize]
            }
        }

        impl<T> IndexMut<$name> for Vec<T> {
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0 as usize]
            }
        }
    };
}

typed_index!(
    /// A method, by its place in the dataset.
    pub MethodId
);
typed_index!(
    /// A test, by its place in the dataset.
    pub TestId
);
typed_index!(
    /// A def-use chain, by its place in the dataset.
    pub ChainId
);
typed_index!(pub(crate) BundleId);
typed_index!(pub(crate) FaultId);
typed_index!(pub(crate) NodeId);
typed_index!(pub(crate) RuleId);
typed_index!(pub(crate) SharedWorkId);

impl RuleId {
    pub(crate) const START: Self = Self(0);
}
