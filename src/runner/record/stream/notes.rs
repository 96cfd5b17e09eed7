//! Takes in the notes of a process: what its current test or shared work has read, started, stored or left
//! behind.
//!
//! - `environment`: the name of the process's tox environment or nox session. whytest adds it to every id
//!   that follows.
//! - `run`, `inspects`: it runs a method that no probe shows; a library has taken the source of the function
//!   at `path:line`.
//! - `inherit`, `import`, `read`, `wrote`, `saw`: it relies on shared work; asks for a module by name; reads
//!   or writes a file; found a file in some state.
//! - `variable`, `library-variable`, `property`, `path`, `program`, `names`: it asks for an input. A recorder
//!   sends only the name, and whytest takes the state.
//! - `spawn`, `child`, `unseen`: it starts a program; a child process lives; it may read files unseen, or
//!   takes something from the build.
//! - `cache`, `hit`: a function has an `lru_cache`; that was used.
//! - `filled`, `lasts`, `found`: a fill has stored something; the object that it stored to has turned out to
//!   last; it relies on what the fill with this probe has stored.
//! - `kept`: a keeper, then a key and a value: that note belongs to the shared work `library KEEPER`.
//! - `callback`, `forget`: the next call comes from a library, and has this number, by which `kept` can name
//!   all that it led to; these numbers are no longer needed.
//! - `leaves`, `judge`: it leaves some state changed; a plugin judges it together with other tests.
//! - `output`, `incomplete`, `abridged`: a failure's output; why its record has a gap; repeated calls are
//!   left out.
//!
//! `saw` gives a path and its state. That of a file is its inode, size and change time in nanoseconds, with
//! spaces between. That of a folder is `/`, then its entries' names with `/` between. That of a missing path
//! is empty.

use anyhow::{Context, Result, bail};

use super::StreamReader;
use crate::language::syntax::own_name;
use crate::model::names::environment_name;
use crate::model::suite::{Input, InputKind, WorkKey, WorkKind};
use crate::runner::record::activity::{Note, cache_of};
use crate::runner::record::file_state::FileState;
use crate::runner::record::fills::Users;
use crate::util::ids::{Id, MethodId};

impl StreamReader<'_> {
    pub(super) fn note(&mut self, key: &str, value: String) -> Result<()> {
        match key {
            "environment" => self.process.environment = environment_name(&value),
            "run" => self.replay.current().named_runs.push(value),
            "callback" => self.replay.expect_callback(value.parse()?),
            "forget" => {
                for number in value.split(' ') {
                    self.replay.caches.forget(number.parse()?);
                }
            }
            "filled" => {
                let mut fields = value.split('\0');
                let probe = fields.next().unwrap_or("").parse()?;
                let users = fields.next().map_or(Ok(Users::Callers), Users::parse)?;
                self.replay.assume_calls_if_abridged();
                self.replay.caches.filled(probe, users, fields.next().map(str::parse).transpose()?);
            }
            "found" => {
                let method =
                    self.probes.get(value.parse::<usize>()?).context("a probe is out of range")?.method;
                let catalogue = self.session.catalogue.lock().expect("a reader does not panic");
                // Code that the compiler has generated is no method.
                if let Some(method) = catalogue.methods.get(method.index()) {
                    self.replay.note(Note::RelyOn(WorkKey::new(WorkKind::Cache, &method.id)));
                }
            }
            "lasts" => self.replay.caches.confirm(value.parse()?),
            "inspects" => {
                if let Some((method, _)) = self.cache_at(&value) {
                    let id = self.session.catalogue.lock().expect("a reader does not panic").methods[method]
                        .id
                        .clone();
                    self.replay.current().named_runs.push(id);
                }
            }
            "leaves" => {
                let input = Input::try_from(value.clone()).unwrap_or(Input::new(InputKind::State, value));
                self.replay.current().leaves.insert(input);
            }
            "cache" => {
                if let Some((method, _)) = self.cache_at(&value) {
                    self.replay.caches.declare_memoized(method);
                }
            }
            "hit" => {
                if let Some((_, hit)) = self.cache_at(&value) {
                    self.replay.caches.late_note(hit.clone());
                    self.replay.current().note(hit);
                }
            }
            "saw" => {
                let (path, state) = value.split_once('\0').context("a file has no state")?;
                let (states, state) =
                    (self.process.seen.entry(path.into()).or_default(), FileState::parse(state));
                if states.last() != Some(&state) {
                    states.push(state);
                }
            }
            "wrote" => _ = self.process.written.insert(value),
            "kept" => self.kept(&value)?,
            "output" => self.output += &value,
            "spawn" => _ = self.replay.current().spawns.insert(value),
            "child" => {
                self.process.parents.entry(value.parse()?).or_insert(self.replay.current_index());
                self.replay.current().children.insert(value.parse()?);
            }
            "abridged" => self.replay.current().is_abridged = true,
            "incomplete" => self.replay.current().incomplete = Some(value),
            _ => {
                if let Some(note) = Note::parse(key, value, self.replay.current_index() == 0)? {
                    self.replay.note(note);
                }
            }
        }
        Ok(())
    }

    /// Adds a note, or all that a callback led to, to the work that a library keeps.
    fn kept(&mut self, text: &str) -> Result<()> {
        let [holder, key, value] = Vec::from_iter(text.splitn(3, '\0'))[..] else { bail!("nothing is kept") };
        let index = self.replay.activities.work(&WorkKey::new(WorkKind::Library, holder));
        let work = &mut self.replay.activities.all[index];
        match key {
            "run" => work.named_runs.push(value.into()),
            "callback" => {
                let (runs, notes) = self.replay.caches.callback(value.parse()?);
                for note in notes {
                    work.note(note);
                }
                self.replay.activities.copy_runs(index, runs);
            }
            _ => {
                if let Some(note) = Note::parse(key, value.into(), false)? {
                    work.note(note);
                }
            }
        }
        Ok(())
    }

    /// The method at `place`, and the note for a hit of its cache. `place` is `path:line`, with the
    /// line of a `def` or of its first decorator.
    fn cache_at(&self, place: &str) -> Option<(MethodId, Note)> {
        let (path, line) =
            place.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?)))?;
        let (_, file) = self.process.files.iter().rfind(|(_, file)| file.path == path)?;
        let found = file.method_from(line)?;
        let (name, first, _) = &file.spans[found];
        let is_decorated = line < *first;
        Some((
            file.methods[found],
            Note::Hit(cache_of(path, name), is_decorated.then(|| own_name(name).into())),
        ))
    }
}
