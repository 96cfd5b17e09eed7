//! Reads a project's settings from `whytest.toml`.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use encoding_rs_io::DecodeReaderBytesBuilder;
use globset::{GlobBuilder, GlobSet};
use regex::{Regex, RegexBuilder};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::analysis::question::Question;
use crate::analysis::rank::{Ordering, Strategy};
use crate::model::names::TestName;
use crate::model::options::{Scope, Select};
use crate::model::suite::nearest;
use crate::util::choice::Choice;
use crate::util::text::quoted;

pub(crate) const FILE: &str = "whytest.toml";
const USUAL_MAX_AGE: Duration = Duration::from_hours(7 * 24);
const MOST_BYTES: u64 = 1 << 20;
const KEYS: [&str; 16] = [
    "command",
    "source",
    "strategy",
    "phi1",
    "rescale",
    "reset",
    "seed",
    "select",
    "scope",
    "keep_order",
    "max_age",
    "ignore",
    "always",
    "triggers",
    "fix_pattern",
    "sweep",
];

/// Patterns as in `.gitignore`: one without a `/` matches at any depth, and a folder stands for all in it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Globs {
    pub patterns: Vec<String>,
    set: GlobSet,
}

impl Globs {
    fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        let mut set = GlobSet::builder();
        for pattern in patterns {
            let plain = pattern.trim_start_matches("./").trim_matches('/');
            let depth = if pattern.trim_end_matches('/').contains('/') { "" } else { "**/" };
            for form in [format!("{depth}{plain}"), format!("{depth}{plain}/**")] {
                set.add(GlobBuilder::new(&form).literal_separator(true).build()?);
            }
        }
        Ok(Self { patterns: patterns.to_vec(), set: set.build()? })
    }

    /// For a runner's own patterns, which match the end of a path.
    pub fn lenient(patterns: &[String]) -> Self {
        let endings = patterns
            .iter()
            .map(|pattern| GlobBuilder::new(&format!("**/{pattern}")).literal_separator(true).build());
        Self { patterns: patterns.to_vec(), set: GlobSet::new(endings.flatten()).unwrap_or_default() }
    }

    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    /// Whether a pattern matches a test's id, or that of its function, its class or its file.
    pub fn matches_test(&self, id: &str) -> bool {
        if self.patterns.is_empty() {
            return false;
        }
        let mut parts = TestName::of(id).enclosing_ids().into_iter().chain([id]);
        parts.any(|part| self.matches(part) || self.patterns.iter().any(|plain| plain == part))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub command: Option<Vec<String>>,
    pub sources: Vec<String>,
    pub select: Select,
    pub scope: Scope,
    pub ordering: Ordering,
    pub keep_order: bool,
    max_age: Option<Duration>,
    /// Files whose changes select nothing.
    pub ignore: Globs,
    /// Tests that are always selected.
    pub always: Globs,
    /// Files whose changes select everything.
    pub triggers: Globs,
    /// What the message of a bug-fix commit matches.
    pub fix_pattern: Option<Regex>,
    /// The most methods or files that such a commit changes.
    pub sweep: Option<usize>,
}

impl Settings {
    /// The defaults, if the project has no such file. Unlike a dataset's, they order tests by `timed`.
    pub fn load(root: &Path) -> Result<Self> {
        let (path, mut text) = (root.join(FILE), String::new());
        let mut settings = Self::default();
        settings.ordering.strategy = Strategy::Timed;
        if !path.exists() {
            return Ok(settings);
        }
        let read = std::fs::File::open(&path).and_then(|file| {
            let mut decoder = DecodeReaderBytesBuilder::new();
            decoder
                .utf8_passthru(true)
                .strip_bom(true)
                .build(file.take(MOST_BYTES + 1))
                .read_to_string(&mut text)
        });
        read.map_err(|error| anyhow!("{FILE} cannot be read: {error}.\n  Save it as UTF-8."))?;
        if text.len() as u64 > MOST_BYTES {
            bail!("{FILE} is larger than 1 MiB.\n  Shorten its lists with patterns.");
        }
        let place = |at: usize| {
            format!("{FILE}, line {}", text.bytes().take(at).filter(|&byte| byte == b'\n').count() + 1)
        };
        let table = DeTable::parse(&text).map_err(|error| {
            let place = place(error.span().map_or(0, |span| span.start));
            anyhow!("{place}: {}.\n  A line looks like: strategy = \"timed\"", error.message().trim())
        })?;
        let has_key =
            |wanted: &&str| table.get_ref().keys().any(|key| key.get_ref().eq_ignore_ascii_case(wanted));
        if ["phi1", "rescale", "reset"].iter().any(has_key) {
            settings.ordering.strategy = Strategy::Dynamic;
        }
        for (key, value) in table.get_ref() {
            settings.set(key.get_ref(), value).with_context(|| place(key.span().start))?;
        }
        Ok(settings)
    }

    /// The default question with these settings.
    pub fn question(&self) -> Question {
        Question { select: self.select, scope: self.scope, ordering: self.ordering, ..Question::default() }
    }

    /// How long a result is trusted.
    pub fn max_age(&self) -> Duration {
        self.max_age.unwrap_or(USUAL_MAX_AGE)
    }

    fn set(&mut self, key: &str, value: &Spanned<DeValue<'_>>) -> Result<()> {
        let value = value.get_ref();
        let wrong = |wanted: &str| anyhow!("{} has the wrong value.\n  Make it {wanted}.", quoted(key));
        let switch = || value.as_bool().ok_or_else(|| wrong("true or false"));
        let number =
            value.as_float().map(|float| float.as_str()).or(value.as_integer().map(|whole| whole.as_str()));
        let list = || -> Result<Vec<String>> {
            let items =
                value.as_array().map(|items| items.iter().map(|item| item.get_ref().as_str()).collect());
            let items: Option<Vec<_>> = items.unwrap_or(value.as_str().map(|only| vec![only]));
            Ok(Vec::from_iter(
                items.ok_or_else(|| wrong(r#"a list such as ["a", "b"]"#))?.into_iter().map(str::to_owned),
            ))
        };
        let globs = || {
            Globs::new(&list()?)
                .map_err(|error| anyhow!("{error}.\n  A pattern looks like \"docs/**/*.md\"."))
        };
        match key.to_lowercase().replace('-', "_").as_str() {
            "command" => {
                let words = value
                    .as_str()
                    .map_or_else(|| list().ok(), shlex::split)
                    .filter(|words| !words.is_empty());
                self.command = Some(words.ok_or_else(|| wrong(r#"a command such as "pytest -q""#))?);
            }
            "source" => self.sources = list()?,
            "strategy" => self.ordering.strategy = choice(value).map_err(|names| wrong(&names))?,
            "select" => self.select = choice(value).map_err(|names| wrong(&names))?,
            "scope" => self.scope = choice(value).map_err(|names| wrong(&names))?,
            "phi1" => {
                let phi = number.and_then(|number| number.parse().ok());
                self.ordering.phi1 =
                    phi.ok_or_else(|| wrong("a number from 0 to 1, of up to three places"))?;
            }
            "seed" => {
                self.ordering.seed =
                    number.and_then(|n| n.parse().ok()).ok_or_else(|| wrong("a whole number"))?
            }
            "rescale" => self.ordering.rescale = switch()?,
            "reset" => self.ordering.reset = switch()?,
            "keep_order" => self.keep_order = switch()?,
            "max_age" => {
                let age = value.as_str().and_then(|text| humantime::parse_duration(text).ok());
                self.max_age = Some(age.ok_or_else(|| wrong(r#"a time such as "7 days" or "12h""#))?);
            }
            "ignore" => self.ignore = globs()?,
            "always" => self.always = globs()?,
            "triggers" => self.triggers = globs()?,
            "fix_pattern" => {
                let pattern =
                    value.as_str().ok_or_else(|| wrong(r"a regular expression such as '\bfix\b'"))?;
                self.fix_pattern = Some(fix_pattern(pattern)?);
            }
            "sweep" => {
                self.sweep = Some(number.and_then(|n| n.parse().ok()).ok_or_else(|| wrong("a whole number"))?)
            }
            _ if value.is_table() => {
                bail!("there is no table {}.\n  Remove its title: all keys are at the top.", quoted(key))
            }
            _ => bail!(
                "there is no key {}.\n  The nearest is {}.",
                quoted(key),
                quoted(nearest(key, KEYS).unwrap_or(""))
            ),
        }
        Ok(())
    }
}

/// Letter case does not count, and `^` starts any line.
pub(crate) fn fix_pattern(pattern: &str) -> Result<Regex> {
    RegexBuilder::new(pattern).case_insensitive(true).multi_line(true).build().map_err(|error| {
        let why = error.to_string();
        let why = why.lines().last().unwrap_or_default().trim_start_matches("error: ");
        anyhow!("{} is no regular expression: {why}.\n  One looks like: \\b(fix|bug)\\b", quoted(pattern))
    })
}

/// Parses one of a fixed set of names. The error lists them.
fn choice<T: Choice>(value: &DeValue<'_>) -> Result<T, String> {
    let found = value.as_str().and_then(T::from_key);
    found.ok_or_else(|| {
        format!("one of {}", T::all().map(|choice| quoted(choice.key())).collect::<Vec<_>>().join(", "))
    })
}
