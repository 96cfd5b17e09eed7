//! Settings that take one of a few named values.

/// The command line, the explorer and the help all read the names from here.
pub(crate) trait Choice: Copy + PartialEq + Send + Sync + 'static {
    /// Each value, its name and what it means.
    const ALL: &'static [(Self, &'static str, &'static str)];

    fn all() -> impl Iterator<Item = Self> {
        Self::ALL.iter().map(|entry| entry.0)
    }

    /// The value with this name, in any letter case.
    fn from_key(key: &str) -> Option<Self> {
        Self::all().find(|value| value.key().eq_ignore_ascii_case(key))
    }

    fn place(self) -> usize {
        Self::all().position(|value| value == self).unwrap_or_default()
    }

    fn key(self) -> &'static str {
        Self::ALL[self.place()].1
    }

    fn meaning(self) -> &'static str {
        Self::ALL[self.place()].2
    }

    fn next(self) -> Self {
        Self::ALL[(self.place() + 1) % Self::ALL.len()].0
    }
}
