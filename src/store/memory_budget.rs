//! The memory that a file's content will take, counted as it is read, so that too much is refused and does not abort.

use crate::store::Problem;
use crate::util::limits::MAX_KEPT_BYTES;
use crate::util::text::thousands;

/// The bytes for a chain, method, fault or other entry without its text, at the peak of reading.
pub(crate) const ENTRY_BYTES: usize = 400;
/// The bytes for the fact that one test covers one chain.
const PAIR_BYTES: usize = 16;

pub(crate) struct MemoryBudget {
    left: usize,
}

impl Default for MemoryBudget {
    fn default() -> Self {
        Self::of(MAX_KEPT_BYTES)
    }
}

impl MemoryBudget {
    pub fn of(bytes: usize) -> Self {
        Self { left: bytes }
    }

    pub fn spend(&mut self, bytes: usize) -> Result<(), Problem> {
        self.left = self.left.checked_sub(bytes).ok_or_else(|| {
            Problem::new(
                format!(
                    "there are too many entries: they would take more than {} MiB of memory",
                    thousands(MAX_KEPT_BYTES >> 20)
                ),
                "Split the suite, or leave out code that is not the project's own.",
            )
        })?;
        Ok(())
    }

    /// `text` is the bytes of all their names.
    pub fn spend_on_entries(&mut self, count: usize, text: usize) -> Result<(), Problem> {
        self.spend(count * ENTRY_BYTES + 2 * text)
    }

    pub fn spend_on_pairs(&mut self, count: usize) -> Result<(), Problem> {
        self.spend(count.saturating_mul(PAIR_BYTES))
    }
}
